"""Put played poses on a character's body and on its track, which stays in charge."""

from dataclasses import dataclass

import numpy as np

from ....clips.packs.screening import RUNNING_SPEEDS
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Columns, Floats
from ....model.pack import PoseTable
from ....model.track import Track
from ....skeleton import limbs
from ....skeleton.body import Body
from ....skeleton.joints import Joint
from ...feet.foot_roll import rolled_ankle, toe_pitch
from ...feet.paths import CLIP_KNEE_SHARE, MIN_KNEE_BEND, FootPaths
from ...ik.legs import knee_heading
from ...pose import Pose
from ..cycles.stride import toe_flex
from .query import Scale

MOST_ASTRAY, MOST_ASKEW = 0.04, np.radians(20)
"""Metres for an adult, and radians: how far the root follows the recording away from the track."""
RETURN_SMOOTHING, ASTRAY_SMOOTHING = 0.35, 0.1
"""s. The sigmas of the filter that brings it back, and of that which rounds its swerve at the limit."""
FLOOR_SMOOTHING = 0.2
"""s. The sigma over which the body rises or sinks until its own soles meet the floor."""
FLAT_PITCH = np.radians(2.5)
"""Radians of pitch within which a foot comes to lie flat."""
OPEN_SWING = 0.4
"""s that a swing is taken to last if only one of its ends is played."""
RUNNING_SLACK, MOST_RISE = 0.04, 0.08
"""In legs: the most that a runner's straighter leg is short on average, and the most that a pelvis rises."""
RUNNING_KNEE_SHARE = 0.3
"""`CLIP_KNEE_SHARE` in a run."""
MOST_SWIVEL = np.radians(30)
"""Radians from where leg IK would point a knee."""


@dataclass(frozen=True, eq=False)
class PlayedFeet(Columns):
    """Both feet as they are played, which slide wherever the track differs from the recording.

    Every array starts with (frames, 2). Those that `FootPaths` has too mean the same.

    Attributes:
        place: As in `FootPaths`, but with its height over the track's floor.
        yaw, roll: Radians. The yaw is in the world, and unwrapped.
        leg: The direction from the hip to the ankle.
        pivot: Radians that the performer's foot turned on the floor since the frame before.
        share: From 0 to 1, how much of a swing is gone; 0 in a contact.
    """

    contacts: Bools
    place: Floats
    yaw: Floats
    roll: Floats
    pitch: Floats
    leg: Floats
    pivot: Floats
    share: Floats
    flex: Floats
    min_bend: Floats
    swivel: Floats


def placed(poses: PoseTable, track: Track, body: Body, scale: Scale) -> tuple[Pose, PlayedFeet]:
    """Poses on a track of the same frames. The legs keep their angles, whatever the body's feet are like."""
    position, facing, turned = _root(poses, track, scale)
    heading = rot.about(rot.Z, facing)
    root = position + rot.rotate(heading, scale.size * poses.pelvis) + body.offsets[0]
    pose = Pose(body, root, rot.multiply(heading[:, None], poses.upper), np.zeros((len(root), 2)))

    own_yaw, roll, pitch = np.moveaxis(poses.feet, -1, 0)
    own_yaw, pitch = np.unwrap(own_yaw, axis=0), pitch - FLAT_PITCH * np.tanh(pitch / FLAT_PITCH)
    share = swing_shares(poses.contacts, OPEN_SWING * scale.tempo * scale.fps)
    flex, yaw = toe_flex(1 + share), own_yaw + facing[:, None]
    base, line = rot.about(rot.Z, yaw), scale.size * rot.rotate(heading[:, None], poses.ankles)
    place = pose.hips() + line - rot.rotate(base, rolled_ankle(body, pitch, toe_pitch(body, pitch, flex)))
    place[..., 2] -= track.position[:, 2, None]
    hover = _hover(place[..., 2], poses.contacts, FLOOR_SMOOTHING * scale.tempo * scale.fps)
    pose.root[:, 2] -= hover
    place[..., 2] -= hover[:, None]

    thigh, shin = body.leg_bones
    bend = limbs.bend_for(thigh, shin, rot.norm(line))
    kept_bend = curves.mix(CLIP_KNEE_SHARE, RUNNING_KNEE_SHARE, curves.ramp(poses.speed, *RUNNING_SPEEDS))
    swivel = rot.wrapped(poses.knees + facing[:, None] - knee_heading(base, pose.upper[:, Joint.PELVIS]))
    performed = own_yaw + turned[:, None]
    return pose, PlayedFeet(
        poses.contacts,
        place,
        yaw,
        roll,
        pitch,
        rot.unit(line),
        np.diff(performed, axis=0, prepend=performed[:1]),
        share,
        flex,
        MIN_KNEE_BEND + kept_bend[:, None] * np.maximum(bend - MIN_KNEE_BEND, 0),
        MOST_SWIVEL * np.tanh(swivel / MOST_SWIVEL),
    )


