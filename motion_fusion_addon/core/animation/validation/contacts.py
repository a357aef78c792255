"""Measures of how seats, props and doors are used: a seat missed, a hand off its prop, a body in a door."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...geometry.outlines import axis_of
from ...geometry.surface import Surface
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...model.report import Problem
from ...model.things import Movement
from ...model.track import Track
from ...skeleton.edits import cut
from ...skeleton.hand_skin import hand_skin
from ...skeleton.joints import HIPS, WRISTS, Joint, among
from ...skeleton.motion import Motion
from .moving_things import MovingThing
from .verdict import MAX_PENETRATION

LIMITS = {"seat_gap": 0.025, "hand_gap": 0.03, "thing_cut": MAX_PENETRATION}
"""Metres, by the name that a figure has in the report."""
DRAWN_IN = 0.016
"""Metres by which bent hips may draw the skin up from its samples."""
MOVING = 0.03
"""m/s from which a prop needs a hand."""
AJAR, FELT = 0.03, 0.2
"""Metres that a leaf's edge has moved when it needs one; and how far from the hand the leaf is felt for."""


@dataclass(frozen=True)
class Contact:
    """One measure's worst, in metres, with its frame and what is wrong if it is over its limit."""

    character: str
    measure: str
    metres: float
    frame: int
    fault: str

    def problem(self) -> Problem | None:
        message = f"{self.character} {self.fault.format(f'{100 * self.metres:.1f} cm')}"
        return Problem(message, self.character, self.frame) if self.metres > LIMITS[self.measure] else None


def seat_contacts(name: str, motion: Motion, track: Track, surface: Surface) -> Iterator[Contact]:
    """For each time that a character sits: the least gap from the skin round its hips down to the set."""
    body = motion.body
    under = among(body.skin_joints, [Joint.PELVIS, *HIPS])
    ways = ((timed.start, timed.segment.trajectory) for timed in track.timeline if timed.segment.seated)
    for frame in (
        start + len(way.position) for start, way in ways if way and start + len(way.position) < len(motion)
    ):
        one = replace(motion, root=motion.root[[frame]], rotations=motion.rotations[[frame]])
        skin = one.skin()[0, under]
        skin = skin[rot.norm(skin - one.root) < 0.12 * body.height]
        gap = (
            skin[:, 2]
            - surface.floor_under(np.column_stack([skin[:, :2], np.full(len(skin), one.root[0, 2])]))
        ).min(initial=1.0)
        yield Contact(
            name,
            "seat_gap",
            max(float(gap) + DRAWN_IN, 0.0),
            frame,
            "sits up to {} above the seat: choose another",
        )


def body_cuts(
    movement: Movement, triangles: Floats, motions: Mapping[str, Motion], what: str
) -> Iterator[Contact]:
    """How deep each body that comes near is in a thing that moves."""
    thing = MovingThing(Surface(triangles), movement)
    for name, motion in motions.items():
        if thing.is_near(motion, frames := np.arange(len(motion))).any():
            depths = thing.depths(motion, frames).max(1)
            fault = f"cuts {{}} into {_quoted(what)}"
            yield Contact(name, "thing_cut", float(depths.max()), int(depths.argmax()), fault)


def prop_contacts(
    movement: Movement, triangles: Floats, motions: Mapping[str, Motion], surface: Surface
) -> Iterator[Contact]:
    """While a gripped prop moves: the gap from its box to the nearest hand, and its cut into the set."""
    points, fps = triangles.reshape(-1, 3), motions[movement.by[0]].fps
    square = rot.about(rot.Z, axis_of(triangles))
    own = rot.rotate(rot.inverse(square), points)
    extremes = points[np.unique((own @ rot.AROUND.T).argmax(0))]
    rows = np.flatnonzero(rot.norm(curves.velocity(movement.moved(extremes), fps)).max(1) > MOVING)
    if not len(rows):
        return
    gaps = []
    for motion in (motions[name] for name in movement.by):
        seen = rot.rotate(rot.inverse(square), movement.moved_back(_hands(motion, rows), rows))
        gaps.append(rot.norm(seen - seen.clip(own.min(0), own.max(0))).min(1))
    gap, holders = np.min(gaps, axis=0), np.argmin(gaps, axis=0)
    centres, ends = movement.moved(extremes.mean(0)[None], rows), movement.moved(extremes, rows)
    sunk = ((1 - surface.hits(centres, ends).clip(0, 1)) * rot.norm(ends - centres)).max(1)
    what = _quoted(movement.name)
    for index, name in enumerate(movement.by):
        for measure, values, fault in (
            ("hand_gap", gap, f"has its hand {{}} off {what}"),
            ("thing_cut", sunk, f"pushes {what} {{}} into the set"),
        ):
            worst = int((values * (holders == index)).argmax())
            yield Contact(
                name, measure, float(values[worst] * (holders[worst] == index)), int(rows[worst]), fault
            )


def door_contact(
    movement: Movement, triangles: Floats, frame: int, name: str, motion: Motion, what: str
) -> Contact:
    """The gap from a leaf to the nearer hand of one who opens it from a frame on, once it is ajar."""
    corners = triangles.reshape(-1, 3)
    corners = corners[np.unique((corners @ rot.AROUND.T).argmax(0))]
    travel = rot.norm(movement.moved(corners, slice(frame, None)) - corners).max(1)
    rows = np.array([frame + (travel > AJAR).argmax()])
    hands = movement.moved_back(_hands(motion, rows), rows)[0]
    gap = (
        Surface(triangles)
        .hits(hands[:, None], hands[:, None] + FELT * rot.unit(rot.AROUND))
        .min()
        .clip(max=1)
    )
    return Contact(
        name, "hand_gap", FELT * float(gap), int(rows[0]), f"has its hand {{}} off {_quoted(what)}"
    )


def _hands(motion: Motion, rows: Ints) -> Floats:
    """(rows, n, 3), the palms and the skin of both in the world."""
    poses = cut(motion, rows)
    joints, grips = poses.positions(), np.zeros((len(rows), 2)) if poses.grip is None else poses.grip
    body = motion.body
    skins = (np.insert(hand_skin(body, side, grips[:, side]), 0, body.palm[side], 1) for side in (0, 1))
    return np.hstack(
        [
            joints[:, at, None] + rot.rotate(poses.rotations[:, at, None], skin)
            for at, skin in zip(WRISTS, skins, strict=True)
        ]
    )


def _quoted(name: str) -> str:
    """A name for a `Contact.fault`, in which braces are text."""
    return "'{}'".format(name.replace("{", "{{").replace("}", "}}"))
