"""What the user asks of a calibration or a capture, as plain data that needs no OpenCV."""

from dataclasses import dataclass
from pathlib import Path

from ..io.inputs import footage_files
from ..math.arrays import Floats

TRACKERS = ("suit", "markerless")

Box = tuple[float, float, float, float]
"""Left, top, width and height, in pixels."""


@dataclass(frozen=True)
class Sources:
    """Two cameras' footage, and how it is to be matched to a camera file.

    Attributes:
        first, second: A video, a folder or a glob. Without `second`, the first is side by side.
        offset: Frames of the first by which the second started later; None to find it.
        fps: The rate of pictures and of OpenPose files.
        use: Which two of a file's cameras, by name.
        rescale: Whether a calibration may be scaled to pictures of another size.
    """

    first: Path
    second: Path | None
    offset: float | None = None
    fps: float | None = None
    use: tuple[str, ...] = ()
    rescale: bool = False

    def files(self) -> list[Path]:
        """Every file of the footage."""
        return [file for source in (self.first, self.second) if source for file in footage_files(source)]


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
    """A capture. `suit` is a file of colours, or the colours (16, 3); None for the default suit."""

    sources: Sources
    cameras: Path
    tracker: str
    boxes: tuple[Box | None, ...] = ()
    model: Path | None = None
    suit: Path | Floats | None = None

    def files(self) -> list[Path]:
        """Every file that it reads."""
        return [*self.sources.files(), *_paths(self.cameras, self.model, self.suit)]


def _paths(*values: object) -> list[Path]:
    return [value for value in values if isinstance(value, Path)]
