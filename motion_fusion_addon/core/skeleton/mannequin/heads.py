"""The heads of a crowd's people, with their hair, on the mannequin's build."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from . import bones, figure
from .loft import LoftedSkin, beyond, joined, mirrored, oval, painted, resampled, rings, tube, weigh
from .palette import Slot

Rows = Sequence[Sequence[float]]

SKULL_LEVELS = (151.8, 152.6, 154.6, 157.5, 161, 165, 168.5, 171.5, 173.3, 174)
NOSE = [(159.0, 9.9, 0, 0.8, 0.9), (160.0, 10.0, 0, 1.5, 1.3), (163.2, 9.7, 0, 0.5, 0.5)]
EYE = [(162.7, 9.35, 3.2, 0.35, 0.45), (163.6, 9.35, 3.2, 0.65, 0.9), (164.5, 9.35, 3.2, 0.35, 0.45)]
EAR = [(160.0, 0.6, 7.5, 0.6, 0.5), (162.6, 0.0, 7.9, 1.4, 1.0), (164.4, 0.0, 7.9, 0.7, 0.6)]
BEARD = [
    (150.9, 6.2, 0, 2.2, 2.2),
    (151.9, 5.0, 0, 5.0, 4.6),
    (154.2, 3.4, 0, 7.4, 6.9),
    (156.4, 2.8, 0, 7.9, 8.0),
    (157.2, 2.0, 0, 7.0, 6.6),
]

# The outside of the hair: z, centre x, centre y, radius x, radius y.
CLOSE = [
    (155, 1.2, 0, 7.6, 6.9),
    (160.5, 0.9, 0, 9.7, 8.2),
    (165.5, 0.6, 0, 10.3, 8.6),
    (170.6, 0.4, 0, 9.2, 7.8),
    (174.1, 0.2, 0, 5.2, 4.5),
    (174.8, 0.2, 0, 1.0, 0.8),
]
FULL = [
    (155, 0.8, 0, 7.6, 7.0),
    (160.5, 0.6, 0, 10.0, 8.4),
    (165.5, 0.5, 0, 11.0, 9.2),
    (171.2, 0.9, 0, 10.8, 8.7),
    (174.5, 0.9, 0, 7.0, 5.5),
    (175, 0.6, 0, 1.0, 0.8),
]
ROUND = [
    (155, -1.0, 0, 7.2, 7.2),
    (159, -1.0, 0, 11.0, 10.2),
    (165, -0.6, 0, 12.8, 11.8),
    (170.8, 0, 0, 11.4, 10.0),
    (174.2, 0, 0, 6.6, 5.8),
    (175, 0, 0, 1.0, 0.8),
]
HANGING = [
    (134, -4.0, 0, 9.0, 8.5),
    (145, -2.4, 0, 10.0, 9.8),
    (154, -0.4, 0, 10.4, 10.0),
    (165.5, 0.3, 0, 11.0, 9.5),
    (171, 0.4, 0, 9.7, 8.2),
    (174.4, 0.2, 0, 5.6, 4.8),
    (175, 0.2, 0, 1.0, 0.8),
]
HORSESHOE = [
    (155, 0.2, 0, 6.6, 6.6),
    (160.5, -0.6, 0, 8.6, 8.4),
    (165.5, -1.2, 0, 9.2, 9.0),
    (168.2, -1.0, 0, 8.8, 8.6),
    (169, 0, 0, 6.0, 5.5),
]
# Degrees round from the brow, and the height at which the hair starts there.
ABOVE_EARS = [
    (0, 169.2),
    (36, 169.0),
    (54, 167.4),
    (72, 163.0),
    (90, 164.2),
    (108, 161),
    (130, 158.2),
    (180, 157),
]
SWEPT_BACK = [(0, 169.6), (36, 168.4), (72, 164.4), (90, 163.6), (130, 158.4), (180, 157.4)]
BUN = [(z, -10.4, 0, r, r) for z, r in ((165.4, 1.4), (166.8, 3.5), (169.4, 4.4), (172, 3.5), (173.4, 1.4))]
PONYTAIL = [
    (148, -12.2, 0, 0.6, 0.6),
    (154, -13.0, 0, 2.0, 2.2),
    (161, -13.4, 0, 2.7, 2.9),
    (166.5, -12.2, 0, 2.4, 2.2),
    (168.8, -9.4, 0, 1.6, 1.6),
]
PEAK = [(167.4, 9.6, 0, 7.4, 6.8), (168.2, 9.4, 0, 7.4, 6.8), (169.6, 7.0, 0, 3.6, 5.0)]


@dataclass(frozen=True)
class Style:
    """Hair: its outside, its lower edge, and a bun, a tail or the peak of a cap."""

    outside: Rows
    edge: Rows
    piece: Rows = ()
    is_cap: bool = False


STYLES = {
    "bald": Style((), ()),
    "receding": Style(HORSESHOE, [(0, 166), (72, 163.5), (90, 163.5), (130, 158.2), (180, 157)]),
    "cropped": Style(CLOSE, ABOVE_EARS),
    "short": Style(FULL, ABOVE_EARS),
    "curly": Style(ROUND, [(0, 168.8), (36, 168), (54, 165.5), (72, 160.5), (110, 157), (180, 155.5)]),
    "bob": Style(HANGING, [(0, 166.8), (36, 166.6), (54, 160), (72, 153.5), (180, 153)]),
    "long": Style(
        HANGING,
        [(0, 170), (18, 168.8), (36, 166.5), (54, 158), (72, 148), (108, 144), (144, 135), (180, 134)],
    ),
    "bun": Style(CLOSE, SWEPT_BACK, BUN),
    "ponytail": Style(CLOSE, SWEPT_BACK, PONYTAIL),
    "cap": Style(FULL, ABOVE_EARS, PEAK, is_cap=True),
}


def neck() -> LoftedSkin:
    """From inside the collar to inside the skull."""
    sections = rings(figure.NECK, oval(10))
    z = sections[..., 2]
    shares = [("neck", beyond(z, 149, 3)), ("head", beyond(z, bones.HEAD_Z - 2, 4))]
    return tube(sections, weigh("upper_chest", shares), Slot.SKIN)


def face() -> LoftedSkin:
    """The skull, with its nose, eyes and ears."""
    left = [_piece(EYE, 6, Slot.EYES), _piece(EAR, 6, Slot.SKIN)]
    middle = [_piece(resampled(figure.HEAD, SKULL_LEVELS), 16, Slot.SKIN), _piece(NOSE, 6, Slot.SKIN)]
    return joined([*middle, *left, *map(mirrored, left)])


def beard() -> LoftedSkin:
    """A shell that comes out of the jaw, and rises from the chin to the ears."""
    shell = _piece(BEARD, 16, Slot.HAIR)
    x, y, z = shell.points.T
    return replace(shell, points=np.column_stack([x, y, z + 5.5 * beyond(z, 155, 3) * (1 - beyond(x, 6, 5))]))


def hair(name: str) -> LoftedSkin:
    """A shell from the edge of the hair to the crown. What hangs below the head stays with the back."""
    style, outline = STYLES[name], oval(20)
    edge = np.interp(np.degrees(np.arccos(outline[:, 0])), *np.transpose(style.edge))
    top = style.outside[-1][0]
    brow = np.maximum(edge + 0.4, 167.6) if top > 172 else (edge + top) / 2
    rising = [brow + share * (top - brow) for share in (0, 0.45, 0.82, 1)]
    z = np.array([edge, edge, (edge + brow) / 2, *rising])
    _, x, _, depth, width = resampled(style.outside, z.ravel()).T.reshape(5, *z.shape)
    sections = np.stack([x + depth * outline[:, 0], width * outline[:, 1], z], axis=-1)
    sections[0, :, :2] *= 0.55
    slots = np.full((len(z) - 1, len(outline)), Slot.HAIR)
    if style.is_cap:
        slots[3:] = slots[:, np.minimum(edge, np.roll(edge, -1)) > 168] = Slot.TRIM
    hanging = (1 - beyond(z, 153, 8)) * (edge.min() < 150)
    shell = painted(tube(sections, weigh("head", [("upper_chest", hanging)]), Slot.HAIR), slots)
    piece = [_piece(style.piece, 8, Slot.TRIM if style.is_cap else Slot.HAIR)] if style.piece else []
    return joined([shell, *piece])


def _piece(rows: ArrayLike, sides: int, slot: Slot) -> LoftedSkin:
    sections = rings(rows, oval(sides))
    return tube(sections, weigh("neck", [("head", np.ones(sections.shape[:2]))]), slot)
