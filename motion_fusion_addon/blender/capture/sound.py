"""Reading a video's sound with Blender's audio library."""

from pathlib import Path

from ...core.capture.matching.sound import RATE
from ...core.math.arrays import Floats

_BAND = 0.35 * RATE  # Hz: higher notes would alias


def listen(path: Path) -> Floats | None:
    """A video's sound in one channel at `RATE`, or None if it has none or this Blender can't read any."""
    try:
        import aud
    except ImportError:  # Debian's build lacks it
        return None
    try:
        # `cache` reports a file with no sound as an error, where `data` alone would abort Blender.
        sound = aud.Sound(str(path.resolve())).rechannel(1).lowpass(_BAND).resample(RATE).cache()
    except aud.error:
        return None
    return sound.data()[:, 0] if sound.length else None
