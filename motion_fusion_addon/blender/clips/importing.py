"""Bring files, folders, zips, packs or an armature's actions into the library: all at once, or not at all."""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import compress, islice
from pathlib import Path

import bpy

from ...core.clips.analysis.space import find_up, lies_on_zero
from ...core.clips.analysis.words import named_modes
from ...core.clips.overrides import Overrides
from ...core.clips.packs.building import build_pack, screened
from ...core.clips.packs.storage import PACK_SUFFIX, pack_bytes
from ...core.errors import MotionFusionError
from ...core.io.archives import unzip
from ...core.io.files import readable, temporary_folder
from ...core.io.inputs import CLIP_SUFFIXES, clip_files
from ...core.model.pack import Pack
from ...core.progress import Job, Progress, part
from ...core.wording import listed
from ..scene.texts import free_name
from .packs import PackEntry, pack_entry, read_pack_file, store_pack
from .sources import Source, sources_in, sources_on
from .store import Entry, analysis_for, prepare, store

MAX_FILES = 500
LISTED_ACTIONS = 12
ZIP_SUFFIX = ".zip"
COLLECTIONS = (ZIP_SUFFIX, PACK_SUFFIX)
"""The files that hold a whole library."""
UNPACKED, READ = 0.1, 0.8
"""The share of an import that is done once a zip is unpacked, and once the files are read."""


@dataclass(frozen=True)
class ImportedClips:
    """The names of the clips and of the packs that were added, and what was skipped or needs a mode."""

    names: tuple[str, ...]
    problems: tuple[str, ...]
    packs: tuple[str, ...] = ()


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


