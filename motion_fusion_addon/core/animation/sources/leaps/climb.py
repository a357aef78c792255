"""Climb onto a ledge: hands on its top, a spring, one foot up beside the hands, then the other."""

from dataclasses import dataclass

import numpy as np

from ....geometry.surface import Surface
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.abilities import LEAP_SECONDS
from ....model.modes import Mode
from ....skeleton.body import Body
from ....skeleton.joints import SHOULDERS, SIDES
from ...ik.hands import Grasp
from .leap import Leap, LeapSite, monotone_curve, standing_height

# The key moments, in seconds into a climb of the usual length.
START = 0.1
"""The pelvis leaves its stand."""
HANDS_ON = 0.55
"""The palms are on the top."""
SPRING = 0.7
"""The legs push off from their dip."""
AIRBORNE = 0.9
"""The feet hang."""
MOUNTED = 1.14
"""The body is propped on its arms."""
FIRST_FOOT = 1.48
"""One foot is on the top."""
HANDS_OFF = 1.58
"""The palms leave it."""
SECOND_FOOT = 2.2
"""The other foot is on the top."""
CLOSED = 2.68
"""The first has stepped up beside it."""
END = 2.78
"""The pelvis is in its new stand."""


@dataclass(frozen=True)
class ClimbPelvis:
    """The pelvis's key poses, in hip heights."""

    dips: tuple[float, float] = (0.82, 0.9)
    """Its height at `SPRING`, for ledges as high as `dip_ledges`."""
    dip_ledges: tuple[float, float] = (0.8, 1.2)
    mounted: float = 0.49
    """Its height over the top at `MOUNTED`."""
    min_mounted: float = 0.93
    """The least that this is over the floor, for a low ledge."""
    first_foot_rise: float = 0.02
    """How much higher it is at `FIRST_FOOT`."""
    second_foot: float = 0.9
    """Its height over the top at `SECOND_FOOT`."""
    past_edge: tuple[float, float, float, float] = (-0.33, -0.30, -0.23, 0.16)
    """Its distance past the edge at `SPRING`, `MOUNTED`, `FIRST_FOOT` and `SECOND_FOOT`."""


@dataclass(frozen=True)
class ClimbFirstFoot:
    """The leading foot's keys, in hip heights, seconds and radians."""

    leave_times: tuple[float, float] = (0.75, 0.98)
    """When it starts up, for ledges as high as `leave_ledges`."""
    leave_ledges: tuple[float, float] = (0.4, 0.8)
    over_share: float = 2 / 3
    """The share of the time from then to `FIRST_FOOT` at which it is as high as the top."""
    back: float = 0.06
    """How far it is drawn back from the face, `back_lead` seconds before that."""
    back_lead: float = 0.12
    clearance: float = 0.05
    """Its height over the top, lost in the last `set_down` seconds; also that of its closing step."""
    set_down: float = 0.1
    past_edge: float = 0.04
    """Where it lands."""
    outward: float = 0.2
    """How far to the side it lands, to be outside the hand."""
    landing_pitch: float = 0.15
    """Its pitch as it does. It is flat from `flat_time` on."""
    flat_time: float = 1.8
    closing_time: float = 2.3
    """When its closing step begins."""
    closing_pitch: float = 0.3
    """Its pitch then, held for `closing_hold` seconds, and faded over `closing_fade` on each side."""
    closing_hold: float = 0.05
    closing_fade: float = 0.22
    airborne_height: float = 0.12
    """The height from which it is wholly off the floor."""


@dataclass(frozen=True)
class ClimbSecondFoot:
    """The trailing foot's keys, in hip heights and seconds."""

    rise_times: tuple[float, float] = (1.44, 1.82)
    """When it starts to rise from hanging, and is as high as the top."""
    over_time: float = 1.88
    """When it is over the top."""
    back: tuple[float, float] = (0.16, 0.14)
    """How far it trails behind its first stand at `FIRST_FOOT`, and at `forward_time`."""
    forward_time: float = 1.74
    clearance: float = 0.06
    """Its height over the top, lost in the last `set_down` seconds."""
    set_down: float = 0.12
    airborne_height: float = 0.2
    """The height from which it is wholly off the floor."""


@dataclass(frozen=True)
class ClimbHands:
    """The palms' keys, in hip heights, seconds and radians."""

    past_edge: float = 0.5
    """Where they lie, in hand lengths."""
    apart: float = 0.9
    """Their distance from each other, as a share of the shoulders'."""
    search: float = 0.1
    """How far above and below the ledge's nominal top its surface is looked for."""
    gap: float = 0.003
    """Metres kept over that surface."""
    reach_time: float = 0.4
    """When the arms are wholly the IK's."""
    above: float = 0.12
    """Their height over the top until `lower_time`."""
    lower_time: float = 0.35
    short: float = 0.3
    """How far short of their place they are until `advance_time`."""
    advance_time: float = 0.22
    lifted: tuple[float, float] = (0.2, 0.6)
    """How far ahead of their place, and above it, they aim at `SECOND_FOOT`."""
    elbows_out: float = np.radians(40)
    """The elbows' swivel."""


