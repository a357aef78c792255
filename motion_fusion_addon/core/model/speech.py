"""When someone speaks, as the animator gives it: stretches of time, or the loudness of a recording."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..errors import MotionFusionError
from ..math import curves
from ..math.arrays import Bools, Floats

Stretches: TypeAlias = tuple[tuple[float, float], ...]
"""Starts and ends in seconds, in order and apart."""

LEVEL_RATE = 50
"""Samples of loudness a second."""
LONGEST_SPEECH = 3600.0
"""Seconds."""
SILENCE = 1e-4
"""Of full scale: a recording that is never louder holds no speech."""
LOUD_WITHIN, ABOVE_NOISE = 0.1, 2.5
"""Speech is at least this share of a recording's loud level, and so many times its background."""
ALWAYS_LOUD = 0.5
"""The share of that level which counts as speech whatever the background."""
LOUD_SECONDS = 0.2
"""The loud level is the one that is reached for so long in all, so that a click does not set it."""
BACKGROUND = 5
"""The percentile of the levels that is taken for the background."""
LONGEST_PAUSE, SHORTEST_WORD = 0.6, 0.15
"""Seconds: a shorter pause lies within a turn, and a shorter sound is no speech."""

_TIME = r"\s*(\d+\.?\d*|\.\d+)\s*([sf]?)\s*"
_STRETCH = re.compile(f"{_TIME}(?:[-\u2013\u2212]|to){_TIME}")


@dataclass(frozen=True, eq=False)
class Voice:
    """A sound file's loudness: `level` (samples,) at `LEVEL_RATE`, with 1 for its loud stretches."""

    name: str
    level: Floats

    @property
    def sounding(self) -> Bools:
        """(samples,), whether it is louder than its background."""
        noise = ABOVE_NOISE * float(np.percentile(self.level, BACKGROUND))
        return self.level > np.clip(noise, LOUD_WITHIN, ALWAYS_LOUD)

    @property
    def seconds(self) -> float:
        """When its last speech ends."""
        return max((end for _, end in curves.runs(as_speech(self.sounding))), default=0) / LEVEL_RATE


def as_speech(sounding: Bools) -> Bools:
    """Flags at `LEVEL_RATE` without the clicks, and with the pauses within a turn filled in."""
    words = curves.without_short(np.pad(sounding, 1), SHORTEST_WORD * LEVEL_RATE / 2)[1:-1]
    joined = ~curves.without_short(~words, LONGEST_PAUSE * LEVEL_RATE)
    return curves.without_short(np.pad(joined, 1), SHORTEST_WORD * LEVEL_RATE)[1:-1]


def voice_of(name: str, samples: np.ndarray, rate: float, full_scale: float = 1.0) -> Voice:
    """From samples (n,) or (n, channels): the standard deviation in each window, of the loudest channel."""
    edges = np.round(np.arange(int(len(samples) * LEVEL_RATE / rate) + 1) * rate / LEVEL_RATE).astype(int)
    windows = np.split(samples, edges[1:])[:-1] if rate >= LEVEL_RATE else []
    level = np.nan_to_num([np.max(window.std(0, dtype=float)) for window in windows], posinf=0.0)
    loud = np.sort(level)[-round(LOUD_SECONDS * LEVEL_RATE) :][0] if len(level) else 0.0
    if loud < SILENCE * full_scale or not (voice := Voice(name, np.minimum(level / loud, 1))).seconds:
        raise MotionFusionError(f"the sound '{name}' is silent: choose another, or remove it.")
    return voice


def stretches_in(text: str, fps: float | None = None) -> Stretches:
    """Read text such as "0-2.5, 4-6", or with an `fps` "0-60f". Raises ValueError with what is wanted."""
    found = [_STRETCH.fullmatch(part) for part in re.split("[,;]", text.strip().rstrip(",;"))]
    if not all(found) or ("f" in text and not fps):
        raise ValueError('starts and ends in seconds, like "0-2.5, 4-6"')
    rates = {"": 1.0, "s": 1.0, "f": fps or 1.0}
    stretches = sorted(
        (float(start) / rates[start_unit or unit], float(end) / rates[unit])
        for start, start_unit, end, unit in (each.groups() for each in found if each)
    )
    times = np.ravel(stretches)
    if (np.diff(times) < 0).any() or (times[::2] == times[1::2]).any() or times[-1] > LONGEST_SPEECH:
        raise ValueError(f"stretches that end after they start, by {LONGEST_SPEECH:g} s, and don't overlap")
    return tuple(stretches)


def stretches_text(stretches: Iterable[Iterable[float]]) -> str:
    """The inverse of `stretches_in`."""
    return ", ".join(
        "-".join(np.format_float_positional(float(time), trim="-") for time in each) for each in stretches
    )
