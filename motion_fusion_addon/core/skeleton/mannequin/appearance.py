"""What one person of a crowd looks like, and how that is drawn at random."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from . import palette
from .bones import MANNEQUIN_HEIGHT

OLD_AGE, OLD_SHARE = 65, 0.15
STATURES = {True: (1.64, 0.06), False: (1.77, 0.065)}
"""The mean and the deviation in metres, of women and of men."""
OLD_SHRINKING = 0.04
CHILD_AGES, CHILD_HEIGHTS = (6, 12), (1.16, 1.49)
SMALL_CHILD, SHORTEST_ADULT = 1.31, 1.42
"""Heights in metres, below which one has a small child's build, and is a child."""
ALIKE = 0.14
"""The distance in sRGB within which two colours are taken for one."""

GIRTHS = {"slim_": 3, "": 4, "heavy_": 2}
WARDROBES = {
    "woman": (
        {"long": 5, "bob": 3, "ponytail": 3, "bun": 2, "curly": 1, "short": 1},
        {"long_sleeves": 3, "t_shirt": 3, "sleeveless": 2, "striped": 1, "jacket": 3, "coat": 2},
        {"trousers": 2, "tight": 4, "shorts": 1, "skirt": 2, "dress": 2},
    ),
    "man": (
        {"short": 5, "cropped": 4, "curly": 2, "bald": 1, "cap": 2, "receding": 1},
        {"long_sleeves": 4, "t_shirt": 4, "striped": 1, "jacket": 4, "coat": 1},
        {"trousers": 6, "tight": 1, "shorts": 2},
    ),
    "old_woman": (
        {"bob": 2, "bun": 2, "curly": 2, "short": 1},
        {"long_sleeves": 2, "jacket": 3, "coat": 2},
        {"trousers": 3, "skirt": 3, "dress": 1},
    ),
    "old_man": (
        {"receding": 4, "short": 2, "cropped": 1, "bald": 1, "cap": 2},
        {"long_sleeves": 3, "t_shirt": 1, "jacket": 3, "coat": 2},
        {"trousers": 1},
    ),
    "girl": (
        {"long": 2, "bob": 2, "ponytail": 3, "curly": 1},
        {"long_sleeves": 2, "t_shirt": 3, "sleeveless": 1, "striped": 2},
        {"tight": 3, "shorts": 2, "skirt": 1, "dress": 2},
    ),
    "boy": (
        {"short": 3, "cropped": 2, "curly": 1, "cap": 2},
        {"long_sleeves": 2, "t_shirt": 4, "striped": 2},
        {"trousers": 1, "shorts": 1},
    ),
}
"""How often each hair style, top and bottom is drawn."""


class Cut(NamedTuple):
    """The part of an appearance that shapes the mesh."""

    build: str
    hair: str
    beard: bool
    top: str
    bottom: str


@dataclass(frozen=True, kw_only=True)
class Appearance:
    """One person's looks. Colours are sRGB in hex.

    Attributes:
        height: In metres.
        age: In years.
        build: A key of `builds.BUILDS`.
        hair: A key of `heads.STYLES`.
        top: A key of `garments.TOPS`.
        bottom: A key of `garments.BOTTOMS`. A dress has the colour of the top.
    """

    height: float = MANNEQUIN_HEIGHT
    age: int = 35
    female: bool = False
    build: str = "man"
    hair: str = "short"
    beard: bool = False
    top: str = "long_sleeves"
    bottom: str = "trousers"
    skin_tone: str = "#d9a77c"
    hair_colour: str = "#35241b"
    top_colour: str = "#3f6fb0"
    trim_colour: str = "#e9e6df"
    bottom_colour: str = "#2b3850"
    shoe_colour: str = "#e4e2dc"

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Appearance:
        """The reverse of `dataclasses.asdict`. Other keys are ignored."""
        return cls(**{each.name: values[each.name] for each in fields(cls) if each.name in values})

    @property
    def cut(self) -> Cut:
        """What shapes its mesh."""
        return Cut(self.build, self.hair, self.beard, self.top, self.bottom)


