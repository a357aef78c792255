"""Random corridors, and a check of a route against the triangles that uses nothing of the grid."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation
from staging import box, floor, fused, mannequin

from motion_fusion_addon.core.math.polylines import lefts, turn_between
from motion_fusion_addon.core.model.abilities import abilities_of
from motion_fusion_addon.core.model.modes import LEAPS, Mode
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body

OBSTACLES = ("stoop", "step_over", "stairs", "jump", "climb", "drop", "gap")
AROUND = np.array([(np.cos(turn), np.sin(turn), 0) for turn in np.arange(24) * np.pi / 12])
UP = np.array([0, 0, 1.0])


def world_of(**objects):
    """A world from named lists of triangles."""
    parts = [np.reshape(part, (-1, 3, 3)) for part in objects.values()]
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return World(np.concatenate(parts), list(objects), owners)


def placed(points, degrees=0.0, offset=(0, 0, 0)):
    return np.asarray(points, float) @ Rotation.from_euler("z", degrees, degrees=True).as_matrix().T + offset


def modes(route):
    return [span.manner.mode.value for span in route.spans if span.manner.mode is not Mode.WALK]


def tightest_bend(route):
    ways = np.diff(route.points, axis=0)
    return 1 / max(np.abs(turn_between(ways[:-1], ways[1:]) / np.diff(route.along)[1:]).max(), 1e-9)


@dataclass(frozen=True)
class Corridor:
    """`modes` are those that its obstacles call for, and `edges` the near and far one of each crossing."""

    world: World
    height: float
    start: np.ndarray
    goal: np.ndarray
    modes: list
    edges: list

    def fused(self):
        return fused(self.world, mannequin("Ada", self.height, tuple(self.start), tuple(self.goal)))


def corridor(seed, count=3, beyond=False):
    """Obstacles within the abilities of a body 1.1 to 2.1 m tall; if `beyond`, the last is too much."""
    rng = np.random.default_rng(seed)
    height = rng.uniform(1.1, 2.1)
    can, half = abilities_of(mannequin_body(height)), rng.uniform(0.5, 1.2)
    boxes, wanted, edges, x, z = [], [], [], -1.0, 0.0

    def level(length):
        nonlocal x
        boxes.append(box(x, x + length, -9, z, -half, half))
        x += length

    level(3.0)
    for number, kind in enumerate(rng.choice(OBSTACLES, count)):
        share = rng.uniform(1.15, 1.3) if beyond and number == count - 1 else rng.uniform(0, 0.98)
        if kind == "stoop":
            opening = can.upright - 0.03 - share * (can.upright - 0.03 - can.stoop)
            boxes.append(box(x, x + (depth := rng.uniform(0.05, 1.5)), z + opening, z + 5, -half, half))
            level(depth)
        elif kind == "gap":
            width = 2 * can.squeeze + 0.2 * (1 - share) + (0.02 if share < 1 else -0.03)
            side = rng.uniform(-1, 1) * (half - width / 2 - 0.05)
            for y0, y1 in ((side + width / 2, half), (-half, side - width / 2)):
                boxes.append(box(x, x + 0.2, z, z + 5, y0, y1))
            level(0.2)
        elif kind == "step_over":
            top, depth = 0.1 + share * (can.step_over_height - 0.1), rng.uniform(0.02, can.step_over_depth)
            depth = min(depth, 0.1 if share > 1 else 0.2 if top < can.kerb else depth)
            boxes.append(box(x, x + depth, z, z + top, -half, half))
            edges.append([(x, z + top), (x + depth, z + top)])
            level(depth)
        elif kind == "stairs":
            rise = (
                rng.choice([-1, 1]) * rng.uniform(0.1, min(0.22, can.kerb)) if share < 1 else can.kerb * share
            )
            run = rng.uniform(0.25, 0.35)
            for _ in range(rng.integers(4, 8)):
                z += rise
                level(run)
        elif kind == "jump":
            gap = 0.35 + share * (can.jump - 0.35)
            edges.append([(x, z), (x + gap, z := z + rng.uniform(-0.9, 0.9) * can.jump_rise)])
            x += gap
        else:
            most = can.climb if kind == "climb" else can.drop
            rise = 1.05 * can.kerb + share * (most - 1.05 * can.kerb)
            edges.append([(x, z), (x, z := z + (rise if kind == "climb" else -rise))])
        wanted += [str(kind)] * (kind != "gap")
        level(rng.uniform(1.8, 3.0))
    boxes += [box(-1, x, -9, 12, side * half, side * (half + 0.15)) for side in (-1, 1)]
    pose = rng.uniform(0, 360), rng.uniform(-50, 50, 3)
    start, goal = placed([(0, 0, 0), (x - 0.7, 0, z)], *pose)
    edges = [placed([(along, 0, up) for along, up in pair], *pose) for pair in edges]
    return Corridor(World(placed(np.concatenate(boxes), *pose)), height, start, goal, wanted, edges)


def open_floor(half=8.0):
    return floor(-half, half, half_width=half)


def clearance(world, route, height):
    """(samples,), the distance to the nearest triangle round the shins, hips and belly, up to 1 m."""
    starts = (route.points + np.array([0.33, 0.45, 0.6])[:, None, None] * height * UP)[:, :, None]
    return world.surface.hits(starts, starts + AROUND).min(axis=(0, 2), initial=1.0)


def faults(world, route, height):
    """What the route claims or promises that the triangles do not bear out."""
    can, surface, points = abilities_of(mannequin_body(height)), world.surface, route.points
    walked, leaping, low = np.ones((3, len(points)), bool) * np.array([[True], [False], [False]])
    for span in route.spans:
        inside = (route.along >= span.start - 1e-9) & (route.along <= span.end + 1e-9)
        walked &= ~inside | (span.manner.mode not in (*LEAPS, Mode.STEP_OVER))
        leaping |= inside & (span.manner.mode in LEAPS)
        low |= inside & (span.manner.mode is not Mode.WALK)
    above = points + 0.6 * height * UP
    sides = np.array([1, -1])[:, None, None] * lefts(points)
    beside = 1.5 * surface.hits(above, above + 1.5 * sides).T
    headroom = surface.ceiling_over(above) - points[:, 2]
    checks = {
        "off the floor": walked & (np.abs(surface.floor_under(points + 0.05 * UP) - points[:, 2]) > 0.005),
        "too near a wall": ~leaping & (clearance(world, route, height) < can.squeeze - 0.025),
        "less room than it says": ~leaping & (beside < route.room - 0.05).any(1),
        "less headroom than it says": ~leaping & (headroom < route.headroom - 0.01),
        "upright under a low ceiling": ~low & (headroom < height),
        "a step too high": np.append(np.abs(np.diff(points[:, 2])) > can.kerb + 0.02, False) & walked,
    }
    found = [f"{what} at {route.along[where][0]:.2f} m" for what, where in checks.items() if where.any()]
    return found + [problem.message for problem in route.problems]
