"""What the user asks of a calibration or a capture, as plain data that needs no OpenCV."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..io.inputs import footage_files
from ..math.arrays import Floats

TRACKERS = ("suit", "markerless")
MOST_CAMERAS, MOST_PERFORMERS = 8, 2
LETTERS = "ABCDEFGH"
"""What the cameras are called, in the order of their footage."""
USUAL_HEIGHT = 1.72
"""Metres, taken for a performer whose height is needed and not given."""

Box = tuple[float, float, float, float]
"""Left, top, width and height, in pixels."""
Boxes = Mapping[int, Box]
"""Where one performer is in one camera's footage, by its frames from 0."""


@dataclass(frozen=True)
class Sources:
    """The cameras' footage, and how it is to be matched to a camera file.

    Attributes:
        paths: A video, a folder or a glob for each camera.
        side_by_side: Whether the only path holds two cameras' pictures.
        offsets: Frames of the first camera by which each other one started later; none to find them.
        fps: The rate of pictures and of OpenPose files.
        use: Which of a file's cameras, by name.
        rescale: Whether a calibration may be scaled to pictures of another size.
    """

    paths: tuple[Path, ...]
    side_by_side: bool = False
    offsets: tuple[float, ...] = ()
    fps: float | None = None
    use: tuple[str, ...] = ()
    rescale: bool = False

    @property
    def count(self) -> int:
        """How many cameras there are."""
        return len(self.paths) + self.side_by_side

    def files(self) -> list[Path]:
        """Every file of the footage."""
        return [file for source in self.paths for file in footage_files(source)]


@dataclass(frozen=True, eq=False)
class KnownPoints:
    """`places` (points, 3) in metres, and their `pixels` (2, points, 2); NaN where a camera can't see one."""

    places: Floats
    pixels: Floats


@dataclass(frozen=True)
class CalibrationRequest:
    """A calibration from a `board`, such as "chess:9x6:0.025", or else from known `points`."""

    sources: Sources
    board: str | None = None
    points: Path | KnownPoints | None = None
    lenses: tuple[Path, ...] = ()

    def files(self) -> list[Path]:
        """Every file that it reads."""
        return [*self.sources.files(), *self.lenses, *_paths(self.points)]


@dataclass(frozen=True, eq=False)
class CaptureRequest:
    """A capture.

    Attributes:
        cameras: The calibration; None to place the cameras by the performer.
        boxes: The first performer's for each camera, then any second performer's.
        suit: A file of colours, or the colours (16, 3); None for the default suit.
        heights: Of the first performers, in metres.
    """

    sources: Sources
    cameras: Path | None = None
    tracker: str = "markerless"
    boxes: tuple[Boxes, ...] = ()
    model: Path | None = None
    suit: Path | Floats | None = None
    heights: tuple[float, ...] = ()

    @property
    def performers(self) -> int:
        """How many the boxes pick."""
        return max(1, len(self.boxes) // self.sources.count)

    def files(self) -> list[Path]:
        """Every file that it reads."""
        return [*self.sources.files(), *_paths(self.cameras, self.model, self.suit)]


def _paths(*values: object) -> list[Path]:
    return [value for value in values if isinstance(value, Path)]
