"""Remake the pictures of seats, props and doors:  python docs/images/make_things.py"""

import os
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[2] / "tests"))

from furniture import block, leaf, seat, table, wall, world_of
from staging import box, fused, mannequin
from strips import Strip, render_strips

from motion_fusion_addon.core.model.take import Take
from motion_fusion_addon.core.model.things import Door, Thing
from motion_fusion_addon.core.tasks.give import Give
from motion_fusion_addon.core.tasks.join import Join
from motion_fusion_addon.core.tasks.pick_up import PickUp
from motion_fusion_addon.core.tasks.sit import Sit

POSES = 7
BESIDE = 1.5


def strip(title: str, take: Take, task: int, margins: tuple[int, int], view: float, *things: Thing) -> Strip:
    """Ada during one of her tasks, with some things and whoever is beside her."""
    timed, moved = take.schedule.tracks["Ada"].timeline[task], {each.name: each for each in take.moved}
    frames = np.linspace(timed.start + margins[0], timed.end + margins[1], POSES).astype(int)

    def props(frame: int) -> np.ndarray:
        placed = (
            moved[each.name].moved(each.points, [frame])[0] if each.name in moved else each.points
            for each in things
        )
        return np.concatenate(list(placed)).reshape(-1, 3, 3)

    motion, *others = (each.motion for each in take.performances.values())
    here = motion.root[frames[-1]]
    beside = [other for other in others if np.linalg.norm(other.root[frames[-1]] - here) < BESIDE]
    return Strip(title, motion, frames, view, props, beside)


def main() -> None:
    chair, desk = Thing("Chair", seat()), Thing("Table", table(0.45, 0.9, 0.74, 0.45))
    counter, cup = (
        Thing("Counter", box(2, 2.3, 0, 0.9, -0.3, 0.3)),
        Thing("Cup", block((2.12, 0, 0.9), (0.07, 0.07, 0.11))),
    )
    crate, panel = Thing("Box", block((2, 0, 0), (0.3, 0.4, 0.28))), Thing("Leaf", leaf(-0.45, 0.45, 1.95))
    sits = {"start": (0, 3, 0), "goal": None, "tasks": [Sit(on=chair, seconds=0.1)]}
    giver = mannequin(goal=None, tasks=[PickUp(object=cup), Give(label="cup", at=(0, 0, 0))])
    cups = fused(
        world_of(counter.triangles),
        giver,
        mannequin("Bo", start=(-3, 0, 0), goal=None, tasks=[Join(task="cup")]),
    )

    def through(way: int) -> Take:
        ada = mannequin(start=(-3 * way, 0, 0), goal=(3 * way, 0, 0))
        return fused(world_of(wall(0.9, 1.95)), ada, doors=(Door(name="Door", parts=(panel,)),))

    pictures = {
        "seats": [
            strip(
                "At a table",
                fused(world_of(chair.triangles, desk.triangles), mannequin(**sits)),
                0,
                (30, 0),
                -75,
                chair,
                desk,
            ),
            strip(
                "A child",
                fused(world_of(chair.triangles), mannequin(height=1.1, **sits)),
                0,
                (40, 0),
                -65,
                chair,
            ),
        ],
        "props": [
            strip("A cup", cups, 0, (8, -2), -80, counter, cup),
            strip("Handed over", cups, 1, (8, -2), -75, cup),
            strip(
                "A box",
                fused(world_of(), mannequin(goal=None, tasks=[PickUp(object=crate)])),
                0,
                (10, -2),
                -70,
                crate,
            ),
        ],
        "doors": [
            strip("Pushed", through(1), 0, (-8, 4), 115, panel),
            strip("Pulled", through(-1), 0, (2, -12), 120, panel),
        ],
    }
    for name, strips in pictures.items():
        render_strips(strips, Path(__file__).with_name(f"things_{name}.jpg"), 110, column=1.7)


if __name__ == "__main__":
    main()
    os._exit(0)  # bpy 4.5 can hang in a normal exit.
