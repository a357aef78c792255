"""Steps from one stand to the next, and what the body takes from them: the gait's phase, and its level."""

from dataclasses import dataclass

import numpy as np

from ...math import curves
from ...math.arrays import Floats, Ints
from ...math.polylines import distances_along
from ...model.track import Track
from .footprints import Footprints

# The gait phase through a stand.
PHASE_BEFORE, PHASE_AFTER = 2.0, 3.0
"""Seconds that the phase curve runs before the first frame, and after the last landing."""
MIN_PHASE_GAP = 0.2
"""In cycles: the least advance from one sequence's last landing to the next one's first."""
WIND_UP_STEPS, WIND_UP_CYCLES = 1.5, 0.75
"""How long before a first landing the cycle starts, and how far it runs in that time."""
WIND_DOWN_CYCLES = 0.25
"""How far it runs on after the last landing."""

# The height that the pelvis follows.
STAIR_SAG = 0.14
"""The share of a step's rise by which the pelvis rides lower, as both legs must reach."""
LEVEL_SMOOTHING = 0.1
"""Seconds, a Gaussian's sigma."""


@dataclass(frozen=True, eq=False)
class StepSequence:
    """The steps from one stand to the next, in the order taken; each array starts with (steps,).

    Attributes:
        sides: The foot that takes each step, 0 for left.
        lift, land, passed: The frames on which it sets off, reaches its print, and has the pelvis over it.
    """

    sides: Ints
    prints: Footprints
    lift: Floats
    land: Floats
    passed: Floats


def gait_phase(sequences: list[StepSequence], frames: int, fps: float) -> Floats:
    """(frames,), the gait phase in cycles: a monotone spline that gains a half from landing to landing."""
    from scipy.interpolate import PchipInterpolator

    times, values = [-PHASE_BEFORE * fps], [0.0]
    for sequence in sequences:
        if sequence.land[0] == sequence.land[1]:
            continue
        step_time = min(sequence.land[1] - sequence.land[0], fps)
        phase = np.ceil(values[-1] + MIN_PHASE_GAP - sequence.sides[0] / 2) + sequence.sides[0] / 2
        if sequence.land[0] - 2 * step_time > times[-1]:
            phase += 1
            times.append(sequence.land[0] - WIND_UP_STEPS * step_time)
            values.append(phase - WIND_UP_CYCLES)
        times.extend(sequence.land)
        values.extend(phase + np.arange(len(sequence.land)) / 2)
    times.append(times[-1] + PHASE_AFTER * fps)
    values.append(values[-1] + WIND_DOWN_CYCLES)
    ordered = np.maximum.accumulate(times) + 1e-6 * np.arange(len(times))
    return PchipInterpolator(ordered, values)(np.minimum(np.arange(frames), ordered[-1]))


def pelvis_level(track: Track, first: Footprints, sequences: list[StepSequence], fps: float) -> Floats:
    """(frames,), the ground's height for the pelvis: the prints' heights, interpolated over distance."""
    along = distances_along(track.position)
    marks, heights = [0.0], [first.place[:, 2].mean()]
    for sequence in sequences:
        marks.extend(curves.sample(along, np.append(sequence.passed[:-2], sequence.passed[-1])))
        heights.extend([*sequence.prints.place[:-2, 2], sequence.prints.place[-2:, 2].mean()])
    rises = np.abs(np.diff(heights))
    sag = np.pad(STAIR_SAG * np.minimum(rises[1:], rises[:-1]), 1) if len(rises) else 0.0
    return curves.smooth(np.interp(along, marks, np.subtract(heights, sag)), LEVEL_SMOOTHING * fps)
