"""Jumps and drops: a crouch, a push, a ballistic arc, and a crouch that takes up the landing."""

from dataclasses import dataclass

import numpy as np

from ....math import curves
from ....math.arrays import Floats
from ....skeleton.body import GRAVITY, Body
from .leap import FADE, Leap, LeapSite, hermite_curve, monotone_curve, standing_height


@dataclass(frozen=True)
class FlightPoses:
    """The pelvis in the key poses of a flight, in hip heights.

    Attributes:
        crouch, take_off: Its height over the first floor, at its lowest and as the feet leave.
        touch_down: Its height over the second floor as they land.
        ahead: How far past the first stand it is at take-off.
        short: How far short of the second it is at touch-down.
    """

    crouch: float
    take_off: float
    touch_down: float
    ahead: float
    short: float


REFERENCE_HIP = 0.92
"""Metres: the hip height for the speeds and times marked "scaled", which grow with its square root."""
TAKE_OFF_TIME = 0.78
"""Seconds into the leap, unless a long flight needs it sooner."""
RECOVERY = 0.85
"""Seconds left after a landing for getting up."""

JUMP = FlightPoses(crouch=0.72, take_off=0.99, touch_down=0.88, ahead=0.40, short=0.28)
JUMP_SQUAT = 0.62
"""In hip heights: the pelvis at its lowest after landing."""
JUMP_MAX_AHEAD, JUMP_MAX_SHORT = 0.26, 0.18
"""Limits on `ahead` and `short`, as shares of the jump's length."""
JUMP_SPEED = 2.45
"""m/s over the ground, scaled. A wider gap takes a higher arc."""
JUMP_MIN_FLIGHT, JUMP_MAX_FLIGHT = 0.37, 0.6
"""Seconds in the air. The least is scaled."""
JUMP_TUCK = 0.2
"""In hip heights: how far the feet are drawn up in mid-air."""
JUMP_HEEL_RISE, JUMP_FOOT_SETTLE = 0.2, 0.07
"""Seconds before take-off in which the heels rise, and after touch-down in which the soles come flat."""
JUMP_PITCHES = {0.0: 50, 0.25: 58, 0.85: -10}
"""The feet's pitch in degrees, toes down, by share of the flight."""

DROP = FlightPoses(crouch=0.68, take_off=0.78, touch_down=0.94, ahead=0.30, short=0.1)
DROP_SQUAT, DROP_SQUAT_PER_FALL, DROP_SQUAT_RANGE = 0.88, 0.22, (0.58, 0.85)
"""In hip heights: the lowest pelvis after no fall, less for each hip height fallen, and its limits."""
DROP_HOP_SPEED = 0.8
"""m/s upwards at take-off, scaled."""
DROP_MIN_FALL = 0.05
"""Metres that the pelvis is taken to fall, at least."""
DROP_CLEAR_TIME = 0.28
"""Seconds, scaled, in which the feet travel out past the edge."""
DROP_TUCK, DROP_TUCK_AT = 0.7, 0.45
"""The feet's least distance below the pelvis, in hip heights, and the share of that time when it comes."""
DROP_HEEL_RISE, DROP_FOOT_SETTLE = 0.25, 0.1
"""Seconds, as for a jump."""
DROP_PITCHES = (32, 8, 28)
"""The feet's pitch in degrees, toes down: at take-off, half way out past the edge, and at touch-down."""

# The pelvis on the ground, in both.
SINK_DELAY = 0.05
"""Seconds before the crouch begins."""
ROCK_BACK = 0.05
"""In hip heights: how far the pelvis moves back before the push."""
MIN_PUSH, MIN_ROCK = 0.2, 0.1
"""Seconds for the push forwards, and for the rock back before it."""
EXTEND_TIMES, BRAKE_TIMES, ABSORB_TIMES = (0.15, 0.3), (0.1, 0.4), (0.1, 0.3)
"""The least and most seconds to rise from the crouch, to stop after landing, and to sink to the squat."""
ABSORB_STRETCH = 1.1
"""A factor on the time that sinking would take at a steady deceleration."""
MIN_SPEED = 0.1
"""m/s: the least speed that those times are worked out for."""
TRAVEL_SMOOTHING = 0.05
"""Seconds, the sigma over which the push and the braking set in."""
BALANCE_LEAN = np.radians(85)
"""Radians of lean that keep the weight over the feet, for each hip height that the body sinks."""
MIN_SWING_WEIGHT = 0.5
"""The feet's swing weight just off the ground. It is 1 in mid-flight."""


