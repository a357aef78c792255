"""Where those who talk stand: in a ring (Kendon's F-formation), or before those who are seated."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..animation.sources.acts.perching import Perch
from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Bools, Floats, point_of
from ..model.abilities import abilities_of
from ..model.conversation import SEATED_LEAN
from ..model.segment import Claim
from ..model.task import Anchor, BodyState, WorldState
from ..skeleton.body import Body
from .greeting import passing_radius
from .talk import Talk

SPACINGS = {2: 0.6, 3: 0.6, 4: 0.57, 5: 0.54, 6: 0.51}
"""By their number, in heights from one to the next: about a metre for adults. The tallest counts most."""
SQUEEZES = (1.0, 0.85)
"""The factors on that which are tried, in order."""
ELBOW_GAP = 0.2
"""Metres that are left at least between two bodies, and between a body and a prop that another holds."""
SLIDES = (0.0, 0.12, 0.25, 0.45)
"""In mean heights: how far the ring is moved from its place to find room, in order."""
SLIDE_WAYS, RING_TURNS = 8, 24
"""How many directions of that are tried, and how many turns of the ring."""
CHEAT_TURNS = np.radians([0, 10, -10, 20, -20])
"""The turns from the camera that are tried for a ring which opens to it, in order."""
WALL_GAP = 0.04
"""Metres that a stand has beyond what the body needs."""
BEFORE_A_SEAT, BY_SEATS = 0.45, 0.68
"""In heights: from a seat to the middle of a talk with no place, and from one who stands to the others."""
SEARCHED, SEARCH_STEP = 1.3, 0.06
"""In heights: the half-width and the spacing of the grid on which stands by seats are sought."""
EASY_TURN = np.radians(45)
"""Radians to either side within which one who is seated sees another with ease."""
TURN_COST, PLACE_COST, WALK_COST, CAMERA_COST = 1.0, 0.3, 0.03, 0.6
"""Beside a square metre off the talking distance: a square radian beyond `EASY_TURN`, a square metre from
the talk's place, a metre of walking, and standing right between the camera and that place."""
SEATED_EYES = 0.98
"""The share of a standing body's height from hips to eyes that a seated one keeps."""
INNER_GAP = 0.12
"""Metres between the bodies and the space that they keep between them."""


def seated_eyes(perch: Perch, body: Body) -> Floats:
    """(3,), about where the eyes are of one who sits."""
    trunk = SEATED_EYES * (body.eye_height - body.hip_height)
    return perch.world(perch.hip + trunk * np.array([math.sin(SEATED_LEAN), math.cos(SEATED_LEAN)]))


def anchors_for(talk: Talk, world: WorldState) -> list[Anchor]:
    """One for each of the party. Refuses a talk that has no room."""
    places = _by_seats(talk, world) if talk.seats else _in_a_ring(talk, world)
    if places is None and world.stands:
        return anchors_for(talk, replace(world, stands=()))
    if places is None:
        what = talk.describe([body.character.name for body in world.party])
        advice = "or cheat less" if talk.cheat else "in sight of each other"
        raise MotionFusionError(f"There is no room for {what}: move it to where all can stand, {advice}.")
    stands, faced = places
    anchors = [Anchor(point_of(stand), point_of(face)) for stand, face in zip(stands, faced, strict=True)]
    if len(anchors) > 2:
        return anchors
    radius = passing_radius(world.party, math.dist(*stands))
    return [
        Anchor(own.at, own.face, (point_of(other), radius))
        for own, other in zip(anchors, stands[::-1], strict=True)
    ]


def inner_space(world: WorldState) -> tuple[Claim, ...]:
    """The space between a party that is in place, which others go round where they can."""
    places, bodies = (
        np.array([each.position for each in world.party]),
        [e.character.body for e in world.party],
    )
    middle = places.mean(0)
    radius = (rot.norm(places - middle) - [body.shoulder_radius + INNER_GAP for body in bodies]).min()
    height = max(body.height for body in bodies)
    return (Claim(point_of(middle), max(float(radius), INNER_GAP), height, 0.0, math.inf, firm=False),)


