"""Show many people as instances of a few looping figures, by one object that needs no add-on to play."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np

from ...core.math import rotations as rot
from ...core.math.arrays import Floats, Ints
from ...core.math.curves import sample
from ..rigs import rig_objects
from ..rigs.structure.following import all_leaders_of
from ..scene.meshes import transformed, vertices_of
from .path_nodes import FIGURE, HEADING, PERSON, path_tree
from .tinting import tint_cloth

INSTANCER = "motion_fusion_instancer"
"""The custom property of an instancer: its sampling, its `unit`, and the collection of its `rigs`."""
SHOWN = ("MESH", "CURVE", "CURVES")
"""The types of a figure's objects that are instanced. With its armature, every person would draw bones."""


def new_instancer(
    name: str,
    figures: Sequence[bpy.types.Object],
    which: Ints,
    paths: Floats,
    first_frame: int,
    step: int,
    unit: float,
    ids: Ints | None = None,
) -> bpy.types.Object:
    """An object, in no collection, that shows person p as the armature `figures[which[p]]`.

    It takes the figures over: they, and all that follows them, leave their collections.

    Args:
        paths: (people, samples, 4): x, y and z in metres, and an unwrapped heading in radians from +X.
            The samples are `step` frames apart from `first_frame` on, and the first and the last hold.
        unit: Metres per scene unit.
        ids: (people,), distinct numbers that decide each one's tint; by default, their indices.
    """
    people, samples, _ = paths.shape
    ids = np.arange(people) if ids is None else ids
    if not (samples and step > 0 and len(which) == len(ids) == people and np.isfinite(paths).all()):
        raise ValueError("Each person needs a figure, an id and a finite path, with a step above 0.")
    if not np.isin(which, np.arange(len(figures))).all():
        raise ValueError(f"There are only {len(figures)} figures.")
    shown, rigs = _taken_over(name, figures)
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(people * samples)
    points = paths.swapaxes(0, 1).reshape(-1, 4)
    mesh.vertices.foreach_set("co", (points[:, :3] / unit).astype(np.float32).ravel())
    mesh.attributes.new(HEADING, "FLOAT", "POINT").data.foreach_set("value", points[:, 3].astype(np.float32))
    for attribute, values in ((FIGURE, which), (PERSON, ids)):
        numbers = np.tile(values, samples).astype(np.int32)
        mesh.attributes.new(attribute, "INT", "POINT").data.foreach_set("value", numbers)
    obj = bpy.data.objects.new(name, mesh)
    obj[INSTANCER] = {
        "samples": samples,
        "first_frame": first_frame,
        "step": step,
        "unit": unit,
        "rigs": rigs,
    }
    obj.modifiers.new("People", "NODES").node_group = path_tree(
        name, shown, people, samples, first_frame, step
    )
    return obj


def instanced_paths(obj: bpy.types.Object) -> Floats:
    """(people, samples, 4), the paths that an instancer was given, in single precision."""
    mesh, notes = obj.data, obj[INSTANCER]
    headings = np.empty(len(mesh.vertices), np.float32)
    if len(headings):
        mesh.attributes[HEADING].data.foreach_get("value", headings)
    points = np.column_stack([vertices_of(mesh).astype(float) * notes["unit"], headings])
    return points.reshape(notes["samples"], len(points) // notes["samples"], 4).swapaxes(0, 1)


def rigs_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """The armatures of an instancer's figures, in the order in which people refer to them."""
    armatures = set(obj[INSTANCER]["rigs"].objects)
    nodes = obj.modifiers[0].node_group.nodes
    shown = next(node for node in nodes if node.type == "COLLECTION_INFO").inputs["Collection"].default_value
    return [
        next(
            each
            for each in all_leaders_of(figure.objects[0])
            if each.type == "ARMATURE" and each in armatures
        )
        for figure in sorted(shown.children, key=lambda each: each.name)
    ]


def instanced_people(obj: bpy.types.Object, frames: range) -> Iterator[tuple[int, bpy.types.Object, Floats]]:
    """Each person's id, its figure's armature, and the matrices (frames, 4, 4) that move that, in metres."""
    notes, figures, attributes = obj[INSTANCER], rigs_of(obj), obj.data.attributes
    world = np.array(obj.matrix_world)
    world[:3, 3] *= notes["unit"]
    for row, path in enumerate(instanced_paths(obj)):
        places = sample(path, (np.array(frames) - notes["first_frame"]) / notes["step"])
        matrices = np.tile(np.eye(4), (len(frames), 1, 1))
        matrices[:, :3, :3], matrices[:, :3, 3] = rot.to_matrix(rot.about(rot.Z, places[:, 3])), places[:, :3]
        yield (
            attributes[PERSON].data[row].value,
            figures[attributes[FIGURE].data[row].value],
            world @ matrices,
        )


def person_nearest(obj: bpy.types.Object, point: Sequence[float], frame: int) -> int:
    """The id of the person who is nearest to a point, in scene units, on a frame."""
    paths, notes = instanced_paths(obj), obj[INSTANCER]
    places = sample(paths.swapaxes(0, 1), (frame - notes["first_frame"]) / notes["step"])[:, :3]
    nearest = np.linalg.norm(
        transformed(places / notes["unit"], np.array(obj.matrix_world)) - point, axis=1
    ).argmin()
    return int(obj.data.attributes[PERSON].data[nearest].value)


def _taken_over(
    name: str, figures: Sequence[bpy.types.Object]
) -> tuple[bpy.types.Collection, bpy.types.Collection]:
    """Two collections outside the scene: with a child for what each figure shows, and with all else.

    Only the second keeps the armatures in the file: a parent or a modifier does not count as a user.
    """
    shown, rigs = (bpy.data.collections.new(f"{name} {what}") for what in ("figures", "rigs"))
    children = [bpy.data.collections.new(f"{at:04} {figure.name}") for at, figure in enumerate(figures)]
    for child in children:
        shown.children.link(child)
    for obj in dict.fromkeys(rig_objects(*figures)):
        before, leaders = obj.users_collection, all_leaders_of(obj)
        is_hidden = obj.hide_render or (before and all(each.hide_render for each in before))
        homes = [child for child, figure in zip(children, figures, strict=True) if figure in leaders]
        for collection in homes if obj.type in SHOWN and not is_hidden else [rigs]:
            collection.objects.link(obj)
        for collection in before:
            collection.objects.unlink(obj)
    tint_cloth(list(shown.all_objects))
    return shown, rigs
