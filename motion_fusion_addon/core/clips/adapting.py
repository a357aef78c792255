"""Adapting a clip to a shot: removing the terrain of its capture, and bowing it under a low ceiling."""

from dataclasses import replace

import numpy as np

from ..caches import memoised
from ..math import rotations as rot
from ..math.arrays import Floats
from ..math.curves import sample, smooth
from ..model.clip import Clip
from ..model.modes import GAITS, LEAPS, Mode
from ..skeleton.body import Body
from ..skeleton.edits import cut, facing
from ..skeleton.joints import UPPER, Joint
from .starter import starter_clip

TURN_SECONDS = 0.15
"""s. The sigma of the filter that tells a leap's change of heading, which is removed, from its twists."""
TRUNK_SECONDS = 0.1
"""s. The sigma that smooths a leap's trunk: the set may ask for a harder push than the performer gave."""
SHORTEST_LEGS = 0.3
"""As a share of the height. A gait on shorter legs is played on the starter's legs."""
LONGEST_STANCE = 1.7
"""How far a body can travel over one footprint, in legs."""
BOWS = np.radians(np.arange(0, 75, 5))
"""rad. The added forward bends that are tried for a stoop."""
BOW_SHARES = np.array([0.7, 0.85, 1, 1, 0.85, 0.7, *[1, 0.5, 0.5, 0.5] * 2])
"""How much of a bow each joint above the legs takes. The head looks ahead, and the arms hang."""
SPARE = 0.05
"""In body heights: the clearance over a bowed stoop, as slower steps than the clip's ride higher."""
TOP_EVERY = 5
"""Samples of a cycle between measurements of its height."""


@memoised(64)
def style_of(clip: Clip) -> Clip:
    """A clip without the turns and terrain of its capture, which the shot's own set replaces."""
    if clip.mode in LEAPS:
        return _facing_ahead(clip)
    if clip.mode in (Mode.STAIRS, Mode.STEP_OVER) or _has_cartoon_legs(clip):
        clip = _on_starter_legs(clip)
    if clip.mode is Mode.STOOP and clip.cycle:
        return replace(clip, motion=clip.cycle.motion, contacts=clip.cycle.contacts)
    return clip


def deepened(clip: Clip, body: Body, room: float) -> Clip:
    """A user's stoop, bowed further if need be, so that a body's head and hands stay under `room` metres."""
    if clip is starter_clip(Mode.STOOP):
        return clip
    tops = _bowed_tops(clip, body)
    return _bowed(clip, float(BOWS[np.argmax(tops <= max(room - SPARE * body.height, tops.min()))]))


def _facing_ahead(clip: Clip) -> Clip:
    """A leap in which the performer no longer turns to the obstacle, or away from it."""
    motion = clip.motion
    back = rot.about(rot.Z, -smooth(facing(motion), TURN_SECONDS * motion.fps))
    rotations = rot.continuous(rot.multiply(back[:, None], motion.rotations))
    trunk = rotations[:, : Joint.LEFT_CLAVICLE]
    trunk[:] = rot.unit(smooth(trunk, TRUNK_SECONDS * motion.fps))
    return replace(clip, motion=replace(motion, rotations=rotations))


def _has_cartoon_legs(clip: Clip) -> bool:
    """Whether a gait's steps are such as no leg could take with its foot planted."""
    if clip.cycle is None or clip.mode not in GAITS:
        return False
    body, stance = clip.cycle.motion.body, clip.cycle.stride * clip.cycle.duty
    return body.leg_length < max(SHORTEST_LEGS * body.height, stance / LONGEST_STANCE)


def _on_starter_legs(clip: Clip) -> Clip:
    """The clip's trunk, head and arms over the starter's legs, which hold no height of a step or a sill."""
    level = starter_clip(clip.mode).cycle
    assert clip.cycle is not None and level is not None
    own, rotations = clip.cycle.motion.rotations, level.motion.rotations.copy()
    at = np.linspace(0, len(own), len(rotations), endpoint=False)
    rotations[:, :UPPER] = rot.unit(sample(own[:, :UPPER], at, loop=True))
    return replace(clip, cycle=replace(level, motion=replace(level.motion, rotations=rotations)))


@memoised(64)
def _bowed_tops(clip: Clip, body: Body) -> Floats:
    """The highest that a body's skin gets in a stoop, at each of `BOWS`."""
    scale = body.hip_height / clip.motion.body.hip_height
    motions = (cut(_bowed(clip, float(bow)).motion, slice(None, None, TOP_EVERY)) for bow in BOWS)
    return np.array([replace(m, body=body, root=m.root * scale).skin()[..., 2].max() for m in motions])


@memoised(256)
def _bowed(clip: Clip, angle: float) -> Clip:
    assert clip.cycle is not None
    rotations = clip.cycle.motion.rotations.copy()
    upper = rotations[:, :UPPER]
    upper[:] = rot.multiply(rot.about(rot.Y, angle * BOW_SHARES), upper)
    motion = replace(clip.cycle.motion, rotations=rotations)
    return replace(clip, motion=motion, cycle=replace(clip.cycle, motion=motion))
