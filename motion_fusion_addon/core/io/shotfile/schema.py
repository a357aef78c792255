"""Every key of a shot file. Points are Blender world coordinates; all else is in metres and seconds."""

import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, get_args

from ...clips.overrides import CLIP_LIMITS
from ...math.arrays import Point
from ...model.clock import Clock
from ...model.crowd import CrowdOptions
from ...model.limits import HEIGHTS, PROP_MASSES, PROP_SIZES, check_cast
from ...model.modes import Mode
from ...model.options import CharacterOptions, ShotOptions
from ...model.settings import DURATION, MOMENT
from ...model.shot import Limb
from ...model.things import DoorOptions
from ...wording import nearest
from ..inputs import clip_files
from . import values as v
from .values import KeyPath, key

FORMAT = 1
HEIGHT = v.number(*HEIGHTS, "metres")
FRAME_RATE = v.number(6, 240)
USUAL_CLOCK = Clock(30, 1)
"""That of any set but a .blend."""
HEADING = v.number(*CLIP_LIMITS["heading"], "degrees")


def default_id(name: str) -> int:
    """The id that a character gets from its first name."""
    return zlib.crc32(name.encode()) % 2**31


@dataclass(frozen=True, kw_only=True)
class StopEntry:
    """`[[character.stop]]`."""

    at: Point = key(v.point)
    time: float | None = key(v.reader_of(MOMENT), None)
    wait: float = key(v.reader_of(DURATION), 0.0)


@dataclass(frozen=True, kw_only=True)
class LookEntry:
    """`[[character.look]]`: at a point, or at the object of that name."""

    at: Point | None = key(v.point, None)
    object: str | None = key(v.text, None)
    frames: tuple[int, int] = key(v.frame_range(v.scene_frame))


@dataclass(frozen=True, kw_only=True)
class PinEntry(LookEntry):
    """`[[character.pin]]`."""

    limb: Limb = key(v.word(*get_args(Limb)))


@dataclass(frozen=True, kw_only=True)
class CharacterEntry(CharacterOptions):
    """`[[character]]`. `heading` is in degrees from +X."""

    name: str = key(v.label)
    id: int | None = key(v.integer, None)
    rig: Path | None = key(v.file, None)
    height: float | None = key(HEIGHT, None)
    bones: dict[str, str] | None = key(v.names, None)
    locked: bool = key(v.flag, False)
    start: Point | None = key(v.point, None)
    heading: float | None = key(HEADING, None)
    via: tuple[Point, ...] = key(v.several(v.point), ())
    curve: tuple[Point, ...] = key(v.several(v.point), ())
    goal: Point | None = key(v.point, None)
    face: Point | None = key(v.point, None)
    arrive: float | None = key(v.number(0.01, 1e6, "seconds", moment=True), None)
    clips: tuple[str, ...] = key(v.several(v.text), ())
    tree: Path | None = key(v.file, None)
    tree_name: str | None = key(v.text, None)
    carry: str | None = key(v.word("ball", "box"), None)
    carry_object: str | None = key(v.text, None)
    carry_size: float | None = key(v.number(*PROP_SIZES, "metres"), None)
    carry_mass: float | None = key(v.number(*PROP_MASSES, "kg"), None)
    policy: Path | None = key(v.file, None)
    task: tuple[dict[str, Any], ...] = key(v.task_tables, ())
    stop: tuple[StopEntry, ...] = key(v.tables(StopEntry), ())
    pin: tuple[PinEntry, ...] = key(v.tables(PinEntry), ())
    look: tuple[LookEntry, ...] = key(v.tables(LookEntry), ())


