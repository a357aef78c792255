"""For each stretch in which a limb grazes the set, find the mildest remedy that frees it, and ease it in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...skeleton.edits import cut
from ...skeleton.joints import HIPS, SHOULDERS, UPPER, WRISTS, Joint
from ...skeleton.motion import Motion
from ..validation.measures import arms_in_body, leg_crossing
from ..validation.penetration import PARTS
from ..validation.verdict import MAX_CROSSING, Verdict
from . import remedies
from .obstacles import Obstacles
from .remedies import Freedom

GRAZE = 0.005
"""Metres of penetration from which a limb is mended."""
CLEAR = 0.003
"""Metres under which it is free, and no stronger remedy is tried."""
STRENGTHS = (1.0, 2.0, 3.5, 6.0)
"""The factors on the remedies."""
STRENGTH_COST = 0.001
"""Metres of penetration that each unit of strength has to save."""
TESTED = 10
"""The most frames of a stretch that a remedy is tried on: as many of its cuts, and as many spread over it."""
SINK_ALLOWED, CROSSING_ALLOWED = 0.015, 0.8 * MAX_CROSSING
"""How far an arm may be in the body, in heights, and the ankles cross, in legs, before that is a graze."""
DRIFT_COST = 3.0
"""Metres of penetration that it is worth not to drag a hand a metre off what it holds."""
STUCK = 0.05
"""The freedom under which a part can't be moved."""


@dataclass(frozen=True, eq=False)
class _Limb:
    """An arm, a leg or the trunk.

    Attributes:
        own, moved: The parts whose cuts it mends, and those that it moves.
        onset: Seconds, the sigma over which a remedy sets in.
        hand, foot: The side of an arm, or of a leg.
    """

    own: Ints
    moved: Ints
    remedies: Floats
    apply: Callable[[Motion, Floats, Freedom], Motion]
    onset: float
    hand: int | None = None
    foot: int | None = None


def _arm(side: int) -> _Limb:
    parts = SHOULDERS[side] + np.arange(3)
    return _Limb(parts, parts, remedies.ARM_REMEDIES, partial(remedies.moved_arm, side), 0.13, hand=side)


def _leg(side: int) -> _Limb:
    parts = HIPS[side] + np.arange(4)
    return _Limb(parts, parts, remedies.LEG_REMEDIES, partial(remedies.moved_leg, side), 0.06, foot=side)


_TRUNK = _Limb(np.arange(Joint.LEFT_CLAVICLE), PARTS, remedies.TRUNK_REMEDIES, remedies.moved_trunk, 0.18)
_SHOULDERS = replace(_TRUNK, own=SHOULDERS, moved=PARTS[PARTS < UPPER], remedies=remedies.TRUNK_REMEDIES[2:])
_LIMBS = (_TRUNK, _leg(0), _leg(1), _arm(0), _arm(1), _SHOULDERS)


def grazes(cuts: Floats, verdict: Verdict, motion: Motion) -> bool:
    """Whether anything calls for mending."""
    return bool(cuts.max() > GRAZE or len(_crossed(verdict, motion)))


def _crossed(verdict: Verdict, motion: Motion) -> Ints:
    return np.flatnonzero(verdict.crossed > CROSSING_ALLOWED * motion.body.leg_length + GRAZE)


def mended(
    motion: Motion, cuts: Floats, verdict: Verdict, facing: Floats, free: Freedom, obstacles: Obstacles
) -> Motion:
    """The motion with a remedy on each stretch of `cuts` where one helps; the same object if none does."""
    crossed = _crossed(verdict, motion)
    for limb in _LIMBS:
        own = cuts[:, limb.own]
        if limb.hand is not None:
            own[:, -1] *= free.hands[:, limb.hand] > STUCK
        if limb.foot is not None:
            own[:, -2:] *= free.feet[:, limb.foot, None] > STUCK
        flawed = own.max(1) > GRAZE
        flawed[crossed] |= limb.foot is not None
        movable = free.body if limb.hand is None else np.ones(len(motion))
        flawed &= movable > STUCK
        if flawed.any():
            weight = curves.envelope(flawed.astype(float), limb.onset * motion.fps) * movable
            for start, end in curves.runs(weight > 0):
                rows = np.arange(start, end)
                stretch = _Stretch(
                    limb, start, cut(motion, rows), weight[rows], facing[rows], free[rows], obstacles
                )
                if (better := stretch.remedied(flawed[rows])) is not None:
                    root, rotations = np.copy(motion.root), np.copy(motion.rotations)
                    root[rows], rotations[rows] = better.root, better.rotations
                    motion = replace(motion, root=root, rotations=rotations)
    return motion


@dataclass(frozen=True, eq=False)
class _Stretch:
    """Some frames in a row from the `first`, on which a limb's remedy has a `weight`."""

    limb: _Limb
    first: int
    motion: Motion
    weight: Floats
    facing: Floats
    free: Freedom
    obstacles: Obstacles

    def remedied(self, flawed: Bools) -> Motion | None:
        """These frames under the best remedy, or None if none is worth making."""
        felt = np.flatnonzero(self.weight > STUCK)
        rows = np.union1d(_spread(np.flatnonzero(flawed)), _spread(felt))
        best, (least,) = None, self._faults(np.zeros((1, 6)), rows)
        left = least
        for strength in STRENGTHS:
            if left < CLEAR:
                break
            faults = self._faults(strength * self.limb.remedies, rows)
            if (cost := faults.min() + STRENGTH_COST * strength) < least:
                best, least, left = strength * self.limb.remedies[faults.argmin()], cost, faults.min()
        return None if best is None else self.limb.apply(self.motion, np.outer(self.weight, best), self.free)

    def _faults(self, tried: Floats, rows: Ints) -> Floats:
        """(remedies,), in metres: what is left wrong on some frames under each of `tried` (remedies, 6)."""
        limb, body, every = self.limb, self.motion.body, np.tile(rows, len(tried))
        amounts = tried.repeat(len(rows), 0) * self.weight[every, None]
        moved = limb.apply(cut(self.motion, every), amounts, self.free[every])
        joints = moved.positions()
        depths = self.obstacles.depths(moved, joints, self.first + every, limb.moved)
        depths[:, WRISTS] *= self.free.hands[every] > STUCK
        faults = depths.max(1)
        if limb.foot is not None:
            crossed = leg_crossing(joints, self.facing[every], body)
            faults += np.maximum(crossed - CROSSING_ALLOWED * body.leg_length, 0)
        elif limb.hand is None:
            drift = joints[:, WRISTS] - self.motion.positions()[every][:, WRISTS]
            faults += DRIFT_COST * (rot.norm(drift) * (self.free.hands[every] <= STUCK)).max(1)
        else:
            sunk = arms_in_body(body, joints, moved.rotations)[:, limb.hand]
            faults += np.maximum(sunk - SINK_ALLOWED * body.height, 0)
        faults = faults.reshape(len(tried), -1)
        return faults.max(1) + faults.mean(1)


def _spread(frames: Ints) -> Ints:
    """At most `TESTED` of some frames, evenly."""
    return frames[np.linspace(0, len(frames) - 1, min(TESTED, len(frames))).round().astype(int)]
