"""Tell what a take shows, and which of its frames show it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Bools, Floats
from ...modes import Mode
from .. import rotations as rot
from ..abilities import GRAVITY
from ..clip import Motion
from ..curves import runs, smooth
from ..skeleton import ANKLES, SHOULDERS, WRISTS, Joint
from .cycles import Stride, best_stride, find_strides, head_height, repeated
from .edits import facing, longest, size_of, velocity
from .space import footprint_heights

LEAP_FLIGHT = 0.27
"""Seconds in the air, from which it is a leap and no running step."""
LEDGE = 0.35
"""Metres between the heights of footprints, from which the take climbs or drops."""
STOOPED = 0.85
"""The share of its height under which the head is ducked."""
GESTURE_SECONDS = 0.7
MARGIN_SECONDS = 0.7
"""Kept on both sides of a gesture or a leap, for its start and its recovery."""


@dataclass(frozen=True, eq=False)
class Signs:
    """What can be seen in a take that is upright, in metres and not in place."""

    motion: Motion
    contacts: Bools

    @cached_property
    def steps(self) -> Motion:
        """The take in which `strides` lie."""
        return repeated(self.motion)

    @cached_property
    def strides(self) -> list[Stride]:
        return find_strides(self.steps)

    @cached_property
    def flight(self) -> tuple[int, int]:
        """The longest time in the air that the pelvis spends falling freely."""
        motion = self.motion
        fall = velocity(velocity(smooth(motion.root[:, 2], 0.03 * motion.fps), motion.fps), motion.fps)
        airborne = ~self.contacts.any(1)
        for start, end in runs(airborne):
            airborne[start:end] = np.median(fall[start:end]) < -0.4 * GRAVITY
        return longest(airborne)

    @cached_property
    def hands(self) -> Floats:
        """(frames, 2, 3), each wrist from its shoulder, in arm lengths, with +X the way the body faces."""
        joints = self.motion.positions()
        reach = (joints[:, WRISTS] - joints[:, SHOULDERS]) / self.motion.body.arm_length
        return rot.rotate(rot.about(rot.Z, -facing(self.motion))[:, None], reach)

    @cached_property
    def waving(self) -> Bools:
        """(frames,), whether one hand alone is up."""
        return (self.hands[..., 2].max(1) > -0.1) & (self.hands[..., 2].min(1) < -0.5)

    @cached_property
    def shaking(self) -> Bools:
        """(frames,), whether the right hand alone is held out."""
        left, right = self.hands[:, 0], self.hands[:, 1]
        return (right[:, 0] > 0.4) & (right[:, 2] < -0.25) & (left[:, 0] < right[:, 0] - 0.25)

    @cached_property
    def holding(self) -> Bools:
        """(frames,), whether both hands are held in front."""
        return ((self.hands[..., 0] > 0.25) & (self.hands[..., 2] < -0.2)).all(1)

    @cached_property
    def standing(self) -> Bools:
        """(frames,), whether the body is upright and stays where it is."""
        motion = self.motion
        feet = smooth(motion.positions()[:, ANKLES], 0.08 * motion.fps)
        still = rot.norm(velocity(feet, motion.fps)).max(1) < 0.25 * np.sqrt(size_of(motion))
        return still & (head_height(motion) > STOOPED)

    def lasts(self, mask: Bools, seconds: float = GESTURE_SECONDS) -> bool:
        start, end = longest(mask)
        return end - start >= seconds * self.motion.fps


def likely_mode(signs: Signs) -> Mode | None:
    """The mode that a take most looks like; None for a dance, a fall or a fight."""
    motion = signs.motion
    heights = footprint_heights(motion, signs.contacts)[1]
    has_ledge = np.ptp(heights) > LEDGE * size_of(motion)
    start, end = signs.flight
    gait = _likely_gait(signs)
    if end - start > LEAP_FLIGHT * motion.fps and not _keeps_running(signs):
        fall = motion.root[start, 2] - motion.root[end - 1, 2]
        return Mode.DROP if has_ledge and fall > LEDGE * size_of(motion) else Mode.JUMP
    if has_ledge:
        climbing = (signs.hands[..., 2].max(1) > -0.2).mean() > 0.2
        return Mode.STAIRS if gait and not climbing else Mode.CLIMB
    if gait:
        return gait
    if signs.standing.mean() < 0.3:
        return None
    if signs.lasts(signs.waving):
        return Mode.WAVE
    if signs.lasts(signs.shaking) and _pumps(signs):
        return Mode.HANDSHAKE
    at_ease = signs.standing & (signs.hands[..., 2] < -0.6).all(1)
    return Mode.IDLE if at_ease.mean() > 0.7 else None


def _keeps_running(signs: Signs) -> bool:
    """Whether the longest flight is one of several like it, as in a sprint."""
    flights = np.array([end - start for start, end in runs(~signs.contacts.any(1))])
    start, end = signs.flight
    is_loop = signs.steps is not signs.motion
    alike = (flights > 0.6 * (end - start)).sum() >= max(2, 0.6 * len(flights))
    return bool(signs.strides) and signs.contacts.all(1).mean() < 0.05 and (is_loop or bool(alike))


def _pumps(signs: Signs) -> bool:
    """Whether the right hand goes up and down while it is held out."""
    start, end = longest(signs.shaking)
    fps = signs.motion.fps
    height = signs.hands[start:end, 1, 2]
    return bool(np.std(smooth(height, 0.02 * fps) - smooth(height, 0.15 * fps)) > 0.008)


def _likely_gait(signs: Signs) -> Mode | None:
    steps, strides = signs.steps, signs.strides
    stepping = np.zeros(len(steps), bool)
    for stride in strides:
        stepping[stride.frames] = True
    travel = rot.norm(np.ptp(steps.root[stepping, :2], axis=0)) if strides else 0.0
    if travel < 0.5 * size_of(signs.motion) or stepping.mean() < 0.15:
        return None
    if np.median(head_height(steps)[stepping]) < STOOPED - 0.05:
        return Mode.STOOP
    if _speeds(signs).max() > 0.68 * np.sqrt(GRAVITY * steps.body.hip_height):
        return Mode.RUN
    return Mode.CARRY if signs.holding.mean() > 0.6 else Mode.WALK


def _speeds(signs: Signs) -> Floats:
    roots = [signs.steps.root[stride.frames, :2] for stride in signs.strides]
    return np.array([rot.norm(root[-1] - root[0]) / (len(root) - 1) for root in roots]) * signs.steps.fps


def typical_stride(signs: Signs, mode: Mode) -> Stride:
    """The stride that shows a mode best: the lowest of a stoop, the steepest of stairs, else a fast one."""
    steps = signs.steps
    if mode is Mode.STOOP:
        head = head_height(steps)
        merit = np.array([1.1 - head[stride.frames].max() for stride in signs.strides])
    elif mode is Mode.STAIRS:
        rises = np.array([np.diff(steps.root[stride.frames, 2]).sum() for stride in signs.strides])
        merit = np.where(rises > 0, rises, -0.5 * rises)
    else:
        speeds = _speeds(signs)
        merit = np.minimum(speeds, np.percentile(speeds, 75))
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
