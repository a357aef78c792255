"""A hand on a door: round the handle of a leaf that is pulled or slid, or flat on one that is passed."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ....geometry.hinges import Leaf
from ....geometry.surface import Surface
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....skeleton.body import Body
from ....skeleton.hand_skin import hand_skin
from ....skeleton.joints import ELBOWS, SHOULDERS, SIDES, WRISTS
from ...ik.hands import Grasp, palm_down, pose_arm
from ...pose import Pose
from .hand_fitting import is_clear, round_the_palm

COMING, GOING, TURNING_BACK = 0.7, 0.55, 0.75
"""Seconds in which a hand comes to the door, leaves its handle, and comes down from lying flat on it."""
SLIPPING = 0.13
"""Seconds before letting go of a handle, and half as many after it, in which the hand leaves it."""
SLIP_OFF = 0.4
"""In hand lengths: how far it is drawn straight back from the handle, before it sinks."""
SHORTEST_TOUCH = 0.15
"""Seconds. For less, a hand is not raised."""
SOONER = 0.1
"""Seconds by which a hand that would strike something is tried again."""
HAND_OUTLINE = np.array([(0, 0, 0), (0.25, 0, -0.5), (-0.25, 0, -0.5), (0, 0, -0.75), (0, 0, -1.0)])
"""In hand lengths from the wrist."""
GRAZE = 0.03
"""Metres from a leaf that the bones of a passing hand keep, for the sake of its thumb."""
REACH = 1.0
"""In arms with the hand: a hand lets go of what gets further from its shoulder."""
EDGE_ON, FORESEEN = 0.1, 0.15
"""It lets go of a handle if its shoulder will be so many arms from the leaf's plane in so many seconds."""
BY_HAND = 0.12
"""How far a leaf is open before that, even if the body has to lean after the hand."""
SLID_BY_HAND = 0.4
"""How far a sliding leaf is open when the hand lets it run on, short of the jamb."""
OFF_HANDLE, OVER_HANDLE = np.linspace(0.65, 0.0, 14), np.linspace(0.0, 0.45, 10)
"""In hand lengths from a handle to the palm's middle: the places that are tried, back and up."""
HANDLE_GRIPS, GRIP_WORTH = np.array([0.9, 0.3, -0.3]), 0.08
"""The fingers that are tried there, as in a `Motion`; and the hand lengths that a unit is worth."""
OVERLAP, SHORT_COST = 0.6, 3.0
"""The share of a handle's depth that the fingers are to reach over, and the factor on what they lack."""
TURNED_OUT, DROOP = -0.15, 1.1
"""Radians by which the fingers point outwards on a handle, and down once they have left it."""
WITH_THE_LEAF = 0.6
"""The share of a leaf's turn that a hand on its handle takes."""
ARCH = 0.5
"""In hand lengths: how far above a handle the hand aims as it comes, so as to close on it from above."""
SKIN_GAP = 0.003
"""Metres that a hand keeps off a door, for the skin between its samples."""
FLAT_GRIP = -0.9
BELOW_SHOULDER, AHEAD = 0.5, 0.6
"""In arms: where a palm lies on a leaf."""
MARGIN, HOVER = 0.6, 0.8
"""In hand lengths: from the palm to the leaf's edges and its handle, and off the leaf as it comes and goes.
"""
ABOVE_HANDLE = 0.7
"""In hand lengths. A palm that is less far above a handle is raised, so that the arm passes over it."""
BY_HANDLE = 1.0
"""In hand lengths: how much further a palm keeps from a handle, as it slides on when it leaves."""


def hinge_side(leaf: Leaf, position: Floats, facing: float) -> int:
    """The hand that is nearer to the hinge."""
    return int(rot.cross(rot.ahead(facing), leaf.hinge - position)[2] < 0)


