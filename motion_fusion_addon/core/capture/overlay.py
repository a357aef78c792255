"""A video of both cameras' footage side by side, with the captured skeleton drawn over it."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ..errors import MotionFusionError
from ..io.files import write_failure
from ..math.arrays import Floats
from ..progress import Job, Progress
from ..skeleton.joints import NAMES, PARENTS
from .camera import Camera
from .footage import Footage, Picture
from .result import Capture

_HEIGHT = 720
"""Of the video, in pixels."""
_COLOURS = {"left": (60, 60, 255), "right": (255, 160, 40)}  # BGR: red on the left, blue on the right
_MIDDLE, _GUESSED = (80, 220, 80), (0, 220, 255)


def write_overlay(path: Path, capture: Capture, footage: tuple[Footage, Footage]) -> Job[None]:
    """Write an MP4. The spine is yellow in the frames that were guessed."""
    fps = capture.motion.fps
    times = (capture.first_frame + np.arange(len(capture.joints))) / fps
    widths = [2 * round(view.size[0] * _HEIGHT / view.size[1] / 2) for view in footage]
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), round(fps, 2), (sum(widths), _HEIGHT))
    if not video.isOpened():
        raise write_failure(path.parent) or MotionFusionError(f"Can't write the video {path.name}.")
    try:
        pairs = zip(_at(footage[0], times), _at(footage[1], times - capture.sync.offset), strict=False)
        for frame, pictures in enumerate(pairs):
            views = zip(pictures, capture.filmed_by, widths, strict=True)
            video.write(
                np.hstack(
                    [_drawn(*view, capture.joints[frame], bool(capture.guessed[frame])) for view in views]
                )
            )
            yield Progress("Drawing the overlay", frame / len(times))
    finally:
        video.release()


def _at(footage: Footage, times: Floats) -> Iterator[Picture]:
    """The frame nearest to each time."""
    shown = 0
    for time, picture in footage.frames():
        while shown < len(times) and times[shown] < time + 0.5 / footage.fps:
            shown += 1
            yield picture


def _drawn(picture: Picture, camera: Camera, width: int, joints: Floats, guessed: bool) -> Picture:
    small = cv2.resize(picture, (width, _HEIGHT), interpolation=cv2.INTER_AREA)
    pixels = (camera.project(joints) * _HEIGHT / len(picture)).clip(-1e4, 1e4).round().astype(int).tolist()
    for name, end, parent in list(zip(NAMES, pixels, PARENTS, strict=True))[1:]:
        colour = _COLOURS.get(name.partition("_")[0], _GUESSED if guessed else _MIDDLE)
        cv2.line(small, pixels[parent], end, colour, 2, cv2.LINE_AA)
    return np.asarray(small, np.uint8)
