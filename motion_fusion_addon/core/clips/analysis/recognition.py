"""Rule-based action recognition: the mode that a recording shows, and the frames that show it."""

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
from .features import RAISED_HAND, STOOPED, Features, head_height
from .space import footprint_heights
from .stands import likely_stand, liveliest
from .strides import StrideSpan, best_stride
from .words import named_modes, names_other_pose, names_other_travel

LEAP_FLIGHT = 0.27
"""Seconds in the air, from which it is a leap and no running step."""
LEDGE = 0.35
"""Metres between the heights of footprints, from which the recording climbs or drops."""
LYING = 0.3
"""The share of its standing height under which a head, on the first or last frame, means lying down."""
SLOWEST_WALK = 0.08
"""As a share of the `pendulum_speed`."""
MARGIN_SECONDS = 0.7
"""Kept on both sides of a gesture or a leap, for its start and its recovery."""
ASKEW = np.radians(30)
"""rad. The most by which a body in a gait faces away from its direction of travel."""
FLAT_FOOT = np.radians(15)
"""rad from level within which a sole lies flat."""
SHORTEST_LONE_STEP = 0.45
"""In legs. A single step that is shorter is a shift of stance."""
QUICKEST_SKIP = 0.9
"""Seconds for a stride in which each foot lands twice."""
FLIGHT_DUTY = 0.5
"""The duty factor under which a gait has a flight phase."""
CLIMBING_SHARE, FOOTHOLD_SHARE = 0.2, 0.5
"""Shares of the frames: with a hand raised, above which it is no stairs; with a foot down, in a climb."""
SHORTEST_ASCENT = 1.5
"""s. A shorter recording is not taken to change level."""
ALIKE_LENGTH, ALIKE_SHARE, DOUBLE_SUPPORT_SHARE = 0.6, 0.6, 0.05
"""In a sprint: flights this share as long as the longest make up this share of all, and both feet are down on
less than this share of the frames.
"""
LEAST_TRAVEL, STEPPING_SHARE = 0.5, 0.15
"""A gait's least travel in metres on an adult, and the least share of its frames that lie in strides."""
STOOP_PERCENTILE, RUN_STOOP_MARGIN, WALK_STOOP_MARGIN = 40, 0.2, 0.05
"""In a stoop, this percentile of `head_height` lies below `STOOPED` by the margin for its gait."""
HOLDING_SHARE = 0.6
"""The share of the frames with both hands in front, above which a walk is a carry."""
FLAT_SHARE = 0.2
"""The least share of a walk's stride in which the lower foot lies flat."""
SKIP_LANDINGS = 4
"""Landings in one stride of a skip."""
TALLEST_HEAD = 1.1
"""A `head_height` above any real one. A stoop's merit is how far it stays below this."""
DESCENT_MERIT = 0.5
"""The merit of a metre down the stairs, where a metre up has 1."""
TYPICAL_SPEED_PERCENTILE = 75
"""Strides that are faster than this percentile gain no more merit."""
SHORTEST_STAND = 1.5
"""s of standing from which an idle is cut down to that part."""
NEAR_LEVEL = 0.06
"""In hip heights: how near an ankle is to the bottom or the top of a climb when it counts as there."""


def likely_mode(features: Features, name: str) -> Mode | None:
    """The mode that a recording looks most like; None for a dance, fall or fight. The name breaks ties."""
    motion, named = features.motion, named_modes(name)
    if head_height(motion)[[0, -1]].min() < LYING or names_other_travel(name):
        return None
    gait = _likely_gait(features, named)
    start, end = features.flight
    ledge = LEDGE * size_of(motion)
    if end - start > LEAP_FLIGHT * motion.fps and not _keeps_running(features):
        if Mode.STEP_OVER in named and features.strides:
            return Mode.STEP_OVER
        return Mode.DROP if motion.root[start, 2] - motion.root[end - 1, 2] > ledge else Mode.JUMP
    if _changes_level(features, ledge):
        climbing = (features.hands[..., 2].max(1) > RAISED_HAND).mean() > CLIMBING_SHARE
        if gait and not climbing:
            return Mode.STAIRS
        has_footholds = features.contacts.any(1).mean() > FOOTHOLD_SHARE
        return Mode.CLIMB if has_footholds and (Mode.CLIMB in named or Mode.JUMP not in named) else None
    if gait:
        return next((mode for mode in (Mode.STEP_OVER, Mode.STAIRS) if mode in named), gait)
    return None if names_other_pose(name) else likely_stand(features, named)


def _changes_level(features: Features, ledge: float) -> bool:
    """Whether the footprints, and the body with them, go up or down by a ledge."""
    motion = features.motion
    lower_ankle = motion.positions()[:, ANKLES, 2].min(1)
    heights = footprint_heights(motion, features.contacts)[1], lower_ankle, motion.root[:, 2]
    return bool(len(motion) > SHORTEST_ASCENT * motion.fps and min(map(np.ptp, heights)) > ledge)


def _keeps_running(features: Features) -> bool:
    """Whether the longest flight is one of several like it, as in a sprint."""
    flights = np.array([end - start for start, end in runs(~features.contacts.any(1))])
    start, end = features.flight
    is_loop = features.steps is not features.motion
    alike = (flights > ALIKE_LENGTH * (end - start)).sum() >= max(2, ALIKE_SHARE * len(flights))
    return bool(
        features.strides and features.contacts.all(1).mean() < DOUBLE_SUPPORT_SHARE and (is_loop or alike)
    )


