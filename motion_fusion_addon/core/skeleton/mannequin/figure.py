"""The mannequin's skin in the reference pose, in centimetres.

Each table lists cross-sections from the bottom up: z, centre x, centre y, radius x, radius y.
Parts overlap where clothes would have a seam, so that no joint has to stretch a fold.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cache

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from . import bones
from .bones import ARM_Y, HIP_Y, MIRROR
from .loft import LoftedSkin, bands, beyond, joined, lid, mirrored, oval, rings, smoothed, tube, weigh


class Material(IntEnum):
    """What a face is made of. Only the shirt differs between characters."""

    SHIRT = 0
    TROUSERS = 1
    SKIN = 2
    SHOES = 3
    HAIR = 4


SHIRT = [
    (97.5, 0.1, 0, 10.9, 15.3),
    (104, 0.5, 0, 10.0, 14.0),
    (111, 0.8, 0, 9.9, 13.6),
    (120, 1.0, 0, 10.9, 14.8),
    (129, 1.0, 0, 12.0, 16.2),
    (136, 0.4, 0, 11.3, 18.0),
    (141.5, -0.3, 0, 9.2, 21.8),
    (145.6, -0.7, 0, 7.0, 20.4),
    (148.4, -1.2, 0, 6.0, 9.0),
    (150.5, -1.1, 0, 5.2, 5.3),
]
SEAT = [
    (86, -0.8, 0, 9.9, 16.6),
    (89, -1.0, 0, 10.8, 16.4),
    (92.5, -0.8, 0, 10.9, 15.9),
    (96, -0.2, 0, 10.3, 15.0),
    (99, 0.2, 0, 9.7, 14.0),
    (103, 0.5, 0, 8.2, 12.0),
]
LEG = [
    (8.5, -0.4, HIP_Y, 4.5, 4.0),
    (16, -0.5, HIP_Y, 4.6, 4.2),
    (27, -0.9, HIP_Y, 5.4, 5.0),
    (37, -1.3, HIP_Y, 6.2, 5.6),
    (45, -0.2, HIP_Y, 5.7, 5.3),
    (50, 0.5, HIP_Y, 5.9, 5.5),
    (55, 0.5, HIP_Y, 6.0, 5.6),
    (64, 0.6, HIP_Y, 7.4, 6.8),
    (74, 0.4, HIP_Y, 8.5, 7.6),
    (81, -0.1, HIP_Y, 9.0, 7.9),
]
ARM = [
    (87, 0, ARM_Y, 2.9, 2.5),
    (94, 0, ARM_Y, 3.2, 2.8),
    (103, 0, ARM_Y, 4.3, 3.9),
    (108, -0.1, ARM_Y, 4.1, 3.9),
    (111.5, -0.3, ARM_Y, 3.9, 3.7),
    (115, 0, ARM_Y, 4.1, 3.8),
    (124, 0.1, ARM_Y, 5.0, 4.3),
    (133, 0, ARM_Y, 5.2, 4.6),
    (139.5, -0.1, ARM_Y - 0.4, 5.9, 5.2),
    (143.9, -0.3, ARM_Y - 0.9, 4.6, 4.2),
    (145.2, -0.5, ARM_Y - 1.4, 1.6, 1.5),
]
PALM = [
    (75.0, 0.1, ARM_Y - 0.2, 3.6, 0.8),
    (76.2, 0.1, ARM_Y - 0.1, 4.2, 1.3),
    (79, 0.2, ARM_Y, 4.2, 1.5),
    (82, 0.2, ARM_Y + 0.1, 3.8, 1.6),
    (84, 0, ARM_Y + 0.1, 2.9, 1.7),
    (86, 0, ARM_Y, 2.3, 1.8),
    (89, 0, ARM_Y, 2.2, 1.8),
]
NECK = [(146, -1.2, 0, 5.0, 5.2), (150, -0.9, 0, 4.7, 4.7), (154, -0.3, 0, 4.6, 4.4), (160, 0, 0, 5.0, 4.8)]
HEAD = [
    (151.8, 6.0, 0, 1.4, 1.3),
    (152.4, 4.8, 0, 4.6, 4.0),
    (155.5, 2.4, 0, 7.8, 6.7),
    (160.5, 1.2, 0, 9.2, 7.7),
    (165.5, 0.6, 0, 9.8, 8.1),
    (170.3, 0.4, 0, 8.5, 7.1),
    (173.5, 0.2, 0, 4.6, 3.9),
    (174, 0.2, 0, 1.0, 0.8),
]
HAIRLINE = [(0, 168.8), (40, 168.4), (65, 165.5), (95, 162.0), (130, 158.2), (180, 157.0)]
"""Degrees round from the brow, and the height at which the hair starts there."""
HAIR_DEPTH = 1.0
NOSE = [(159, 10, 0, 0.6, 0.6), (159.5, 10, 0, 1.4, 1.2), (160.6, 10, 0, 1.4, 1.1), (163, 9.8, 0, 0.5, 0.5)]
EYE = [
    (163.6 - 1.2 * np.cos(a), 9.3, 3.2, 0.7 * np.sin(a), 0.9 * np.sin(a)) for a in np.linspace(0.3, 2.84, 5)
]
# The shoe runs from heel to tip: x, centre y, floor, half-width, height.
SHOE = [
    (bones.HEEL_X, HIP_Y, 0, 1.5, 4.5),
    (-5.2, HIP_Y, 0, 3.3, 9.0),
    (-1, HIP_Y, 0, 3.9, 10.0),
    (4, HIP_Y, 0, 4.0, 9.2),
    (9.5, HIP_Y + 0.1, 0, 4.6, 5.8),
    (14, HIP_Y + 0.1, 0, 4.9, 4.6),
    (19.3, HIP_Y - 0.2, 0, 3.8, 3.9),
    (bones.TIP_X, HIP_Y - 0.4, 0, 1.5, 2.0),
]
_HALF_SHOE = [(0.35, 0.0), (0.95, 0.0), (1.0, 0.14), (0.96, 0.5), (0.72, 0.85), (0.27, 1.0)]
SHOE_OUTLINE = np.array([*_HALF_SHOE, *((-y, z) for y, z in reversed(_HALF_SHOE))])
DIGIT = [(-0.15, 1.0), (0.15, 1.05), (0.44, 1.0), (0.74, 0.92), (0.94, 0.8), (1.0, 0.35)]
"""Along a digit, as a share of its length, and its radius there, as a share of the greatest."""
CROTCH = [(-5.0, 0.0, 83.6), (0.0, 0.0, 82.6), (4.6, 0.0, 83.6)]


def trunk_weights(points: Floats) -> Floats:
    """One field for the shirt and the trousers, so that they never cut through each other."""
    x, y, z = np.moveaxis(points, -1, 0)
    # The thigh takes over along the groin in front, and lower down behind, so the seat keeps its shape.
    fold = bones.HIP_Z - 6.0 + 0.3 * x + 0.22 * np.abs(y)
    thigh = 1 - beyond(z, fold, 8.0)
    left = beyond(y, 0, 1.5)
    knee = 1 - beyond(z, bones.KNEE_Z, 5.5 - 0.2 * x.clip(-6, 6))
    collar = beyond(z, 135, 7) * beyond(np.abs(y), 10, 7)
    sleeve = 0.6 * beyond(z, 134, 5) * beyond(np.abs(y), 20, 3)
    return weigh(
        "hips",
        [
            ("spine", beyond(z, bones.SPINE_Z + 2, 6)),
            ("chest", beyond(z, bones.CHEST_Z, 8)),
            ("upper_chest", beyond(z, bones.UPPER_CHEST_Z - 1, 8)),
            ("shoulder.L", collar * (y > 0)),
            ("shoulder.R", collar * (y < 0)),
            ("upper_arm.L", sleeve * (y > 0)),
            ("upper_arm.R", sleeve * (y < 0)),
            ("thigh.L", thigh * left / np.maximum(1 - thigh * (1 - left), 1e-9)),
            ("thigh.R", thigh * (1 - left)),
            ("shin.L", knee * (y > 0)),
            ("shin.R", knee * (y < 0)),
        ],
    )


def _shirt() -> LoftedSkin:
    hem = (97.4, 0.1, 0, 9.6, 14.0)
    sections = rings([hem, (97.3, *SHIRT[0][1:]), *smoothed(SHIRT)], oval(24, 2.35))
    return tube(sections, trunk_weights(sections), Material.SHIRT)


def _trousers() -> LoftedSkin:
    """One surface: the seat's lowest ring and a seam through the crotch part into the two legs."""
    seat = rings(SEAT, oval(24, 2.35))
    # A leg's ring starts at the front, runs round the outside, and returns along the crotch.
    angles = np.radians([*np.linspace(-22, 202, 13), 236, 270, 304])
    leg = rings([(8.6, -0.4, HIP_Y, 2, 2), *smoothed(LEG)], np.column_stack([np.cos(angles), np.sin(angles)]))
    points = np.concatenate([part.reshape(-1, 3) for part in (seat, np.array(CROTCH), leg, leg * MIRROR)])

    seat_loops = np.arange(seat.size // 3).reshape(seat.shape[:2])
    crotch = seat_loops.size + np.arange(len(CROTCH))
    leg_loops = crotch[-1] + 1 + np.arange(leg.size // 3).reshape(leg.shape[:2])
    left = np.vstack([leg_loops, [*seat_loops[0, :13], *crotch]])
    right = np.vstack([leg_loops + leg_loops.size, [*seat_loops[0, -np.arange(13)], *crotch]])[:, ::-1]
    lids = [lid(seat_loops[-1]), lid(left[0, ::-1]), lid(right[0, ::-1])]
    quads = np.concatenate([bands(seat_loops), bands(left), bands(right), *lids])
    return LoftedSkin(points, trunk_weights(points), quads, np.full(len(quads), Material.TROUSERS))


def _on_head(sections: Floats, material: Material) -> LoftedSkin:
    return tube(sections, weigh("neck", [("head", np.ones(sections.shape[:2]))]), material)


def _neck() -> LoftedSkin:
    sections = rings(NECK, oval(12))
    z = sections[..., 2]
    shares = [("neck", beyond(z, 149, 3)), ("head", beyond(z, bones.HEAD_Z - 2, 4))]
    return tube(sections, weigh("upper_chest", shares), Material.SKIN)


def _hair() -> LoftedSkin:
    """A shell over the skull, from the hairline to the crown."""
    skull, outline = smoothed(HEAD), oval(20)
    hairline = np.interp(np.degrees(np.arccos(outline[:, 0])), *np.transpose(HAIRLINE))
    climb = np.sin(np.radians([0, 0, 8, 20, 34, 48, 62, 76, 90]))[:, None]
    z = hairline + climb * (skull[-1, 0] - hairline)
    x, _, depth, width = (np.interp(z, skull[:, 0], column) for column in skull.T[1:])
    scalp = np.stack([x + depth * outline[:, 0], width * outline[:, 1], z], axis=-1)
    outward = rot.unit(scalp - (0.0, 0.0, 163.0))
    outward[0] *= -0.5
    return _on_head(scalp + HAIR_DEPTH * outward, Material.HAIR)


def _arm() -> LoftedSkin:
    sections = rings([(87.1, 0, ARM_Y, 2.0, 1.6), (86.9, *ARM[0][1:]), *smoothed(ARM)], oval(12))
    x, _, z = np.moveaxis(sections, -1, 0)
    elbow = beyond(z, bones.ELBOW_Z, 4.0 + 0.2 * x)
    return tube(sections, weigh("forearm.L", [("upper_arm.L", elbow)]), Material.SHIRT)


def _palm() -> LoftedSkin:
    sections = rings(PALM, oval(12, 2.8))
    wrist = beyond(sections[..., 2], bones.WRIST_Z, 2.5)
    return tube(sections, weigh("hand.L", [("forearm.L", wrist)]), Material.SKIN)


def digit(name: str, profile: Sequence[tuple[float, float]] = DIGIT) -> LoftedSkin:
    """A finger or the thumb of the left hand."""
    root, tip, radius = bones.DIGITS[name]
    line = np.subtract(tip, root)
    length = float(rot.norm(line))
    upright = rings(
        [(share * length, 0, 0, radius * size, radius * size) for share, size in profile], oval(6)
    )
    along = upright[..., 2] / length
    shares = [
        (f"{name}.0{n + 1}.L", beyond(along, start, 0.14)) for n, start in enumerate(bones.KNUCKLES[:3])
    ]
    turn = rot.multiply(rot.between(-rot.Z, line), rot.about(rot.X, np.pi))
    return tube(bones.WRIST + root + rot.rotate(turn, upright), weigh("hand.L", shares), Material.SKIN)


def _shoe() -> LoftedSkin:
    sections = np.roll(rings(smoothed(SHOE), SHOE_OUTLINE), 1, axis=-1)
    toe = beyond(sections[..., 0], bones.BALL_X, 1.0 + 0.5 * sections[..., 2])
    return tube(sections, weigh("foot.L", [("toe.L", toe)]), Material.SHOES)


@cache
def mannequin_skin() -> LoftedSkin:
    """The whole figure, with at most four bones to a point."""
    left = [
        _arm(),
        _palm(),
        *map(digit, bones.DIGITS),
        _shoe(),
        _on_head(rings(EYE, oval(8)), Material.HAIR),
    ]
    middle = [
        _shirt(),
        _trousers(),
        _neck(),
        _hair(),
        _on_head(rings(smoothed(HEAD), oval(20)), Material.SKIN),
        _on_head(rings(NOSE, oval(8)), Material.SKIN),
    ]
    skin = joined([*middle, *left, *map(mirrored, left)])
    weights = skin.weights.round(3)
    weights[weights <= np.sort(weights, axis=1)[:, -5:-4]] = 0
    return replace(skin, weights=weights / weights.sum(axis=1, keepdims=True))