def handle_grasp(
    leaf: Leaf, openings: Floats, frames: slice, moves: int, side: int, pose: Pose, fps: float
) -> Grasp:
    """From before the frame on which it `moves`, until it is out of reach. `openings` are on `frames`."""
    body, hand = pose.body, pose.body.hand_length
    shoulder, row = pose.joint(SHOULDERS[side], frames), min(moves - frames.start, len(openings) - 1)
    seen = leaf.own(shoulder, openings)[:, 1] + leaf.thickness / 2
    face = np.sign(seen[row])
    place, grip = _on_the_handle(leaf, float(face), body, side)
    depth, own = place[1], np.tile(place, (len(openings), 1))
    palm = leaf.world(own, openings)
    lost = rot.norm(palm - shoulder) > 1.08 * REACH * body.arm_reach(side)
    lost &= openings > BY_HAND
    soon = curves.sample(face * seen, np.arange(len(seen)) + FORESEEN * fps)
    lost |= (soon < EDGE_ON * body.arm_length + abs(depth)) & (openings > BY_HAND / 2)
    lost |= (openings > SLID_BY_HAND) & leaf.slides
    lets_go = row + max(int(np.append(lost[row:], True).argmax()), round(2 * SHORTEST_TOUCH * fps))
    rows = np.arange(len(openings))
    weight = curves.ramp(rows, row - COMING * fps, row) * curves.ramp(rows, lets_go + GOING * fps, lets_go)
    inward = rot.rotate(leaf.motion(openings)[0], -face * leaf.axes[1])
    own[:, 1] += face * HOVER * hand * (1 - weight**2) * (rows < row)
    slipped = curves.ramp(rows, lets_go - SLIPPING * fps, lets_go + SLIPPING * fps / 2)
    own[:, 1] += face * SLIP_OFF * hand * slipped
    climb = max(float(palm[row, 2] - pose.palm(side, frames)[row, 2]), 0.0)
    own[:, 2] += (ARCH * hand + climb / 2) * (1 - weight**2) * (rows < row) + ARCH * hand * slipped / 3
    kept = np.minimum(rows, lets_go)
    palm = leaf.world(own, openings[kept]) + shoulder - shoulder[kept]
    # A leaf that swings on would strike a hand that stayed in its sweep, so the hand comes back to the body.
    sunk = curves.ramp(rows, lets_go - SLIPPING * fps / 2, lets_go + GOING * fps * 0.8)
    palm = curves.mix(palm, pose.palm(side, frames), sunk)
    palm += curves.smooth(
        _off_leaf(palm, leaf, openings, face, hand, slipped * (1 - sunk**2)), SLIPPING * fps / 3
    )
    heading = np.unwrap(np.arctan2(inward[kept, 1], inward[kept, 0]))
    rotation = palm_down(curves.mix(heading[row], heading, WITH_THE_LEAF), -DROOP * sunk, TURNED_OUT, side)
    fingers = curves.mix(min(grip, 0.0), grip, weight**4 * (1 - slipped))
    return Grasp(side, frames, palm, weight, rotation, fingers, direct=True)


def _on_the_handle(leaf: Leaf, face: float, body: Body, side: int) -> tuple[Floats, float]:
    """The palm's place in a leaf's axes, and the grip, with which a hand is nearest round the handle and
    nowhere in the door.
    """
    hand, inward = body.hand_length, -face * leaf.axes[1]
    grips, off, over = (each.ravel() for each in np.meshgrid(HANDLE_GRIPS, OFF_HANDLE, OVER_HANDLE))
    depths = face * (leaf.thickness / 2 + leaf.handle[1] + off * hand) - leaf.thickness / 2
    places = np.column_stack([np.full(len(off), leaf.handle[0]), depths, leaf.handle[2] + over * hand])
    rotation = palm_down(np.arctan2(inward[1:2], inward[:1]), np.zeros(1), TURNED_OUT, side)
    skin = round_the_palm(body, side, grips, rotation)
    short = (off + (OVERLAP * leaf.handle[1] - (skin @ inward).max(1)) / hand).clip(0)
    costs = over + SHORT_COST * short - GRIP_WORTH * grips
    placed = leaf.world(places)[:, None] + SKIN_GAP * (inward - rot.Z)
    clear = is_clear(skin + placed, body, side, Surface(leaf.triangles))
    best = np.where(clear, costs, np.inf).argmin() if clear.any() else off.argmax()
    return places[best], float(grips[best])


def _off_leaf(palm: Floats, leaf: Leaf, openings: Floats, face: float, hand: float, share: Floats) -> Floats:
    """(frames, 3), the moves of palms ahead of a leaf and its handle, by a share of what fingers need."""
    own = leaf.own(palm, openings)
    off = face * (own[:, 1] + leaf.thickness / 2) - leaf.thickness / 2
    over = curves.ramp(own[:, 0], leaf.width + 1.5 * hand, leaf.width + 0.5 * hand) * (off > -hand)
    own[:, 1] += face * share * over * (leaf.handle[1] + HOVER * hand - off).clip(0)
    return leaf.world(own, openings) - palm


