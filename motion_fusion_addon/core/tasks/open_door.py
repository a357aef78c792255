"""The tasks that a door on the way implies: opening it, and having a hand on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..animation.layer import AnimationContext, Layer
from ..animation.sources.acts.door_hands import COMING, first_clear, flat_grasps, handle_grasp, hinge_side
from ..animation.sources.acts.door_passing import TAKING_HOLD, back_for, passing_of, stand_for
from ..animation.sources.acts.doorway import Doorway
from ..animation.validation.moving_things import MovingThing
from ..errors import MotionFusionError
from ..geometry.surface import Surface
from ..math.arrays import Floats, point_of
from ..model.segment import Claim, Segment, TimedSegment
from ..model.task import Anchor, BodyState, Errand, Task, WorldState
from ..model.things import Movement
from ..skeleton.joints import LEFT, RIGHT

SHUT_SINCE = 3.5
"""Seconds before it is forecast to be opened, from which others take a door to be shut."""
SWEPT_SINCE = 0.8
"""The same for keeping out of its sweep."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DoorSegment(Segment):
    """`openings` (n,) is how far the door is open, from the segment's first frame until it is wide."""

    openings: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class OpenDoor(Errand):
    """Open a door and go through it towards `way_through`. One who `walks_on` does not stop behind it."""

    do = "open_door"

    doorway: Doorway
    way_through: int
    walks_on: bool

    def approach(self, body: BodyState, world: WorldState) -> Anchor:
        who, name = body.character, self.doorway.name
        if prop := who.carry or (self.load if len(self.busy_hands) > 1 else None):
            raise MotionFusionError(
                f"{who.name} has no hand free to open '{name}': put '{prop.name}' down first, or have "
                "another open it and leave it open."
            )
        stand = stand_for(self.doorway, self.way_through, who, world)
        if stand is None or back_for(self.doorway, self.way_through, stand, who, world) is None:
            raise MotionFusionError(
                f"{who.name} has no room to open '{name}': move what stands by it, or turn its swing."
            )
        return Anchor(point_of(stand), point_of(stand + self.way_through * self.doorway.leaf.axes[1]))

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        who, stand, leaf = (
            replace(body.character, carry=self.load),
            np.array(body.position),
            self.doorway.leaf,
        )
        back = back_for(self.doorway, self.way_through, stand, body.character, world)
        passing = passing_of(
            self.doorway, self.way_through, stand, stand if back is None else back, self.walks_on, who, world
        )
        seconds, middle = (len(passing.trajectory.position) - 1) / world.fps, self.doorway.width / 2
        claims = [
            Claim(
                point_of(leaf.world(np.array([middle, 0, 0]))), middle, leaf.height, -SHUT_SINCE, seconds / 2
            )
        ]
        for each in (each for each in self.doorway.leaves if not each.slides):
            sweep, wide = (
                point_of(each.world(each.width * np.array([0.45, 0.45, 0]))),
                np.argmax(passing.openings > 0.9) / world.fps,
            )
            claims.append(Claim(sweep, each.width / math.sqrt(3), each.height, -SWEPT_SINCE, float(wide)))
        return DoorSegment(
            seconds, trajectory=passing.trajectory, claims=tuple(claims), openings=passing.openings
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class HoldDoor(Task):
    """Have a hand on a door while passing it. Its frames are those of `openings`.

    Attributes:
        opens: The frame from its start on which this character opens the door, if it does.
        pushes: It does that with its palm, and not by the handle.
    """

    do = "hold_door"

    doorway: Doorway
    openings: Floats
    opens: int | None
    pushes: bool

    @property
    def holds(self) -> bool:
        return False

    def handle(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        track, pose, fps = context.track, context.below.pose, context.fps
        frames = slice(timed.start, min(timed.start + len(self.openings), len(track)))
        openings, rows = self.openings[: frames.stop - frames.start], np.arange(frames.stop - frames.start)
        if len(rows) <= (self.opens or 0) + 1:
            return ()
        first = frames.start + (self.opens or 0) + round(TAKING_HOLD * fps / 2)
        at = min(first if self.opens is not None else (frames.start + frames.stop) // 2, len(track) - 1)
        free, grasps = {LEFT, RIGHT} - set(self.busy_hands), []
        for leaf in self.doorway.leaves:
            side = hinge_side(leaf, track.position[at], float(track.facing[at]))
            if side not in free and (self.opens is None or not free or leaf is not self.doorway.leaf):
                continue
            own, side = side in free, side if side in free else min(free)
            touches = openings > 0.9 if self.opens is None else rows >= self.opens
            if self.opens is not None and not self.pushes:
                grasps.append(handle_grasp(leaf, openings, frames, first, side, pose, fps))
                touches = (
                    rows
                    > max(np.flatnonzero(grasps[-1].weight).max(), np.argmax(openings > 0.75))
                    + COMING * fps * 0.75
                ) & own
            touches &= own or openings < 0.45
            if not leaf.slides:
                flats = list(flat_grasps(leaf, openings, frames, touches, side, pose, track.facing, fps))
                needed = flats[:1] if self.opens is not None and self.pushes else []
                clear = first_clear(flats, leaf, openings, pose, context.surface)
                grasps += [clear] if clear else needed
            free.discard(side)
        things = tuple(
            MovingThing(
                Surface(leaf.triangles), Movement(self.doorway.name, frames.start, *leaf.motion(openings), ())
            )
            for leaf in self.doorway.leaves
        )
        return [replace(context.below.part(frames), grasps=tuple(grasps), things=things)]
