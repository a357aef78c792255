"""A video of all cameras' footage, with what was tracked and the captured skeletons drawn over it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from ..errors import MotionFusionError
from ..io.files import write_failure
from ..math.arrays import Floats
from ..progress import Job, Progress
from ..skeleton.joints import NAMES, PARENTS
from .footage import Footage, Picture
from .result import Performer
from .session import View

_HEIGHT = 720  # of each camera's picture, in pixels
_WIDEST = 4096  # pixels: more cameras go on a new row
_COLOURS = {"left": (60, 60, 255), "right": (255, 160, 40)}  # BGR: red on the left, blue on the right
_MIDDLE, _GUESSED = (80, 220, 80), (0, 220, 255)
_DOTS = ((255, 255, 255), (255, 80, 255))  # each performer's tracked points


def write_overlay(path: Path, views: Sequence[View], performers: Sequence[Performer] = ()) -> Job[None]:
    """Write an MP4 of the performers' frames or, with none, of all that was tracked."""
    footage = [view.footage for view in views if view.footage]
    fps = performers[0].motion.fps if performers else footage[0].fps
    if performers:
        frames = range(
            min(p.first_frame for p in performers), max(p.first_frame + len(p.joints) for p in performers)
        )
    else:
        frames = range(round(max(view.tracks.times[-1] + view.offset for view in views) * fps) + 1)
    widths = [2 * round(own.size[0] * _HEIGHT / own.size[1] / 2) for own in footage]
    across = len(views) if sum(widths) <= _WIDEST else max(1, _WIDEST // max(widths))
    rows = [range(start, min(start + across, len(views))) for start in range(0, len(views), across)]
    width = max(sum(widths[index] for index in row) for row in rows)
    size = width, _HEIGHT * len(rows)
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), round(fps, 2), size)
    if not video.isOpened():
        raise write_failure(path.parent) or MotionFusionError(f"Can't write the video {path.name}.")
    try:
        streams = [
            _at(own, np.array(frames) / fps - view.offset) for own, view in zip(footage, views, strict=True)
        ]
        for frame, *pictures in zip(frames, *streams, strict=True):
            tiles = [_drawn(*each, performers, frame) for each in zip(views, pictures, widths, strict=True)]
            strips = [np.hstack([tiles[index] for index in row]) for row in rows]
            video.write(np.vstack([np.pad(s, ((0, 0), (0, width - s.shape[1]), (0, 0))) for s in strips]))
            yield Progress("Drawing the overlay", (frame - frames[0]) / len(frames))
    finally:
        video.release()


def _at(footage: Footage, times: Floats) -> Iterator[tuple[int, Picture] | None]:
    """The frame nearest to each time, with its number; None before and after the footage."""
    shown = 0
    for number, (time, picture) in enumerate(footage.frames()):
        while shown < len(times) and times[shown] < time + 0.5 / footage.fps:
            yield (number, picture) if times[shown] > -1 / footage.fps else None
            shown += 1
        if shown == len(times):
            return
    yield from [None] * (len(times) - shown)


def _drawn(
    view: View, shown: tuple[int, Picture] | None, width: int, performers: Sequence[Performer], frame: int
) -> Picture:
    if shown is None:
        return np.zeros((_HEIGHT, width, 3), np.uint8)
    number, picture = shown
    small = np.asarray(cv2.resize(picture, (width, _HEIGHT), interpolation=cv2.INTER_AREA), np.uint8)

    def placed(pixels: Floats) -> list[list[int]]:
        filmed = view.shake.filmed(pixels, number) if view.shake else pixels
        return (filmed * _HEIGHT / len(picture)).clip(-1e4, 1e4).round().astype(int).tolist()

    for performer in performers if view.sync else ():  # a view that was left out has no place among them
        if 0 <= (own := frame - performer.first_frame) < len(performer.joints):
            ends = placed(view.camera.project(performer.joints[own]))
            middle = _GUESSED if any(flags[own] for flags in performer.guesses.values()) else _MIDDLE
            for name, end, parent in list(zip(NAMES, ends, PARENTS, strict=True))[1:]:
                cv2.line(
                    small, ends[parent], end, _COLOURS.get(name.partition("_")[0], middle), 2, cv2.LINE_AA
                )
    for tracks, colour in zip(view.performers, _DOTS, strict=False):
        pixels = tracks.pixels[number]
        for point in placed(pixels[np.isfinite(pixels[:, 0])]):
            cv2.circle(small, point, 4, (0, 0, 0), -1, cv2.LINE_AA)
            cv2.circle(small, point, 3, colour, -1, cv2.LINE_AA)
    for colour, thickness in (((0, 0, 0), 4), ((255, 255, 255), 1)):
        cv2.putText(
            small, str(number), (8, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.7, colour, thickness, cv2.LINE_AA
        )
    return small
