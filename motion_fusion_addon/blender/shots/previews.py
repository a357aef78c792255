"""Routes without timing or poses, quick enough to follow a dragged marker."""

from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ...core.errors import MotionFusionError
from ...core.math.arrays import Point
from ...core.model.options import Planner
from ...core.model.route import Route
from ...core.model.settings import Affects, cache_key
from ...core.model.shot import Character
from ...core.navigation.build.world import World
from ...core.navigation.query.agent import AgentParams, agent_params_of
from ...core.navigation.query.router import Router, Walkable
from ...core.progress import Job
from ...core.scheduling.staging.itinerary import closed_to
from ...core.scheduling.staging.route_cache import Disc
from ...core.tasks.compiling import with_meetings
from ..movers import moving_objects
from ..sets.reading import read_world
from ..settings import cast_of, settings_of
from ..things.reading import read_doors
from . import reading

MOST_PREVIEWS = 24
"""In a larger cast, only the active character and those at the top of the list are previewed."""


@dataclass(frozen=True)
class PreviewRequest:
    """All that one character's route depends on, as plain data: equal requests give the same route."""

    id: int
    world: World
    planner: Planner
    agent: AgentParams
    places: tuple[Point, ...]
    avoid: tuple[Disc, ...]
    settings: tuple[Any, ...]
    character: Character = field(compare=False)


@dataclass(frozen=True, eq=False)
class Preview:
    """A route; or the reason that there is none, and the object in the way if one is."""

    request: PreviewRequest
    route: Route | None
    refusal: str = ""
    blocker: str | None = None


def still_set(scene: bpy.types.Scene) -> World:
    """The set as a Fuse would read it, without stepping through any frames."""
    moving = moving_objects(scene, [member.armature for member in cast_of(scene) if not member.locked])
    return read_world(scene, reading.not_set(scene) | moving | reading.handled(scene, read_doors(scene)))


def read_requests(scene: bpy.types.Scene) -> tuple[list[PreviewRequest], list[str]]:
    """A request for each character that is not locked, the active one first; and why any is missing.

    This steps through no frames and changes nothing, so it is safe while the animator works.
    """
    settings = settings_of(scene)
    free = [member for member in cast_of(scene) if not member.locked]
    active = settings.cast[settings.active_character : settings.active_character + 1]
    free.sort(key=lambda member: member not in active)
    if not free:
        return [], []
    try:
        world = still_set(scene)
    except MotionFusionError as error:
        return [], [str(error)]
    meetings, requests, faults = list(reading.read_meetings(scene)[0]), [], []
    resources = reading.read_resources(scene)
    for member in free[:MOST_PREVIEWS]:
        try:
            who = reading.read_blocking(scene, member)
        except MotionFusionError as error:
            faults.append(str(error))
            continue
        places = (who.start, *(at for task in with_meetings(who, meetings).tasks for at in task.way))
        places += places * (len(places) == 1)
        curve = None if who.curve is None else who.curve.tobytes()
        avoid = tuple(closed_to(who, resources).values())
        others = (cache_key(who, Affects.ROUTES), curve)
        requests.append(
            PreviewRequest(who.id, world, settings.planner, agent_params_of(who), places, avoid, others, who)
        )
    return requests, faults


def preview(request: PreviewRequest) -> Job[Preview]:
    """The route that the character would take if it had the set to itself."""
    router, curve = Router(request.world, request.character, request.planner), request.character.curve
    start, *via, goal = request.places
    try:
        if curve is None:
            route = yield from router.routing(start, goal, via, request.avoid)
        else:
            route = router.follow(np.vstack([start, curve, goal]), request.avoid)
    except MotionFusionError as error:
        return Preview(request, None, str(error), getattr(error, "blocker", None))
    return Preview(request, route)


def walkable(request: PreviewRequest) -> Walkable:
    """Where the character can stand, in the parts of the set that routes have needed so far.

    That is nowhere if it can't stand at its start, which its route's refusal explains.
    """
    try:
        return Router(request.world, request.character, request.planner).walkable()
    except MotionFusionError:
        return Walkable(np.empty((0, 3)), request.agent.cell)
