"""Recorded finger motion, in a form that fits the hands of any rig."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..math.arrays import Bools, Floats, Ints
from ..math.curves import mix, sample

THUMB, DIGITS, PHALANGES = 0, 5, 3
"""The digits run from the thumb to the little finger, and each one's bones from the palm to its tip."""


@dataclass(frozen=True, eq=False)
class Fingers:
    """The digits of both hands, the left first.

    Attributes:
        bends: (frames, 2, 5, 3, 3), each bone's rotation vector relative to its parent, in the axes of the
            reference pose. At zero the fingers are straight and parallel, and the thumb is straight.
        weight: (frames, 2, 5), how far each digit goes from the hand's `grip` to these bends.
    """

    bends: Floats
    weight: Floats

    @classmethod
    def unposed(cls, frames: int) -> Fingers:
        """Fingers that are all left to the grip."""
        return cls(np.zeros((frames, 2, DIGITS, PHALANGES, 3)), np.zeros((frames, 2, DIGITS)))

    def __getitem__(self, frames: Bools | Ints | slice) -> Fingers:
        """A copy of some frames."""
        return Fingers(self.bends[frames].copy(), self.weight[frames].copy())

    def sampled(self, at: Floats) -> Fingers:
        """The poses at fractional frames."""
        return Fingers(sample(self.bends, at), sample(self.weight, at))

    def mixed(self, other: Fingers, share: Floats) -> Fingers:
        """Each hand moved towards another's by `share` (frames, 2). A digit of no weight bends nothing."""
        weight = mix(self.weight, other.weight, share)
        taken = other.weight * share[..., None] / np.where(weight > 0, weight, 1)
        return Fingers(mix(self.bends, other.bends, taken), weight)

    def bent_by(self, shares: Floats, bends: Floats) -> Fingers:
        """With a share (frames,) of some bends (2, 5, 3, 3) added, as to close the seam of a loop."""
        return replace(self, bends=self.bends + np.multiply.outer(shares, bends))

    def released(self, share: Floats) -> Fingers:
        """With each hand given back to its grip by `share`: (frames, 2), or (frames,) for both."""
        return replace(self, weight=mix(self.weight, 0.0, share))
