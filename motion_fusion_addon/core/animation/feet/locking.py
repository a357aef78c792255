"""Foot locking for a recorded layer: its footprints go onto the ground, and its ends onto their stands.

A footprint is only moved whole, and the offset is eased over the swings, since any change during a contact
would show as skating. Where a foot has no swing to hide a change in, it is given a step.
"""

from dataclasses import replace

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.body import Body
from ..layer import LowerBody
from .footprints import fit_soles
from .footsteps import SCRIPT_MARGIN
from .ground import Ground
from .paths import FootPaths

MOST_MOVED, MOST_TURNED = 0.14, np.radians(25)
"""In legs and radians: how far a footprint is moved to meet a stand. Past that, the foot steps."""
FLAT = np.cos(np.radians(15))
"""The least upward share of the normal of a sole that stands flat."""
SLIGHTEST = 0.008
"""Metres: a sole that is this near to its stand is eased onto it without a step."""
HIGHEST_GROUND = 0.25
"""In legs from the floor under the pelvis. A foot under a seat is not lifted onto it."""
STEP_HEIGHTS = (0.03, 0.07)
"""In legs, for the shortest step, and for one of `LONG_STEP` legs."""
LONG_STEP = 0.4
STEP_TRAVEL = (0.12, 0.88)
"""The shares of a step between which its foot is clear of the ground, and moves along it."""
WHOLE_FOOT = 0.75
"""Of a fade: how long a step takes where only one foot needs one."""


def lock_feet(
    legs: LowerBody, below: FootPaths, level: Floats, body: Body, ground: Ground, fps: float
) -> FootPaths:
    """A layer's feet, joined to those `below` it on the same frames, over a floor of heights `level`."""
    count, settle = len(level), round(SCRIPT_MARGIN * fps) + 1
    rows = (min(settle, count - 1), max(count - 1 - settle, 0))
    stands = [below[row : row + 1] if fade else None for row, fade in zip(rows, legs.fades, strict=True)]
    feet = legs.feet if legs.floor is None else _with_prints_moved(legs, stands, level, body, ground)
    forward = np.arange(count)
    # The feet below change stands in the middle, which a long fade reaches: each end holds its own stand.
    held = (np.minimum(forward, rows[0]), np.maximum(forward, rows[1]))
    for stand, fade, frames, own in zip(stands, legs.fades, (forward, forward[::-1]), held, strict=True):
        if stand is not None:
            feet = _stepped(feet, below[own], stand, frames / fade, body, entering=frames[0] == 0)
    return feet


def _with_prints_moved(
    legs: LowerBody, stands: list[FootPaths | None], level: Floats, body: Body, ground: Ground
) -> FootPaths:
    feet, frames, floor = legs.feet, np.arange(len(level)), legs.floor or 0.0
    place, base = feet.place.copy(), feet.base.copy()
    for side in (0, 1):
        contacts = curves.runs(feet.swing_weight[:, side] == 0)
        shifts, turns = np.zeros((len(level), 3)), np.zeros((len(level), 3))
        shifts[:, 2] = level - floor
        for start, end in contacts:
            ends = [(0, stands[0])] * (start == 0) + [(-1, stands[1])] * (end == len(level))
            moves = (_onto_stand(feet, row, stand, side, body) for row, stand in ends if stand is not None)
            middle = (start + end) // 2
            pivot, to, turn = next(filter(None, moves), None) or _onto_ground(
                feet.place[middle, side] * (1, 1, 0) + floor * rot.Z,
                feet.base[middle, side],
                level[middle],
                body,
                ground,
            )
            own = feet.place[start:end, side]
            shifts[start:end], turns[start:end] = (
                to + rot.rotate(turn, own - pivot) - own,
                rot.to_rotvec(turn),
            )
        for start, end in curves.runs(feet.swing_weight[:, side] > 0) if contacts else ():
            before, after = start - 1 if start else end, end if end < len(level) else start - 1
            share = curves.ramp(frames[start:end], start - 1, end)
            for values in (shifts, turns):
                values[start:end] = values[before] + np.outer(share, values[after] - values[before])
        place[:, side] += shifts
        base[:, side] = rot.multiply(rot.from_rotvec(turns), base[:, side])
    return replace(feet, place=place, base=base)


