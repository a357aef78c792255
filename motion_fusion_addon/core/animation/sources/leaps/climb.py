"""Climb onto a ledge: hands on its top, a spring, one foot up beside the hands, then the other."""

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

HANDS_ON, SPRING, MOUNTED, FIRST_FOOT, HANDS_OFF, SECOND_FOOT, CLOSED = 0.55, 0.7, 1.14, 1.48, 1.58, 2.2, 2.68
"""The moments of a climb, in seconds."""
HANGING = np.radians(50)
"""The pitch of a foot that hangs."""


def climb(site: LeapSite, body: Body, surface: Surface, lead: int) -> Leap:
    """The paths of a climb in which foot `lead` goes up first."""
    hip, rise, edge, tall = body.hip_height, site.rise, site.edge, standing_height(body)
    time = site.time * LEAP_SECONDS[Mode.CLIMB] / site.time[-1]
    mount = max(rise + 0.49 * hip, 0.93 * hip)
    back = edge - 0.33 * hip
    distance = {0.1: 0, SPRING: min(0, back), MOUNTED: back + 0.03 * hip, FIRST_FOOT: back + 0.1 * hip}
    distance |= {SECOND_FOOT: edge + 0.16 * hip, CLOSED + 0.1: site.length}
    dip = hip * float(np.interp(rise / hip, [0.8, 1.2], [0.82, 0.9]))
    height = {0.1: tall, SPRING: dip, MOUNTED: mount, FIRST_FOOT: mount + 0.02 * hip}
    height |= {SECOND_FOOT: rise + 0.9 * hip, CLOSED + 0.1: rise + tall}
    pelvis = np.column_stack([monotone_curve(time, distance), monotone_curve(time, height)])

    ankle = -body.heel[:, 2].mean() * np.cos(HANGING) + 0.8 * body.tip[:, 0].mean() * np.sin(HANGING)
    slack = pelvis[:, 1] - 0.95 * body.leg_length - ankle
    hanging = np.maximum(slack, 0) * curves.ramp(time, SPRING, SPRING + 0.05)
    first, second = _first_foot(time, site, body, hanging), _second_foot(time, site, body, hanging)
    feet, pitch, swing_weight = (
        np.stack(pair[:: 1 - 2 * lead], 1) for pair in zip(first, second, strict=True)
    )
    cues = (SPRING + 0.2) * site.time[-1] / time[-1], FIRST_FOOT * site.time[-1] / time[-1]
    grasps = tuple(_hand(time, site, body, surface, side) for side in (0, 1))
    return Leap(pelvis, feet, pitch, swing_weight, cues, _lean(time, site, body, pelvis[:, 1]), grasps)


def _first_foot(time: Floats, site: LeapSite, body: Body, hanging: Floats) -> tuple[Floats, Floats, Floats]:
    """It is tucked up, set down outside the hand, and drawn in beside the other foot at the end."""
    hip, rise = body.hip_height, site.rise
    wide, closing = 0.2 * hip, SECOND_FOOT + 0.1
    leave = float(np.interp(rise / hip, [0.4, 0.8], [SPRING + 0.05, MOUNTED - 0.16]))
    over = (leave + 2 * FIRST_FOOT) / 3
    tuck = curves.ramp(time, leave, over)
    height = curves.mix(hanging, rise + 0.05 * hip * curves.ramp(time, FIRST_FOOT, FIRST_FOOT - 0.1), tuck)
    step = np.clip((time - closing) / (CLOSED - closing), 0, 1)
    height += 0.05 * hip * np.sin(np.pi * step)
    airborne = curves.ramp(height, 0.01, 0.12 * hip)
    inside = site.edge + 0.04 * hip
    distance = monotone_curve(
        time, {leave: 0, over - 0.12: -0.06 * hip, FIRST_FOOT: inside, closing: inside, CLOSED: site.length}
    )
    outward = monotone_curve(time, {leave: 0, over: wide, closing: wide, CLOSED: 0})
    pitch = monotone_curve(
        time,
        {SPRING - 0.1: 0, SPRING + 0.2: HANGING, over - 0.1: HANGING, FIRST_FOOT: 0.15, SECOND_FOOT - 0.4: 0},
    )
    pitch += 0.3 * curves.window(time, closing, closing + 0.05, 0.22)
    swing_weight = np.where(
        time < FIRST_FOOT, airborne * curves.ramp(time, FIRST_FOOT, over), np.sin(np.pi * step) ** 2
    )
    return np.column_stack([distance * airborne, outward * airborne, height]), pitch, swing_weight


