"""Make one person of a crowd: a mannequin with a build, hair and clothes."""

import math
from itertools import pairwise

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import MotionFusionError
from ...core.math.arrays import Floats
from ...core.model.crowd import Finish
from ...core.skeleton.mannequin.appearance import Appearance, Cut
from ...core.skeleton.mannequin.bones import INDEX
from ...core.skeleton.mannequin.loft import LoftedSkin
from ...core.skeleton.mannequin.people import is_known, person_skin
from .finishes import materials_of
from .skeleton import build_bones, posed_points

CUT = "motion_fusion_cut"
"""The custom property of a person's armature data and mesh: what they were made as."""
SHARP = math.radians(70)


def new_mannequin(
    name: str, appearance: Appearance, unit: float, finish: Finish = "colour"
) -> bpy.types.Object:
    """An armature on the origin, in an A pose and facing -Y, with its mesh as its child.

    Neither is in any collection. `unit` is the metres in a scene unit.
    """
    cut, size = appearance.cut, appearance.height / unit
    if not (is_known(cut) and 0 < size < math.inf):
        raise MotionFusionError(f"{name} has a height, build, hair or clothes that no mannequin has.")
    materials = materials_of(appearance, finish)

    label = f".Mannequin {cut.build} template 1"  # It has no users, so is not saved.
    template = bpy.data.armatures.get(label) or build_bones(label, cut.build)
    bones = template.copy()
    bones.name = name
    bones.transform(Matrix.Scale(size, 4))
    armature = bpy.data.objects.new(name, template)
    armature.data = bones  # Assigning builds the pose now; `new` leaves that to the next scene update.

    skin = person_skin(cut)
    mesh = _new_mesh(f"{name} body", skin, size * posed_points(skin, cut.build))
    bones[CUT] = mesh[CUT] = cut._asdict()
    body = bpy.data.objects.new(mesh.name, mesh)
    _add_weights(body, skin.weights)
    body.parent = armature
    body.modifiers.new("Armature", "ARMATURE").object = armature
    _paint(armature, body, materials)
    return armature


def set_finish(armature: bpy.types.Object, appearance: Appearance, finish: Finish) -> None:
    """Give a person from `new_mannequin` other materials. Whatever else it wears keeps its own."""
    materials = materials_of(appearance, finish)
    for child in armature.children:
        if child.type == "MESH" and CUT in child.data:
            _paint(armature, child, materials)


def cut_of(armature: bpy.types.Object) -> Cut | None:
    """What a person was made as. It may have been edited since."""
    try:
        cut = Cut(**armature.data[CUT].to_dict())
        return cut._replace(beard=bool(cut.beard)) if is_known(cut) else None
    except (AttributeError, KeyError, TypeError):
        return None


def _paint(armature: bpy.types.Object, body: bpy.types.Object, materials: list[bpy.types.Material]) -> None:
    slots = body.data.materials
    for slot, material in enumerate(materials):
        if slot < len(slots):
            slots[slot] = material
        else:
            slots.append(material)
    armature.color = body.color = materials[0].diffuse_color


def _new_mesh(name: str, skin: LoftedSkin, points: Floats) -> bpy.types.Mesh:
    """Attributes take whole arrays, where the vertices and the loops would take a number at a time."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(points))
    mesh.loops.add(skin.quads.size)
    mesh.polygons.add(len(skin.quads))
    mesh.polygons.foreach_set("loop_start", np.arange(0, skin.quads.size, 4, dtype=np.int32))
    mesh.attributes["position"].data.foreach_set("vector", points.astype(np.float32).ravel())
    mesh.attributes[".corner_vert"].data.foreach_set("value", skin.quads.astype(np.int32).ravel())
    slots = mesh.attributes.new("material_index", "INT", "FACE")
    slots.data.foreach_set("value", skin.materials.astype(np.int32))
    mesh.update(calc_edges=True)
    mesh.set_sharp_from_angle(angle=SHARP)
    return mesh


def _add_weights(body: bpy.types.Object, table: Floats) -> None:
    """With one call for all the points that have the same weight on a bone."""
    groups = [body.vertex_groups.new(name=name) for name in INDEX]
    point, bone = np.divmod(np.flatnonzero(table > 0), len(groups))
    keys = 2.0 * bone + table[point, bone]
    order = np.argsort(keys, kind="stable")
    points, keys = point[order].tolist(), keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    for key, (start, end) in zip(keys[starts].tolist(), pairwise([*starts.tolist(), len(keys)]), strict=True):
        groups[int(key // 2)].add(points[start:end], key % 2, "REPLACE")
