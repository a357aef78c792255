"""Materials whose colour differs from one instance to the next."""

from collections.abc import Iterable

import bpy

from ..mannequin import CLOTH

TINT = "motion_fusion_tint"
"""The attribute of an instance: what is added to a colour's hue, and to the factors on its saturation and
its value."""
TINTS = (-0.14, -0.3, -0.5), (0.14, 0.1, 0.15)
"""The least and the most of that."""
UNCHANGED = (0.5, 1.0, 1.0)
"""The hue, saturation and value with which Blender's node leaves a colour as it is."""


def tint_cloth(objects: Iterable[bpy.types.Object]) -> None:
    """Give objects tinted copies of their cloth. Their meshes, which others may share, do not change."""
    copies: dict[bpy.types.Material, bpy.types.Material] = {}
    for slot in (slot for obj in objects for slot in obj.material_slots):
        if (material := slot.material) and material.get(CLOTH) and material.node_tree:
            if material not in copies:
                copies[material] = _tinted(material)
            slot.link = "OBJECT"
            slot.material = copies[material]


def _tinted(original: bpy.types.Material) -> bpy.types.Material:
    material = original.copy()
    material.name, material.use_fake_user, material[CLOTH] = f"{original.name} tinted", False, False
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    shaders = [node for node in nodes if node.type.startswith("BSDF_")]
    left = min((node.location.x for node in nodes), default=0)
    tint, added, parts = map(
        nodes.new, ("ShaderNodeAttribute", "ShaderNodeVectorMath", "ShaderNodeSeparateXYZ")
    )
    for node, offset in ((tint, 800), (added, 600), (parts, 400)):
        node.location.x = left - offset
    tint.attribute_type, tint.attribute_name = "INSTANCER", TINT
    added.inputs[1].default_value = UNCHANGED
    link(tint.outputs["Vector"], added.inputs[0])
    link(added.outputs["Vector"], parts.inputs[0])
    for shader in shaders:
        if colour := shader.inputs.get("Base Color") or shader.inputs.get("Color"):
            shift = nodes.new("ShaderNodeHueSaturation")
            shift.location = left - 200, shader.location.y
            shift.inputs["Color"].default_value = colour.default_value
            if colour.links:
                link(colour.links[0].from_socket, shift.inputs["Color"])
            for part, name in zip(parts.outputs, ("Hue", "Saturation", "Value"), strict=True):
                link(part, shift.inputs[name])
            link(shift.outputs["Color"], colour)
    return material
