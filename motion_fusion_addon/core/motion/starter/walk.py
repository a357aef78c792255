"""A relaxed adult walk: about 1.3 m/s at 110 steps a minute.

The curves are drawn to the landmarks of normal gait in the clinical literature: stance for 60% of
the cycle, a knee that yields by 18 degrees on loading and folds to 63 in swing, a thigh that swings
from 26 degrees ahead to 18 behind, and a pelvis that bobs 3 cm, lists 4 degrees and twists 5.
"""

from ...modes import Mode
from ..body import Body
from ..clip import Clip
from .gait import Gait, alternating, each_step, gait_clip

WALK = Gait(
    speed=0.44,
    stride=1.5,
    duty=0.6,
    landing=0.35,
    track=0.07,
    toe_out=6.0,
    straightest=7.0,
    thigh={0: 23, 10: 21, 20: 12, 30: 0, 40: -10, 52: -18, 62: -9, 70: 7, 80: 22, 88: 26.5, 95: 24.5},
    knee={0: 5, 14: 19, 28: 11, 40: 7, 50: 14, 60: 39, 72: 67, 80: 55, 90: 21, 96: 7},
    foot={
        0: -19.5, 4: -9.5, 8: -3.3, 12: -0.4, 16: 0, 24: 0, 30: 0.3, 36: 0.9, 42: 4.1, 48: 13.7,
        54: 32, 60: 58, 65: 72, 72: 59, 80: 23, 88: -7, 96: -25,
    },
    surge=each_step({0: 0.0015, 12.5: 0.0095, 25: 0.0, 37.5: -0.011}),
    sway=alternating({5: 0.0, 17.5: 0.016, 30: 0.022, 42.5: 0.016}),
    bob=each_step({4: -0.016, 16.5: 0.001, 29: 0.0175, 41.5: -0.0035}),
    pelvis_list=alternating({0: 0.3, 13: 3.8, 28: 1.0, 40: 0.2}),
    pelvis_twist=alternating({0: -5.0, 12: -4.0, 26: 0.0, 38: 3.4}),
    chest_list=alternating({2: -0.3, 15: -1.2, 32: -0.8}),
    chest_twist=alternating({9: 2.4, 21.5: 0.0, 34: -2.4, 46.5: -3.4}),
    pelvis_tilt=2.0,
    lean=3.0,
    arm={2: -21, 26: -5, 51: 11, 76: -5},
    spread={5: 9.5, 30: 9, 55: 7, 80: 9},
    elbow={8: 17, 25: 19, 42: 31, 56: 40, 72: 30, 90: 19},
    inward=10.0,
)  # fmt: skip


def walk(body: Body) -> Clip:
    """One stride of the walk."""
    return gait_clip(Mode.WALK, WALK, body)
