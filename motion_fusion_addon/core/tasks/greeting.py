"""What a handshake, a wave and a `give` share: two who stand face to face, and each raise a hand."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Floats, Point, point_of
from ..model.abilities import abilities_of
from ..model.modes import Mode
from ..model.segment import Gesture, Segment, TimedSegment
from ..model.shot import Character
from ..model.task import Anchor, BodyState, Errand, WorldState, place_setting
from ..skeleton.body import Body
from ..skeleton.joints import RIGHT

if TYPE_CHECKING:
    from ..animation.layer import AnimationContext, Layer

LOWERING_OVERLAP = 0.2
"""Seconds before its arm is down at which a character is free to turn away."""
AXIS_TURNS = np.radians([0, 30, -30, 60, -60, 90])
"""From the line along which the two come together: the lines on which stands are tried, in order."""
SLIDES = (0.4, 0.8)
"""Metres by which a meeting with no place is moved from halfway, to find room."""
SAME_SIDE = 0.05
"""Two whose unit directions from the meeting point differ by less come from one side."""
PASSING_GAP, PARTNER_GAP = 0.08, 0.12
"""Metres kept from the partner's body in walking round it, and by which its own stand lies outside that."""


def passing_radius(party: Sequence[BodyState], apart: float) -> float:
    """How far one of two who stand `apart` keeps from the other, on the way to its own stand."""
    return min(sum(each.character.body.radius for each in party) + PASSING_GAP, apart - PARTNER_GAP)


@dataclass(frozen=True, eq=False, kw_only=True)
class Greeting(Errand):
    """The base of the three."""

    mode: ClassVar[Mode]
    gesture_seconds: ClassVar[float]
    guests = most_guests = 1
    place_key = "at"

    at: Point | None = place_setting()

    def distances(self, bodies: Sequence[Body]) -> list[Floats]:
        """How far each of the two may stand from the meeting point, (2,), best first."""
        raise NotImplementedError

    def aim(self, body: BodyState, partner: BodyState) -> Point:
        """The `Gesture.at` of one of the two."""
        raise NotImplementedError

    def clips(self, who: Character, partner: Character) -> tuple[str, ...]:
        """The names of the clips that one of the two prefers: its state's own, or else its preferences."""
        state = who.machine.state_of(self.mode)
        return (state.clip,) if state and state.clip else who.clips

    def describe(self, party: Sequence[str]) -> str:
        where = f" at ({self.at[0]:.1f}, {self.at[1]:.1f})" if self.at else ""
        return f"the {self.do} of {' and '.join(party)}{where}"

    def meeting_point(self, world: WorldState) -> Point | None:
        return self.at or world.halfway(world.party[0].character, [body.position for body in world.party])

    def approach(self, body: BodyState, world: WorldState) -> Anchor:
        self.check_able(body, world)
        side, stands = world.party.index(body), self.stands(world)
        mine, theirs = point_of(stands[side]), point_of(stands[1 - side])
        return Anchor(mine, theirs, keep_clear=(theirs, passing_radius(world.party, math.dist(mine, theirs))))

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        partner = world.party[1 - world.party.index(body)]
        return self.segment(body.character, partner.character, self.aim(body, partner), world.fps)

    def segment(self, who: Character, partner: Character, aim: Point, fps: float) -> Segment:
        """The segment of one who greets a partner."""
        gesture = Gesture(
            self.mode, partner.name, aim, 0, round(self.gesture_seconds * fps), self.clips(who, partner)
        )
        return Segment(self.gesture_seconds - LOWERING_OVERLAP, gesture=gesture)

    def animate(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        from ..animation.sources.clips.gestures import gesture_layer

        return [gesture_layer(timed, context)]

    def check_able(self, body: BodyState, world: WorldState) -> None:
        """Refuse one whose hands are full, or whose state machine has no state for this."""
        who, what = body.character, self.describe([each.character.name for each in world.party])
        if prop := who.carry or (body.load if RIGHT in body.busy_hands else None):
            raise MotionFusionError(
                f"{who.name} has no hand free for {what}: remove the meeting, or the prop '{prop.name}'."
            )
        if not who.machine.state_of(self.mode):
            raise MotionFusionError(
                f"{who.name}'s state machine has no {self.mode} state for {what}: add one."
            )

    def stands(self, world: WorldState) -> Floats:
        """(2, 3): the two face to face, each on the side that it comes from as far as there is room.

        With no `at`, they also leave free the places where others end.
        """
        party = world.party
        at = world.router(party[0].character).snap(np.array(self.meeting_point(world)), what="meeting")
        axis = _axis(at, np.array([body.coming_from or body.position for body in party]))
        bodies, crowded = [body.character.body for body in party], None
        for middle in [at] if self.at else _round_about(at, axis, bodies[0], world):
            for distances, angle in product(self.distances(bodies), axis + AXIS_TURNS):
                stands = middle + np.outer(distances * (-1, 1), rot.ahead(angle))
                if _settle(stands, world):
                    if self.at or world.is_left_free(stands, max(each.radius for each in bodies)).all():
                        return stands
                    crowded = stands if crowded is None else crowded
        if crowded is not None:
            return crowded
        what = self.describe([body.character.name for body in party])
        raise MotionFusionError(
            f"There is no room for {what}: move it to where both can stand upright, face to face."
        )


def _round_about(at: Floats, axis: float, body: Body, world: WorldState) -> Iterator[Floats]:
    """A place, and then those in sight of it to which a meeting may be moved."""
    yield at
    places = (at + np.reshape(SLIDES, (-1, 1, 1)) * rot.ahead(axis + np.arange(8) * np.pi / 4)).reshape(-1, 3)
    eyes = body.eye_height * rot.Z
    yield from places[np.isinf(world.surface.hits(at + eyes, places + eyes))]


def _axis(at: Floats, coming_from: Floats) -> float:
    """The direction from the first one's stand to the second's."""
    ways = (coming_from - at)[:, 0] + 1j * (coming_from - at)[:, 1]
    first, second = ways / np.maximum(np.abs(ways), 1e-6)
    return float(np.angle(second - first if abs(second - first) > SAME_SIDE else 1j * first))


def _settle(stands: Floats, world: WorldState) -> bool:
    """Put stands (2, 3) on the floor, and say whether both have room there and nothing between them."""
    for stand, who in zip(stands, (body.character for body in world.party), strict=True):
        probe = world.router(who).probe(stand[None])
        if not (
            probe.clearance[0] >= who.body.radius and probe.headroom[0] >= abilities_of(who.body).upright
        ):
            return False
        stand[2] = probe.floor[0]
    eyes = stands + np.outer([body.character.body.eye_height for body in world.party], rot.Z)
    return bool(np.isinf(world.surface.hits(eyes[:1], eyes[1:]))[0])
