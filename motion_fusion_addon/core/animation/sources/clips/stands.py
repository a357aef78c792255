"""The stands that recorded motion comes from and goes back to, and the trajectory between them."""

from dataclasses import dataclass

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats
from ....model.abilities import STANCE_BACK, STANCE_WIDTH
from ....model.segment import Trajectory
from ....skeleton.edits import cut, facing
from ....skeleton.joints import ANKLES, HIPS, WRISTS, Joint
from ....skeleton.motion import Motion
from ...feet.locking import MOST_MOVED
from ...layer import MASKS, Layer
from ...pose import Pose

BODY_FADE, LEG_FADE = 0.4, 0.6
"""Seconds in which a body that stands blends in or out, and in which its feet do."""
SINKING_FADE = 1.4
"""Seconds added to both for each leg's length by which the pelvis is lower than in a stand."""
LINGERING = np.array([1.6, 0.4, 0.4])
"""Seconds that a fade goes on past its end, for each leg's length that the head or a wrist has to go."""
PATH_SMOOTHING = 0.2
"""Seconds, the sigma that takes the sway of each step out of a trajectory."""
SKIN = 0.05
"""Of the height: roughly how far the skin lies from the joints."""


@dataclass(frozen=True, eq=False)
class Stand:
    """A place on the floor (3,), and the way faced there in radians from +X."""

    position: Floats
    facing: float


def heading_at(motion: Motion, frame: int) -> float:
    """The way that the hips and the feet face together."""
    lefts = rot.rotate(motion.rotations[frame, [Joint.PELVIS, *ANKLES]], rot.Y)
    return float(rot.heading_across(lefts.sum(0)))


def stand_under(motion: Motion, contacts: Bools, frame: int, heading: float, floor: float) -> Stand:
    """The stand that the first or the last frame's feet are nearest to; if they are far apart, one of them.

    That is the foot which stays planted for longest.
    """
    body = motion.body
    stance = body.offsets[HIPS] * (0, STANCE_WIDTH, 0) - STANCE_BACK * body.leg_length * rot.X
    places = cut(motion, np.array([frame])).positions()[0, ANKLES] - rot.rotate(
        rot.about(rot.Z, heading), stance
    )
    held = np.logical_and.accumulate(contacts if frame == 0 else contacts[::-1]).sum(0)
    if not held.any():
        place = motion.root[frame]
    elif held.all() and rot.norm((places[0] - places[1])[:2]) < 2 * MOST_MOVED * body.leg_length:
        place = places.mean(0)
    else:
        place = places[held.argmax()]
    return Stand(np.append(place[:2], floor), heading)


def fade_seconds(motion: Motion, frame: int, floor: float) -> tuple[float, float]:
    """For the upper body and for the legs: longer where a pose sits, kneels or lies."""
    sunk = max(floor + motion.body.hip_height - motion.root[frame, 2], 0.0) / motion.body.leg_length
    return BODY_FADE + SINKING_FADE * sunk, LEG_FADE + SINKING_FADE * sunk


def upper_layer(pose: Pose, fade_in: float, fade_out: float, fps: float) -> Layer:
    """The body above the pelvis. A last pose far from a stand is let go of slowly, over what follows."""
    last, count = pose.part(slice(-1, None)), len(pose.root)
    last.upper[:] = rot.multiply(rot.inverse(last.upper[:, :1]), last.upper)
    ends = (last.joint(joint)[0] - last.root[0] for joint in (Joint.HEAD, *WRISTS))
    resting = pose.body.rest[[Joint.HEAD, *WRISTS]] - pose.body.rest[Joint.PELVIS]
    away = (rot.norm(np.array(list(ends)) - resting) * LINGERING).max() / pose.body.leg_length
    tail = round(away * fps)
    held = pose.part(np.minimum(np.arange(count + tail), count - 1))
    return Layer(0, held, curves.fades(count + tail, fade_in, fade_out + tail), MASKS["upper_body"])


def trajectory_of(
    motion: Motion, level: Floats, ends: tuple[Stand | None, Stand], fades: tuple[int, int]
) -> Trajectory:
    """The way under a motion's pelvis, over a floor of heights `level`, eased from a stand and to a stand."""
    sigma, count = PATH_SMOOTHING * motion.fps, len(motion)
    position = np.column_stack([curves.smooth(motion.root[:, :2], sigma), level])
    heading = curves.smooth(facing(motion), sigma)
    for stand, row, weight in zip(
        ends, (0, -1), (curves.fades(count, fades[0], 0), curves.fades(count, 0, fades[1])), strict=True
    ):
        if stand:
            position = curves.mix(stand.position, position, weight)
            heading = curves.mix(
                heading[row] + rot.wrapped(stand.facing - float(heading[row])), heading, weight
            )
    joints = rot.rotate(rot.about(rot.Z, -heading)[:, None], motion.positions() - position[:, None])[..., :2]
    reach = np.full(len(Joint), SKIN * motion.body.height)
    reach[[*WRISTS, *ANKLES]] = motion.body.hand_length
    ahead, left = (joints + reach[:, None]).max(1).T
    behind, right = (reach[:, None] - joints).max(1).T
    unbounded = np.full(count, np.inf)
    return Trajectory(position, heading, np.column_stack([ahead, behind, left, right]), unbounded, unbounded)
