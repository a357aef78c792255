"""Where to stand for a prop, and how far to bend and squat there."""

from dataclasses import dataclass

import numpy as np

from ....geometry.outlines import axis_of, squareness
from ....math import rotations as rot
from ....math.arrays import Bools, Floats
from ....model.shot import Character
from ....model.task import WorldState
from ....skeleton.body import Body
from ....skeleton.joints import ELBOWS, PARENTS, SHOULDERS, Joint
from ...pose import BEND_SHARES
from .gripping import FINGERS, Grip
from .perching import Sitter

BENDS, SQUATS = np.radians(np.arange(0, 96, 5.0)), np.linspace(0, 0.6, 16)
"""Radians by which the trunk may bend, and legs by which the pelvis may sink."""
HIPS_BACK, SQUAT_BACK = 0.17, 0.22
"""In legs: how far the pelvis goes back, to keep the balance: in a full bend, and for each leg that it sinks.
"""
SOFT_KNEES = 0.04
"""In legs: how far it sinks in a full bend at least."""
TWIST = np.radians(20)
"""Radians by which the trunk turns to bring one shoulder forward."""
REACH = 0.94
"""The share of the arm, with the hand, that is used."""
EASY_BEND, EASY_SQUATS = np.radians(75), (0.42, 0.6)
"""The bend, and the squats for one hand and for two, that are all equally hard."""
DISTANCES = np.arange(0.3, 1.16, 0.05)
"""In legs from the stand to the prop's near side."""
TOE_GAP, ASIDE = 0.06, 0.5
"""In legs between the toes and a low prop; and of a shoulder's offset, how far one hand reaches to that side.
"""
OUT_OF_REACH, IN_THE_WAY, NO_ROOM = FAULTS = (
    "it is out of reach",
    "the set is in the way of the body or the arms",
    "there is no room to stand by it",
)
"""Why there is no reach from one side, the most telling first."""
KNEE_ROOM = 0.11
"""In legs before the knee's joint."""
HEAD_ROOM, BOWED, CRAMPED = 0.14, np.radians(20), 1.0
"""In legs round the head, from a bend of so many radians; and the strain that it is worth to have that."""
LIFT = 0.06
"""In legs: how far a prop is lifted before it is moved."""
WALKING_ROOM = 0.05
"""In legs round a carried prop, as the body turns to its stand."""


@dataclass(frozen=True, eq=False)
class Reach:
    """From a `stand` (3,), facing `facing`, the body bends and squats to a prop whose base is at `base`."""

    stand: Floats
    facing: float
    base: Floats
    bend: float
    squat: float

    @property
    def effort(self) -> float:
        """From 0, upright, to about 1, down at the floor."""
        return float(min(np.hypot(self.bend / BENDS[-1], self.squat / SQUATS[-1]), 1.0))


def pelvis_shift(bend: Floats | float, squat: Floats | float, body: Body) -> Floats:
    """(..., 3), in metres in the body's axes."""
    bowed = np.sin(bend) ** 1.5
    back, down = HIPS_BACK * bowed + SQUAT_BACK * squat, np.maximum(squat, SOFT_KNEES * bowed**2)
    return -body.leg_length * np.stack(np.broadcast_arrays(back, 0.0, down), -1)


def bent(joint: int, bend: Floats, squat: Floats, body: Body) -> Floats:
    """(..., 3), where a joint of the trunk is, from the stand and in its axes."""
    point = body.rest[Joint.PELVIS] + pelvis_shift(bend, squat, body)
    while joint != Joint.PELVIS:
        point = point + rot.rotate(rot.about(rot.Y, bend * BEND_SHARES[PARENTS[joint]]), body.offsets[joint])
        joint = PARENTS[joint]
    return point


def facings_to(triangles: Floats, turned: float) -> Floats:
    """The ways from which to take a prop that is turned by some radians: square to it, unless it is round."""
    count = 4 if abs(squareness(triangles)) > 0.5 else 16
    return axis_of(triangles) + turned + np.arange(count) * 2 * np.pi / count


