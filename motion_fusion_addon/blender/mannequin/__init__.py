"""Mannequins as ordinary skinned armatures: the released one, and the people of a crowd."""

from .finishes import CLOTH
from .people import new_mannequin, set_finish
from .released import add_mannequin, cast_colour

__all__ = ["CLOTH", "add_mannequin", "cast_colour", "new_mannequin", "set_finish"]
