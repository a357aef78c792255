"""What the user marks in the clip editor, kept as ordinary tracks of a movie clip.

The boxes round a performer are the markers of a track named "Performer" or "Performer 2". A known point
is a track named after its place in metres, such as "0, 1.2, 0.75", or after an object that stands there.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import numpy as np

from ...core.capture.requests import Boxes, KnownPoints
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


def set_box(
    clip: bpy.types.MovieClip,
    corner: Floats,
    opposite: Floats,
    *,
    frame: int = 0,
    performer: int = 0,
    is_right: bool = False,
) -> None:
    """Put a performer's box between two corners, given as shares of the picture from its bottom left.

    `frame` is the footage's, from 0. `is_right` is for the right half of side-by-side footage.
    """
    name, tracks = _track_name(performer) + " B" * is_right, clip.tracking.tracks
    markers = (tracks.get(name) or tracks.new(name=name, frame=frame + 1)).markers
    marker = markers.find_frame(frame + 1) or markers.insert_frame(frame + 1)
    x, y = np.maximum(np.abs(np.subtract(opposite, corner)) / 2, 1e-3).tolist()
    marker.mute, marker.is_keyed = False, True
    marker.co = np.add(corner, opposite) / 2
    marker.pattern_corners = ((-x, -y), (x, -y), (x, y), (-x, y))
    marker.search_min, marker.search_max = (-x, -y), (x, y)


def clear_boxes(clip: bpy.types.MovieClip) -> None:
    """Disable every box of a clip. Python can't remove a track."""
    for track in clip.tracking.tracks:
        for marker in track.markers if track.name.startswith(PERFORMER) else ():
            marker.mute = True


def read_boxes(footage: Footage, performer: int = 0) -> Boxes:
    """The boxes that were drawn round a performer."""
    boxes = {}
    for name, frame, corners in _marks(footage):
        if name.startswith(PERFORMER) and name.startswith(_track_name(1)) == bool(performer):
            (left, top), (width, height) = corners[1:].min(0).tolist(), np.ptp(corners[1:], axis=0).tolist()
            boxes[max(0, frame)] = left, top, width, height
    return boxes


def _track_name(performer: int) -> str:
    return f"{PERFORMER} {performer + 1}" if performer else PERFORMER


def read_known_points(scene: bpy.types.Scene, footage: Sequence[Footage]) -> KnownPoints:
    """The points that were marked in either camera's footage."""
    places, pixels = [], []
    for index, view in enumerate(footage):
        for name, _, corners in _marks(view):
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


def _marks(footage: Footage) -> list[tuple[str, int, Floats]]:
    """Each point's first marker and each drawn box: its name, its frame from 0, and its centre and four
    corners in pixels from the top left.
    """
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
        shown = [marker for marker in track.markers if not marker.mute]
        drawn = [marker for marker in shown[1:] if marker.is_keyed and track.name.startswith(PERFORMER)]
        for marker in shown[:1] + drawn:
            shares = np.array(marker.co) + np.vstack([(0, 0), np.array(marker.pattern_corners)])
            corners = shares * (whole, -height) + (-width * (footage.half or 0), height)
            if footage.half is None or 0 <= corners[0, 0] < width:
                marks.append((track.name, marker.frame - 1, corners))
    return marks
