"""Random corridors of three obstacles for bodies from 1.1 to 2.1 m, as in the tests but many more.

`python -m benchmarks.corridors MANY FEW` fuses MANY by the product's own measure, and FEW for the referee.
"""

import sys
import tempfile
from pathlib import Path

from routing import Corridor, corridor

from motion_fusion_addon.core.navigation.query.refusal import NoRoute

from ._judged import judged
from .common import row

FIRST_SEED = 1000


def own_faults(made: Corridor) -> list[str]:
    """The refusal, or the problems that the report would list."""
    try:
        return [f"{problem.message} on frame {problem.frame}" for problem in made.fused().problems]
    except NoRoute as refusal:
        return [f"refused: {refusal}"]


def referee_faults(made: Corridor) -> list[str]:
    """The same through files and the command line, with the referee's faults."""
    corners = made.world.surface.triangles.reshape(-1, 3)
    mesh = [f"v {x} {z} {-y}" for x, y, z in corners]
    mesh += [f"f {first} {first + 1} {first + 2}" for first in range(1, len(corners), 3)]
    shot = ['set = "set.obj"', "[[character]]", 'name = "Ada"', f"height = {made.height}"]
    shot += [f"start = {made.start.tolist()}", f"goal = {made.goal.tolist()}", "[notes]", "airborne_s = 1.0"]
    with tempfile.TemporaryDirectory() as scratch:
        for name, lines in (("set.obj", mesh), ("shot.toml", shot)):
            (Path(scratch) / name).write_text("\n".join(lines) + "\n")
        found = judged(Path(scratch) / "shot.toml")
    return [found["message"]] * bool(found["status"]) + found.get("faults", [])


def main(many: int = 200, few: int = 24) -> None:
    """Print what is wrong with each that is not clean, and the rows."""
    for faults_of, count, judge in (
        (own_faults, many, "their own report"),
        (referee_faults, few, "the referee"),
    ):
        clean = 0
        for seed in range(FIRST_SEED, FIRST_SEED + count):
            if faults := faults_of(made := corridor(seed)):
                print(f"seed {seed}, {made.height:.2f} m, {made.modes}:", *faults, flush=True)
            clean += not faults
        if count:
            row(f"Random corridors within the abilities, clean by {judge}", clean, count, at_least=0.95)
    if beyond := [own_faults(corridor(FIRST_SEED + seed, beyond=True)) for seed in range(many // 4)]:
        honest = sum(not faults or faults[0].startswith("refused") for faults in beyond)
        row("Random corridors beyond them, refused with a reason or clean", honest, len(beyond), at_least=1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
