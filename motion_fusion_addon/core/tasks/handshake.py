"""`handshake`: where two of any heights stand, and where their hands join."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..math.arrays import Floats, Point
from ..model.modes import Mode
from ..model.shot import Character
from ..model.task import BodyState
from ..skeleton.body import Body
from ..skeleton.joints import Joint
from .greeting import Greeting
from .registry import register

HAND_HEIGHT = 0.61
"""Of the two's mean height: where hands join with ease."""
LOWEST_HAND, HIGHEST_HAND = 0.75, 0.45
"""Of an arm's reach: how far below and above its shoulder a hand is shaken."""
EASY_REACH = 0.82
"""Of the arm's full reach."""
LEAN, TOE_GAP, CLOSEST = 0.04, 0.07, 0.2
"""Of the height: how far the trunk comes forward, the room before the toes, and the nearest stand."""
CHEST_ROOM = 0.21
"""Metres from the middle of the trunk to the partner's fingertips."""
FINGERS_PAST_PALM = 0.6
"""Of a hand's length."""


@register
@dataclass(frozen=True, eq=False, kw_only=True)
class Handshake(Greeting):
    """Shake hands with the one who joins this task"""

    do = "handshake"
    icon = "COMMUNITY"
    mode = Mode.HANDSHAKE
    gesture_seconds = 3.0

    def distances(self, bodies: Sequence[Body]) -> list[Floats]:
        hands = _hand_height(bodies)
        return [np.array([_reach_ahead(one, other, hands) for one, other in (bodies, bodies[::-1])])]

    def clips(self, who: Character, partner: Character) -> tuple[str, ...]:
        """Both take one clip, so that their hands shake as one: only a state's own counts."""
        states = (each.machine.state_of(self.mode) for each in (who, partner))
        return tuple(sorted({state.clip for state in states if state and state.clip}))

    def aim(self, body: BodyState, partner: BodyState) -> Point:
        bodies = [body.character.body, partner.character.body]
        (mine, theirs), ends = self.distances(bodies)[0], np.array([body.position, partner.position])
        x, y, _ = (theirs * ends[0] + mine * ends[1]) / (mine + theirs)
        return float(x), float(y), float(ends[:, 2].mean() + _hand_height(bodies))


def _arm(body: Body) -> tuple[float, float, float]:
    """The right arm's reach to the palm, and its shoulder's height and distance from the midline."""
    _, aside, height = body.rest[Joint.RIGHT_SHOULDER]
    return body.arm_length + float(np.linalg.norm(body.palm[1])), height, abs(aside)


def _hand_height(bodies: Sequence[Body]) -> float:
    """Midway between their elbows, or as near to that as the tall one reaches down and the short one up."""
    arms = [_arm(body) for body in bodies]
    lowest = max(shoulder - LOWEST_HAND * reach for reach, shoulder, _ in arms)
    highest = min(shoulder + HIGHEST_HAND * reach for reach, shoulder, _ in arms)
    easy = HAND_HEIGHT * sum(body.height for body in bodies) / 2
    return float(np.clip(easy, lowest, highest) if lowest < highest else (lowest + highest) / 2)


def _reach_ahead(body: Body, partner: Body, hands: float) -> float:
    """How far from the joined hands a body stands, with its elbow a little bent if that leaves room."""
    reach, shoulder, aside = _arm(body)
    ahead = math.sqrt(max(reach**2 - (shoulder - hands) ** 2 - aside**2, 0.0))
    lean = LEAN * body.height
    clear_of_fingers = min(CHEST_ROOM + FINGERS_PAST_PALM * partner.hand_length + lean, ahead + lean)
    clear_of_toes = body.sole_ends[1] + TOE_GAP * body.height
    return max(EASY_REACH * ahead, clear_of_fingers, clear_of_toes, CLOSEST * body.height)
