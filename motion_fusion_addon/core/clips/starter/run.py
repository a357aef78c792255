"""An easy adult run: about 3.2 m/s at 162 steps a minute.

The curves are drawn to the landmarks of distance running in the literature: stance for 34% of the
cycle, a knee that yields to 42 degrees and folds to 95 in swing, and a pelvis that is lowest in
mid-stance and rises 7 cm into the flight.
"""

from ...model.clip import Clip
from ...model.modes import Mode
from ...skeleton.body import Body
from .gait import GaitParameters, alternating, each_step, gait_clip

RUN = GaitParameters(
    speed=1.05,
    stride=2.5,
    duty=0.34,
    landing=0.25,
    track=0.04,
    toe_out=5.0,
    straightest=19.0,
    thigh={0: 25, 10: 24, 22: 4, 36: -19, 44: -20, 56: -4, 70: 25, 83: 39, 93: 32},
    knee={0: 16, 14: 42, 26: 31, 37: 20, 48: 45, 60: 82, 70: 96, 80: 80, 90: 39, 96: 19},
    foot={
        0: -12.5, 3: -4.8, 6: -0.8, 10: 0, 14: 0.4, 18: 3.6, 24: 15.6, 30: 37, 36: 63, 45: 87,
        56: 98, 68: 80, 80: 35, 90: -5, 96: -17.5,
    },
    surge=each_step({7: 0.006, 19.5: 0.0, 32: -0.007, 44.5: 0.0015}),
    sway=alternating({0: 0.003, 18: 0.010, 36: 0.004}),
    bob=each_step({3: 0.0025, 15.5: -0.038, 28: 0.0, 40.5: 0.034}),
    pelvis_list=alternating({0: 1.8, 12: 4.5, 26: 0.0, 39: -3.5}),
    pelvis_twist=alternating({0: -1.5, 14: -2.0, 28: 2.0, 40: 4.0}),
    chest_list=alternating({0: -0.6, 15: -2.0, 34: -0.6}),
    chest_twist=alternating({2: 8.0, 14.5: 0.0, 27: -8.0, 39.5: -11.0}),
    pelvis_tilt=7.0,
    lean=9.0,
    arm={15: -17, 40: 12, 65: -17, 90: -46},
    spread={15: 15, 40: 10, 65: 15, 90: 17},
    elbow={0: 79, 18: 84, 42: 108, 66: 88, 84: 82},
    inward=20.0,
)  # fmt: skip


def run(body: Body) -> Clip:
    """One stride of the run."""
    return gait_clip(Mode.RUN, RUN, body)
