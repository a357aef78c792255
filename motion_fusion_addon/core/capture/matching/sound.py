"""Synchronising videos by their sound, with the generalised cross-correlation's phase transform."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy import fft

from ...math.arrays import Floats

RATE = 4000
"""Samples a second."""
Listener = Callable[[Path], Floats | None]
"""Gives a video's sound in one channel at `RATE`, or None if it has none."""

_WHITENING = 0.8  # the power of its magnitude by which the cross-spectrum is divided
_ECHO = 0.05  # seconds round the peak within which others are its echoes
_DISTINCT = 1.8  # times the next highest that the peak must be


def heard_offsets(sounds: Sequence[Floats | None]) -> list[float | None]:
    """The seconds by which each started after the first that is not silent; None where they don't match."""
    audible = [sound if sound is not None and sound.any() else None for sound in sounds]
    first = next((sound for sound in audible if sound is not None), None)
    return [None if first is None or s is None else 0.0 if s is first else _delay(first, s) for s in audible]


def _delay(first: Floats, second: Floats) -> float | None:
    length = fft.next_fast_len(len(first) + len(second), real=True)
    spectrum = fft.rfft(first - first.mean(), length) * fft.rfft(second - second.mean(), length).conj()
    match = np.abs(fft.irfft(spectrum / (np.abs(spectrum) + 1e-12) ** _WHITENING, length))
    match = np.roll(match, len(second))
    peak, reach = int(match.argmax()), round(_ECHO * RATE)
    rival = np.delete(match, slice(max(0, peak - reach), peak + reach)).max(initial=0.0)
    return (peak - len(second)) / RATE if match[peak] > _DISTINCT * rival else None
