"""Collisions between solved bodies: a broad phase by distance, then triangles of joints, and limbs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from ...geometry.intersection import segment_hits
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Ints
from ...math.curves import frames_in, mix
from ...memo import Memo
from ...model.modes import Mode
from ...model.report import Problem
from ...model.schedule import Schedule
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, HIPS, SHOULDERS, WRISTS, Joint, joint_positions
from ...skeleton.motion import Motion
from ..behaviour.sight import pairs_within

WIDENING = 0.06
"""m added to the proxies of two characters whose bodies collided, before they are planned again."""
_ARM_SPAN = 0.5
"""In body heights: how far a body reaches from its middle."""
_SAMPLE_SECONDS, _CLOSING_SPEED = 0.2, 8.0
"""s between the broad phase's samples, and the highest closing speed in m/s that it allows for."""
_SKIN = 0.06
"""In body heights: roughly how far the skin lies from the joints."""
_HEAD_TOP, _TOES, _FINGERS, _HEELS = 22, np.array([23, 24]), np.array([25, 26]), np.array([27, 28])
"""Indices of the points that `_points` appends to the joints."""
_LIMBS = [
    *((a, a + 1, a + 2) for a in (*SHOULDERS, *HIPS)),
    *((wrist - 1, wrist, tip) for wrist, tip in zip(WRISTS, _FINGERS, strict=True)),
    *((ankle - 1, ankle, tip) for ankle, tip in zip(ANKLES, _TOES, strict=True)),
]
_TRIANGLES = np.array([(*SHOULDERS, _HEAD_TOP), (*SHOULDERS, HIPS[0]), (*HIPS, SHOULDERS[1]), *_LIMBS])
_EDGES = np.unique(np.sort(_TRIANGLES[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)), axis=0)
_BONES = np.array([*(each[:2] for each in _LIMBS[:4]), *(each[1:] for each in _LIMBS)]).T
_BALLS, _CORE = np.linspace(0.1, 0.9, 5), 0.8
"""The shares of each of those bones at which it has a ball, and that one's share of the limb's radius."""
_IN_THE_HEEL = (0.5, 0, 0.7)
"""In the foot's radii from the end of its sole: the centre of one more ball."""
_SHAKING = (*WRISTS, *_FINGERS)
_PARTING = 1.0
"""s round the meeting of two hands in which arms may brush."""
_REACH_USED = 0.65
"""The share of two bodies' summed reach within which they may touch: one arm is stretched out, not both."""
_AXIS_WEIGHTS = (1, 1, 0.5)
"""Of x, y and z in the distance between two roots: a body is taller than it is wide."""


@dataclass(frozen=True)
class BodyCollision:
    """Two characters' bodies intersect, first on this frame."""

    characters: tuple[str, str]
    frame: int

    def problem(self) -> Problem:
        first, second = self.characters
        return Problem(
            f"{first} and {second} touch: give them more room, or change a delay.", first, self.frame
        )


def find_body_collisions(
    schedule: Schedule, motions: Mapping[str, Motion], memo: Memo | None = None
) -> list[BodyCollision]:
    """The first intersection of each pair of bodies. Hands that meet in a task don't count."""
    names, collisions, memo = list(motions), [], memo or Memo()
    for first, second, frames in _near(list(motions.values())):
        pair = names[first], names[second]
        handshakes = tuple(
            (gesture.start, gesture.end)
            for gesture in schedule.tracks[pair[0]].gestures
            if gesture.mode is Mode.HANDSHAKE and gesture.partner == pair[1]
        )
        handshakes += tuple(
            (timed.start, len(motions[pair[0]]) if timed.end is None else timed.end)
            for timed in schedule.tracks[pair[0]].timeline
            if pair[1] in timed.party and (timed.segment.trajectory or timed.act.joins_hands)
        )
        key = (motions[pair[0]], motions[pair[1]], handshakes)
        if (frame := memo.recall(key, partial(_first_touch, *key, frames))) is not None:
            collisions.append(BodyCollision(pair, frame))
    return collisions


def _first_touch(
    first: Motion, second: Motion, handshakes: tuple[tuple[int, int], ...], frames: Ints
) -> int | None:
    """The narrow phase: the first of some frames on which two bodies intersect."""
    (shaking, parting), margin = np.zeros((2, len(frames)), bool), _PARTING * first.fps
    for start, end in handshakes:
        shaking |= (frames >= start) & (frames < end)
        parting |= (frames >= start - margin) & (frames < end + margin)
    skin = _SKIN * (first.body.height + second.body.height) / 2
    points = _points(first, frames), _points(second, frames)
    brushing = _brushing(*points, first.body, second.body) & ~parting
    hit = frames[_intersecting(*points, shaking, skin) | brushing]
    return int(hit[0]) if len(hit) else None


