"""The Fuse of a scene: read it once, compute on arrays, and write once, in the last step."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import bpy

from ..core import caches
from ..core.crowds.detail import MOST_LARGE
from ..core.crowds.staging import venues_of
from ..core.fuse import FuseMemos, fuse
from ..core.io.summary import goal_row, take_length, task_rows
from ..core.model import limits
from ..core.model.crowd import Crowd
from ..core.model.report import Problem, Timings
from ..core.model.shot import Shot
from ..core.model.take import Take
from ..core.navigation.build.world import World
from ..core.progress import Job, Progress, part
from .crowds.building import workshop
from .crowds.fusing import CrowdInputs, FusedCrowd, fuse_crowds
from .crowds.reading import read_crowds
from .crowds.writing import crowds_written
from .markers import markers_in
from .memory import note_take
from .movers import following, moving_objects
from .nodes.timeline import store_states
from .props import props_keyed
from .rigs import (
    Keys,
    Rig,
    check_proportions,
    fused_action,
    objects_of_each,
    prepare_keys,
    read_rig,
    write_keys,
)
from .scene.changes import object_mode
from .scene.paths import may_move
from .scene.scenes import at_first_frame, in_context, layer_of
from .scene.units import metres_per_unit
from .scene.updates import note_untouched
from .sets.reading import read_world
from .settings import cast_of, settings_of
from .settings.task import store_frames
from .shots import reading
from .things.keyed import keyed_things
from .things.keying import things_keyed

READ, SOLVING = 0.1, 0.83
"""The share of a Fuse that reading the scene takes, and that of the cast's work before its keys."""
MOST_WATCHED = 50_000
"""Character-frames. Up to this, new keys are evaluated at once, so that the next Fuse need not read them to
find hand edits. Evaluating copies them, which a larger Fuse should not pay memory for. Nor should a scene's
first Fuse without a viewport, which is often its only one."""
YOUNG_OBJECTS = 50_000
"""Made between two garbage collections during a Fuse."""

_memos = caches.shared("plans and poses", size=2)
"""By scene. Each holds on to its set, so few are kept."""


def fuse_scene(scene: bpy.types.Scene) -> Job[Take]:
    """Fuse a scene. Until the step that returns, nothing in it has changed."""
    started, timings = time.perf_counter(), Timings()
    yield Progress("Reading the cast", 0.0)
    with _seldom_collected(), object_mode(), workshop(scene) as shop:
        shot, crowds, world, rigs = yield from part(_read(scene, timings), 0.0, READ)
        memos = _memos.recall(scene.session_uid, FuseMemos)
        will_recur = memos.world is not None or not bpy.app.background
        memos.use_for(world)
        with timings.stage("crowds") if crowds else nullcontext():
            venues = yield from part(venues_of(crowds, shot, world, memos.crowds), READ, READ)
        extras = sum(min(crowd.count, MOST_LARGE) for crowd in crowds)
        cast_done = READ + (1 - READ) * len(rigs) / (len(rigs) + extras)
        solved = READ + SOLVING * (cast_done - READ)
        take = yield from part(fuse(shot, world, memos), READ, solved)
        limits.check_length(len(shot.characters), take_length(take))
        keys = yield from part(_prepare(scene, shot, rigs, take, timings), solved, cast_done)
        end, fused = _last_frame(scene, take_length(take)), list[FusedCrowd]()
        if crowds:
            inputs = CrowdInputs(shot, world, end - scene.frame_start + 1, shop, memos.crowds, timings)
            take, fused = yield from part(fuse_crowds(venues, take, inputs), cast_done, 1.0)
        keys += [each for crowd in fused for each in crowd.keys]
        with (
            timings.stage("write"),
            in_context(scene),
            crowds_written(scene, fused),
            props_keyed(scene, take.performances),
            things_keyed(scene, take.moved),
        ):
            unfollowed = check_proportions(rigs) + write_keys(keys)
            take = replace(take, problems=(*reading.read_meetings(scene)[1], *take.problems, *unfollowed))
            store_states(scene, take.schedule.tracks)
            if will_recur and rigs and len(rigs) * take_length(take) <= MOST_WATCHED:
                note_untouched(filter(None, (fused_action(rig.obj) for rig in rigs)))
            _list_task_frames(scene, take)
            _fit_range(scene, end)
            _list_problems(scene, take.problems, fused)
    take = replace(take, timings=Timings(take.timings | timings, fuse=time.perf_counter() - started))
    note_take(scene, take)
    return take


