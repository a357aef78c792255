"""The colours of people in a street, as sRGB in hex, each with how often it is drawn."""

from enum import IntEnum

from ...math.arrays import Point


class Slot(IntEnum):
    """What a face is made of. The trim is a shirt under a jacket, a stripe or a cap."""

    TOP = 0
    BOTTOM = 1
    SKIN = 2
    SHOES = 3
    HAIR = 4
    TRIM = 5
    EYES = 6


TOPS = {
    "#e9e6df": 3,  # white
    "#26272b": 3,  # black
    "#8f9296": 2,  # grey
    "#273a63": 3,  # navy
    "#3f6fb0": 2,  # blue
    "#9dbcd9": 2,  # sky
    "#2c7578": 2,  # teal
    "#2f5539": 2,  # forest
    "#77793f": 2,  # olive
    "#9db89a": 2,  # sage
    "#d2a23c": 2,  # mustard
    "#cdb48c": 2,  # sand
    "#76513a": 2,  # brown
    "#c2683a": 2,  # rust
    "#b5352f": 2,  # red
    "#6e2638": 2,  # wine
    "#dba0a0": 1,  # pink
    "#77608f": 1,  # heather
}
BOTTOMS = {
    "#2b3850": 4,  # dark denim
    "#4a6485": 3,  # denim
    "#8399b3": 1,  # washed denim
    "#1f2023": 3,  # black
    "#53555a": 2,  # charcoal
    "#b3a07c": 2,  # khaki
    "#54583d": 1,  # olive
    "#57402f": 1,  # brown
}
TRIMS = {"#e9e6df": 4, "#26272b": 2, "#9dbcd9": 1, "#b5352f": 1}
SHOES = {"#e4e2dc": 3, "#1c1b1c": 3, "#5a3a26": 2}
SKINS = ("#f3d2bd", "#e8bc9b", "#d9a77c", "#c18c60", "#a36d47", "#805033", "#5c3826")
"""From light to dark."""
DARK_HAIR = {"#1a1615": 3, "#35241b": 2}
ANY_HAIR = DARK_HAIR | {"#5f3f27": 3, "#c9a560": 2, "#96471f": 1}
GREY_HAIR = {"#9a9896": 1, "#d9d7d3": 1}
EYES = "#1a1615"


def srgb(colour: str) -> Point:
    """A hex colour's red, green and blue, from 0 to 1."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return red / 255, green / 255, blue / 255


def linear(colour: str) -> Point:
    """A hex colour in linear RGB."""
    red, green, blue = (c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in srgb(colour))
    return red, green, blue
