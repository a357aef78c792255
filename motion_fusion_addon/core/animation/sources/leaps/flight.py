"""Jumps and drops: a crouch, a push, a ballistic arc, and a crouch that takes up the landing."""

import numpy as np

from ....math import curves
from ....math.arrays import Floats
from ....skeleton.body import GRAVITY, Body
from .leap import FADE, Leap, LeapSite, hermite_curve, monotone_curve, standing_height

FASTEST = 2.45
"""m/s over the ground for a hip height of 0.92 m. A wider gap takes a higher arc."""
LONGEST_FLIGHT = 0.6
SPARE = 0.85
"""Seconds left after a landing for getting up."""
SOFTNESS = 0.05
"""Seconds over which the push and the braking set in."""
LEAN = np.radians(85)
"""The lean that keeps the weight over the feet, for each hip height that the body sinks."""


def jump(site: LeapSite, body: Body) -> Leap:
    """A standing jump over a gap."""
    hip, time = body.hip_height, site.time
    pace = np.sqrt(hip / 0.92)
    push, short = min(0.40 * hip, 0.26 * site.length), min(0.28 * hip, 0.18 * site.length)
    flight = float(np.clip((site.length - push - short) / (FASTEST * pace), 0.37 * pace, LONGEST_FLIGHT))
    off = min(0.78, time[-1] - SPARE - flight)
    start, end = (push, 0.99 * hip), (site.length - short, site.rise + 0.88 * hip)
    pelvis = _pelvis(site, body, (off, off + flight), start, end, crouch=0.72 * hip, squat=0.62 * hip)

    share = np.clip((time - off) / flight, 0, 1)
    arc = GRAVITY * flight**2 * share * (1 - share) / 2
    height = site.rise * share + arc + 0.2 * hip * np.sin(np.pi * share) ** 2
    pitch = monotone_curve(
        time,
        {off - 0.2: 0, off: 50, off + 0.25 * flight: 58, off + 0.85 * flight: -10, off + flight + 0.07: 0},
    )
    distance = site.length * (curves.ease(share) + share - np.sin(2 * np.pi * share) / (2 * np.pi)) / 2
    return _both_feet(body, pelvis, np.column_stack([distance, height]), pitch, share, (off, off + flight))


def drop(site: LeapSite, body: Body) -> Leap:
    """A hop down from a ledge, out of a crouch."""
    hip, time = body.hip_height, site.time
    pace = np.sqrt(hip / 0.92)
    start, end = (0.30 * hip, 0.78 * hip), (site.length - 0.1 * hip, site.rise + 0.94 * hip)
    rising = 0.8 * pace
    flight = (rising + np.sqrt(rising**2 + 2 * GRAVITY * max(start[1] - end[1], 0.05))) / GRAVITY
    off = min(0.78, time[-1] - SPARE - flight)
    squat = hip * float(np.clip(0.88 + 0.22 * site.rise / hip, 0.58, 0.85))
    pelvis = _pelvis(site, body, (off, off + flight), start, end, crouch=0.68 * hip, squat=squat)

    share, clear = np.clip((time - off) / flight, 0, 1), min(0.28 * pace, flight)
    extension = monotone_curve(
        time, {off: start[1], off + 0.45 * clear: 0.7 * hip, off + flight: end[1] - site.rise}
    )
    height = np.where(share < 1, (pelvis[:, 1] - extension) * (share > 0), site.rise)
    pitch = monotone_curve(
        time, {off - 0.25: 0, off: 32, off + 0.5 * clear: 8, off + flight: 28, off + flight + 0.1: 0}
    )
    distance = site.length * curves.ramp(time, off, off + clear)
    return _both_feet(body, pelvis, np.column_stack([distance, height]), pitch, share, (off, off + flight))


def _pelvis(
    site: LeapSite,
    body: Body,
    cues: tuple[float, float],
    start: tuple[float, float],
    end: tuple[float, float],
    *,
    crouch: float,
    squat: float,
) -> Floats:
    """Distance and height: a parabola from `start` to `end`, reached and left at a steady acceleration."""
    (off, on), last, tall = cues, site.time[-1], standing_height(body)
    ahead, up = (np.array(end) - start) / (on - off) + [0, GRAVITY * (on - off) / 2]
    back = 0.05 * body.hip_height
    down = up - GRAVITY * (on - off)
    push = float(np.clip(2 * (start[0] + back) / max(ahead, 0.1), 0.2, off - 0.1))
    brake = float(np.clip(2 * (site.length - end[0]) / max(ahead, 0.1), 0.1, 0.4))
    distance = [
        (0, 0, 0),
        (off - push, -back, 0),
        (off, start[0], ahead),
        (on, end[0], ahead),
        (on + brake, site.length, 0),
    ]
    rise = float(np.clip(2 * (start[1] - crouch) / max(up, 0.1), 0.15, 0.3))
    absorb = float(np.clip(2.2 * (end[1] - site.rise - squat) / max(-down, 0.1), 0.1, 0.3))
    height = [(0.05, tall, 0), (off - rise, crouch, 0), (off, start[1], up), (on, end[1], down)]
    height += [(on + absorb, site.rise + squat, 0), (last - FADE / 2, site.rise + tall, 0)]
    travel = curves.smooth(hermite_curve(site.time, distance), SOFTNESS / site.time[1])
    return np.column_stack([travel, hermite_curve(site.time, height)])


def _both_feet(
    body: Body, pelvis: Floats, path: Floats, pitch: Floats, share: Floats, cues: tuple[float, float]
) -> Leap:
    def both(values: Floats) -> Floats:
        return np.stack([values, values], 1)

    feet = both(np.insert(path, 1, 0.0, axis=1))
    swing_weight = np.where((share > 0) & (share < 1), 0.5 + 0.5 * np.sin(np.pi * share), 0.0)
    lean = LEAN * np.maximum(1 - (pelvis[:, 1] - path[:, 1]) / standing_height(body), 0)
    return Leap(pelvis, feet, both(np.radians(pitch)), both(swing_weight), cues, lean)
