"""Places for those who stay: seats, rings to talk in, and spots to stand on."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..animation.sources.acts.perching import Sitter, perch_at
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
_STAMPED = 3.5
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
                is_taken = (rot.norm(taken - hips) < 0.9 * SEAT_WIDTH * height).any()
                if is_taken or not _has_room(rim, edge.facing, sitter.body, surface):
                    continue
                perch = perch_at(rim, edge.facing, sitter, False, surface)
                if not isinstance(perch, str):
                    taken = np.vstack([taken, hips])
                    own.append(Seat(rim, perch))
        half = (len(own) + int(random.integers(2))) // 2  # Strangers spread out before they share a bench.
        yield from own[: max(half, 1)]
        spare += own[max(half, 1) :]
    yield from spare


def _has_room(rim: Floats, facing: float, body: Body, surface: Surface) -> bool:
    """Whether nothing lies across one who sits, such as a backrest that is another object."""
    ahead, leg = rot.ahead(facing), body.leg_length
    hips = rim + leg * (0.12 * rot.Z - 0.2 * ahead)
    sides = np.outer((-1, 1), rot.ahead(facing + np.pi / 2))
    trunk, thighs = hips + np.outer(TRUNK_HEIGHTS, leg * rot.Z), hips + 0.15 * leg * sides
    knees = thighs + 0.5 * leg * ahead
    lines = [
        (trunk, trunk + 0.25 * leg * ahead),
        (trunk[1:] + body.radius * sides[0], trunk[1:] + body.radius * sides[1]),
        (thighs, knees),
        (knees, knees + leg * (0.1 * ahead - 0.45 * rot.Z)),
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

    def take(self, discs: Discs) -> None:
        """Note some discs where they are at first."""
        floor, reach = self.floor, discs.radii[:, None] + _STAMPED
        bounds = (*floor.cells_of(discs.centres[0] - reach), *floor.cells_of(discs.centres[0] + reach))
        rows = np.column_stack([(discs.centres[0] - floor.corner) / floor.cell - 0.5, discs.radii]).tolist()
        for (x0, y0, x1, y1), (x, y, radius) in zip(np.transpose(bounds).tolist(), rows, strict=True):
            near = self._clearance[x0 : x1 + 1, y0 : y1 + 1]
            squares = (np.arange(x0, x1 + 1)[:, None] - x) ** 2 + (np.arange(y0, y1 + 1) - y) ** 2
            np.minimum(near, (np.sqrt(squares) - 0.5) * floor.cell - radius, out=near)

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
