"""`play`: a clip on the whole body, or on a part of it over the tasks that follow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import MotionFusionError
from ..math.arrays import Point
from ..model.clip import Clip
from ..model.segment import Segment, TimedSegment
from ..model.settings import Choice, Name, setting
from ..model.task import BodyState, Errand, FacingTask, WorldState, length_setting, place_setting
from ..skeleton.joints import LEFT, RIGHT
from .registry import register

if TYPE_CHECKING:
    from ..animation.layer import AnimationContext, Layer

PARTS = (
    ("body", 0, "The whole body, which goes where the clip goes"),
    ("upper_body", 1, "The trunk, the head and the arms, over the tasks that follow"),
    ("left_arm", 2, "The left arm, over the tasks that follow"),
    ("right_arm", 3, "The right arm, over the tasks that follow"),
    ("head", 4, "The neck and the head, over the tasks that follow"),
)
PAST_THE_CUT = 5.0
"""Seconds for which a loop is kept going after the shot has ended."""


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Play(FacingTask, Errand):
    """Play a clip or an action, on the whole body or on a part of it"""

    do = "play"
    icon = "ACTION"
    place_key = "at"

    clip: Clip = setting(Name("clip"), "Clip", "A clip of the library, or an action")
    seconds: float | None = length_setting()
    part: str = setting(Choice(PARTS), "Part", "What the clip moves", "body")
    at: Point | None = place_setting()

    @property
    def least_seconds(self) -> float:
        return self.seconds or 0.0

    @property
    def holds(self) -> bool:
        return self.part == "body"

    def fault_with_load(self) -> str | None:
        needs = {"head": (), "left_arm": (LEFT,), "right_arm": (RIGHT,)}.get(self.part, (LEFT, RIGHT))
        return f"has no arm free to play '{self.clip.name}'" if set(needs) & set(self.busy_hands) else None

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        from ..animation.sources.clips.played import plan_part, plan_whole
        from ..model.limits import check_length

        who, motion = body.character, self.clip.motion
        if who.carry and self.part != "head":
            raise MotionFusionError(
                f"{who.name} has no arm free to play '{self.clip.name}': remove the prop '{who.carry.name}', "
                "or play it on the head alone."
            )
        seconds = self.seconds or (len(motion) - 1) / motion.fps
        if world.seconds is not None:
            seconds = min(seconds, world.seconds + PAST_THE_CUT)
        check_length(1, seconds * world.fps, f"{who.name}'s '{self.clip.name}'")
        if self.part == "body":
            return plan_whole(self.clip, seconds, body, world)
        return plan_part(self.clip, seconds, who.body, world.fps)

    def animate(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        from ..animation.sources.clips.played import played_layers

        return played_layers(timed.segment, timed.start, self.part, context)
