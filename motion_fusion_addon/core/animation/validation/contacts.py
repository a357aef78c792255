"""Measures of how seats, props and doors are used: a seat missed, a hand off its prop, a body in a door."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...geometry.outlines import axis_of
from ...geometry.surface import Surface
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.report import Problem
from ...model.things import Movement
from ...model.track import Track
from ...skeleton.joints import HIPS, WRISTS, Joint
from ...skeleton.motion import Motion
from .penetration import PARTS, penetration_depths
from .verdict import MAX_PENETRATION

LIMITS = {"seat_gap": 0.025, "hand_gap": 0.03, "thing_cut": MAX_PENETRATION}
"""Metres, by the name that a figure has in the report."""
MOVING = 0.03
"""m/s from which a prop needs a hand."""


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
    under = np.isin(body.skin_joints, [Joint.PELVIS, *HIPS])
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
        yield Contact(name, "seat_gap", max(float(gap), 0.0), frame, "sits {} above the seat: choose another")


def body_cuts(
    movement: Movement, triangles: Floats, motions: Mapping[str, Motion], what: str
) -> Iterator[Contact]:
    """How deep each body that comes near is in a thing that moves.

    The hands that move it are left out, as the skin's samples do not bend with the fingers.
    """
    own, points = Surface(triangles), triangles.reshape(-1, 3)
    middle, radius = (points.min(0) + points.max(0)) / 2, rot.norm(np.ptp(points, axis=0)) / 2
    back = rot.inverse(movement.rotation)
    for name, motion in motions.items():
        root = rot.rotate(back, motion.root - movement.shift)
        if (near := rot.norm(root - middle) < radius + 0.65 * motion.body.height).any():
            seen = replace(motion, root=root, rotations=rot.multiply(back[:, None], motion.rotations))
            parts = np.setdiff1d(PARTS, WRISTS) if name in movement.by else PARTS
            depths = penetration_depths(seen, seen.positions(), own, near, parts).max(1)
            yield Contact(
                name,
                "thing_cut",
                float(depths.max()),
                int(depths.argmax()),
                f"cuts {{}} into {_quoted(what)}",
            )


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
    back, gaps = rot.inverse(rot.multiply(movement.rotation[rows], square))[:, None], []
    for motion in (motions[name] for name in movement.by):
        palms = motion.positions()[rows][:, WRISTS] + rot.rotate(
            motion.rotations[rows][:, WRISTS], motion.body.palm
        )
        tips = palms - rot.rotate(motion.rotations[rows][:, WRISTS], motion.body.hand_length * 0.3 * rot.Z)
        seen = rot.rotate(back, np.concatenate([palms, tips], 1) - movement.shift[rows, None])
        gaps.append(rot.norm(seen - seen.clip(own.min(0), own.max(0))).min(1))
    gap, holders = np.min(gaps, axis=0), np.argmin(gaps, axis=0)
    centres, ends = movement.moved(extremes.mean(0)[None], rows), movement.moved(extremes, rows)
    cut = ((1 - surface.hits(centres, ends).clip(0, 1)) * rot.norm(ends - centres)).max(1)
    what = _quoted(movement.name)
    for index, name in enumerate(movement.by):
        for measure, values, fault in (
            ("hand_gap", gap, f"has its hand {{}} off {what}"),
            ("thing_cut", cut, f"pushes {what} {{}} into the set"),
        ):
            worst = int((values * (holders == index)).argmax())
            yield Contact(
                name, measure, float(values[worst] * (holders[worst] == index)), int(rows[worst]), fault
            )


def _quoted(name: str) -> str:
    """A name for a `Contact.fault`, in which braces are text."""
    return "'{}'".format(name.replace("{", "{{").replace("}", "}}"))
