"""Rigify's generated rigs. The `ORG-` bones are the body, and the controls are named after them.

Both the IK and the FK controls of a limb are keyed, so it looks the same at any setting of its
switch, and the animator can polish with either.
"""

import re

import bpy
import numpy as np

from ....core import caches
from ....core.math.arrays import Ints
from ....core.retargeting.applying.controls import Controls, Follow, Mechanism
from ....core.retargeting.armature import Armature
from ....core.retargeting.humanoid import Humanoid
from ....core.retargeting.mapping.anatomy import rejoined
from ....core.retargeting.mapping.joint_assignment import LIMBS
from ....core.skeleton.joints import BALLS, WRISTS, Joint
from .stretch import keeping_length

ORIGINAL, DEFORMING = "ORG-", "DEF-"
MACHINERY = (ORIGINAL, DEFORMING, "MCH-", "VIS_")
MASTER = ".01_master"  # in the name of the control that poses a whole finger
OFFSET_CONTROLS = ("hips", "chest")  # they bend the spine on top of its FK controls

_sizes = caches.shared("sizes of IK controls", size=64)


def is_generated(obj: bpy.types.Object) -> bool:
    """Whether Rigify made this rig, and its constraints are still there."""
    bones = obj.pose.bones
    return "torso" in bones and any(bone.name.startswith(ORIGINAL) and bone.constraints for bone in bones)


def anatomy(armature: Armature) -> Armature:
    """The metarig within a generated rig."""
    keep = np.array([name.startswith(ORIGINAL) for name in armature.names])
    return rejoined(armature, keep, _twins(armature, DEFORMING, ORIGINAL)[armature.parents])


def deforming_parents(armature: Armature) -> Ints:
    """Each bone's parent, with a `DEF-` bone in the place of its `ORG-` twin."""
    twins, parents = _twins(armature, ORIGINAL, DEFORMING), armature.parents
    hangs_from_twin = twins[parents] == np.arange(len(armature))
    return twins[np.where(hangs_from_twin, parents[parents], parents)]


def controls(obj: bpy.types.Object, humanoid: Humanoid, mechanism: Mechanism) -> Controls:
    """Key the controls alone."""
    body, bones, names = humanoid.armature, humanoid.mapping.bones, mechanism.armature.names
    index = {name: bone for bone, name in enumerate(names)}
    stems = [name.removeprefix(ORIGINAL) for name in body.names]
    follows = [Follow(int(owner)) for owner in humanoid.owners]

    wanted: dict[str, Follow] = {"neck": Follow(Joint.NECK), "head": Follow(Joint.HEAD)}
    trunk = body.chain(bones[Joint.PELVIS], max(bones[: Joint.NECK]))
    for bone in trunk:
        fk = _derived(stems[bone], "_fk")
        wanted[fk if fk in index else f"tweak_{stems[bone]}"] = follows[bone]
    for bone in bones[Joint.LEFT_CLAVICLE :]:
        if bone >= 0:
            wanted |= dict.fromkeys((stems[bone], _derived(stems[bone], "_fk")), follows[bone])
    for upper, _, end in LIMBS:
        aimed = Follow(int(upper), aimed=True)
        wanted |= {_derived(stems[bones[upper]], suffix): aimed for suffix in ("_ik", "_ik_target")}
        wanted[_derived(stems[bones[end]], "_ik")] = Follow(int(end))
    wanted |= {_derived(stems[bones[ball]], "_ik"): Follow(int(ball)) for ball in BALLS if bones[ball] >= 0}
    keyed = {index[name]: follow for name, follow in wanted.items() if name in index}

    # The lower spine hangs down from the torso, which therefore moves with its topmost bone.
    pelvis = index.get(_derived(stems[trunk[0]], "_fk"), index["torso"])
    hanging = [keyed[bone] for bone in (pelvis, *mechanism.carriers(pelvis)) if bone in keyed]
    keyed[index["torso"]] = hanging[-1] if hanging else Follow(Joint.PELVIS)

    slaved = {
        index[prefix + stem]: follow
        for stem, follow in zip(stems, follows, strict=True)
        for prefix in (ORIGINAL, DEFORMING)
        if prefix + stem in index
    }
    fingers = {bone: index[stems[bone]] for bone in humanoid.fingers if stems[bone] in index}
    offsets = [*OFFSET_CONTROLS, *(f"tweak_{stems[bone]}" for bone in trunk)]
    offsets += [
        _derived(stems[bones[end]], part) for end in LIMBS[:2, 2] for part in ("_heel_ik", "_spin_ik")
    ]
    held = {index[name] for name in offsets if name in index}.union(*map(mechanism.carriers, keyed))
    held = {bone for bone in held if not names[bone].startswith(MACHINERY)}
    ik = [_derived(stem, "_ik") for stem in stems]
    chains = [(ik[top], ik[end]) for top, _, end in bones[LIMBS] if ik[top] in index and ik[end] in index]
    switches = [
        (bone.ik_stretch, *(c.influence * c.enabled for c in bone.constraints)) for bone in obj.pose.bones
    ]
    tables = _sizes.recall((humanoid, *switches), lambda: keeping_length(obj, chains))
    sizes = {index[name]: table for name, table in tables.items()}
    adjusters = {
        index[name]: follow.joint
        for stem, follow in zip(stems, follows, strict=True)
        for name in _adjusters(stem, follow.joint)
        if name in index and name not in stems
    }
    return Controls(
        mechanism, keyed, fingers, index.get("root", -1), frozenset(held), slaved, sizes, adjusters=adjusters
    )


def _adjusters(stem: str, joint: int) -> list[str]:
    """Possible names of the controls that add to a bone's pose: tweaks; a finger's master, tip and palm."""
    names = [_derived(stem, "_tweak"), _derived(stem, "_tweak") + ".001", f"tweak_{stem}"]
    if joint in WRISTS:
        names += [_derived(stem, "_master"), f"{stem}.001", re.sub(r"^palm\.\d+", "palm", stem)]
    return names


def _twins(armature: Armature, prefix: str, other: str) -> Ints:
    """For each bone, its namesake with the other prefix, or else itself; then -1, for no parent."""
    index = {name: bone for bone, name in enumerate(armature.names)}
    return np.array([*(index.get(name.replace(prefix, other), bone) for name, bone in index.items()), -1])


def _derived(name: str, suffix: str) -> str:
    """Rigify puts a suffix before the side and the number: "thigh_fk.L", "spine_fk.001"."""
    return re.sub(r"(([._-][LR])?(\.\d+)?)$", suffix + r"\1", name, count=1)
