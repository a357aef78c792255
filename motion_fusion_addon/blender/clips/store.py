"""Keep takes in the scene, and give them back as clips."""

import hashlib
from dataclasses import asdict, dataclass, replace
from typing import Any

import bpy

from ...core import caches
from ...core.clips.analysis.analyse import Analysis, analyse
from ...core.clips.formats.packing import pack, unpack
from ...core.clips.overrides import Overrides
from ...core.errors import MotionFusionError
from ...core.model.clip import Clip
from ...core.model.modes import Mode
from ...core.skeleton.motion import Motion
from ..scene.texts import free_name
from .settings import ClipSettings

_analyses = caches.shared("clip analyses", size=500)
"""By take, name and settings: the analysis, or the reason why there is none."""


@dataclass(frozen=True)
class Entry:
    """A take that is ready to be stored. `mode` is the one given or found."""

    name: str
    take: str
    length: int
    given: Overrides
    file: str = ""
    action: str = ""
    mode: Mode | None = None
    use: bool = True

    @property
    def digest(self) -> str:
        return hashlib.sha1(self.take.encode()).hexdigest()


def prepare(take: Motion, name: str, given: Overrides, file: str = "", action: str = "") -> Entry:
    """Pack a take, and refuse it if it can't be used with these settings. Nothing is stored yet."""
    entry = Entry(name, pack(take), len(take), given, file, action)
    return replace(entry, mode=_analysed(entry, given).used.mode)


def store(scene: bpy.types.Scene, entry: Entry) -> ClipSettings:
    """Add an entry to the library and select it. It replaces the clip of its name, if there is one."""
    library = scene.motion_fusion_library
    clip = library.clips.get(entry.name) or library.clips.add()
    for field in ("name", "take", "digest", "length", "file", "action", "use"):
        setattr(clip, field, getattr(entry, field))
    clip.override(entry.given)
    library.active_clip = library.clips.find(clip.name)
    return clip


def store_motion(scene: bpy.types.Scene, motion: Motion, name: str) -> ClipSettings:
    """Add a motion in metres, with Z up, to the library under a name that is still free."""
    name = free_name(name, set(scene.motion_fusion_library.clips.keys()))
    return store(scene, prepare(motion, name, Overrides(unit=1.0, up="Z")))


def find_clip(scene: bpy.types.Scene, name: str) -> ClipSettings:
    """The clip of a name."""
    clips = scene.motion_fusion_library.clips
    if name not in clips:
        raise MotionFusionError(
            f"There is no clip {name!r}; the library has {', '.join(clips.keys()) or 'none'}."
        )
    return clips[name]


def analysis_of(clip: ClipSettings) -> Analysis:
    """A stored clip, analysed with its settings. It is the same object until one of them changes."""
    return _analysed(clip, clip.overrides())


def analysis_for(entry: Entry) -> Analysis:
    """The same for one that is not stored."""
    return _analysed(entry, entry.given)


def scene_clips(scene: bpy.types.Scene) -> tuple[Clip, ...]:
    """The clips that Fuse may choose from: those in use whose mode is known."""
    analyses = (analysis_of(clip) for clip in scene.motion_fusion_library.clips if clip.use)
    return tuple(analysis.clip for analysis in analyses if analysis.used.mode)


def clip_tables(scene: bpy.types.Scene) -> list[dict[str, Any]]:
    """The clips in use as a shot file's tables. One that came from no file has no "file"."""
    tables = (
        {"file": clip.file or None, "name": clip.name, "action": clip.action or None}
        | asdict(clip.overrides())
        for clip in scene.motion_fusion_library.clips
        if clip.use
    )
    return [{key: value for key, value in table.items() if value is not None} for table in tables]


def _analysed(stored: Entry | ClipSettings, given: Overrides) -> Analysis:
    def attempt() -> Analysis | str:
        try:
            return analyse(unpack(stored.take, stored.name), stored.name, given)
        except MotionFusionError as error:
            return str(error)

    found = _analyses.recall((stored.digest, stored.name, given), attempt)
    if isinstance(found, str):
        raise MotionFusionError(found)
    return found
