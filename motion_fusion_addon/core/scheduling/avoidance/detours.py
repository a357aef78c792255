"""Replanning for a blocked leg: round what stands still, or by a refuge in which to let others pass."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from ...math.arrays import Floats, point_of
from ...math.curves import frames_in
from ...model.shot import Character
from ..behaviour.sight import seen_from
from ..resources.passages import narrow_at
from ..resources.reservations import Reservations
from ..staging.route_cache import PathRequest, RouteCache
from ..timing.solo_planner import Move
from .proxies import RADIUS, VX, VY

REFUGE_REACH, _REFUGE_GRID, _REFUGES_APART = 6.0, 0.25, 1.2
"""m. The half-width and spacing of the grid searched for refuges, and the least gap between two tried."""
_REFUGES = 3
"""The most refuges that are tried for one leg."""
_BY_THE_GOAL = 1.0
"""m. For a blockage this near the goal, the refuge is sought there and not at the start."""
_HIDDEN_PENALTY = 4.0
"""m that a refuge counts as further away for being out of sight."""
_GROUP_REACH = 4.0
"""m from the route within which all parked characters are avoided by one detour."""
_AT_REST = 0.02
"""m/s."""
_QUERY_SECONDS = 0.2
"""s between queries of the reservation table."""


def round_the_parked(move: Move, reservations: Reservations, scale: float) -> PathRequest | None:
    """A path request with a keep-out disc on each parked character near a move; None if none blocks it.

    At a `scale` of 1 the discs leave full room to pass.
    """
    leg, stretch = move.leg, move.stretch
    if not any(collision.parked for collision in move.blocked):
        return None
    rows = np.arange(0, len(stretch.position), frames_in(_QUERY_SECONDS, stretch.fps))
    reach = np.full(len(rows), _GROUP_REACH)
    others = reservations.near(leg.character.name, stretch.first + rows, stretch.position[rows, :2], reach)
    return _round(np.unique(others.proxies[others.parked & others.firm], axis=0), move, scale)


def round_the_resting(move: Move, reservations: Reservations) -> PathRequest | None:
    """The same for what stands still when it first blocks a move, such as a door that is open for a while."""
    leg, first = move.leg, next((each for each in move.blocked if not each.lasting), None)
    if first is None:
        return None
    where = np.array([first.frame]), np.array([first.at[:2]]), np.array([_GROUP_REACH])
    others = reservations.near(leg.character.name, *where)
    proxies = others.proxies[others.firm & (others.owner == reservations.owners.index(first.other))]
    if not len(proxies) or np.abs(proxies[:, VX : VY + 1]).max() > _AT_REST:
        return None
    return _round(proxies, move, 1.0)


def _round(proxies: Floats, move: Move, scale: float) -> PathRequest:
    radius = move.leg.character.body.radius
    return move.leg.request.avoiding(
        *((point_of(each[:3]), scale * (float(each[RADIUS]) + radius)) for each in proxies)
    )


def by_refuges(move: Move, reservations: Reservations, routes: RouteCache) -> Iterator[PathRequest]:
    """Path requests with an added waypoint at a refuge, where nobody else comes; the shortest first.

    A refuge is near the goal if others have yet to pass there, or else between the start and the blockage.
    """
    leg, blockage = move.leg, np.array(move.blocked[0].at)
    character, request, (start, end) = leg.character, leg.request, leg.course.points[[0, -1]]
    at_end = math.dist(blockage, end) < min(_BY_THE_GOAL, math.dist(blockage, start))
    centre = end if at_end else start
    places = standing_room(character, centre, REFUGE_REACH, _REFUGE_GRID, routes)
    places = _undisturbed(places, centre, move, reservations)
    if not at_end:
        places = places[(places - start) @ (blockage - start) <= math.dist(blockage, start) ** 2]
    narrow = leg.course.points[narrow_at(leg, leg.course.along)]
    far_end = (start, *narrow)[-1] if at_end else (*narrow, end)[0]
    hidden = ~seen_from(character, centre, places, routes.world.surface)
    length = np.linalg.norm(places - centre, axis=1) + np.linalg.norm(places - far_end, axis=1)
    length += _HIDDEN_PENALTY * hidden
    for _ in range(_REFUGES):
        if math.isinf(length.min(initial=math.inf)):
            return
        best = point_of(places[length.argmin()])
        yield replace(request, via=(*request.via, best) if at_end else (best, *request.via))
        length[np.linalg.norm(places - best, axis=1) < _REFUGES_APART] = math.inf


def standing_room(
    character: Character, centre: Floats, reach: float, grid: float, routes: RouteCache
) -> Floats:
    """(n, 3), the points of a grid round a centre at which a character has room to stand."""
    steps = np.arange(-reach, reach + grid, grid)
    points = centre + np.stack(np.meshgrid(steps, steps, [0.0]), -1).reshape(-1, 3)
    probe = routes.router(character).probe(points)
    points[:, 2] = probe.floor
    return points[(probe.clearance >= character.body.radius) & probe.plain]


def _undisturbed(places: Floats, centre: Floats, move: Move, reservations: Reservations) -> Floats:
    """Those of some places (n, 3) that stay clear of others' claims once the character is ready to go."""
    middle, fps = centre[:2], move.stretch.fps
    first = round(move.departure.ready * fps)
    last = max(reservations.settled(middle - REFUGE_REACH, middle + REFUGE_REACH), first)
    frames = np.arange(first, last + 1, frames_in(_QUERY_SECONDS, fps))
    reach = np.full(len(frames), 2 * REFUGE_REACH)
    others = reservations.near(move.leg.character.name, frames, np.tile(middle, (len(frames), 1)), reach)
    proxies = others.proxies[others.firm | others.parked]
    if not len(proxies):
        return places
    distance, nearest = cKDTree(proxies[:, :3]).query(places)
    return places[distance > proxies[nearest, RADIUS] + move.proxies[0, RADIUS]]