def _onto_stand(
    feet: FootPaths, row: int, stand: FootPaths, side: int, body: Body
) -> tuple[Floats, Floats, Floats] | None:
    """A pivot, where it goes and the turn about it that put a flat foot on a stand, if that is near."""
    place, base = feet.place[row, side], feet.base[row, side]
    turn = rot.multiply(stand.base[0, side], rot.about(rot.Z, -rot.heading_of(base)))
    near = rot.norm((stand.place[0, side] - place)[:2]) < MOST_MOVED * body.leg_length
    if not near or rot.rotate(base, rot.Z)[2] < FLAT or abs(rot.yaw_of(turn)) > MOST_TURNED:
        return None
    lowest = _soles(feet[row:][:1], body)[0, side, :, 2].min()
    return np.append(place[:2], lowest), stand.place[0, side], turn


def _onto_ground(
    pivot: Floats, base: Floats, level: float, body: Body, ground: Ground
) -> tuple[Floats, Floats, Floats]:
    """The same that put a print of a level floor on the ground."""
    to = np.append(pivot[:2], level)
    found = fit_soles(ground, body, to[None], rot.heading_of(base[None]))
    if abs(found.place[0, 2] - level) > HIGHEST_GROUND * body.leg_length:
        return pivot, to, rot.IDENTITY
    return pivot, found.place[0], rot.between(rot.Z, found.normal[0])


def _stepped(
    feet: FootPaths, below: FootPaths, stand: FootPaths, progress: Floats, body: Body, entering: bool
) -> FootPaths:
    """Mix feet with those below, as `progress` (frames,) goes from 0 at the layer's end to 1 inside it."""
    fading = progress <= 1
    apart = (_soles(feet[fading], body) - _soles(stand, body))[..., :2]
    edge = 0 if entering else -1
    gaps = rot.norm(apart).max(2)
    planted = feet.swing_weight[fading] == 0
    steps = np.where(planted, gaps, 0).max(0) > SLIGHTEST
    # A planted foot that the recording lifts from its stand, or sets down on it, needs no step of ours.
    on_stand = planted[edge] & (gaps[edge] <= 2 * SLIGHTEST)
    steps = (steps | ~planted[edge]) & ~on_stand
    first = int(np.argmax(gaps[edge] + body.leg_length * ~planted[0]))
    shares = np.column_stack([progress, progress])
    if steps.all():
        inner = first if not entering else 1 - first
        shares = 2 * shares - (np.arange(2) == inner)
    else:
        shares = np.where(steps, shares / WHOLE_FOOT, shares)
    for side in np.flatnonzero(on_stand):
        held = np.logical_and.accumulate(planted[:: 1 if entering else -1, side]).mean()
        shares[:, side] = progress / max(held, 1 / len(planted))
    shares = shares.clip(0, 1)
    weight = np.where(steps, curves.ramp(shares, *STEP_TRAVEL), curves.ease(shares))
    arch = np.sin(np.pi * shares) * steps * (shares < 1)
    columns = {name: curves.mix(getattr(below, name), values, weight) for name, values in vars(feet).items()}
    mixed = FootPaths(**columns | {"base": rot.slerp(below.base, feet.base, weight)})
    heights = body.leg_length * np.interp(gaps.max(0) / body.leg_length, [0, LONG_STEP], STEP_HEIGHTS)
    lowest = np.maximum(_soles(mixed, body)[..., 2].min(2) - stand.place[..., 2], 0)
    mixed.place[..., 2] += curves.soft_max(heights * arch - lowest, 0, heights * arch / 2)
    mixed.swing_weight[:] = np.maximum(mixed.swing_weight, arch**2)
    return mixed


def _soles(feet: FootPaths, body: Body) -> Floats:
    """(frames, 2, 2, 3), each sole's heel and ball."""
    points = np.stack([body.heel, body.ball], 1) * (1, 1, 0)
    return feet.place[:, :, None] + rot.rotate(feet.base[:, :, None], points)
