"""The implied first task of a character who continues from the animator's own keys."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..model.segment import Segment, TimedSegment
from ..model.task import BodyState, Task, WorldState
from ..skeleton.motion import Motion

if TYPE_CHECKING:
    from ..animation.layer import AnimationContext, Layer


@dataclass(frozen=True, eq=False, kw_only=True)
class TakeOver(Task):
    """Be as `acting` is from the shot's first frame, and go on from its last pose and speed."""

    do = "take_over"

    acting: Motion
    what: str = "its own keys"

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        from ..animation.sources.clips.acted import plan_acted

        return plan_acted(self.acting, body, world)

    def animate(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        from ..animation.sources.clips.acted import acted_layers

        return acted_layers(timed.segment, context)
