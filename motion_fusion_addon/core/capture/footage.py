"""Videos and picture sequences, read a frame at a time."""

from __future__ import annotations

import filecmp
import glob
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ..errors import MotionFusionError
from ..io.inputs import PICTURE_SUFFIXES
from ..wording import natural_order
from .camera import Size
from .requests import Sources

Picture = NDArray[np.uint8]

DEFAULT_FPS = 30.0
MAX_FRAMES = 36_000
LEAST_FPS, MOST_FPS = 1, 1000


@dataclass(frozen=True)
class Footage:
    """What one camera filmed.

    Attributes:
        files: One video, or the pictures in order.
        size: Of a frame as it is shown: after any rotation flag, and halved if side by side.
        count: Frames, as the file claims; a video may hold a few more or fewer.
        half: 0 or 1 for the left or right half of a side-by-side picture.
    """

    name: str
    files: tuple[Path, ...]
    size: Size
    fps: float
    count: int
    half: int | None = None

    @property
    def is_video(self) -> bool:
        """Whether it is a video file, and not a sequence of pictures."""
        return self.files[0].suffix.lower() not in PICTURE_SUFFIXES

    def frames(self, step: int = 1) -> Iterator[tuple[float, Picture]]:
        """Every `step`th frame, in BGR, with its time in seconds from the first."""
        width = self.size[0]
        for time, picture in self._video(step) if self.is_video else self._pictures(step):
            yield time, picture if self.half is None else picture[:, self.half * width :][:, :width]

    def first(self) -> Picture:
        """The first frame."""
        return next(self.frames())[1]

    def _pictures(self, step: int) -> Iterator[tuple[float, Picture]]:
        shape = None
        for index in range(0, len(self.files), step):
            picture = _read_picture(self.files[index])
            shape = shape or picture.shape
            if picture.shape != shape:
                raise MotionFusionError(
                    f"{self.files[index].name} has another size than {self.files[0].name}.\n"
                    "Keep each camera's pictures in a folder of their own."
                )
            yield index / self.fps, picture

    def _video(self, step: int) -> Iterator[tuple[float, Picture]]:
        with _opened(self.files[0]) as video:
            start, time = None, -1 / self.fps
            for index in range(MAX_FRAMES):
                if not video.grab():
                    return
                stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
                start = stamp if start is None else start
                time = stamp - start if stamp - start > time else time + 1 / self.fps  # some have no stamps
                if index % step == 0:
                    decoded, picture = video.retrieve()
                    if decoded:
                        yield time, np.asarray(picture, np.uint8)


def open_sources(sources: Sources) -> tuple[Footage, ...]:
    """Each camera's footage."""
    opened = [open_footage(path, sources.fps) for path in sources.paths]
    if sources.side_by_side:
        (both,) = opened
        size = (both.size[0] // 2, both.size[1])
        return tuple(
            replace(both, name=f"{both.name} ({side})", size=size, half=half)
            for half, side in enumerate(("left", "right"))
        )
    for a, b in combinations(opened, 2):
        if len(a.files) == len(b.files) and all(map(_same_bytes, a.files, b.files)):
            raise MotionFusionError(
                f"{a.name} and {b.name} are the same footage, given twice.\n"
                "Give one video from each camera, or a side-by-side video once with --side-by-side."
            )
    return tuple(opened)


def open_footage(source: str | Path, fps: float | None = None) -> Footage:
    """A video, a picture, a folder of pictures or a glob. `fps` is the rate of pictures."""
    path = Path(source)
    if path.is_file() and path.suffix.lower() not in PICTURE_SUFFIXES:
        footage = _open_video(path)
    else:
        files = _picture_files(path)
        height, width = _read_picture(files[0]).shape[:2]
        footage = Footage(path.name, files, (width, height), frame_rate(fps), len(files))
    if footage.count > MAX_FRAMES:
        raise MotionFusionError(f"{path.name} has {footage.count} frames. Trim it to {MAX_FRAMES} at most.")
    return footage


def frame_rate(given: float | None) -> float:
    """The rate of files that don't carry one."""
    if given is not None and not LEAST_FPS <= given <= MOST_FPS:
        raise MotionFusionError(f"The frame rate must be from {LEAST_FPS} to {MOST_FPS}, not {given}.")
    return given or DEFAULT_FPS


def _open_video(path: Path) -> Footage:
    with _opened(path) as video:
        decoded, picture = video.read()
        fps, count = video.get(cv2.CAP_PROP_FPS), video.get(cv2.CAP_PROP_FRAME_COUNT)
    if not decoded:
        raise MotionFusionError(
            f"Can't read {path.name} as a video: it is damaged, or not a video.\n"
            "Copy it from the camera again, or convert it to H.264 MP4."
        )
    size = (picture.shape[1], picture.shape[0])
    fps = fps if LEAST_FPS <= fps <= MOST_FPS else DEFAULT_FPS
    return Footage(path.name, (path,), size, fps, max(int(count), 1))


@contextmanager
def _opened(path: Path) -> Iterator[cv2.VideoCapture]:
    # An absolute path can't be taken for one of FFmpeg's network addresses.
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    try:
        yield video
    finally:
        video.release()


def _picture_files(path: Path) -> tuple[Path, ...]:
    if path.exists():
        found = list(path.iterdir()) if path.is_dir() else [path]
    else:
        found = [Path(name) for name in glob.glob(str(path))]  # noqa: PTH207 (the pattern may be absolute)
        if not found:
            raise MotionFusionError(f"Can't find {path}: give a video, a folder of pictures or a glob.")
    pictures = [f for f in found if f.suffix.lower() in PICTURE_SUFFIXES and not f.name.startswith(".")]
    if not pictures:
        raise MotionFusionError(f"{path} holds no pictures ({', '.join(sorted(PICTURE_SUFFIXES))}).")
    return tuple(sorted(pictures, key=natural_order))


def _read_picture(path: Path) -> Picture:
    try:
        picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)  # imread fails on accents
    except (OSError, cv2.error):
        picture = None
    if picture is None:
        raise MotionFusionError(f"Can't read {path.name} as a picture: it is damaged, or not a picture.")
    return np.asarray(picture, np.uint8)


def _same_bytes(a: Path, b: Path) -> bool:
    return filecmp.cmp(a, b, shallow=False)
