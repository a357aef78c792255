"""Everyone's blocking. Crowds are planned as if alone in the set, and then only those in the way are moved.

So a change to the cast, or to one extra, leaves all the others as they were.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ..errors import MotionFusionError
from ..math import rotations as rot
from ..model.crowd import Crowd
from ..navigation.build.world import World
from ..progress import Job, Progress, part
from .blocking import Blocking, Seat, discs_of, owners_of
from .discs import BEFORE, Cylinders, Discs, gaps_at, joined, overlaps
from .entrances import entrances_of
from .floor import floor_of
from .parties import SORTS, Party, draw_extra, parties_of, size_of, speed_of
from .placing import Room, seated, seats_of, stands_for
from .walking import Ground, walks_among, walks_of

FLOOR_EACH, STEADY_FLOOR_EACH = 4.0, 7.0
"""Square metres of roomy floor for each extra, at least; and for each of those who can't slow down."""
TALL = 1.9
"""Metres. Larger characters need more floor."""
BERTH = 0.3
"""Metres that one who stays leaves round the cast, beyond touching."""
SAME_PLACE = 0.5
"""Metres. What keeps so near to the path of a removed extra is that extra, promoted to the cast."""
SPARE_SEATS = 8
"""The free places that are known, for those whose own the cast takes."""


@dataclass(frozen=True, eq=False)
class CrowdPlan:
    """The blockings of a crowd's parties; the extras for whom none was found; and some free seats."""

    ground: Ground
    blockings: tuple[Blocking, ...]
    left_out: tuple[int, ...]
    seats: tuple[Seat, ...]


def ground_of(crowd: Crowd, world: World) -> Job[Ground]:
    """A crowd's floor and entrances, which do not depend on its count."""
    floor = yield from floor_of(crowd, world)
    return Ground(crowd, floor, entrances_of(floor, crowd.entrances, crowd.name))


def check_room(grounds: Sequence[Ground]) -> None:
    """Refuse a count that a floor can't hold, beside those of earlier crowds that are on it."""
    for index, ground in enumerate(grounds):
        crowd, metres = ground.crowd, ground.floor.square_metres
        taken = sum(
            each.crowd.count * _floor_each(each.crowd) * _share_on(each, ground) for each in grounds[:index]
        )
        if crowd.count > (most := max(int((metres - taken) / _floor_each(crowd)), 0)):
            where = f"'{crowd.area.name}'" if crowd.area else "the set"
            raise MotionFusionError(
                f"{crowd.name} has {crowd.count:,} people, and {most:,} fit on the {metres:,.0f} "
                f"square metres of open floor of {where}{', beside the other crowds' * (taken > 0)}: "
                "lower the count, or enlarge the area."
            )


def _floor_each(crowd: Crowd) -> float:
    size = max([size_of(body) / TALL for body in crowd.rigs], default=1.0)
    return (STEADY_FLOOR_EACH if crowd.steady else FLOOR_EACH) * max(size, 1.0) ** 2


def _share_on(ground: Ground, other: Ground) -> float:
    """The share of one floor that is also another's."""
    places = ground.floor.under(ground.entrances.nodes)
    level = np.abs(other.floor.under(places)[:, 2] - places[:, 2]) < 1
    return float((level & (other.floor.room_at(places) > 0)).mean())


def cylinders_of(plan: CrowdPlan, samples: int) -> Cylinders:
    """A crowd as an obstacle for another."""
    discs = discs_of(plan.blockings, samples)
    return Cylinders(plan.ground.floor.under(discs.centres), discs.radii, 1.0)


def plan_alone(grounds: Sequence[Ground], world: World, samples: int) -> Job[list[CrowdPlan]]:
    """The crowds as they are in an empty set. All who stay are placed first, and then each crowd walks."""
    plans, walking = list[CrowdPlan](), list[list[Party]]()
    for ground in grounds:
        others = joined((cylinders_of(each, 1).on(ground.floor) for each in plans), 1)
        plan, parties = yield from part(_placed(ground, others, world), 0.0, 0.2)
        plans.append(plan)
        walking.append(parties)
    for index, (plan, parties) in enumerate(zip(plans, walking, strict=True)):
        others = joined((cylinders_of(each, samples).on(plan.ground.floor) for each in plans), samples)
        job = walks_of(parties, others, plan.ground)
        walks = yield from part(job, 0.2 + 0.8 * index / len(plans), 0.2 + 0.8 * (index + 1) / len(plans))
        plan = replace(plan, blockings=(*plan.blockings, *filter(None, walks)))
        lost = [party for party, walk in zip(parties, walks, strict=True) if not walk]
        outside = [
            cylinders_of(each, samples).on(plan.ground.floor) for each in plans if each is not plans[index]
        ]
        plans[index] = yield from part(_with_fallbacks(plan, lost, joined(outside, samples), 0), 1.0, 1.0)
    return plans


def _placed(ground: Ground, others: Discs, world: World) -> Job[tuple[CrowdPlan, list[Party]]]:
    """Those who stay; and those who walk, as do any who find no place."""
    crowd, room = ground.crowd, Room(ground.floor, ground.entrances)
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
    return CrowdPlan(ground, tuple(blockings), (), tuple(seats)), walking


def given_way(plan: CrowdPlan, obstacles: Discs, also: Discs) -> Job[CrowdPlan]:
    """The plan with those moved who are in the way of `obstacles`. They then keep clear of `also` too."""
    samples, everything = len(obstacles.centres), joined([obstacles, also], len(obstacles.centres))
    discs, owners = discs_of(plan.blockings, samples), owners_of(plan.blockings)
    stays = np.array([each.party.activity != "walk" for each in plan.blockings], bool)[owners]
    hit = set(owners[overlaps(Discs(discs.centres, discs.radii + BERTH * stays), obstacles)[:, 0]].tolist())
    return (yield from _moved(plan, [plan.blockings[index] for index in sorted(hit)], everything, 0))


