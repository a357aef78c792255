"""Characters' armatures: import them, read them, and give them their fused actions."""

from .checking import check_proportions
from .importing import import_rig
from .keying.keys import Keys, clear_keys, prepare_keys, write_keys
from .keying.stack import add_polish_layer, fused_action, has_keys, has_polish_layer
from .keying.takes import current_take, keep_take, remove_take, take_names, use_take
from .rig import Rig, place_rig, read_rig, standing_place
from .sampling import read_action, sample_poses
from .stored import corrections, set_corrections
from .structure.objects import objects_of_each, rig_objects

__all__ = [
    "Keys",
    "Rig",
    "add_polish_layer",
    "check_proportions",
    "clear_keys",
    "corrections",
    "current_take",
    "fused_action",
    "has_keys",
    "has_polish_layer",
    "import_rig",
    "keep_take",
    "objects_of_each",
    "place_rig",
    "prepare_keys",
    "read_action",
    "read_rig",
    "remove_take",
    "rig_objects",
    "sample_poses",
    "set_corrections",
    "standing_place",
    "take_names",
    "use_take",
    "write_keys",
]
