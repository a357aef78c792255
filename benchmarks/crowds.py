"""20 + 20 through a 0.9 m door, and 100 across a circle, beside ORCA and JuPedSim.

The peers are optional: `pip install --no-deps pyrvo jupedsim shapely deprecated wrapt`. All three get the
same starts, goals and speeds, and discs as wide as the shoulders. Each time is the median of the seeds;
a run that is not over after `PATIENCE` seconds counts as that long.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice

import numpy as np
from boxes import triangles_of
from scipy.spatial.distance import pdist

from motion_fusion_addon.core.model.machine.default import default_machine
from motion_fusion_addon.core.model.shot import Character, Shot
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.scheduling.schedule import schedule
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body
from motion_fusion_addon.core.tasks.compiling import compile_tasks

from ._crowd_peers import ARRIVED, STEP, Crowd, collision_free, orca
from .common import row

SEEDS, PATIENCE, FPS = (1, 2, 3), 240.0, 30
DOOR, AIM = 0.9, 55.0
BODY = mannequin_body(1.72)
PEERS = {"pyrvo": orca, "jupedsim": collision_free}


@dataclass(frozen=True)
class Outcome:
    """Seconds until the last one is past the wall and at its goal, those left short, the deepest overlap."""

    cleared: float
    finished: float
    short: int
    overlap: float


def at_a_door(seed: int) -> Crowd:
    """Two blocks of 4 by 5, each bound for the ground behind the other."""
    block = np.array([(x, y) for x in 3 + 1.2 * np.arange(4) for y in 1.2 * np.arange(-2, 3)])
    starts = np.concatenate([block, -block])
    goals = np.column_stack([starts[:, 0] - 16.6 * np.sign(starts[:, 0]), starts[:, 1]])
    return _crowd(starts, goals, ((-0.1, -15, 0.1, -DOOR / 2), (-0.1, DOOR / 2, 0.1, 15)), 15.0, seed)


def across_a_circle(seed: int) -> Crowd:
    """A radius of 18 m leaves 1.1 m between neighbours."""
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    starts = 18 * np.column_stack([np.cos(angles), np.sin(angles)])
    return _crowd(starts, -starts, (), 21.0, seed)


def shot_of(crowd: Crowd, seed: int) -> tuple[Shot, World]:
    side = crowd.half_side
    boxes = [((-side, -side, -0.2), (side, side, 0.0))]
    boxes += [((x0, y0, 0.0), (x1, y1, 2.5)) for x0, y0, x1, y1 in crowd.walls]
    places = zip(crowd.starts.tolist(), crowd.goals.tolist(), crowd.speeds.tolist(), strict=True)
    cast = tuple(
        Character(
            f"Extra {index}",
            index,
            BODY,
            default_machine(),
            (*start, 0.0),
            compile_tasks(goal=(*goal, 0.0)),
            speed=speed,
        )
        for index, (start, goal, speed) in enumerate(places)
    )
    return Shot(cast, FPS, seed=seed), World(np.concatenate([triangles_of(*box) for box in boxes]))


def ours(crowd: Crowd, seed: int) -> Iterator[np.ndarray]:
    """Positions (n, 2), step by step."""
    plan = drain(schedule(*shot_of(crowd, seed)))
    positions = np.stack([track.position[:, :2] for track in plan.tracks.values()], axis=1)
    yield from positions[:: round(STEP * FPS)]


def outcome_of(crowd: Crowd, steps: Iterator[np.ndarray]) -> Outcome:
    """Follow a run until all have arrived, or patience ends."""
    arrived, cleared, overlap = np.zeros(len(crowd.starts), bool), 0.0, 0.0
    touching = np.add.outer(crowd.radii, crowd.radii)[np.triu_indices(len(arrived), 1)]
    for step, at in enumerate(islice(steps, round(PATIENCE / STEP) + 1)):
        arrived |= ~(np.linalg.norm(at - crowd.goals, axis=1) > ARRIVED)
        overlap = np.nanmax(touching - pdist(at), initial=overlap)
        if (at[:, 0] * crowd.goals[:, 0] < 0).any():
            cleared = step * STEP
        if arrived.all():
            return Outcome(cleared, step * STEP, 0, overlap)
    return Outcome(cleared, PATIENCE, int((~arrived).sum()), overlap)


def main() -> None:
    """Print the rows."""
    peers = {name: run for name, run in PEERS.items() if find_spec(name)}
    if missing := PEERS.keys() - peers.keys():
        print(f"Not installed, so left out: {', '.join(sorted(missing))}", file=sys.stderr)
    for what, make, measure in (
        ("20 + 20 clear a 0.9 m door", at_a_door, "cleared"),
        ("100 cross a circle", across_a_circle, "finished"),
    ):
        seconds, notes = {}, {}
        for name, run in {"ours": ours, **peers}.items():
            runs = [outcome_of(make(seed), run(make(seed), seed)) for seed in SEEDS]
            seconds[name] = float(np.median([getattr(each, measure) for each in runs]))
            short, overlap = sum(each.short for each in runs), max(each.overlap for each in runs)
            notes[name] = f"{short} left short, overlap {100 * overlap:.0f} cm"
        door = make is at_a_door
        aim = AIM if door else float(np.median([36 / make(seed).speeds.min() for seed in SEEDS]))
        limit, most = ("the aim", 1) if door else ("the slowest alone", None)
        row(f"{what}: {notes['ours']}, beside {limit}", seconds["ours"], aim, "s", at_most=most)
        for name in peers:
            row(f"{what}, beside {name} ({notes[name]})", seconds["ours"], seconds[name], "s", at_most=most)


def _crowd(starts: np.ndarray, goals: np.ndarray, walls: tuple, half_side: float, seed: int) -> Crowd:
    random, count = np.random.default_rng(seed), len(starts)
    starts = starts + random.uniform(-0.08, 0.08, starts.shape)
    speeds = random.uniform(1.2, 1.4, count)
    return Crowd(starts, goals, np.full(count, BODY.shoulder_radius), speeds, walls, half_side)


if __name__ == "__main__":
    main()
