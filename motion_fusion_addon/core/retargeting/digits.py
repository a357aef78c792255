"""Convert between the finger bones of one rig and the rig-independent `Fingers`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats
from ..skeleton.fingers import DIGITS, PHALANGES, THUMB

FOLDED_SHARE = 0.5
"""A digit's last bone takes this share of the bends of the joints that it lacks."""


@dataclass(frozen=True, eq=False)
class Digit:
    """A thumb or a finger of a rig.

    Attributes:
        side: 0 on the left hand, 1 on the right.
        slot: The digit of `Fingers` that poses it.
        stands_for: The digits of `Fingers` that it poses: several, on a hand with fewer fingers.
        bones: Up to three, from the palm on.
        alignment: (bones + 1, 4): for the hand and then each bone, the turn from the rest pose to the
            reference pose with the digit straight.
    """

    side: int
    slot: int
    stands_for: list[int]
    bones: list[int]
    alignment: Floats

    def bends_of(self, turns: Floats) -> Floats:
        """(frames, 3, 3) as in `Fingers`, from the turns (frames, bones + 1, 4) of its hand and bones."""
        world = rot.multiply(turns, rot.inverse(self.alignment))
        bends = np.zeros((len(turns), PHALANGES, 3))
        bends[:, : len(self.bones)] = rot.to_rotvec(rot.multiply(rot.inverse(world[:, :-1]), world[:, 1:]))
        return bends

    def turns_for(self, bends: Floats) -> Floats:
        """(frames, bones, 4): each bone's turn from rest, within its parent's, for bends (frames, 3, 3)."""
        own = bends[:, : len(self.bones)].copy()
        own[:, -1] += FOLDED_SHARE * bends[:, len(self.bones) :].sum(1)
        turns = rot.multiply(rot.from_rotvec(own), self.alignment[1:])
        return rot.multiply(rot.inverse(self.alignment[:-1]), turns)


def finger_slots(rank: int, count: int) -> tuple[int, list[int]]:
    """A `Digit`'s `slot` and `stands_for`, for one of `count` fingers ranked from the index."""
    slots = np.arange(THUMB + 1, DIGITS)
    nearest = np.linspace(0, count - 1, len(slots)).round()
    return round(np.linspace(slots[0], slots[-1], count)[rank]), slots[nearest == rank].tolist()
