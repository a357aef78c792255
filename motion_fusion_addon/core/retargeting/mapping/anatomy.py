"""Cut an armature down to the bones that make up the body, joined as the body is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ..armature import Armature
from .stumps import with_stand_ins

TOUCHING = 0.01  # of the armature's size: a head this near to a tail continues that bone


def readings(armature: Armature) -> Iterator[Armature]:
    """Candidate bodies within an armature, each a subset of its bones, the likeliest first.

    Controls that move no skin are dropped. On many game rigs the feet hang from such controls and
    not from the legs, so the second reading joins the skinned bones up by where they lie. Then rigid
    parts are taken for skin, and then the skin for a mere accessory. The last supplies hands and feet.
    """
    bare = joined = replace(armature, skin=None)
    if (skin := armature.skin) is not None and armature.skinned.any():
        tips = (armature.parents >= 0) & armature.skinned[armature.parents]
        yield subset(armature, armature.below[:, armature.skinned].any(1) | tips, armature.parents)
        yield (joined := _skinned_bones(armature))
        if not armature.skinned[skin.bones[skin.is_prop, 0]].all():
            is_prop = skin.is_prop & armature.skinned[skin.bones[:, 0]]
            yield (joined := _skinned_bones(replace(armature, skin=replace(skin, is_prop=is_prop))))
    yield bare
    if (continued := _continued(bare)) is not bare:
        yield continued
    if (whole := with_stand_ins(continued if joined is bare else joined)).stand_ins:
        yield whole


def _skinned_bones(armature: Armature) -> Armature:
    """The bones with skin, and those that lead on from them, joined by where they lie."""
    skinned, parents = armature.skinned, armature.parents
    leads_on = armature.below[skinned].any(0) & armature.below[:, skinned].any(1)
    return rejoined(armature, skinned | leads_on | ((parents >= 0) & skinned[parents]), parents)


def _continued(armature: Armature) -> Armature:
    """Hang from the last bone of each chain one that starts at its tail, as a foot on the root does."""
    heads, parents = armature.heads, armature.parents.copy()
    touching = TOUCHING * rot.norm(np.ptp(heads, axis=0))
    is_last = ~np.isin(np.arange(len(armature)), parents) & (rot.norm(armature.ends - heads) > touching)
    for last in np.flatnonzero(is_last):
        is_high = (parents < 0) | armature.below[parents, last]
        loose = is_high & ~armature.below[:, last] & (rot.norm(heads - armature.ends[last]) < touching)
        loose &= _tops(np.where(loose, -1, parents))[last] != np.arange(len(armature))
        if loose.any():
            parents[np.where(loose, armature.reach, -1).argmax()] = last
    is_same = (parents == armature.parents).all()
    return armature if is_same else subset(armature, np.ones(len(armature), bool), parents)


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
            gaps = distances((heads[bone] + tails[bone]) / 2, heads[order], tails[order])
            heirs[bone] = index[parents[bone]] if armature.is_stand_in[bone] else gaps.argmin()
        skin = replace(skin, bones=heirs[skin.bones])
    return Armature(
        armature.name,
        tuple(armature.names[bone] for bone in order),
        index[parents[order]],
        armature.rest[order],
        None if armature.tails is None else armature.tails[order],
        skin,
        armature.stand_ins,
    )


def _join_islands(parents: Ints, keep: Bools, heads: Floats, tails: Floats) -> None:
    """Hang loose parts from the nearest bone of another part, until one tree is left.

    The part whose top lies nearest to the middle of the body stays the root.
    """
    roots = np.flatnonzero(keep & (parents < 0))
    middle = (heads[keep].min(0) + heads[keep].max(0)) / 2
    for root in roots[np.argsort(rot.norm(heads[roots] - middle))[:0:-1]]:
        gaps = distances(heads[root], heads, tails)
        parents[root] = np.where(keep & (_tops(parents) != root), gaps, np.inf).argmin()


def _tops(parents: Ints) -> Ints:
    """The root of each bone's tree."""
    tops = np.where(parents < 0, np.arange(len(parents)), parents)
    while (tops[tops] != tops).any():
        tops = tops[tops]
    return tops


def distances(point: Floats, starts: Floats, ends: Floats) -> Floats:
    """From a point to each of several segments."""
    spans = ends - starts
    shares = np.clip(rot.dot(point - starts, spans) / np.maximum(rot.dot(spans, spans), 1e-18), 0, 1)
    return rot.norm(starts + shares[:, None] * spans - point)