def reach_for(
    grip: Grip, base: Floats, facing: float, who: Character, world: WorldState
) -> tuple[Reach, float] | str:
    """The easiest reach to a prop from one side, with its cost; or what stands in the way of any."""
    body, leg, turn = grip.body, grip.body.leg_length, rot.about(rot.Z, facing)
    aside = ASIDE * body.rest[SHOULDERS[grip.sides[0]], 1] * (len(grip.sides) == 1)
    own = np.column_stack([DISTANCES * leg - grip.box[0, 0], np.full(len(DISTANCES), aside), 0 * DISTANCES])
    stands = base - rot.rotate(turn, own)
    stands[:, 2] = _floors(stands, body, world)
    probe = world.router(who).probe(np.nan_to_num(stands, nan=base[2]))
    own[:, 2] = base[2] - stands[:, 2]
    usable = (probe.clearance >= world.router(who).query.agent.min_radius + 0.02 * leg) & probe.plain
    usable &= (np.abs(probe.floor - stands[:, 2]) < 0.1 * leg) & (probe.headroom > body.height)
    usable &= (own[:, 2] > leg / 2) | (DISTANCES * leg > body.sole_ends[1] + TOE_GAP * leg)
    if not usable.any():
        return NO_ROOM
    stands, own = stands[usable], own[usable]
    strains, short = _strains(grip, own)
    costs = np.where(short > 0, np.inf, strains)
    if np.isinf(costs).all():
        return OUT_OF_REACH
    # For each stand, the easiest bend of each squat: the knees or the head may be in the way of the best.
    which, rows = (each.ravel() for each in np.indices(costs.shape[:2]))
    columns = costs.argmin(2).ravel()
    costs = costs[which, rows, columns] + 0.1 * own[which, 0] / leg
    tried = np.argsort(costs)[: np.isfinite(costs).sum()]
    which, bends, squats = which[tried], BENDS[columns[tried]], SQUATS[rows[tried]]
    clear = _has_room(grip, stands[which], own[which], turn, bends, squats, world)
    if not clear.any():
        return IN_THE_WAY
    which, bends, squats, costs = which[clear], bends[clear], squats[clear], costs[tried[clear]]
    costs = costs + CRAMPED * (_is_cramped(body, stands[which], turn, bends, squats, world) & (bends > BOWED))
    best = costs.argmin()
    return Reach(stands[which[best]], facing, base, float(bends[best]), float(squats[best])), float(
        costs[best]
    )


def bend_for(grip: Grip, own: Floats) -> tuple[float, float]:
    """The bend and the squat that come nearest to a prop whose base is at `own` (3,) in the body's axes."""
    strains, short = _strains(grip, own[None])
    squat, bend = np.unravel_index((strains + 1e3 * short[0].clip(0)).argmin(), strains.shape)
    return float(BENDS[bend]), float(SQUATS[squat])


def _strains(grip: Grip, own: Floats) -> tuple[Floats, Floats]:
    """(squats, bends), how hard each pose is; and (n, squats, bends), by how much an arm falls short."""
    body, (bend, squat) = grip.body, np.meshgrid(BENDS, SQUATS)
    shoulders = np.stack([bent(SHOULDERS[side], bend, squat, body) for side in grip.sides], -2)
    shoulders[..., 0] += np.sin(TWIST) * body.rest[SHOULDERS[0], 1] * (len(grip.sides) == 1)
    lengths = rot.norm(own[:, None, None, None] + grip.palms - shoulders).max(-1)
    strains = (bend / EASY_BEND) ** 2 + (squat / EASY_SQUATS[len(grip.sides) - 1]) ** 1.3 / 1.2
    return strains, lengths - REACH * body.arm_reach(0)


def _floors(stands: Floats, body: Body, world: WorldState) -> Floats:
    """(n,), the floor under points at the height of a prop's base, or NaN."""
    floors = world.surface.floor_under(stands + 0.05 * body.leg_length * rot.Z)
    return np.where(np.isfinite(floors), floors, np.nan)


