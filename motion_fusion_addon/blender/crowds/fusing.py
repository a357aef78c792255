"""The crowds' part of a Fuse: after the cast, which never knows of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...core.crowds.performing import loop_for
from ...core.crowds.staging import StagedCrowd, staged
from ...core.crowds.takes import crowd_take, with_crowds
from ...core.crowds.walking import Venue
from ...core.digest import content_digest
from ...core.memo import Memo
from ...core.model.report import Timings
from ...core.model.settings import Affects, cache_key
from ...core.model.shot import Shot
from ...core.model.take import CrowdTake, Take
from ...core.navigation.build.world import World
from ...core.progress import Job, Progress, part
from ..rigs import Keys, prepare_keys
from ..scene.scenes import in_context
from ..scene.units import metres_per_unit
from ..settings import CrowdSettings, in_scene, settings_of
from .building import BuiltExtra, Workshop, extras_for
from .instancing import new_instancer
from .looping import loop_action
from .reading import read_camera
from .records import sources_of


@dataclass(frozen=True, eq=False)
class FusedCrowd:
    """What is to be written for one crowd.

    Attributes:
        removed: The numbers of all who are gone.
        instancer: The object that is to show its instances, new or not; None if it has none.
        instanced_from: A digest of all that that shows.
    """

    settings: CrowdSettings
    take: CrowdTake
    removed: frozenset[int]
    extras: dict[int, BuiltExtra]
    keys: list[Keys]
    instancer: bpy.types.Object | None
    instanced_from: str


@dataclass(frozen=True, eq=False)
class CrowdInputs:
    """What all of a scene's crowds are fused with. They last for so many `frames`."""

    shot: Shot
    world: World
    frames: int
    shop: Workshop
    memo: Memo
    timings: Timings


def fuse_crowds(
    venues: Sequence[Venue], take: Take, inputs: CrowdInputs
) -> Job[tuple[Take, list[FusedCrowd]]]:
    """The take with the crowds, and what to write for each. Nothing in the scene changes."""
    scene, timings, fused = inputs.shop.scene, inputs.timings, list[FusedCrowd]()
    with timings.stage("crowds"):
        camera = read_camera(scene, inputs.frames)
        job = staged(venues, inputs.shot, take, camera, inputs.world, inputs.frames, inputs.memo)
        crowds = yield from part(job, 0.0, 0.15)
    shares = np.linspace(0.15, 1.0, len(crowds) + 1).tolist()
    for settings, crowd, low, high in zip(
        settings_of(scene).crowds, crowds, shares, shares[1:], strict=False
    ):
        fused.append((yield from part(_fused(settings, crowd, inputs), low, high)))
    with timings.stage("clashes"):
        take = with_crowds(take, [each.take for each in fused], inputs.frames, inputs.memo)
    inputs.memo.expire(1)
    return take, fused


def _fused(settings: CrowdSettings, crowd: StagedCrowd, inputs: CrowdInputs) -> Job[FusedCrowd]:
    scene, timings, keys = inputs.shop.scene, inputs.timings, list[Keys]()
    with timings.stage("extras"):
        extras = yield from part(extras_for(settings, crowd, inputs.shop), 0.0, 0.1)
    crowd = replace(crowd, models={number: each.model for number, each in extras.items()})
    with timings.stage("solve"):
        bodies = {number: each.rig.body for number, each in extras.items()}
        job = crowd_take(crowd, bodies, inputs.shot, inputs.frames, inputs.world.surface, inputs.memo)
        take = yield from part(job, 0.1, 0.6)
    for extra in take.extras:
        if extra.performance:
            yield Progress("Making keys", 0.6 + 0.3 * len(keys) / len(extras))
            with timings.stage("keys"), in_context(scene, update=False):
                rig, tolerance = extras[extra.number].rig, crowd.crowd.key_tolerance
                keys.append(prepare_keys(rig, extra.performance.motion, scene.frame_start, tolerance))
    with timings.stage("instances"):
        instancer, source = yield from part(_instancer(settings, crowd, take, inputs), 0.9, 1.0)
    return FusedCrowd(settings, take, crowd.crowd.removed, extras, keys, instancer, source)


def _instancer(
    settings: CrowdSettings, crowd: StagedCrowd, take: CrowdTake, inputs: CrowdInputs
) -> Job[tuple[bpy.types.Object | None, str]]:
    """The crowd's own, if that still shows the same; and the digest that tells."""
    if not (instanced := [extra for extra in take.extras if not extra.performance]):
        return None, ""
    scene, shop, unit = inputs.shop.scene, inputs.shop, metres_per_unit(inputs.shop.scene)
    figures = list(dict.fromkeys(crowd.figures[extra.number] for extra in instanced))
    which = np.array([figures.index(crowd.figures[extra.number]) for extra in instanced])
    paths = np.array([extra.path for extra in instanced])
    numbers = np.array([extra.number for extra in instanced])
    looks = settings.finish, [each.data.name for each in sources_of(settings)], crowd.crowd.rigs
    poses = cache_key(inputs.shot, Affects.POSES), crowd.crowd.stream("")
    source = content_digest((figures, which, paths, numbers, looks, poses, scene.frame_start, unit))
    if source == settings.instanced_from and in_scene(scene, settings.instancer):
        return settings.instancer, source
    armatures = list[bpy.types.Object]()
    for figure in figures:
        yield Progress("Making loops", len(armatures) / len(figures))
        armatures.append(shop.build(f"{settings.name} figure {len(armatures) + 1}", figure.model, settings))
        rig = shop.read(armatures[-1])
        with in_context(scene, update=False):
            loop_action(
                rig, loop_for(figure, rig.body, crowd.crowd, inputs.shot, inputs.memo), scene.frame_start
            )
    instancer = new_instancer(
        settings.name, armatures, which, paths, scene.frame_start, take.step, unit, numbers
    )
    shop.made.append(instancer)
    return instancer, source
