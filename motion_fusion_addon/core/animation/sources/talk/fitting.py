"""Fit a gesture phrase to the room it has: clear of the set, of other bodies, and of the speaker's own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ....geometry.surface import Surface
from ....math import rotations as rot
from ....math.arrays import Floats
from ....skeleton.joints import CLAVICLES, SIDES, WRISTS, Joint
from ...ik.arm_clearance import torso_profile
from ...pose import Pose
from ...style.arm_rests import SQUARENESS
from .phrases import ARMS, Phrase

CHANGES = np.radians(
    [
        (0, 0, 0, 0),
        (9, 6, 0, 0),
        (0, -22, 0, 8),
        (0, -8, 16, 20),
        (0, 24, 8, 8),
        (20, 12, 0, 10),
        (0, -38, 4, 16),
        (0, -18, 14, 38),
        (0, 0, 24, -24),
        (-4, -20, 34, -12),
        (32, 16, -10, 6),
    ]
)
"""Tried on an arm in order, in radians: out; turned outwards; the elbow back; the forearm up."""
SAMPLES = (1, 0.0), (1, 0.5), (2, 0.0), (2, 0.5), (2, 0.9)
"""The points of an arm that are tested: each a segment of it, and a share of that one's length."""
HAND_ROOM, SET_GAP, BODY_GAP = 0.33, 0.012, 0.04
"""In hand lengths, the radius of an open hand; and metres kept from the set, and from another body."""
HEAD_ROOM = 0.085
"""In heights, the radius of the head about the eyes' level."""
NO_WORSE = 0.008
"""Metres by which an arm may lie deeper in what it rests on."""
PROP_SIDE = 0.75
"""The share of the shoulder's distance from the middle that a hand stays outside, if the other has a prop."""
WITH_THE_CHEST = 0.7
"""The share of a turn of the shoulders that the hands follow."""
SHOWS = 0.5
"""The weight from which an arm is seen to gesture. With less, one who sits leaves it on its thigh."""


@dataclass(frozen=True, eq=False)
class GestureRoom:
    """What the arms of a pose keep clear of. `bodies` is a `TalkSegment`'s, and begins on frame `first`."""

    surface: Surface
    bodies: Floats
    first: int
    seated: bool
    busy_hands: tuple[int, ...]

    def lay(self, phrase: Phrase, pose: Pose) -> bool:
        """Lay each free arm of a phrase on a pose, with the least change that fits. Says whether one did."""
        posed, shares = pose.part(phrase.frames), np.zeros(phrase.weight.shape)
        for side in np.argsort(-phrase.weight.max(0), kind="stable").tolist():
            if side in self.busy_hands or phrase.weight[:, side].max() < (SHOWS if self.seated else 1e-3):
                continue
            tried = (_posed(phrase, side, change, posed) for change in CHANGES)
            if fitted := next(self._fitting(tried, posed, side, phrase.frames), None):
                posed, shares[:, side] = fitted, phrase.weight[:, side]
        if shares.max() < SHOWS:
            return False
        pose.upper[phrase.frames] = posed.upper
        pose.grip[phrase.frames] += shares * (phrase.grip - posed.grip)
        pose.blend_fingers(phrase.fingers, shares, phrase.frames)
        return True

    def clears_the_set(self, posed: Pose, rest: Pose, side: int) -> bool:
        """Whether an arm cuts none of the set, beyond what it touches at rest."""
        depths = self._in_the_set(posed, side)
        return bool(depths.max() <= NO_WORSE or (depths <= self._in_the_set(rest, side) + NO_WORSE).all())

    def _fitting(self, poses: Iterable[Pose], rest: Pose, side: int, frames: slice) -> Iterator[Pose]:
        """Those whose arm cuts nothing at all, beyond that. All poses are of those frames."""
        before, depths = _points(rest, side), self._gauge(side, rest, frames)
        allowed = np.maximum(depths(before), 0) + NO_WORSE
        lowest = before[:, 3:, 2].min(1, keepdims=True) - NO_WORSE if self.seated else -np.inf
        for posed in poses:
            points = _points(posed, side)
            is_free = (points[:, 3:, 2] >= lowest).all() and (depths(points) <= allowed).all()
            if is_free and self.clears_the_set(posed, rest, side):
                yield posed

    def _gauge(self, side: int, pose: Pose, frames: slice) -> Callable[[Floats], Floats]:
        """From points of an arm to (frames, points, things), the metres that they lie in a body or part."""
        body, radii = pose.body, _radii(pose, side)
        chest, axes = pose.joint(Joint.CHEST)[:, None], rot.to_matrix(pose.upper[:, Joint.CHEST])
        lift = (body.rest[Joint.CHEST] - body.rest[Joint.PELVIS]) * (1, 0, 1)
        (heights, *halves), thickness = torso_profile(body), body.radii[WRISTS[side]]
        eyes = pose.joint(Joint.HEAD) + rot.rotate(pose.upper[:, Joint.HEAD], body.eyes)
        other = _points(pose, 1 - side)
        cylinders = self.bodies[frames.start - self.first : frames.stop - self.first, None]

        def depths(points: Floats) -> Floats:
            x, y, z = np.moveaxis((points - chest) @ axes + lift, -1, 0)
            width, depth = (np.interp(z, heights, each) + thickness for each in halves)
            found = [
                (1 - np.linalg.norm([x / depth, y / width], SQUARENESS, axis=0)) * depth,
                HEAD_ROOM * body.height + radii - rot.norm(points - eyes[:, None]),
                radii + thickness - rot.norm(points[:, :, None] - other[:, None]).min(2),
            ]
            if self.busy_hands:
                found.append(PROP_SIDE * abs(body.rest[ARMS[side, 0], 1]) - SIDES[side] * y)
            line = points[:, :, None] - cylinders[..., :3]
            upright = np.minimum(cylinders[..., 4] - line[..., 2], line[..., 2])
            inside = np.minimum(cylinders[..., 3] - rot.norm(line[..., :2]), upright)
            return np.concatenate([np.stack(found, -1), inside + radii[:, None] + BODY_GAP], -1)

        return depths

    def _in_the_set(self, pose: Pose, side: int) -> Floats:
        """(frames,), the most metres by which the set lies within an arm; more where it crosses the bones."""
        points, radii = _points(pose, side), _radii(pose, side) + SET_GAP
        chain = np.concatenate([pose.joint(ARMS[side, 0])[:, None], points], 1)
        low, high = chain.min((0, 1)) - radii.max(), chain.max((0, 1)) + radii.max()
        if not len(self.surface.meeting(low[None], high[None])[0]):
            return np.zeros(len(points))
        rays = rot.rotate(pose.upper[:, None, None, Joint.PELVIS], radii[:, None, None] * rot.AXES)
        shares = np.minimum(self.surface.hits(points[:, :, None], points[:, :, None] + rays), 1)
        crossed = np.isfinite(self.surface.hits(chain[:, :-1], chain[:, 1:])).any(1)
        return ((1 - shares.min(2)) * radii).max(1) + crossed * radii.max()


