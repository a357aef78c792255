"""Export a shot's motion to other programs."""

import re
from pathlib import Path

import bpy

from ..blender.scene.changes import object_mode
from ..blender.scene.scenes import in_context
from ..blender.shots.inputs import input_files
from ..core.errors import MotionFusionError
from ..core.io import files
from ..core.io.files import AnyPath, atomic, spare_inputs, writable
from ..core.io.provenance import is_other_model, not_ours
from ..core.progress import Job, Progress, Watch, drain, part
from ..core.wording import check_word

FORMATS = ("fbx", "glb", "usd", "bvh")
FBX_ARMATURE = "Armature"
"""Unreal makes an armature object of any other name the root bone, and then finds no root motion."""
ASSEMBLED = 0.3
"""The share of the time for one file of a whole shot that passes before Blender's exporter starts."""
MAX_STEM_BYTES = 120
"""Of a file's name, which leaves room for a suffix and a folder within Windows' 260 characters."""
_UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)


def export(
    folder: AnyPath,
    *,
    format: str = "fbx",
    together: bool = False,
    with_set: bool = False,
    scene: bpy.types.Scene | None = None,
    watch: Watch = None,
) -> list[Path]:
    """Write one file for each animated character or extra, named after it, and return the paths.

    A file holds the deforming bones under one root that carries the travel, and the skin. It shows
    what plays over the scene's frame range, polish included, in metres from the scene's origin. A prop
    or a door's leaf is in the file of the first who moves it.

    Args:
        format: "fbx", "glb", "usd" or "bvh".
        together: Write one file instead, named after the open .blend, with the cast, the crowds, props,
            doors and cameras.
        with_set: That file holds the set too.
    """
    from ..blender.export.contents import groups_in, instancers_in
    from ..blender.export.formats import check_exporter

    scene = scene or bpy.context.scene
    check_word("The format", format := format.lower(), FORMATS)
    check_exporter(format)
    if together and format == "bvh":
        raise MotionFusionError("A BVH holds one skeleton: for one file of the shot, choose FBX, glb or USD.")
    if with_set and not together:
        raise MotionFusionError("The set goes into one file of the whole shot: ask for 'together' too.")
    if not (groups_in(scene) or instancers_in(scene)):
        raise MotionFusionError("No character of the cast is animated: press Fuse, or run 'fuse', first.")
    if not (groups_in(scene) or together):
        raise MotionFusionError(
            "Instanced extras go only into one file of the whole shot: ask for 'together'."
        )
    frames = range(scene.frame_start, scene.frame_end + 1)
    with files.together(), object_mode(), in_context(scene):
        if together:
            return drain(_one_file(folder, format, frames, with_set), watch)
        return drain(_file_each(folder, format, frames), watch)


def _file_each(folder: AnyPath, format: str, frames: range) -> Job[list[Path]]:
    from ..blender.export.assembly import assembly
    from ..blender.export.contents import add_group, groups_in, sampled

    groups = groups_in(bpy.context.scene)
    paths = _paths(folder, [group[0].name for group in groups], format)
    for count, (group, poses, path) in enumerate(zip(groups, sampled(groups, frames), paths, strict=True)):
        yield Progress(f"Exporting {(name := group[0].name)}", count / len(groups))
        with atomic(path) as scratch, assembly(format) as file:
            add_group(file, group, poses, FBX_ARMATURE if format == "fbx" else name)
            file.write(scratch, name, len(frames))
    return paths


def _one_file(folder: AnyPath, format: str, frames: range, with_set: bool) -> Job[list[Path]]:
    from ..blender.export.assembly import assembly
    from ..blender.export.contents import add_whole_shot

    scene = bpy.context.scene
    (path,) = _paths(folder, [Path(bpy.data.filepath).stem or scene.name], format)
    with atomic(path) as scratch, assembly(format) as file:
        yield from part(add_whole_shot(file, scene, frames, with_set=with_set), 0.0, ASSEMBLED)
        yield Progress(f"Writing {path.name}", ASSEMBLED)
        file.write(scratch, path.stem, len(frames))
    return [path]


def _paths(folder: AnyPath, names: list[str], format: str) -> list[Path]:
    """Where the files go. Only an earlier export is replaced."""
    paths = [writable(Path(folder) / f"{stem}.{format}") for stem in _stems(names)]
    spare_inputs(filter(Path.exists, paths), input_files())
    if other := next(filter(is_other_model, paths), None):
        raise not_ours(other, "export to another folder")
    return paths


def _stems(names: list[str]) -> list[str]:
    """File names that every system accepts, and that differ even where letter case does not count."""
    stems: dict[str, str] = {}
    for name in names:
        stem = _UNSAFE.sub("_", name.encode()[:MAX_STEM_BYTES].decode(errors="ignore"))
        while stem.casefold() in stems:
            stem += "_"
        stems[stem.casefold()] = stem
    return list(stems.values())
