"""A recording as a pose table: resampled, with a smooth root taken out, and freed of its body."""

from dataclasses import replace

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...model.clip import Clip
from ...model.pack import PACK_FPS, PoseTable
from ...skeleton import limbs
from ...skeleton.edits import facing, size_of
from ...skeleton.joints import ANKLES, HIPS, KNEES, UPPER
from ...skeleton.motion import Motion
from ..analysis.contacts import find_contacts, sole_speeds, without_flicker

JITTER = 0.012
"""s. The sigma of the filter that a recording passes before it is resampled."""
PATH_SMOOTHING, FACING_SMOOTHING = 0.2, 0.25
"""s. The sigmas that tell the root's path and its facing from the pelvis's sway."""
JOLT_SMOOTHING = 0.035
"""s. The sigma that takes out the jolt of the pelvis's markers as a heel strikes."""
SHORTEST_STAND, STAND_FADE = 0.7, 0.5
"""s on both feet from which the root rests, and in which it comes to rest."""
FASTEST_WALK, SLIDING = 2.1, 0.8
"""m/s, and the share of the pelvis's speed under which a walker's slower foot only slides."""
SKIMMING = 2
"""Frames on both feet that are kept, however the feet move in them."""
SHORTEST_SWING = 0.15
"""s."""
FLAT_TURNING, FLAT_FRAMES, MOST_ASKEW = np.radians(25), 6, np.radians(20)
"""rad/s under which a planted foot lies flat, the frames that tell its tilt, and the most rad of that."""


def at_pack_rate(clip: Clip) -> Clip:
    """A recording on an adult's legs and in an adult's time, at `PACK_FPS`, with its contacts found anew."""
    from scipy.interpolate import CubicSpline

    motion, size = clip.motion, size_of(clip.motion)
    frames = np.arange(len(motion))
    at = np.arange(0, frames[-1] + 1e-6, motion.fps * np.sqrt(size) / PACK_FPS)
    root, rotations = (
        CubicSpline(frames, _smoothed(values, JITTER * motion.fps))(at)
        for values in (motion.root / size, rot.continuous(motion.rotations))
    )
    motion = Motion(motion.body.scaled(1 / size), PACK_FPS, root, rot.unit(rotations))
    return replace(clip, motion=motion, contacts=_contacts(motion))


def pose_table(clip: Clip) -> PoseTable:
    """The poses of what `at_pack_rate` gave."""
    motion, body = clip.motion, clip.motion.body
    path, heading = _root(motion, clip.contacts)
    back = rot.about(rot.Z, -heading)
    joints, rotations = motion.positions(), rot.multiply(back[:, None], motion.rotations)
    jolts = (motion.root - _smoothed(motion.root, JOLT_SMOOTHING * PACK_FPS)) * (1, 1, 0)
    line = rot.rotate(back[:, None], joints[:, ANKLES] - joints[:, HIPS] + jolts[:, None])
    aimed = limbs.guide_of(rotations[:, HIPS], rotations[:, KNEES], *body.leg_bones)
    velocity = rot.rotate(back, curves.velocity(path, PACK_FPS))
    return PoseTable(
        travel=np.column_stack([velocity[:, :2], curves.velocity(heading, PACK_FPS)]),
        pelvis=rot.rotate(back, motion.root - jolts - path) - body.offsets[0],
        upper=_in_one_hemisphere(rotations[:, :UPPER]),
        ankles=line,
        feet=_foot_angles(rotations[:, ANKLES], clip.contacts),
        knees=rot.wrapped(rot.yaw_of(rot.multiply(rot.inverse(rot.between(-rot.Z, line)), aimed))),
        contacts=clip.contacts,
    )


def _contacts(motion: Motion) -> Bools:
    """(frames, 2). A walker whose feet slide in the recording still has the slower one down."""
    contacts, speeds = find_contacts(motion), sole_speeds(motion)
    pace = rot.norm(curves.velocity(motion.root[:, :2], PACK_FPS))
    sliding = ~contacts.any(1) & (pace < FASTEST_WALK) & (speeds.min(1) < SLIDING * pace)
    contacts[sliding, speeds.argmin(1)[sliding]] = True
    contacts = whole_contacts(contacts, PACK_FPS)
    # A foot still skims the floor on its first and last frame. Held there, it would drag the pelvis down.
    for start, end in curves.runs(contacts.all(1)):
        if start > 0 and end - start > SKIMMING:
            contacts[start] = contacts[start - 1]
        if end < len(contacts) and end - start > SKIMMING + 1:
            contacts[end - 1] = contacts[end]
    return contacts


def whole_contacts(contacts: Bools, fps: float) -> Bools:
    """Contacts (frames, 2) without lifts too short for a step, or touches too short to bear weight."""
    return without_flicker(contacts, SHORTEST_SWING, fps)


def _smoothed(values: Floats, sigma: float) -> Floats:
    """A Gaussian filter that keeps the slope at both ends."""
    margin = max(round(4 * sigma), 1)
    padding = [(margin, margin)] + [(0, 0)] * (values.ndim - 1)
    return curves.smooth(np.pad(values, padding, "reflect", reflect_type="odd"), sigma)[margin:-margin]


def _in_one_hemisphere(upper: Floats) -> Floats:
    """Rotations with no change of sign, and with the sign that those of other recordings have."""
    upper = rot.continuous(upper)
    return upper * np.where(np.median(upper[..., :1], axis=0) < 0, -1, 1)


def _root(motion: Motion, contacts: Bools) -> tuple[Floats, Floats]:
    """The root's path (frames, 3) and facing (frames,). A shift of weight in a stand moves neither."""
    root = np.column_stack(
        [
            _smoothed(motion.root * (1, 1, 0), PATH_SMOOTHING * PACK_FPS),
            _smoothed(facing(motion), FACING_SMOOTHING * PACK_FPS),
        ]
    )
    for start, end in curves.runs(contacts.all(1)):
        if end - start > SHORTEST_STAND * PACK_FPS:
            fade = min(STAND_FADE * PACK_FPS, (end - start) / 2)
            resting = curves.fades(end - start, fade * (start > 0), fade * (end < len(root)))
            root[start:end] = curves.mix(root[start:end], np.median(root[start:end], axis=0), resting)
    return root[:, :3], root[:, 3]


def _foot_angles(feet: Floats, contacts: Bools) -> Floats:
    """(frames, 2, 3), yaw, roll and pitch, without the tilt that a skeleton's flat feet have."""
    turning = rot.norm(curves.velocity(rot.rotate(feet, rot.Z), PACK_FPS))
    feet = feet.copy()
    for side in (0, 1):
        flat = contacts[:, side] & (turning[:, side] < FLAT_TURNING)
        if flat.sum() >= FLAT_FRAMES:
            up = rot.unit(np.median(rot.rotate(rot.inverse(feet[flat, side]), rot.Z), axis=0))
            if up[2] > np.cos(MOST_ASKEW):
                feet[:, side] = rot.multiply(feet[:, side], rot.between(rot.Z, up))
    ahead, left, up = (rot.rotate(feet, axis) for axis in (rot.X, rot.Y, rot.Z))
    roll, pitch = np.arcsin(left[..., 2].clip(-1, 1)), np.arctan2(-ahead[..., 2], up[..., 2])
    return np.stack([rot.wrapped(rot.heading_across(left)), roll, pitch], -1)