def redrawn(plan: CrowdPlan, obstacles: Discs) -> Job[CrowdPlan]:
    """The plan with a new person, in a new place, for each who was alone and has been drawn again."""
    crowd = plan.ground.crowd
    for index, number in enumerate(crowd.redrawn):
        if number in crowd.redrawn[index + 1 :]:
            continue
        draw = crowd.redrawn.count(number)
        for old in (
            each for each in plan.blockings if [extra.number for extra in each.party.extras] == [number]
        ):
            random = np.random.default_rng(crowd.stream("redrawn", number, draw))
            extras = (draw_extra(crowd, number, random),)
            new = replace(old, party=Party(old.party.activity, extras, speed_of(crowd, extras, random)))
            plan = replace(plan, blockings=tuple(new if each is old else each for each in plan.blockings))
            if not new.seat:
                plan = yield from _moved(plan, [new], obstacles, draw)
    return plan


def without_promoted(movers: Sequence[Discs], plan: CrowdPlan, shown: int) -> list[Discs]:
    """The movers that are not extras of this crowd, locked and in their places up to sample `shown`."""
    removed = plan.ground.crowd.removed
    kept = [
        each.discs.centres[slice(BEFORE, shown) if len(each.paths) > 1 else slice(1), at]
        for each in plan.blockings
        for at, extra in enumerate(each.party.extras)
        if extra.number in removed
    ]
    return [
        mover
        for mover in movers
        if len(mover)
        and not any(
            np.median(rot.norm(mover.centres[BEFORE:shown].mean(1) - path)) < SAME_PLACE for path in kept
        )
    ]


def _moved(plan: CrowdPlan, moving: Sequence[Blocking], obstacles: Discs, draw: int) -> Job[CrowdPlan]:
    """The plan with some parties elsewhere. Those who walk keep their starts, unless they are drawn again."""
    samples = len(obstacles.centres)
    plan = replace(plan, blockings=tuple(each for each in plan.blockings if each not in moving))
    walks = [each for each in moving if each.party.activity == "walk"]
    lost = list[Party]()
    for party in (each.party for each in moving if each not in walks):
        yield Progress("Making way for the cast", 0.0)
        plan, displaced = _with_stand(plan, party, obstacles, draw)
        walks += displaced or []
        lost += [party] if displaced is None else []
    others = joined([obstacles, discs_of(plan.blockings, samples)], samples)
    parties = [each.party for each in walks]
    found = yield from walks_among(parties, others, plan.ground, draw, () if draw else walks)
    lost += [party for party, walk in zip(parties, found, strict=True) if not walk]
    plan = replace(plan, blockings=(*plan.blockings, *filter(None, found)))
    return (yield from part(_with_fallbacks(plan, lost, obstacles, draw), 1.0, 1.0))


def _with_stand(
    plan: CrowdPlan, party: Party, obstacles: Discs, draw: int, displacing: bool = True
) -> tuple[CrowdPlan, list[Blocking] | None]:
    """The plan with a party that stays, less the fewest walks that cross its place; and those walks.

    They are None, and the plan is as it was, if there is no place.
    """
    ground, samples = plan.ground, len(obstacles.centres)
    walks = [each for each in plan.blockings if each.party.activity == "walk"]
    room, passing, owners = Room(ground.floor, ground.entrances), discs_of(walks, samples), owners_of(walks)
    room.take(discs_of((each for each in plan.blockings if each not in walks), 1))
    random = np.random.default_rng(ground.crowd.stream("stand", party.number, draw, 1))
    seats = [seated(party, seat) for seat in plan.seats if party.activity == "sit"]
    stands = stands_for(replace(party, activity="stand") if party.activity == "sit" else party, room, random)
    best: tuple[Blocking, list[Blocking]] | None = None
    for offered in (*seats, *stands):
        centres, radii = offered.discs.centres[0], offered.discs.radii
        if (gaps_at(centres, obstacles) > radii + BERTH).all():
            gaps = rot.norm(passing.centres[BEFORE - 1 :, :, None] - centres) - radii - passing.radii[:, None]
            crossing = [walks[index] for index in np.unique(owners[(gaps < 0).any((0, 2))])]
            best = (offered, crossing) if not best or len(crossing) < len(best[1]) else best
            if not crossing:
                break
    if not best or (best[1] and not displacing):
        return plan, None
    blockings = (*(each for each in plan.blockings if each not in best[1]), best[0])
    return replace(
        plan, blockings=blockings, seats=tuple(s for s in plan.seats if s is not best[0].seat)
    ), best[1]


def _with_fallbacks(plan: CrowdPlan, lost: Sequence[Party], obstacles: Discs, draw: int) -> Job[CrowdPlan]:
    """Those of parties that found no way walk alone; failing that they stand; and else they are left out."""
    samples, alone = len(obstacles.centres), [each for party in lost for each in party.singly("walk")]
    others = joined([obstacles, discs_of(plan.blockings, samples)], samples) if alone else obstacles
    walks = yield from walks_among(alone, others, plan.ground, draw + 1)
    plan = replace(plan, blockings=(*plan.blockings, *filter(None, walks)))
    for party in (party for party, walk in zip(alone, walks, strict=True) if not walk):
        yield Progress("Planning the crowd", 1.0)
        plan, displaced = _with_stand(
            plan, replace(party, activity="stand"), obstacles, draw, displacing=False
        )
        if displaced is None:
            plan = replace(plan, left_out=(*plan.left_out, party.number))
    return plan
