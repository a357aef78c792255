"""Small sets built from boxes, and mannequins fused through them without Blender."""

import numpy as np
from boxes import triangles_of

from motion_fusion_addon.core.fuse import fuse
from motion_fusion_addon.core.machine.default import default_machine
from motion_fusion_addon.core.motion.mannequin import mannequin_body
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.shot import Character, Shot
from motion_fusion_addon.core.world.world import World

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
    return Character(
        name, sum(name.encode()), mannequin_body(height), default_machine(), start, goal, **settings
    )


def fused(boxes, *characters, memory=None, **settings):
    world = boxes if isinstance(boxes, World) else World(np.concatenate(boxes))
    return drain(fuse(Shot(characters, **settings), world, memory))
