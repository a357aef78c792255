"""The walks of a crowd's parties: where they start, their formations, and new tries for those who touch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.crowd import Crowd
from ..progress import Job, part
from .blocking import Blocking, discs_of, owners_of
from .discs import BEFORE, STEP, Discs, joined, overlaps
from .entrances import UNREACHABLE, Entrances
from .floor import Floor
from .parties import Party
from .placing import TRIED, Room
from .steering import DRAWS, TURNS_TAKEN, Walkers, steered

ABREAST, IN_ANY_ORDER = 0.46, 0.55
"""In the tallest one's heights from one of a group to the next: for two who are abreast, and for others."""
WHEELING, STEADY_WHEELING = 0.35, 0.015
"""The share of its speed that a member gains or loses while its group wheels. A loop slips by as much."""
TURN_RATE, GROUP_TURN_RATE, STEADY_GROUP_TURN_RATE = 1.3, 0.75, 1.0
"""Radians a second."""
WALL_SHARE = 0.8
"""The share of a body's disc that has to be clear of walls, which do not stride."""
START_GAP = 0.5
"""Metres that are sought round a party where it starts."""
STRAYING = 0.12, 1.0
"""How far starts lie off the way between two entrances: a share of its length, plus metres."""
STANDING, MOST_STANDING = 0.1, 0.55
"""m/s under which one stands, and the share of a walk from which that is being stuck."""
FIRST_LEG = 20.0
"""The most metres that a walk is made to go on for before its first entrance."""
TRIES = (2, 4, 6, 8, 12)
"""How many walks are tried at once for a party that has none yet, in one round after another."""


@dataclass(frozen=True, eq=False)
class Venue:
    """A crowd with its floor and its entrances."""

    crowd: Crowd
    floor: Floor
    entrances: Entrances


def walks_of(parties: Sequence[Party], others: Discs, venue: Venue) -> Job[list[Blocking | None]]:
    """A walk for each party, on which they give way to each other; None for one that finds no way."""
    if not parties:
        return []
    samples, room = len(others.centres), _room_among(others, venue)
    starts = [_start(party, 0, room, venue, take=True) for party in parties]
    walks = yield from part(_walked(parties, starts, others, venue, singly=False), 0.0, 0.7)
    failed = _in_the_way(walks, others, venue.floor) | _later_of_pairs(walks, samples)
    kept = discs_of((walk for index, walk in enumerate(walks) if index not in failed), samples)
    again = [parties[index] for index in sorted(failed)]
    found = iter((yield from part(walks_among(again, joined([others, kept], samples), venue), 0.7, 1.0)))
    return [next(found) if index in failed else walk for index, walk in enumerate(walks)]


def walks_among(
    parties: Sequence[Party], others: Discs, venue: Venue, draw: int = 0, like: Sequence[Blocking] = ()
) -> Job[list[Blocking | None]]:
    """The same, among others who give no way.

    Args:
        draw: Another number gives other walks.
        like: A walk for each party, whose start is tried first.
    """
    samples, found, room = len(others.centres), dict[int, Blocking](), None
    for attempt, tries in enumerate((*([1] if like else []), *TRIES)):
        wanted = [index for index in range(len(parties)) if index not in found for _ in range(tries)]
        if not wanted:
            break
        room, tried = room or _room_among(others, venue), [parties[index] for index in wanted]
        if like and not attempt:
            starts = [_start_of(like[index], venue) for index in wanted]
        else:
            draws = (
                1 + at % tries + max(TRIES) * (attempt + (len(TRIES) + 1) * draw) for at in range(len(tried))
            )
            starts = [_start(party, number, room, venue) for party, number in zip(tried, draws, strict=True)]
        walks = yield from part(_walked(tried, starts, others, venue, singly=True), 1 - 0.3**attempt, 1.0)
        failed = _in_the_way(walks, others, venue.floor)
        discs = discs_of(walks, samples)
        owners = owners_of(walks)
        rivals, chosen = owners[overlaps(discs, discs)], list[int]()
        for at, index in enumerate(wanted):
            if not (at in failed or index in found):
                found[index] = walks[at]
                chosen.append(at)
                failed.update(rivals[rivals[:, 0] == at, 1].tolist())
        room.take(discs := discs[np.isin(owners, chosen)])
        others = joined([others, discs], samples)
    return [found.get(index) for index in range(len(parties))]


_Start = tuple[Floats, int, Floats]
"""A place (2,), the entrance that is headed for from there, and the `Walkers.draws`."""


def _room_among(others: Discs, venue: Venue) -> Room:
    room = Room(venue.floor, venue.entrances)
    room.take(others)
    return room


def _start(party: Party, draw: int, room: Room, venue: Venue, take: bool = False) -> _Start:
    """A place with room on the way between two entrances. So the flow is even from the start."""
    random = np.random.default_rng(venue.crowd.stream("walk", party.number, draw))
    entrances = venue.entrances
    places, pairs = room.drawn(random, 2 * TRIED), random.integers(len(entrances.places), size=(2, 2 * TRIED))
    ways = entrances.distance(pairs, entrances.places[pairs], places)
    apart, radius = entrances.apart[pairs[0], pairs[1]], _radius(party, venue.crowd)
    straying = (ways.sum(0) - apart) / (STRAYING[0] * apart + STRAYING[1])
    odds = (
        np.log(entrances.weights[pairs].prod(0))
        - np.minimum(straying**2, 50)
        + random.gumbel(size=len(places))
    )
    cramped = (
        np.maximum(radius + START_GAP - room.at(places), 0) + (ways.max(0) > UNREACHABLE / 2) * UNREACHABLE
    )
    odds -= (np.maximum(random.random() * min(FIRST_LEG, 0.6 * entrances.extent) - ways[1], 0) / 3) ** 2
    best = int((odds - 200 * cramped).argmax())
    if take:
        room.take(Discs(places[None, [best]], np.array([radius])))
    return places[best], int(pairs[1, best]), random.random((DRAWS, 4))


