"""How a foot rolls over its print: about the heel, then the ball, then the tip."""

import numpy as np

from ..arrays import Floats
from ..motion.body import Body
from ..motion.skeleton import BALLS

TOE_BEND = np.radians(42)
"""How far the toes bend before the foot rolls onto their tip."""


def toe_pitch(body: Body, pitch: Floats, flex: Floats) -> Floats:
    """The toes' pitch under a foot pitched toes down. `flex` is 1 while they press on the ground."""
    if not body.has_toes:
        return pitch
    return pitch - flex * TOE_BEND * np.cbrt(np.tanh((np.maximum(pitch, 0) / TOE_BEND) ** 3))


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