PELVIS, FIRST, SECOND, HANDS = ClimbPelvis(), ClimbFirstFoot(), ClimbSecondFoot(), ClimbHands()

# Either foot, while it hangs.
HANGING_PITCH = np.radians(50)
"""Radians, toes down."""
HANGING_LEG, HANGING_FOOT = 0.95, 0.8
"""The shares of the leg's length, and of the foot's ahead of the ankle, that reach down."""
HEEL_RISE_LEAD, LIFT_OFF = 0.1, 0.05
"""Seconds before `SPRING` from which the heels rise, and after it in which the feet are let go."""
LIFT_BLEND = 0.1
"""In legs: the rise of the pelvis over which the feet take up its speed, or the knees would jerk."""
LEVELLING_LEAD = 0.1
"""Seconds before a foot is over the top, from which it levels out."""
OFF_FLOOR = 0.01
"""Metres of height from which a foot may move."""

# The trunk's pitch.
PROPPING_ARM = 0.9
"""In arms: the shoulders' height over the top while the hands bear weight."""
MIN_LEAN, MAX_LEAN = np.radians(12), np.radians(80)
"""Radians, in that time."""
RELEASE_LEAD = 0.1
"""Seconds before `HANDS_OFF` from which the trunk rises."""
SECOND_FOOT_LEAN, STANDING_LEAN = 0.45, 0.02
"""Radians at `SECOND_FOOT`, and at the end."""
LEAN_SMOOTHING = 0.06
"""Seconds, a Gaussian's sigma."""


def climb(site: LeapSite, body: Body, surface: Surface, lead: int) -> Leap:
    """The paths of a climb in which foot `lead` goes up first."""
    time = site.time * LEAP_SECONDS[Mode.CLIMB] / site.time[-1]
    pelvis = _pelvis(time, site, body)
    ankle = -body.heel[:, 2].mean() * np.cos(HANGING_PITCH)
    ankle += HANGING_FOOT * body.tip[:, 0].mean() * np.sin(HANGING_PITCH)
    slack = pelvis[:, 1] - HANGING_LEG * body.leg_length - ankle
    hanging = curves.soft_max(slack, 0.0, LIFT_BLEND * body.leg_length) * curves.ramp(
        time, SPRING, SPRING + LIFT_OFF
    )
    first, second = _first_foot(time, site, body, hanging), _second_foot(time, site, body, hanging)
    feet, pitch, swing_weight = (
        np.stack(pair[:: 1 - 2 * lead], 1) for pair in zip(first, second, strict=True)
    )
    cues = AIRBORNE * site.time[-1] / time[-1], FIRST_FOOT * site.time[-1] / time[-1]
    grasps = tuple(_hand(time, site, body, surface, side) for side in (0, 1))
    return Leap(pelvis, feet, pitch, swing_weight, cues, _lean(time, site, body, pelvis[:, 1]), grasps)


def _pelvis(time: Floats, site: LeapSite, body: Body) -> Floats:
    """(n, 2), the pelvis's distance and height, in metres."""
    hip, rise, tall = body.hip_height, site.rise, standing_height(body)
    spring, mounted, first, second = (site.edge + hip * past for past in PELVIS.past_edge)
    dip = hip * float(np.interp(rise / hip, PELVIS.dip_ledges, PELVIS.dips))
    propped = max(rise + PELVIS.mounted * hip, PELVIS.min_mounted * hip)
    keys = {
        START: (0, tall),
        SPRING: (min(0, spring), dip),
        MOUNTED: (mounted, propped),
        FIRST_FOOT: (first, propped + PELVIS.first_foot_rise * hip),
        SECOND_FOOT: (second, rise + PELVIS.second_foot * hip),
        END: (site.length, rise + tall),
    }
    return np.column_stack([monotone_curve(time, {at: key[i] for at, key in keys.items()}) for i in (0, 1)])


def _hanging_pitches(over: float) -> dict[float, float]:
    """A foot's pitch by time, from the floor until just before it is `over` the top."""
    return {SPRING - HEEL_RISE_LEAD: 0, AIRBORNE: HANGING_PITCH, over - LEVELLING_LEAD: HANGING_PITCH}


