"""What picking up, putting down and giving share: a stand, a reach to a prop, and the way back up."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Point, point_of
from ..model.clip import Clip
from ..model.segment import Claim, Segment, TimedSegment
from ..model.settings import Name, setting
from ..model.shot import Character, Shot
from ..model.task import Anchor, BodyState, Errand, WorldState
from .sit import lowering_for

if TYPE_CHECKING:
    from ..animation.layer import AnimationContext, Layer
    from ..animation.sources.acts.gripping import Grip
    from ..animation.sources.acts.holding import Handling
    from ..animation.sources.acts.reaching import Reach

QUICKEST, SLOWEST, CLOSING = 0.95, 1.55, 0.3
"""Seconds to reach a prop: from upright, and down at the floor; and for the fingers to close or to open."""
STEADYING = 0.15
"""Seconds of standing before that."""


@dataclass(frozen=True, eq=False, kw_only=True)
class HandlingSegment(Segment):
    """Its handling's frames count from the segment's start."""

    handling: Handling


def segment_of(
    handling: Handling, who: Character, world: WorldState, claims: tuple[Claim, ...] = ()
) -> Segment:
    """The segment of one who stays at a handling's stand until it is over."""
    from ..animation.sources.acts.stepping import laid_out

    reach, count = handling.reach, handling.end + 1
    ahead = math.dist(reach.stand[:2], reach.base[:2]) / (1 if handling.rests else 2)
    walked = np.arange(count) < handling.first
    stay = np.tile(reach.stand, (count, 1)), np.full(count, reach.facing), walked
    trajectory = laid_out(*stay, who, world)
    depth = handling.depth(np.arange(count))
    trajectory.extent[:, :2] = np.maximum(
        trajectory.extent[:, :2], np.outer(depth, (ahead, 0.45 * who.body.leg_length * reach.effort))
    )
    return HandlingSegment((count - 1) / world.fps, trajectory=trajectory, claims=claims, handling=handling)


def handling_of(timed: TimedSegment) -> Handling | None:
    """With the shot's frames."""
    own = timed.segment.handling if isinstance(timed.segment, HandlingSegment) else None
    return own and replace(own, first=timed.start + own.first)


def spans_of(timeline: Sequence[TimedSegment]) -> list[tuple[TimedSegment, Handling, Handling | None]]:
    """Each time that a prop is taken: the task, the handling that takes it, and any that leaves it."""
    found = [(timed, each) for timed in timeline if (each := handling_of(timed))]
    return [
        (
            timed,
            each,
            next(
                (later for _, later in found[index + 1 :] if later.grip.thing.name == each.grip.thing.name),
                None,
            ),
        )
        for index, (timed, each) in enumerate(found)
        if each.takes
    ]


def bending_layers(timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
    """For `Task.animate`."""
    from ..animation.sources.acts.holding import bending_layer

    handling = handling_of(timed)
    return [bending_layer(handling, context)] if handling and handling.first < len(context.track) - 1 else []


def holding_layers(timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
    """For `Task.handle`."""
    from ..animation.sources.acts.holding import holding_layer

    spans = (span for task, *span in spans_of(context.track.timeline) if task is timed)
    return [
        holding_layer(taking, leaving, context)
        for taking, leaving in spans
        if taking and taking.first < len(context.track) - 1
    ]


@dataclass(frozen=True, eq=False, kw_only=True)
class Fetching(Errand):
    """The base of picking up and putting down. `arranged` fills in the fields that are no settings.

    Attributes:
        in_the_way: The prop lies where people walk. `alone` says that nobody else handles it there.
    """

    clip: Clip | None = setting(Name("clip"), "Clip", "A recording to take the motion from", None)

    grip: Grip | None = None
    reach: Reach | None = None
    in_the_way: bool = False
    alone: bool = True

    @staticmethod
    def arranged(shot: Shot, world: WorldState) -> Shot:
        from .custody import with_custody

        return with_custody(shot, world)

    @property
    def takes(self) -> bool:
        """Whether the character has the prop afterwards."""
        raise NotImplementedError

    @property
    def way(self) -> tuple[Point, ...]:
        return (*self.via, point_of(self.reach.stand)) if self.reach else self.via

    @property
    def least_seconds(self) -> float:
        return 2 * QUICKEST + CLOSING

    def approach(self, body: BodyState, world: WorldState) -> Anchor:
        assert self.reach is not None
        return Anchor(point_of(self.reach.stand), point_of(self.reach.stand + rot.ahead(self.reach.facing)))

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        from ..animation.sources.acts.holding import Handling
        from ..animation.sources.acts.stepping import tempo_of

        assert self.reach is not None
        assert self.grip is not None
        who, fps, reach = body.character, world.fps, replace(self.reach, stand=np.array(body.position))
        seconds = (QUICKEST + (SLOWEST - QUICKEST) * reach.effort) * tempo_of(who.body)
        down, up = (
            lowering_for(self.clip, who, seconds, rising, fps, settles=False) for rising in (False, True)
        )
        handling = Handling(
            reach, self.grip, self.takes, round(STEADYING * fps), down, round(CLOSING * fps), up
        )
        lies = (-math.inf, handling.end / fps) if self.takes else (0.0, math.inf)
        radius, top = float(rot.norm(self.grip.box[1, :2])), float(self.grip.box[1, 2])
        return segment_of(
            handling,
            who,
            world,
            (Claim(point_of(reach.base), radius, top, *lies, self.alone),) * self.in_the_way,
        )

    def animate(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        return bending_layers(timed, context)

    def handle(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        return holding_layers(timed, context)
