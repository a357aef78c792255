"""Bring a file, a folder or an armature's actions into the library, all at once or not at all."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import bpy

from ...core.clips.analysis.space import find_up, lies_on_zero
from ...core.clips.analysis.words import named_modes
from ...core.clips.overrides import Overrides
from ...core.errors import MotionFusionError
from ...core.io.files import readable
from ...core.progress import Job, Progress
from ...core.wording import listed
from ..scene.texts import free_name
from .sources import SUFFIXES, Source, sources_in, sources_on
from .store import Entry, prepare, store

MAX_FILES = 500
LISTED_ACTIONS = 12


@dataclass(frozen=True)
class ImportedClips:
    """The names of the clips now in the library, and what was skipped or needs a mode."""

    names: tuple[str, ...]
    problems: tuple[str, ...]


@dataclass(frozen=True)
class ImportRequest:
    """The user's choices for every take of an import."""

    given: Overrides
    name: str | None = None
    action: str | None = None

    @property
    def is_for_one(self) -> bool:
        """Whether the choices can only be meant for a single take."""
        return bool(self.name or self.given.mode or self.given.frames)


def import_clips(
    scene: bpy.types.Scene, origins: list[Path] | bpy.types.Object, request: ImportRequest
) -> Job[ImportedClips]:
    """Read files and folders, or an armature's actions. Bad takes are skipped if any other is good."""
    entries: list[Entry] = []
    problems: list[str] = []
    if isinstance(origins, bpy.types.Object):
        entries = _from_armature(origins, request, problems)
    else:
        files = [file for origin in origins for file in _files(origin)]
        for index, file in enumerate(files):
            yield Progress(f"reading {file.name}", index / len(files))
            try:
                with sources_in(readable(file, "clip")) as sources:
                    entries += _entries(sources, request, file.stem, str(file.absolute()), problems)
            except MotionFusionError as error:
                problems.append(str(error))
    if not entries:
        raise MotionFusionError(problems[0])
    clips = scene.motion_fusion_library.clips
    names: list[str] = []
    for entry in entries:
        taken = {*names, *(clip.name for clip in clips if not _is_same(clip, entry, request))}
        clip = store(scene, replace(entry, name=free_name(entry.name, taken)))
        names.append(clip.name)
    if unknown := [name for name, entry in zip(names, entries, strict=True) if entry.use and not entry.mode]:
        problems.append(
            f"No mode fits {_listed(unknown)}. A clip with none is used only where a task plays it."
        )
    if spare := sum(not entry.use for entry in entries):
        problems.append(
            f"{spare} of the actions are not ticked for use. Tick those that Fuse should choose from."
        )
    return ImportedClips(tuple(names), tuple(problems))


def _is_same(clip: bpy.types.PropertyGroup, entry: Entry, request: ImportRequest) -> bool:
    """Whether an entry is a stored clip imported again, and so replaces it."""
    same_origin = (clip.file, clip.action) == (entry.file, entry.action)
    return same_origin and (bool(request.name) or clip.overrides() == entry.given)


def _files(origin: Path) -> list[Path]:
    """A file, or the clip files in a folder and in those under it."""
    if not origin.is_dir():
        return [origin]
    files = []
    for file in origin.rglob("*"):
        if file.suffix.lower() in SUFFIXES and not file.name.startswith(".") and file.is_file():
            files.append(file)
        if len(files) > MAX_FILES:
            raise MotionFusionError(f"{origin} holds over {MAX_FILES} clip files. Import a smaller folder.")
    if not files:
        raise MotionFusionError(
            f"{origin} holds no clip files ({', '.join(SUFFIXES)}). Choose another folder."
        )
    return sorted(files)


def _from_armature(armature: bpy.types.Object, request: ImportRequest, problems: list[str]) -> list[Entry]:
    if armature.type != "ARMATURE":
        raise MotionFusionError(
            f"{armature.name!r} is no armature. Choose the armature that the action moves."
        )
    sources = sources_on(armature)
    if not sources:
        raise MotionFusionError(f"No action in this file moves the bones of {armature.name!r}.")
    active = armature.animation_data and armature.animation_data.action
    if request.is_for_one and not request.action and active and active.name in (s.action for s in sources):
        request = replace(request, action=active.name)
    return _entries(sources, request, armature.name, "", problems)


def _entries(
    sources: list[Source], request: ImportRequest, origin: str, file: str, problems: list[str]
) -> list[Entry]:
    entries = []
    for source in _chosen(sources, request, Path(file).name or origin):
        name = request.name or (origin if file and len(sources) == 1 else source.action)
        action = source.action if len(sources) > 1 or not file else ""
        try:
            take, given = source.read(), request.given
            if source.action and not given.up and find_up(take) != "Z" and lies_on_zero(take):
                given = replace(given, up="Z")  # Blender's own world: the figure has lain down.
            entries.append(prepare(take, name, given, file, action))
        except MotionFusionError as error:
            if str(error) not in problems:
                problems.append(str(error))
    return _only_plainest_used(entries) if len(entries) > 1 else entries


def _only_plainest_used(entries: list[Entry]) -> list[Entry]:
    """Of a file's many actions, Fuse gets one for each mode: "Walk" rather than "Walk_Injured"."""
    plainest = {
        entry.mode: entry.name
        for entry in sorted(entries, key=lambda entry: (len(entry.name), entry.name), reverse=True)
        if entry.mode in named_modes(entry.name)
    }
    return [replace(entry, use=entry.name in plainest.values()) for entry in entries]


def _chosen(sources: list[Source], request: ImportRequest, origin: str) -> list[Source]:
    """The action asked for; or all of them, unless the request can only be meant for one."""
    names = [source.action for source in sources]
    if request.action is None:
        if len(sources) > 1 and request.is_for_one:
            likely = [name for name in names if str(request.given.mode) in name.lower()]
            raise MotionFusionError(
                f"{origin} holds {len(names)} actions. Name one as the action: {_listed(likely or names)}."
            )
        return sources
    if names == [""]:
        raise MotionFusionError(f"{origin} holds one take and no actions. Leave the action out.")
    spellings = [part.casefold() for part in (request.action, *request.action.split("|"))]
    matching = [source for source in sources if source.action == request.action] or [
        source for source in sources if source.action.casefold() in spellings
    ]
    if not matching:
        near = get_close_matches(request.action, names, 3) or names
        raise MotionFusionError(f"{origin} has no action {request.action!r}. It has {_listed(near)}.")
    return matching[:1]


def _listed(names: list[str]) -> str:
    return listed([repr(name) for name in names], LISTED_ACTIONS)
