"""The move of one who keeps up with a leader: a lattice search whose cost is being out of place."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt, maximum_filter1d
from scipy.spatial import KDTree

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats, Ints, point_of
from ...model.abilities import abilities_of
from ...model.company import Escort, first_nearest, progress_on
from ...progress import Job
from ..avoidance.lanes import Lanes, Stations, lanes_of, stations_of
from ..avoidance.lattice_search import StaticCosts, search, static_costs_of
from ..avoidance.swerve import swerve
from ..avoidance.traffic import COLLISION, SearchBand, others_in, traffic_of
from ..staging.course import SPACING
from ..staging.legs import Leg, rerouted
from ..timing.pacing import Departure, brisk_lattice
from ..timing.solo_planner import Move, SoloPlanner
from ..timing.time_lattice import TOP_RATE, TimeLattice

BRISK = 1.3
"""Its top speed, in its leader's."""
SEARCHES = ((4.0, 1.4), (12.0, 2.4), (30.0, 2.4))
"""The seconds that it may fall behind and the metres that it may step aside, in the order tried."""
CLOSENESS = 0.9
"""The scale of the proxies: people in company need less room than strangers."""
OUT_OF_PLACE, IN_PLACE, FAR_OUT, AHEAD = 4.0, 0.4, 1.5, 2.0
"""The cost of a tick for each metre out of place: up to `IN_PLACE`, at all, and the factor if ahead."""
CLOSING_IN = 8.0
"""The same for each metre by which a follower is further ahead than `IN_PLACE`."""
TOWARDS_THE_LEADER, AWAY_FROM_THE_LEADER = 1.0, 12.0
"""The same for each metre aside."""
BYSTANDER = 8.0
"""The factor on the cost of a soft claim, so that keeping its place does not outweigh that."""
PARTED = 25.0
"""The cost of a tick with a stranger between it and its leader. It would sooner fall into file."""
SMOOTHING, SETTLING = 1.6, 3.0
"""Ticks: the sigma that evens out its whole rates, and how far from a stand or a halt that sets in."""
NOTICED_SWERVE = 0.15
"""m. If the leader steps further aside for others, so does this one."""
_SAMPLE_SECONDS, _SPEED_REACH = 0.1, 4.0
"""s between samples of the leader's path, and the m either way for which the leader's speed counts."""


def path_of(moves: Sequence[Move]) -> Floats:
    """(frames, 3), where a character is from the first frame to the end of some moves."""
    path = np.empty((max(move.stretch.last for move in moves) + 1, 3))
    path[:] = moves[0].stretch.position[0]
    for stretch in (move.stretch for move in moves):
        path[stretch.first :] = curves.on_every_frame(stretch.position, len(path) - stretch.first)
    return path


def kept_up(
    leg: Leg, escort: Escort, leaders: Sequence[Move], departure: Departure, stay: float, planner: SoloPlanner
) -> Job[Move]:
    """Plan a leg beside or behind the moves that its leader has made."""
    path = path_of(leaders) if isinstance(escort.leader, str) else escort.leader
    leg = yield from _swerving_too(leg, leaders, planner)
    times, wanted, speeds = _places_in_time(leg, escort, path, departure.ready, planner.fps)
    lattice = brisk_lattice(leg, departure, speeds)
    stations, moves = stations_of(lattice, leg, planner.margin(leg)), []
    for lag, reach in SEARCHES:
        found = _search(leg, escort, lattice, stations, (times, wanted), lag, reach, planner)
        move = Move(leg, departure, *planner.walked(leg, lattice, *found))
        moves.append(replace(move, blocked=planner.blocked(move, stay)))
        if all(collision.frame == 0 for collision in moves[-1].blocked):
            break
    return min(moves, key=lambda move: move.trouble)


