"""A pack: whole recordings of plain standing and travel, analysed for motion matching."""

from dataclasses import dataclass

import numpy as np

from ..digest import DigestedOnce
from ..math.arrays import Bools, Columns, Floats, Ints

PACK_FPS = 30.0
"""Frames a second of an adult's time. A body of another size takes longer by the root of its size."""


@dataclass(frozen=True, eq=False)
class PoseTable(Columns):
    """Poses that belong to no body: each is seen from its root, facing +X, and is on an adult's legs.

    The root is the smooth path on the floor that the pelvis sways about. Every array starts with (frames,).

    Attributes:
        travel: (3,), the root's speed ahead and to the left, in m/s, and its turning to the left, in rad/s.
        pelvis: (3,), from where it would be on straight legs over the root.
        upper: (14, 4), the rotations of the joints above the legs.
        ankles: (2, 3), each from its hip.
        feet: (2, 3), each foot's yaw, then its roll, then its pitch, in radians.
        knees: (2,), the yaw in which each points.
        contacts: (2,), whether each foot is planted.
    """

    travel: Floats
    pelvis: Floats
    upper: Floats
    ankles: Floats
    feet: Floats
    knees: Floats
    contacts: Bools

    @property
    def speed(self) -> Floats:
        """(frames,), the root's, in m/s."""
        return np.hypot(self.travel[:, 0], self.travel[:, 1])


@dataclass(frozen=True, eq=False)
class Pack(DigestedOnce):
    """Excerpts, one after another. An excerpt is an unbroken part of a recording.

    Attributes:
        recordings: For each excerpt, the name of the recording that it is from.
        lengths: (excerpts,), in frames.
        looped: (excerpts,), whether it is a gait cycle, repeated.
    """

    name: str
    recordings: tuple[str, ...]
    lengths: Ints
    looped: Bools
    poses: PoseTable

    @property
    def seconds(self) -> float:
        return float(self.lengths.sum() / PACK_FPS)
