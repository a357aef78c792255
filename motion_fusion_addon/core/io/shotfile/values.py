"""Readers for the kinds of value in a shot file, and for whole tables of them.

A reader takes the raw TOML value and its `KeyPath`, and returns the clean value or raises.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

from ...clips.overrides import UP_NAMES
from ...errors import MotionFusionError
from ...math.arrays import Point
from ...model import settings
from ...model.clock import Clock
from ...model.settings import declared
from ...model.speech import Stretches, stretches_in, stretches_text
from ...tasks import kinds
from ...wording import nearest

MAX_COORDINATE = 1e7
MAX_FRAME = 990_000
"""Blender's timeline ends at 1,048,574, and the longest shot has to fit before that."""
MAX_NAME_BYTES = 255
"""An object's name in Blender 5. Blender 4 cuts it to 63, and numbers any that are then alike."""
_TIME = re.compile(r"\s*(\d{1,12}\.?\d*|\.\d+)\s*(s|f)\s*", re.IGNORECASE)


@dataclass(frozen=True)
class KeyPath:
    """Where a value stands: the file, the tables round it, and its key. `clock` is the shot's, if known."""

    file: Path
    tables: tuple[str, ...] = ()
    key: str = ""
    clock: Clock | None = None

    def error(self, message: str) -> MotionFusionError:
        """An error that starts with the file and the table."""
        return MotionFusionError(f"{', '.join(filter(None, (self.file.name, *self.tables)))}: {message}")

    def wrong(self, value: object, wanted: str) -> MotionFusionError:
        """The error for a value of the wrong kind."""
        kind = "the text " if isinstance(value, str) else ""
        return self.error(f"'{self.key}' must be {wanted}, not {kind}{value!r:.60}.")


Reader = Callable[[Any, KeyPath], Any]


def key(reader: Reader, default: Any = MISSING) -> Any:
    """A dataclass field that is a key of the file. Without a default it is required."""
    return field(default=default, metadata={"reader": reader})


def read_table(kind: type, raw: dict[str, Any], place: KeyPath) -> Any:
    """Build the dataclass `kind` from a TOML table."""
    values = read_values(kind, raw, place)
    for item in fields(kind):
        if item.default is MISSING and item.name not in raw:
            raise place.error(f"the key '{item.name}' is missing.")
    return kind(**values)


def read_values(kind: type, raw: dict[str, Any], place: KeyPath) -> dict[str, Any]:
    """The clean values of some of the keys of the dataclass `kind`."""
    known = {item.name: item.metadata["reader"] for item in fields(kind) if "reader" in item.metadata}
    known |= {name: reader_of(each.kind) for name, each in declared(kind).items()}
    for name in raw:
        if name not in known:
            raise place.error(f"unknown key {name!r:.60}. The nearest known one is '{nearest(name, known)}'.")
    return {name: known[name](raw[name], replace(place, key=name)) for name in raw}


def tables(kind: type) -> Reader:
    """An array of tables, each read as the dataclass `kind`."""

    def read(value: Any, place: KeyPath) -> tuple[Any, ...]:
        _check_tables(value, place)
        labels = (f"{place.key} {item.get('name') or count!r:.70}" for count, item in enumerate(value, 1))
        return tuple(
            read_table(kind, item, replace(place, tables=(*place.tables, label)))
            for item, label in zip(value, labels, strict=True)
        )

    return read


def _check_tables(value: Any, place: KeyPath) -> None:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise place.error(f"'{place.key}' must be a list of tables: head each with double brackets.")


def task_tables(value: Any, place: KeyPath) -> tuple[dict[str, Any], ...]:
    """An array of tasks, each as its `do` and the keys of that kind."""
    _check_tables(value, place)
    return tuple(
        task_table(item, replace(place, tables=(*place.tables, f"task {count}")))
        for count, item in enumerate(value, 1)
    )


