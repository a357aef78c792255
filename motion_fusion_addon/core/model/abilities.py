"""A body's locomotion limits, by its size. Routes stay within them, and the solver can meet them all."""

import math
from dataclasses import dataclass

from ..skeleton.body import Body
from .modes import Mode

RUN_FROUDE = 0.5
"""The Froude number of the change from a walk to a run."""
MAX_SLOPE = math.radians(46)
"""rad. The steepest floor that is walked on."""
ACCELERATION = 1.6
"""m/s², the most that a walker speeds up or slows down by; a runner may use twice this."""
RUN_OUT_SECONDS = 0.8
"""One who stops from mid-stride goes on as far as this long at full speed would take it."""
TURN_RATE = math.radians(150)
"""rad/s, the peak of a turn on the spot or at a walk."""
STANCE_WIDTH, STANCE_TOE_OUT, STANCE_BACK = 1.15, math.radians(8), 0.025
"""A stand: ankles apart in hip widths, their outward turn, and how far behind the pelvis, in legs."""
SIDE_SPEED, BACK_SPEED = 0.55, 0.6
"""The top speeds sideways and backwards, as shares of the natural walking speed."""
LEAP_SECONDS = {Mode.JUMP: 2.2, Mode.DROP: 2.3, Mode.CLIMB: 3.0}
"""How long each leap takes, from a stand to a stand."""
SPEED_SHARES = {Mode.STOOP: 0.65, Mode.STEP_OVER: 0.45, Mode.STAIRS: 0.42}
"""The top speed in each slow mode, as a share of the natural walking speed."""


@dataclass(frozen=True)
class Abilities:
    """Limits in metres, and speeds in metres per second.

    Attributes:
        kerb: The highest single step that is taken in stride; also the highest riser of a stair.
        step_over_height, step_over_depth: The largest obstacle that is stepped over.
        climb, drop: The highest ledge that is climbed onto, and dropped from.
        jump, jump_rise: The widest gap, and how much higher or lower its far side may be.
        upright: The headroom needed to walk without stooping.
        stoop: The least headroom that it can stoop under.
        squeeze: Half the narrowest gap that it passes, with arms in and shoulders turned.
        stand_off: How far the pelvis stands from the edge or face before and after a leap.
        walk, run: Its natural speed, and the speed from which it runs.
        sprint: Its highest speed.
        ascent: The height that it gains or loses in a second on stairs, at most.
    """

    kerb: float
    step_over_height: float
    step_over_depth: float
    climb: float
    drop: float
    jump: float
    jump_rise: float
    upright: float
    stoop: float
    squeeze: float
    stand_off: float
    walk: float
    run: float
    sprint: float
    ascent: float

    def speed_in(self, mode: Mode) -> float:
        """The highest speed, along the ground plan, at which a mode other than a leap looks right."""
        share = SPEED_SHARES.get(mode)
        return share * self.walk if share else self.sprint if mode is Mode.RUN else self.run

    def acceleration_for(self, speed: float) -> float:
        """The acceleration limit in m/s² for a character whose top speed is `speed`."""
        return ACCELERATION * (2 if speed > self.run else 1)


def abilities_of(body: Body) -> Abilities:
    """Scale a fit adult's abilities to a body: lengths by its hip height, speeds by Froude similarity.

    The factors are a table of data. `upright` is the one with a term in metres: the clearance over the head.
    """
    hip, height, pendulum = body.hip_height, body.height, body.pendulum_speed
    return Abilities(
        kerb=0.40 * hip,
        step_over_height=0.47 * hip,
        step_over_depth=0.35 * hip,
        climb=1.25 * hip,
        drop=1.40 * hip,
        jump=1.35 * hip,
        jump_rise=0.25 * hip,
        upright=height + 0.04,
        stoop=height - 0.58 * hip,
        squeeze=0.95 * body.shoulder_radius,
        stand_off=body.sole_ends[1] + 0.14 * hip,
        walk=0.44 * pendulum,
        run=math.sqrt(RUN_FROUDE) * pendulum,
        sprint=2.2 * pendulum,
        ascent=0.125 * pendulum,
    )