def jump(site: LeapSite, body: Body) -> Leap:
    """The paths of a standing jump over a gap."""
    hip, time = body.hip_height, site.time
    scale = np.sqrt(hip / REFERENCE_HIP)
    ahead = min(JUMP.ahead * hip, JUMP_MAX_AHEAD * site.length)
    short = min(JUMP.short * hip, JUMP_MAX_SHORT * site.length)
    flight = (site.length - ahead - short) / (JUMP_SPEED * scale)
    flight = float(np.clip(flight, JUMP_MIN_FLIGHT * scale, JUMP_MAX_FLIGHT))
    off = min(TAKE_OFF_TIME, time[-1] - RECOVERY - flight)
    on = off + flight
    start, end = (ahead, JUMP.take_off * hip), (site.length - short, site.rise + JUMP.touch_down * hip)
    pelvis = _pelvis(site, body, (off, on), start, end, crouch=JUMP.crouch * hip, squat=JUMP_SQUAT * hip)

    share = np.clip((time - off) / flight, 0, 1)
    arc = GRAVITY * flight**2 * share * (1 - share) / 2
    height = site.rise * share + arc + JUMP_TUCK * hip * np.sin(np.pi * share) ** 2
    in_flight = {off + at * flight: degrees for at, degrees in JUMP_PITCHES.items()}
    pitch = monotone_curve(time, {off - JUMP_HEEL_RISE: 0, **in_flight, on + JUMP_FOOT_SETTLE: 0})
    distance = site.length * (curves.ease(share) + share - np.sin(2 * np.pi * share) / (2 * np.pi)) / 2
    return _both_feet(body, pelvis, np.column_stack([distance, height]), pitch, share, (off, on))


def drop(site: LeapSite, body: Body) -> Leap:
    """The paths of a hop down from a ledge, out of a crouch."""
    hip, time = body.hip_height, site.time
    scale = np.sqrt(hip / REFERENCE_HIP)
    start = DROP.ahead * hip, DROP.take_off * hip
    end = site.length - DROP.short * hip, site.rise + DROP.touch_down * hip
    rising, fall = DROP_HOP_SPEED * scale, max(start[1] - end[1], DROP_MIN_FALL)
    flight = (rising + np.sqrt(rising**2 + 2 * GRAVITY * fall)) / GRAVITY
    off = min(TAKE_OFF_TIME, time[-1] - RECOVERY - flight)
    on = off + flight
    squat = hip * float(np.clip(DROP_SQUAT + DROP_SQUAT_PER_FALL * site.rise / hip, *DROP_SQUAT_RANGE))
    pelvis = _pelvis(site, body, (off, on), start, end, crouch=DROP.crouch * hip, squat=squat)

    share, clear = np.clip((time - off) / flight, 0, 1), min(DROP_CLEAR_TIME * scale, flight)
    extensions = {off: start[1], off + DROP_TUCK_AT * clear: DROP_TUCK * hip, on: end[1] - site.rise}
    height = np.where(share < 1, (pelvis[:, 1] - monotone_curve(time, extensions)) * (share > 0), site.rise)
    in_flight = dict(zip((off, off + clear / 2, on), DROP_PITCHES, strict=True))
    pitch = monotone_curve(time, {off - DROP_HEEL_RISE: 0, **in_flight, on + DROP_FOOT_SETTLE: 0})
    distance = site.length * curves.ramp(time, off, off + clear)
    return _both_feet(body, pelvis, np.column_stack([distance, height]), pitch, share, (off, on))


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
    """(n, 2), the pelvis's distance and height in metres: ballistic from `start` to `end` between the `cues`.

    It reaches that parabola from a `crouch`, and leaves it into a `squat`, at about a steady acceleration.
    """
    (off, on), last, tall = cues, site.time[-1], standing_height(body)
    ahead, up = (np.array(end) - start) / (on - off) + [0, GRAVITY * (on - off) / 2]
    back = ROCK_BACK * body.hip_height
    down = up - GRAVITY * (on - off)
    push = float(np.clip(2 * (start[0] + back) / max(ahead, MIN_SPEED), MIN_PUSH, off - MIN_ROCK))
    brake = float(np.clip(2 * (site.length - end[0]) / max(ahead, MIN_SPEED), *BRAKE_TIMES))
    distance = [
        (0, 0, 0),
        (off - push, -back, 0),
        (off, start[0], ahead),
        (on, end[0], ahead),
        (on + brake, site.length, 0),
    ]
    rise = float(np.clip(2 * (start[1] - crouch) / max(up, MIN_SPEED), *EXTEND_TIMES))
    sinking = 2 * (end[1] - site.rise - squat) / max(-down, MIN_SPEED)
    absorb = float(np.clip(ABSORB_STRETCH * sinking, *ABSORB_TIMES))
    height = [(SINK_DELAY, tall, 0), (off - rise, crouch, 0), (off, start[1], up), (on, end[1], down)]
    height += [(on + absorb, site.rise + squat, 0), (last - FADE / 2, site.rise + tall, 0)]
    travel = curves.smooth(hermite_curve(site.time, distance), TRAVEL_SMOOTHING / site.time[1])
    return np.column_stack([travel, hermite_curve(site.time, height)])


def _both_feet(
    body: Body, pelvis: Floats, path: Floats, pitch: Floats, share: Floats, cues: tuple[float, float]
) -> Leap:
    """A leap whose feet both follow `path` (n, 2), at `pitch` degrees. `share` is that of the flight."""

    def both(values: Floats) -> Floats:
        return np.stack([values, values], 1)

    feet = both(np.insert(path, 1, 0.0, axis=1))
    swing_weight = curves.mix(MIN_SWING_WEIGHT, 1.0, np.sin(np.pi * share)) * ((share > 0) & (share < 1))
    lean = BALANCE_LEAN * np.maximum(1 - (pelvis[:, 1] - path[:, 1]) / standing_height(body), 0)
    return Leap(pelvis, feet, both(np.radians(pitch)), both(swing_weight), cues, lean)
