"""Foot locking for matched motion: each contact becomes a footprint on the ground, on which the foot rolls.

The correction is spread over the swings as a spline, so a foot leaves and lands at rest. A foot is handed
over to and from the walk below while both have it planted, on the walk's own footprint.
"""

from dataclasses import dataclass

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats
from ....skeleton.body import ADULT_LEG, Body
from ....skeleton.joints import SIDES
from ...feet.footprints import SEARCH, flat_foot_rotation
from ...feet.ground import Ground
from ...feet.paths import FootPaths
from ..cycles.stride import CLEARANCE
from .imprinting import Imprints, imprints_of
from .placing import PlayedFeet

MOST_SHIFT, MOST_TWIST = 0.28, np.radians(50)
"""In legs and radians: how far a planted foot may be from where it is played, at a strain of 1."""
CLEARING_SECONDS, FLYING_CLEARING_SECONDS = 0.14, 0.04
"""In which a sole gains its least height, and loses it again: beside a planted foot, and in a flight."""
MOST_HEEL_RISE, HEEL_RISING, HEEL_SMOOTHING = np.radians(15), np.radians(12), 0.02
"""What a trailing heel adds to keep its knee as played; the pitch over which that sets in; its sigma in s."""
HAND_OVER_SECONDS, ROLL_FADE = 1.0, 0.25
"""Within which each foot has to be handed over, and in which it then loses the other's pitch."""
PLANTED_TRUST, SWING_TRUST, SWING_RESPONSE = 1e6, 1e-3, 0.05
"""The spline's weights on keeping a correction in a contact and in a swing, and its stiffness in seconds."""
PASSING_GAP, ABREAST, PASSING_SMOOTHING = 0.85, (0.5, 0.25), 0.05
"""Foot widths between passing ankles; the legs apart within which they pass; and a detour's sigma in s."""
LEVEL_GROUND, GROUND_SMOOTHING = 0.002, 0.03
"""Metres within which ground is level, and the sigma in seconds on the rise of a swing over any other."""


@dataclass(frozen=True, eq=False)
class _Foot:
    """One foot's columns of `FootPaths`, and its `flaws` (frames,), as `plant` gives them."""

    place: Floats
    base: Floats
    pitch: Floats
    own: Bools
    flaws: Floats


def plant(
    played: PlayedFeet,
    below: FootPaths,
    ends: tuple[bool, bool],
    level: Floats,
    body: Body,
    ground: Ground,
    fps: float,
) -> tuple[FootPaths, Floats]:
    """The feet over a floor of heights `level`, and (frames,) their flaws: the strain that a frame is to
    blame for, infinite where a foot has no foothold or can't be handed over.

    `ends` says whether they come from the feet `below` at the start, and go back to them at the end.
    """
    feet = [_planted(played, below, side, ends, level, body, ground, fps) for side in (0, 1)]
    place, base, pitch, own, flaws = (
        np.stack(pair, 1) for pair in zip(*(vars(foot).values() for foot in feet), strict=True)
    )
    weight = curves.fades(len(level), *(HAND_OVER_SECONDS * fps / 2 * end for end in ends))
    return FootPaths(
        place=np.where(own[..., None], place, below.place),
        base=np.where(own[..., None], base, below.base),
        pitch=np.where(own, pitch, below.pitch),
        flex=np.where(own, played.flex, below.flex),
        swing_weight=np.where(own, np.sin(np.pi * played.share) ** 2, below.swing_weight),
        min_bend=curves.mix(below.min_bend, played.min_bend, weight),
        pinned=below.pinned * ~own,
        swivel=curves.mix(below.swivel, played.swivel, weight),
        toes=below.toes * ~own,
    ), flaws.max(1)