@dataclass(frozen=True)
class _Import:
    """What has been read so far."""

    entries: list[Entry] = field(default_factory=list)
    packs: list[PackEntry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def import_clips(
    scene: bpy.types.Scene, origins: list[Path] | bpy.types.Object, request: ImportRequest
) -> Job[ImportedClips]:
    """Read files, folders and zips, or an armature's actions. Bad takes are skipped if any other is good.

    A folder or a zip gives a pack as well as its clips, unless they are given a mode.
    """
    found = _Import()
    entries, problems = found.entries, found.problems
    if isinstance(origins, bpy.types.Object):
        entries += _from_armature(origins, request, problems)
    else:
        for count, origin in enumerate(origins):
            yield from part(_read(origin, request, found), count / len(origins), (count + 1) / len(origins))
    if not entries and not found.packs:
        raise MotionFusionError(problems[0])
    packs = [store_pack(scene, entry, named=bool(request.name)).name for entry in found.packs]
    matched = {name for entry in found.packs for name in entry.pack.recordings}
    clips = scene.motion_fusion_library.clips
    names: list[str] = []
    for entry in entries:
        taken = {*names, *(clip.name for clip in clips if not _is_same(clip, entry, request))}
        clip = store(scene, replace(entry, name=free_name(entry.name, taken)))
        names.append(clip.name)
    unused = (entry.use and not entry.mode and entry.name not in matched for entry in entries)
    if unknown := list(compress(names, unused)):
        problems.append(
            f"No mode fits {_listed(unknown)}. A clip with none is used only where a task plays it."
        )
    if spare := sum(not entry.use for entry in entries):
        problems.append(
            f"{spare} of the actions are not ticked for use. Tick those that Fuse should choose from."
        )
    return ImportedClips(tuple(names), tuple(problems), tuple(packs))


def read_pack(origin: Path, name: str | None) -> Job[tuple[PackEntry, tuple[str, ...]]]:
    """The pack of a folder, a zip or a pack's file, and a line for each file that was skipped."""
    if not origin.is_dir() and readable(origin, "folder or pack").suffix.lower() not in COLLECTIONS:
        raise MotionFusionError(f"{origin.name} is no folder, zip or pack. Give the folder that it is in.")
    found = _Import()
    yield from _read(origin, ImportRequest(Overrides()), found, name)
    if not found.packs:
        raise MotionFusionError(
            f"Nothing in {origin.name} is plain standing, walking or running on a level floor."
            if found.entries
            else found.problems[0]
        )
    return found.packs[0], tuple(found.problems)


def _read(origin: Path, request: ImportRequest, found: _Import, pack_name: str | None = None) -> Job[None]:
    """Read a folder, a zip, a pack or a clip file."""
    suffix, first = "" if origin.is_dir() else origin.suffix.lower(), len(found.entries)
    pack_name = pack_name or request.name
    if suffix == PACK_SUFFIX:
        if request.given != Overrides() or request.action:
            raise MotionFusionError(
                f"{origin.name} is a pack, which is analysed already. Give it only a name."
            )
        found.packs.append(read_pack_file(origin, pack_name))
        return
    if suffix == ZIP_SUFFIX:
        path = readable(origin, "zip")
        with temporary_folder() as scratch:
            folder = scratch / "unpacked"
            found.problems.extend((yield from part(unzip(path, folder), 0.0, UNPACKED)))
            files = {file: path / file.relative_to(folder) for file in _files(folder, origin)}
            yield from part(_read_files(files, request, found), UNPACKED, READ)
    elif origin.is_dir():
        files = {file: file.absolute() for file in _files(origin, origin)}
        yield from part(_read_files(files, request, found), 0.0, READ)
    else:
        yield from _read_files({origin: origin.absolute()}, request, found)
        return
    if not files and not found.problems:
        raise MotionFusionError(
            f"{origin} holds no clip files ({', '.join(CLIP_SUFFIXES)}). Choose another folder."
        )
    if not request.given.mode:
        name = pack_name or (origin.stem if suffix else origin.resolve().name) or "Pack"
        if pack := (yield from part(_pack_of(name, found.entries[first:]), READ, 1.0)):
            overridden = request.given != Overrides() or bool(request.action)
            found.packs.append(pack_entry(name, pack_bytes(pack), origin, overridden=overridden))


def _read_files(files: dict[Path, Path], request: ImportRequest, found: _Import) -> Job[None]:
    """Read clip files, each with the path that its clips are to keep."""
    for count, (file, kept) in enumerate(files.items()):
        yield Progress(f"reading {file.name}", count / len(files))
        try:
            with sources_in(readable(file, "clip")) as sources:
                found.entries.extend(_entries(sources, request, file.stem, str(kept), found.problems))
        except MotionFusionError as error:
            found.problems.append(str(error))


def _pack_of(name: str, entries: list[Entry]) -> Job[Pack | None]:
    recordings = []
    for count, entry in enumerate(entries):
        yield Progress(f"analysing {entry.name}", count / len(entries))
        recordings.append(screened(analysis_for(entry)))
    return build_pack(name, list(filter(None, recordings)))


def _is_same(clip: bpy.types.PropertyGroup, entry: Entry, request: ImportRequest) -> bool:
    """Whether an entry is a stored clip imported again, and so replaces it."""
    same_origin = (clip.file, clip.action) == (entry.file, entry.action)
    return same_origin and (bool(request.name) or clip.overrides() == entry.given)


def _files(folder: Path, origin: Path) -> list[Path]:
    """The clip files of a folder. `origin` is that folder, or the zip that it is from."""
    files = sorted(islice(clip_files(folder), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise MotionFusionError(f"{origin} holds over {MAX_FILES} clip files. Import a smaller folder.")
    return files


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
    spellings = [each.casefold() for each in (request.action, *request.action.split("|"))]
    matching = [source for source in sources if source.action == request.action] or [
        source for source in sources if source.action.casefold() in spellings
    ]
    if not matching:
        near = get_close_matches(request.action, names, 3) or names
        raise MotionFusionError(f"{origin} has no action {request.action!r}. It has {_listed(near)}.")
    return matching[:1]


def _listed(names: list[str]) -> str:
    return listed([repr(name) for name in names], LISTED_ACTIONS)
