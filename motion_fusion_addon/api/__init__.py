"""The one way in, for the sidebar, the command line and scripts. Only `__all__` is public.

Importing it registers the settings that a .blend stores, so a script needs no enabled add-on.
"""

from ..blender import registry
from ..core.errors import MotionFusionError
from .batches import BatchResult, batch
from .cast import add_character, remove_character
from .directing import add_look, add_meeting, add_pin, add_resource, add_waypoint, mark
from .fusing import FuseResult, clear, fuse, fuse_job
from .loading import load_shot
from .saving import save_shot

__all__ = [
    "BatchResult",
    "FuseResult",
    "MotionFusionError",
    "add_character",
    "add_look",
    "add_meeting",
    "add_pin",
    "add_resource",
    "add_waypoint",
    "batch",
    "clear",
    "fuse",
    "fuse_job",
    "load_shot",
    "mark",
    "remove_character",
    "save_shot",
]

registry.register()
