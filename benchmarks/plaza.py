"""A square with pillars, and a crowd that crosses it, as a shot file."""

import math
from pathlib import Path

import numpy as np
from boxes import obj_text

AREA_EACH = 36.0
"""Square metres for each character: 100 of them get a square of 60 m."""
PILLAR_GAP, PILLAR = 6.0, 0.8
LEG_METRES, LEG_SECONDS = 11.0, 10.0


def write_plaza(folder: Path, characters: int, seconds: float = 30.0, seed: int = 1) -> Path:
    """Each character walks a few straight legs between free spots; no two start or end on the same one."""
    side = math.sqrt(AREA_EACH * characters)
    lines = np.arange(PILLAR_GAP / 2, side - 1, PILLAR_GAP)
    pillars = np.array([(x, y) for x in lines for y in lines])
    boxes = [((0, 0, -0.2), (side, side, 0))]
    boxes += [((*(at - PILLAR / 2), 0), (*(at + PILLAR / 2), 3)) for at in pillars]
    path = folder / f"plaza_{characters}_{seconds:g}.toml"
    path.with_suffix(".obj").write_text(obj_text(("Plaza", *box) for box in boxes))

    random = np.random.default_rng(seed)
    grid = np.arange(0.75, side - 0.7, 1.5)
    spots = np.array([(x, y) for x in grid for y in grid])
    spots = spots[np.abs(spots[:, None] - pillars).max(2).min(1) > PILLAR]
    ends = random.permutation(len(spots))
    starts, free = ends[:characters], np.isin(np.arange(len(spots)), ends[characters:])
    text = [f'set = "{path.stem}.obj"']
    for count, start in enumerate(starts):
        way = [start]
        for _ in range(round(seconds / LEG_SECONDS)):
            miss = np.abs(np.linalg.norm(spots - spots[way[-1]], axis=1) - LEG_METRES)
            way.append(random.choice(np.argsort(np.where(free, miss, np.inf), kind="stable")[:6]))
        free[way[-1]] = False
        points = [[*spots[index].tolist(), 0.0] for index in way]
        text += ["[[character]]", f'name = "Extra {count}"', f"height = {random.uniform(1.6, 1.9):.2f}"]
        text += [f"start = {points[0]}", f"via = {points[1:-1]}", f"goal = {points[-1]}"]
    path.write_text("\n".join(text) + "\n")
    return path
