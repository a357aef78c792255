"""The task that `hold_hands` implies: one hand in a neighbour's, while both walk on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..animation.ik.hands import Grasp
from ..animation.layer import AnimationContext, Layer
from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.segment import TimedSegment
from ..model.task import Task
from ..skeleton.joints import SHOULDERS, SIDES

PALM_GAP, APPROACH_GAP = 0.005, 0.1
"""Metres from each palm to the point where they meet, and more while it comes and goes."""
JOINED_FROM, CLOSING_FROM = 0.4, 0.7
"""The weights from which that further gap closes, and the fingers."""
CROSSING = np.radians(22)
"""By which a hand is turned out from the line of its arm, so that its fingers pass the other's edge."""
RAISED, ELBOW_IN = np.radians([25, 70]), np.radians([25, 70])
"""How far an arm is raised sideways, and how far its elbow is then swung in and down."""
OPEN_GRIP, GRIP = -0.6, 0.7
"""The fingers as the hand comes, and once it holds, as in a `Motion`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class HandInHand(Task):
    """Keep one palm on another's. The arrays have the task's frames.

    Attributes:
        at: (n, 3), where the palms meet.
        facing: (n,), the pair's, in radians from +X.
        in_front: This palm faces back.
    """

    do = "hand_in_hand"
    joins_hands = True

    side: int
    at: Floats
    facing: Floats
    weight: Floats
    in_front: bool

    @property
    def holds(self) -> bool:
        return False

    def handle(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        end = len(context.track) if timed.end is None else min(timed.end, len(context.track))
        frames = slice(timed.start, end)
        count = frames.stop - frames.start
        at, facing, weight = (
            curves.on_every_frame(each, count) for each in (self.at, self.facing, self.weight)
        )
        heading, ahead, out = rot.about(rot.Z, facing), 1 if self.in_front else -1, SIDES[self.side]
        arm = rot.rotate(rot.inverse(heading), at - context.below.pose.joint(SHOULDERS[self.side], frames))
        roll = curves.smooth(np.arctan2(arm[:, 1], -arm[:, 2]), 0.2 * context.fps) + out * CROSSING
        rotation = rot.multiply(
            rot.multiply(heading, rot.about(rot.X, roll)), rot.about(rot.Z, -ahead * out * np.pi / 2)
        )
        elbow = -float(np.interp(np.median(out * roll) - CROSSING, RAISED, ELBOW_IN))
        gap = PALM_GAP + APPROACH_GAP * curves.ramp(weight, 1.0, JOINED_FROM)
        palm = at + ahead * gap[:, None] * rot.ahead(facing)
        grip = curves.mix(OPEN_GRIP, GRIP, curves.ramp(weight, CLOSING_FROM, 1.0))
        grasp = Grasp(self.side, frames, palm, curves.ramp(weight, 0.0, 0.8), rotation, grip, elbow)
        return [replace(context.below.part(frames), grasps=(grasp,))]
