"""A scene's crowds and its camera, as `core` takes them."""

from collections import Counter

import bpy
import numpy as np

from ...core.crowds.discs import STEP
from ...core.errors import MotionFusionError
from ...core.math.curves import frames_in
from ...core.model.crowd import Camera, Crowd, CrowdOptions
from ...core.model.limits import check_crowds
from ..clips.packs import packs_for
from ..movers.playing import stage_for
from ..rigs import read_rig
from ..scene.paths import may_move, place_of
from ..scene.units import frame_rate, metres_per_unit
from ..settings import CrowdSettings, cast_of, in_scene, settings_of
from ..settings.declared import stored_values
from ..things.reading import read_thing
from .records import name_in_cast, removed_from, sources_of


def read_crowds(scene: bpy.types.Scene) -> tuple[Crowd, ...]:
    """In the order of the list. A seat, an entrance or a character that was deleted is left out."""
    crowds = settings_of(scene).crowds
    if twice := next(
        (name for name, count in Counter(each.name for each in crowds).items() if count > 1), None
    ):
        raise MotionFusionError(f"Two crowds are named '{twice}': rename one.")
    check_crowds(sum(each.count for each in crowds))
    return tuple(_crowd(scene, each) for each in crowds)


def _crowd(scene: bpy.types.Scene, settings: CrowdSettings) -> Crowd:
    name, area = settings.name, settings.area
    if settings.count < 1:
        raise MotionFusionError(f"{name}'s count is {settings.count}: give 1 or more, or remove the crowd.")
    if area and not in_scene(scene, area):
        raise MotionFusionError(f"{name}'s area '{area.name}' has been deleted: pick another, or clear it.")
    seats, entrances = (
        [each.object for each in listed if in_scene(scene, each.object)]
        for listed in (settings.seats, settings.entrances)
    )
    crowd = Crowd(
        name=name,
        id=settings.uid,
        area=area and read_thing(scene, area, moves=False, hidden_too=True),
        seats=tuple(read_thing(scene, seat, moves=False) for seat in seats if not seat.hide_render),
        entrances=tuple(place_of(scene, entrance) for entrance in entrances),
        rigs=tuple(read_rig(armature).body for armature in sources_of(settings)),
        packs=packs_for(scene, None),
        removed=removed_from(settings),
        promoted=frozenset(name_in_cast(settings, each) for each in settings.removed),
        redrawn=tuple(each.number for each in settings.redrawn),
        in_full=frozenset(each.number for each in settings.in_full),
        **stored_values(settings, CrowdOptions),
    )
    names = {crowd.name_of(number) for number in range(1, crowd.count + 1) if number not in crowd.removed}
    if namesakes := names & {member.armature.name for member in cast_of(scene)}:
        raise MotionFusionError(
            f"'{min(namesakes)}' of the cast has an extra's name: rename it, or the crowd."
        )
    return crowd


def read_camera(scene: bpy.types.Scene, frames: int) -> Camera | None:
    """The scene's camera over so many frames, with the cuts that its timeline markers make."""
    cuts = sorted(
        ((each.frame, each.camera) for each in scene.timeline_markers if each.camera), key=lambda cut: cut[0]
    )
    cuts = [cut for cut in cuts or [(0, scene.camera)] if in_scene(scene, cut[1]) and cut[1].type == "CAMERA"]
    if not cuts:
        return None
    cameras, step = {camera for _, camera in cuts}, frames_in(STEP, frame_rate(scene))
    moves = len(cuts) > 1 or any(may_move(each) or each.data.animation_data for each in cameras)
    render, unit, places, projections = scene.render, metres_per_unit(scene), [], []
    size = {
        "x": render.resolution_x,
        "y": render.resolution_y,
        "scale_x": render.pixel_aspect_x,
        "scale_y": render.pixel_aspect_y,
    }
    with stage_for(scene, cameras, whole=False) as stage:
        for frame in range(scene.frame_start, scene.frame_start + (frames + step if moves else 1), step):
            stage.frame_set(frame)
            graph = stage.view_layers[0].depsgraph
            camera = [cuts[0], *(cut for cut in cuts if cut[0] <= frame)][-1][1].evaluated_get(graph)
            lens = camera.calc_matrix_camera(graph, **size) @ camera.matrix_world.normalized().inverted_safe()
            places.append(unit * np.array(camera.matrix_world.translation))
            projections.append(np.array(lens) @ np.diag([1 / unit] * 3 + [1]))
    return Camera(np.repeat(places, step, axis=0), np.repeat(projections, step, axis=0))