def widened(margins: Mapping[str, float], collisions: list[BodyCollision]) -> dict[str, float]:
    """The margins, in metres by name, with `WIDENING` added for each character in a collision."""
    names = {name for collision in collisions for name in collision.characters}
    return {**margins, **{name: margins.get(name, 0.0) + WIDENING for name in names}}


def _near(motions: list[Motion]) -> Iterator[tuple[int, int, Ints]]:
    """The broad phase: pairs of indices, with the frames on which the two are near enough to touch."""
    if len(motions) < 2:
        return
    roots = np.array([motion.root for motion in motions])
    reach = _ARM_SPAN * np.array([motion.body.height for motion in motions])
    step = frames_in(_SAMPLE_SECONDS, motions[0].fps)
    drift = _CLOSING_SPEED * _SAMPLE_SECONDS / 2
    furthest = _touching_distance(reach.max(), reach.max()) + drift
    for first, second in pairs_within(roots[:, ::step].swapaxes(0, 1), furthest).tolist():
        apart = rot.norm((roots[first] - roots[second]) * _AXIS_WEIGHTS)
        if len(frames := np.flatnonzero(apart < _touching_distance(reach[first], reach[second]))):
            yield first, second, frames


def _touching_distance(first: float, second: float) -> float:
    """Metres between two roots within which the bodies may touch, from the reach of each."""
    return _REACH_USED * (first + second)


def _points(motion: Motion, frames: Ints) -> Floats:
    """(frames, 29, 3): the joints, the top of the head, the tips of the toes and fingers, and the heels."""
    body, rotations = motion.body, motion.rotations[frames]
    joints = joint_positions(body.offsets, motion.root[frames], rotations)
    ends = np.array([Joint.HEAD, *ANKLES, *WRISTS, *ANKLES])
    crown, hand = (0, 0, body.height - body.rest[Joint.HEAD, 2]), (0, 0, -body.hand_length)
    heels = body.heel + np.outer(body.radii[ANKLES], _IN_THE_HEEL)
    tips = joints[:, ends] + rot.rotate(rotations[:, ends], np.array([crown, *body.tip, hand, hand, *heels]))
    return np.concatenate([joints, tips], axis=1)


def _intersecting(first: Floats, second: Floats, shaking: Bools, skin: float) -> Bools:
    """(frames,), whether an edge of either crosses a triangle of the other, once both have a skin."""
    towards = rot.unit((second[:, 0] - first[:, 0]) * np.array([1.0, 1.0, 0.0]))[:, None]
    # Joints have no thickness, so the two are moved towards each other by that of their skins.
    second = second - towards * np.where(shaking, 0.0, skin)[:, None, None]
    frames = np.flatnonzero(rot.dot(first, towards).max(1) > rot.dot(second, towards).min(1))
    hit = np.zeros(len(first), bool)
    if len(frames):
        hands = np.isin(_EDGES, _SHAKING).any(1)[:, None] & np.isin(_TRIANGLES, _SHAKING).any(1)
        for a, b in ((first, second), (second, first)):
            crossings = _crossing(a[frames][:, _EDGES], b[frames][:, _TRIANGLES])
            hit[frames] |= (crossings & ~(shaking[frames, None, None] & hands)).any(axis=(1, 2))
    return hit


def _brushing(first: Floats, second: Floats, own: Body, other: Body) -> Bools:
    """(frames,), whether two limbs overlap as rows of balls. Side by side, they cross no triangle."""
    towards, hit = rot.unit(second[:, :1] - first[:, :1]), np.zeros(len(first), bool)
    radii = [
        np.append(body.radii[ANKLES], np.tile(body.radii[_BONES[0]], len(_BALLS)) * _CORE)
        for body in (own, other)
    ]
    gaps = rot.dot(second, towards).min(1) - rot.dot(first, towards).max(1)
    if len(frames := np.flatnonzero(gaps < radii[0].max() + radii[1].max())):
        mine, theirs = (
            np.hstack([each[:, _HEELS], *(mix(each[:, _BONES[0]], each[:, _BONES[1]], at) for at in _BALLS)])
            for each in (first[frames], second[frames])
        )
        touching = radii[0][:, None] + radii[1]
        hit[frames] = [(cdist(*balls) < touching).any() for balls in zip(mine, theirs, strict=True)]
    return hit


def _crossing(edges: Floats, triangles: Floats) -> Bools:
    """Which edges (frames, edges, 2, 3) cross which triangles (frames, triangles, 3, 3), frame by frame."""
    starts, ends = np.ascontiguousarray(edges.transpose(2, 3, 0, 1))[..., None]
    corners = np.ascontiguousarray(triangles.transpose(3, 2, 0, 1))[..., None, :]
    return np.isfinite(segment_hits(starts, ends - starts, corners))