def ring_radius(party: Sequence[BodyState], cheat: float, squeeze: float = 1.0) -> float:
    """Metres from the middle to each, for a ring whose ends open by `cheat` radians."""
    count, heights = len(party), [each.character.body.height for each in party]
    height = (np.mean(heights) + max(heights)) / 2
    widest = np.sort([each.character.body.shoulder_radius for each in party])[-2:].sum()
    spacing = max(squeeze * SPACINGS[count] * height, widest + ELBOW_GAP)
    radius = spacing / 2 / math.sin(np.diff(_bearings(count, cheat))[0] / 2)
    return float(max(radius, max(map(_held_out, party)) + ELBOW_GAP / 2))


def _held_out(body: BodyState) -> float:
    """Metres before a body at which what it holds ends."""
    who = body.character
    return who.body.shoulder_radius + max(body.load.size[:2]) if body.load else who.reach


def _bearings(count: int, cheat: float) -> Floats:
    """(count,), of the slots from the ring's middle, in radians from its opening."""
    return np.linspace(np.pi / count + cheat, 2 * np.pi - np.pi / count - cheat, count)


def _in_a_ring(talk: Talk, world: WorldState) -> tuple[Floats, Floats] | None:
    """Stands (n, 3), and what each faces. Of the rings with room, it is the one that is least far to walk to.

    Slots are assigned by least squares, so that no two ways to them cross, and the nearest goes furthest in.
    """
    party = world.party
    at = world.router(party[0].character).snap(np.array(talk.meeting_point(world)), what="talk")
    sides = rot.unit(np.array([body.coming_from or body.position for body in party]) - at)
    origins = at + sides * rot.norm(np.array([body.position for body in party]) - at)[:, None]
    for slots, middles in _rings(talk, at, party):
        room = np.array([_have_room(slots, body, at[2], world) for body in party]).swapaxes(0, 1)
        if talk.at is None:
            room &= world.is_left_free(slots, max(body.character.body.radius for body in party))[:, None]
        costs = np.where(room, rot.norm((slots[:, None] - origins[:, None])[..., :2]) ** 2, np.inf)
        found = []
        for index in np.flatnonzero(room.any(1).all(1)):
            try:
                rows, taken = linear_sum_assignment(costs[index])
            except ValueError:
                continue
            found.append((round(costs[index, rows, taken].sum(), 6), index, taken))
        for _, index, taken in sorted(found, key=lambda each: each[:2]):
            stands = slots[index, taken]
            eyes = stands + np.outer([body.character.body.eye_height for body in party], rot.Z)
            if _in_sight(eyes, np.vstack([eyes, np.append(at[:2], eyes[:, 2].min())]), world).all():
                return stands, np.broadcast_to(middles[index], stands.shape)
    return None


def _rings(talk: Talk, at: Floats, party: Sequence[BodyState]) -> Iterator[tuple[Floats, Floats]]:
    """Sets of equally good rings, the best first: their slots (rings, n, 3) and their middles (rings, 3)."""
    count, cheat = len(party), math.radians(talk.cheat)
    height = np.mean([each.character.body.height for each in party])
    x, y, _ = talk.camera_point - at if cheat else np.subtract(party[0].coming_from or rot.X + at, at)
    # An even ring is measured from the first one's way in, so that a turned shot gives a turned ring.
    turns = np.pi / count + np.arange(RING_TURNS) * 2 * np.pi / count / RING_TURNS
    for slide in SLIDES:
        ways = math.atan2(y, x) + np.arange(SLIDE_WAYS if slide else 1) * 2 * np.pi / SLIDE_WAYS
        for squeeze in SQUEEZES:
            for tried in CHEAT_TURNS[:, None] if cheat else [turns]:
                bearings = math.atan2(y, x) + tried[:, None] + _bearings(count, cheat)
                spokes = ring_radius(party, cheat, squeeze) * rot.ahead(bearings)
                middles = (at + slide * height * rot.ahead(ways))[:, None] - spokes.mean(1)
                yield (middles[:, :, None] + spokes).reshape(-1, count, 3), middles.reshape(-1, 3)


