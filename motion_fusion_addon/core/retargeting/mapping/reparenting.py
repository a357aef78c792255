"""Join a figure's bones as a body is joined, where its rig hangs them elsewhere.

3ds Max's Biped hangs the thighs from the spine, the clavicles from the neck, and each twist bone beside
the segment that it belongs to. Other rigs leave a head or a hat on the root.
"""

from dataclasses import replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Ints
from ...skeleton.joints import ANKLES, HIPS, SHOULDERS, WRISTS, Joint
from ..armature import Armature
from .anatomy import distances, subset
from .joint_assignment import LIMBS, is_underfoot
from .limb_search import neck_branch
from .name_hints import role_of
from .stumps import with_wrists_drawn_in

ON_SEGMENT = 0.08  # of a limb segment's length: a joint this near to it lies on it
ROUND_SEGMENT = 0.12  # likewise, for the middle of the skin that wraps it
WITHIN_REACH = 0.6  # of the trunk's length: a loose bone this near to the body belongs to it
TWIST_SPAN = (0.1, 0.9)  # the shares of a segment between which the middle of a twist bone's skin lies
PELVIS_NEARNESS = 0.5  # of a spine bone's distance from the hips: a parent this near is the pelvis
NAMED_NECK_RISE, NECK_RISE = -0.1, 0.05  # in trunks above the shoulders: the lowest neck, named so or not


def as_a_body(armature: Armature, bones: Ints, given: dict[int, int]) -> Armature:
    """The armature under the parents that a body would have, given the `bones` (22,) of its limbs."""
    parents = armature.parents.copy()
    hips, shoulders = bones[HIPS], bones[SHOULDERS]
    for limbs, is_too_high in ((hips, _is_spine), (shoulders, _is_neck)):
        fork = armature.common_ancestor(*limbs)
        if fork >= 0 and parents[fork] >= 0 and is_too_high(armature, fork, bones, given):
            parents[(armature.parents == fork) & armature.below[:, limbs].any(1)] = parents[fork]
    if armature.skin is not None:
        _adopt_twist_bones(armature, bones, parents)
        _adopt_loose_bones(armature, bones, parents)
        shod = armature.below[bones[ANKLES]].any(0)[armature.skin.bones[:, 0]]
        if armature.skin.is_prop[shod].any():  # what a foot wears is its sole
            armature = replace(armature, skin=replace(armature.skin, is_prop=armature.skin.is_prop & ~shod))
    keep = ~armature.is_stand_in | np.isin(np.arange(len(armature)), bones)
    if keep.all() and (parents == armature.parents).all() and not armature.stand_ins:
        return armature
    return subset(with_wrists_drawn_in(armature, bones[WRISTS]), keep, parents)


def _is_spine(armature: Armature, fork: int, bones: Ints, given: dict[int, int]) -> bool:
    """Whether the bone that the legs hang from is the first of the spine, on top of the real pelvis."""
    below, heads = int(armature.parents[fork]), armature.heads
    if fork in given.values() or below in given.values():
        return given.get(Joint.SPINE) == fork or given.get(Joint.PELVIS) == below
    middle = heads[bones[HIPS]].mean(0)
    is_above = (heads[fork] - middle) @ (heads[bones[SHOULDERS]].mean(0) - middle) > 0
    is_nearer = rot.norm(heads[below] - middle) < PELVIS_NEARNESS * rot.norm(heads[fork] - middle)
    has_flesh = armature.skin is not None and armature.skinned[below]
    is_so = has_flesh or role_of(armature.names[fork]) == "spine"
    return bool(is_above and is_nearer and is_so and armature.below[fork, bones[SHOULDERS]].all())


def _is_neck(armature: Armature, fork: int, bones: Ints, given: dict[int, int]) -> bool:
    """Whether the bone that the arms hang from is the neck, on top of the real chest."""
    if fork in given.values():
        return given.get(Joint.NECK) == fork
    hips, shoulders, heads = bones[HIPS], bones[SHOULDERS], armature.heads
    if armature.below[armature.parents[fork], hips].any() or neck_branch(armature, hips, shoulders) < 0:
        return False
    top = heads[shoulders].mean(0)
    trunk = top - heads[hips].mean(0)
    rise = (heads[fork] - top) @ trunk / (trunk @ trunk)
    role = role_of(armature.names[fork])
    return bool(rise > NAMED_NECK_RISE if role == "neck" else role != "spine" and rise > NECK_RISE)


def _adopt_twist_bones(armature: Armature, bones: Ints, parents: Ints) -> None:
    """Hang from a limb's segment the bones beside it whose skin wraps it."""
    heads = armature.heads
    is_aside = armature.skinned & ~armature.below[:, bones[LIMBS].ravel()].any(1) & (armature.parents >= 0)
    for joint in LIMBS[:, :2].flat:
        upper, lower = bones[joint], bones[joint + 1]
        start, span = heads[upper], heads[lower] - heads[upper]
        beside = is_aside & armature.below[armature.parents, upper] & (armature.parents != upper)
        for bone in np.flatnonzero(beside):
            gap = distances(heads[bone], start[None], heads[[lower]])[0]
            if gap < ON_SEGMENT * rot.norm(span) and len(skin := armature.skin_below(bone)):
                middle = (skin.min(0) + skin.max(0)) / 2 - start
                share = middle @ span / (span @ span)
                wraps = rot.norm(middle - share * span) < ROUND_SEGMENT * rot.norm(span)
                if wraps and TWIST_SPAN[0] < share < TWIST_SPAN[1]:
                    parents[bone] = upper


def _adopt_loose_bones(armature: Armature, bones: Ints, parents: Ints) -> None:
    """Hang from the nearest bone of the body those that have skin, but only a root above them."""
    top, heads = armature.common_ancestor(*bones[HIPS], *bones[SHOULDERS]), armature.heads
    if top < 0:
        return
    body = np.flatnonzero(armature.below[top] & armature.skinned & ~armature.is_stand_in)
    trunk = rot.norm(heads[bones[SHOULDERS]].mean(0) - heads[bones[HIPS]].mean(0))
    attached = armature.below[top] | armature.below[:, top]
    for bone in np.flatnonzero(armature.skinned & ~attached):
        is_carried = (armature.below[:, bone] & armature.skinned).sum() > 1
        if len(body) and not is_carried and not is_underfoot(armature, bone, bones):
            gaps = distances(heads[bone], heads[body], armature.ends[body])
            if gaps.min() < WITHIN_REACH * trunk:
                parents[bone] = body[gaps.argmin()]
