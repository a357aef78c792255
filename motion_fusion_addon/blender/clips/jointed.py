"""Read takes from a skeleton whose joints are objects, as in a file that holds animation and no skin.

The objects are posed and not put back, so they must be ones that are about to be removed.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.clips.formats.recording import check_size
from ...core.math import rotations as rot
from ...core.math.arrays import Floats, Ints
from ...core.retargeting.armature import Armature
from ...core.retargeting.reading import read_motion
from ...core.skeleton.motion import Motion
from ..rigs import sample_poses
from ..rigs.keying.actions import assign, slot_of
from ..scene.texts import unnumbered
from ..scene.units import frame_rate

FEWEST_MOVING = 4
"""An animation of fewer joints is a prop's or a camera's."""
PLAYED = "Scene"
"""The name of the take that is made of each joint's own action."""
CUT_NAME = 59
"""Bytes from which Blender 4 may have cut an action's name short."""

Playing = dict[bpy.types.Object, tuple[bpy.types.Action, Any]]
"""One take: the action and the slot of each joint that it moves."""


@dataclass(frozen=True, eq=False)
class JointedFigure:
    """A tree of objects, and its takes by name.

    Attributes:
        joints: Parents come before their children.
        bases: Each joint's own transform where a take leaves it alone.
        has_rest: Whether those make up the file's rest pose, and not just some frame of a take.
    """

    joints: list[bpy.types.Object]
    takes: dict[str, Playing]
    bases: list[Matrix]
    has_rest: bool

    def read(self, take: str, where: str) -> Motion:
        """One of the takes, in world metres at the scene's frame rate."""
        ranges = np.array([action.frame_range for action, _ in self.takes[take].values()])
        frames = range(round(ranges.min()), round(ranges.max()) + 1)
        check_size(where, len(self.joints), len(frames))
        columns = {joint: column for column, joint in enumerate(self.joints)}
        parents = np.array([columns.get(joint.parent, -1) for joint in self.joints])
        poses = self._poses(self.takes[take], frames)
        rest = self._poses({}, frames[:1])[0] if self.has_rest else _unturned(poses[0], parents)
        skeleton = Armature(where, tuple(unnumbered(joint.name) for joint in self.joints), parents, rest)
        if len(set(skeleton.names)) < len(skeleton):
            skeleton = Armature(where, tuple(joint.name for joint in self.joints), parents, rest)
        return read_motion(skeleton, poses, frame_rate(bpy.context.scene))

    def _poses(self, playing: Playing, frames: range) -> Floats:
        """(frames, joints, 4, 4), in the world."""
        for joint, basis in zip(self.joints, self.bases, strict=True):
            data = joint.animation_data_create()
            data.use_tweak_mode = data.use_nla = False
            assign(data, *playing.get(joint, (None, None)))
            joint.matrix_basis = basis
        bpy.context.evaluated_depsgraph_get()
        return np.concatenate(sample_poses(self.joints, frames), axis=1)


def find_figure(
    scene: bpy.types.Scene, actions: list[bpy.types.Action], rests: Mapping[str, Matrix]
) -> JointedFigure | None:
    """The scene's tree of objects with the most moving joints. `rests` are the file's, by name, if known."""
    children = defaultdict(list)
    for obj in scene.objects:
        if obj.type in ("EMPTY", "MESH"):
            children[obj.parent].append(obj)
    trees = [[root] for root in children[None]]
    for tree in trees:
        for joint in tree:
            tree.extend(children[joint])
    joints = max(trees, key=lambda tree: sum(bool(joint.animation_data) for joint in tree), default=[])
    check_size(scene.name, len(joints), 0)
    takes = _takes(joints, actions)
    bases = [rests.get(j.name) or rests.get(unnumbered(j.name)) or j.matrix_basis.copy() for j in joints]
    return JointedFigure(joints, takes, bases, bool(rests)) if takes else None


def _takes(joints: list[bpy.types.Object], actions: list[bpy.types.Action]) -> dict[str, Playing]:
    found = [(joint, *part) for joint in joints for part in _parts(joint, actions)]
    names = sorted({name for _, name, _, _ in found}, key=len, reverse=True)
    takes: dict[str, Playing] = defaultdict(dict)
    for joint, name, action, slot in found:
        if len(action.name.encode()) >= CUT_NAME:
            name = next(whole for whole in names if whole.startswith(unnumbered(name)))
        takes[name].setdefault(joint, (action, slot))
    return {name: playing for name, playing in sorted(takes.items()) if len(playing) >= FEWEST_MOVING}


def _parts(
    joint: bpy.types.Object, actions: list[bpy.types.Action]
) -> Iterator[tuple[str, bpy.types.Action, Any]]:
    """The take, the action and the slot of each animation of a joint.

    One take is the NLA tracks of one name, the actions that the FBX importer calls "joint|take", the
    slots of one action, or else whatever the joints play.
    """
    data, own, named = joint.animation_data, unnumbered(joint.name), {}
    for track in data.nla_tracks if data else ():
        for strip in (strip for strip in track.strips[:1] if strip.action):
            is_shared = len(getattr(strip.action, "slots", ())) > 1
            named[strip.action] = (strip.action.name if is_shared else track.name), slot_of(strip)
    for action in (action for action in actions if action not in named):
        slots: Any = getattr(action, "slots", ())
        if action.name.startswith(f"{joint.name}|{own}|{own}Action"):
            named[action] = PLAYED, None  # Blender's FBX export makes a stack of each object's action.
        elif action.name.startswith(f"{joint.name}|"):
            named[action] = action.name.removeprefix(f"{joint.name}|"), None
        elif len(slots) > 1 and data and data.action == action:
            named[action] = action.name, slot_of(data)
        elif len(slots) > 1 and (slot := slots.get(f"OB{joint.name}") or slots.get(f"OB{own}")):
            named[action] = action.name, slot
    if data and data.action and data.action not in named:
        named[data.action] = PLAYED, slot_of(data)
    return ((name, action, slot) for action, (name, slot) in named.items())


def _unturned(pose: Floats, parents: Ints) -> Floats:
    """(joints, 4, 4), a pose with every joint turned back to its parent's axes, as a BVH rests."""
    scales = rot.norm(pose[:, :3, :3].swapaxes(1, 2))
    rest = np.tile(np.eye(4), (len(pose), 1, 1))
    rest[:, :3, :3] *= scales[:, None]
    for joint, parent in enumerate(parents):
        if parent >= 0:
            rest[joint, :, 3] = rest[parent] @ np.linalg.pinv(pose[parent]) @ pose[joint, :, 3]
    return rest
