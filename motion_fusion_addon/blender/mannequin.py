"""Put the mannequin in a scene, as an ordinary skinned armature."""

import colorsys
import math
from collections.abc import Sequence
from functools import cache

import bpy
import numpy as np
from mathutils import Matrix

from ..core.math import rotations as rot
from ..core.math.arrays import Floats, Point
from ..core.skeleton.mannequin.bones import BONES, DIGITS, INDEX, MANNEQUIN_HEIGHT, STATURE
from ..core.skeleton.mannequin.figure import Material, mannequin_skin
from .scene.changes import editing
from .scene.materials import plain_material

TEMPLATE = ".Mannequin template 1"
"""Names the mesh and the bones that each mannequin copies. They have no users, so are not saved."""
ROOT = "root"
ARM_SPREAD = math.radians(45)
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

    template = bpy.data.armatures.get(TEMPLATE) or _build_bones()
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


@cache
def _rest_pose() -> tuple[Floats, Floats]:
    """Each bone's turn (bones, 4) and shift (bones, 3) from the reference pose to the A pose."""
    turns, shifts = np.tile(rot.IDENTITY, (len(BONES), 1)), np.zeros((len(BONES), 3))
    for index, bone in enumerate(BONES):
        if bone.name.startswith("upper_arm"):
            turns[index] = rot.about(rot.X, math.copysign(ARM_SPREAD, bone.head[1]))
            shifts[index] = bone.head - rot.rotate(turns[index], bone.head)
        elif bone.parent:
            turns[index], shifts[index] = turns[INDEX[bone.parent]], shifts[INDEX[bone.parent]]
    face_front = rot.about(rot.Z, -math.pi / 2)
    return rot.multiply(face_front, turns), rot.rotate(face_front, shifts)


def rest_points() -> Floats:
    """(points, 3), the skin in the A pose, for a height of 1."""
    skin, (turns, shifts) = mannequin_skin(), _rest_pose()
    return np.einsum("pb,pbi->pi", skin.weights, rot.rotate(turns, skin.points[:, None]) + shifts) / STATURE


def rest_bones() -> dict[str, Floats]:
    """Each bone's head, tail and the direction of its Z axis (3, 3) in the A pose, for a height of 1."""
    bones = {ROOT: np.array([(0, 0, 0), (0, 0.2, 0), rot.Z])}
    for bone, turn, shift in zip(BONES, *_rest_pose(), strict=True):
        ends = (rot.rotate(turn, np.array([bone.head, bone.tail])) + shift) / STATURE
        bones[bone.name] = np.array([*ends, rot.rotate(turn, bone.bend)])
    return bones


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


def _build_bones() -> bpy.types.Armature:
    data = bpy.data.armatures.new(TEMPLATE)
    data.display_type = "STICK"
    with editing(data):
        for name, (head, tail, roll) in rest_bones().items():
            made = data.edit_bones.new(name)
            made.head, made.tail, made.use_deform = head, tail, name != ROOT
            made.align_roll(roll.tolist())
            if name != ROOT:
                made.parent = data.edit_bones[BONES[INDEX[name]].parent or ROOT]
    body, fingers = data.collections.new("Body"), data.collections.new("Fingers")
    for bone in data.bones:
        (fingers if bone.name.split(".")[0] in DIGITS else body).assign(bone)
    fingers.is_visible = False  # From any distance, their sticks would black out the hands.
    return data
