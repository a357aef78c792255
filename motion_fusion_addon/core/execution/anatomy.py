"""Cut an armature down to the bones that make up the body, joined as the body is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..motion import rotations as rot
from .armature import Armature

TOUCHING = 0.01  # of the armature's size: a head this near to a tail continues that bone


def readings(armature: Armature) -> Iterator[Armature]:
    """The ways to read an armature as a body, the likeliest first.

    Controls that move no skin are dropped. On many game rigs the feet hang from such controls and
    not from the legs, so the second reading joins the skinned bones up by where they lie. The last
    takes the skin for a mere accessory.
    """
    if armature.skin is not None and armature.skinned.any():
        skinned = armature.skinned
        tips = (armature.parents >= 0) & skinned[armature.parents]
        yield subset(armature, armature.below[:, skinned].any(1) | tips, armature.parents)
        yield rejoined(armature, skinned | tips, armature.parents)
    yield replace(armature, skin=None)


def rejoined(armature: Armature, keep: Bools, parents: Ints) -> Armature:
    """The kept bones alone. One that loses its parent hangs from the bone that it lies on."""
    heads, tails = armature.heads, armature.ends
    touching = TOUCHING * rot.norm(np.ptp(heads[keep], axis=0))
    parents = np.where(keep & (parents >= 0) & keep[parents], parents, -1)
    for bone in np.flatnonzero(keep & (parents < 0)):
        gaps = np.where(keep & (_tops(parents) != bone), rot.norm(tails - heads[bone]), np.inf)
        ancestors = np.flatnonzero(armature.below[:, bone] & np.isfinite(gaps))
        if gaps.min() < touching:
            parents[bone] = gaps.argmin()
        elif len(ancestors):
            parents[bone] = ancestors[-1]
    _join_islands(parents, keep, heads, tails)
    return subset(armature, keep, parents)


def subset(armature: Armature, keep: Bools, parents: Ints) -> Armature:
    """The kept bones under new parents. The skin of the others goes to the nearest that is kept."""
    order = [bone for bone in np.flatnonzero(keep) if parents[bone] < 0]
    for bone in order:
        order.extend(np.flatnonzero(keep & (parents == bone)))
    index = np.full(len(armature) + 1, -1)
    index[order] = np.arange(len(order))
    skin, heads, tails = armature.skin, armature.heads, armature.ends
    if skin is not None:
        heirs = index[:-1].copy()
        for bone in np.intersect1d(skin.bones, np.flatnonzero(~keep)):
            heirs[bone] = _distances((heads[bone] + tails[bone]) / 2, heads[order], tails[order]).argmin()
        skin = replace(skin, bones=heirs[skin.bones])
    return Armature(
        armature.name,
        tuple(armature.names[bone] for bone in order),
        index[parents[order]],
        armature.rest[order],
        None if armature.tails is None else armature.tails[order],
        skin,
    )


def _join_islands(parents: Ints, keep: Bools, heads: Floats, tails: Floats) -> None:
    """Hang loose parts from the nearest bone of another part, until one tree is left.

    The part whose top lies nearest to the middle of the body stays the root.
    """
    roots = np.flatnonzero(keep & (parents < 0))
    middle = (heads[keep].min(0) + heads[keep].max(0)) / 2
    for root in roots[np.argsort(rot.norm(heads[roots] - middle))[:0:-1]]:
        gaps = _distances(heads[root], heads, tails)
        parents[root] = np.where(keep & (_tops(parents) != root), gaps, np.inf).argmin()


def _tops(parents: Ints) -> Ints:
    """The root of each bone's tree."""
    tops = np.where(parents < 0, np.arange(len(parents)), parents)
    while (tops[tops] != tops).any():
        tops = tops[tops]
    return tops


def _distances(point: Floats, starts: Floats, ends: Floats) -> Floats:
    """From a point to each of several segments."""
    spans = ends - starts
    shares = np.clip(rot.dot(point - starts, spans) / np.maximum(rot.dot(spans, spans), 1e-18), 0, 1)
    return rot.norm(starts + shares[:, None] * spans - point)
