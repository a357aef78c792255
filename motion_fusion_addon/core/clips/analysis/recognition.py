"""Tell what a take shows, and which of its frames show it."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.curves import longest, runs
from ...model.abilities import abilities_of
from ...model.clip import Cycle
from ...model.modes import GAITS, Mode
from ...skeleton.edits import cut, size_of
from ...skeleton.joints import ANKLES, Joint
from ...skeleton.motion import Motion
from .contacts import find_contacts
from .cycles import make_cycle
from .signs import STOOPED, Signs, head_height
from .space import footprint_heights
from .stands import likely_stand, liveliest
from .strides import Stride, best_stride
from .words import named_modes, names_other_pose, names_other_travel

LEAP_FLIGHT = 0.27
"""Seconds in the air, from which it is a leap and no running step."""
LEDGE = 0.35
"""Metres between the heights of footprints, from which the take climbs or drops."""
LYING = 0.3
SLOWEST_WALK = 0.08
"""As a share of the `pendulum_speed`."""
MARGIN_SECONDS = 0.7
"""Kept on both sides of a gesture or a leap, for its start and its recovery."""
ASKEW = np.radians(30)
"""From the way that it goes, the most by which a body in a gait faces aside."""
FLAT_FOOT = np.radians(15)
SHORTEST_LONE_STEP = 0.45
"""In legs. A single step that is shorter is a shift of stance."""
QUICKEST_SKIP = 0.9
"""Seconds for a stride in which each foot lands twice."""


def likely_mode(signs: Signs, name: str) -> Mode | None:
    """The mode that a take most looks like; None for a dance, a fall or a fight. The name breaks ties."""
    motion, named = signs.motion, named_modes(name)
    if head_height(motion)[[0, -1]].min() < LYING or names_other_travel(name):
        return None
    gait = _likely_gait(signs, named)
    start, end = signs.flight
    ledge = LEDGE * size_of(motion)
    if end - start > LEAP_FLIGHT * motion.fps and not _keeps_running(signs):
        if Mode.STEP_OVER in named and signs.strides:
            return Mode.STEP_OVER
        return Mode.DROP if motion.root[start, 2] - motion.root[end - 1, 2] > ledge else Mode.JUMP
    if _changes_level(signs, ledge):
        climbing = (signs.hands[..., 2].max(1) > -0.2).mean() > 0.2
        if gait and not climbing:
            return Mode.STAIRS
        has_footholds = signs.contacts.any(1).mean() > 0.5
        return Mode.CLIMB if has_footholds and (Mode.CLIMB in named or Mode.JUMP not in named) else None
    if gait:
        return next((mode for mode in (Mode.STEP_OVER, Mode.STAIRS) if mode in named), gait)
    return None if names_other_pose(name) else likely_stand(signs, named)


def _changes_level(signs: Signs, ledge: float) -> bool:
    """Whether the footprints, and the body with them, go up or down by a ledge."""
    motion = signs.motion
    lower_ankle = motion.positions()[:, ANKLES, 2].min(1)
    heights = footprint_heights(motion, signs.contacts)[1], lower_ankle, motion.root[:, 2]
    return bool(len(motion) > 1.5 * motion.fps and min(map(np.ptp, heights)) > ledge)


def _keeps_running(signs: Signs) -> bool:
    """Whether the longest flight is one of several like it, as in a sprint."""
    flights = np.array([end - start for start, end in runs(~signs.contacts.any(1))])
    start, end = signs.flight
    is_loop = signs.steps is not signs.motion
    alike = (flights > 0.6 * (end - start)).sum() >= max(2, 0.6 * len(flights))
    return bool(signs.strides and signs.contacts.all(1).mean() < 0.05 and (is_loop or alike))


def _likely_gait(signs: Signs, named: set[Mode]) -> Mode | None:
    steps, strides = signs.steps, signs.strides
    stepping = np.zeros(len(steps), bool)
    for stride in strides:
        stepping[stride.frames] = True
    travel = rot.norm(np.ptp(steps.root[stepping, :2], axis=0)) if strides else 0.0
    if travel < 0.5 * size_of(signs.motion) or stepping.mean() < 0.15:
        return None
    stride = typical_stride(signs, Mode.RUN)
    cycle = make_cycle(steps, stride, may_fly=True)
    could_be_a_walk = cycle.speed < abilities_of(steps.body).run
    is_run = cycle.duty < 0.5 and not (could_be_a_walk and named & GAITS == {Mode.WALK})
    if not _is_a_gait(signs, stride, cycle, named):
        return None
    if np.percentile(head_height(steps)[stepping], 40) < STOOPED - (0.2 if is_run else 0.05):
        is_pushing = np.median(signs.hands[..., 2].min(1)) > -0.2
        return None if is_pushing else Mode.STOOP
    if is_run:
        return Mode.RUN
    return Mode.CARRY if signs.holding.mean() > 0.6 else Mode.WALK


def _is_a_gait(signs: Signs, stride: Stride, cycle: Cycle, named: set[Mode]) -> bool:
    """Whether steps are no shuffle, lunge, strafe or skip, and are taken on the ground."""
    body, piece = signs.steps.body, cut(signs.steps, stride.frames)
    travel = piece.root[-1] - piece.root[0]
    lefts = rot.rotate(piece.rotations[:, [Joint.PELVIS, Joint.UPPER_CHEST, Joint.HEAD]], rot.Y).mean(0)
    aside = np.abs(rot.wrapped(rot.heading_across(lefts) - np.arctan2(travel[1], travel[0])))
    landings = sum(len(runs(foot)) - foot[0] for foot in find_contacts(piece).T)
    is_skip = cycle.duty < 0.5 and cycle.period > QUICKEST_SKIP and landings >= 4
    is_lunge = stride.is_one_step and cycle.stride < 2 * SHORTEST_LONE_STEP * body.leg_length
    return bool(
        cycle.speed >= SLOWEST_WALK * body.pendulum_speed
        and np.median(aside) < ASKEW
        and (cycle.duty < 0.5 or Mode.WALK in named or _treads(piece))
        and not (is_skip or is_lunge)
    )


def _treads(stride: Motion) -> bool:
    """Whether the lower foot lies flat for a good part of a stride, as it does not in water or in the air."""
    upright = rot.rotate(stride.rotations[:, ANKLES], rot.Z)[..., 2]
    lower = upright[np.arange(len(stride)), stride.soles()[..., 2].min(-1).argmin(1)]
    return bool((lower > np.cos(FLAT_FOOT)).mean() > 0.2)


def _speeds(signs: Signs) -> Floats:
    roots = [signs.steps.root[stride.frames, :2] for stride in signs.strides]
    return np.array([rot.norm(root[-1] - root[0]) / (len(root) - 1) for root in roots]) * signs.steps.fps


def typical_stride(signs: Signs, mode: Mode) -> Stride:
    """The stride that shows a mode best: the lowest of a stoop, the steepest of stairs, and so on."""
    steps = signs.steps
    if mode is Mode.STOOP:
        head = head_height(steps)
        merit = np.array([1.1 - head[stride.frames].max() for stride in signs.strides])
    elif mode is Mode.STAIRS:
        rises = np.array([np.diff(steps.root[stride.frames, 2]).sum() for stride in signs.strides])
        rises *= [2 if stride.is_one_step else 1 for stride in signs.strides]
        merit = np.where(rises > 0, rises, -0.5 * rises)
    elif mode is Mode.STEP_OVER:
        apart = np.ptp(steps.positions()[:, ANKLES, 2], axis=1)
        merit = np.array([apart[stride.frames].max() for stride in signs.strides])
    else:
        speeds = _speeds(signs)
        whole = [not stride.is_one_step for stride in signs.strides]
        merit = np.minimum(speeds, np.percentile(speeds[whole] if any(whole) else speeds, 75))
    return best_stride(steps, signs.strides, merit)


def mode_range(signs: Signs, mode: Mode) -> tuple[int, int]:
    """The start and end (exclusive) of the part that shows a mode; all of it if that can't be told."""
    motion = signs.motion
    margin = round(MARGIN_SECONDS * motion.fps)
    start, end = 0, 0
    if mode is Mode.IDLE and signs.lasts(signs.standing, 1.5):
        start, end = longest(signs.standing)
        margin = -margin // 3 if end - start < len(motion) else 0
    elif mode in (Mode.JUMP, Mode.DROP):
        start, end = signs.flight
    elif mode is Mode.HANDSHAKE:
        start, end = longest(signs.shaking)
    elif mode is Mode.WAVE:
        start, end = liveliest(signs, signs.waving)
    elif mode is Mode.CLIMB:
        start, end = _ascent(motion)
    return (max(start - margin, 0), min(end + margin, len(motion))) if end > start else (0, len(motion))


def _ascent(motion: Motion) -> tuple[int, int]:
    """From when the lower foot last leaves the ground to when it first reaches the top."""
    joints = motion.positions()
    height = joints[:, ANKLES, 2].min(1)
    close = 0.06 * motion.body.rest[Joint.PELVIS, 2]
    end = int(np.argmax(height > height.max() - close))
    higher = joints[: end + 1, ANKLES, 2].max(1)
    return int(np.flatnonzero(higher < higher.min() + close)[-1]), end
