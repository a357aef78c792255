"""Put a clip on a rig where it stands, with no route."""

import bpy
import numpy as np

from ...core.clips.planting import retargeted
from ...core.math import rotations as rot
from ...core.model.clip import Clip
from ...core.model.report import Problem
from ...core.skeleton.edits import moved, turned
from ...core.skeleton.mannequin.bones import MANNEQUIN_HEIGHT
from ..mannequin import add_mannequin
from ..rigs import (
    check_proportions,
    fused_action,
    place_rig,
    prepare_keys,
    read_rig,
    rig_objects,
    standing_place,
    write_keys,
)
from ..scene.units import frame_rate, metres_per_unit
from ..settings import in_scene

PLAYER_NAME = "Clip Player"
PLAYER_COLOUR = (0.55, 0.55, 0.55)


def put_on_rig(scene: bpy.types.Scene, clip: Clip, armature: bpy.types.Object) -> tuple[int, list[Problem]]:
    """Key a clip on an armature from the scene's first frame.

    Returns the last frame keyed, and whatever keeps the rig from following its keys.
    """
    rig = read_rig(armature)
    place, heading = standing_place(armature)
    motion = retargeted(clip, rig.body, frame_rate(scene))
    motion = moved(turned(motion, rot.about(rot.Z, heading)), np.asarray(place))
    problems = check_proportions([rig]) + write_keys([prepare_keys(rig, motion, scene.frame_start)])
    return scene.frame_start + len(motion) - 1, problems


def play(scene: bpy.types.Scene, clip: Clip) -> None:
    """Show a clip on a mannequin at the 3D cursor, with the preview range set to it."""
    library = scene.motion_fusion_library
    stop(scene)
    unit = metres_per_unit(scene)
    player = library.player = add_mannequin(
        PLAYER_NAME, MANNEQUIN_HEIGHT / unit, PLAYER_COLOUR, scene.collection
    )
    for obj in rig_objects(player):
        obj.hide_render = True
    place_rig(player, np.array(scene.cursor.location) * unit, 0.0)
    library.own_preview = scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end
    _set_preview(scene, True, scene.frame_start, put_on_rig(scene, clip, player)[0])
    scene.frame_set(scene.frame_start)


def is_playing(scene: bpy.types.Scene) -> bool:
    """Whether the mannequin of `play` is in the scene."""
    return in_scene(scene, scene.motion_fusion_library.player)


def stop(scene: bpy.types.Scene) -> None:
    """Remove the mannequin of `play`, with its mesh and keys, and put the preview range back.

    What the user has hung on it, or uses elsewhere, stays.
    """
    player = scene.motion_fusion_library.player
    if player is None:
        return
    objects = [player, *(obj for obj in player.children if obj.name.startswith(PLAYER_NAME))]
    for obj in set(player.children).difference(objects):
        obj.parent, obj.matrix_world = None, obj.matrix_world.copy()
    action = fused_action(player)
    shirts = [
        m for obj in objects if obj.type == "MESH" for m in obj.data.materials if m and PLAYER_NAME in m.name
    ]
    blocks = [*(obj.data for obj in objects), *filter(None, [action])]
    bpy.data.batch_remove(objects)
    for group in (blocks, shirts):
        bpy.data.batch_remove([block for block in group if not block.users])
    _set_preview(scene, *scene.motion_fusion_library.own_preview)


def _set_preview(scene: bpy.types.Scene, is_used: int, start: int, end: int) -> None:
    scene.use_preview_range = True
    scene.frame_preview_start, scene.frame_preview_end = start, end
    scene.use_preview_range = bool(is_used)
