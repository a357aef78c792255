"""Which bones take the keys of a rig's eyes: the eyes themselves, or the controls that they track."""

from dataclasses import replace

import bpy

from ....core.retargeting.applying.controls import Controls
from ....core.retargeting.eyes import possible_eyes
from ....core.retargeting.humanoid import Humanoid
from .bones import target_of

TRACKING = ("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "IK")


def with_eyes(obj: bpy.types.Object, humanoid: Humanoid, controls: Controls) -> Controls:
    """Key the eyes too, if the rig has both. A control that carries both their targets moves with the two."""
    mechanism = controls.mechanism
    if not all(sides := possible_eyes(humanoid, mechanism.armature)):
        return controls
    bones = [obj.pose.bones[name] for name in mechanism.armature.names]
    placed = {*controls.keyed, *controls.slaved, *controls.held, controls.root}

    def constraints(bone: int, *kinds: str) -> list[tuple[int, float]]:
        """The target and the influence of each that is at work."""
        own = (each for each in bones[bone].constraints if each.type in kinds and not each.mute)
        return [(to, each.influence) for each in own if each.influence and (to := target_of(obj, each)) >= 0]

    def carriers(bone: int) -> list[int]:
        """Those up to the first that the body's keys place."""
        above = mechanism.carriers(bone)
        return above[: next((at for at, each in enumerate(above) if each in placed), len(above))]

    def tracked(bone: int) -> list[int]:
        targets = (to for each in (bone, *carriers(bone)) for to, _ in constraints(each, *TRACKING))
        return [target for target in targets if target not in placed]

    # A target may be named as its eye is, so a bone that tracks one comes first.
    left, right = (next(filter(tracked, side), side[0]) for side in sides)
    first, second = ((*tracked(eye), eye)[0] for eye in (left, right))
    eyes: dict[int, tuple[int, ...]] = {
        first: (left,),
        second: (left, right) if first == second else (right,),
    }
    above = [carriers(bone) for bone in eyes if bone not in (left, right)]
    if len(above) == 2 and above[0] and above[0][:1] == above[1][:1]:
        common = above[0][0]
        if not (bones[common].constraints or any(bones[common].lock_location)):
            eyes[common] = left, right
    copies = {bone: each for own in above for bone in own for each in constraints(bone, "COPY_TRANSFORMS")}
    return replace(controls, mechanism=replace(mechanism, copies=copies), eyes=eyes)