def straighten(pose: Pose, feet: FootPaths, poses: PoseTable, scale: Scale) -> None:
    """Raise the pelvis where the planted feet leave the knees more bent than they were played, over a step.

    A runner rises further: in a studio people run low, as they are always about to brake or turn.
    """
    leg, sigma = pose.body.leg_length, FLOOR_SMOOTHING * scale.tempo * scale.fps
    played, planted = (
        curves.smooth(1 - rot.norm(line).max(1) / leg, sigma)
        for line in (scale.size * poses.ankles, pose.hips() - feet.ankles(pose.body))
    )
    wanted = curves.mix(played, np.minimum(played, RUNNING_SLACK), curves.ramp(poses.speed, *RUNNING_SPEEDS))
    pose.root[:, 2] += leg * np.clip(planted - wanted, 0, MOST_RISE)


def swing_shares(contacts: Bools, open_swing: float) -> Floats:
    """(frames, 2), how much of each swing is gone. One that is cut off lasts `open_swing` frames, or more."""
    share, count = np.zeros(contacts.shape), len(contacts)
    for side in (0, 1):
        for start, end in curves.runs(~contacts[:, side]):
            lift = start - 1 if start else min(end - open_swing, -1)
            land = end if end < count else max(lift + open_swing, end)
            share[start:end, side] = (np.arange(start, end) - lift) / (land - lift)
    return share


def _root(poses: PoseTable, track: Track, scale: Scale) -> tuple[Floats, Floats, Floats]:
    """The root's position and facing, and the performer's own turning since the first frame.

    It keeps the quick part of the recording's difference from the track, so the feet need not make that up.
    """
    sigma = RETURN_SMOOTHING * scale.tempo * scale.fps

    def summed(rates: Floats) -> Floats:
        return (np.cumsum(rates, axis=0) - rates / 2) / scale.fps

    def quick(values: Floats) -> Floats:
        return values - curves.smooth(values, sigma)

    turned = summed(poses.travel[:, 2] / scale.tempo)
    facing = track.facing + MOST_ASKEW * np.tanh(quick(turned - track.facing) / MOST_ASKEW)
    gone = summed(rot.rotate(rot.about(rot.Z, facing), poses.travel * (1, 1, 0) * scale.tempo))
    astray, most = quick(gone - track.position * (1, 1, 0)), MOST_ASTRAY * scale.size
    astray = astray * (most / np.hypot(most, rot.norm(astray)))[:, None]
    return track.position + curves.smooth(astray, ASTRAY_SMOOTHING * scale.fps), facing, turned


def _hover(heights: Floats, contacts: Bools, sigma: float) -> Floats:
    """(frames,), the smoothed height of the planted soles."""
    down = np.flatnonzero(contacts.any(1))
    if not len(down):
        return np.zeros(len(heights))
    mean = (heights * contacts).sum(1)[down] / contacts.sum(1)[down]
    return curves.smooth(np.interp(np.arange(len(heights)), down, mean), sigma)