@contextmanager
def _seldom_collected() -> Iterator[None]:
    """What a Fuse holds for a moment would otherwise count as old, and set off full garbage collections."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, YOUNG_OBJECTS), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


def _read(scene: bpy.types.Scene, timings: Timings) -> Job[tuple[Shot, tuple[Crowd, ...], World, list[Rig]]]:
    """Rigs and what moves take steps. The markers and the set are read in one, so they are of one moment."""
    reading.check_libraries(scene)
    cast, rigs = reading.free_cast(scene), []
    with timings.stage("read"):
        layer_of(scene).update()  # which reports the meshes that have changed
        with in_context(scene, update=False):
            worn = objects_of_each([member.armature for member in cast])
    for member, objects in zip(cast, worn, strict=True):
        with timings.stage("read"), in_context(scene, update=False):
            rigs.append(read_rig(member.armature, objects=objects))
        yield Progress("Reading the cast", len(rigs) / len(cast) / 2)
    driven = [*(rig.obj for rig in rigs), *filter(None, [scene.motion_fusion_library.player])]
    animated = any(map(may_move, markers_in(scene))) or bool(keyed_things(scene))
    with timings.stage("read"), in_context(scene), at_first_frame(scene) if animated else nullcontext():
        shot = reading.read_shot(scene, rigs)
        limits.check_shot(shot)
        crowds = read_crowds(scene)
        handled = reading.handled(scene, shot.doors)
        world = read_world(scene, reading.not_set(scene) | moving_objects(scene, driven) | handled)
    with timings.stage("read"):
        movers = yield from part(following(scene, [*driven, *handled]), 0.5, 1.0)
    return replace(shot, movers=movers), crowds, world, rigs


def _prepare(
    scene: bpy.types.Scene, shot: Shot, rigs: list[Rig], take: Take, timings: Timings
) -> Job[list[Keys]]:
    settings, keys = settings_of(scene), list[Keys]()
    tolerance = settings.key_tolerance * metres_per_unit(scene) if settings.reduce_keys else 0.0
    for rig, who in zip(rigs, shot.characters, strict=True):
        yield Progress("Making keys", len(keys) / len(rigs))
        with timings.stage("keys"), in_context(scene, update=False):
            solved = take.performances[rig.obj.name]
            keys.append(
                prepare_keys(
                    rig,
                    solved.motion,
                    scene.frame_start,
                    tolerance,
                    from_frame=who.acted_until,
                    uncut=solved.uncut,
                )
            )
    return keys


def _last_frame(scene: bpy.types.Scene, frames: int) -> int:
    """The scene's, once its cast takes so many frames.

    A range that the animator set is only ever extended, as is one that locked characters play in.
    """
    end, fitted = scene.frame_start + frames - 1, scene.frame_end == settings_of(scene).fitted_end
    may_shrink = frames and fitted and not any(member.locked for member in cast_of(scene))
    return end if may_shrink else max(end, scene.frame_end)


def _fit_range(scene: bpy.types.Scene, end: int) -> None:
    settings = settings_of(scene)
    settings.fitted_end, scene.frame_end = end if scene.frame_end == settings.fitted_end else -1, end


def _list_task_frames(scene: bpy.types.Scene, take: Take) -> None:
    for member in cast_of(scene):
        if not member.locked and (track := take.schedule.tracks.get(member.armature.name)):
            store_frames(member, task_rows(track, scene.frame_start), goal_row(track, scene.frame_start))


def _list_problems(scene: bpy.types.Scene, problems: tuple[Problem, ...], crowds: list[FusedCrowd]) -> None:
    settings = settings_of(scene)
    armatures = {member.armature.name: member.armature for member in cast_of(scene)}
    for crowd in crowds:
        armatures |= {
            each.name: crowd.extras[each.number].rig.obj for each in crowd.take.extras if each.performance
        }
    settings.problems.clear()
    for problem in problems:
        item = settings.problems.add()
        item.message, item.armature = problem.message, armatures.get(problem.character)
        item.has_frame, item.frame = problem.frame is not None, scene.frame_start + (problem.frame or 0)