def task_table(raw: dict[str, Any], place: KeyPath) -> dict[str, Any]:
    """One task's clean values."""
    if "do" not in raw:
        raise place.error(f"the key 'do' is missing: give one of {', '.join(kinds())}.")
    do = word(*kinds())(raw["do"], replace(place, key="do"))
    values = read_values(kinds()[do], {name: item for name, item in raw.items() if name != "do"}, place)
    for each in declared(kinds()[do]).values():
        if each.required and each.name not in values:
            raise place.error(f"the key '{each.name}' is missing.")
    return {"do": do, **values}


def reader_of(kind: settings.ValueKind) -> Reader:
    """The reader of a declared setting."""
    match kind:
        case settings.Number():
            return number(kind.low, kind.high, kind.unit, moment=kind.moment)
        case settings.Integer():
            return scene_frame if kind.frame else integer
        case settings.Switch():
            return flag
        case settings.Choice():
            return word(*(item[0] for item in kind.items))
        case settings.Name() | settings.Item():
            return text
        case settings.Times():
            return stretches
        case settings.Sound():
            return file
        case settings.Place(several=True):
            return several(point_or_name)
    return point_or_name


def point_or_name(value: Any, place: KeyPath) -> Point | str:
    """A point, or the name of an object or a character."""
    return text(value, place) if isinstance(value, str) else point(value, place)


def stretches(value: Any, place: KeyPath) -> Stretches:
    """Pairs of seconds, one such pair, or text as the sidebar takes it."""
    pairs = [value] if isinstance(value, list | tuple) and value and _is_number(value[0]) else value
    are_pairs = isinstance(pairs, list | tuple) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 and all(map(_is_number, pair)) for pair in pairs
    )
    try:
        typed = stretches_text(pairs) if are_pairs else value if isinstance(value, str) else ""
        return stretches_in(typed, place.clock.fps if place.clock else None)
    except (ValueError, OverflowError) as error:
        raise place.wrong(value, str(error)) from None


def several(reader: Reader) -> Reader:
    """A list of values. One string, or one point, counts as a list of one."""

    def read(value: Any, place: KeyPath) -> tuple[Any, ...]:
        alone = not isinstance(value, list) or (
            reader in (point, point_or_name) and value and _is_number(value[0])
        )
        return tuple(reader(item, place) for item in ([value] if alone else value))

    return read


def number(low: float, high: float, unit: str = "", *, moment: bool = False) -> Reader:
    """A number within bounds. A time may also be text with its unit, as "2s" or "48f": see `Clock`."""

    def read(value: Any, place: KeyPath) -> float:
        amount, suffix = _with_unit(value) if unit == "seconds" else (value, "")
        amount = _clock(place).seconds(amount, moment=moment) if suffix == "f" else amount
        if not (_is_number(amount) and low <= amount <= high):
            other = ', or a time such as "48f"' * (unit == "seconds" and isinstance(amount, str))
            raise place.wrong(value, f"a number from {low:g} to {high:,.10g}{unit and f' ({unit})'}{other}")
        return float(amount)

    return read


def scene_frame(value: Any, place: KeyPath) -> int:
    """The number of a frame, or a time with its unit."""
    amount, suffix = _with_unit(value)
    return integer(_clock(place).frames(amount, moment=True) if suffix == "s" else amount, place)


def _with_unit(value: Any) -> tuple[Any, str]:
    found = _TIME.fullmatch(value) if isinstance(value, str) else None
    return (float(found[1]), found[2].lower()) if found else (value, "")


def _clock(place: KeyPath) -> Clock:
    if place.clock is None:
        raise place.error(
            f"to give '{place.key}' in that unit with a .blend set, add 'fps' and 'frame_start'."
        )
    return place.clock


def integer(value: Any, place: KeyPath) -> int:
    """A whole number that Blender can store."""
    if not (_is_number(value) and abs(value) < 2**31 and value == int(value)):
        raise place.wrong(value, "a whole number of up to 9 digits")
    return int(value)