def _start_of(walk: Blocking, venue: Venue) -> _Start:
    """Where a walk begins, and the entrance that it comes nearer to over its first seconds."""
    entrances, ends = venue.entrances, walk.paths[[0, min(4 * BEFORE, len(walk.paths) - 1)], :, :2].mean(1)
    before, after = entrances.distance(np.arange(len(entrances.places)), entrances.places, ends[:, None])
    random = np.random.default_rng(venue.crowd.stream("walk", walk.party.number))
    return ends[0], int((after - before).argmin()), random.random((DRAWS, 4))


def _spoke(party: Party, crowd: Crowd) -> float:
    """Metres from a party's middle to each of it. Three keep a triangle."""
    count, tallest = len(party.extras), max(extra.size for extra in party.extras)
    side = tallest * (ABREAST if count == 2 and not crowd.steady else IN_ANY_ORDER)
    return side / 2 / math.sin(math.pi / count) if count > 1 else 0.0


def _radius(party: Party, crowd: Crowd) -> float:
    return _spoke(party, crowd) + float(party.radii.max())


def _walked(
    parties: Sequence[Party], starts: Sequence[_Start], others: Discs, venue: Venue, singly: bool
) -> Job[list[Blocking]]:
    crowd = venue.crowd
    places, entrances, draws = (np.array(each) for each in zip(*starts, strict=True))
    spokes, radii = (np.array([measure(party, crowd) for party in parties]) for measure in (_spoke, _radius))
    walkers = Walkers(
        places=places,
        entrances=entrances,
        speeds=np.array([party.speed for party in parties]),
        radii=radii,
        wall_radii=curves.mix(spokes, radii, WALL_SHARE),
        turn_rates=np.where(spokes, STEADY_GROUP_TURN_RATE if crowd.steady else GROUP_TURN_RATE, TURN_RATE),
        stop=spokes == 0,
        draws=draws,
        turns=np.array([party.number for party in parties]) % TURNS_TAKEN,
    )
    paths = yield from steered(
        walkers, others, venue.floor, venue.entrances, steady=crowd.steady, singly=singly
    )
    sizes = np.array([len(party.extras) for party in parties])
    walks = [Blocking(party, paths[:, index, None]) for index, party in enumerate(parties)]
    for size in set(sizes.tolist()) - {1}:
        groups = np.flatnonzero(sizes == size)
        members = _in_formation(paths[:, groups], size, spokes[groups], crowd.steady)
        for at, index in enumerate(groups):
            walks[index] = Blocking(parties[index], members[:, at])
    return walks


def _in_formation(paths: Floats, size: int, spokes: Floats, steady: bool) -> Floats:
    """(samples, groups, size, 3), from the middles' paths. A group wheels no faster than its steps allow."""
    headings, sector = paths[..., 2], 2 * np.pi / size
    most = (STEADY_WHEELING if steady else WHEELING) * rot.norm(np.diff(paths[..., :2], axis=0)) / spokes
    angles = np.empty(headings.shape)
    angles[0] = headings[BEFORE]
    for sample in range(1, len(paths)):
        behind = (headings[max(sample, BEFORE)] - angles[sample - 1] + sector / 2) % sector - sector / 2
        angles[sample] = angles[sample - 1] + behind.clip(-most[sample - 1], most[sample - 1])
    bearings = curves.smooth(angles, 0.3 / STEP)[..., None] + np.pi / size + sector * np.arange(size)
    in_file = curves.envelope(curves.ramp(np.abs(np.sin(headings - angles)), 0.4, 0.8), 0.6 / STEP)
    reach = spokes * curves.mix(1.0, IN_ANY_ORDER / ABREAST, in_file * (size == 2 and not steady))
    places = paths[:, :, None, :2] + reach[..., None, None] * rot.ahead(bearings)[..., :2]
    steps, ahead = np.gradient(places, axis=0), rot.ahead(headings)[:, :, None]
    aside = steps[..., 1] * ahead[..., 0] - steps[..., 0] * ahead[..., 1]
    drift = np.arctan2(aside, np.maximum(rot.dot(steps, ahead[..., :2]), STEP / 2))
    return np.concatenate([places, (headings[..., None] + drift)[..., None]], axis=-1)


def _in_the_way(walks: Sequence[Blocking], others: Discs, floor: Floor) -> set[int]:
    """The walks on which somebody touches a wall or one of the others, or is stuck."""
    discs, owners = discs_of(walks, len(others.centres)), owners_of(walks)
    walled = (floor.room_at(discs.centres[BEFORE - 1 :]) < WALL_SHARE * discs.radii).any(0)
    steps = rot.norm(np.diff(discs.centres[BEFORE:], axis=0))
    stuck = (steps < STEP * STANDING).mean(0) > MOST_STANDING
    return {*owners[walled | stuck].tolist(), *owners[overlaps(discs, others)[:, 0]].tolist()}


def _later_of_pairs(walks: Sequence[Blocking], samples: int) -> set[int]:
    """Of each two walks that touch, the later."""
    discs = discs_of(walks, samples)
    first, second = owners_of(walks)[overlaps(discs, discs)].T
    return set(second[first < second].tolist())
