"""Read the takes in a clip file, or on an armature of the open file."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy
from mathutils import Matrix

from ...core.clips.formats.acclaim import read_amc
from ...core.clips.formats.bvh import read_bvh
from ...core.clips.formats.recording import check_size
from ...core.errors import MotionFusionError
from ...core.io.inputs import CLIP_SUFFIXES
from ...core.retargeting.reading import read_recording
from ...core.skeleton.motion import Motion
from ..rigs import read_action
from ..rigs.keying.actions import fcurves_of
from ..scene.blendfile import is_open
from ..scene.changes import new_data_removed, object_mode
from ..scene.scenes import show, shown_scene_kept
from ..scene.scripts import appending
from ..scene.texts import unnumbered
from . import gltf
from .jointed import JointedFigure, find_figure

TEXT_READERS = {".bvh": read_bvh, ".amc": read_amc}
MAX_SCENE_BYTES = 1_000_000_000
_DAMAGED = "it is truncated or damaged, or a file that it needs is missing"


@dataclass(frozen=True)
class Source:
    """One take, not yet read. `action` is its name where its file can hold several."""

    action: str
    read: Callable[[], Motion]


@contextmanager
def sources_in(path: Path) -> Iterator[list[Source]]:
    """The takes in a file. They can be read inside the block; after it, nothing of the file is left."""
    suffix = path.suffix.lower()
    if suffix in TEXT_READERS:
        yield [Source("", partial(_read_text_file, path))]
        return
    if suffix not in CLIP_SUFFIXES:
        hint = "Import the .amc beside it" if suffix == ".asf" else f"Use one of {', '.join(CLIP_SUFFIXES)}"
        raise MotionFusionError(f"{path.name} is no clip file that can be read. {hint}.")
    if not 0 < path.stat().st_size <= MAX_SCENE_BYTES:
        cause = (
            "is over 1 GB. Export the armature alone" if path.stat().st_size else "is empty. Export it again"
        )
        raise MotionFusionError(f"{path.name} {cause}.")
    known = set(bpy.data.actions)
    with object_mode(), new_data_removed(), shown_scene_kept():
        scene, rests = (show(_appended(path)), {}) if suffix == ".blend" else _imported(path)
        armatures = [obj for obj in scene.objects if obj.type == "ARMATURE"]
        actions = [action for action in bpy.data.actions if action not in known]
        taken = {action.name for action in known}
        sources = [
            Source(
                _name_in_file(action.name, taken, f"_{owner.name}"),
                partial(_read_action, owner, action, path.name),
            )
            for action in actions
            if armatures and (owner := _owner(action, armatures))
        ]
        if not sources and (figure := find_figure(scene, actions, rests)):
            sources = [
                Source(_name_in_file(take, taken), partial(_read_jointed, figure, take, path.name))
                for take in figure.takes
            ]
        if not sources:
            raise MotionFusionError(
                f"{path.name} holds no animation of its armature. Export it with its action."
                if armatures
                else f"{path.name} holds no armature or animated joints, so it is no clip of a humanoid."
            )
        yield sources


def sources_on(armature: bpy.types.Object) -> list[Source]:
    """The actions of the open file that move an armature's bones."""
    return [source for action in bpy.data.actions if (source := source_of(action, [armature]))]


def source_of(action: bpy.types.Action, armatures: list[bpy.types.Object]) -> Source | None:
    """An action of the open file, on whichever of some armatures it fits."""
    owner = _owner(action, armatures)
    return owner and Source(action.name, partial(_read_action, owner, action, owner.name))


def _read_text_file(path: Path) -> Motion:
    return read_recording(TEXT_READERS[path.suffix.lower()](path), path.name)


def _read_action(armature: bpy.types.Object, action: bpy.types.Action, where: str) -> Motion:
    first, last = action.frame_range
    check_size(where, len(armature.data.bones), round(last - first))
    with _naming(where), _moving(armature):
        return read_action(armature, action)


def _read_jointed(figure: JointedFigure, take: str, where: str) -> Motion:
    with _naming(where):
        return figure.read(take, where)