@dataclass(frozen=True, kw_only=True)
class CrowdEntry(CrowdOptions):
    """`[[crowd]]`. `rigs` are files, and `armatures` the names of characters in the set."""

    name: str = key(v.label, "People")
    id: int | None = key(v.integer, None)
    area: str | None = key(v.text, None)
    seats: tuple[str, ...] = key(v.several(v.text), ())
    entrances: tuple[Point | str, ...] = key(v.several(v.point_or_name), ())
    rigs: tuple[Path, ...] = key(v.several(v.file), ())
    armatures: tuple[str, ...] = key(v.several(v.text), ())
    removed: tuple[int, ...] = key(v.several(v.integer), ())
    redrawn: tuple[int, ...] = key(v.several(v.integer), ())
    in_full: tuple[int, ...] = key(v.several(v.integer), ())


@dataclass(frozen=True, kw_only=True)
class MeetingEntry:
    """`[[meeting]]`."""

    characters: tuple[str, ...] = key(v.several(v.text))
    at: Point = key(v.point)
    action: str = key(v.word(Mode.HANDSHAKE, Mode.WAVE), "handshake")
    time: float | None = key(v.reader_of(MOMENT), None)


@dataclass(frozen=True, kw_only=True)
class ResourceEntry:
    """`[[resource]]`."""

    name: str = key(v.label, "Resource")
    at: Point = key(v.point)
    radius: float = key(v.number(0.01, 100, "metres"), 0.6)
    only: tuple[str, ...] = key(v.several(v.text), ())


@dataclass(frozen=True, kw_only=True)
class DoorEntry(DoorOptions):
    """`[[door]]`. Its `leaf` is a name, and its places may be."""

    object: str = key(v.text)


@dataclass(frozen=True, kw_only=True)
class ClipEntry:
    """`[[clip]]`."""

    file: Path = key(v.file_or_folder)
    mode: str | None = key(v.word(*Mode), None)
    name: str | None = key(v.text, None)
    action: str | None = key(v.text, None)
    frames: tuple[int, int] | None = key(v.frame_range(v.integer), None)
    fps: float | None = key(v.number(*CLIP_LIMITS["fps"]), None)
    unit: float | None = key(v.number(*CLIP_LIMITS["unit"], "metres"), None)
    up: str | None = key(v.axis, None)
    heading: float | None = key(HEADING, None)
    floor: float | None = key(v.number(*CLIP_LIMITS["floor"]), None)
    drift: bool | None = key(v.flag, None)
    in_place: bool | None = key(v.flag, None)
    contact_speed: float | None = key(v.number(*CLIP_LIMITS["contact_speed"], "m/s"), None)


@dataclass(frozen=True, kw_only=True)
class PackEntry:
    """`[[pack]]`."""

    file: Path = key(v.file_or_folder)
    name: str | None = key(v.text, None)
    use: bool = key(v.flag, True)


@dataclass(frozen=True, kw_only=True)
class ShotFile(ShotOptions):
    """The whole file. A .blend set has its own `fps` and `frame_start`."""

    format: int = key(v.integer, FORMAT)
    set: Path = key(v.file)
    ignore: tuple[str, ...] = key(v.several(v.text), ())
    no_floor: tuple[str, ...] = key(v.several(v.text), ())
    doors: tuple[str, ...] = key(v.several(v.text), ())
    fps: float | None = key(FRAME_RATE, None)
    frame_start: int | None = key(v.frame, None)
    seconds: float | None = key(v.number(0.1, 1e6, "seconds"), None)
    key_tolerance: float = key(v.number(0, 0.1, "metres"), 0.0)
    tree: Path | None = key(v.file, None)
    tree_name: str | None = key(v.text, None)
    character: tuple[CharacterEntry, ...] = key(v.tables(CharacterEntry), ())
    crowd: tuple[CrowdEntry, ...] = key(v.tables(CrowdEntry), ())
    meeting: tuple[MeetingEntry, ...] = key(v.tables(MeetingEntry), ())
    resource: tuple[ResourceEntry, ...] = key(v.tables(ResourceEntry), ())
    door: tuple[DoorEntry, ...] = key(v.tables(DoorEntry), ())
    clip: tuple[ClipEntry, ...] = key(v.tables(ClipEntry), ())
    pack: tuple[PackEntry, ...] = key(v.tables(PackEntry), ())
    notes: dict[str, Any] | None = key(v.anything, None)

    def files(self) -> list[Path]:
        """Every file that the shot names, and the clips in the folders that it names."""
        paths = [self.set, self.tree, *(clip.file for clip in self.clip), *(pack.file for pack in self.pack)]
        paths += [path for entry in self.character for path in (entry.rig, entry.tree, entry.policy)]
        paths += [path for entry in self.crowd for path in entry.rigs]
        values = (value for entry in self.character for task in entry.task for value in task.values())
        paths += [value for value in values if isinstance(value, Path)]
        files = (sorted(clip_files(path)) if path.is_dir() else [path] for path in paths if path)
        return list(dict.fromkeys(chain.from_iterable(files)))


