"""Which bones take the keys of a rig's eyes: the eyes themselves, or the controls that they track."""

from dataclasses import replace

import bpy

from ....core.retargeting.applying.controls import Controls, EyeControl
from ....core.retargeting.humanoid import Humanoid
from .bones import target_of

TRACKING = ("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "IK")


def with_eyes(obj: bpy.types.Object, humanoid: Humanoid, controls: Controls) -> Controls:
    """Key the eyes too, if the rig has any. A control that carries both of their targets moves with both."""
    if not humanoid.eyes:
        return controls
    mechanism, bones = controls.mechanism, obj.pose.bones
    names, eyes = mechanism.armature.names, humanoid.armature.indices_in(mechanism.armature)[[*humanoid.eyes]]

    def constraints(bone: int, kinds: tuple[str, ...]) -> list[tuple[int, float]]:
        """The target and the influence of each that is at work."""
        own = (each for each in bones[names[bone]].constraints if each.type in kinds and not each.mute)
        return [(to, each.influence) for each in own if each.influence and (to := target_of(obj, each)) >= 0]

    def free_carriers(bone: int) -> list[int]:
        """Those up to the first that the body's keys place."""
        above = mechanism.carriers(bone)
        placed = {*controls.keyed, *controls.slaved, *controls.held, controls.root}
        return above[: next((at for at, each in enumerate(above) if each in placed), len(above))]

    keyed: dict[int, EyeControl] = {}
    for eye in eyes.tolist():
        targets = [to for bone in (eye, *free_carriers(eye)) for to, _ in constraints(bone, TRACKING)]
        control = targets[0] if targets else eye
        keyed[control] = EyeControl(
            (*keyed[control].eyes, eye) if control in keyed else (eye,), bool(targets)
        )
    carriers = [free_carriers(bone) for bone, control in keyed.items() if control.is_target]
    if len(carriers) == 2 and carriers[0][:1] == carriers[1][:1] != []:
        both = bones[names[carriers[0][0]]]
        if not (both.constraints or any(both.lock_location)):
            keyed[carriers[0][0]] = EyeControl(tuple(eyes.tolist()), True)
    copies = {
        bone: each for own in carriers for bone in own for each in constraints(bone, ("COPY_TRANSFORMS",))
    }
    return replace(controls, mechanism=replace(mechanism, copies=copies), eyes=keyed)
