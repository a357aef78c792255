"""How a body goes down, to a seat or to a thing, and comes up again: generated, or as a clip has it."""

from dataclasses import dataclass

import numpy as np

from ....errors import MotionFusionError
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.clip import Clip
from ....skeleton.edits import facing
from ....skeleton.joints import UPPER, Joint
from .stepping import times_for

LEAST_DIP = 0.15
"""In legs: how far a clip's head has to sink."""
NEARLY = 0.04
"""The share of that within which it counts as up, or as down."""
LEAD_IN = 0.3
"""Seconds of the clip that are taken before that and after it."""


@dataclass(frozen=True, eq=False)
class Lowering:
    """From a stand to the lowest pose, on each frame. Coming up is one of these, played backwards.

    Attributes:
        down, back: (frames,), from 0 to 1: how far the pelvis has sunk, and has gone backwards.
        upper: (frames, 14, 4), a recorded upper body that faces +X; None if it is to be generated.
    """

    down: Floats
    back: Floats
    upper: Floats | None = None

    def __len__(self) -> int:
        return len(self.down)

    def held(self, frames: int) -> "Lowering":
        """With its last pose kept for so many frames more."""
        down, back = (curves.on_every_frame(each, len(self) + frames) for each in (self.down, self.back))
        return Lowering(
            down, back, None if self.upper is None else curves.on_every_frame(self.upper, len(down))
        )

    @property
    def share(self) -> Floats:
        """(frames,), of its time."""
        return np.linspace(0, 1, len(self))


def generated_lowering(seconds: float, fps: float, settles: bool) -> Lowering:
    """Where it `settles` on a seat, the hips lead backwards, and come to rest before the trunk does."""
    share = np.linspace(0, 1, len(times_for(seconds, fps)))
    if not settles:
        return Lowering(curves.ease(share), curves.ease(share))
    return Lowering(curves.ramp(share, 0.06, 0.8), curves.ramp(share, 0.04, 0.74))


def recorded_lowering(clip: Clip, rising: bool, fps: float) -> Lowering:
    """The first time that a clip goes down, or if `rising` the last time that it comes up.

    A clip that has only the other is played backwards.
    """
    motion = clip.motion
    head = motion.positions()[:, Joint.HEAD, 2] + motion.root[:, 2]
    if np.ptp(head) < 2 * LEAST_DIP * motion.body.leg_length:
        raise MotionFusionError(f"the clip '{clip.name}' never goes down from a stand: choose another")
    sunk = (head.max() - head) / np.ptp(head)
    settled = sunk > 1 - 4 * NEARLY
    forwards = np.arange(len(head))
    orders = (forwards[::-1], forwards) if rising else (forwards, forwards[::-1])
    order = next(each for each in orders if sunk[each][: settled[each].argmax() + 1].min() < 4 * NEARLY)
    sunk, arrived = sunk[order], settled[order].argmax()
    first = np.flatnonzero(sunk[:arrived] < sunk[:arrived].min() + NEARLY)[-1] - LEAD_IN * motion.fps
    last = arrived + 3 * LEAD_IN * motion.fps
    last = min(last, arrived + np.append(~settled[order][arrived:], True).argmax() - 1)
    at = np.interp(
        max(first, 0) + times_for((last - max(first, 0)) / motion.fps, fps) * motion.fps, forwards, order
    )
    heading = curves.smooth(curves.sample(facing(motion), at), LEAD_IN * fps)
    upper = rot.unit(curves.sample(rot.continuous(motion.rotations[:, :UPPER]), at))
    root = curves.sample(motion.root, at)
    down = _from_0_to_1(-root[:, 2])
    behind = -rot.dot(root - root[0], rot.ahead(heading[-1]))
    back = _from_0_to_1(behind) if behind[-1] > LEAST_DIP * motion.body.leg_length else down
    return Lowering(down, back, rot.multiply(rot.about(rot.Z, -heading)[:, None], upper))


def _from_0_to_1(values: Floats) -> Floats:
    """Values that never fall, scaled, and eased so that both ends are at rest."""
    rising = np.maximum.accumulate(values) - values[0]
    steps = np.diff(rising) * curves.fades(len(values) - 1, len(values) / 8, len(values) / 8) + 1e-9
    return np.append(0, np.cumsum(steps)) / steps.sum()
