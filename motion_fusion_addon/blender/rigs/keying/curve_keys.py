"""The keys of one F-curve as arrays: to write, to read back, and to tell whether they have been edited."""

import hashlib
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....core.math.arrays import Floats, Ints

_KEY = bpy.types.Keyframe.bl_rna.properties
BEZIER = _KEY["interpolation"].enum_items["BEZIER"].value
AUTO_CLAMPED, ALIGNED, FREE = (
    _KEY["handle_left_type"].enum_items[name].value for name in ("AUTO_CLAMPED", "ALIGNED", "FREE")
)
NEW_KEY_STYLE = {"interpolation": BEZIER, "handle_left_type": AUTO_CLAMPED, "handle_right_type": AUTO_CLAMPED}
_NEW_STYLES = np.array(list(NEW_KEY_STYLE.values()), np.uint8)[:, None]
_HANDLES = ("handle_left", "handle_right")


class CurveKeys(NamedTuple):
    """In the types that Blender stores.

    Attributes:
        places: (keys, 2), frame and value.
        styles: (3, keys), as in `NEW_KEY_STYLE`. None if all keys have that, and Blender sets their handles.
        handles: (2, keys, 2), the left ones and the right, if there are styles.
        flags: Any mute and modifiers, which only the user gives a curve.
    """

    places: Floats
    styles: Ints | None = None
    handles: Floats | None = None
    flags: bytes = b""

    @property
    def content(self) -> bytes:
        """All of it. Saved files hold digests of this, so it can't change."""
        if self.styles is None or self.handles is None:
            return self.places.tobytes() + self.flags
        return (
            self.places.tobytes()
            + self.flags
            + self.styles.astype(np.int32).tobytes()
            + self.handles.tobytes()
        )

    def equals(self, other: "CurveKeys") -> bool:
        """Whether the two have the same `content`."""
        return len(self.places) == len(other.places) and self.content == other.content

    def until(self, frame: int) -> "CurveKeys":
        """Keys with no styles, up to a frame. Where they skip frames, they have to hold still."""
        if len(self.places) == 1 or self.places.item(-1, 0) <= frame:
            return self
        places = self.places[: self.places[:, 0].searchsorted(np.float32(frame)) + 1]
        if places.item(0, 1) == places.item(-1, 1) and not np.ptp(places[:, 1]):
            return CurveKeys(places[:1])
        if places.item(-1, 0) > frame:
            places = places.copy()
            places[-1, 0] = frame
        return CurveKeys(places)


def with_slopes(places: Floats, slopes: Floats, counts: Sequence[int], decimals: int) -> list[CurveKeys]:
    """Curves of so many keys each, laid end to end, with slopes (keys, 2) before and after each, per frame.

    Handles a third of the way to the next key make each stretch the cubic with those slopes.
    """
    reach, ends = np.empty((2, len(places)), np.float32), np.cumsum(counts)
    reach[1, :-1] = (places[1:, 0] - places[:-1, 0]) / 3
    reach[1, ends - 1] = reach[1, ends - 2]
    reach[0, 1:] = -reach[1, :-1]
    reach[0, ends - counts] = -reach[1, ends - counts]
    handles = np.empty((2, *places.shape), np.float32)
    handles[..., 0] = places[:, 0] + reach
    handles[..., 1] = places[:, 1] + (reach * slopes.T).round(decimals)
    styles = np.full((3, len(places)), BEZIER, np.uint8)
    styles[1:] = np.where(slopes[:, 0] == slopes[:, 1], ALIGNED, FREE)
    rows = itertools.starmap(slice, itertools.pairwise([0, *ends.tolist()]))
    return [CurveKeys(places[own], styles[:, own], handles[:, own]) for own in rows]


def digest_of(curves: Iterable[CurveKeys]) -> str:
    """A hash of an action's curves, in order."""
    total = hashlib.sha1(usedforsecurity=False)
    for keys in curves:
        total.update(keys.content)
    return total.hexdigest()


def read_keys(curve: bpy.types.FCurve) -> CurveKeys:
    """What a curve holds. The style of a single key does not count."""
    points = curve.keyframe_points
    flags = f"{curve.mute} {len(curve.modifiers)}".encode() if curve.mute or curve.modifiers else b""
    places = np.empty((len(points), 2), np.float32)
    points.foreach_get("co", places.ravel())
    if len(places) > 1:
        # Blender copies these straight out only into bytes, which is how it holds them.
        styles = _read(points, NEW_KEY_STYLE, np.empty((3, len(places)), np.uint8))
        if (styles != _NEW_STYLES).any():
            return CurveKeys(
                places, styles, _read(points, _HANDLES, np.empty((2, *places.shape), np.float32)), flags
            )
    return CurveKeys(places, flags=flags)


def set_keys(curve: bpy.types.FCurve, keys: CurveKeys) -> None:
    """Replace all of a curve's keys."""
    points = curve.keyframe_points
    if points:
        points.clear()
    points.add(len(keys.places))
    points.foreach_set("co", keys.places.ravel())
    if keys.styles is None or keys.handles is None:
        points.handles_recalc()
        return
    for name, values in zip((*NEW_KEY_STYLE, *_HANDLES), (*keys.styles, *keys.handles), strict=True):
        points.foreach_set(name, values.ravel())


def set_length(curve: bpy.types.FCurve, keys: CurveKeys) -> None:
    """Give a curve keys in the style of new ones, where one of the two is only the other cut short."""
    points = curve.keyframe_points
    count = len(points)
    for index in reversed(range(len(keys.places), count)):
        points.remove(points[index], fast=True)
    if added := keys.places[count:].tolist():
        points.add(len(added))
        for index, place in enumerate(added, count):
            points[index].co = place
    points.handles_recalc()


def ends_with(curve: bpy.types.FCurve, keys: CurveKeys, first: int) -> bool:
    """Whether a curve has as many keys, and from the index `first` on has them in the same places."""
    points, places = curve.keyframe_points, keys.places[first:].tolist()
    return len(points) == len(keys.places) and all(
        list(points[index].co) == place for index, place in enumerate(places, first)
    )


def _read(points: Any, attributes: Iterable[str], into: np.ndarray) -> np.ndarray:
    for name, row in zip(attributes, into, strict=True):
        points.foreach_get(name, row.ravel())
    return into
