"""The clothed trunk and limbs of a crowd's people, on the mannequin's build and in fewer points.

Nothing lies under a garment: a limb is one tube that steps out at the hem, and a leg ends just inside a
skirt. So no skin can come through.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ...math.arrays import Bools, Floats
from . import bones, figure
from .bones import HIP_Y, MIRROR
from .figure import trunk_weights
from .loft import (
    LoftedSkin,
    bands,
    beyond,
    joined,
    lid,
    mirrored,
    oval,
    painted,
    resampled,
    rings,
    tube,
    weigh,
)
from .palette import Slot

SQUARENESS = 2.35
WAIST = 104.0
CUFF, NO_SLEEVE, TROUSER_HEM = 88.5, 200.0, 8.5


@dataclass(frozen=True)
class Top:
    """In centimetres: the heights at which the sleeves and the body end, and how loose it is.

    `opening` is the half-width of the front by height. That shows `under`, from its first height up.
    """

    sleeve: float = CUFF
    hem: float = 96.0
    ease: float = 0.0
    opening: tuple[tuple[float, float], ...] = ((146.8, 1.8), (148.6, 4.2), (150.5, 4.6))
    under: Slot = Slot.SKIN
    is_striped: bool = False


@dataclass(frozen=True)
class Bottom:
    """The height at which it ends, the least radius of its legs, and what its skirt is made of, if any."""

    hem: float = TROUSER_HEM
    radius: float = 0.0
    ease: float = 0.0
    skirt: Slot | None = None


TOPS = {
    "long_sleeves": Top(ease=0.15),
    "t_shirt": Top(sleeve=123.0, opening=((141.5, 0.2), (146.8, 3.4), (150.5, 4.4))),
    "sleeveless": Top(sleeve=NO_SLEEVE, opening=((137.5, 2.4), (141.5, 5.6), (146.8, 6.4), (150.5, 5.0))),
    "striped": Top(sleeve=102.0, is_striped=True),
    "jacket": Top(hem=90.0, ease=0.55, opening=((0, 4.0), (111, 2.6), (141.5, 4.6)), under=Slot.TRIM),
    "coat": Top(hem=66.0, ease=0.55, opening=((123, 0.2), (141.5, 4.6)), under=Slot.TRIM),
}
BOTTOMS = {
    "trousers": Bottom(radius=5.3),
    "tight": Bottom(hem=14.0, ease=-0.45),
    "shorts": Bottom(hem=59.0, radius=7.0),
    "skirt": Bottom(hem=56.0, skirt=Slot.BOTTOM),
    "dress": Bottom(hem=56.0, skirt=Slot.TOP),
}

TRUNK = [
    (56, 1.4, 0, 7.2, 19.2),
    (70, 0.9, 0, 8.9, 18.4),
    (82, -0.1, 0, 10.3, 17.8),
    (89, -0.8, 0, 11.3, 17.2),
    (93, -0.7, 0, 11.4, 16.5),
    *figure.SHIRT,
]
TRUNK_LEVELS = (
    72,
    80,
    86,
    92,
    98,
    WAIST,
    111,
    117.5,
    123,
    128,
    133,
    137.5,
    141.5,
    144.5,
    146.8,
    148.6,
    150.5,
)
STRIPES = (WAIST, 117.5, 128, 137.5)
"""The levels at which one starts."""
BARE_LEG = [(6.0, -0.6, HIP_Y, 3.3, 2.9), (15, -0.7, HIP_Y, 3.1, 2.9), (26, -1.0, HIP_Y, 4.4, 4.0)]
BARE_LEG += [(z, x, y, depth - 0.6, width - 0.6) for z, x, y, depth, width in figure.LEG[3:]]
LEG_LEVELS = (6, 16, 27, 37, 45, 50, 55, 66, 75, 81)
ARM_LEVELS = (85, 94, 103, 108, 111.5, 115.5, 125, 134, 140, 143.4, 145.2)
PALM = [figure.PALM[row] for row in (0, 1, 3, 5)] + [(87.5, 0, bones.ARM_Y, 2.0, 1.5)]
DIGIT = [(-0.12, 1.1), (0.44, 1.05), (0.78, 0.95), (1.0, 0.6)]
_HALF_SHOE = [(0.9, 0.0), (1.0, 0.3), (0.8, 0.78), (0.3, 1.0)]
SHOE_OUTLINE = np.array([*_HALF_SHOE, *((-y, z) for y, z in reversed(_HALF_SHOE))])


def skirt_hem(top: Top, bottom: Bottom) -> float | None:
    """Where the cloth that hangs round both legs ends, if any does."""
    return bottom.hem if bottom.skirt is not None else top.hem if top.hem < figure.SEAT[0][0] else None


def trunk(top: Top, bottom: Bottom) -> LoftedSkin:
    """One tube from the neck down to the hem of the top, or of the skirt."""
    skirt = skirt_hem(top, bottom)
    hem = skirt or top.hem
    # Over a skirt, a jacket or a coat ends at its own hem, and any other top at the waist.
    seam = hem if bottom.skirt is None else top.hem if top.under is Slot.TRIM else WAIST
    rows, is_top = _stepped(TRUNK, TRUNK, (hem, *(z for z in TRUNK_LEVELS if z > hem + 1)), seam)
    rows[is_top, 3:] += top.ease
    z = rows[:, 0]
    if top.sleeve == NO_SLEEVE:
        rows[:, 4] -= np.interp(z, (133, 141.5, 144.5, 148.6), (0, 2.4, 2.4, 0))
    # Beside the midline, a skirt's points go wholly with their own leg.
    front = np.where(
        z < 88, 3.4, np.where(z < top.opening[0][0] - 7, 4.6, np.interp(z, *np.transpose(top.opening)))
    )
    first, last = (
        np.arcsin(np.minimum(half / rows[:, 4], 0.9) ** (SQUARENESS / 2))
        for half in (front, np.interp(z, (88, 110, 146, 150), (3.4, 5.5, 5.5, 2.0)))
    )
    left = np.linspace(first, np.pi - last, 8, axis=1)
    angles = np.column_stack([0 * z, left, 0 * z + np.pi, -left[:, ::-1]])
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=-1).round(12)
    sections = rings(rows, np.sign(circle) * np.abs(circle) ** (2 / SQUARENESS))

    slots = np.full((len(z) - 1, angles.shape[1]), Slot.TOP)
    slots[np.isin(z[:-1], STRIPES) & top.is_striped] = Slot.TRIM
    is_open = z[:-1] >= top.opening[0][0]
    slots[is_open, 0] = slots[is_open, -1] = top.under
    slots[~is_top[1:]] = bottom.skirt or Slot.TOP
    part = painted(tube(sections, trunk_weights(sections), Slot.TOP), slots)
    # The lower lid's quads run from front to back, so that a stride does not fold them.
    floor, quads = lid(np.roll(np.arange(angles.shape[1]), 4)[::-1]), part.quads.copy()
    quads[slots.size : slots.size + len(floor)] = floor
    return replace(part, quads=quads)


def legs(bottom: Bottom, skirt: float | None) -> LoftedSkin:
    """Both, joined by the seat of the trousers unless a skirt or a coat hangs down to `skirt`."""
    levels = LEG_LEVELS if skirt is None else (*(z for z in LEG_LEVELS if z < skirt), skirt + 3)
    cloth = np.array(figure.LEG)
    cloth[:, 3:] = np.maximum(cloth[:, 3:] + bottom.ease, (bottom.radius, 0.92 * bottom.radius))
    rows, covered = _stepped(BARE_LEG, cloth, levels, bottom.hem if bottom.skirt is None else np.inf)
    if skirt is not None:
        rows[-1, 3:] *= 0.85
    # A leg's ring starts at the front, runs round the outside, and returns along the crotch.
    angles = np.radians([*np.linspace(-22, 202, 9), 236, 270, 304])
    leg = rings(rows, np.column_stack([np.cos(angles), np.sin(angles)]))
    slots = np.repeat(np.where(covered[1:], Slot.BOTTOM, Slot.SKIN)[:, None], len(angles), axis=1)
    if skirt is not None:
        left = painted(tube(leg, trunk_weights(leg), Slot.SKIN), slots)
        return joined([left, mirrored(left)])

    seat = rings([*figure.SEAT[:3], figure.SEAT[4]], oval(16, SQUARENESS))
    points = np.concatenate([np.reshape(part, (-1, 3)) for part in (seat, figure.CROTCH, leg, leg * MIRROR)])
    seat_loops = np.arange(seat.size // 3).reshape(seat.shape[:2])
    crotch = seat_loops.size + np.arange(len(figure.CROTCH))
    loops = crotch[-1] + 1 + np.arange(leg.size // 3).reshape(leg.shape[:2])
    one = np.vstack([loops, [*seat_loops[0, :9], *crotch]])
    other = np.vstack([loops + loops.size, [*seat_loops[0, -np.arange(9)], *crotch]])[:, ::-1]
    lids = [lid(seat_loops[-1]), lid(one[0, ::-1]), lid(other[0, ::-1])]
    quads = np.concatenate([bands(one), bands(other), bands(seat_loops), *lids])
    materials = np.full(len(quads), Slot.BOTTOM)
    materials[: slots.size] = materials[loops.size : loops.size + slots.size] = slots.ravel()
    return LoftedSkin(points, trunk_weights(points), quads, materials)


def arm(top: Top) -> LoftedSkin:
    """The left one, down to the wrist."""
    bare, cloth = np.array(figure.ARM), np.array(figure.ARM)
    bare[:, 3:] -= 0.4
    cloth[:, 3:] += 0.15 + 0.7 * top.ease
    cloth[-2:, 3:] = bare[-2:, 3:] + 0.4
    rows, covered = _stepped(bare, cloth, ARM_LEVELS, top.sleeve)
    rows[0, 3:] = 2.2, 1.7
    sections = rings(rows, oval(8))
    x, _, z = np.moveaxis(sections, -1, 0)
    shares = [
        ("forearm.L", beyond(z, bones.WRIST_Z, 2.5)),
        ("upper_arm.L", beyond(z, bones.ELBOW_Z, 4 + 0.2 * x)),
    ]
    slots = np.repeat(np.where(covered[1:], Slot.TOP, Slot.SKIN)[:, None], 8, axis=1)
    return painted(tube(sections, weigh("hand.L", shares), Slot.TOP), slots)


def hand() -> LoftedSkin:
    """The left one, with its fingers."""
    sections = rings(PALM, oval(8, 2.8))
    wrist = beyond(sections[..., 2], bones.WRIST_Z, 2.5)
    palm = tube(sections, weigh("hand.L", [("forearm.L", wrist)]), Slot.SKIN)
    return joined([palm, *(figure.digit(name, DIGIT) for name in bones.DIGITS)])


def shoe() -> LoftedSkin:
    """The left one."""
    sections = np.roll(rings(figure.SHOE, SHOE_OUTLINE), 1, axis=-1)
    toe = beyond(sections[..., 0], bones.BALL_X, 1.0 + 0.5 * sections[..., 2])
    return tube(sections, weigh("foot.L", [("toe.L", toe)]), Slot.SHOES)


def _stepped(
    under: ArrayLike, over: ArrayLike, levels: tuple[float, ...], hem: float
) -> tuple[Floats, Bools]:
    """Rows of one table up to a hem and of another from there on, and which are the latter."""
    if hem <= levels[0]:
        return resampled(over, levels), np.ones(len(levels), bool)
    if hem >= levels[-1]:
        return resampled(under, levels), np.zeros(len(levels), bool)
    below = resampled(under, [*(z for z in levels if z < hem - 3), hem + 0.05])
    above = resampled(over, [hem, *(z for z in levels if z > hem + 3)])
    below[-1, 3:] = np.minimum(below[-1, 3:], above[0, 3:] - 0.2)
    return np.concatenate([below, above]), np.repeat([False, True], [len(below), len(above)])
