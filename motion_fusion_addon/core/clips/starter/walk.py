"""A relaxed adult walk: about 1.3 m/s at 112 steps a minute.

The curves are drawn to the landmarks of normal gait in the clinical literature: stance for 62% of
the cycle, a knee that yields to 19 degrees on loading and folds to 63 in swing, a thigh that swings
from 27 degrees ahead to 19 behind, and a pelvis that bobs 3 cm, lists 4 degrees and twists 5.
"""

from ...model.clip import Clip
from ...model.modes import Mode
from ...skeleton.body import Body
from .gait import GaitParameters, alternating, each_step, gait_clip

WALK = GaitParameters(
    speed=0.44,
    stride=1.47,
    duty=0.62,
    landing=0.352,
    track=0.07,
    toe_out=6.0,
    straightest=6.0,
    thigh={0: 24, 10: 22, 20: 13, 30: 1.5, 40: -9, 54: -19, 64: -9, 72: 8, 81: 22, 89: 27, 95: 25.5},
    knee={0: 6, 14: 19, 28: 12, 42: 7, 52: 13, 62: 38, 73: 67, 81: 56, 91: 20, 97: 7},
    foot={
        0: -19.5, 4: -9.5, 8: -3.3, 12: -0.4, 16: 0, 24: 0, 31: 0.2, 38: 0.9, 44: 4.1, 50: 13,
        56: 30, 62: 55, 67: 70, 74: 57, 81: 23, 89: -7, 96: -24,
    },
    surge=each_step({0: 0.0015, 12.5: 0.0095, 25: 0.0, 37.5: -0.011}),
    sway=alternating({5: 0.0, 17.5: 0.016, 30: 0.022, 42.5: 0.016}),
    bob=each_step({3: -0.017, 15.5: 0.001, 28: 0.018, 40.5: -0.002}),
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
