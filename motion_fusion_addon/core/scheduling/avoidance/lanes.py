"""The lanes beside a route into which a character may step to give way."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d

from ...math.arrays import Bools, Floats
from ...model.abilities import abilities_of
from ...model.modes import GAITS, are_in
from ...navigation.query.router import Router
from ..staging.legs import Leg
from ..timing.time_lattice import CRUISE, TimeLattice
from .proxies import body_proxies

_WIDTH_PER_TICK = 0.38
"""A lane's width over the way made in a tick: changing lane at full speed turns by about 20 degrees."""
_WIDTHS = (0.06, 0.2)  # m
_MOST_STRETCH = 0.25
"""By how much a lane may be longer or shorter than the route, in a bend."""
_STEEPEST_ACROSS = 0.6
_VIA_REACH = 0.25  # m


@dataclass(frozen=True, eq=False)
class Stations:
    """The stations of a pace in the world: (stations, 3), (stations, 2), and the body's proxies there."""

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
        return float(self.offsets[1] - self.offsets[0])

    @property
    def middle(self) -> int:
        return len(self.offsets) // 2


def stations_of(lattice: TimeLattice, leg: Leg, margin: float) -> Stations:
    """Where the stations are, with the proxies of one who passes them unhindered."""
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


def lanes_of(lattice: TimeLattice, places: Stations, leg: Leg, router: Router, reach: float) -> Lanes:
    """The lanes up to `reach` metres either side."""
    width = float(np.clip(_WIDTH_PER_TICK * CRUISE * np.diff(lattice.walked).max(initial=0.0), *_WIDTHS))
    count = round(reach / width)
    offsets = width * np.arange(-count, count + 1)
    points = places.points + offsets[:, None, None] * np.pad(places.sideways, ((0, 0), (0, 1)))
    free = _roomy(points, leg, router, width)
    free &= np.abs(offsets)[:, None] * _curvature(lattice, places) <= _MOST_STRETCH
    for centre, radius in leg.barred:
        free &= np.linalg.norm(points - centre, axis=2) > radius
    free = minimum_filter1d(free, 5, axis=1) & ~_held_to_route(lattice, places, leg)
    free[count] = True
    for side in (free[count:], free[count::-1]):
        np.logical_and.accumulate(side, out=side)
    return Lanes(offsets, free)


def _roomy(points: Floats, leg: Leg, router: Router, width: float) -> Bools:
    """Where (lanes, stations, 3) is clear of walls, and ground of the same kind as the route's."""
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


def _curvature(lattice: TimeLattice, places: Stations) -> Floats:
    turn = np.linalg.norm(np.diff(places.sideways, axis=0), axis=1)
    return np.append(turn / np.maximum(np.diff(lattice.along), 1e-6) * lattice.walking[1:], 0.0)


def _held_to_route(lattice: TimeLattice, places: Stations, leg: Leg) -> Bools:
    """The stations at both ends, at halts, over obstacles and by waypoints."""
    gaits = are_in(lattice.profile.manners, GAITS)
    held = ~gaits[lattice.profile.manner[lattice.course.sample_at(lattice.along)]] | ~lattice.walking
    held[:-1] |= ~lattice.walking[1:]
    held[[0, -1]] = True
    for point in leg.request.via:
        distance = np.linalg.norm(places.points - point, axis=1)
        held |= distance <= distance.min() + _VIA_REACH
    return held
