"""Seats, props and doors built from boxes, and random shots that use them."""

import numpy as np
from boxes import triangles_of
from staging import box, mannequin, shot_of

from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.math.arrays import point_of
from motion_fusion_addon.core.model.things import Door, Thing
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.tasks.pick_up import PickUp
from motion_fusion_addon.core.tasks.put_down import PutDown
from motion_fusion_addon.core.tasks.sit import Sit

FLOOR = box(-7, 7, -0.5, 0, -7, 7)


def legs(x0, x1, y0, y1, top):
    return [
        triangles_of((x, y, 0), (x + 0.04, y + 0.04, top)) for x in (x0, x1 - 0.04) for y in (y0, y1 - 0.04)
    ]


def seat(height=0.45, width=0.48, depth=0.44, back=True, arms=False, solid=False):
    """Its front edge lies on x = 0, and it faces +X."""
    half = width / 2
    parts = [
        box(-depth, 0, 0 if solid else height - 0.05, height, -half, half),
        *legs(-depth, 0, -half, half, height - 0.05),
    ]
    parts += [box(-depth - 0.05, -depth, height - 0.05, height + 0.45, -half, half)] * back
    parts += [box(-depth, 0, 0, height + 0.2, y, y + 0.1) for y in (half, -half - 0.1)] * arms
    return np.concatenate(parts)


def table(x0, x1, height, half_width=0.7):
    return np.concatenate(
        [
            box(x0, x1, height - 0.04, height, -half_width, half_width),
            *legs(x0, x1, -half_width, half_width, height - 0.04),
        ]
    )


def block(base, size):
    return triangles_of(
        np.subtract(base, np.multiply(size, (0.5, 0.5, 0))), np.add(base, np.multiply(size, (0.5, 0.5, 1)))
    )


def wall(width, height=2.1, thickness=0.2):
    """Across x = 0, with an opening round y = 0."""
    half, edge = thickness / 2, width / 2 + 0.01
    return np.concatenate(
        [
            box(-half, half, 0, 3, edge, 7),
            box(-half, half, 0, 3, -7, -edge),
            box(-half, half, height + 0.01, 3, -edge, edge),
        ]
    )


def leaf(y0, y1, height=2.1, face=0.1, handle=True):
    """Hinged at y0, and flush with the wall's face at x = `face`."""
    x0, x1 = sorted((face, face - np.sign(face) * 0.04))
    at = y1 - np.sign(y1 - y0) * 0.13
    parts = [box(x0, x1, 0.01, height, *sorted((y0, y1)))]
    return np.concatenate(parts + [box(x0 - 0.06, x1 + 0.06, 1.0, 1.025, at - 0.06, at + 0.06)] * handle)


def world_of(*parts):
    return World(np.concatenate([FLOOR, *parts]))


class Dice:
    """Draws for one random shot, which is turned and moved as a whole."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.turn, self.shift = rot.about(rot.Z, self.between(0, 2 * np.pi)), self.random.uniform(-20, 20, 3)
        self.height = self.between(1.1, 2.1)

    def between(self, low, high):
        return float(self.random.uniform(low, high))

    def chance(self, share=0.5):
        return bool(self.random.random() < share)

    def placed(self, points):
        return rot.rotate(self.turn, np.array(points, float)) + self.shift

    def around(self, low, high, radius=3.2):
        return point_of(self.placed(radius * rot.ahead(self.between(low, high))))

    def shot(self, parts, tasks, start, goal, **settings):
        who = mannequin(height=self.height, start=start, goal=goal, tasks=tasks)
        world = World(self.placed(np.concatenate([FLOOR, *parts])))
        return shot_of([who], seed=int(self.random.integers(1000)), **settings), world


def random_seat(seed):
    """A shot, its set, and whether it lies within the manual's limits."""
    dice = Dice(seed)
    height, arms = dice.between(0.3, 0.75), dice.chance(0.35)
    width, gap = dice.between(0.55 if arms else 0.4, 0.75), dice.between(0.35, 0.6)
    own = seat(height, width, dice.between(0.36, 0.55), dice.chance(0.65), arms, dice.chance(0.3))
    others = [table(gap, gap + 0.8, height + 0.29)] * dice.chance(0.35)
    sit = Sit(on=Thing("Seat", dice.placed(own)), seconds=1.5)
    within = height < 0.6 * dice.height and not (others and gap < 0.24 * dice.height)
    within &= not arms or width > 0.32 * dice.height
    return *dice.shot([own, *others], [sit], dice.around(0, 7), dice.around(0, 7)), within


def random_prop(seed):
    dice = Dice(seed)
    small = dice.chance()
    sizes = ((0.02, 0.05), (0.02, 0.05), (0.03, 0.14)) if small else ((0.08, 0.22), (0.1, 0.3), (0.06, 0.22))
    size = [dice.height * dice.between(*each) for each in sizes]
    heights = [0.0 if dice.chance(0.25) else dice.height * dice.between(0.15, 0.9) for _ in range(2)]
    places = [
        (side * (1.5 + size[0] / 2 + dice.between(0.02, 0.1)), 0, z)
        for side, z in zip((1, -1), heights, strict=True)
    ]
    stands = [
        box(*sorted((side * 1.5, side * 2.5)), 0, z, -1, 1)
        for side, z in zip((1, -1), heights, strict=True)
        if z
    ]
    prop = Thing("Prop", dice.placed(block(places[0], size)))
    tasks = [PickUp(object=prop), PutDown(at=point_of(dice.placed(places[1])))]
    within = max(heights) < (0.82 if small else 0.68) * dice.height
    return *dice.shot(stands, tasks, dice.around(0.8, 2.3), dice.around(-2.3, -0.8)), within


def random_door(seed):
    dice = Dice(seed)
    double, slides, thickness = dice.chance(0.25), dice.chance(0.15), dice.between(0.1, 0.3)
    width, side = dice.between(1.2, 1.8) if double else dice.between(0.75, 1.05), 1 if dice.chance() else -1
    face, handle = (thickness / 2 + 0.11 * slides) * (1 if dice.chance() else -1), slides or dice.chance(0.8)
    ends = [(-width / 2, -0.002), (width / 2, 0.002)] if double else [(side * width / 2, -side * width / 2)]
    parts = tuple(
        Thing(f"Leaf {at}", dice.placed(leaf(*each, 2.3, face, handle))) for at, each in enumerate(ends)
    )
    door = Door(name="Door", parts=parts, slides=slides, leave="open" if dice.chance(0.3) else "shut")
    way = dice.around(np.pi - 1.1, np.pi + 1.1), dice.around(-1.1, 1.1)
    return *dice.shot([wall(width, 2.3, thickness)], [], *way, doors=(door,)), width > 0.42 * dice.height
