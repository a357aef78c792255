"""`sit`, and the standing up that it implies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..errors import MotionFusionError
from ..math.arrays import Point, point_of
from ..model.clip import Clip
from ..model.segment import Segment, TimedSegment
from ..model.settings import Item, Name, Place, setting
from ..model.shot import Character, Shot
from ..model.task import TWO_ENDS, Anchor, BodyState, Errand, Task, WorldState, length_setting, until_setting
from ..model.things import Thing
from .registry import register

if TYPE_CHECKING:
    from ..animation.layer import AnimationContext, Layer
    from ..animation.sources.acts.lowering import Lowering
    from ..animation.sources.acts.perching import Perch

SITTING_DOWN, STANDING_UP = 2.1, 2.0
"""Seconds, with the generated motion."""
LEAST_SEATED = 1.0
"""Seconds."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SeatSegment(Segment):
    """Sitting down or standing up, whose `lowering` takes the frames from `moves_from` on."""

    lowering: Lowering
    moves_from: int


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Sit(Errand):
    """Sit down on an object, or at a place of the set"""

    do = "sit"
    icon = "OUTLINER_OB_ARMATURE"

    on: Thing | None = setting(
        Item(), "On", "The seat. Its surface and its front are found from its shape", None
    )
    at: Point | None = setting(Place(), "At", "A point on the seat's surface", None)
    seconds: float | None = length_setting()
    until: str | None = until_setting()
    clip: Clip | None = setting(Name("clip"), "Clip", "A recording to take the motion from", None)

    perch: Perch | None = None
    entry: Point | None = None

    @staticmethod
    def arranged(shot: Shot, world: WorldState) -> Shot:
        from .seating import with_seats

        return with_seats(shot, world)

    @property
    def way(self) -> tuple[Point, ...]:
        return (*self.via, self.entry) if self.entry else self.via

    @property
    def site(self) -> Point | None:
        return self.at or (point_of(self.on.points.mean(0)) if self.on else None)

    @property
    def ends_with(self) -> str | None:
        return self.until

    @property
    def least_seconds(self) -> float:
        return SITTING_DOWN + (self.seconds or 0.0)

    @property
    def seat_name(self) -> str:
        """For messages."""
        return f"'{self.on.name}'" if self.on else "({:.1f}, {:.1f}, {:.1f})".format(*self.at or ())

    def fault(self) -> str | None:
        if self.on is None and self.at is None:
            return "give 'on', an object, or 'at', a point on a seat"
        return TWO_ENDS if self.seconds and self.until else None

    def approach(self, body: BodyState, world: WorldState) -> Anchor:
        return Anchor(self.entry)

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        from ..animation.sources.acts.seat_entry import way_in

        assert self.perch is not None
        down = lowering_for(self.clip, body.character, SITTING_DOWN, False, world.fps)
        way = way_in(np.array(body.position), body.facing, self.perch, len(down), body.character, world)
        return SeatSegment(
            (len(way.position) - 1) / world.fps + (self.seconds or LEAST_SEATED),
            open_ended=not (self.seconds or self.until),
            trajectory=way,
            seated=True,
            lowering=down,
            moves_from=len(way.position) - len(down),
        )

    def animate(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        from ..animation.sources.acts.sitting import Sitting, sitting_layer

        assert self.perch is not None
        assert isinstance(timed.segment, SeatSegment)
        first, timeline = timed.start + timed.segment.moves_from, context.track.timeline
        rise = next(
            (each for each in timeline[timeline.index(timed) :] if each.segment.seated is False), None
        )
        up = rise.segment.lowering if rise and isinstance(rise.segment, SeatSegment) else None
        sitting = Sitting(self.perch, first, timed.segment.lowering, rise.start if rise else None, up)
        return [sitting_layer(sitting, context)] if first < len(context.track) else []


@dataclass(frozen=True, eq=False, kw_only=True)
class StandUp(Task):
    """Rise from a seat and step to its `exit`. `onward` is where the character goes next, if known."""

    do = "stand_up"

    perch: Perch
    exit: Point
    onward: Point | None
    clip: Clip | None
    what: str = "its standing up"

    @property
    def least_seconds(self) -> float:
        return STANDING_UP

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        from ..animation.sources.acts.seat_entry import way_out

        up = lowering_for(self.clip, body.character, STANDING_UP, True, world.fps)
        onward = None if self.onward is None else np.array(self.onward)
        way = way_out(self.perch, len(up), np.array(self.exit), onward, body.character, world)
        return SeatSegment(
            (len(way.position) - 1) / world.fps, trajectory=way, seated=False, lowering=up, moves_from=0
        )


def lowering_for(
    clip: Clip | None, who: Character, seconds: float, rising: bool, fps: float, settles: bool = True
) -> Lowering:
    """A clip's way down or up, or with none a generated one that takes so many seconds."""
    from ..animation.sources.acts.lowering import generated_lowering, recorded_lowering

    try:
        return recorded_lowering(clip, rising, fps) if clip else generated_lowering(seconds, fps, settles)
    except MotionFusionError as error:
        raise MotionFusionError(f"{who.name}: {error}.") from None
