"""An armature as plain data: what is known of a rig or of a clip's skeleton before it is mapped."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Skin:
    """The vertices that an armature moves, in its rest pose.

    Attributes:
        points: (points, 3), in the space of `Armature.rest`.
        bones: (points, influences), the bones that move each, the strongest first.
        weights: (points, influences), summing to 1.
        is_prop: (points,), true on rigid objects that hang from a bone, such as a sword or a hat.
    """

    points: Floats
    bones: Ints
    weights: Floats
    is_prop: Bools


@dataclass(frozen=True, eq=False)
class Armature:
    """A tree of bones in its rest pose, in any unit and any orientation.

    Attributes:
        name: What to call it in a message.
        parents: (bones,), -1 for a root. Parents come before their children.
        rest: (bones, 4, 4), each bone's matrix in one common space. Its translation is the joint.
        tails: (bones, 3), the far end of each bone in that space, where the file gives it.
    """

    name: str
    names: tuple[str, ...]
    parents: Ints
    rest: Floats
    tails: Floats | None = None
    skin: Skin | None = None

    def __len__(self) -> int:
        return len(self.names)

    @property
    def heads(self) -> Floats:
        """(bones, 3), the joints."""
        return self.rest[:, :3, 3]

    @cached_property
    def below(self) -> Bools:
        """(bones, bones): `below[a, b]` if `b` is `a` or hangs from it."""
        below = np.eye(len(self), dtype=bool)
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                below[:, bone] |= below[:, parent]
        return below

    def children(self, bone: int) -> list[int]:
        """The bones whose parent is `bone`."""
        return np.flatnonzero(self.parents == bone).tolist()

    def chain(self, top: int, end: int) -> list[int]:
        """The bones from `top` down to `end`, both included; empty if `end` is not below `top`."""
        return np.flatnonzero(self.below[top] & self.below[:, end]).tolist()
