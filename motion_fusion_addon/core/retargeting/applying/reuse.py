"""Which of a rig's channels still hold when its motion changes only above the hips, as by another glance."""

import numpy as np

from ...digest import content_digest
from ...skeleton.joints import UPPER, Joint
from ...skeleton.motion import Motion
from .controls import Controls


def unchanged_bones(controls: Controls, old: Motion, new: Motion) -> frozenset[int]:
    """Bones that `retarget` gives the same channels in two motions of one body. There may be more."""
    if not _differ_only_above_the_hips(old, new):
        return frozenset()
    mechanism, following = controls.mechanism, controls.slaved | controls.keyed
    unsure = {bone for bone, follow in following.items() if Joint.PELVIS < follow.joint < UPPER}
    unsure |= {bone for bone, (other, _) in mechanism.hinges.items() if other >= 0}
    unsure |= {*controls.eyes, *mechanism.tracks, *mechanism.copies}
    posed = {*controls.keyed, controls.root} - {-1}
    lower = (bone for bone in posed if unsure.isdisjoint([bone, *mechanism.carriers(bone)]))
    return frozenset([*lower, *controls.fingers.values()])


def _differ_only_above_the_hips(old: Motion, new: Motion) -> bool:
    if old.fps != new.fps or not np.array_equal(old.root, new.root):
        return False
    turned = (old.rotations != new.rotations).any((0, 2))
    rest = {content_digest((each.body, each.grip, each.fingers)) for each in (old, new)}
    return len(rest) == 1 and not turned[Joint.PELVIS] and not turned[UPPER:].any()