def _have_room(stands: Floats, body: BodyState, level: float, world: WorldState) -> Bools:
    """Whether a body can stand upright on each of some places (..., 3), which are put on the floor."""
    own = body.character.body
    probe, can = world.router(body.character).probe(stands.reshape(-1, 3)), abilities_of(own)
    fits = (probe.clearance >= own.radius + WALL_GAP) & (probe.headroom >= can.upright) & probe.plain
    fits = (fits & (np.abs(probe.floor - level) < 2 * can.kerb)).reshape(stands.shape[:-1])
    stands[fits, 2] = probe.floor.reshape(fits.shape)[fits]
    return fits


def _in_sight(eyes: Floats, others: Floats, world: WorldState) -> Bools:
    """(n,), whether each of some eyes (n, 3) sees all the others (m, 3)."""
    return np.isinf(world.surface.hits(eyes[:, None], others[None])).all(1)


def _by_seats(talk: Talk, world: WorldState) -> tuple[Floats, Floats] | None:
    """As `_in_a_ring`, where some are seated. The others take the best free place in turn."""
    party, height = world.party, np.mean([each.character.body.height for each in world.party])
    seats = [
        (talk.seats[e.character.name], e.character.body) for e in party if e.character.name in talk.seats
    ]
    eyes = [seated_eyes(*each) for each in seats]
    level = float(np.mean([perch.stand[2] for perch, _ in seats]))
    before = [
        eye + BEFORE_A_SEAT * height * rot.ahead(perch.facing)
        for eye, (perch, _) in zip(eyes, seats, strict=True)
    ]
    middle = np.append(np.array(talk.middle or np.mean(before, axis=0))[:2], level)
    steps = height * np.arange(-SEARCHED, SEARCHED, SEARCH_STEP)
    grid = np.stack(np.meshgrid(steps, steps, [0.0]), -1).reshape(-1, 3)
    grid = middle + rot.rotate(rot.about(rot.Z, seats[0][0].facing), grid)
    stands = np.array([each.position for each in party])
    placed = [index for index, each in enumerate(party) if each.character.name in talk.seats]
    standing = [index for index in range(len(party)) if index not in placed]
    for index in standing:
        body, own = party[index], party[index].character.body
        spots = grid[_have_room(grid, body, level, world)]
        for other in placed:
            apart = own.radius + party[other].character.body.radius + ELBOW_GAP + _held_out(body)
            spots = spots[rot.norm(spots - stands[other]) > apart]
        spots = spots[_in_sight(spots + own.eye_height * rot.Z, np.array(eyes), world)]
        if not len(spots):
            return None
        lines = (spots[:, None] - np.array(eyes))[..., :2]
        turns = np.arctan2(lines[:, : len(seats), 1], lines[:, : len(seats), 0]) - [
            p.facing for p, _ in seats
        ]
        costs = (
            ((rot.norm(lines) - BY_SEATS * height) ** 2).mean(1)
            + TURN_COST * (np.maximum(np.abs(rot.wrapped(turns)) - EASY_TURN, 0) ** 2).mean(1)
            + PLACE_COST * rot.norm(spots - middle) ** 2
            + WALK_COST * rot.norm(spots - body.position)
        )
        if talk.cheat:
            to_camera = rot.unit((talk.camera_point - np.mean(eyes, axis=0))[:2])
            costs += CAMERA_COST * np.maximum(rot.unit(lines.mean(1)) @ to_camera, 0) ** 2
        stands[index] = spots[costs.argmin()]
        placed.append(index)
        eyes.append(stands[index] + own.eye_height * rot.Z)
    faced = stands.copy()
    for index, own_eyes in zip(standing, eyes[len(seats) :], strict=True):
        line = (np.sum(eyes, axis=0) - own_eyes) / (len(eyes) - 1) - own_eyes
        facing = math.atan2(line[1], line[0])
        if talk.cheat:
            x, y, _ = talk.camera_point - own_eyes
            most = math.radians(talk.cheat)
            facing += float(np.clip(rot.wrapped(math.atan2(y, x) - facing), -most, most))
        faced[index] += rot.ahead(facing)
    return stands, faced