def flat_grasps(
    leaf: Leaf,
    openings: Floats,
    frames: slice,
    touches: np.ndarray,
    side: int,
    pose: Pose,
    facing: Floats,
    fps: float,
) -> Iterator[Grasp]:
    """On the face that trails, for the longest stretch of `touches` (frames,) in which it is in reach.

    If it has to push the leaf open, for the first stretch. Each of the next lets go sooner.
    """
    body, hand = pose.body, pose.body.hand_length
    shoulder = pose.joint(SHOULDERS[side], frames)
    wanted = shoulder + body.arm_length * (AHEAD * rot.ahead(facing[frames]) - BELOW_SHOULDER * rot.Z)
    own, seen = leaf.own(curves.smooth(wanted, 0.15 * fps), openings), leaf.own(shoulder, openings)
    own[:, 2] = np.minimum(own[:, 2].mean(), leaf.height - MARGIN * hand)
    by_handle = -1.2 * hand < own[0, 2] - leaf.handle[2] < ABOVE_HANDLE * hand
    if by_handle and own[0, 2] > leaf.handle[2]:
        own[:, 2] = leaf.handle[2] + ABOVE_HANDLE * hand
    along = own[:, 0].clip(
        1.5 * MARGIN * hand, (leaf.handle[0] - BY_HANDLE * hand if by_handle else leaf.width) - MARGIN * hand
    )
    own[:, 0], own[:, 1] = curves.smooth(along, 0.1 * fps), -leaf.thickness - _padding(body, side)
    palm, inward = leaf.world(own, openings), rot.rotate(leaf.motion(openings)[0], leaf.axes[1])
    near = rot.norm(palm - shoulder) < 1.1 * REACH * body.arm_reach(side)
    before = (rot.dot(palm - shoulder, rot.ahead(facing[frames])) > 0.25 * body.arm_length) & (
        seen[:, 1] < -leaf.thickness - 0.3 * body.arm_length
    )
    rows, least = np.arange(len(openings)), math.ceil(SHORTEST_TOUCH * fps)
    # The hand needs time to come and to go, except at the ends of the shot.
    in_time = (rows >= COMING * fps) | (frames.start == 0)
    in_time &= (rows < len(rows) - TURNING_BACK * fps - 1) | (frames.stop == len(facing))
    pushing = touches & (openings < BY_HAND)
    stretches = pushing | touches & near & before & in_time
    first, latest = curves.runs(stretches)[0] if pushing.any() else curves.longest(stretches)
    for last in range(latest, first + least - 1, -curves.frames_in(SOONER, fps)):
        weight = curves.ramp(rows, first - COMING * fps, first) * curves.ramp(
            rows, last + TURNING_BACK * fps, last
        )
        kept = rows.clip(first, last - 1)
        carried = (shoulder - shoulder[kept]) * (1 - weight**6)[:, None]  # It lifts before it goes along.
        off = HOVER * hand * (1 - weight**4) + rot.dot(carried, inward[kept]).clip(0)
        place = palm[kept] + carried - inward[kept] * off[:, None]
        yield _flat(side, frames, place, weight, inward[kept], rot.unit(palm - shoulder)[kept])


def _padding(body: Body, side: int) -> float:
    """Metres from a flat hand's palm to a leaf that the rest of its skin is to stay out of."""
    proud = SIDES[side] * (body.palm[side, 1] - hand_skin(body, side, FLAT_GRIP)[:, 1])
    return max(float(proud.max()) + SKIN_GAP, 0.06 * body.hand_length)


def first_clear(
    grasps: Iterable[Grasp], leaf: Leaf, openings: Floats, pose: Pose, surface: Surface
) -> Grasp | None:
    """The first of some grasps whose hand comes and goes without striking the leaf, its handle or the set."""
    door = Surface(leaf.triangles)
    for grasp in grasps:
        posed, wrist = pose.part(grasp.frames), WRISTS[grasp.side]
        pose_arm(replace(grasp, frames=slice(None)), posed)
        moved, elbow = grasp.weight > 0.05, posed.joint(ELBOWS[grasp.side])[:, None]
        hand = pose.body.hand_length * HAND_OUTLINE
        hand = posed.joint(wrist)[:, None] + rot.rotate(posed.upper[:, wrist, None], hand)
        along, depth, _ = np.moveaxis(leaf.own(hand, openings[:, None]), -1, 0)
        struck = (
            (along > 0)
            & (along < leaf.width + GRAZE)
            & (np.abs(depth + leaf.thickness / 2) < leaf.thickness / 2 + GRAZE)
        )
        if (
            struck[moved & (grasp.weight < 0.9)].any()
            or np.isfinite(surface.hits(elbow[moved], hand[moved])).any()
        ):
            continue
        rows = moved & (grasp.weight < 1)
        skin = round_the_palm(pose.body, grasp.side, posed.grip[rows, grasp.side], posed.upper[rows, wrist])
        skin += posed.palm(grasp.side, slice(None))[rows, None]
        if is_clear(leaf.world(leaf.own(skin, openings[rows, None])), pose.body, grasp.side, door).all():
            return grasp
    return None


def _flat(side: int, frames: slice, palm: Floats, weight: Floats, inward: Floats, way: Floats) -> Grasp:
    back = -rot.unit(way - inward * rot.dot(way, inward)[:, None] + 0.9 * rot.Z)
    across = -SIDES[side] * inward
    rotation = rot.continuous(rot.from_matrix(np.stack([rot.cross(across, back), across, back], -1)))
    return Grasp(side, frames, palm, weight, rotation, FLAT_GRIP, elbows_out=-0.5, direct=True)
