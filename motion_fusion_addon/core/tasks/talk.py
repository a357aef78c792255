"""`talk`: two to six stand in a ring, or stay in their seats, and take turns to speak."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..math.arrays import Floats, Point
from ..model.conversation import TalkSegment
from ..model.segment import Segment, TimedSegment
from ..model.settings import Aim, Number, setting
from ..model.shot import Shot
from ..model.target import Target
from ..model.task import TWO_ENDS, Anchor, BodyState, WorldState, length_setting, place_setting, until_setting
from ..wording import listed
from .registry import register
from .speaking import Speaking

if TYPE_CHECKING:
    from ..animation.layer import AnimationContext, Layer
    from ..animation.sources.acts.perching import Perch

USUAL_SECONDS = 8.0
"""The length of a talk that is given none, and no speech."""
SEATED_WITHIN = 1.3
"""In heights from a talk's place: one whose seat is further away stands up for it."""


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Talk(Speaking):
    """Talk with those who join this task"""

    do = "talk"
    icon = "OUTLINER_OB_SPEAKER"
    guests, most_guests = 1, 5
    directs_gaze = True
    place_key = "at"

    at: Point | None = place_setting()
    seconds: float | None = length_setting()
    until: str | None = until_setting()
    cheat: float = setting(
        Number(0, 45), "Cheat to Camera", "Degrees by which each end of the ring opens to the camera", 0.0
    )
    camera: Target | None = setting(Aim(), "Camera", "What to cheat to, if not the scene's camera", None)

    # `arranged` fills these in. A talk that some join late becomes several, one for each ring.
    lasts: float | None = None
    """Seconds that it lasts at least, if not `seconds`."""
    middle: Point | None = None
    """Its place, which one who is seated does not walk to."""
    seats: dict[str, Perch] = field(default_factory=dict)
    """Those of the party who are seated, by name."""
    part_of: str | None = None
    """What all the parts of one talk share."""
    stays: bool = False
    """The ring is that of the part before."""

    @staticmethod
    def arranged(shot: Shot, world: WorldState) -> Shot:
        from .gathering import with_talks

        return with_talks(shot, world)

    @property
    def ends_with(self) -> str | None:
        return self.until

    @property
    def needs_feet(self) -> bool:
        return bool(self.way)

    @property
    def least_seconds(self) -> float:
        if self.lasts is not None:
            return self.lasts
        return self.seconds or (0.0 if self.until else USUAL_SECONDS)

    @property
    def camera_point(self) -> Floats:
        """(3,), of a talk that cheats, once `arranged` has put a point in place of a camera that moves."""
        assert isinstance(self.camera, np.ndarray)
        return np.ravel(self.camera)

    def is_joined_from(self, seat: Point, height: float) -> bool:
        """Whether one who sits there, and is so tall, takes part without standing up."""
        return self.at is None or math.dist(self.at, seat) < SEATED_WITHIN * height

    def describe(self, party: Sequence[str]) -> str:
        names = " and ".join(filter(None, (listed(party[:-1], self.most_guests), *party[-1:])))
        place = self.at or self.middle
        return f"the talk of {names}" + (f" at ({place[0]:.1f}, {place[1]:.1f})" if place else "")

    def fault(self) -> str | None:
        return TWO_ENDS if self.seconds and self.until else super().fault()

    def meeting_point(self, world: WorldState) -> Point | None:
        if self.stays or self.seats:
            return None
        return (
            self.at
            or self.middle
            or world.halfway(world.party[0].character, [body.position for body in world.party])
        )

    def approach(self, body: BodyState, world: WorldState) -> Anchor:
        from .ring import anchors_for

        if self.stays or body.character.name in self.seats:
            return Anchor()
        return anchors_for(self, world)[world.party.index(body)]

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        from ..model.limits import check_length
        from .ring import inner_space

        if world.seconds is None:
            check_length(1, self.least_seconds * world.fps, f"{world.party[0].character.name}'s talk")
        return Segment(self.least_seconds, claims=inner_space(world) if body is world.party[0] else ())

    def animate(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        from ..animation.sources.talk.talking import talking_layer

        return [talking_layer(timed, context)] if isinstance(timed.segment, TalkSegment) else []
