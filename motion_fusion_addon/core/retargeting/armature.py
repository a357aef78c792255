"""An armature as plain data: what is known of a rig or of a clip's skeleton before it is mapped."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Bools, Floats, Ints

FAINT_WEIGHT = 0.05  # a bone with no more weight than this on any vertex moves no skin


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
        stand_ins: The names of bones that the rig lacks, each fixed to the end of its parent.
    """

    name: str
    names: tuple[str, ...]
    parents: Ints
    rest: Floats
    tails: Floats | None = None
    skin: Skin | None = None
    stand_ins: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.names)

    @property
    def heads(self) -> Floats:
        """(bones, 3), the joints."""
        return self.rest[:, :3, 3]

    @property
    def ends(self) -> Floats:
        """(bones, 3), the tails, or the joints where the file gives none."""
        return self.heads if self.tails is None else self.tails

    @cached_property
    def is_stand_in(self) -> Bools:
        """(bones,), which ones the rig lacks."""
        return np.array([name in self.stand_ins for name in self.names], bool)

    def indices_in(self, whole: Armature) -> Ints:
        """(bones,), each one's index in the armature that this was cut from; a stand-in has its parent's."""
        index = {name: bone for bone, name in enumerate(whole.names)}
        real = np.where(self.is_stand_in, self.parents, np.arange(len(self)))
        return np.array([index[self.names[bone]] for bone in real])

    @cached_property
    def below(self) -> Bools:
        """(bones, bones): `below[a, b]` if `b` is `a` or hangs from it."""
        below, bones = np.zeros((len(self), len(self)), bool), np.arange(len(self))
        above = bones
        while len(bones):
            below[above, bones] = True
            above = self.parents[above]
            above, bones = above[above >= 0], bones[above >= 0]
        return below

    @cached_property
    def skinned(self) -> Bools:
        """(bones,), which ones move the skin, props aside. With no skin, all of them might."""
        if self.skin is None:
            return np.ones(len(self), bool)
        moving = (self.skin.weights > FAINT_WEIGHT) & ~self.skin.is_prop[:, None]
        return np.bincount(self.skin.bones[moving], minlength=len(self)) > 0

    @cached_property
    def reach(self) -> Floats:
        """(bones,), the length of the longest path from each joint down to the end of a bone."""
        reach = np.zeros(len(self))
        if self.skin is not None:
            bones, points = self.skin.bones[~self.skin.is_prop, 0], self.skin.points[~self.skin.is_prop]
            np.maximum.at(reach, bones, rot.norm(points - self.heads[bones]))
        elif self.tails is not None:
            reach = rot.norm(self.tails - self.heads)
        reach[self.parents[self.parents >= 0]] = 0
        steps = rot.norm(self.heads - self.heads[self.parents])
        for bone in np.flatnonzero(self.parents >= 0)[::-1]:
            reach[self.parents[bone]] = max(reach[self.parents[bone]], reach[bone] + steps[bone])
        return reach

    def moved(self, moves: Floats) -> Armature:
        """The armature with another rest pose, to which each bone goes by its matrix (bones, 4, 4)."""
        linear, shifts, skin = moves[:, :3, :3], moves[:, :3, 3], self.skin
        if skin is not None:
            points = np.einsum("pbij,pj->pbi", linear[skin.bones], skin.points) + shifts[skin.bones]
            skin = replace(skin, points=np.einsum("pb,pbi->pi", skin.weights, points))
        tails = None if self.tails is None else np.einsum("bij,bj->bi", linear, self.tails) + shifts
        return replace(self, rest=moves @ self.rest, tails=tails, skin=skin)

    def skin_below(self, bone: int) -> Floats:
        """(points, 3), the skin that a bone and those below it move most, props aside."""
        if self.skin is None:
            return np.empty((0, 3))
        return self.skin.points[self.below[bone, self.skin.bones[:, 0]] & ~self.skin.is_prop]

    def common_ancestor(self, *bones: int) -> int:
        """The lowest bone that all of `bones` are, or hang from; -1 if there is none."""
        return int(np.flatnonzero(self.below[:, list(bones)].all(1)).max(initial=-1))

    def main_chain(self, bone: int) -> list[int]:
        """The longest path from a bone down to a leaf."""
        chain = [bone]
        while children := self.children(chain[-1]):
            lengths = self.reach[children] + rot.norm(self.heads[children] - self.heads[chain[-1]])
            chain.append(children[int(lengths.argmax())])
        return chain

    def children(self, bone: int) -> list[int]:
        """The bones whose parent is `bone`."""
        return np.flatnonzero(self.parents == bone).tolist()

    def chain(self, top: int, end: int) -> list[int]:
        """The bones from `top` down to `end`, both included; empty if `end` is not below `top`."""
        return np.flatnonzero(self.below[top] & self.below[:, end]).tolist()
