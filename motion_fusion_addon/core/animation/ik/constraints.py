"""The inequality constraints that move the pelvis and the trunk. Each gives its violation in metres."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...skeleton.joints import PARENTS, SHOULDERS, Joint
from ..feet.paths import FootPaths
from ..pose import BEND_SHARES, Pose
from .legs import leg_span
from .optimiser import UNKNOWNS, ConstraintRows

ARM_REACH = 0.96
"""The share of an arm's length that it is stretched to before the trunk follows."""
MAX_SWING_WEIGHT = 0.5
"""The swing weight from which a foot no longer holds the pelvis within reach."""
SWING_FALLOFF = 25
"""Up to there the constraint weakens by a factor of e, this many times for each unit of swing weight."""
CROWN_LEANS = np.radians([-20, 0, 25, 50, 80])
"""Radians of forward lean, for each of which the highest point of the skin is tested."""


class TrunkPoints:
    """Points fixed to one joint of the trunk, on some frames, as a displacement moves them."""

    def __init__(self, pose: Pose, frames: Ints, joint: int, offsets: Floats) -> None:
        chain = [joint]
        while chain[-1] != Joint.PELVIS:
            chain.append(PARENTS[chain[-1]])
        bones = np.broadcast_to(pose.body.offsets[chain[:-1]], (len(offsets), len(chain) - 1, 3))
        local = np.concatenate([offsets[:, None], bones], 1)
        self.frames, self.root, self.shares = frames, pose.root[frames, None], BEND_SHARES[chain][:, None]
        self.segments = rot.rotate(pose.upper[frames][:, None, chain], local)

    def at(self, change: Floats) -> tuple[Floats, Floats]:
        """The points (frames, points, 3) under a displacement, and the lever arms of a further bend."""
        shift, bend = change[self.frames, None, :3], change[self.frames, None, None, 3:]
        segments = rot.rotate(rot.from_rotvec(bend * self.shares), self.segments)
        return self.root + shift + segments.sum(2), (segments * self.shares).sum(2)


def _gradients(direction: Floats, lever: Floats) -> Floats:
    """(n, 6), the Jacobian of a point's position along `direction`, by pelvis shift and trunk bend."""
    return np.concatenate([np.broadcast_to(direction, lever.shape), rot.cross(lever, direction)], -1)


class LegReach:
    """|hip - ankle| <= the leg's span at its least knee bend, for each foot on or near the ground."""

    WEIGHT = 3000.0
    """The cost of a square metre of violation, on the scale of the optimiser's `STIFFNESS`."""

    def __init__(self, pose: Pose, feet: FootPaths) -> None:
        body = pose.body
        self.frames, sides = np.nonzero(feet.swing_weight < MAX_SWING_WEIGHT)
        self.lines = (pose.hips() - feet.ankles(body))[self.frames, sides]
        self.longest = leg_span(body, feet.min_bend)[self.frames, sides]
        self.weights = self.WEIGHT * np.exp(-SWING_FALLOFF * feet.swing_weight[self.frames, sides])

    def rows(self, change: Floats) -> ConstraintRows:
        lines = self.lines + change[self.frames, :3]
        lengths = rot.norm(lines)
        gradients = np.zeros((len(lines), UNKNOWNS))
        gradients[:, :3] = lines / lengths[:, None]
        return ConstraintRows(self.frames, lengths - self.longest, gradients, self.weights)


class Headroom:
    """The highest point of the head and the back <= `ceiling`, a height (frames,), on some frames."""

    WEIGHT = 300.0
    """As `LegReach.WEIGHT`."""

    def __init__(self, pose: Pose, ceiling: Floats, frames: Ints) -> None:
        body, self.frames, self.ceiling = pose.body, frames, ceiling[frames]
        ups = np.array([[-np.sin(lean), 0, np.cos(lean)] for lean in CROWN_LEANS])
        self.parts = []
        for joint in (Joint.HEAD, Joint.UPPER_CHEST):
            skin = body.skin[body.skin_joints == joint]
            if len(skin):
                self.parts.append(TrunkPoints(pose, frames, joint, skin[np.unique((skin @ ups.T).argmax(0))]))

    def rows(self, change: Floats) -> ConstraintRows:
        points, levers = (
            np.concatenate(part, 1) for part in zip(*(p.at(change) for p in self.parts), strict=True)
        )
        highest = np.arange(len(points)), points[..., 2].argmax(1)
        values = points[highest][:, 2] - self.ceiling
        return ConstraintRows(
            self.frames, values, _gradients(rot.Z, levers[highest]), np.full(len(values), self.WEIGHT)
        )


class HandReach:
    """|shoulder - wrist target| <= `ARM_REACH` arms, for targets (n, 3) on `frames` (n,)."""

    WEIGHT = 1500.0
    """As `LegReach.WEIGHT`."""

    def __init__(self, pose: Pose, side: int, frames: Ints, wrists: Floats, weights: Floats) -> None:
        shoulder = SHOULDERS[side]
        self.shoulder = TrunkPoints(pose, frames, PARENTS[shoulder], pose.body.offsets[shoulder][None])
        self.frames, self.wrists, self.weights = frames, wrists, self.WEIGHT * weights
        self.longest = ARM_REACH * pose.body.arm_length

    def rows(self, change: Floats) -> ConstraintRows:
        points, levers = self.shoulder.at(change)
        lines = points[:, 0] - self.wrists
        values = rot.norm(lines) - self.longest
        return ConstraintRows(self.frames, values, _gradients(rot.unit(lines), levers[:, 0]), self.weights)
