"""Short trajectories that a task lays out itself: a turn, a step back, a sidle, a stand."""

from dataclasses import replace

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats, point_of
from ....model.abilities import BACK_SPEED, TURN_RATE, abilities_of
from ....model.segment import Momentum, Trajectory
from ....model.shot import Character
from ....model.task import WorldState
from ....skeleton.body import Body

EASED_PEAK = 1.5
"""The peak rate of a smoothstep over its mean rate."""
CAREFUL = 0.87
"""The share of the greatest turning rate that is used beside furniture."""
SHORTEST_STEP = 0.75
"""Seconds that an adult takes for the least move."""
CLOSING = 0.25
"""Seconds of standing in which the feet finish their last step, or begin their first."""
RUN_OUT = 0.55
"""In legs: how far ahead one who is left walking can stop or turn."""


def tempo_of(body: Body) -> float:
    """The factor on an adult's durations."""
    return float(np.sqrt(body.height / 1.75))


def seconds_to_step(distance: float, body: Body) -> float:
    """For an eased move of some metres, sideways or backwards."""
    return max(EASED_PEAK * distance / (BACK_SPEED * abilities_of(body).walk), SHORTEST_STEP * tempo_of(body))


def seconds_to_turn(angle: float) -> float:
    """For an eased turn on the spot."""
    return EASED_PEAK * abs(angle) / (CAREFUL * TURN_RATE)


def times_for(seconds: float, fps: float) -> Floats:
    """The times of the frames that span at least so long, from 0."""
    return np.arange(int(np.ceil(seconds * fps - 1e-6)) + 1) / fps


def setting_off(times: Floats, speed: float, seconds: float) -> Floats:
    """The metres gone at some times, by one who eases up to a speed in so many seconds from time 0."""
    share = np.clip(times / seconds, 0, 1)
    return speed * (seconds * (share**3 - share**4 / 2) + np.maximum(times - seconds, 0))


def laid_out(
    position: Floats,
    facing: Floats,
    walked: Bools,
    who: Character,
    world: WorldState,
) -> Trajectory:
    """A trajectory with its room."""
    probe, body = world.router(who).probe(position), who.body
    moving = rot.norm(curves.velocity(position, world.fps)) / abilities_of(body).walk
    stride = body.sole_ends[1] + body.leg_length * np.sqrt(moving) / 3
    extent = np.column_stack([stride, stride, *np.full((2, len(moving)), body.radius)])
    headroom = np.where(probe.headroom > body.height, probe.headroom, np.inf)  # Less is a table beside it.
    return Trajectory(
        position, facing, extent, np.maximum(probe.clearance, body.radius), headroom, walked=walked
    )


def walking_on(trajectory: Trajectory, who: Character, world: WorldState) -> Trajectory | None:
    """The trajectory with the momentum of its last frames; None if there is no room to walk on."""
    last, step = trajectory.position[-1], np.diff(trajectory.position[-2:], axis=0)[0]
    way = last + np.outer([0, 0.5, 1], rot.unit(step)) * RUN_OUT * who.body.leg_length
    probe = world.router(who).probe(way)
    if not ((probe.clearance >= who.body.shoulder_radius).all() and probe.plain.all()):
        return None
    run_out = point_of(np.append(way[-1, :2], probe.floor[-1]))
    return replace(trajectory, momentum=Momentum(float(rot.norm(step)) * world.fps, run_out))
