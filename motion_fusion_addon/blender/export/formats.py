"""Blender's exporters, with the settings that give a game engine plain, baked motion."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ...core.errors import MotionFusionError
from ...core.io.provenance import mark_usd
from ..scene.texts import cause_of


def check_exporter(kind: str) -> None:
    """Some Linux distributions build Blender without USD."""
    if kind == "usd" and not bpy.app.build_options.usd:
        raise MotionFusionError(
            "This Blender was built without USD: export FBX or glb, or use blender.org's."
        )


def write_scene(path: Path) -> None:
    """Write the context's scene in the format of a file's suffix."""
    kind = path.suffix[1:]
    try:
        with _without_warnings():
            {"fbx": _fbx, "glb": _glb, "usd": _usd, "bvh": _bvh}[kind](path)
    except (RuntimeError, AttributeError) as error:
        raise MotionFusionError(
            f"Blender's {kind} exporter failed on {path.stem}: {cause_of(error)}"
        ) from None


@contextmanager
def _without_warnings() -> Iterator[None]:
    """The glTF exporter warns of each channel that is keyed once."""
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(level)


def _fbx(path: Path) -> None:
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        apply_scale_options="FBX_SCALE_UNITS",
        add_leaf_bones=False,
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=False,
        bake_anim_simplify_factor=0.0,
        path_mode="COPY",
        embed_textures=True,
    )


def _glb(path: Path) -> None:
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        use_active_scene=True,
        export_cameras=True,
        export_animation_mode="ACTIVE_ACTIONS",
        export_nla_strips_merged_animation_name=path.stem,
    )


def _usd(path: Path) -> None:
    """Textures stay where they are, since a .usd holds none."""
    bpy.ops.wm.usd_export(
        filepath=str(path),
        export_animation=True,
        export_textures_mode="KEEP",
        relative_paths=False,
        convert_world_material=False,
    )
    mark_usd(path)


def _bvh(path: Path) -> None:
    bpy.ops.export_anim.bvh(
        filepath=str(path), frame_end=bpy.context.scene.frame_end, frame_start=0, rotate_mode="YXZ"
    )