def flag(value: Any, place: KeyPath) -> bool:
    """True or false."""
    if not isinstance(value, bool):
        raise place.wrong(value, "true or false, without quotes")
    return value


def text(value: Any, place: KeyPath) -> str:
    """A string that is not empty."""
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise place.wrong(value, "some text in quotes")
    return value


def label(value: Any, place: KeyPath) -> str:
    """A string that Blender can use as an object's name."""
    if len(text(value, place).encode()) > MAX_NAME_BYTES or any(letter < " " for letter in value):
        raise place.wrong(value, f"one line of at most {MAX_NAME_BYTES} bytes")
    return value


def word(*known: str) -> Reader:
    """One of a few words, in any letter case."""

    def read(value: Any, place: KeyPath) -> str:
        plain = re.sub("[ -]", "_", unicodedata.normalize("NFKC", text(value, place)).strip().casefold())
        if plain not in known:
            raise place.wrong(value, f"one of {', '.join(known)}")
        return plain

    return read


def axis(value: Any, place: KeyPath) -> str:
    """An axis, with or without a sign."""
    plain = text(value, place).strip().upper().removeprefix("+")
    if plain not in UP_NAMES:
        raise place.wrong(value, f"one of {', '.join(UP_NAMES)}")
    return plain


def point(value: Any, place: KeyPath) -> Point:
    """Three coordinates."""
    if not (
        isinstance(value, list)
        and len(value) == 3
        and all(_is_number(item) and abs(item) <= MAX_COORDINATE for item in value)
    ):
        raise place.wrong(value, f"a point [x, y, z], each within {MAX_COORDINATE:,.0f}")
    return float(value[0]), float(value[1]), float(value[2])


def frame(value: Any, place: KeyPath) -> int:
    """The number of a frame on which a scene can start."""
    number(0, MAX_FRAME)(value, place)
    return integer(value, place)


def frame_range(reader: Reader) -> Reader:
    """A first and a last frame, each as `reader` takes it."""

    def read(value: Any, place: KeyPath) -> tuple[int, int]:
        if isinstance(value, list) and len(value) == 2:
            first, last = reader(value[0], place), reader(value[1], place)
            if 0 <= first <= last:
                return first, last
        raise place.wrong(value, "[first, last], in that order")

    return read


def anything(value: Any, place: KeyPath) -> dict[str, Any]:
    """A table whose contents are not read."""
    if not isinstance(value, dict):
        raise place.wrong(value, "a table")
    return value


def names(value: Any, place: KeyPath) -> dict[str, str]:
    """A table of strings."""
    if not all(isinstance(item, str) for item in anything(value, place).values()):
        raise place.wrong(value, 'a table of names, like { left_knee = "Shin.L" }')
    return value


def file_or_folder(value: Any, place: KeyPath) -> Path:
    """As `file`, but a folder will do too."""
    return file(value, place, Path.exists)


def file(value: Any, place: KeyPath, is_there: Callable[[Path], bool] = Path.is_file) -> Path:
    """A file that exists, given relative to the shot file, as on any system."""
    if any(letter < " " for letter in text(value, place)):
        raise place.wrong(value, "a path with forward slashes, since a backslash starts an escape")
    path = place.file.parent
    try:
        for part in Path(value.strip().replace("\\", "/")).expanduser().parts:
            path = _as_spelled(path, part)
        if is_there(path):
            return path.resolve()
    except (OSError, RuntimeError) as error:
        raise place.error(f"'{place.key}' can't be read: {error}") from None
    raise place.error(f"'{place.key}' names {path}, and there is no such file. Paths start at the shot file.")


def _as_spelled(folder: Path, name: str) -> Path:
    """The entry of that name, or the only one that differs in case or accent form, as macOS would find."""
    if (folder / name).exists() or not folder.is_dir():
        return folder / name
    alike = [entry for entry in folder.iterdir() if _folded(entry.name) == _folded(name)]
    return alike[0] if len(alike) == 1 else folder / name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
