"""Small sets built from boxes, and mannequins fused through them without Blender."""

import numpy as np
from boxes import triangles_of

from motion_fusion_addon.core.fuse import fuse
from motion_fusion_addon.core.model.machine.default import default_machine
from motion_fusion_addon.core.model.shot import Character, Shot
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body
from motion_fusion_addon.core.tasks.compiling import compile_tasks, with_meetings, with_stops

HALF_WIDTH = 0.9


def box(x0, x1, z0, z1, y0=-HALF_WIDTH, y1=HALF_WIDTH):
    return triangles_of((x0, y0, z0), (x1, y1, z1))


def floor(x0=-1.5, x1=8.0, z=0.0, half_width=HALF_WIDTH):
    return box(x0, x1, z - 3, z, -half_width, half_width)


def flight(x, z, steps, rise, run):
    """Stairs from x, where the floor is at z, with a landing after them."""
    treads = [floor(x + i * run, x + (i + 1) * run, z + (i + 1) * rise) for i in range(steps)]
    return [*treads, floor(x + steps * run, 8.0, z + steps * rise)]


def obstacle(kind, size, depth=0.12):
    """The boxes of a way from the origin to x = 6, with one obstacle at x = 3, and the height of its end."""
    if kind == "stoop":
        return [floor(), box(3, 3 + depth, size, 4)], 0.0
    if kind == "step_over":
        return [floor(), box(3, 3 + depth, 0, size)], 0.0
    if kind == "stairs":
        return [floor(x1=3), *flight(3, 0, 6, size, 0.28)], 6 * size
    if kind == "jump":
        return [floor(x1=3), floor(3 + size)], 0.0
    if kind == "gap":
        return [floor(), box(3, 3.3, 0, 3, size / 2), box(3, 3.3, 0, 3, y1=-size / 2)], 0.0
    rise = size if kind == "climb" else -size
    return [floor(x1=3), floor(3, z=rise)], rise


def mannequin(name="Ada", height=1.75, start=(0, 0, 0), goal=(6, 0, 0), **settings):
    """With a shot file's keys: `tasks`, and then `via` and `stops` on the way to the goal."""
    way = with_stops(start, settings.pop("via", ()), settings.pop("stops", ()), goal)
    ending = {key: settings.pop(key, None) for key in ("face", "arrive")}
    tasks = compile_tasks(settings.pop("tasks", ()), way, goal, **ending)
    settings = {
        "id": sum(name.encode()),
        "body": mannequin_body(height),
        "machine": default_machine(),
    } | settings
    return Character(name=name, start=start, tasks=tasks, **settings)


def goal_of(character):
    return character.tasks[-1].to


def tasks_of(character, do):
    return [task for task in character.tasks if task.do == do]


def via_of(character):
    """The waypoints and the stops before its goal."""
    places = (task.way if task.do == "go" else getattr(task, "via", ()) for task in character.tasks)
    return tuple(point for way in places for point in way)[:-1]


def shot_of(characters, meetings=(), **settings):
    return Shot(tuple(with_meetings(each, meetings) for each in characters), **settings)


def fused(boxes, *characters, memory=None, **settings):
    world = boxes if isinstance(boxes, World) else World(np.concatenate(boxes))
    return drain(fuse(shot_of(characters, **settings), world, memory))
