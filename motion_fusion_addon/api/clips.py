"""The clip library."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import bpy

from ..blender.clips import playing
from ..blender.clips.importing import ImportedClips, ImportRequest, import_clips
from ..blender.clips.store import analysis_of, find_clip
from ..blender.scene.changes import object_mode
from ..blender.scene.scenes import in_context
from ..core.clips.overrides import Overrides
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath, as_path
from ..core.model.modes import Mode
from ..core.progress import Job, drain


def add_clip(
    source: AnyPath | bpy.types.Object,
    *,
    mode: str | None = None,
    name: str | None = None,
    action: str | None = None,
    frames: Sequence[int] | None = None,
    fps: float | None = None,
    unit: float | None = None,
    up: str | None = None,
    heading: float | None = None,
    floor: float | None = None,
    drift: bool | None = None,
    in_place: bool | None = None,
    contact_speed: float | None = None,
    scene: bpy.types.Scene | None = None,
) -> ImportedClips:
    """Add the takes in a file, in a folder or on an armature to the library, which is saved with the scene.

    A folder or a zip also gives a pack, for motion matching; a pack's .npz gives only that.
    Whatever is not given is found from the motion. A failure adds nothing.

    Args:
        mode: What Fuse uses the clip for, such as "walk".
        action: Which one, where there are several. Without it, all of them; or an armature's active one,
            if a mode, a name or frames are given.
        frames: The first and the last to use, counted from 1.
        fps: Where the file's own rate is missing or wrong.
        unit: Metres per unit of the file.
        up: The file's axis that points up, such as "Y" or "-Z".
        heading: The way the take sets off, in degrees from +X.
        floor: Its height in the take, in metres.
        drift: Whether a slow rise or fall of the whole take is removed.
        in_place: Whether the take steps on the spot.
        contact_speed: m/s, under which a foot is planted.
    """
    if mode is not None and mode.lower() not in list(Mode):
        raise MotionFusionError(f"A clip's mode can't be {mode!r}; give one of {', '.join(Mode)}.")
    given = Overrides(
        mode=Mode(mode.lower()) if mode else None,
        frames=None if frames is None else tuple(map(int, frames)),  # type: ignore[arg-type]
        fps=fps,
        unit=unit,
        up=up and up.upper().removeprefix("+"),
        heading=heading,
        floor=floor,
        drift=drift,
        in_place=in_place,
        contact_speed=contact_speed,
    )
    scene, request = scene or bpy.context.scene, ImportRequest(given, name, action)
    if isinstance(source, str | PathLike):
        return drain(import_clips(scene, [as_path(source)], request))
    with object_mode(), in_context(scene if scene in source.users_scene else (*source.users_scene, scene)[0]):
        return drain(import_clips(scene, source, request))


def import_job(paths: Iterable[AnyPath], *, scene: bpy.types.Scene) -> Job[ImportedClips]:
    """Add files and folders with nothing overridden, as a job that can be cancelled."""
    return import_clips(scene, [Path(path) for path in paths], ImportRequest(Overrides()))


def remove_clip(name: str, *, scene: bpy.types.Scene | None = None) -> None:
    """Take a clip out of the library, and out of the characters' preferences."""
    scene = scene or bpy.context.scene
    library = scene.motion_fusion_library
    library.clips.remove(library.clips.find(find_clip(scene, name).name))
    library.active_clip = min(library.active_clip, len(library.clips) - 1)
    for member in scene.motion_fusion.cast:
        while name in member.clips:
            member.clips.remove(member.clips.find(name))


def apply_clip(name: str, armature: bpy.types.Object, *, scene: bpy.types.Scene | None = None) -> list[str]:
    """Put a clip's whole take on a rig where it stands, with no route and with its feet cleaned.

    It becomes the rig's fused action. The scene's frame range is extended to hold it. Returns the problems.
    """
    scene = scene or bpy.context.scene
    clip = analysis_of(find_clip(scene, name)).whole
    with object_mode(), in_context(scene):
        last, problems = playing.put_on_rig(scene, clip, armature)
    scene.frame_end = max(scene.frame_end, last)
    return [problem.message for problem in problems]


def play_clip(name: str | None, *, scene: bpy.types.Scene | None = None) -> None:
    """Show a clip on a mannequin at the 3D cursor; None takes the mannequin away."""
    scene = scene or bpy.context.scene
    with object_mode(), in_context(scene):
        if name is None:
            playing.stop(scene)
        else:
            playing.play(scene, analysis_of(find_clip(scene, name)).clip)
