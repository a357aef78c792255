"""The stages of a crowd up to its poses: floors, plans, giving way, and who plays whom."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..digest import content_digest
from ..memo import Memo
from ..model import limits
from ..model.crowd import Camera, Crowd
from ..model.shot import Shot
from ..model.take import Take
from ..navigation.build.world import World
from ..progress import Job, part
from . import obstacles
from .casting import COMPARED_FOR, Figure, Model, figures_of, members_of, models_of
from .detail import in_full
from .discs import Cylinders, joined, samples_for
from .parties import SORTS
from .planning import (
    check_room,
    cylinders_of,
    plan_alone,
    venue_of,
)
from .replanning import CrowdPlan, given_way, redrawn, strayed_from
from .walking import Venue

AFTER_THE_END = 3
"""Samples after the last frame in which the cast is still given way to."""
OVERRUN, WHOLE = 2.5, 4.0
"""Seconds that are planned past the shot's end; and those of which a whole number is, so that a small change
of its length keeps the plan."""


@dataclass(frozen=True, eq=False)
class StagedCrowd:
    """A crowd's `first` plan, for an empty set, and its `plan` beside the cast. The rest is by number.

    Attributes:
        in_full: Those at full detail, and any that would be but are removed.
        models: For those who are shown at full detail.
        figures: For those who are instanced.
    """

    first: CrowdPlan
    plan: CrowdPlan
    in_full: set[int]
    models: dict[int, Model]
    figures: dict[int, Figure]

    @property
    def crowd(self) -> Crowd:
        return self.plan.venue.crowd


def venues_of(crowds: Sequence[Crowd], shot: Shot, world: World, memo: Memo) -> Job[list[Venue]]:
    """Each crowd's floor. It refuses a crowd that has no room, and is quick."""
    world, venues = world.including(obstacles.leaves_of(shot.doors)), list[Venue]()
    for index, crowd in enumerate(crowds):
        key = (
            "venue",
            world,
            content_digest((crowd.area, crowd.entrances, [body.height for body in crowd.rigs])),
        )
        job = memo.recalling(key, partial(venue_of, crowd, world))
        venues.append(
            replace((yield from part(job, index / len(crowds), (index + 1) / len(crowds))), crowd=crowd)
        )
    check_room(venues)
    return venues


def staged(
    venues: Sequence[Venue],
    shot: Shot,
    take: Take,
    camera: Camera | None,
    world: World,
    frames: int,
    memo: Memo,
) -> Job[list[StagedCrowd]]:
    """The crowds of a shot that lasts so many frames, and whose cast has its `take`."""
    fps = shot.fps
    limits.check_crowds(sum(each.crowd.count for each in venues), frames, fps)
    samples = samples_for(WHOLE * -(-(max(frames / fps, COMPARED_FOR) + OVERRUN) // WHOLE))
    key = ("plans", *((each.floor, _drawn_from(each.crowd)) for each in venues), samples)
    plans = yield from part(memo.recalling(key, partial(plan_alone, venues, world, samples)), 0.0, 0.8)
    firsts = [replace(plan, venue=venue) for plan, venue in zip(plans, venues, strict=True)]
    in_the_way = obstacles.obstacles_in(shot, take, camera, samples)
    plans, crowds, seen = list(firsts), [], samples_for((frames - 1) / fps)
    for index, first in enumerate(firsts):
        others = [cylinders_of(plan, samples) for plan in plans if plan is not first]
        plans[index] = plan = yield from part(_beside(first, in_the_way, others, samples, seen), 0.8, 1.0)
        full, shown = in_full(plan, camera, frames, fps), {extra.number for extra, _, _ in members_of(plan)}
        shown -= plan.venue.crowd.removed
        models, figures = models_of(first, plan, shown & full), figures_of(first, plan, shown - full)
        crowds.append(StagedCrowd(first, plan, full, models, figures))
    characters = len(shot.characters) + sum(len(each.models) for each in crowds)
    limits.check_full_detail(characters, frames)
    return crowds


def _drawn_from(crowd: Crowd) -> str:
    """A digest of what a crowd's first plan depends on, beside its floor."""
    shares = [getattr(crowd, sort) for sort in SORTS]
    heights = [(body.height, body.radius) for body in crowd.rigs]
    return content_digest((crowd.id, crowd.seed, crowd.count, crowd.steady, crowd.seats, shares, heights))


def _beside(
    plan: CrowdPlan, named: list[tuple[str, Cylinders]], others: list[Cylinders], samples: int, shown: int
) -> Job[CrowdPlan]:
    """Those who were promoted from it come last, as their places are known only after the steps before."""
    crowd, floor = plan.venue.crowd, plan.venue.floor
    discs = [(name in crowd.promoted, each.on(floor, shown + AFTER_THE_END)) for name, each in named]
    cast = joined((each for promoted, each in discs if not promoted), samples)
    crowds = joined((each.on(floor) for each in others), samples)
    plan = yield from given_way(plan, cast, crowds)
    fixed = joined([cast, crowds], samples)
    plan = yield from redrawn(plan, fixed)
    strayed = strayed_from([each for promoted, each in discs if promoted], plan, shown)
    return (yield from given_way(plan, joined(strayed, samples), fixed))