def check(raw: dict[str, Any], path: Path) -> ShotFile:
    """The shot that a parsed TOML document describes."""
    place = KeyPath(path)
    if (version := v.integer(raw.get("format", FORMAT), KeyPath(path, key="format"))) != FORMAT:
        raise place.error(f"this version of Motion Fusion reads format {FORMAT}, not format {version}.")
    if isinstance(raw.get("character"), list):
        check_cast(len(raw["character"]))
    shot: ShotFile = v.read_table(ShotFile, raw, KeyPath(path, clock=_clock_in(raw, path)))
    cast = Counter(entry.name for entry in shot.character)
    for entry in shot.character:
        if cast[entry.name] > 1:
            raise place.error(f"two characters are named '{entry.name}': rename one.")
        _check_character(entry, KeyPath(path, (f"character '{entry.name}'",)))
    for count, meeting in enumerate(shot.meeting, 1):
        here = KeyPath(path, (f"meeting {count}",), "characters")
        if not len(meeting.characters) == len(set(meeting.characters)) == 2:
            raise here.wrong(list(meeting.characters), "two different names")
        _check_names(meeting.characters, cast, here)
    for resource in shot.resource:
        _check_names(resource.only, cast, KeyPath(path, (f"resource '{resource.name}'",)))
    return shot


def _clock_in(raw: dict[str, Any], path: Path) -> Clock | None:
    """None where it depends on a .blend, which is not open yet."""
    if str(raw.get("set")).strip().lower().endswith(".blend") and not raw.keys() >= {"fps", "frame_start"}:
        return None
    return Clock(
        FRAME_RATE(raw.get("fps", USUAL_CLOCK.fps), KeyPath(path, key="fps")),
        v.frame(raw.get("frame_start", USUAL_CLOCK.first), KeyPath(path, key="frame_start")),
    )


def _check_character(entry: CharacterEntry, place: KeyPath) -> None:
    if entry.start is None and not entry.acted_until:
        raise place.error("the key 'start' is missing.")
    if entry.acted_until and (entry.rig or entry.height):
        raise place.error("'acted_until' is for an armature of a .blend set, so remove 'rig' and 'height'.")
    if entry.arrive and not (entry.goal or entry.curve):
        raise place.error("'arrive' needs a 'goal'. A 'go' task has an 'arrive' of its own.")
    if len(entry.curve) == 1:
        raise place.error("'curve' needs at least two points.")
    if any((aim.at is None) == (aim.object is None) for aim in (*entry.pin, *entry.look)):
        raise place.error("each pin and each look needs either 'at' or 'object'.")
    if not entry.carry and (entry.carry_object or entry.carry_size or entry.carry_mass or entry.policy):
        raise place.error("'policy' and the 'carry_' keys need a prop's shape: add carry = \"ball\".")
    if entry.carry_object and entry.carry_size:
        raise place.error("a 'carry_object' has its own size: remove 'carry_size'.")


def _check_names(names: tuple[str, ...], cast: Counter[str], place: KeyPath) -> None:
    for name in names:
        if name not in cast:
            hint = f" The nearest name is '{nearest(name, cast)}'." if cast else ""
            raise place.error(f"no character is named '{name}'.{hint}")
