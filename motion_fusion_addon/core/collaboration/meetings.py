"""Where the two at a meeting stand, and where their hands join."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Point, point_of
from ..errors import MotionFusionError
from ..modes import Mode
from ..motion import rotations as rot
from ..motion.abilities import abilities_of
from ..motion.body import Body
from ..motion.skeleton import Joint
from ..shot import Character, Meeting
from .roads import Roads
from .sight import eyes_of, in_sight

GESTURE_SECONDS = {Mode.HANDSHAKE: 3.0, Mode.WAVE: 2.6}
RAISING_SECONDS = 0.6
"""At each end of a gesture, for the arm to come up and to go down."""
_HANDS, _EASY_REACH = 0.61, 0.82  # of the height, and of the arm's full reach
_LEAN = 0.04
"""Of the height: how far the trunk comes forward in a handshake."""
_CHEST_ROOM = 0.21
"""m from the middle of the trunk to the partner's fingertips."""
_WAVING_GAPS = (3.0, 2.2, 1.5)  # m
_TURNS = np.radians([0, 30, -30, 60, -60, 90])


@dataclass(frozen=True)
class Venue:
    """A meeting as it is staged. Each pair is in the order of its characters.

    Attributes:
        stands: Where each one stands.
        targets: What each one's gesture is aimed at.
    """

    meeting: Meeting
    stands: tuple[Point, Point]
    targets: tuple[Point, Point]


def in_order(meetings: tuple[Meeting, ...], cast: dict[str, Character]) -> list[Meeting]:
    """The order in which they take place: as listed, except that those with a time are sorted by it."""
    for meeting in meetings:
        _check(meeting, cast)
    timed = iter(
        sorted((each for each in meetings if each.time is not None), key=lambda each: each.time or 0)
    )
    return [meeting if meeting.time is None else next(timed) for meeting in meetings]


def describe(meeting: Meeting) -> str:
    """For messages: "the handshake of Ada and Bo at (4.0, 0.0)"."""
    x, y, _ = meeting.at
    return f"the {meeting.action} of {' and '.join(meeting.characters)} at ({x:.1f}, {y:.1f})"


def venue_of(meeting: Meeting, pair: list[Character], coming_from: Floats, roads: Roads) -> Venue:
    """Stand the two face to face, each on the side of `coming_from` (2, 3) as far as there is room."""
    at = np.array(roads.router(pair[0]).snap(meeting.at, what="meeting"), float)
    bodies = [character.body for character in pair]
    hands = _hand_height(bodies)
    if meeting.action is Mode.HANDSHAKE:
        choices = [np.array([_reach_ahead(one, other, hands) for one, other in (bodies, bodies[::-1])])]
    else:
        choices = [np.full(2, gap / 2) for gap in _WAVING_GAPS]
    axis = _axis(at, coming_from)
    for distances in choices:
        for angle in axis + _TURNS:
            stands = at + np.outer(distances * (-1, 1), rot.ahead(angle))
            if _settle(stands, pair, roads):
                palms = (at[0], at[1], stands[:, 2].mean() + hands)
                heads = _eyes(stands, pair)[::-1]
                aims = np.array([palms, palms]) if meeting.action is Mode.HANDSHAKE else heads
                return Venue(
                    meeting,
                    (point_of(stands[0]), point_of(stands[1])),
                    (point_of(aims[0]), point_of(aims[1])),
                )
    raise MotionFusionError(
        f"There is no room for {describe(meeting)}: move it to where both can stand upright, face to face."
    )


def has_room(meeting: Meeting, pair: list[Character], roads: Roads) -> bool:
    """Whether the two can stand face to face there at all."""
    try:
        venue_of(meeting, pair, np.array([character.start for character in pair]), roads)
    except MotionFusionError:
        return False
    return True


def _check(meeting: Meeting, cast: dict[str, Character]) -> None:
    if meeting.action not in GESTURE_SECONDS:
        raise MotionFusionError(f"A meeting is a handshake or a wave, not '{meeting.action}'.")
    if meeting.characters[0] == meeting.characters[1]:
        raise MotionFusionError(
            f"{meeting.characters[0]} is both sides of a meeting: name a second character."
        )
    for name in meeting.characters:
        if name not in cast:
            raise MotionFusionError(f"A meeting names '{name}', and the cast is {', '.join(cast)}.")
        if prop := cast[name].carry:
            raise MotionFusionError(
                f"{name} has no hand free for {describe(meeting)}: "
                f"remove the meeting, or the prop '{prop.name}'."
            )
        if not cast[name].machine.state_of(meeting.action):
            raise MotionFusionError(
                f"{name}'s state machine has no {meeting.action} state for {describe(meeting)}: add one."
            )


def _axis(at: Floats, coming_from: Floats) -> float:
    """The direction from the first one's stand to the second's."""
    ways = (coming_from - at)[:, 0] + 1j * (coming_from - at)[:, 1]
    first, second = ways / np.maximum(np.abs(ways), 1e-6)
    return float(np.angle(second - first if abs(second - first) > 0.05 else 1j * first))


def _settle(stands: Floats, pair: list[Character], roads: Roads) -> bool:
    """Put stands (2, 3) on the floor, and say whether both have room there and nothing between them."""
    for stand, character in zip(stands, pair, strict=True):
        probe, abilities = roads.router(character).probe(stand[None]), abilities_of(character.body)
        if not (probe.clearance[0] >= character.body.radius and probe.headroom[0] >= abilities.upright):
            return False
        stand[2] = probe.floor[0]
    eyes = _eyes(stands, pair)
    return bool(in_sight(roads.world.surface, eyes[:1], eyes[1:])[0])


def _eyes(stands: Floats, pair: list[Character]) -> Floats:
    return np.array([eyes_of(character, stand) for character, stand in zip(pair, stands, strict=True)])


def _arm(body: Body) -> tuple[float, float, float]:
    """The right arm's reach to the palm, and its shoulder's height and distance from the midline."""
    _, aside, height = body.rest[Joint.RIGHT_SHOULDER]
    return body.arm_length + float(np.linalg.norm(body.palm[1])), height, abs(aside)


def _hand_height(bodies: list[Body]) -> float:
    """Midway between their elbows, or as near to that as the tall one reaches down and the short one up."""
    arms = [_arm(body) for body in bodies]
    lowest = max(shoulder - 0.75 * reach for reach, shoulder, _ in arms)
    highest = min(shoulder + 0.45 * reach for reach, shoulder, _ in arms)
    easy = _HANDS * sum(body.height for body in bodies) / 2
    return float(np.clip(easy, lowest, highest) if lowest < highest else (lowest + highest) / 2)


def _reach_ahead(body: Body, partner: Body, hands: float) -> float:
    """How far from the joined hands a body stands, with its elbow a little bent if that leaves room."""
    reach, shoulder, aside = _arm(body)
    ahead = math.sqrt(max(reach**2 - (shoulder - hands) ** 2 - aside**2, 0.0))
    lean = _LEAN * body.height
    clear_of_fingers = min(_CHEST_ROOM + 0.6 * partner.hand_length + lean, ahead + lean)
    clear_of_toes = body.sole_ends[1] + 0.07 * body.height
    return max(_EASY_REACH * ahead, clear_of_fingers, clear_of_toes, 0.2 * body.height)