def _has_room(
    grip: Grip, stands: Floats, own: Floats, turn: Floats, bends: Floats, squats: Floats, world: WorldState
) -> Bools:
    """(n,), whether the set leaves room for knees, head, arms and prop. `own` is the base from each stand."""
    body, leg, sitter = grip.body, grip.body.leg_length, Sitter(grip.body)
    pelvis, head = (bent(joint, bends, squats, body) for joint in (Joint.PELVIS, Joint.HEAD))
    halfway = bent(Joint.PELVIS, 0.6 * bends, 0.6 * squats, body)
    knee, knee_halfway = (
        np.insert(sitter.knee(each[:, ::2], sitter.ankle), 1, 0, axis=1) + KNEE_ROOM * leg * rot.X
        for each in (pelvis, halfway)
    )
    crown = head + rot.unit(head - pelvis) * (body.height - body.rest[Joint.HEAD, 2])
    face = head + (0.15 * leg * rot.X - 0.12 * leg * rot.Z)
    lifted, carried = own + LIFT * leg * rot.Z, body.rest[SHOULDERS].mean(0) + grip.carried + 0 * own
    corner = carried * (1, 1, 0) + np.maximum(lifted, carried) * rot.Z
    lines = [(pelvis, crown), (head, face), (pelvis, face)]
    lines += [
        (start + side * rot.Y, end + side * rot.Y)
        for end in (knee, knee_halfway)
        for start in (pelvis, end * (0, 1, 0.5), end * (0.8, 1, 0.2))
        for side in (-0.13 * leg, 0.13 * leg)
    ]
    for side, palm in zip(grip.sides, grip.palms, strict=True):
        out = palm + np.sign(palm[1]) * 0.25 * body.hand_length * rot.Y
        shoulder, wrist = bent(SHOULDERS[side], bends, squats, body), own + out
        sag = np.sqrt(np.maximum(body.arm_reach(side) ** 2 - rot.norm(wrist - shoulder) ** 2, 0)) / 2
        way = rot.unit(wrist - shoulder)
        elbow = (shoulder + wrist) / 2 + rot.unit(way * way[:, 2:] - rot.Z) * (
            sag + 2 * body.radii[ELBOWS[side]]
        )[:, None]
        tips = (point + out + FINGERS * body.hand_length * rot.X for point in (own, corner, carried))
        lines += [
            (shoulder, elbow),
            (elbow, wrist),
            (wrist, next(tips)),
            (carried + out, next(tips)),
            (carried + out, next(tips) + WALKING_ROOM * leg * rot.X),
        ]
    for point in _corners(grip.box + np.array([[0, 0, 0.01 * leg], [0, 0, 0]])):
        middle = grip.box.mean(0)
        lines += [
            (own + point, lifted + point),
            (lifted + point, corner + point),
            (corner + point, carried + point),
        ]
        swept = carried + point + WALKING_ROOM * leg * np.sign(point - middle)
        lines += [(carried + middle, rot.rotate(rot.about(rot.Z, angle), swept)) for angle in (-0.5, 0, 0.5)]
    starts, ends = stands + rot.rotate(turn, np.array(lines).swapaxes(0, 1))
    in_prop = (
        (knee[:, 0] > own[:, 0] + grip.box[0, 0])
        & (knee[:, 2] - 0.08 * leg < own[:, 2] + grip.box[1, 2])
        & (knee[:, 2] > own[:, 2])
    )
    return np.isinf(world.surface.hits(starts, ends)).all(0) & ~in_prop


def _is_cramped(
    body: Body, stands: Floats, turn: Floats, bends: Floats, squats: Floats, world: WorldState
) -> Bools:
    """(n,), whether a head that is bowed lacks room to turn and to sway."""
    pelvis, head = (bent(joint, bends, squats, body) for joint in (Joint.PELVIS, Joint.HEAD))
    length = body.height - body.rest[Joint.HEAD, 2]
    middle = stands + rot.rotate(turn, head + rot.unit(head - pelvis) * length / 2)
    ways = rot.rotate(turn, rot.ahead(np.radians([-80, -40, 0, 40, 80])))[:, None]
    return np.isfinite(
        world.surface.hits(middle, middle + ways * (length / 2 + HEAD_ROOM * body.leg_length))
    ).any(0)


def _corners(box: Floats) -> Floats:
    return np.stack(np.meshgrid(*box.T), -1).reshape(-1, 3)
