"""The motion database: packs with their mirror images, and the features that motion matching compares.

Each feature is scaled so that a squared distance between two rows is a cost. A row ends in its own squared
length and a 1, so that one matrix product with `probes` gives many such distances.
"""

from dataclasses import dataclass

import numpy as np

from ...caches import memoised
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...model.pack import PACK_FPS, Pack, PoseTable
from ...skeleton.body import ADULT_LEG
from ...skeleton.joints import CHAINS, MIRRORED, PARENTS, UPPER, WRISTS, Joint
from ...skeleton.mannequin import mannequin_body

BLOCK = 4
"""Frames that share one row of trajectory features. No excerpt ends inside a block."""
AHEAD, AHEAD_WEIGHTS = np.array([-0.1, 0.1, 0.35, 0.7]), np.array([0.25, 0.45, 0.2, 0.1])
"""Seconds from a frame at which the root's travel is compared, and the weight of each."""
SLOW_SPEED, SLOW_TURN = 0.1, 0.6
"""m/s and rad/s. Above these, speeds are compared by their roots, as a faster gait can be stretched more."""
SIDEWAYS_WEIGHT, TURN_WEIGHT = 1.2, 0.55
"""Factors on the speed to the side and on the turning, where the speed ahead has 1."""
GAIN_WEIGHT = 0.6
"""The same on the change of that speed, so that a steady pace is not made of starts and stops."""
POINT_WEIGHTS = np.array([3.0, 3.0, 1.6, 1.6, 2.0])
"""For each metre between two poses' ankles, wrists and heads."""
VELOCITY_SECONDS = 0.13
"""A difference in their velocity counts as the distance that it makes in this time."""
CONTACT_WEIGHT, FOOT_YAW_WEIGHT, HEAD_YAW_WEIGHT = 0.3, 0.35, 0.3
"""For a foot that is planted in one pose only, and for each radian between two feet and two heads."""
ADULT_HEIGHT = 1.75
"""Metres, of the body on which poses are compared."""
AT_REST = 0.2
"""m/s, of the pace."""
PIVOT = 0.3
"""Metres. Turning on the spot takes steps as travel round a circle of this radius would."""


@dataclass(frozen=True, eq=False)
class MotionDatabase:
    """Every excerpt of some packs, and then the mirror image of every one.

    Attributes:
        recordings, looped: By excerpt, as in a `Pack`.
        starts: (excerpts + 1,), each one's first frame, and the number of frames.
        excerpt, remaining: (frames,), the excerpt that each is in, and how many frames of it follow.
        pace: (frames,), from `pace_of`.
        trajectory: (blocks, features), from `trajectory_features`.
        pose: (frames, features), from `pose_features`.
    """

    poses: PoseTable
    recordings: tuple[str, ...]
    looped: Bools
    starts: Ints
    excerpt: Ints
    remaining: Ints
    pace: Floats
    trajectory: Floats
    pose: Floats

    @property
    def mirrored(self) -> Bools:
        """(excerpts,)."""
        return np.arange(len(self.looped)) >= len(self.looped) // 2

    def frames_of(self, excerpt: int) -> slice:
        return slice(self.starts[excerpt], self.starts[excerpt + 1])