def _posed(phrase: Phrase, side: int, change: Floats, rest: Pose) -> Pose:
    """A pose with one arm of a phrase, changed. A lean of the trunk does not tip the hands."""
    out, outwards, back, up = change
    turn = rot.multiply(rot.about(rot.Z, SIDES[side] * outwards), rot.about(rot.X, SIDES[side] * out))
    arm = rot.multiply(rot.about(rot.Y, np.array([back, -up, -up])), phrase.arms[:, side])
    hips, chest = rot.heading_of(rest.upper[:, [Joint.PELVIS, Joint.UPPER_CHEST]]).T
    upright = rot.about(rot.Z, hips + WITH_THE_CHEST * rot.wrapped(chest - hips))
    arm = rot.multiply(rot.multiply(upright, turn)[:, None], arm)
    posed, parent = rest.part(slice(None)), rest.upper[:, [CLAVICLES[side]]]

    def local(world: Floats) -> Floats:
        return rot.multiply(rot.inverse(np.concatenate([parent, world[:, :-1]], 1)), world)

    turns = rot.slerp(local(rest.upper[:, ARMS[side]]), local(arm), phrase.weight[:, [side]])
    for index, joint in enumerate(ARMS[side]):
        posed.upper[:, joint] = rot.multiply(posed.upper[:, joint - 1], turns[:, index])
    return posed


def _points(pose: Pose, side: int) -> Floats:
    """(frames, points, 3), an arm's `SAMPLES`."""
    body, joints = pose.body, ARMS[side]
    bones = np.array([*body.offsets[joints[1:]], -body.hand_length * rot.Z])
    lines = rot.rotate(pose.upper[:, joints], bones)
    starts = pose.joint(joints[0])[:, None] + np.cumsum(lines, 1) - lines
    return np.stack([starts[:, at] + share * lines[:, at] for at, share in SAMPLES], 1)


def _radii(pose: Pose, side: int) -> Floats:
    """(points,), the arm's thickness at each of its `SAMPLES`."""
    body = pose.body
    return np.array(
        [
            HAND_ROOM * body.hand_length if at == 2 and share else body.radii[ARMS[side, at]]
            for at, share in SAMPLES
        ]
    )