@contextmanager
def _naming(where: str) -> Iterator[None]:
    """Have a refusal say which file or armature it is about."""
    try:
        yield
    except MotionFusionError as error:
        raise MotionFusionError(str(error) if where in str(error) else f"{where}: {error}") from None


@contextmanager
def _moving(armature: bpy.types.Object) -> Iterator[None]:
    """Blender poses no armature in a hidden collection, nor any in a scene that was never evaluated."""
    objects = bpy.context.scene.collection.objects
    with ExitStack() as undo:
        if armature not in objects.values():
            objects.link(armature)
            undo.callback(objects.unlink, armature)
        bpy.context.evaluated_depsgraph_get()
        yield


def _owner(action: bpy.types.Action, armatures: list[bpy.types.Object]) -> bpy.types.Object | None:
    """The armature with the most of an action's bones, if it has at least half of them."""
    paths = {curve.data_path.rpartition('"]')[0] + '"]' for curve in fcurves_of(action)}
    paths = {path for path in paths if path.startswith("pose.bones")}

    def fit(obj: bpy.types.Object) -> tuple[int, bool]:
        is_playing = bool(obj.animation_data and obj.animation_data.action == action)
        return len(paths.intersection(bone.path_from_id() for bone in obj.pose.bones)), is_playing

    best = max(armatures, key=fit)
    return best if paths and 2 * fit(best)[0] >= len(paths) else None


def _name_in_file(name: str, taken: set[str], suffix: str = "") -> str:
    """Without the number, armature and layer that Blender and its importers add."""
    plain = unnumbered(name)
    parts = (plain if plain in taken else name).removesuffix(suffix).split("|")
    parts = [part for part in parts if not re.fullmatch(r"(Base ?)?(Anim)?Layer ?\d*", part)] or parts
    return parts[-1]


def _imported(path: Path) -> tuple[bpy.types.Scene, dict[str, Matrix]]:
    """A new, current scene that holds an FBX or glTF file at its frame rate; and a glTF's `node_rests`."""
    scene, rests = show(bpy.data.scenes.new(path.stem)), {}
    try:
        if path.suffix.lower() == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(path), use_image_search=False)
        else:
            document = gltf.read_document(path)
            scene.render.fps, rests = gltf.key_rate(document), gltf.node_rests(document)
            bpy.ops.import_scene.gltf(filepath=str(path), import_pack_images=False, disable_bone_shape=True)
    except (RuntimeError, ValueError, LookupError, TypeError, AttributeError):
        with path.open("rb") as file:
            is_text = (
                path.suffix.lower() == ".fbx" and b"FBX" in (head := file.read(200)) and b"\0" not in head
            )
        cause = "it is ASCII, and only binary FBX can be read" if is_text else _DAMAGED
        raise MotionFusionError(f"Can't import {path.name}: {cause}. Export it again.") from None
    return scene, rests


def _appended(path: Path) -> bpy.types.Scene:
    """A .blend's scene with the most armatures, and all its actions."""
    if is_open(path):
        raise MotionFusionError(f"{path.name} is the open file. Add its actions from their armature instead.")
    try:
        with appending(path, to_keep=False) as (held, loaded):
            loaded.scenes, loaded.actions, loaded.objects = held.scenes, held.actions, held.objects
    except OSError:
        raise MotionFusionError(
            f"Can't read {path.name}: it is truncated or damaged, or comes from a newer Blender."
        ) from None
    scenes = [scene for scene in loaded.scenes if scene] or [bpy.data.scenes.new(path.stem)]
    scene = max(scenes, key=_cast_size)
    for obj in loaded.objects:
        if obj and obj.type in ("ARMATURE", "EMPTY") and not obj.users_scene:
            scene.collection.objects.link(obj)
    return scene


def _cast_size(scene: bpy.types.Scene) -> tuple[int, int]:
    """How many armatures a scene has, and then how many animated objects."""
    objects = scene.objects
    return sum(obj.type == "ARMATURE" for obj in objects), sum(bool(obj.animation_data) for obj in objects)
