"""The walk as it changes under a low ceiling, on stairs and over an obstacle.

Each is a level cycle. The solver takes the style from it, and the heights from the set.
"""

from dataclasses import replace

from ...math import rotations as rot
from ...model.clip import Clip
from ...model.modes import Mode
from ...skeleton.body import Body
from ...skeleton.joints import Joint
from .gait import gait_clip
from .posing import Table, turn
from .walk import WALK


def _changed(table: Table, factor: float = 1.0, offset: float = 0.0) -> Table:
    """A curve scaled by `factor`, then raised by `offset`."""
    return {percent: factor * value + offset for percent, value in table.items()}


STOOP = replace(
    WALK,
    speed=0.29,
    stride=1.1,
    duty=0.63,
    landing=0.22,
    track=0.1,
    toe_out=10.0,
    straightest=64.0,
    thigh=_changed(WALK.thigh, 0.75, 42),
    knee=_changed(WALK.knee, 0.6, 66),
    foot=_changed(WALK.foot, 0.7),
    surge=_changed(WALK.surge, 1.0, -0.15),
    bob=_changed(WALK.bob, 0.4),
    pelvis_tilt=42.0,
    lean=74.0,
    arm=_changed(WALK.arm, 0.6, -8),
    spread=_changed(WALK.spread, 1.0, 4),
    elbow=_changed(WALK.elbow, 0.5, 55),
)
STAIRS = replace(
    WALK,
    speed=0.185,
    stride=0.66,
    duty=0.61,
    landing=0.19,
    track=0.085,
    straightest=14.0,
    thigh=_changed(WALK.thigh, 0.5, 8),
    knee=_changed(WALK.knee, 0.6, 10),
    foot=_changed(WALK.foot, 0.5),
    bob=_changed(WALK.bob, 0.3),
    sway=_changed(WALK.sway, 1.3),
    pelvis_twist=_changed(WALK.pelvis_twist, 0.6),
    pelvis_tilt=4.0,
    lean=5.0,
    arm=_changed(WALK.arm, 1.0, 1),
    elbow=_changed(WALK.elbow, 1.2, 10),
)
STEP_OVER = replace(
    WALK,
    speed=0.2,
    stride=1.05,
    duty=0.58,
    landing=0.27,
    track=0.09,
    straightest=9.0,
    foot=_changed(WALK.foot, 0.6),
    bob=_changed(WALK.bob, 0.6),
    sway=_changed(WALK.sway, 1.6),
    pelvis_list=_changed(WALK.pelvis_list, -1.0),
    pelvis_tilt=4.0,
    lean=10.0,
    spread=_changed(WALK.spread, 1.0, 5),
    elbow=_changed(WALK.elbow, 1.0, 18),
)


STOOP_GAZE, STAIRS_GAZE, STEP_OVER_GAZE = 32, 10, 16
"""Degrees by which the head is pitched down in each."""
NECK_SHARE = 0.6
"""The share of that pitch that the neck takes."""


def stoop(body: Body) -> Clip:
    """The deepest stoop. A higher opening takes a share of it."""
    return _looking_down(gait_clip(Mode.STOOP, STOOP, body), STOOP_GAZE)


def stairs(body: Body) -> Clip:
    """Short steps, with bent arms that work."""
    return _looking_down(gait_clip(Mode.STAIRS, STAIRS, body), STAIRS_GAZE)


def step_over(body: Body) -> Clip:
    """Slow steps with the arms a little out for balance."""
    return _looking_down(gait_clip(Mode.STEP_OVER, STEP_OVER, body), STEP_OVER_GAZE)


def _looking_down(clip: Clip, degrees: float) -> Clip:
    world = clip.motion.rotations  # the cycle shares this array
    for joint, share in ((Joint.NECK, NECK_SHARE), (Joint.HEAD, 1.0)):
        world[:, joint] = rot.multiply(turn(pitch=share * degrees), world[:, joint])
    return clip
