"""Adding a mannequin, from the Cast panel or from a click in the viewport."""

from collections.abc import Sequence
from typing import Any

import bpy

from .. import api
from .common.base import scene_settings
from .packs import add_default_pack

NAMES = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal")
"""Short, since markers are named after them."""


def add_mannequin_at(operator: Any, context: Any, place: Sequence[float]) -> Any:
    """Add one under the next free name, and return its settings."""
    name = next((name for name in NAMES if name not in bpy.data.objects), "Extra")
    member = api.add_character(name, start=place)
    if len(scene_settings(context).cast) == 1:
        add_default_pack(operator, context)
    return member
