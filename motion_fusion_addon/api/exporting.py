"""Export the cast's motion to other programs."""

import re
from pathlib import Path

import bpy

from ..blender.crowds.records import armatures_of
from ..blender.scene.changes import object_mode
from ..blender.scene.scenes import in_context
from ..blender.settings import cast_of, in_scene, settings_of
from ..blender.shots.inputs import input_files
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath, atomic, spare_inputs, together, writable
from ..core.io.provenance import is_other_model, not_ours
from ..core.progress import Job, Progress, Watch, drain
from ..core.wording import check_word

FORMATS = ("fbx", "glb", "bvh")
SAMPLED_POSES = 2_000_000  # bones times frames held at once
MAX_STEM_BYTES = 120
"""Of a file's name, which leaves room for a suffix and a folder within Windows' 260 characters."""
_UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)


def export(
    folder: AnyPath,
    *,
    format: str = "fbx",
    scene: bpy.types.Scene | None = None,
    watch: Watch = None,
) -> list[Path]:
    """Write one file for each animated character or extra, named after it, and return the paths.

    A file holds the deforming bones under one root that carries the travel, and the skin. It shows
    what plays over the scene's frame range, polish included, in metres from the scene's origin. A prop
    or a door's leaf is in the file of the first who moves it.

    Args:
        format: "fbx", "glb" or "bvh".
    """
    with together():
        return drain(_export_job(folder, format, scene or bpy.context.scene), watch)


def _export_job(folder: AnyPath, format: str, scene: bpy.types.Scene) -> Job[list[Path]]:
    from ..blender.export.writing import write_character
    from ..blender.rigs import sample_poses
    from ..blender.things.keyed import keyed_things, movers_of

    check_word("The format", format := format.lower(), FORMATS)
    members = [member for member in cast_of(scene) if member.armature.animation_data]
    extras = [[each] for each in armatures_of(settings_of(scene).crowds) if each.animation_data]
    if not (members or extras):
        raise MotionFusionError("No character of the cast is animated: press Fuse, or run 'fuse', first.")
    cast = [[obj for obj in (member.armature, member.carry) if in_scene(scene, obj)] for member in members]
    for thing in keyed_things(scene) if members else ():
        first = next(
            (at for uid in movers_of(thing) for at, each in enumerate(members) if each.uid == uid), 0
        )
        cast[first] += [obj for obj in (thing, *thing.children_recursive) if obj.type == "MESH"]
    cast += extras
    paths = [
        writable(Path(folder) / f"{stem}.{format}") for stem in _stems([group[0].name for group in cast])
    ]
    spare_inputs(filter(Path.exists, paths), input_files())
    if other := next(filter(is_other_model, paths), None):
        raise not_ours(other, "export to another folder")
    frames = range(scene.frame_start, scene.frame_end + 1)
    at_once = max(1, SAMPLED_POSES // (len(frames) * max(len(group[0].data.bones) for group in cast)))
    with object_mode():
        for index, (group, path) in enumerate(zip(cast, paths, strict=True)):
            yield Progress(f"Exporting {group[0].name}", index / len(cast))
            with in_context(scene):
                if index % at_once == 0:
                    objects = [obj for later in cast[index : index + at_once] for obj in later]
                    poses = dict(zip(objects, sample_poses(objects, frames), strict=True))
                with atomic(path) as scratch:
                    write_character(group, [poses[obj] for obj in group], scratch)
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
