"""Everyone's blocking, as if the crowds were alone in the set. So no change to the cast reshuffles them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ..errors import MotionFusionError
from ..model.crowd import Crowd
from ..navigation.build.world import World
from ..progress import Job, Progress, part
from .blocking import Blocking, Seat, discs_of
from .discs import Cylinders, Discs, gaps_at, joined
from .entrances import entrances_of
from .floor import floor_of
from .parties import SORTS, Party, parties_of, room_height_of
from .placing import Room, seated, seats_of, stands_for
from .replanning import CrowdPlan, with_fallbacks
from .walking import Venue, walks_of

FLOOR_EACH, STEADY_FLOOR_EACH = 4.0, 7.0
"""Square metres of roomy floor for each extra, at least; and for each of those who can't slow down."""
TALL = 1.9
"""Metres. Larger characters need more floor."""
SPARE_SEATS = 8
"""The free places that are known, for those whose own the cast takes."""


def venue_of(crowd: Crowd, world: World) -> Job[Venue]:
    """A crowd's floor and entrances, which do not depend on its count."""
    floor = yield from floor_of(crowd, world)
    return Venue(crowd, floor, entrances_of(floor, crowd.entrances, crowd.name))


def check_room(venues: Sequence[Venue]) -> None:
    """Refuse a count that a floor can't hold, beside those of earlier crowds that are on it."""
    for index, venue in enumerate(venues):
        crowd, metres = venue.crowd, venue.floor.square_metres
        taken = sum(
            each.crowd.count * _floor_each(each.crowd) * _share_on(each, venue) for each in venues[:index]
        )
        if crowd.count > (most := max(int((metres - taken) / _floor_each(crowd)), 0)):
            where = f"'{crowd.area.name}'" if crowd.area else "the set"
            raise MotionFusionError(
                f"{crowd.name} has {crowd.count:,} people, and {most:,} fit on the {metres:,.0f} "
                f"square metres of open floor of {where}{', beside the other crowds' * (taken > 0)}: "
                "lower the count, or enlarge the area."
            )


def _floor_each(crowd: Crowd) -> float:
    size = max([room_height_of(body) / TALL for body in crowd.rigs], default=1.0)
    return (STEADY_FLOOR_EACH if crowd.steady else FLOOR_EACH) * max(size, 1.0) ** 2


def _share_on(venue: Venue, other: Venue) -> float:
    """The share of one floor that is also another's."""
    places = venue.floor.under(venue.entrances.nodes)
    level = np.abs(other.floor.under(places)[:, 2] - places[:, 2]) < 1
    return float((level & (other.floor.room_at(places) > 0)).mean())


def cylinders_of(plan: CrowdPlan, samples: int) -> Cylinders:
    """A crowd as an obstacle for another."""
    discs = discs_of(plan.blockings, samples)
    return Cylinders(plan.venue.floor.under(discs.centres), discs.radii, 1.0)


def plan_alone(venues: Sequence[Venue], world: World, samples: int) -> Job[list[CrowdPlan]]:
    """The crowds as they are in an empty set. All who stay are placed first, and then each crowd walks."""
    plans, walking = list[CrowdPlan](), list[list[Party]]()
    for venue in venues:
        others = joined((cylinders_of(each, 1).on(venue.floor) for each in plans), 1)
        plan, parties = yield from part(_placed(venue, others, world), 0.0, 0.2)
        plans.append(plan)
        walking.append(parties)
    for index, (plan, parties) in enumerate(zip(plans, walking, strict=True)):
        others = joined((cylinders_of(each, samples).on(plan.venue.floor) for each in plans), samples)
        job = walks_of(parties, others, plan.venue)
        walks = yield from part(job, 0.2 + 0.8 * index / len(plans), 0.2 + 0.8 * (index + 1) / len(plans))
        plan = replace(plan, blockings=(*plan.blockings, *filter(None, walks)))
        lost = [party for party, walk in zip(parties, walks, strict=True) if not walk]
        outside = [
            cylinders_of(each, samples).on(plan.venue.floor) for each in plans if each is not plans[index]
        ]
        plans[index] = yield from part(with_fallbacks(plan, lost, joined(outside, samples), 0), 1.0, 1.0)
    return plans


def _placed(venue: Venue, others: Discs, world: World) -> Job[tuple[CrowdPlan, list[Party]]]:
    """Those who stay; and those who walk, as do any who find no place."""
    crowd, room = venue.crowd, Room(venue.floor, venue.entrances)
    shares, seats = sum(getattr(crowd, sort) for sort in SORTS) or 1.0, list[Seat]()
    wanted = math.ceil(crowd.count * crowd.sitting / shares) + SPARE_SEATS if crowd.sitting else 0
    free = (seat for seat in seats_of(crowd, world.surface) if gaps_at(seat.rim[None, :2], others)[0] > 0)
    for seat in islice(free, wanted):
        yield Progress("Finding seats", len(seats) / wanted)
        seats.append(seat)
    room.take(others)
    blockings, walking = list[Blocking](), list[Party]()
    for party in sorted(parties_of(crowd, len(seats)), key=lambda party: party.activity != "sit"):
        blocking = None
        if party.activity == "sit":
            blocking = seated(party, seats.pop(0))
        elif party.activity != "walk":
            blocking = next(
                stands_for(party, room, np.random.default_rng(crowd.stream("stand", party.number))), None
            )
        if blocking:
            room.take(blocking.discs)
            blockings.append(blocking)
        else:
            walking += [party] if party.activity == "walk" else party.singly("walk")
    return CrowdPlan(venue, tuple(blockings), (), tuple(seats)), walking
