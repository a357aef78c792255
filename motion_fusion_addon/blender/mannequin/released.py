"""Put the released mannequin in a scene, as an ordinary skinned armature."""

import colorsys
import math
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ...core.math.arrays import Point
from ...core.skeleton.mannequin.bones import BONES, MANNEQUIN_HEIGHT
from ...core.skeleton.mannequin.figure import Material, mannequin_skin
from ..scene.materials import plain_material
from .skeleton import build_bones, rest_points

TEMPLATE = ".Mannequin template 1"
"""Names the mesh and the bones that each mannequin copies. They have no users, so are not saved."""
COLOURS = {
    Material.TROUSERS: (0.07, 0.085, 0.125),
    Material.SKIN: (0.78, 0.56, 0.38),
    Material.SHOES: (0.85, 0.85, 0.83),
    Material.HAIR: (0.055, 0.035, 0.028),
}
HUES = (0.02, 0.57, 0.115, 0.44, 0.76, 0.24, 0.92, 0.51)
"""Coral, blue, amber, jade, violet, lime, rose and teal; each later round is shifted a little."""


def cast_colour(index: int) -> Point:
    """A shirt colour for the nth character, in linear RGB, far in hue from those before it."""
    rounds, place = divmod(index, len(HUES))
    red, green, blue = colorsys.hsv_to_rgb(
        (HUES[place] + 0.0472 * rounds) % 1, 0.7, 0.92 - 0.14 * (rounds % 3)
    )
    return red**2.2, green**2.2, blue**2.2


def add_mannequin(
    name: str,
    height: float = MANNEQUIN_HEIGHT,
    colour: Sequence[float] | None = None,
    collection: bpy.types.Collection | None = None,
) -> bpy.types.Object:
    """Add a mannequin on the origin, in an A pose and facing -Y, and return its armature.

    `height` is in scene units. The selection, the active object and the mode stay as they were.
    """
    collection = collection or bpy.context.scene.collection
    colour = colour or cast_colour(len(bpy.data.armatures) - (TEMPLATE in bpy.data.armatures))
    size = Matrix.Scale(height, 4)

    template = bpy.data.armatures.get(TEMPLATE) or build_bones(TEMPLATE)
    bones = template.copy()
    bones.name = name
    bones.transform(size)
    armature = bpy.data.objects.new(name, template)
    armature.data = bones  # Assigning builds the pose now; `new` leaves that to the next scene update.

    mesh = (bpy.data.meshes.get(TEMPLATE) or _build_mesh()).copy()
    mesh.name = f"{name} body"
    mesh.transform(size)
    mesh.materials[Material.SHIRT] = plain_material(f"{name} shirt", colour)
    for slot, shade in COLOURS.items():
        label = f"Mannequin {slot.name.lower()}"
        mesh.materials[slot] = bpy.data.materials.get(label) or plain_material(label, shade)
    body = bpy.data.objects.new(mesh.name, mesh)
    body.parent = armature
    body.modifiers.new("Armature", "ARMATURE").object = armature

    for obj in (armature, body):
        obj.color = (*colour[:3], 1.0)
        collection.objects.link(obj)
    return armature


def _build_mesh() -> bpy.types.Mesh:
    skin = mannequin_skin()
    mesh = bpy.data.meshes.new(TEMPLATE)
    mesh.from_pydata(rest_points().tolist(), [], skin.quads.tolist(), shade_flat=False)
    for _ in Material:
        mesh.materials.append(None)
    mesh.polygons.foreach_set("material_index", skin.materials.astype(np.int32))
    mesh.set_sharp_from_angle(angle=math.radians(75))

    holder = bpy.data.objects.new(TEMPLATE, mesh)
    for bone, weights in zip(BONES, skin.weights.T, strict=True):
        group = holder.vertex_groups.new(name=bone.name)
        for point in np.flatnonzero(weights).tolist():
            group.add([point], weights[point], "REPLACE")
    bpy.data.objects.remove(holder)
    return mesh