def keep_apart(feet: FootPaths, facing: Floats, body: Body, fps: float) -> None:
    """Swing a foot round the other, where locking has brought the two too close as they pass."""
    ankles = feet.ankles(body)
    ahead, gap, _ = rot.rotate(rot.about(rot.Z, -facing), ankles[:, 0] - ankles[:, 1]).T
    abreast = curves.ramp(np.abs(ahead) / body.leg_length, *ABREAST)
    short = np.maximum(PASSING_GAP * body.foot_width - gap, 0) * abreast
    shares = feet.swing_weight / np.maximum(feet.swing_weight.sum(1, keepdims=True), 0.5)
    aside = curves.envelope(short, PASSING_SMOOTHING * fps, hold=1)[:, None] * shares * SIDES
    feet.place[:] += aside[..., None] * rot.ahead(facing + np.pi / 2)[:, None]


def _planted(
    played: PlayedFeet,
    below: FootPaths,
    side: int,
    ends: tuple[bool, bool],
    level: Floats,
    body: Body,
    ground: Ground,
    fps: float,
) -> _Foot:
    foot, walked = played[:, side], below[:, side]
    count, frames, leg = len(level), np.arange(len(level)), body.leg_length
    down = foot.contacts
    joins = [
        _hand_over(foot, walked, order, fps) if end else None
        for end, order in zip(ends, (1, -1), strict=True)
    ]
    first, last = joins[0] or 0, count - 1 if joins[1] is None else joins[1]
    own, flawed = (frames >= first) & (frames <= last), np.zeros(count, bool)
    flawed[[0, -1]] = [end and join is None for end, join in zip(ends, joins, strict=True)]
    if first >= last or not down.any():
        return _Foot(walked.place, walked.base, walked.pitch, own, np.full(count, np.inf))

    prints, pitch = imprints_of(foot, side, level, body, ground, fps), foot.pitch.copy()
    handed_over = [join for join in joins if join is not None]
    for join in handed_over:
        prints.move(join, walked.place[join], walked.base[join])
        pitch += (walked.pitch[join] - pitch[join]) * curves.ramp(np.abs(frames - join), ROLL_FADE * fps, 0)
    locked, locked_yaw, normal = prints.by_frame()

    shift = np.column_stack([(locked - foot.place)[:, :2], locked_yaw - foot.yaw])
    flaws = _flaws(prints, shift / (MOST_SHIFT * leg, MOST_SHIFT * leg, MOST_TWIST), own & down, handed_over)
    if joins[0] is not None:
        flawed[first] |= rot.norm(locked[first] - walked.place[first]) > LEVEL_GROUND
    held = np.column_stack([np.interp(frames, frames[down], column[down]) for column in shift.T])
    trust = np.where(down, PLANTED_TRUST, SWING_TRUST)
    shift = np.column_stack([curves.fair(column, trust, SWING_RESPONSE * fps) for column in held.T])
    place = np.where(down[:, None], locked, foot.place + shift * (1, 1, 0))
    yaw = np.where(down, locked_yaw, foot.yaw + shift[:, 2])

    place[:, 2], normal = _between_prints(place, normal, down, level)
    base = flat_foot_rotation(yaw, normal)
    if np.ptp(place[:, 2]) > LEVEL_GROUND:
        sole = np.array([body.heel[side], body.tip[side]]) * (1, 1, 0)
        place[:, 2] += _humps(place[:, None] + rot.rotate(base[:, None], sole), down, body, ground, fps)
    place[:, 2] += _lift(foot, played.contacts.any(1), leg, fps)
    rise = _heel_rise(foot, place - np.outer(level, rot.Z), float(rot.norm(body.ball[side])), fps)
    pitch[own] += rise[own] * curves.fades(last + 1 - first, *(ROLL_FADE * fps * end for end in ends))
    roll = rot.about(rot.X, foot.roll * np.sin(np.pi * foot.share) ** 2)
    return _Foot(place, rot.multiply(base, roll), pitch, own, np.where(flawed, np.inf, flaws))


