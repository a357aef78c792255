"""How a foot rolls over its print: about the heel, then the ball, then the tip."""

from functools import lru_cache

import numpy as np

from ...math.arrays import Floats
from ...skeleton.body import Body
from ...skeleton.joints import ANKLES, BALLS

TOE_BEND = np.radians(42)
"""How far the toes bend before the foot rolls onto their tip."""
SINK = 0.014
"""Metres by which a sole that is too stiff for the bend may dip under the toes."""


def toe_pitch(body: Body, pitch: Floats, flex: Floats) -> Floats:
    """The toes' pitch under a foot pitched toes down. `flex` is 1 while they press on the ground."""
    if not body.has_toes:
        return pitch
    bend = _toe_bend(body)
    return pitch - flex * bend * np.cbrt(np.tanh((np.maximum(pitch, 0) / bend) ** 3))


@lru_cache(maxsize=64)
def _toe_bend(body: Body) -> float:
    """Less than `TOE_BEND` where the foot's own bone carries the sole well past the ball."""
    x, _, z = (body.skin[np.isin(body.skin_joints, ANKLES)] - body.ball.mean(0)).T
    stiff = x > SINK
    return float(np.arcsin(np.clip((SINK + z[stiff]) / x[stiff], 0.1, 1)).min(initial=TOE_BEND))


def rolled_ankle(body: Body, pitch: Floats, toes: Floats) -> Floats:
    """(frames, 2, 3), the ankles from their prints, in the prints' own axes, with no slip.

    A print is the point of the ground under the ankle of the flat foot.
    """
    ball = body.offsets[BALLS]
    on_heel = body.heel - _pitched(body.heel, pitch)
    on_toes = body.tip - _pitched(body.tip - ball, toes) - _pitched(ball, pitch)
    return np.where(pitch[..., None] < 0, on_heel, on_toes) - body.heel * [0, 0, 1]


def _pitched(points: Floats, pitch: Floats) -> Floats:
    x, y, z = points.T
    cos, sin = np.cos(pitch), np.sin(pitch)
    return np.stack([x * cos + z * sin, y + 0 * cos, z * cos - x * sin], -1)
