"""How one body fits one seat: where it stands, where its hips come to rest, and what its feet do.

The sums are in the seat's side view: x runs ahead from the stand, and z up from the floor there.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....geometry.seats import SeatEdge
from ....geometry.surface import Surface
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.abilities import STANCE_BACK
from ....skeleton import limbs
from ....skeleton.body import Body
from ....skeleton.joints import HIPS, KNEES, UPPER, Joint, among

LOWEST, HIGHEST = 0.15, 1.15
"""In hip heights: the seats that are sat on."""
SINK, SQUEEZE = 0.008, 0.008
"""In legs: how far the skin's lowest point sinks into a seat, and a thigh into its edge."""
MOST_RAISED = (0.08, 0.2), (0.04, 0.018)
"""In legs: for hips so far behind the edge, how far the thighs may lift them off the seat."""
MOST_GAP = 0.003
"""Metres that this may leave under the skin's samples. Bent hips, and a lean, add up to 2 cm."""
DRAWN_IN = 0.02
"""In legs: how far a bent hip draws in the back of the thigh at its top."""
STAND_GAP, BACK_GAP = 0.045, 0.012
"""In legs: between the seat and the calves of one who stands, and between the backrest and the back."""
STEEPEST_THIGH = np.radians(31)
"""Radians by which the thighs slope at most. Any steeper, and it would be leaning and not sitting."""
WELL_ON, BARELY_ON = 0.1, 0.02
"""In legs behind the edge: where the hips have to be for flat feet to do, and for tiptoes."""
TIPTOE = 0.55
"""In the lengths of a foot before its ankle: the most that the heels rise."""
MOST_RECLINED = np.radians(14)
BACK_HEIGHTS = np.array([0.08, 0.2, 0.28, 0.35, 0.4, 0.45, 0.5])
"""In legs above the hips: where the backrest is felt for. A back that reclines meets its top first."""
_ALONG = np.linspace(0, 1, 9)