def _likely_gait(features: Features, named: set[Mode]) -> Mode | None:
    """Walk, run, stoop or carry, by duty factor, head height and hands; None if the steps are no gait."""
    steps, strides = features.steps, features.strides
    stepping = np.zeros(len(steps), bool)
    for stride in strides:
        stepping[stride.frames] = True
    travel = rot.norm(np.ptp(steps.root[stepping, :2], axis=0)) if strides else 0.0
    if travel < LEAST_TRAVEL * size_of(features.motion) or stepping.mean() < STEPPING_SHARE:
        return None
    stride = typical_stride(features, Mode.RUN)
    cycle = make_cycle(steps, stride, may_fly=True)
    could_be_a_walk = cycle.speed < abilities_of(steps.body).run
    is_run = cycle.duty < FLIGHT_DUTY and not (could_be_a_walk and named & GAITS == {Mode.WALK})
    if not _is_a_gait(features, stride, cycle, named):
        return None
    margin = RUN_STOOP_MARGIN if is_run else WALK_STOOP_MARGIN
    if np.percentile(head_height(steps)[stepping], STOOP_PERCENTILE) < STOOPED - margin:
        is_pushing = np.median(features.hands[..., 2].min(1)) > RAISED_HAND
        return None if is_pushing else Mode.STOOP
    if is_run:
        return Mode.RUN
    return Mode.CARRY if features.holding.mean() > HOLDING_SHARE else Mode.WALK


def _is_a_gait(features: Features, stride: StrideSpan, cycle: Cycle, named: set[Mode]) -> bool:
    """Whether steps are no shuffle, lunge, strafe or skip, and are taken on the ground."""
    body, piece = features.steps.body, cut(features.steps, stride.frames)
    travel = piece.root[-1] - piece.root[0]
    lefts = rot.rotate(piece.rotations[:, [Joint.PELVIS, Joint.UPPER_CHEST, Joint.HEAD]], rot.Y).mean(0)
    aside = np.abs(rot.wrapped(rot.heading_across(lefts) - np.arctan2(travel[1], travel[0])))
    landings = sum(len(runs(foot)) - foot[0] for foot in find_contacts(piece).T)
    is_skip = cycle.duty < FLIGHT_DUTY and cycle.period > QUICKEST_SKIP and landings >= SKIP_LANDINGS
    is_lunge = stride.is_one_step and cycle.stride < 2 * SHORTEST_LONE_STEP * body.leg_length
    return bool(
        cycle.speed >= SLOWEST_WALK * body.pendulum_speed
        and np.median(aside) < ASKEW
        and (cycle.duty < FLIGHT_DUTY or Mode.WALK in named or _treads(piece))
        and not (is_skip or is_lunge)
    )


def _treads(stride: Motion) -> bool:
    """Whether the lower foot lies flat for a good part of a stride, as it does not in water or in the air."""
    upright = rot.rotate(stride.rotations[:, ANKLES], rot.Z)[..., 2]
    lower = upright[np.arange(len(stride)), stride.soles()[..., 2].min(-1).argmin(1)]
    return bool((lower > np.cos(FLAT_FOOT)).mean() > FLAT_SHARE)


def _speeds(features: Features) -> Floats:
    """(strides,), the mean speed of each, in m/s."""
    roots = [features.steps.root[stride.frames, :2] for stride in features.strides]
    return np.array([rot.norm(root[-1] - root[0]) / (len(root) - 1) for root in roots]) * features.steps.fps


def typical_stride(features: Features, mode: Mode) -> StrideSpan:
    """The stride that shows a mode best: the lowest of a stoop, the steepest of stairs, and so on."""
    steps = features.steps
    if mode is Mode.STOOP:
        head = head_height(steps)
        merit = np.array([TALLEST_HEAD - head[stride.frames].max() for stride in features.strides])
    elif mode is Mode.STAIRS:
        rises = np.array([np.diff(steps.root[stride.frames, 2]).sum() for stride in features.strides])
        rises *= [2 if stride.is_one_step else 1 for stride in features.strides]
        merit = np.where(rises > 0, rises, -DESCENT_MERIT * rises)
    elif mode is Mode.STEP_OVER:
        apart = np.ptp(steps.positions()[:, ANKLES, 2], axis=1)
        merit = np.array([apart[stride.frames].max() for stride in features.strides])
    else:
        speeds = _speeds(features)
        whole = [not stride.is_one_step for stride in features.strides]
        merit = np.minimum(
            speeds, np.percentile(speeds[whole] if any(whole) else speeds, TYPICAL_SPEED_PERCENTILE)
        )
    return best_stride(steps, features.strides, merit)


def mode_range(features: Features, mode: Mode) -> tuple[int, int]:
    """The start and end (exclusive) of the part that shows a mode; all of it if that can't be told."""
    motion = features.motion
    margin = round(MARGIN_SECONDS * motion.fps)
    start, end = 0, 0
    if mode is Mode.IDLE and features.lasts(features.standing, SHORTEST_STAND):
        start, end = longest(features.standing)
        margin = -margin // 3 if end - start < len(motion) else 0
    elif mode in (Mode.JUMP, Mode.DROP):
        start, end = features.flight
    elif mode is Mode.HANDSHAKE:
        start, end = longest(features.shaking)
    elif mode is Mode.WAVE:
        start, end = liveliest(features, features.waving)
    elif mode is Mode.CLIMB:
        start, end = _ascent(motion)
    return (max(start - margin, 0), min(end + margin, len(motion))) if end > start else (0, len(motion))


def _ascent(motion: Motion) -> tuple[int, int]:
    """The frames from when the first foot last leaves the floor to when both have reached the top."""
    joints = motion.positions()
    height = joints[:, ANKLES, 2].min(1)
    close = NEAR_LEVEL * motion.body.rest[Joint.PELVIS, 2]
    end = int(np.argmax(height > height.max() - close))
    higher = joints[: end + 1, ANKLES, 2].max(1)
    return int(np.flatnonzero(higher < higher.min() + close)[-1]), end
