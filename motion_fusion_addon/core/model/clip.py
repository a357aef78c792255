"""Clips and gait cycles: the motion that the solver takes its style from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..digest import DigestedOnce
from ..math.arrays import Bools
from ..skeleton.motion import Motion
from .modes import Mode


@dataclass(frozen=True, eq=False)
class Cycle:
    """One stride of a gait, looped without a seam, level, and heading along +X from the origin.

    Its samples are evenly spread over the phase from 0, where the left foot lands, up to but not
    including 1. The right foot lands at 0.5.

    Attributes:
        motion: The samples, with the steady travel taken out of the root, over a floor at z = 0.
        stride: Metres travelled in one cycle, by `motion.body`.
        duty: The duty factor: the share of the cycle for which a foot is down; under 0.5 in a run.
    """

    motion: Motion
    stride: float
    duty: float

    @property
    def period(self) -> float:
        """Seconds per cycle."""
        return len(self.motion) / self.motion.fps

    @property
    def speed(self) -> float:
        """Metres per second."""
        return self.stride / self.period

    @property
    def contacts(self) -> Bools:
        """(samples, 2), whether each foot is on the ground."""
        phase = np.arange(len(self.motion)) / len(self.motion)
        return (phase[:, None] - [0, 0.5]) % 1 < self.duty


@dataclass(frozen=True, eq=False)
class Clip(DigestedOnce):
    """A recording, cut to its usable range: upright, on a floor at z = 0, setting off along +X.

    Attributes:
        contacts: (frames, 2), whether each foot is planted.
        cycle: Present for every clip of a gait or a step-over.
    """

    name: str
    mode: Mode
    motion: Motion
    contacts: Bools
    cycle: Cycle | None = None
