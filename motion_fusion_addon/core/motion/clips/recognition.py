"""Tell what a take shows, and which of its frames show it."""

import re

import numpy as np

from ...arrays import Bools, Floats
from ...modes import Mode
from .. import rotations as rot
from ..clip import Motion
from ..curves import longest, runs, smooth, velocity
from ..edits import size_of
from ..skeleton import ANKLES, Joint
from .cycles import make_cycle
from .signs import STOOPED, Signs, head_height
from .space import footprint_heights
from .strides import Stride, best_stride

LEAP_FLIGHT = 0.27
"""Seconds in the air, from which it is a leap and no running step."""
LEDGE = 0.35
"""Metres between the heights of footprints, from which the take climbs or drops."""
LYING = 0.3
SLOWEST_WALK = 0.08
"""As a share of the `pendulum_speed`."""
MARGIN_SECONDS = 0.7
"""Kept on both sides of a gesture or a leap, for its start and its recovery."""
WORDS = {
    Mode.IDLE: "idle|stand",
    Mode.WALK: "walk",
    Mode.RUN: "run|jog|sprint",
    Mode.STOOP: "stoop|crouch|sneak|duck",
    Mode.STEP_OVER: "step.?over",
    Mode.STAIRS: "stair",
    Mode.CLIMB: "climb",
    Mode.DROP: "drop|jump.*down",
    Mode.JUMP: "jump|leap|hop",
    Mode.HANDSHAKE: "shak",
    Mode.WAVE: "wav",
    Mode.CARRY: "carry",
}


def named_modes(name: str) -> set[Mode]:
    """The modes that the words of a clip's name speak of."""
    return {mode for mode, words in WORDS.items() if re.search(words, name, re.IGNORECASE)}


def likely_mode(signs: Signs, name: str) -> Mode | None:
    """The mode that a take most looks like; None for a dance, a fall or a fight. The name breaks ties."""
    motion, named = signs.motion, named_modes(name)
    if head_height(motion)[[0, -1]].min() < LYING:
        return None
    gait = _likely_gait(signs)
    start, end = signs.flight
    ledge = LEDGE * size_of(motion)
    if end - start > LEAP_FLIGHT * motion.fps and not _keeps_running(signs):
        if Mode.STEP_OVER in named and signs.strides:
            return Mode.STEP_OVER
        return Mode.DROP if motion.root[start, 2] - motion.root[end - 1, 2] > ledge else Mode.JUMP
    if _changes_level(signs, ledge):
        climbing = (signs.hands[..., 2].max(1) > -0.2).mean() > 0.2
        return Mode.STAIRS if gait and not climbing else Mode.CLIMB
    if gait:
        return next((mode for mode in (Mode.STEP_OVER, Mode.STAIRS) if mode in named), gait)
    return _likely_stand(signs, named)


def _changes_level(signs: Signs, ledge: float) -> bool:
    """Whether the footprints, and the body with them, go up or down by a ledge."""
    motion = signs.motion
    lower_ankle = motion.positions()[:, ANKLES, 2].min(1)
    heights = footprint_heights(motion, signs.contacts)[1], lower_ankle, motion.root[:, 2]
    return bool(len(motion) > 1.5 * motion.fps and min(map(np.ptp, heights)) > ledge)


def _likely_stand(signs: Signs, named: set[Mode]) -> Mode | None:
    if signs.lasts(signs.shaking) and (Mode.HANDSHAKE in named or _pumps(signs, signs.shaking, 2)):
        return Mode.HANDSHAKE
    if signs.lasts(signs.waving) and (Mode.WAVE in named or _pumps(signs, signs.waving, 1)):
        return Mode.WAVE
    at_ease = signs.standing & ((signs.hands[..., 2] < -0.6).all(1) | (Mode.IDLE in named))
    return Mode.IDLE if at_ease.mean() > 0.7 and signs.lasts(at_ease, 0.8) else None


def _keeps_running(signs: Signs) -> bool:
    """Whether the longest flight is one of several like it, as in a sprint."""
    flights = np.array([end - start for start, end in runs(~signs.contacts.any(1))])
    start, end = signs.flight
    is_loop = signs.steps is not signs.motion
    alike = (flights > 0.6 * (end - start)).sum() >= max(2, 0.6 * len(flights))
    return bool(signs.strides and signs.contacts.all(1).mean() < 0.05 and (is_loop or alike))


def _pumps(signs: Signs, mask: Bools, axis: int) -> bool:
    """Whether a hand goes quickly to and fro along an axis during a mask, while the body stays upright."""
    start, end = _liveliest(signs, mask)
    fps, hands = signs.motion.fps, signs.hands[start:end, :, axis]
    quiver = np.std(smooth(hands, 0.02 * fps) - smooth(hands, 0.15 * fps), axis=0).max()
    return bool(quiver > 0.015 and head_height(signs.motion)[start:end].min() > STOOPED)


def _likely_gait(signs: Signs) -> Mode | None:
    steps, strides = signs.steps, signs.strides
    stepping = np.zeros(len(steps), bool)
    for stride in strides:
        stepping[stride.frames] = True
    travel = rot.norm(np.ptp(steps.root[stepping, :2], axis=0)) if strides else 0.0
    if travel < 0.5 * size_of(signs.motion) or stepping.mean() < 0.15:
        return None
    cycle = make_cycle(steps, typical_stride(signs, Mode.RUN), may_fly=True)
    pace = cycle.speed / steps.body.pendulum_speed
    is_run = cycle.duty < 0.5
    if pace < SLOWEST_WALK:
        return None
    if np.percentile(head_height(steps)[stepping], 40) < STOOPED - (0.2 if is_run else 0.05):
        return Mode.STOOP
    if is_run:
        return Mode.RUN
    return Mode.CARRY if signs.holding.mean() > 0.6 else Mode.WALK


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
        start, end = _liveliest(signs, signs.waving)
    elif mode is Mode.CLIMB:
        start, end = _ascent(motion)
    return (max(start - margin, 0), min(end + margin, len(motion))) if end > start else (0, len(motion))


def _liveliest(signs: Signs, mask: Bools) -> tuple[int, int]:
    """The run of a mask in which a hand moves furthest."""
    path = np.cumsum(rot.norm(velocity(signs.hands, 1.0)).max(1))
    start, end = max(runs(mask), key=lambda span: path[span[1] - 1] - path[span[0]], default=(0, 0))
    return int(start), int(end)


def _ascent(motion: Motion) -> tuple[int, int]:
    """From when the lower foot last leaves the ground to when it first reaches the top."""
    joints = motion.positions()
    height = joints[:, ANKLES, 2].min(1)
    close = 0.06 * motion.body.rest[Joint.PELVIS, 2]
    end = int(np.argmax(height > height.max() - close))
    higher = joints[: end + 1, ANKLES, 2].max(1)
    return int(np.flatnonzero(higher < higher.min() + close)[-1]), end
