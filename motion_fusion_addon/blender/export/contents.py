"""What an export takes from a scene: who is in it, what they move, the camera and the set."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np

from ...core.errors import MotionFusionError
from ...core.math.arrays import Floats
from ...core.progress import Job, Progress
from ..crowds.instancing import instanced_people, rigs_of
from ..crowds.records import armatures_of
from ..movers import moving_objects
from ..rigs import rig_objects, sample_poses
from ..scene.scenes import at_first_frame, playhead_kept
from ..scene.units import metres_per_unit
from ..sets.reading import rendered_meshes
from ..settings import cast_of, in_scene, marked, settings_of
from ..things.keyed import keyed_things, movers_of
from .assembly import Assembly
from .meshes import exported_mesh

SAMPLED_POSES = 2_000_000
"""Bones times frames that are held at once."""
MOST_POSES = 8_000_000
"""Bones times frames in one file. Blender holds about 400 bytes for each, and its exporters as much again."""


def groups_in(scene: bpy.types.Scene) -> list[list[bpy.types.Object]]:
    """Each animated character or extra, followed by the meshes that it is the first to move."""
    members = [member for member in cast_of(scene) if member.armature.animation_data]
    groups = [[obj for obj in (member.armature, member.carry) if in_scene(scene, obj)] for member in members]
    for thing in keyed_things(scene) if members else ():
        first = next(
            (at for uid in movers_of(thing) for at, each in enumerate(members) if each.uid == uid), 0
        )
        groups[first] += [obj for obj in (thing, *thing.children_recursive) if obj.type == "MESH"]
    return groups + [[each] for each in armatures_of(settings_of(scene).crowds) if each.animation_data]


def instancers_in(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """By the name of their crowd."""
    return {
        each.name: each.instancer for each in settings_of(scene).crowds if in_scene(scene, each.instancer)
    }


def sampled(groups: Sequence[Sequence[bpy.types.Object]], frames: range) -> Iterator[list[Floats]]:
    """The poses of each group in turn. The frames are stepped through once for many of them."""
    at_once = max(
        1, SAMPLED_POSES // (len(frames) * max((len(each[0].data.bones) for each in groups), default=1))
    )
    for first in range(0, len(groups), at_once):
        poses = iter(
            sample_poses([obj for group in groups[first : first + at_once] for obj in group], frames)
        )
        yield from [[next(poses) for _ in group] for group in groups[first : first + at_once]]


def add_group(file: Assembly, group: Sequence[bpy.types.Object], poses: Sequence[Floats], name: str) -> None:
    """A character, under a name, and what it moves."""
    file.add_character(group[0], poses[0], name)
    for prop, pose in zip(group[1:], poses[1:], strict=True) if file.kind != "bvh" else ():
        file.add_moving(prop.name, exported_mesh(prop), pose[:, 0])


def add_whole_shot(file: Assembly, scene: bpy.types.Scene, frames: range, *, with_set: bool) -> Job[None]:
    """The cast, the crowds, props, doors and cameras; and if asked, all else that renders."""
    groups, instancers = groups_in(scene), instancers_in(scene)
    people = [figure for each in instancers.values() for _, figure, _ in instanced_people(each, frames[:1])]
    figures = [group[0] for group in groups]
    _check_size([*figures, *people], frames)
    taken = {*rig_objects(*figures), *(obj for group in groups for obj in group), *instancers.values()}
    yield Progress("Exporting the set", 0.0)
    _add_scenery(file, scene, frames, taken, None if with_set else marked(scene, "DOOR"))
    for count, (group, poses) in enumerate(zip(groups, sampled(groups, frames), strict=True)):
        yield Progress(f"Exporting {group[0].name}", count / (len(groups) + len(people)))
        add_group(file, group, poses, group[0].name)
    for crowd, instancer in instancers.items():
        yield Progress(f"Exporting {crowd}", len(groups) / (len(groups) + len(people)))
        with _linked(scene, instancer) as rigs:
            loops = dict(zip(rigs, sampled([[rig] for rig in rigs], frames), strict=True))
            for number, figure, matrices in instanced_people(instancer, frames):
                file.add_character(
                    figure, matrices[:, None] @ loops[figure][0], f"{crowd} {number}", is_copy=True
                )


def _check_size(armatures: Sequence[bpy.types.Object], frames: range) -> None:
    bones = sum(sum(bone.use_deform for bone in each.data.bones) for each in armatures)
    if bones * len(frames) > MOST_POSES:
        raise MotionFusionError(
            f"{len(armatures):,} people with {bones:,} bones over {len(frames):,} frames are too much for "
            f"one file, which holds {MOST_POSES:,} bones times frames: export fewer frames, or fewer people."
        )


def _add_scenery(
    file: Assembly,
    scene: bpy.types.Scene,
    frames: range,
    taken: Collection[bpy.types.Object],
    only: Collection[bpy.types.Object] | None,
) -> None:
    """The cameras; and the meshes that are not `taken`, or of those `only` some."""
    placed, meshes, to_metres = [], {}, np.diag([*[metres_per_unit(scene)] * 3, 1.0])
    with at_first_frame(scene):
        for obj, owner, matrix in rendered_meshes(scene):
            if owner not in taken and (only is None or owner in only) and len(obj.data.polygons):
                if (address := obj.data.as_pointer()) not in meshes:
                    meshes[address] = _frozen(obj)
                placed.append((owner.name, owner, meshes[address], to_metres @ matrix))
    movers = moving_objects(scene, [member.armature for member in cast_of(scene)])
    moving = list(dict.fromkeys(owner for _, owner, _, _ in placed if owner in movers))
    cameras = [scene.camera, *(marker.camera for marker in scene.timeline_markers)]
    cameras = [obj for obj in dict.fromkeys(cameras) if in_scene(scene, obj) and obj.type == "CAMERA"]
    objects, lenses = [*moving, *cameras], [_lenses(scene, camera, frames) for camera in cameras]
    paths = dict(zip(objects, sample_poses(objects, frames), strict=True)) if objects else {}
    for camera, lens in zip(cameras, lenses, strict=True):
        file.add_camera(camera, paths[camera][:, 0], lens)
    for name, owner, mesh, matrix in placed:
        if owner in paths:
            file.add_moving(name, mesh, paths[owner][:, 0] @ np.linalg.pinv(paths[owner][0, 0]) @ matrix)
        else:
            file.add_still(name, mesh, matrix)


def _frozen(evaluated: bpy.types.Object) -> bpy.types.Mesh:
    """A new mesh as it is evaluated, with the original materials."""
    mesh = bpy.data.meshes.new_from_object(evaluated)
    for index, slot in enumerate(evaluated.material_slots[: len(mesh.materials)]):
        mesh.materials[index] = slot.material and slot.material.original
    return mesh


def _lenses(scene: bpy.types.Scene, camera: bpy.types.Object, frames: range) -> Floats:
    lenses = np.full(len(frames), camera.data.lens)
    with playhead_kept(scene):
        for row, frame in enumerate(frames if camera.data.animation_data else ()):
            scene.frame_set(frame)
            lenses[row] = camera.data.lens
    return lenses


@contextmanager
def _linked(scene: bpy.types.Scene, instancer: bpy.types.Object) -> Iterator[list[bpy.types.Object]]:
    """Put an instancer's figures in the scene for the block, and give their armatures."""
    armatures = rigs_of(instancer)
    with ExitStack() as undo:
        for obj in rig_objects(*armatures):
            scene.collection.objects.link(obj)
            undo.callback(scene.collection.objects.unlink, obj)
        yield armatures