def _swerving_too(leg: Leg, leaders: Sequence[Move], planner: SoloPlanner) -> Job[Leg]:
    """The leg, moved aside by as much as the leader was where it passed nearest."""
    walks = [move for move in leaders if move.stretch.along[-1]]
    if not walks or not leg.request.curve:
        return leg
    routed = np.vstack([move.leg.course.at(move.leg.course.points, move.stretch.along) for move in walks])
    aside, curve = np.vstack([move.stretch.position for move in walks]) - routed, np.array(leg.request.curve)
    gaps, nearest = KDTree(routed).query(curve)
    aside = curves.smooth(aside[nearest] * curves.ramp(gaps, 3.5, 2.5)[:, None], 3.0)
    if rot.norm(aside).max() < NOTICED_SWERVE:
        return leg
    curve += aside * curves.fades(len(curve), 10, 10)[:, None]
    request = replace(leg.request, curve=tuple(map(point_of, curve)))
    return (yield from rerouted(leg, request, planner.routes)) or leg


def _places_in_time(
    leg: Leg, escort: Escort, path: Floats, ready: float, fps: float
) -> tuple[Floats, Floats, Floats]:
    """Times in seconds, how far along its course it should be then, and a top speed for each sample."""
    course, step = leg.course, curves.frames_in(_SAMPLE_SECONDS, fps)
    frames = np.arange(round(ready * fps), max(len(path), round(ready * fps) + 1) + step, step)
    leader = path[np.minimum(frames, len(path) - 1)]
    moved = np.flatnonzero(np.diff(escort.way, axis=0, append=escort.way[-1:] + 1).any(1))
    progress = progress_on(escort.way[moved], leader, first_nearest(escort.way[moved], leader[0]))
    places = np.interp(progress_on(course.points, escort.places), np.arange(len(course.along)), course.along)
    wanted = np.interp(progress, np.arange(len(moved)), places[moved])
    # Its leader's last steps bring it to its own end, however near that is to where it has come.
    wanted[progress >= min(progress[-1], len(moved) - 1.5)] = course.along[-1]
    speeds = np.zeros(len(course.along))
    np.maximum.at(speeds, course.sample_at(wanted), rot.norm(curves.velocity(leader[:, :2], fps / step)))
    speeds = maximum_filter1d(speeds, 2 * round(_SPEED_REACH / SPACING) + 1, mode="nearest")
    body = abilities_of(leg.character.body)
    runs = (speeds > body.run) | (leg.speed > body.run)
    speeds = np.minimum(
        BRISK * np.maximum(speeds, 0.9 * leg.speed), np.where(runs, body.sprint, 0.98 * body.run)
    )
    return frames / fps, wanted, speeds


def _search(
    leg: Leg,
    escort: Escort,
    lattice: TimeLattice,
    stations: Stations,
    places: tuple[Floats, Floats],
    lag: float,
    reach: float,
    planner: SoloPlanner,
) -> tuple[Floats, Floats | None]:
    """The station at each tick, and any offset from the course."""
    band = _band_of(lattice, *places, math.ceil(lag / lattice.tick))
    ticks = np.arange(len(band.first), dtype=float)
    wanted = np.interp(lattice.time_of(ticks), *places)
    ahead = lattice.along[band.first[:, None] + np.arange(band.width)] - wanted[:, None]
    out = np.abs(ahead) * np.where(ahead > 0, AHEAD, 1.0)
    closing_in = CLOSING_IN * (not escort.aside) * (ahead - IN_PLACE).clip(0)
    costs = (OUT_OF_PLACE * np.minimum(out, IN_PLACE) + FAR_OUT * out + closing_in)[:, None].astype(
        np.float32
    )
    lanes, traffic = Lanes(np.array([0.0]), np.ones((1, len(lattice.along)), bool)), np.zeros_like(costs)
    if reservations := planner.reservations:
        lanes = lanes_of(lattice, stations, leg, planner.routes.router(leg.character), reach, 0.7)
        others = others_in(band, lattice, stations, reach, reservations, leg.character.name, planner.fps)
        traffic = traffic_of(band, lattice, stations, lanes, others, CLOSENESS)
        traffic = np.where(traffic < COLLISION, np.float32(BYSTANDER) * traffic, traffic)
        with reservations.ignoring(leg.staged.task.companions):
            others = others_in(band, lattice, stations, reach, reservations, leg.character.name, planner.fps)
        costs = costs + _parted(
            traffic_of(band, lattice, stations, lanes, others, CLOSENESS), lanes, escort.aside
        )
    early = lattice.along[-1] - wanted > IN_PLACE
    arrival = np.where(early & (ticks < ticks[-1]), np.inf, 0.1 * ticks)
    path = search(
        band, _static_costs(lattice, lanes, escort.aside), traffic + costs, arrival, lattice.rolling
    )
    stations_at = _evened(lattice, path.stations, wanted[: len(path.stations)])
    return stations_at, swerve(lattice, lanes, band, traffic, path, False)


