"""What the stages of a capture pass on: each camera's view, and what holds for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import MotionFusionError
from ..math.arrays import Ints
from ..model.report import Timings
from .camera import Camera, Cameras
from .fitting.articulation import Figure
from .fitting.triangulation import Rays
from .footage import Footage
from .tracking.steadying import Shake
from .tracking.sync import Sync
from .tracking.tracks import Tracks

FIRST = Sync(0.0, 0.0)
"""The first view against itself."""


@dataclass(frozen=True, eq=False)
class View:
    """One camera's part in a take.

    Attributes:
        performers: The tracks of each, on the footage's own clock.
        sync: Against the first view; None until it is found.
        heard: The offset by the sound, from the first view that has any.
        footage, shake: None for OpenPose's files.
    """

    name: str
    camera: Camera
    performers: tuple[Tracks, ...] = ()
    sync: Sync | None = None
    heard: float | None = None
    footage: Footage | None = None
    shake: Shake | None = None

    @property
    def tracks(self) -> Tracks:
        """The first performer's, by which the views are matched."""
        return self.performers[0]

    @property
    def offset(self) -> float:
        """The seconds by which it started after the first view."""
        return self.sync.offset if self.sync else 0.0


@dataclass(frozen=True)
class Session:
    """What holds for every view.

    Attributes:
        fps: The rate of the result, which is the first camera's.
        is_calibrated: False if the cameras are to be placed by the performer.
        may_be_level: False where their world is known not to have Z up.
        spare: Cameras of the calibration that were not chosen.
        heights: Of the first performers, in metres, as far as they were given.
    """

    fps: float
    timings: Timings
    is_calibrated: bool = True
    may_be_level: bool = True
    spare: Cameras = ()
    heights: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Fit:
    """One performer's figure at some `frames` of the first view, and the `rays` that it was fitted to."""

    figure: Figure
    frames: Ints
    rays: Rays


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """Each performer's fit, the views that gave them and those `left_out`, and what went amiss on the way."""

    fits: tuple[Fit, ...]
    views: tuple[View, ...]
    left_out: tuple[View, ...]
    problems: tuple[str, ...]


class RefusedTakeError(MotionFusionError):
    """A refusal that came after tracking, with the `views`, so that what was tracked can be shown."""

    def __init__(self, message: str, views: Sequence[View]) -> None:
        super().__init__(message)
        self.views = tuple(views)


def cameras_of(views: Sequence[View]) -> Cameras:
    """Each view's camera."""
    return tuple(view.camera for view in views)


def on_one_clock(views: Sequence[View], performer: int = 0) -> tuple[Tracks, ...]:
    """A performer's tracks in each view, on the first view's clock."""
    return tuple(view.performers[performer].delayed(view.offset) for view in views)


def names_of(views: Sequence[View]) -> str:
    """Their names, as in "a, b and c"."""
    *most, last = (view.name for view in views)
    return f"{', '.join(most)} and {last}" if most else last
