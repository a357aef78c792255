"""How a door's leaf moves: about which edge, to which side and how far; or along the wall."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats
from .leaves import Slab
from .surface import Surface

WIDEST, NARROWEST = np.radians(92), np.radians(68)
"""Radians that a leaf swings if it can, and the least that lets anyone through."""
SLIDE = 0.94
"""The share of its width by which a leaf slides."""
JAMB_WITHIN = 0.15
"""Of its height: how near to both its edges there has to be something, for a leaf to be shut."""
SLACK = 0.01
"""Of its height: by how much a leaf may overlap its frame and the floor."""
HANDLE_AT, LEAST_PROUD = (0.88, 0.48), 0.005
"""With no handle: the shares of the width and the height at which it is taken; and of the height off it."""
HIGHEST_HANDLE = 1.0
"""Metres: where a tall leaf with no handle is taken."""
LEAST_GAP = 0.0005
"""Of its height: the room that a leaf needs over and under it, so as not to scrape as it swings."""
FELT_AT = np.array([0.08, 0.3, 0.48, 0.7, 0.95])
"""The shares of its height at which its way is felt."""


@dataclass(frozen=True, eq=False)
class Leaf:
    """A leaf's own axes run from the hinge to its free edge, out of the face that leads as it opens, and up.

    Attributes:
        hinge: (3,), at the foot of that face, so that the leaf lies between -`thickness` and 0.
        axes: (3, 3), those three as rows, while it is shut.
        handle: (3,), how far along, how far off either face, and how high.
        travel: Radians by which it swings, or metres by which it `slides` past its hinge.
        trim: Metres that it lacks, under it and over it, to swing clear of the floor and the head jamb.
    """

    parts: tuple[str, ...]
    triangles: Floats
    hinge: Floats
    axes: Floats
    width: float
    thickness: float
    height: float
    handle: Floats
    travel: float
    slides: bool
    trim: tuple[float, float] = (0.0, 0.0)

    def motion(self, opening: Floats) -> tuple[Floats, Floats]:
        """The rotations (..., 4) and shifts (..., 3) of a leaf that is open by some shares, from 0 to 1."""
        turning = rot.cross(*self.axes[:2])[2] * self.travel * (not self.slides)
        rotation = rot.about(rot.Z, turning * opening)
        slid = np.multiply.outer(opening, self.axes[0]) * self.travel * self.slides
        return rotation, self.hinge - rot.rotate(rotation, self.hinge) - slid

    def world(self, own: Floats, opening: Floats | float = 0.0) -> Floats:
        """Points (..., 3) of its own axes, in the world."""
        rotation, shift = self.motion(np.asarray(opening))
        return rot.rotate(rotation, self.hinge + own @ self.axes) + shift

    def own(self, points: Floats, opening: Floats | float = 0.0) -> Floats:
        """The inverse of `world`."""
        rotation, shift = self.motion(np.asarray(opening))
        return (rot.rotate(rot.inverse(rotation), points - shift) - self.hinge) @ self.axes.T

    @property
    def outline(self) -> Floats:
        """(n, 3), points of its own round it in plan, with the handles."""
        along, (at, proud, _) = np.linspace(0, self.width, 12), self.handle
        faces = [(each, depth, 0) for each in along for depth in (0, -self.thickness)]
        return np.array([*faces, (at, proud, 0), (at, -self.thickness - proud, 0)])


def is_shut(slab: Slab, others: Sequence[Slab], surface: Surface) -> bool:
    """Whether a leaf stands between two jambs, or a jamb and another leaf, and not out in the room."""
    reach = JAMB_WITHIN * (slab.high[2] - slab.low[2])
    ends, outward = slab.ends + 3 * reach * rot.Z, np.outer([-1, 1], slab.axes[1])
    depths = np.outer([-0.35, -0.15, 0, 0.15, 0.35], slab.axes[0])[:, None] * reach
    jambs = np.isfinite(surface.hits(ends - outward * reach + depths, ends + outward * reach + depths)).any(0)
    meeting = [any(rot.norm(other.ends - end).min() < reach for other in others) for end in slab.ends]
    return bool((jambs | meeting).all())


def hinged_end(slab: Slab, others: Sequence[Slab], surface: Surface) -> int:
    """Which of a slab's ends: the one away from another leaf or from the handle, or else by a corner."""
    if others:
        return int(rot.norm(slab.ends - others[0].ends.mean(0)).argmax())
    middle = (slab.low[1] + slab.high[1]) / 2
    if slab.handle is not None and abs(slab.handle[:, 1].mean() - middle) > 0.1 * (
        slab.high[1] - slab.low[1]
    ):
        return int(slab.handle[:, 1].mean() < middle)
    height = slab.high[2] - slab.low[2]
    starts = slab.ends.mean(0) + height * (rot.Z / 2 + np.outer([-0.3, 0.3], slab.axes[0]))
    return int(
        surface.hits(starts[:, None], starts[:, None] + np.outer([-height, height], slab.axes[1]))
        .min(0)
        .argmin()
    )


