"""The materials of a crowd's people. There is one for each colour, which all of them share."""

import bpy

from ...core.model.crowd import Finish
from ...core.skeleton.mannequin import palette
from ...core.skeleton.mannequin.appearance import Appearance
from ...core.skeleton.mannequin.palette import Slot
from ..scene.materials import plain_material

CLOTH = "motion_fusion_cloth"
"""The custom property of a coloured garment's material."""
WHITE = "#e7e7e7"
GHOST_ALPHA = 0.3
ROUGHNESS = {"cloth": 0.85, "white": 0.9, "ghost": 0.9}


def materials_of(appearance: Appearance, finish: Finish) -> list[bpy.types.Material]:
    """One for each `Slot`."""
    if finish in ("white", "ghost"):
        return [_material(finish, WHITE)] * len(Slot)
    if finish != "colour":
        raise ValueError(f"A finish is 'colour', 'white' or 'ghost', not {finish!r}.")
    paints = {
        Slot.TOP: ("cloth", appearance.top_colour),
        Slot.BOTTOM: ("cloth", appearance.bottom_colour),
        Slot.SKIN: ("skin", appearance.skin_tone),
        Slot.SHOES: ("shoes", appearance.shoe_colour),
        Slot.HAIR: ("hair", appearance.hair_colour),
        Slot.TRIM: ("cloth", appearance.trim_colour),
        Slot.EYES: ("hair", palette.EYES),
    }
    return [_material(*paints[slot]) for slot in Slot]


def _material(kind: str, colour: str) -> bpy.types.Material:
    name = f"Mannequin {kind}" if kind in ("white", "ghost") else f"Mannequin {kind} {colour.lstrip('#')}"
    if material := bpy.data.materials.get((name, None)):
        return material
    material = plain_material(name, palette.linear(colour), ROUGHNESS.get(kind, 0.6))
    if kind == "cloth":
        material[CLOTH] = True
    if kind == "ghost":
        shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        shader.inputs["Alpha"].default_value = material.diffuse_color[3] = GHOST_ALPHA
        material.surface_render_method = "BLENDED"
        material.use_transparency_overlap = False
    return material