@memoised(4)
def database_of(packs: tuple[Pack, ...]) -> MotionDatabase:
    """Index some packs as one. Time and memory grow in proportion to their length."""
    whole = np.concatenate([pack.lengths for pack in packs])
    lengths = whole - whole % BLOCK
    kept = np.arange(whole.sum()) < np.repeat(np.cumsum(whole) - whole % BLOCK, whole)
    own = PoseTable.joined([pack.poses for pack in packs])[kept]
    poses, lengths = PoseTable.joined([own, mirror_image(own)]), np.tile(lengths, 2)
    starts, excerpt = np.append(0, np.cumsum(lengths)), np.repeat(np.arange(len(lengths)), lengths)
    frames, first, last = np.arange(len(excerpt)), starts[excerpt], starts[excerpt + 1] - 1
    middles = frames[BLOCK // 2 :: BLOCK, None]
    ahead = np.clip(middles + np.round(AHEAD * PACK_FPS).astype(int), first[middles], last[middles])
    return MotionDatabase(
        poses,
        2 * tuple(name for pack in packs for name in pack.recordings),
        np.tile(np.concatenate([pack.looped for pack in packs]), 2),
        starts,
        excerpt,
        last - frames,
        pace_of(poses.travel),
        trajectory_features(poses.travel[ahead]),
        pose_features(poses, np.maximum(frames - 1, first), np.minimum(frames + 1, last), PACK_FPS),
    )


def mirror_image(poses: PoseTable) -> PoseTable:
    """The same poses with left and right exchanged."""
    return PoseTable(
        travel=poses.travel * (1, -1, -1),
        pelvis=poses.pelvis * (1, -1, 1),
        upper=poses.upper[:, MIRRORED[:UPPER]] * rot.MIRROR,
        ankles=poses.ankles[:, ::-1] * (1, -1, 1),
        feet=poses.feet[:, ::-1] * (-1, -1, 1),
        knees=-poses.knees[:, ::-1],
        contacts=poses.contacts[:, ::-1],
    )


def pace_of(travel: Floats) -> Floats:
    """(...,), in m/s: how fast the feet have to get on for some travel (..., 3), turning included."""
    return rot.norm(travel * (1, 1, PIVOT))


def trajectory_features(travel: Floats) -> Floats:
    """(n, features), of the root's travel (n, times, 3) at each of the times `AHEAD`."""
    velocity, turning = travel[..., :2], travel[..., 2:]
    velocity = velocity * (1, SIDEWAYS_WEIGHT) / np.sqrt(rot.norm(velocity) + SLOW_SPEED)[..., None]
    turning = TURN_WEIGHT * turning / np.sqrt(np.abs(turning) + SLOW_TURN)
    features = np.concatenate([velocity, turning], -1) * np.sqrt(AHEAD_WEIGHTS)[:, None]
    gains = GAIN_WEIGHT * np.diff(velocity[..., 0], axis=1) / np.sqrt(np.diff(AHEAD))
    return _rows(np.hstack([features.reshape(len(travel), -1), gains]))


def pose_features(poses: PoseTable, before: Ints, after: Ints, fps: float) -> Floats:
    """(frames, features). Velocities are taken between each frame's neighbours `before` and `after`."""
    points = key_points(poses) * POINT_WEIGHTS[:, None]
    velocities = curves.mix(0.0, points[after] - points[before], VELOCITY_SECONDS * fps / (after - before))
    columns = (
        points,
        velocities[:, :4],
        CONTACT_WEIGHT * (poses.contacts[before] * 1.0 + poses.contacts + poses.contacts[after]) / 3,
        FOOT_YAW_WEIGHT * poses.feet[..., 0],
        HEAD_YAW_WEIGHT * rot.rotate(poses.upper[:, Joint.HEAD], rot.X)[:, 1:],
    )
    return _rows(np.hstack([column.reshape(len(points), -1) for column in columns]))


def probes(rows: Floats) -> Floats:
    """For rows of features, those whose product with any other row is the squared distance to it."""
    result = -2 * rows
    result[:, -2], result[:, -1] = 1, rows[:, -2]
    return result


def _rows(features: Floats) -> Floats:
    return np.column_stack([features, np.square(features).sum(1), np.ones(len(features))]).astype(np.float32)


def key_points(poses: PoseTable) -> Floats:
    """(frames, 5, 3), in metres: the ankles from their hips, and the wrists and the head from the pelvis."""
    body = mannequin_body(ADULT_HEIGHT)
    bones = rot.rotate(poses.upper[:, PARENTS[1:UPPER]], body.offsets[1:UPPER] * ADULT_LEG / body.leg_length)
    return np.concatenate([poses.ankles, CHAINS[[*WRISTS, Joint.HEAD], 1:UPPER] @ bones], 1)
