"""Reading a video's sound with Blender's audio library."""

from pathlib import Path

from ...core.capture.matching.sound import RATE
from ...core.math.arrays import Floats

_BAND = 0.35 * RATE  # Hz: higher notes would alias


def listen(path: Path, seconds: float | None = None) -> Floats | None:
    """A file's sound, or its first seconds, in one channel at `RATE`.

    The result is None if it has none, or this Blender can't read any.
    """
    try:
        import aud
    except ImportError:  # Debian's build lacks it
        return None
    try:
        # `cache` reports a file with no sound as an error, where `data` alone would abort Blender.
        sound = aud.Sound(str(path.resolve())).rechannel(1).lowpass(_BAND).resample(RATE)
        sound = (sound if seconds is None else sound.limit(0, seconds)).cache()
    except aud.error:
        return None
    return sound.data()[:, 0] if sound.length else None