@dataclass(frozen=True, eq=False)
class Sitter:
    """The measures of a body that sitting goes by, in metres."""

    body: Body

    @cached_property
    def _skin(self) -> Floats:
        return self.body.rest[self.body.skin_joints] + self.body.skin - self.body.rest[Joint.PELVIS]

    @cached_property
    def _trunk_and_legs(self) -> Floats:
        return self._skin[among(self.body.skin_joints, [*range(Joint.NECK), *range(UPPER, len(Joint))])].T

    def rear(self, low: float, high: float) -> float:
        """How far the standing body reaches behind its hips, between two heights above them. Arms apart."""
        x, _, z = self._trunk_and_legs
        return float(-x[(z >= low) & (z <= high)].min(initial=-self.body.radii[KNEES].mean()))

    @cached_property
    def front(self) -> float:
        """How far its trunk and thighs reach ahead."""
        return float(self._skin[among(self.body.skin_joints, [*range(Joint.NECK), *HIPS]), 0].max())

    @cached_property
    def half_width(self) -> float:
        """Across the hips."""
        return float(abs(self.body.offsets[HIPS[0], 1]) + self.body.radii[HIPS].mean())

    @cached_property
    def hips_above_seat(self) -> float:
        """The height of the hip joints over what is sat on."""
        x, _, z = self._skin[among(self.body.skin_joints, HIPS)].T
        under = -x[z > -self.body.leg_length / 4].min(initial=-self.body.radii[HIPS].mean())
        return max(float(under) - SINK * self.body.leg_length, self._pelvis_above_seat)

    @cached_property
    def _pelvis_above_seat(self) -> float:
        """A pelvis that hangs lower than the thighs tips its front into the seat while the trunk leans."""
        x, _, z = self._skin[self.body.skin_joints == Joint.PELVIS].T
        sink = SINK * self.body.leg_length
        return float(np.maximum(-z, -z + 0.35 * x - sink).max(initial=0.0) - 2.2 * sink)

    @property
    def ankle(self) -> Floats:
        """(2,), in a stand."""
        return np.array([-STANCE_BACK * self.body.leg_length, -self.body.heel[0, 2]])

    def raised_by(self, slope: Floats, depth: Floats) -> Floats:
        """(n,), how much higher than `hips_above_seat` the hips are with so much sloping thigh on a seat.

        They are lower where the thighs take the seat of the trousers up with them.
        """
        at_edge = np.interp(depth / self.body.leg_bones[0].mean(), _ALONG, self._backs_of_legs[0])
        below = np.maximum(
            self.skin_below(slope, depth), at_edge / np.cos(slope) + depth * np.tan(slope) + 1e-3
        )
        return np.maximum(below - SINK * self.body.leg_length, self._pelvis_above_seat) - self.hips_above_seat

    def skin_below(self, slope: Floats, depth: Floats) -> Floats:
        """(n,), how far below the hips the skin of so much sloping thigh reaches."""
        x, _, z = self.body.skin[among(self.body.skin_joints, HIPS)].T
        cos, sin = np.cos(slope)[:, None], np.sin(slope)[:, None]
        return np.where(x * sin - z * cos < depth[:, None], -x * cos - z * sin, 0).max(1, initial=0.0)

    def gap_under(self, slope: Floats, depth: Floats, raised: Floats) -> Floats:
        """(n,), from a seat up to the skin round the hips, where the thighs lie on its edge."""
        pelvis = -self._skin[self.body.skin_joints == Joint.PELVIS, 2].min(initial=0.0)
        thighs = self.skin_below(slope, np.minimum(depth, 0.1 * self.body.height))
        return self.hips_above_seat + raised - np.maximum(thighs, pelvis)

    def knee(self, hip: Floats, ankle: Floats) -> Floats:
        """(..., 2), between hips and ankles (..., 2)."""
        thigh, shin = self.body.leg_bones.mean(1)
        line = ankle - hip
        bend = limbs.bend_for(thigh, shin, rot.norm(line))
        angle = np.arctan2(line[..., 0], -line[..., 1]) + limbs.lead_of(thigh, shin, bend)
        return hip + thigh * np.stack([np.sin(angle), -np.cos(angle)], -1)

    def room(self, hip: Floats, ankle: Floats, edge: Floats) -> Floats:
        """(...,), by how much a leg clears a seat's edge (2,), and reaches its ankle. Negative if not."""
        knee, room = self.knee(hip, ankle), self.body.leg_length - rot.norm(ankle - hip)
        for start, end, backs in zip((hip, knee), (knee, ankle), self._backs_of_legs, strict=True):
            way, off = end - start, edge - start
            share = rot.dot(off, way) / rot.dot(way, way)
            behind = (way[..., 1] * off[..., 0] - way[..., 0] * off[..., 1]) / rot.norm(way)
            gap = behind - np.interp(share, _ALONG, backs) + SQUEEZE * self.body.leg_length
            room = np.minimum(room, np.where((share > 0) & (share < 1), gap, np.inf))
        return room

    @cached_property
    def _backs_of_legs(self) -> Floats:
        """(2, stations), how far the skin lies behind the thigh's bone and behind the shin's."""
        body, backs = self.body, []
        for joints, length in zip((HIPS, KNEES), body.leg_bones.mean(1), strict=True):
            x, _, z = body.skin[among(body.skin_joints, joints) & (body.skin[:, 2] < 0.15 * length)].T
            bulge, knee = x.argmin() if len(x) else None, float(body.radii[KNEES].mean())
            at, most = (0.5, knee) if bulge is None else (np.clip(-z[bulge] / length, 0.05, 0.95), -x[bulge])
            top = most - DRAWN_IN * body.leg_length if joints is HIPS else knee
            backs.append(np.interp(_ALONG, (0, at, 1), (top, most, knee)))
        return np.array(backs)


@dataclass(frozen=True, eq=False)
class Perch:
    """A body's place on a seat.

    Attributes:
        stand: (3,), where it stands before the seat, facing `facing`.
        edge, hip: (2,), in the side view.
        heel_lift: Metres by which its ankles rise to stay on tiptoe.
        hangs: It climbs on, and its feet leave the floor.
        recline: Radians by which it leans back.
    """

    stand: Floats
    facing: float
    edge: Floats
    hip: Floats
    heel_lift: float
    hangs: bool
    recline: float

    def world(self, side_view: Floats) -> Floats:
        """(..., 3), the places of points (..., 2) on its middle line."""
        return self.stand + side_view[..., :1] * rot.ahead(self.facing) + side_view[..., 1:] * rot.Z


