"""A prop that is picked up to be balanced: from the grip to the policy, and back for the put-down."""

from dataclasses import replace

import numpy as np

from ..animation.ik.hands import Grasp, pose_arm
from ..animation.layer import pose_of
from ..animation.sources.acts.gripping import Grip
from ..animation.sources.acts.holding import Handling
from ..geometry.surface import Surface
from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.shot import Character, Prop
from ..model.take import Performance
from ..model.things import Movement
from ..model.track import Track
from ..progress import Job
from ..skeleton.edits import cut
from ..skeleton.joints import UPPER, WRISTS
from ..skeleton.motion import Motion
from .carry import carrying

REGRIPPING = 0.7
"""Seconds in which the hands go from the prop's sides to under it, and back."""
ROUND = 0.08
"""The share by which a ball's corners may differ in their distance from its middle."""


def balancing(
    character: Character,
    walk: Performance,
    track: Track,
    taking: Handling,
    leaving: Handling | None,
    surface: Surface,
) -> Job[Performance]:
    """A performance in which the policy has the prop between two handlings. A dropped one stays where it
    fell.
    """
    motion, grip = walk.motion, taking.grip
    span = slice(taking.end - 1, min(leaving.first + 1, len(motion)) if leaving else len(motion))
    count, fade = span.stop - span.start, REGRIPPING * motion.fps
    if count < 2 * fade:
        return walk
    gripped = next(
        each for each in walk.moved if each.name == grip.thing.name and each.first == taking.leaves
    )
    part = replace(walk, motion=cut(motion, span), uncut=None, problems=())
    carried = yield from carrying(
        replace(character, carry=_prop_of(grip), pins=()), part, track, surface, span.start
    )
    assert carried.prop is not None
    dropped = carried.prop.held < count
    share = curves.fades(count, fade, fade * (span.stop < len(motion)))
    rows, unturned = slice(span.start - gripped.first, span.stop - gripped.first), rot.about(rot.Z, grip.turn)
    middle = grip.origin + grip.box[1, 2] / 2 * rot.Z
    ends = (
        (
            gripped.moved(middle[None], rows)[:, 0],
            rot.multiply(gripped.rotation[rows], rot.inverse(unturned)),
        ),
        (carried.prop.position, carried.prop.rotation),
    )
    with_prop = np.maximum.accumulate(share) if dropped else share
    centre, turn = curves.mix(ends[0][0], ends[1][0], with_prop), rot.slerp(ends[0][1], ends[1][1], with_prop)
    rotation, shift = gripped.rotation.copy(), gripped.shift.copy()
    rotation[rows] = rot.multiply(turn, unturned)
    shift[rows] = centre - rot.rotate(rotation[rows], middle)
    kept = slice(rows.stop if dropped else None)
    moved = Movement(gripped.name, gripped.first, rotation[kept], shift[kept], gripped.by)
    arms = _regripped(
        part.motion,
        carried.motion,
        share,
        (share < 1) & (with_prop < 1),
        ends,
        curves.mix(ends[0][0], ends[1][0], share),
    )
    rotations, hands = (
        motion.rotations.copy(),
        np.zeros((len(motion), 2)) if motion.grip is None else motion.grip.copy(),
    )
    rotations[span, :UPPER], hands[span] = arms
    return replace(
        walk,
        motion=replace(motion, rotations=rot.continuous(rotations), grip=hands),
        uncut=None,
        moved=tuple(moved if each is gripped else each for each in walk.moved),
        problems=(*walk.problems, *carried.problems),
    )


def _prop_of(grip: Grip) -> Prop:
    """A ball, if it is round, or else its box."""
    radii = rot.norm(grip.thing.points - grip.origin - grip.box[1, 2] / 2 * rot.Z)
    is_ball = np.ptp(radii) < ROUND * radii.max() and radii.max() < (1 + ROUND) * grip.box[1, 2] / 2
    return replace(grip.load, shape="sphere", size=(max(grip.load.size),) * 3) if is_ball else grip.load


def _regripped(
    gripping: Motion,
    holding: Motion,
    share: Floats,
    changing: np.ndarray,
    ends: tuple[tuple[Floats, Floats], ...],
    centre: Floats,
) -> tuple[Floats, Floats]:
    """The upper body and the fingers, mixed by `share`. While `changing`, each hand goes round the prop's
    edge.
    """
    pose, other = pose_of(gripping), pose_of(holding)
    pose.upper = rot.slerp(pose.upper, other.upper, share[:, None])
    fingers, under = curves.mix(pose.grip, other.grip, share), curves.ramp(share, 0.35, 1.0)
    for side, wrist in enumerate(WRISTS):
        beside, below = (
            each.positions()[:, wrist] + rot.rotate(each.rotations[:, wrist], each.body.palm[side]) - middle
            for each, (middle, _) in zip((gripping, holding), ends, strict=True)
        )
        palm = centre + curves.mix(beside, below, under)
        palm[:, 2] = centre[:, 2] + curves.mix(beside[:, 2], below[:, 2], curves.ramp(share, 0.0, 0.65))
        rotation = rot.slerp(gripping.rotations[:, wrist], holding.rotations[:, wrist], under)
        weight = curves.ramp(share * (1 - share), 0, 0.1) * changing
        pose_arm(Grasp(side, slice(0, len(share)), palm, weight, rotation, direct=True), pose)
    return pose.upper, fingers