def _parted(traffic: Floats, lanes: Lanes, aside: float) -> Floats:
    """(ticks, lanes, stations), the cost of each cell that strangers' `traffic` cuts off from the leader."""
    taken = (traffic >= COLLISION) & (aside * (lanes.offsets + aside / 3) > 0)[:, None]
    outwards = slice(None, None, 1 if aside > 0 else -1)
    return np.float32(PARTED) * np.logical_or.accumulate(taken[:, outwards], axis=1)[:, outwards]


def _band_of(lattice: TimeLattice, times: Floats, wanted: Floats, lag: int) -> SearchBand:
    """The stations up to just past its place, or as near as it can have come, and `lag` ticks back."""
    solo, width = lattice.solo, min(TOP_RATE * (lag + 3), len(lattice.along))
    count = math.ceil((times[-1] - lattice.start) / lattice.tick) + len(solo)
    ticks = np.arange(count + 1)
    soon = np.interp(lattice.time_of(ticks.astype(float) + 2), times, wanted)
    allowed = np.searchsorted(lattice.along[solo], soon + 1e-6, "right") + 1
    furthest = np.minimum(np.minimum.accumulate(np.append(0, (allowed - ticks)[1:])) + ticks, len(solo) - 1)
    furthest = np.pad(furthest[: np.argmax(furthest == len(solo) - 1) + 1], (0, lag), "edge")
    return SearchBand(np.maximum(solo[furthest] - width + 1, 0), width)


def _static_costs(lattice: TimeLattice, lanes: Lanes, aside: float) -> StaticCosts:
    """All rates are alike, as its leader sets the pace. It would rather wait before it turns to set off."""
    usual = static_costs_of(lattice, lanes, np.zeros(len(lattice.along), bool), True, False)
    astray = np.abs(lanes.offsets) * np.where(
        aside * lanes.offsets > 0, AWAY_FROM_THE_LEADER, TOWARDS_THE_LEADER
    )
    occupying = np.where(np.isfinite(usual.occupying), astray[:, None] + 0.01, np.inf)
    occupying[0, lanes.middle, 0] = 0.0
    return StaticCosts(occupying.astype(np.float32), usual.steering)


def _evened(lattice: TimeLattice, stations: Ints, wanted: Floats) -> Floats:
    """A path at an even pace, where it switches between two whole rates.

    Stands and halts are kept; and so, while it is in its `wanted` place, are the leader's changes of pace.
    """
    moving = np.diff(stations, prepend=stations[0]) > 0
    free = moving & np.append(moving[1:], False) & lattice.walking[stations]
    free &= np.append(lattice.walking[stations[1:]], False)
    share = curves.ramp(distance_transform_edt(free), 0, SETTLING)
    places = np.interp(wanted, lattice.along, np.arange(len(lattice.along)))
    in_place = curves.ramp(
        curves.smooth(np.abs(lattice.along[stations] - wanted), SMOOTHING), 2 * IN_PLACE, IN_PLACE
    )
    changes = in_place * (places - curves.smooth(places, SMOOTHING))
    path = _standing_in_place(lattice, stations, places)
    even = curves.mix(path, curves.smooth(path, SMOOTHING) + changes, share)
    low = np.maximum.accumulate(np.where(free, 0, path))
    high = np.minimum.accumulate(np.where(free, path[-1], path)[::-1])[::-1]
    return np.maximum.accumulate(np.clip(even, low, high))


def _standing_in_place(lattice: TimeLattice, stations: Ints, places: Floats) -> Floats:
    """A path whose stands on the way are just at their `places`, if those lie before the next station."""
    path = stations.astype(float)
    for start, end in curves.runs(np.diff(stations) == 0):
        station, place = stations[start], np.median(places[start : end + 1])
        if 0 < station < place < station + 1 and lattice.may_stop[station + 1]:
            path[start : end + 1] = place
    return path