def perch_at(rim: Floats, facing: float, sitter: Sitter, is_child: bool, surface: Surface) -> Perch | str:
    """The place behind a point (3,) of a seat's edge; or why there is none."""
    body, ahead, leg = sitter.body, rot.ahead(facing), sitter.body.leg_length
    floor = float(surface.floor_under(rim + ahead * body.sole_ends[1] - 0.1 * leg * rot.Z))
    inner = rim - np.outer([0.12, 0.25], ahead) * leg
    tops = surface.floor_under(inner + 0.08 * leg * rot.Z)
    height = float(tops[tops > rim[2] - 0.08 * leg].max(initial=rim[2] - 0.08 * leg)) - floor
    if not LOWEST <= height / body.hip_height <= HIGHEST:
        heights = f"{LOWEST * body.hip_height:.2f} to {HIGHEST * body.hip_height:.2f} m"
        return (
            f"it is {height:.2f} m high, and this body sits on {heights}"
            if height < 9
            else "it has no floor before it"
        )
    gap = sitter.rear(-body.hip_height, height + 0.1 * leg - body.hip_height) + STAND_GAP * leg
    stand = np.append((rim + gap * ahead)[:2], floor)
    edge, hip_z = np.array([-gap, height]), height + sitter.hips_above_seat
    behind = _room_behind(stand + edge[0] * ahead + hip_z * rot.Z, ahead, sitter, surface)
    seat = np.arange(0, body.leg_bones[0].mean(), 0.01 * leg)
    supported = (
        surface.floor_under(rim - np.outer(seat + 0.03 * leg, ahead) + 0.1 * leg * rot.Z)
        > floor + height - 0.1 * leg
    )
    calf = sitter.rear(-0.8 * leg, -0.5 * leg)
    depths = seat[
        np.logical_and.accumulate(supported) & (seat < behind.min()) & (seat < seat[-1] - calf - 0.03 * leg)
    ]
    if not len(depths) or depths[-1] < BARELY_ON * leg:
        return "it is too shallow"
    depth, lift, raised = _with_feet_down(depths, hip_z, edge, sitter, tiptoe=not is_child)
    hip_z += raised
    hangs, depth = depth is None, depths[-1] if depth is None else depth
    recline = np.arctan2(behind - depth, BACK_HEIGHTS * leg).min() if np.isfinite(behind).any() else 0.0
    reaches_back = behind.min() - depth < 0.2 * leg
    hip = np.array([edge[0] - depth, hip_z])
    return Perch(stand, facing, edge, hip, lift, hangs, float(min(recline, MOST_RECLINED)) * reaches_back)


def is_seat(edges: Iterable[SeatEdge], body: Body, surface: Surface) -> bool:
    """Whether a body fits at the middle of any of some edges."""
    sitter = Sitter(body)
    rims = ((edge.at(edge.width / 2, sitter.half_width), edge.facing) for edge in edges)
    return any(isinstance(perch_at(rim, facing, sitter, False, surface), Perch) for rim, facing in rims)


def _room_behind(above_edge: Floats, ahead: Floats, sitter: Sitter, surface: Surface) -> Floats:
    """For each of `BACK_HEIGHTS`, how far behind the edge the hips could be if the trunk were upright."""
    leg = sitter.body.leg_length
    across = np.outer([-0.6, 0, 0.6], rot.cross(rot.Z, ahead)) * sitter.half_width
    starts = above_edge + (BACK_HEIGHTS * leg)[:, None, None] * rot.Z + across
    backs = np.array([sitter.rear((height - 0.12) * leg, (height + 0.12) * leg) for height in BACK_HEIGHTS])
    return surface.hits(starts, starts - leg * ahead).min(1) * leg - backs - BACK_GAP * leg


def _with_feet_down(
    depths: Floats, hip_z: float, edge: Floats, sitter: Sitter, tiptoe: bool
) -> tuple[float | None, float, float]:
    """How far back the hips go with the least lift of the heels that will do; that lift; and how much higher
    the hips are for thighs that slope down onto the seat.
    """
    body, leg = sitter.body, sitter.body.leg_length
    lifts = np.linspace(0, TIPTOE * body.sole_ends[1], 8) if tiptoe else np.zeros(1)
    for lift in lifts:
        ankle, raised = sitter.ankle + np.array([lift / 2, lift]), np.zeros(len(depths))
        for _ in range(3):
            hips = np.column_stack([edge[0] - depths, hip_z + raised])
            slope = np.arcsin((hips[:, 1] - sitter.knee(hips, ankle)[:, 1]) / body.leg_bones[0].mean())
            raised = sitter.raised_by(slope, depths)
        fits = (
            (sitter.room(hips, ankle, edge) >= 0)
            & (slope < STEEPEST_THIGH)
            & (raised <= leg * np.interp(depths / leg, *MOST_RAISED))
            & (sitter.gap_under(slope, depths, raised) < MOST_GAP)
        )
        least = min((BARELY_ON if lift == lifts[-1] > 0 else WELL_ON) * leg, depths[-1])
        if fits.any() and depths[fits][-1] >= least:
            return float(depths[fits][-1]), float(lift), float(raised[fits][-1])
    return None, 0.0, 0.0
