"""Limbs that end with no hand or foot bone. A stand-in at the end of the last bone takes that joint."""

from dataclasses import replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ..armature import Armature

END_SHARE = 0.2  # of a last bone's length: its skin there counts as the hand or the foot
SHORTEST_STUMP = 0.4  # of the bone before it
ALONG_TAIL = 0.9  # the cosine within which a bone's tail points at its skin


def with_stand_ins(armature: Armature) -> Armature:
    """The armature with a stand-in at the far end of each long bone that has no child with skin."""
    heads, parents, skin = armature.heads, armature.parents, armature.skin
    has_child = np.isin(np.arange(len(armature)), parents[armature.below[:, armature.skinned].any(1)])
    lasts, ends = list[int](), list[Floats]()
    for bone in np.flatnonzero(~has_child & armature.skinned & (parents >= 0)):
        span = _span(armature, bone)
        if rot.norm(span) > SHORTEST_STUMP * rot.norm(heads[bone] - heads[parents[bone]]):
            if skin is not None:
                far = (skin.points - heads[bone]) @ span > (1 - END_SHARE) * span @ span
                heir = len(armature) + len(lasts)
                skin = replace(skin, bones=np.where(far[:, None] & (skin.bones == bone), heir, skin.bones))
            lasts.append(bone)
            ends.append(heads[bone] + span)
    if not lasts:
        return armature
    names, rest = tuple(f"{armature.names[bone]} (stand-in)" for bone in lasts), armature.rest[lasts]
    rest[:, :3, 3] = ends
    return Armature(
        armature.name,
        armature.names + names,
        np.r_[parents, lasts],
        np.concatenate([armature.rest, rest]),
        np.concatenate([armature.ends, ends]),
        skin,
        frozenset(names),
    )


def with_wrists_drawn_in(armature: Armature, wrists: Ints) -> Armature:
    """Move those wrists that are stand-ins back from the ends of their arms, to leave room for a hand."""
    wrists, rest = wrists[armature.is_stand_in[wrists]], armature.rest.copy()
    rest[wrists, :3, 3] += END_SHARE * (armature.heads[armature.parents[wrists]] - armature.heads[wrists])
    return replace(armature, rest=rest) if len(wrists) else armature


def at_own_joints(armature: Armature, bones: Ints, matrices: Floats) -> Floats:
    """Poses (frames, bones, 4, 4) with each stand-in moved from its parent's joint to its own."""
    rest, columns = armature.rest, np.flatnonzero(armature.is_stand_in[bones] & (bones >= 0))
    if len(columns):
        matrices, ends = matrices.copy(), bones[columns]
        matrices[:, columns] = matrices[:, columns] @ np.linalg.solve(
            rest[armature.parents[ends]], rest[ends]
        )
    return matrices


def _span(armature: Armature, bone: int) -> Floats:
    """From a bone's joint to the far end of its skin. Importers only guess the tail of a last bone."""
    head = armature.heads[bone]
    tail, skin = armature.ends[bone] - head, armature.skin_below(bone) - head
    if not len(skin):
        return tail
    middle = rot.unit(skin.mean(0))
    axis = rot.unit(tail) if rot.unit(tail) @ middle > ALONG_TAIL else middle
    return axis * (skin @ axis).max()
