"""Other routes for a character that finds no way along its own."""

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
from ..staging.route_cache import Roads, Trip
from ..timing.solo_planner import Move
from .proxies import RADIUS

REFUGE_REACH, _REFUGE_GRID, _REFUGES_APART = 6.0, 0.25, 1.2  # m
_REFUGES = 3
_BY_THE_GOAL = 1.0  # m
_ROUND_A_CORNER = 4.0
"""m that a refuge counts as further away for being out of sight."""
_GROUP_REACH = 4.0
"""m from the way within which others who stand for good are gone round in the same detour."""
_LOOK_SECONDS = 0.2


def round_the_parked(move: Move, reservations: Reservations) -> Trip | None:
    """The trip round those who stand for good near a move, if one of them blocks it."""
    stage, stretch = move.stage, move.stretch
    if not any(touch.parked for touch in move.blocked):
        return None
    rows = np.arange(0, len(stretch.position), frames_in(_LOOK_SECONDS, stretch.fps))
    reach = np.full(len(rows), _GROUP_REACH)
    others = reservations.near(stage.character.name, stretch.first + rows, stretch.position[rows, :2], reach)
    parked = np.unique(others.outlines[others.parked & others.firm], axis=0)
    discs = ((point_of(each[:3]), float(each[RADIUS]) + stage.character.body.radius) for each in parked)
    return stage.trip.avoiding(*discs)


def by_refuges(move: Move, reservations: Reservations, roads: Roads) -> Iterator[Trip]:
    """Trips by way of a place where nobody comes, the shortest first.

    It is near the goal if others have yet to pass there, and else near the start, short of the blockage.
    """
    stage, blockage = move.stage, np.array(move.blocked[0].at)
    character, trip, (start, end) = stage.character, stage.trip, stage.course.points[[0, -1]]
    at_end = math.dist(blockage, end) < min(_BY_THE_GOAL, math.dist(blockage, start))
    centre = end if at_end else start
    places = standing_room(character, centre, REFUGE_REACH, _REFUGE_GRID, roads)
    places = _undisturbed(places, centre, move, reservations)
    if not at_end:
        places = places[(places - start) @ (blockage - start) <= math.dist(blockage, start) ** 2]
    narrow = stage.course.points[narrow_at(stage, stage.course.along)]
    far_end = (start, *narrow)[-1] if at_end else (*narrow, end)[0]
    hidden = ~seen_from(character, centre, places, roads.world.surface)
    length = np.linalg.norm(places - centre, axis=1) + np.linalg.norm(places - far_end, axis=1)
    length += _ROUND_A_CORNER * hidden
    for _ in range(_REFUGES):
        if math.isinf(length.min(initial=math.inf)):
            return
        best = point_of(places[length.argmin()])
        yield replace(trip, via=(*trip.via, best) if at_end else (best, *trip.via))
        length[np.linalg.norm(places - best, axis=1) < _REFUGES_APART] = math.inf


def standing_room(character: Character, centre: Floats, reach: float, grid: float, roads: Roads) -> Floats:
    """(n, 3), the points of a grid round a centre at which a character has room to stand."""
    steps = np.arange(-reach, reach + grid, grid)
    points = centre + np.stack(np.meshgrid(steps, steps, [0.0]), -1).reshape(-1, 3)
    probe = roads.router(character).probe(points)
    points[:, 2] = probe.floor
    return points[(probe.clearance >= character.body.radius) & probe.plain]


def _undisturbed(places: Floats, centre: Floats, move: Move, reservations: Reservations) -> Floats:
    middle, fps = centre[:2], move.stretch.fps
    first = round(move.cue.ready * fps)
    last = max(reservations.settled(middle - REFUGE_REACH, middle + REFUGE_REACH), first)
    frames = np.arange(first, last + 1, frames_in(_LOOK_SECONDS, fps))
    reach = np.full(len(frames), 2 * REFUGE_REACH)
    others = reservations.near(move.stage.character.name, frames, np.tile(middle, (len(frames), 1)), reach)
    outlines = others.outlines[others.firm | others.parked]
    if not len(outlines):
        return places
    distance, nearest = cKDTree(outlines[:, :3]).query(places)
    return places[distance > outlines[nearest, RADIUS] + move.outlines[0, RADIUS]]
