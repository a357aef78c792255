"""A square with trees and benches for a crowd to fill, as boxes and as a shot file."""

import json
from pathlib import Path

import numpy as np
from boxes import obj_text

TREE_GAP, BENCH_GAP = 10.0, 6.0


def square_boxes(width: float, depth: float):
    """A name and two corners for each. The benches stand along the far side, and face the middle."""
    boxes = [("Square", (0, 0, -0.2), (width, depth, 0))]
    trees = [(x, y) for x in np.arange(5, width - 3, TREE_GAP) for y in np.arange(5, depth - 6, TREE_GAP)]
    boxes += [(f"Tree {n}", (x - 0.2, y - 0.2, 0), (x + 0.2, y + 0.2, 4)) for n, (x, y) in enumerate(trees)]
    for n, x in enumerate(np.arange(2, width - 3, BENCH_GAP)):
        boxes.append((f"Bench {n}", (x, depth - 1.0, 0), (x + 1.7, depth - 0.55, 0.45)))
        boxes.append((f"Back {n}", (x, depth - 0.55, 0), (x + 1.7, depth - 0.5, 0.9)))
    return boxes


def write_square(folder: Path, width: float, depth: float, seconds: float, fps=24, more="", **crowd) -> Path:
    """`crowd` are the keys of its one crowd, and `more` is further text for the file."""
    path = folder / f"square_{width:.0f}_{seconds:g}_{crowd.get('count')}_{crowd.get('detail')}.toml"
    path.with_suffix(".obj").write_text(obj_text(square_boxes(width, depth)))
    lines = [f'set = "{path.stem}.obj"', f"fps = {fps}", f"seconds = {seconds}", "[[crowd]]"]
    keys = {"area": "Square", "seats": ["Bench*"], **crowd}
    path.write_text(
        "\n".join([*lines, *(f"{key} = {json.dumps(value)}" for key, value in keys.items()), more])
    )
    return path
