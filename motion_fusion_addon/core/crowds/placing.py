"""Places for those who stay: seats, rings to talk in, and spots to stand on."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..animation.sources.acts.perching import Perch, Sitter, perch_at
from ..geometry.seats import edges_of_thing
from ..geometry.surface import Surface
from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.crowd import Crowd
from ..skeleton.body import Body
from ..skeleton.mannequin import mannequin_body
from .blocking import Blocking, Seat
from .discs import Discs
from .entrances import Entrances
from .floor import Floor
from .parties import USUAL_HEIGHT, Party

SEAT_WIDTH = 0.44
"""In heights: what one who sits takes of a bench."""
TRUNK_HEIGHTS = (0.1, 0.3, 0.5, 0.8)
"""In legs above the hips: where the room of one who sits is felt. Armrests lie under the second."""
TRIED = 40
"""Places that are drawn for a party."""
WAY_PAST, LEAST_GAP = 2.4, 0.15
"""Metres round a party: what leaves others a way past it, and the least."""
CLEAR_OF_ENTRANCES = 0.8
"""Metres round an entrance in which nobody stays."""
RING_SPACING, RING_JITTER = 0.63, 0.2
"""In heights from one who talks to the next, which suits any build; and radians that each is turned."""
OUTLOOK = 2.5
"""Metres ahead at which one who stands alone likes to see open floor."""
_STAMPED = 3.0
"""Metres round a disc within which it is noted."""


def seats_of(crowd: Crowd, surface: Surface) -> Iterator[Seat]:
    """The places on a crowd's seats, in a drawn order. Each seat is measured only once it is come to."""
    height = float(np.mean([body.height for body in crowd.rigs] or USUAL_HEIGHT))
    sitter, random = Sitter(mannequin_body(height)), np.random.default_rng(crowd.stream("seats"))
    taken, spare = np.empty((0, 3)), list[Seat]()
    for index in random.permutation(len(crowd.seats)):
        own = []
        for edge in edges_of_thing(crowd.seats[index].triangles, surface, height):
            count = max(int(edge.width / (SEAT_WIDTH * height)), 1)
            for along in (random.permutation(count) + 0.5) * edge.width / count:
                rim = edge.at(along, sitter.half_width)
                hips = rim - sitter.body.leg_length / 3 * rot.ahead(edge.facing)
                if (rot.norm(taken - hips) < 0.9 * SEAT_WIDTH * height).any():
                    continue
                perch = perch_at(rim, edge.facing, sitter, False, surface)
                if not isinstance(perch, str) and _has_room(perch, sitter.body, surface):
                    taken = np.vstack([taken, hips])
                    own.append(Seat(rim, perch))
        half = (len(own) + int(random.integers(2))) // 2  # Strangers spread out before they share a bench.
        yield from own[: max(half, 1)]
        spare += own[max(half, 1) :]
    yield from spare


def _has_room(perch: Perch, body: Body, surface: Surface) -> bool:
    """Whether nothing lies across one who sits, such as a backrest that is another object."""
    ahead, left, leg = rot.ahead(perch.facing), rot.ahead(perch.facing + np.pi / 2), body.leg_length
    hips, sides = perch.world(perch.hip), np.outer((-1, 1), left)
    trunk = hips + np.outer(TRUNK_HEIGHTS, leg * rot.Z) + 0.05 * leg * ahead
    knees = hips + sides * 0.15 * leg + 0.6 * leg * ahead
    lines = [
        (trunk, trunk + 0.25 * leg * ahead),
        (trunk[1:] + body.radius * sides[0], trunk[1:] + body.radius * sides[1]),
        (knees - 0.6 * leg * ahead, knees),
        (knees, perch.stand + sides * 0.15 * leg + 0.08 * leg * rot.Z + body.sole_ends[1] * ahead),
    ]
    return bool(np.isinf(surface.hits(*(np.concatenate(ends) for ends in zip(*lines, strict=True)))).all())


@dataclass(eq=False)
class Room:
    """A floor's clearance, less what has been taken of it."""

    floor: Floor
    entrances: Entrances

    def __post_init__(self) -> None:
        self._clearance = self.floor.clearance.copy()

    def at(self, points: Floats) -> Floats:
        """(...,), metres from points (..., 2) to the nearest wall or disc."""
        return self._clearance[self.floor.cells_of(points)]

    def take(self, discs: Discs, sample: int = 0) -> None:
        """Note some discs where they are at one time."""
        centres = discs.centres[min(sample, len(discs.centres) - 1)]
        for centre, radius in zip(centres, discs.radii, strict=True):
            (x0, x1), (y0, y1) = self.floor.cells_of(centre + np.array([[-1], [1]]) * (radius + _STAMPED))
            x, y = (
                self.floor.corner[axis] + (np.arange(low, high + 1) + 0.5) * self.floor.cell - centre[axis]
                for axis, (low, high) in enumerate(((x0, x1), (y0, y1)))
            )
            near = self._clearance[x0 : x1 + 1, y0 : y1 + 1]
            np.minimum(near, np.hypot(x[:, None], y) - radius - self.floor.cell / 2, out=near)

    def drawn(self, random: np.random.Generator, count: int) -> Floats:
        """(count, 2), places that are evenly spread over the roomy floor."""
        nodes = self.entrances.nodes
        jitter = (random.random((count, 2)) - 0.5) * self.entrances.cell
        return nodes[random.integers(len(nodes), size=count)] + jitter


def seated(party: Party, seat: Seat) -> Blocking:
    """One who sits, whose path is at the seat's rim."""
    return Blocking(party, np.array([[[*seat.rim[:2], seat.facing]]]), seat)


def stands_for(party: Party, room: Room, random: np.random.Generator) -> Iterator[Blocking]:
    """Places with room for a party that talks or stands. Those that leave a way past it come first."""
    count, heights = len(party.extras), [extra.size for extra in party.extras]
    spacing = RING_SPACING * (np.mean(heights) + max(heights)) / 2 if count > 1 else 0.0
    radius = spacing / 2 / math.sin(math.pi / max(count, 2))
    middles = room.drawn(random, TRIED)
    in_the_way = rot.norm(middles[:, None] - room.entrances.places).min(1) - CLEAR_OF_ENTRANCES
    gaps = np.minimum(room.at(middles), in_the_way) - radius - party.radii.max()
    for index in np.argsort(-np.minimum(gaps, WAY_PAST), kind="stable"):
        if gaps[index] < LEAST_GAP:
            return
        bearings = random.uniform(-np.pi, np.pi, 3)
        views = room.at(middles[index] + OUTLOOK * rot.ahead(bearings)[:, :2])
        facings = bearings[views.argmax()] + np.arange(count) * 2 * np.pi / count
        places = middles[index] - radius * rot.ahead(facings)[:, :2]
        facings += random.uniform(-RING_JITTER, RING_JITTER, count)
        yield Blocking(party, np.column_stack([places, facings])[None])
