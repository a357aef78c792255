"""Materials for the objects that the add-on makes."""

from collections.abc import Sequence

import bpy


def plain_material(name: str, colour: Sequence[float], roughness: float = 0.6) -> bpy.types.Material:
    """A new material of one linear RGB colour, the same in the viewport, in renders and in exports."""
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour[:3], 1.0)
    material.roughness = roughness
    if material.node_tree is None:
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color
    shader.inputs["Roughness"].default_value = roughness
    return material
