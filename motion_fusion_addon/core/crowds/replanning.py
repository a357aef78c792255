"""Changes to a crowd's plan that leave all the others as they are: giving way, and drawing one again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..math import rotations as rot
from ..progress import Job, Progress, part
from .blocking import Blocking, Seat, discs_of, owners_of
from .discs import BEFORE, Discs, gaps_at, joined, overlaps
from .parties import Party, draw_extra, speed_of
from .placing import Room, seated, stands_for
from .walking import Venue, walks_among

BERTH = 0.3
"""Metres that one who stays leaves round the cast, beyond touching."""
SAME_PLACE = 0.35
"""Metres. What keeps so near to the path of a removed extra is that extra, promoted to the cast."""


@dataclass(frozen=True, eq=False)
class CrowdPlan:
    """The blockings of a crowd's parties; the extras for whom none was found; and some free seats."""

    venue: Venue
    blockings: tuple[Blocking, ...]
    left_out: tuple[int, ...]
    seats: tuple[Seat, ...]


def given_way(plan: CrowdPlan, obstacles: Discs, also: Discs) -> Job[CrowdPlan]:
    """The plan with those moved who are in the way of `obstacles`. They then keep clear of `also` too."""
    samples, everything = len(obstacles.centres), joined([obstacles, also], len(obstacles.centres))
    discs, owners = discs_of(plan.blockings, samples), owners_of(plan.blockings)
    stays = np.array([each.party.activity != "walk" for each in plan.blockings], bool)[owners]
    hit = set(owners[overlaps(Discs(discs.centres, discs.radii + BERTH * stays), obstacles)[:, 0]].tolist())
    return (yield from _moved(plan, [plan.blockings[index] for index in sorted(hit)], everything, 0))


def redrawn(plan: CrowdPlan, obstacles: Discs) -> Job[CrowdPlan]:
    """The plan with a new person, in a new place, for each who was alone and has been drawn again."""
    crowd = plan.venue.crowd
    for index, number in enumerate(crowd.redrawn):
        draw = crowd.redrawn[: index + 1].count(number)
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


def strayed_from(promoted: Sequence[Discs], plan: CrowdPlan, shown: int) -> list[Discs]:
    """Those who, up to sample `shown`, are no longer where a crowd keeps the places of its removed extras."""
    removed = plan.venue.crowd.removed
    kept = [
        each.discs.centres[slice(BEFORE, shown) if len(each.paths) > 1 else slice(1), at]
        for each in plan.blockings
        for at, extra in enumerate(each.party.extras)
        if extra.number in removed
    ]
    return [
        each
        for each in promoted
        if len(each)
        and not any(rot.norm(each.centres[BEFORE:shown].mean(1) - path).max() < SAME_PLACE for path in kept)
    ]


def _moved(plan: CrowdPlan, moving: Sequence[Blocking], obstacles: Discs, draw: int) -> Job[CrowdPlan]:
    """The plan with some parties elsewhere. Those who walk keep their starts, unless they are drawn again."""
    samples = len(obstacles.centres)
    plan = replace(plan, blockings=tuple(each for each in plan.blockings if each not in moving))
    walks = [each for each in moving if each.party.activity == "walk"]
    lost = list[Party]()
    for party in (each.party for each in moving if each not in walks):
        yield Progress("Making way for the cast", 0.0)
        plan, displaced = _with_stand(plan, party, obstacles, draw, displacing=not draw)
        walks += displaced or []
        lost += [party] if displaced is None else []
    others = joined([obstacles, discs_of(plan.blockings, samples)], samples)
    parties = [each.party for each in walks]
    found = yield from walks_among(parties, others, plan.venue, draw, () if draw else walks)
    lost += [party for party, walk in zip(parties, found, strict=True) if not walk]
    plan = replace(plan, blockings=(*plan.blockings, *filter(None, found)))
    return (yield from part(with_fallbacks(plan, lost, obstacles, draw), 1.0, 1.0))


def _with_stand(
    plan: CrowdPlan, party: Party, obstacles: Discs, draw: int, *, displacing: bool
) -> tuple[CrowdPlan, list[Blocking] | None]:
    """The plan with a party that stays, less the fewest walks that cross its place; and those walks.

    They are None, and the plan is as it was, if there is no place.
    """
    venue, samples = plan.venue, len(obstacles.centres)
    walks = [each for each in plan.blockings if each.party.activity == "walk"]
    room, passing, owners = Room(venue.floor, venue.entrances), discs_of(walks, samples), owners_of(walks)
    room.take(discs_of((each for each in plan.blockings if each not in walks), 1))
    random = np.random.default_rng(venue.crowd.stream("stand", party.number, draw, 1))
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


def with_fallbacks(plan: CrowdPlan, lost: Sequence[Party], obstacles: Discs, draw: int) -> Job[CrowdPlan]:
    """Those of parties that found no way walk alone; failing that they stand; and else they are left out."""
    samples, alone = len(obstacles.centres), [each for party in lost for each in party.singly("walk")]
    others = joined([obstacles, discs_of(plan.blockings, samples)], samples) if alone else obstacles
    walks = yield from walks_among(alone, others, plan.venue, draw + 1)
    plan = replace(plan, blockings=(*plan.blockings, *filter(None, walks)))
    for party in (party for party, walk in zip(alone, walks, strict=True) if not walk):
        yield Progress("Planning the crowd", 1.0)
        plan, displaced = _with_stand(
            plan, replace(party, activity="stand"), obstacles, draw, displacing=False
        )
        if displaced is None:
            plan = replace(plan, left_out=(*plan.left_out, party.number))
    return plan
