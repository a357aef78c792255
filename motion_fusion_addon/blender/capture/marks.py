"""What the user marks in the clip editor, kept as ordinary tracks of a movie clip.

The box round the performer is a track named "Performer". A known point is a track named after its
place in metres, such as "0, 1.2, 0.75", or after an object that stands there.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import numpy as np

from ...core.capture.requests import Box, KnownPoints
from ...core.errors import MotionFusionError
from ...core.math.arrays import Floats, Point
from ..scene.units import metres_per_unit

if TYPE_CHECKING:
    from ...core.capture.footage import Footage

PERFORMER = "Performer"
_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+))"
_PLACE = re.compile(rf"[(\s]*{_NUMBER}[,;\s]+{_NUMBER}[,;\s]+{_NUMBER}(?![,\d])")


def clip_of(footage: Footage) -> bpy.types.MovieClip | None:
    """The movie clip that shows some footage, if it has been opened."""
    path = footage.files[0].resolve()
    return next(
        (c for c in bpy.data.movieclips if Path(bpy.path.abspath(c.filepath)).resolve() == path), None
    )


def open_clip(footage: Footage) -> bpy.types.MovieClip:
    """The movie clip that shows some footage. It is saved with the file, since it holds the marks."""
    try:
        clip = clip_of(footage) or bpy.data.movieclips.load(str(footage.files[0].resolve()))
    except RuntimeError:
        raise MotionFusionError(f"Blender can't show {footage.name}. Convert it to H.264 MP4.") from None
    clip.use_fake_user = True
    return clip


def set_box(clip: bpy.types.MovieClip, corner: Floats, opposite: Floats, second: bool = False) -> None:
    """Put the performer's box between two corners, given as shares of the picture from its bottom left.

    `second` is the box of the right half, in side-by-side footage.
    """
    name = f"{PERFORMER} B" if second else PERFORMER
    track = clip.tracking.tracks.get(name) or clip.tracking.tracks.new(name=name, frame=1)
    marker, (x, y) = track.markers[0], np.maximum(np.abs(np.subtract(opposite, corner)) / 2, 1e-3).tolist()
    marker.co = np.add(corner, opposite) / 2
    marker.pattern_corners = ((-x, -y), (x, -y), (x, y), (-x, y))
    marker.search_min, marker.search_max = (-x, -y), (x, y)


def read_box(footage: Footage) -> Box | None:
    """The box that was drawn round the performer, if any."""
    for name, corners in _marks(footage):
        if name.startswith(PERFORMER):
            (left, top), (width, height) = corners[1:].min(0).tolist(), np.ptp(corners[1:], axis=0).tolist()
            return left, top, width, height
    return None


def read_known_points(scene: bpy.types.Scene, footage: tuple[Footage, Footage]) -> KnownPoints:
    """The points that were marked in either camera's footage."""
    places, pixels = [], []
    for index, view in enumerate(footage):
        for name, corners in _marks(view):
            if not name.startswith(PERFORMER):
                places.append(_place(scene, name, view))
                pixels.append(np.where(np.arange(2)[:, None] == index, corners[0] - 0.5, np.nan))
    return KnownPoints(np.reshape(places, (-1, 3)), np.reshape(pixels, (-1, 2, 2)).swapaxes(0, 1))


def _place(scene: bpy.types.Scene, name: str, footage: Footage) -> Point:
    if found := _PLACE.match(name):
        return float(found[1]), float(found[2]), float(found[3])
    if name not in scene.objects:
        raise MotionFusionError(
            f"The track '{name}' in {footage.name} names no place.\n"
            "Rename it to its x, y, z in metres, such as 0, 1.2, 0.75, or to an object that stands there."
        )
    return tuple(scene.objects[name].matrix_world.translation * metres_per_unit(scene))


def _marks(footage: Footage) -> list[tuple[str, Floats]]:
    """Each track's name, and its first marker's centre and four corners in pixels from the top left."""
    clip = clip_of(footage)
    if clip is None or not clip.tracking.tracks:
        return []
    width, height = footage.size
    whole = width if footage.half is None else 2 * width
    if abs(clip.size[0] - whole) > 1:
        raise MotionFusionError(
            f"This Blender shows {footage.name} without its rotation, so the marks on it can't be used.\n"
            "Use Blender 4.5 or later."
        )
    marks = []
    for track in clip.tracking.tracks:
        for marker in [marker for marker in track.markers if not marker.mute][:1]:
            shares = np.array(marker.co) + np.vstack([(0, 0), np.array(marker.pattern_corners)])
            corners = shares * (whole, -height) + (-width * (footage.half or 0), height)
            if footage.half is None or 0 <= corners[0, 0] < width:
                marks.append((track.name, corners))
    return marks
