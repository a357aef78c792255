"""ORCA (pyrvo) and JuPedSim's collision-free speed model, with its defaults, on a crowd."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

STEP = 0.1
"""Seconds between the positions that a peer gives."""
ARRIVED = 0.3  # m


@dataclass(frozen=True)
class Crowd:
    """Discs in a square hall round the origin. `walls` are (x0, y0, x1, y1); any door is at the origin."""

    starts: np.ndarray
    goals: np.ndarray
    radii: np.ndarray
    speeds: np.ndarray
    walls: tuple
    half_side: float


def orca(crowd: Crowd, seed: int) -> Iterator[np.ndarray]:
    """Positions (n, 2), step by step. ORCA plans no routes, so each is sent by way of the door."""
    import pyrvo

    simulator, random = pyrvo.RVOSimulator(), np.random.default_rng(seed)
    simulator.set_time_step(STEP)
    # At the door, the best of seven settings that were tried: with longer horizons it jams for good.
    horizons = (0.5, 0.2) if crowd.walls else (2.0, 1.0)
    for start, radius, speed in zip(crowd.starts, crowd.radii, crowd.speeds, strict=True):
        simulator.add_agent(tuple(start), 5.0, 10, *horizons, radius, speed)
    for x0, y0, x1, y1 in crowd.walls:
        simulator.add_obstacle([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
    simulator.process_obstacles()
    onward = np.sign(crowd.goals[:, :1])
    while True:
        at = np.array([simulator.get_agent_position(agent).to_tuple() for agent in range(len(onward))])
        yield at
        aims = crowd.goals
        if crowd.walls:
            door = onward * np.where(np.abs(at[:, 1:]) < 0.3, (0.6, 0.0), (-0.3, 0.0))
            aims = np.where(at[:, :1] * onward < 0.3, door, aims)
        distance = np.linalg.norm(aims - at, axis=1, keepdims=True)
        wanted = (aims - at) * np.minimum(crowd.speeds[:, None] / (distance + 1e-9), 1 / STEP)
        # As in the library's examples, a little noise breaks symmetric deadlocks.
        for agent, velocity in enumerate(wanted + random.normal(0, 0.05, wanted.shape)):
            simulator.set_agent_pref_velocity(agent, tuple(velocity))
        simulator.do_step()


def collision_free(crowd: Crowd, seed: int) -> Iterator[np.ndarray]:
    """Positions (n, 2), step by step. One who arrives leaves the simulation, and is NaN from then on."""
    import jupedsim
    import shapely

    hall = shapely.box(*crowd.half_side * np.array([-1, -1, 1, 1]))
    hall -= shapely.union_all([shapely.box(*wall) for wall in crowd.walls])
    simulation = jupedsim.Simulation(model=jupedsim.CollisionFreeSpeedModel(), geometry=hall)
    agents = []
    for start, goal, radius, speed in zip(crowd.starts, crowd.goals, crowd.radii, crowd.speeds, strict=True):
        stage = simulation.add_exit_stage(shapely.Point(goal).buffer(ARRIVED / 3, quad_segs=2))
        journey = simulation.add_journey(jupedsim.JourneyDescription([stage]))
        parameters = jupedsim.CollisionFreeSpeedModelAgentParameters(
            position=tuple(start), desired_speed=speed, radius=radius, journey_id=journey, stage_id=stage
        )
        agents.append(simulation.add_agent(parameters))
    while True:
        places = {agent.id: agent.position for agent in simulation.agents()}
        yield np.array([places.get(agent, (np.nan, np.nan)) for agent in agents])
        simulation.iterate(round(STEP / simulation.delta_time()))