def _second_foot(time: Floats, site: LeapSite, body: Body, hanging: Floats) -> tuple[Floats, Floats, Floats]:
    """It trails until the weight is on the first foot, and then steps through to the stand."""
    hip, over = body.hip_height, SECOND_FOOT - 0.32
    top = site.rise + 0.06 * hip * curves.ramp(time, SECOND_FOOT, SECOND_FOOT - 0.12)
    height = curves.mix(hanging, top, curves.ramp(time, FIRST_FOOT - 0.04, over - 0.06))
    airborne = curves.ramp(height, 0.01, 0.2 * hip)
    distance = monotone_curve(
        time, {SPRING: 0, FIRST_FOOT: -0.16 * hip, over - 0.14: -0.14 * hip, SECOND_FOOT: site.length}
    )
    pitch = monotone_curve(
        time, {SPRING - 0.1: 0, SPRING + 0.2: HANGING, over - 0.1: HANGING, SECOND_FOOT: 0}
    )
    swing_weight = airborne * curves.ramp(time, SECOND_FOOT, over)
    return np.column_stack([distance * airborne, 0 * time, height]), pitch, swing_weight


def _lean(time: Floats, site: LeapSite, body: Body, pelvis: Floats) -> Floats:
    """The trunk's pitch that holds the shoulders a nearly straight arm above the ledge."""
    trunk = body.rest[SHOULDERS, 2].mean() - body.hip_height
    above = (site.top + 0.9 * body.arm_length - pelvis) / trunk
    propped = np.arccos(np.clip(above, np.cos(np.radians(80)), np.cos(np.radians(12))))
    at_release = float(np.interp(HANDS_OFF, time, propped))
    rising = monotone_curve(time, {HANDS_OFF - 0.1: at_release, SECOND_FOOT: 0.45, time[-1]: 0.02})
    lean = np.where(time < HANDS_OFF - 0.1, propped * curves.ramp(time, 0.0, HANDS_ON), rising)
    return curves.smooth(lean, 0.05 / (time[1] - time[0]))


def _hand(time: Floats, site: LeapSite, body: Body, surface: Surface, side: int) -> Grasp:
    """The palm lies flat on the top. It comes down onto it from above, and is lifted off it."""
    hip, sign = body.hip_height, SIDES[side]
    heading = rot.about(rot.Z, np.arctan2(site.direction[1], site.direction[0]))
    flat = rot.multiply(rot.about(rot.X, sign * np.pi / 2), rot.about(rot.Y, -np.pi / 2))
    beside = 0.9 * body.rest[SHOULDERS[side], 1]
    spot = site.origin + rot.rotate(heading, np.array([site.edge + 0.5 * body.hand_length, beside, site.top]))
    ground = surface.floor_under(spot[None] + 0.1 * hip * rot.Z)[0]
    spot[2] = (ground if ground > spot[2] - 0.1 * hip else spot[2]) + 0.003
    above = monotone_curve(time, {0.35: 0.12 * hip, HANDS_ON: 0, HANDS_OFF: 0, SECOND_FOOT: 0.6 * hip})
    short = monotone_curve(time, {0.22: 0.3 * hip, HANDS_ON: 0, HANDS_OFF: 0, SECOND_FOOT: -0.2 * hip})
    weight = curves.ramp(time, 0.0, HANDS_ON - 0.15) * curves.ramp(time, SECOND_FOOT, HANDS_OFF)
    palm = spot + np.outer(above, rot.Z) - np.outer(short, site.direction)
    return Grasp(side, site.frames, palm, weight, rot.multiply(heading, flat), -1.0, np.radians(40))
