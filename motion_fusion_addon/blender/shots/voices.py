"""A speaker's sound file, as its loudness. SciPy reads plain WAV, and Blender's audio library the rest."""

import struct
import warnings
from pathlib import Path

import numpy as np

from ...core.caches import memoised
from ...core.errors import MotionFusionError
from ...core.io.files import readable
from ...core.model.speech import LONGEST_SPEECH, Voice, voice_of

MAX_BYTES = 500_000_000


def read_voice(path: Path) -> Voice:
    """Refuses a file that is missing, too large, too long, silent or no sound."""
    status = readable(path, "sound").stat()
    if status.st_size > MAX_BYTES:
        raise MotionFusionError(
            f"the sound '{path.name}' is larger than {MAX_BYTES // 10**6} MB: cut it to the talk."
        )
    return _decoded(path, status.st_size, status.st_mtime_ns)


@memoised(16)
def _decoded(path: Path, *_version: int) -> Voice:
    samples, rate = _samples(path)
    if len(samples) > LONGEST_SPEECH * rate:
        raise MotionFusionError(
            f"the sound '{path.name}' is longer than {LONGEST_SPEECH / 60:g} minutes: cut it to the talk."
        )
    return voice_of(
        path.name, samples, rate, np.iinfo(samples.dtype).max if samples.dtype.kind in "iu" else 1
    )


def _samples(path: Path) -> tuple[np.ndarray, int]:
    from scipy.io import wavfile

    from ..capture.sound import RATE, listen

    try:
        with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
            rate, samples = wavfile.read(path)
    except (ValueError, ArithmeticError, EOFError, NameError, TypeError, struct.error):
        rate, samples = RATE, listen(path, LONGEST_SPEECH + 1)
    if samples is None or not rate:
        raise MotionFusionError(
            f"this Blender reads no sound in '{path.name}': save it as an uncompressed WAV file."
        )
    return samples, rate
