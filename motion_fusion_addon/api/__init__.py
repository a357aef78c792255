"""The one way in, for the sidebar, the command line and scripts. Only `__all__` is public.

Importing it registers the settings that a .blend stores, so a script needs no enabled add-on.
"""

from ..blender import registry
from ..core.errors import MotionFusionError
from .batches import BatchResult, batch
from .bones import map_bone
from .calibrating import CalibrateResult, calibrate
from .capturing import CaptureResult, capture
from .cast import add_character, add_prop, remove_character
from .clips import ImportedClips, add_clip, apply_clip, play_clip, remove_clip
from .crowds import add_crowd, remove_crowd
from .demo import load_demo
from .directing import add_look, add_meeting, add_pin, add_resource, add_waypoint, mark
from .doors import find_doors, set_door
from .editing import add_curve, add_tree, move_item, prefer_clip, remove_item, reserve_resource
from .exporting import export
from .extras import promote_extra, redraw_extra, remove_extra
from .fusing import FuseResult, clear, fuse
from .fusing import fuse_job as fuse_job
from .loading import load_shot
from .packs import PackResult, add_pack, remove_pack, write_pack
from .rendering import render
from .saving import save_shot
from .takes import add_polish_layer, keep_take, remove_take, use_take
from .tasks import add_task
from .training import TrainResult, train

__all__ = [
    "BatchResult",
    "CalibrateResult",
    "CaptureResult",
    "FuseResult",
    "ImportedClips",
    "MotionFusionError",
    "PackResult",
    "TrainResult",
    "add_character",
    "add_clip",
    "add_crowd",
    "add_curve",
    "add_look",
    "add_meeting",
    "add_pack",
    "add_pin",
    "add_polish_layer",
    "add_prop",
    "add_resource",
    "add_task",
    "add_tree",
    "add_waypoint",
    "apply_clip",
    "batch",
    "calibrate",
    "capture",
    "clear",
    "export",
    "find_doors",
    "fuse",
    "keep_take",
    "load_demo",
    "load_shot",
    "map_bone",
    "mark",
    "move_item",
    "play_clip",
    "prefer_clip",
    "promote_extra",
    "redraw_extra",
    "remove_character",
    "remove_clip",
    "remove_crowd",
    "remove_extra",
    "remove_item",
    "remove_pack",
    "remove_take",
    "render",
    "reserve_resource",
    "save_shot",
    "set_door",
    "train",
    "use_take",
    "write_pack",
]

registry.register()
