"""What the user may state about a clip, in place of what analysis would find."""

import math
from dataclasses import dataclass

from ..errors import MotionFusionError
from ..model.modes import Mode

UP_NAMES = ("X", "Y", "Z", "-X", "-Y", "-Z")
CLIP_LIMITS = {
    "fps": (1.0, 2000.0),
    "unit": (1e-6, 1e3),
    "heading": (-720.0, 720.0),
    "floor": (-1e7, 1e7),
    "contact_speed": (0.001, 10.0),
}


@dataclass(frozen=True)
class Overrides:
    """A clip's import settings. Each that is None is found by analysis.

    Attributes:
        frames: The first and the last to use, counted from 1.
        unit: Metres per unit of the file.
        up: The file's axis that points up, from `UP_NAMES`.
        heading: The direction in which the recording sets off, in degrees from +X once Z is up.
        floor: Its height in metres.
        drift: Whether a slow rise or fall of the whole recording is removed.
        in_place: Whether the recording steps on the spot, and needs its travel put back.
        contact_speed: m/s, under which a foot is planted.
    """

    mode: Mode | None = None
    frames: tuple[int, int] | None = None
    fps: float | None = None
    unit: float | None = None
    up: str | None = None
    heading: float | None = None
    floor: float | None = None
    drift: bool | None = None
    in_place: bool | None = None
    contact_speed: float | None = None

    def check(self, name: str) -> None:
        """Refuse values that no clip could have."""
        for key, (least, most) in CLIP_LIMITS.items():
            value = getattr(self, key)
            if value is not None and not (math.isfinite(value) and least <= value <= most):
                raise MotionFusionError(f"Clip {name!r}: {key} is {value:g}; give {least:g} to {most:g}.")
        if self.up not in (None, *UP_NAMES):
            raise MotionFusionError(f"Clip {name!r}: up is {self.up!r}; give one of {', '.join(UP_NAMES)}.")
        if self.frames and not (len(self.frames) == 2 and 1 <= self.frames[0] < self.frames[1]):
            raise MotionFusionError(
                f"Clip {name!r}: frames is {list(self.frames)}; give a first, from 1, and a later last."
            )
