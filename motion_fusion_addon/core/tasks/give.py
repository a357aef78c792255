"""`give`: hand the prop that was taken last to the one who joins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.segment import Segment, TimedSegment
from ..model.task import BodyState, WorldState
from ..skeleton.body import Body
from ..skeleton.joints import SHOULDERS
from .greeting import Greeting
from .handling import STEADYING, Fetching, bending_layers, holding_layers, segment_of
from .registry import register

if TYPE_CHECKING:
    from ..animation.layer import AnimationContext, Layer
    from ..animation.sources.acts.gripping import Grip

OFFERING, ANSWERING, BOTH_HOLD, WITHDRAWING = 0.95, 0.25, 0.5, 0.85
"""Seconds: to hold it out, by which the other's hand is later, that both have it, and to draw back."""
AT_EASE, CLOSEST = 0.29, 0.23
"""In heights from each to the prop: with room for the holder to come and go, and for their heads alone."""
HELD_OUT = 0.22
"""In arms beyond where one hand carries it, and half that for two."""


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Give(Greeting):
    """Hand the object that was taken last to the one who joins this task"""

    do = "give"
    icon = "UV_SYNC_SELECT"

    grips: tuple[Grip, ...] = ()
    """The giver's, and the receiver's. `arranged` fills them in."""

    arranged = staticmethod(Fetching.arranged)

    @property
    def least_seconds(self) -> float:
        return OFFERING + BOTH_HOLD + WITHDRAWING

    def describe(self, party: Sequence[str]) -> str:
        return f"the hand-over from {' to '.join(party)}"

    def check_able(self, body: BodyState, world: WorldState) -> None:
        """`arranged` has seen to that."""

    def distances(self, bodies: Sequence[Body]) -> list[Floats]:
        reaches = [grip.carried[0] + HELD_OUT * grip.body.arm_length / len(grip.sides) for grip in self.grips]
        heights = np.array([grip.body.height for grip in self.grips])
        return [np.maximum(reaches, share * heights) for share in (AT_EASE, CLOSEST)]

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        from ..animation.sources.acts.holding import Handling
        from ..animation.sources.acts.lowering import generated_lowering
        from ..animation.sources.acts.reaching import Reach, bend_for

        side, fps = world.party.index(body), world.fps
        (mine, theirs), stands = self.distances(())[0], np.array([each.position for each in world.party])
        base = (theirs * stands[0] + mine * stands[1]) / (mine + theirs)
        heights = [
            stand[2] + grip.body.rest[SHOULDERS, 2].mean() + grip.carried[2]
            for stand, grip in zip(stands, self.grips, strict=True)
        ]
        base[2] = min(max(heights), min(heights) + 0.55 * min(grip.body.arm_length for grip in self.grips))
        line = stands[1] - stands[0]
        facing = float(np.arctan2(line[1], line[0])) + np.pi * side
        own = rot.rotate(rot.about(rot.Z, -facing), base - stands[side])
        reach = Reach(stands[side], facing, base, *bend_for(self.grips[side], own))
        down, up = (generated_lowering(each, fps, settles=False) for each in (OFFERING, WITHDRAWING))
        first, closing = round((STEADYING + ANSWERING * side) * fps), round(BOTH_HOLD * fps)
        # The giver keeps hold until the other's fingers have begun to close.
        down = down if side else down.held(round((ANSWERING + BOTH_HOLD / 3) * fps))
        handling = Handling(
            reach,
            self.grips[side],
            bool(side),
            first,
            down,
            closing if side else closing // 2,
            up,
            rests=False,
        )
        return segment_of(handling, body.character, world)

    def animate(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        return bending_layers(timed, context)

    def handle(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        return holding_layers(timed, context)
