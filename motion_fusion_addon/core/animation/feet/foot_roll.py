"""Foot roll: a planted foot pivots about its heel, then its ball, then its tip."""

import numpy as np

from ...caches import memoised
from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, BALLS, among

MAX_TOE_BEND = np.radians(42)
"""Radians that the toes bend before the foot rolls onto their tip."""
MIN_TOE_BEND_SINE = 0.1
"""The sine of the bend that even the stiffest shoe allows."""
MAX_SOLE_SINK = 0.014
"""Metres by which a sole that is too stiff for the bend may dip into the ground."""


def toe_pitch(body: Body, pitch: Floats, flex: Floats) -> Floats:
    """The toes' pitch under a foot's, in radians, toes down. `flex` is 1 while they press on the ground.

    They stay flat as the heel rises, until their bend saturates.
    """
    if not body.has_toes:
        return pitch
    bend = _toe_bend(body)
    share = np.maximum(pitch, 0) / bend
    return pitch - flex * bend * np.cbrt(np.tanh(share * share * share))


@memoised(64)
def _toe_bend(body: Body) -> float:
    """This body's limit, in radians: less than `MAX_TOE_BEND` where the ankle bone skins past the ball."""
    x, _, z = (body.skin[among(body.skin_joints, ANKLES)] - body.ball.mean(0)).T
    stiff = x > MAX_SOLE_SINK
    return float(
        np.arcsin(np.clip((MAX_SOLE_SINK + z[stiff]) / x[stiff], MIN_TOE_BEND_SINE, 1)).min(
            initial=MAX_TOE_BEND
        )
    )


def rolled_ankle(body: Body, pitch: Floats, toes: Floats) -> Floats:
    """(frames, 2, 3), in metres: each ankle in its footprint's axes, for a foot that rolls with no slip.

    A footprint's origin is on the ground, under the ankle of the flat foot. The pitches are (frames, 2).
    """
    heel, tip, ball = (each[:, ::2].T[..., None] for each in (body.heel, body.tip, body.offsets[BALLS]))
    foot, toe = (rot.cos_and_sin(np.ascontiguousarray(angle.T)) for angle in (pitch, toes))
    on_toes = tip - _pitched(tip - ball, *toe) - _pitched(ball, *foot)
    ankle = np.zeros((3, *pitch.T.shape))
    ankle[::2] = np.where(pitch.T < 0, heel - _pitched(heel, *foot), on_toes)
    ankle[2] -= heel[1]
    return ankle.T


def _pitched(points: Floats, cosine: Floats, sine: Floats) -> Floats:
    """Points in the side view, with x and z on the first axis, turned toes down."""
    x, z = points
    return np.array([x * cosine + z * sine, z * cosine - x * sine])