def _first_foot(time: Floats, site: LeapSite, body: Body, hanging: Floats) -> tuple[Floats, Floats, Floats]:
    """The leading foot's path (n, 3), pitch and swing weight, as in a `Leap`, from its `hanging` height (n,).

    It is tucked up, set down outside the hand, and drawn in beside the other foot at the end.
    """
    hip, closing = body.hip_height, FIRST.closing_time
    leave = float(np.interp(site.rise / hip, FIRST.leave_ledges, FIRST.leave_times))
    over = leave + FIRST.over_share * (FIRST_FOOT - leave)
    top = site.rise + FIRST.clearance * hip * curves.ramp(time, FIRST_FOOT, FIRST_FOOT - FIRST.set_down)
    height = curves.mix(hanging, top, curves.ramp(time, leave, over))
    step = np.clip((time - closing) / (CLOSED - closing), 0, 1)
    height += FIRST.clearance * hip * np.sin(np.pi * step)
    airborne = curves.ramp(height, OFF_FLOOR, FIRST.airborne_height * hip)
    inside, wide = site.edge + FIRST.past_edge * hip, FIRST.outward * hip
    distances = {leave: 0, over - FIRST.back_lead: -FIRST.back * hip, FIRST_FOOT: inside, closing: inside}
    distance = monotone_curve(time, distances | {CLOSED: site.length})
    outward = monotone_curve(time, {leave: 0, over: wide, closing: wide, CLOSED: 0})
    pitches = _hanging_pitches(over) | {FIRST_FOOT: FIRST.landing_pitch, FIRST.flat_time: 0}
    pushing = curves.window(time, closing, closing + FIRST.closing_hold, FIRST.closing_fade)
    pitch = monotone_curve(time, pitches) + FIRST.closing_pitch * pushing
    swing_weight = np.where(
        time < FIRST_FOOT, airborne * curves.ramp(time, FIRST_FOOT, over), np.sin(np.pi * step) ** 2
    )
    return np.column_stack([distance * airborne, outward * airborne, height]), pitch, swing_weight


def _second_foot(time: Floats, site: LeapSite, body: Body, hanging: Floats) -> tuple[Floats, Floats, Floats]:
    """The same for the other foot, which trails until the first bears the weight, and then steps through."""
    hip = body.hip_height
    top = site.rise + SECOND.clearance * hip * curves.ramp(time, SECOND_FOOT, SECOND_FOOT - SECOND.set_down)
    height = curves.mix(hanging, top, curves.ramp(time, *SECOND.rise_times))
    airborne = curves.ramp(height, OFF_FLOOR, SECOND.airborne_height * hip)
    trailing = {FIRST_FOOT: -SECOND.back[0] * hip, SECOND.forward_time: -SECOND.back[1] * hip}
    distance = monotone_curve(time, {SPRING: 0, **trailing, SECOND_FOOT: site.length})
    pitch = monotone_curve(time, _hanging_pitches(SECOND.over_time) | {SECOND_FOOT: 0})
    swing_weight = airborne * curves.ramp(time, SECOND_FOOT, SECOND.over_time)
    return np.column_stack([distance * airborne, 0 * time, height]), pitch, swing_weight


def _lean(time: Floats, site: LeapSite, body: Body, pelvis: Floats) -> Floats:
    """(n,), the trunk's pitch in radians that holds the shoulders a nearly straight arm above the ledge."""
    trunk = body.rest[SHOULDERS, 2].mean() - body.hip_height
    above = (site.top + PROPPING_ARM * body.arm_length - pelvis) / trunk
    propped = np.arccos(np.clip(above, np.cos(MAX_LEAN), np.cos(MIN_LEAN)))
    release, last = HANDS_OFF - RELEASE_LEAD, float(np.interp(HANDS_OFF, time, propped))
    rising = monotone_curve(time, {release: last, SECOND_FOOT: SECOND_FOOT_LEAN, time[-1]: STANDING_LEAN})
    lean = np.where(time < release, propped * curves.ramp(time, 0.0, HANDS_ON), rising)
    return curves.smooth(lean, LEAN_SMOOTHING / (time[1] - time[0]))


def _hand(time: Floats, site: LeapSite, body: Body, surface: Surface, side: int) -> Grasp:
    """One palm's target: it comes down onto the top from above, lies flat there, and is lifted off."""
    hip, sign = body.hip_height, SIDES[side]
    heading = rot.about(rot.Z, np.arctan2(site.direction[1], site.direction[0]))
    flat = rot.multiply(rot.about(rot.X, sign * np.pi / 2), rot.about(rot.Y, -np.pi / 2))
    ahead = site.edge + HANDS.past_edge * body.hand_length
    beside, search = HANDS.apart * body.rest[SHOULDERS[side], 1], HANDS.search * hip
    spot = site.origin + rot.rotate(heading, np.array([ahead, beside, site.top]))
    ground = surface.floor_under(spot[None] + search * rot.Z)[0]
    spot[2] = (ground if ground > spot[2] - search else spot[2]) + HANDS.gap
    planted, (beyond, up) = {HANDS_ON: 0.0, HANDS_OFF: 0.0}, HANDS.lifted
    above = hip * monotone_curve(time, {HANDS.lower_time: HANDS.above, **planted, SECOND_FOOT: up})
    short = hip * monotone_curve(time, {HANDS.advance_time: HANDS.short, **planted, SECOND_FOOT: -beyond})
    weight = curves.ramp(time, 0.0, HANDS.reach_time) * curves.ramp(time, SECOND_FOOT, HANDS_OFF)
    palm = spot + np.outer(above, rot.Z) - np.outer(short, site.direction)
    return Grasp(
        side, site.frames, palm, weight, rot.multiply(heading, flat), grip=-1.0, elbows_out=HANDS.elbows_out
    )
