"""The files that the open file was made from, or still reads. No output may replace any of them."""

from collections.abc import Iterator
from pathlib import Path

import bpy

from ...core.io.files import AnyPath, writable
from ...core.io.inputs import footage_files
from ...core.io.provenance import is_own_preview
from ..nodes.library import SOURCE


def output_path(path: AnyPath, *suffixes: str) -> Path:
    """`writable`, for an output that must be none of the open file's inputs."""
    return writable(path, *suffixes, inputs=input_files())


def input_files(*, with_sets: bool = True) -> Iterator[Path]:
    """The open file, its libraries and media, and the sources of every scene's shot and capture."""
    yield from _paths(bpy.data.filepath)
    # A library that was only appended from stays listed, with no data, until the file is opened again.
    for library in bpy.data.libraries:
        if with_sets or library.users_id:
            yield from _paths(library.filepath)
    yield from _media()
    for tree in bpy.data.node_groups:
        yield from _paths(tree.get(SOURCE, {}).get("path", ""))
    for scene in bpy.data.scenes:
        if with_sets:
            yield from _paths(scene.motion_fusion.set_file, owner=scene)
        yield from _sources(scene)


def _media() -> Iterator[Path]:
    """Textures, videos, sounds and caches. A preview of ours that is being looked at may be made again."""
    paths = set(_paths(*bpy.utils.blend_paths(absolute=True)))
    paths.update(path for image in bpy.data.images for path in _paths(image.filepath, owner=image))
    for path in paths:
        try:
            if path.suffix.lower() != ".blend" and not (path.is_file() and is_own_preview(path)):
                yield path
        except OSError:
            yield path


def _sources(scene: bpy.types.Scene) -> Iterator[Path]:
    for member in scene.motion_fusion.cast:
        yield from _paths(member.rig_file, member.carry_policy, owner=scene)
        yield from _paths(*(task.sound for task in member.tasks), owner=scene)
    for crowd in scene.motion_fusion.crowds:
        yield from _paths(*(rig.file for rig in crowd.rigs), owner=scene)
    library = scene.motion_fusion_library
    yield from _paths(*(each.file for each in (*library.clips, *library.packs)), owner=scene)
    if capture := getattr(scene, "motion_fusion_capture", None):
        yield from _paths(capture.cameras, capture.lenses, owner=scene)
        footage = capture.calibration_a, capture.calibration_b, capture.take_a, capture.take_b
        footage += tuple(each.path for each in capture.more_takes)
        for source in _paths(*footage, owner=scene):
            yield from footage_files(source)


def _paths(*texts: str, owner: bpy.types.ID | None = None) -> Iterator[Path]:
    """Stored paths, which may be empty, or relative to the .blend that their owner is in."""
    return (Path(bpy.path.abspath(text, library=owner and owner.library)) for text in texts if text)