def draw_appearance(
    random: np.random.Generator, *, child: bool = False, height: float | None = None
) -> Appearance:
    """An adult, or a child of 6 to 12. One whose `height` is below any adult's is a child too."""
    child = child or (height is not None and height < SHORTEST_ADULT)
    female, age, height = _child(random, height) if child else _adult(random, height)
    sex, old = "woman" if female else "man", age >= OLD_AGE
    if child:
        build, kind = "small_child" if height < SMALL_CHILD else "child", "girl" if female else "boy"
    elif old:
        build = kind = f"old_{sex}"
    else:
        build, kind = _pick(random, GIRTHS) + sex, sex
    hair, top, bottom = (_pick(random, shares) for shares in WARDROBES[kind])
    tone = int(random.integers(len(palette.SKINS)))
    hairs = palette.ANY_HAIR if tone < 3 else palette.DARK_HAIR
    skin, top_colour = palette.SKINS[tone], _pick(random, palette.TOPS, palette.SKINS[tone])
    return Appearance(
        height=height,
        age=age,
        female=female,
        build=build,
        hair=hair,
        beard=not (female or child) and random.random() < 0.25,
        top=top,
        bottom="tight" if top == "coat" and bottom == "shorts" else bottom,
        skin_tone=skin,
        hair_colour=_pick(random, palette.GREY_HAIR if age >= OLD_AGE - 5 else hairs),
        top_colour=top_colour,
        trim_colour=_pick(random, palette.TRIMS, top_colour),
        bottom_colour=_pick(random, palette.BOTTOMS, top_colour, skin),
        shoe_colour=_pick(random, palette.SHOES),
    )


def alike(first: Appearance, second: Appearance) -> bool:
    """Whether a viewer would take two for the same look: by their tops' colour, or by all the rest."""
    same_rest = (first.cut, first.bottom_colour) == (second.cut, second.bottom_colour)
    return same_rest or _is_near(first.top_colour, second.top_colour)


def _adult(random: np.random.Generator, height: float | None) -> tuple[bool, int, float]:
    women = 0.5
    if height is not None:
        # The odds of the sexes at that height, were their deviations the same.
        (low, deviation), (high, _) = STATURES[True], STATURES[False]
        women = 0.5 - 0.5 * math.tanh((height - (low + high) / 2) * (high - low) / (2 * deviation**2))
    female, old = random.random() < women, random.random() < OLD_SHARE
    age = int(random.integers(OLD_AGE, 86) if old else random.integers(18, OLD_AGE))
    if height is None:
        mean, deviation = STATURES[female]
        height = round(mean - OLD_SHRINKING * old + deviation * _spread(random), 3)
    return female, age, float(height)


def _child(random: np.random.Generator, height: float | None) -> tuple[bool, int, float]:
    if height is None:
        age = int(random.integers(CHILD_AGES[0], CHILD_AGES[1] + 1))
        height = round(float(np.interp(age, CHILD_AGES, CHILD_HEIGHTS)) + 0.04 * _spread(random), 3)
    else:
        age = round(float(np.interp(height, CHILD_HEIGHTS, CHILD_AGES)))
    return random.random() < 0.5, age, float(height)


def _spread(random: np.random.Generator) -> float:
    return min(max(random.standard_normal(), -2.3), 2.3)


def _pick(random: np.random.Generator, shares: Mapping[str, int], *unlike: str) -> str:
    """One of some names by its share; of colours, one that stands out from those it is to be `unlike`."""
    names = [name for name, share in shares.items() for _ in range(share)]
    while True:
        name = names[int(random.random() * len(names))]
        if not any(_is_near(name, other) for other in unlike):
            return name


def _is_near(first: str, second: str) -> bool:
    return math.dist(palette.srgb(first), palette.srgb(second)) < ALIKE