def leaf_of(
    slab: Slab, parts: dict[str, Floats], end: int, side: int, slides: bool, handle: Floats | None
) -> Leaf:
    """A slab hung at one of its ends, to open to the side (1 or -1) of its first axis. `parts` go with it."""
    thickness, width, height = (slab.high - slab.low).tolist()
    axes = np.array([slab.axes[1] * (1 - 2 * end), slab.axes[0] * side, rot.Z])
    hinge = slab.ends[end] + axes[1] * thickness / 2
    own = np.array([HANDLE_AT[0] * width, LEAST_PROUD * height, min(HANDLE_AT[1] * height, HIGHEST_HANDLE)])
    if slab.handle is not None:
        own[::2] = ((slab.handle.mean(0) @ slab.axes - hinge) @ axes.T)[::2]
        own[1] = max(slab.handle[1, 0] - slab.high[0], slab.low[0] - slab.handle[0, 0])
    if handle is not None:
        own[::2] = ((handle - hinge) @ axes.T)[::2]
    triangles, travel = np.concatenate(list(parts.values())), SLIDE * width if slides else WIDEST
    return Leaf(tuple(parts), triangles, hinge, axes, width, thickness, height, own, travel, slides)


def swung(leaf: Leaf, surface: Surface) -> tuple[Leaf, int]:
    """A leaf with the travel that the set leaves it, and the triangle that stops it there, or -1."""
    slack, openings = SLACK * leaf.height, np.linspace(0, 1, 47)
    along = np.linspace(0.2 * leaf.width, leaf.width - 1.5 * slack, 8)
    own = [
        (each, -min(slack, leaf.thickness / 2), share * leaf.height) for each in along for share in FELT_AT
    ]
    path = leaf.world(np.array([*own, leaf.handle - slack * rot.Y]), openings[:, None])
    shares, struck = surface.first_hits(path[:-1], path[1:])
    leaf = replace(leaf, trim=_trim(leaf, surface))
    blocked = np.isfinite(shares).any(1)
    if not blocked.any():
        return leaf, -1
    step = int(blocked.argmax())
    return replace(leaf, travel=leaf.travel * openings[max(step - 1, 0)]), int(struck[step].max())


def _trim(leaf: Leaf, surface: Surface) -> tuple[float, float]:
    """Nothing for a leaf that only stands on the floor; else what it takes to leave a gap at both ends."""
    gap, slack = LEAST_GAP * leaf.height, 2 * SLACK * leaf.height
    middle = np.array([leaf.width / 2, -leaf.thickness / 2, 0])
    feet, top = leaf.world(middle, np.linspace(0, 1, 5)), leaf.world(middle + leaf.height * rot.Z)
    sunk = slack * (1 - surface.hits(feet + slack * rot.Z, feet).min().clip(max=1))
    over = slack - (slack + gap) * surface.hits(top - slack * rot.Z, top + gap * rot.Z).min().clip(max=1)
    binds = sunk > gap or over > -gap / 2
    return (float(sunk + gap), float(over + gap)) if binds else (0.0, 0.0)


def reveal(leaf: Leaf, surface: Surface) -> float:
    """Metres for which the jambs go on past the face that leads. A door is hung on the side with less."""
    depths = np.linspace(0.005, 0.2, 40) * leaf.height
    starts = leaf.world(
        np.column_stack([np.full(40, leaf.width / 2), depths, np.full(40, leaf.height * 0.7)])
    )
    beside = np.isfinite(surface.hits(starts, starts + leaf.axes[0] * (leaf.width / 2 + 0.04 * leaf.height)))
    return float(depths[np.append(beside, False).argmin() - 1] * beside[0])
