"""One footprint on the ground for each contact of a played foot."""

from dataclasses import dataclass

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats, Ints
from ....skeleton.body import Body
from ...feet.footprints import fit_soles, flat_foot_rotation
from ...feet.footsteps import POOR_FOOTHOLD
from ...feet.ground import Ground
from .placing import PlayedFeet

LANDING_WEIGHT, LANDING_SECONDS = 8.0, 0.12
"""A footprint lies nearest where the foot lands: that leg is straight, while the other can raise its heel."""
SLIDE_DAMPING = 0.012
"""Of the least squares that fit a footprint to the leg's length."""
OFF_LEVEL = 0.3
"""In legs: the furthest that a footprint lies above or below the track."""
SLOWEST_PIVOT = np.radians(30)
"""rad/s. A planted foot that turns more slowly is held still."""
ON_BALL = np.radians([0, 35, 3])
"""The pitches between which a foot has its ball down and can pivot, and the fade outside them."""


@dataclass(frozen=True, eq=False)
class Imprints:
    """A foot's prints. On each it pivots about its ball, as the performer's did.

    Attributes:
        ball: (3,), from the point under the ankle of the flat foot.
        contact, pivoted: (frames,), the latest print, and the radians pivoted since the first frame.
        landings: (prints,), the first frame of each.
        balls, normals: (prints, 3), where the ball is, and the ground's normal.
        yaws: (prints,), to which `pivoted` is added.
        poor: (prints,), whether it is no foothold.
    """

    ball: Floats
    contact: Ints
    pivoted: Floats
    landings: Ints
    balls: Floats
    normals: Floats
    yaws: Floats
    poor: Bools

    def move(self, frame: int, place: Floats, base: Floats) -> None:
        """Put the print of a frame under another flat foot."""
        index, normal = self.contact[frame], rot.rotate(base, rot.Z)
        yaw = rot.yaw_of(rot.multiply(rot.between(normal, rot.Z), base))
        self.yaws[index] += rot.wrapped(yaw - self.pivoted[frame] - self.yaws[index])
        self.balls[index], self.normals[index] = place + rot.rotate(base, self.ball), normal
        self.poor[index] = False

    def by_frame(self) -> tuple[Floats, Floats, Floats]:
        """The flat foot's place, its yaw and the normal, on each frame's latest print."""
        yaw, normal = self.yaws[self.contact] + self.pivoted, self.normals[self.contact]
        return self.balls[self.contact] - rot.rotate(flat_foot_rotation(yaw, normal), self.ball), yaw, normal


def imprints_of(
    foot: PlayedFeet, side: int, level: Floats, body: Body, ground: Ground, fps: float
) -> Imprints:
    """For one foot, with at least one contact, over a floor of heights `level` (frames,)."""
    frames, ball = np.arange(len(level)), body.ball[side] * (1, 1, 0)
    landings, lifts = np.transpose(curves.runs(foot.contacts))
    contact = np.maximum(np.searchsorted(landings, frames, "right") - 1, 0)
    since = np.abs(frames - landings[contact]) / fps
    weight = foot.contacts * (1 + LANDING_WEIGHT * np.exp(-since / LANDING_SECONDS))
    weight /= np.add.reduceat(weight, landings)[contact]

    def mean(values: Floats) -> Floats:
        return np.add.reduceat(curves.mix(0.0, values, weight), landings)

    played = foot.place * (1, 1, 0) + rot.rotate(rot.about(rot.Z, foot.yaw), ball)
    balls = mean(played)
    # Slide each along the step to where the leg is as long as it was played, so the pelvis need not sink.
    along = (foot.leg[landings] - foot.leg[lifts - 1]) * (1, 1, 0)
    moved = balls[contact] - played + np.outer(mean(level)[contact] - level - foot.place[:, 2], rot.Z)
    gain = rot.dot(foot.leg, along[contact])
    balls -= along * (mean(gain * rot.dot(foot.leg, moved)) / (mean(gain**2) + SLIDE_DAMPING))[:, None]

    pivoted, yaws = _pivoted(foot, fps), mean(foot.yaw)
    places = balls - rot.rotate(rot.about(rot.Z, yaws), ball) + np.outer(mean(level), rot.Z)
    prints = fit_soles(ground, body, places, yaws)
    poor = prints.cost > POOR_FOOTHOLD
    poor |= np.abs(prints.place[:, 2] - places[:, 2]) > OFF_LEVEL * body.leg_length
    balls = prints.place + rot.rotate(flat_foot_rotation(yaws, prints.normal), ball)
    return Imprints(ball, contact, pivoted, landings, balls, prints.normal, yaws - mean(pivoted), poor)


def _pivoted(foot: PlayedFeet, fps: float) -> Floats:
    """(frames,), the sum of the quick turns that the foot makes while its ball is down."""
    quick = curves.ramp(np.abs(foot.pivot) * fps, SLOWEST_PIVOT, 2 * SLOWEST_PIVOT)
    on_ball = curves.window(foot.pitch, *ON_BALL)
    return np.cumsum(foot.pivot * quick * np.minimum(on_ball, np.roll(on_ball, 1)))