def _flaws(prints: Imprints, strain: Floats, planted: Bools, joins: list[int]) -> Floats:
    """(frames,), the most `strain` (frames, 3) of each contact, on the frames on which it builds up.

    So a last step that slides is blamed, and not the whole of the stand that follows it.
    """
    contact, frames = prints.contact, np.arange(len(planted))
    strained = planted * np.maximum(rot.norm(strain[:, :2]), np.abs(strain[:, 2]))
    growth = np.append(0, rot.norm(np.diff(strain, axis=0)) * planted[1:] * planted[:-1])
    blamed = growth >= np.maximum.reduceat(growth, prints.landings)[contact] / 2
    for join in joins:
        blamed = np.where(contact == contact[join], frames == join, blamed)
    flaws = np.maximum.reduceat(strained, prints.landings)[contact] * (blamed & planted)
    return np.where(planted & prints.poor[contact], np.inf, flaws)


def _hand_over(foot: PlayedFeet, walked: FootPaths, order: int, fps: float) -> int | None:
    """The frame of the first contact of both, or with `order` -1 the last, on which they are most alike."""
    frames = np.arange(len(foot.pitch))[::order][: round(HAND_OVER_SECONDS * fps)]
    shared = curves.runs((foot.contacts & (walked.swing_weight < 1e-9))[frames])
    if not shared:
        return None
    frames = frames[slice(*shared[0])]
    return int(frames[np.abs(foot.pitch - walked.pitch)[frames].argmin()])


def _between_prints(place: Floats, normal: Floats, down: Bools, level: Floats) -> tuple[Floats, Floats]:
    """The ground's height (frames,) and normal (frames, 3) under a foot, as if it ran from print to print."""
    along = np.cumsum(np.append(0, rot.norm(np.diff(place[:, :2], axis=0))) + 1e-9)
    known, heights = down.copy(), np.where(down, place[:, 2], level)
    known[[0, -1]] = True
    normal = rot.unit(np.column_stack([np.interp(along, along[down], part[down]) for part in normal.T]))
    return np.interp(along, along[known], heights[known]), normal


def _humps(ends: Floats, down: Bools, body: Body, ground: Ground, fps: float) -> Floats:
    """(frames,), how far the ground rises over the heel or the tip (frames, 2, 3) of a swinging foot."""
    humps, ends = np.zeros(len(ends)), ends[~down]
    above = ground.floor_under(ends + SEARCH * body.hip_height / 2 * rot.Z) - ends[..., 2]
    humps[~down] = above.max(1, initial=0)
    return np.maximum(humps, curves.smooth(humps, GROUND_SMOOTHING * fps)) * ~down


def _heel_rise(foot: PlayedFeet, place: Floats, lever: float, fps: float) -> Floats:
    """(frames,), radians by which a foot that is held back at `place` rolls on, to leave its leg as long."""
    rise = np.clip(rot.dot(foot.leg, place - foot.place) / lever, 0, MOST_HEEL_RISE)
    rise *= curves.ramp(foot.pitch, 0, HEEL_RISING)
    last_down = np.maximum.accumulate(np.arange(len(rise)) * foot.contacts)
    return curves.smooth(rise[last_down] * curves.ramp(foot.share, 0.5, 0), HEEL_SMOOTHING * fps)


def _lift(foot: PlayedFeet, supported: Bools, leg: float, fps: float) -> Floats:
    """(frames,), the sole's height over the ground: as played, but clear of it soon after each lift."""
    from scipy.ndimage import distance_transform_edt

    frames, height = np.arange(len(foot.share)), foot.place[:, 2]
    height = height - np.interp(frames, frames[foot.contacts], height[foot.contacts])
    clearing = fps * np.where(supported, CLEARING_SECONDS, FLYING_CLEARING_SECONDS)
    arch = curves.ease(distance_transform_edt(~foot.contacts) / clearing)
    least = CLEARANCE * max(leg, ADULT_LEG) * arch
    return curves.soft_max(height, least, least / 2)
