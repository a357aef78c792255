"""Lanes: the lateral offsets from a route into which a character may step to avoid others."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d

from ...math.arrays import Bools, Floats
from ...model.abilities import abilities_of
from ...model.modes import GAITS, are_in
from ...navigation.query.router import Router
from ..staging.legs import Leg
from ..timing.time_lattice import TOP_RATE, TimeLattice
from .proxies import body_proxies

_WIDTH_PER_TICK = 0.38
"""A lane's width over the distance covered in a tick: a lane change at full speed turns by about 20°."""
_WIDTHS = (0.06, 0.2)
"""m. The narrowest and the widest lane."""
_MOST_STRETCH = 0.25
"""The share by which a lane may be longer or shorter than the route in a bend."""
_STEEPEST_ACROSS = 0.6
"""The most metres of rise per metre sideways between neighbouring lanes."""
_VIA_REACH = 0.25
"""m round a waypoint within which the character stays on its route."""
_EROSION = 5
"""Stations. A lane is open only in the middle of so many free ones in a row."""


@dataclass(frozen=True, eq=False)
class Stations:
    """A lattice's stations in the world: points (n, 3), left normals (n, 2) and proxies (n, 10)."""

    points: Floats
    sideways: Floats
    proxies: Floats


@dataclass(frozen=True, eq=False)
class Lanes:
    """Lanes from right to left, with the route in the middle.

    Attributes:
        offsets: (lanes,), in metres to the left.
        open: (lanes, stations), where the set leaves room. The route itself is always open.
    """

    offsets: Floats
    open: Bools

    @property
    def width(self) -> float:
        return float(self.offsets[1] - self.offsets[0]) if len(self.offsets) > 1 else np.inf

    @property
    def middle(self) -> int:
        return len(self.offsets) // 2


def stations_of(lattice: TimeLattice, leg: Leg, margin: float) -> Stations:
    """Place a lattice's stations in the world, with the body's proxies at the fastest path's speed."""
    course, samples = lattice.course, lattice.course.sample_at(lattice.along)
    points = course.at(course.points, lattice.along)
    steps = np.diff(lattice.walked, prepend=0.0, append=lattice.walked[-1])
    speed = np.minimum(steps[1:], steps[:-1]) * lattice.top / lattice.tick
    proxies = body_proxies(
        leg.character,
        points,
        course.heading[samples],
        speed,
        lattice.profile.manner[samples],
        lattice.profile.manners,
        margin,
    )
    return Stations(points, course.sideways[samples], proxies)


def lanes_of(
    lattice: TimeLattice, stations: Stations, leg: Leg, router: Router, reach: float, scale: float
) -> Lanes:
    """The lanes up to `reach` metres either side, at a `scale` of their usual width.

    One is open only if all between it and the route are.
    """
    furthest = TOP_RATE * np.diff(lattice.walked).max(initial=0.0)
    in_a_tick = min(furthest, lattice.tick * lattice.profile.speed.max())
    width = scale * float(np.clip(_WIDTH_PER_TICK * in_a_tick, *_WIDTHS))
    count = round(reach / width)
    offsets = width * np.arange(-count, count + 1)
    points = stations.points + offsets[:, None, None] * np.pad(stations.sideways, ((0, 0), (0, 1)))
    free = _walkable(points, leg, router, width)
    free &= np.abs(offsets)[:, None] * _curvature(lattice, stations) <= _MOST_STRETCH
    for centre, radius in leg.barred:
        free &= np.linalg.norm(points - centre, axis=2) > radius
    free = minimum_filter1d(free, _EROSION, axis=1) & ~_held_to_route(lattice, stations, leg)
    free[count] = True
    for side in (free[count:], free[count::-1]):
        np.logical_and.accumulate(side, out=side)
    return Lanes(offsets, free)


def _walkable(points: Floats, leg: Leg, router: Router, width: float) -> Bools:
    """Which points (lanes, stations, 3) have clearance, headroom and an even floor of the route's kind."""
    body, middle = leg.character.body, len(points) // 2
    probe = router.probe(points.reshape(-1, 3))
    floor, clearance, headroom = np.reshape(
        [probe.floor, probe.clearance, probe.headroom], (3, len(points), -1)
    )
    plain = probe.plain.reshape(floor.shape)
    rise = np.abs(np.diff(floor, axis=0))
    even = np.insert(rise <= _STEEPEST_ACROSS * width, middle, True, axis=0)
    high = headroom >= np.minimum(headroom[middle], abilities_of(body).upright)
    return (clearance >= body.radius) & even & high & (plain == plain[middle])


def _curvature(lattice: TimeLattice, stations: Stations) -> Floats:
    """(stations,), in radians per metre; 0 within halts."""
    turn = np.linalg.norm(np.diff(stations.sideways, axis=0), axis=1)
    return np.append(turn / np.maximum(np.diff(lattice.along), 1e-6) * lattice.walking[1:], 0.0)


def _held_to_route(lattice: TimeLattice, stations: Stations, leg: Leg) -> Bools:
    """(stations,), where no lane may be used: at both ends, at halts, over obstacles and by waypoints."""
    gaits = are_in(lattice.profile.manners, GAITS)
    held = ~gaits[lattice.profile.manner[lattice.course.sample_at(lattice.along)]] | ~lattice.walking
    held[:-1] |= ~lattice.walking[1:]
    held[[0, -1]] = True
    for point in leg.request.via:
        distance = np.linalg.norm(stations.points - point, axis=1)
        held |= distance <= distance.min() + _VIA_REACH
    return held
