"""Furnished rooms for `untidy.py`: where things stand, where people can, and the set as an OBJ file."""

import math
from dataclasses import dataclass
from itertools import count, product

import numpy as np
from boxes import FACES, corners_of
from scipy import ndimage

CELL = 0.1
WAY = 0.36
"""m of free floor on either side of a way that anybody can walk."""
CEILING = 2.7


class NoRoomError(Exception):
    """The draws so far leave no place for the next thing."""


@dataclass(frozen=True)
class Pose:
    """A place on the plan, and the direction of its own +X."""

    x: float = 0.0
    y: float = 0.0
    turn: float = 0.0

    def out(self, points):
        """Points (..., 3) of its own, on the plan."""
        x, y, z = np.moveaxis(np.asarray(points, float), -1, 0)
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return np.stack([self.x + cos * x - sin * y, self.y + sin * x + cos * y, z], -1)

    def gap(self, outline, points):
        """From points (..., 2 or 3) of the plan to an outline (x0, x1, y0, y1) of its own."""
        x, y = points[..., 0] - self.x, points[..., 1] - self.y
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        x, y = cos * x + sin * y, cos * y - sin * x
        return np.hypot(x - np.clip(x, *outline[:2]), y - np.clip(y, *outline[2:]))


def outline_of(boxes):
    (x0, y0, _), (x1, y1, _) = np.min(boxes, (0, 1)), np.max(boxes, (0, 1))
    return x0, x1, y0, y1


# A piece is a list of boxes. Its front edge lies on x = 0, and it faces +X.


def solid(depth, width, height, base=0.0):
    return [((-depth, -width / 2, base), (0, width / 2, height))]


def on_legs(depth, width, height):
    feet = product((-depth + 0.01, -0.05), (-width / 2 + 0.01, width / 2 - 0.05))
    legs = [((x, y, 0), (x + 0.04, y + 0.04, height - 0.04)) for x, y in feet]
    return solid(depth, width, height, height - 0.04) + legs


def backrest(depth, width, height, thickness):
    return [((-depth - thickness, -width / 2, height - 0.04), (-depth, width / 2, height + 0.43))]


def chair(depth, width, height):
    return on_legs(depth, width, height) + backrest(depth, width, height, 0.04)


def couch(depth, width, height):
    arms = [((-depth - 0.18, y, 0), (0, y + 0.14, height + 0.18)) for y in (width / 2, -width / 2 - 0.14)]
    return solid(depth, width, height, 0.04) + backrest(depth, width, height, 0.18) + arms


def lamp(depth, width, height):
    pole = ((-depth / 2 - 0.015, -0.015, 0), (-depth / 2 + 0.015, 0.015, height - 0.2))
    return [*solid(depth, width, 0.03), pole, *solid(depth, width, height, height - 0.25)]


PIECES = {
    "Chair": (chair, (0.40, 0.46), (0.42, 0.50), (0.42, 0.48)),
    "Armchair": (couch, (0.48, 0.56), (0.56, 0.70), (0.38, 0.45)),
    "Sofa": (couch, (0.50, 0.58), (1.45, 1.90), (0.38, 0.45)),
    "Bench": (on_legs, (0.32, 0.42), (1.40, 1.80), (0.40, 0.48)),
    "Stool": (on_legs, (0.33, 0.40), (0.36, 0.42), (0.42, 0.62)),
    "Table": (on_legs, (0.70, 0.90), (0.90, 1.60), (0.72, 0.78)),
    "LowTable": (on_legs, (0.45, 0.60), (0.60, 1.10), (0.38, 0.50)),
    "Counter": (solid, (0.55, 0.65), (1.00, 2.00), (0.85, 1.05)),
    "Chest": (solid, (0.42, 0.50), (0.70, 1.20), (0.50, 0.85)),
    "Wardrobe": (solid, (0.35, 0.60), (0.80, 1.40), (1.80, 2.10)),
    "Carton": (solid, (0.25, 0.45), (0.30, 0.60), (0.15, 0.50)),
    "Lamp": (lamp, (0.28, 0.36), (0.28, 0.36), (1.30, 1.70)),
}
"""What builds each kind, and the ranges of its depth, width and height."""


class Room:
    """Four walls round the plan's origin. The whole is turned and moved when it is written."""

    def __init__(self, random, length, width):
        self.random, self.half, self.objects, self.numbers = random, (length / 2, width / 2), {}, count(1)
        self.pose = Pose(random.uniform(-9, 9), random.uniform(-9, 9), random.uniform(0, math.tau))
        x, y = (np.arange(CELL / 2 - half, half, CELL) for half in self.half)
        self.cells = np.stack(np.meshgrid(x, y, [0.0], indexing="ij"), -1)[:, :, 0]
        self.clearance = (self.half - np.abs(self.cells[..., :2])).min(-1)
        self.kept = np.zeros(self.clearance.shape, bool)
        self.visited = []
        x, y = self.half
        self.add("Floor", [((-x - 0.15, -y - 0.15, -0.2), (x + 0.15, y + 0.15, 0))])
        for side in (-x - 0.15, x):
            self.add(self.named("Wall"), [((side, -y, 0), (side + 0.15, y, CEILING))])
        for side in (-y - 0.15, y):
            self.add(self.named("Wall"), [((-x, side, 0), (x, side + 0.15, CEILING))])

    def named(self, kind):
        return f"{kind}_{next(self.numbers)}"

    def add(self, name, boxes, pose=None, blocks=False):
        pose = pose or Pose()
        self.objects[name] = [pose.out(corners_of(*box)) for box in boxes]
        if blocks:
            self.clearance = np.minimum(self.clearance, pose.gap(outline_of(boxes), self.cells))

    def keep(self, pose, outline):
        """Nothing more is put within an outline, and nobody starts or ends there."""
        self.kept |= pose.gap(outline, self.cells) < CELL / 2

    def drawn(self, kind):
        """The boxes of a piece, and its depth, width and height."""
        build, *ranges = PIECES[kind]
        size = [self.random.uniform(*each) for each in ranges]
        return build(*size), size

    def place_for(self, boxes, before=0.0, side=0, by_a_wall=0.55):
        """A free pose for a piece, with `before` metres of floor in front of it, which are then kept."""
        x0, x1, y0, y1 = outline_of(boxes)
        outline = (x0, x1 + before, min(y0, -0.5), max(y1, 0.5)) if before else (x0, x1, y0, y1)
        corners = [(x, y, 0) for x in outline[:2] for y in outline[2:]]
        for _ in range(30):
            pose = self._by_a_wall(-x0) if self.random.random() < by_a_wall else self._anywhere()
            ends = pose.out(corners)
            if (np.abs(ends[:, :2]) > self.half).any() or (ends[:, 0] * side < 0).any():
                continue
            under = pose.gap(outline, self.cells) < 0.75 * CELL
            if not (under & (self.kept | (self.clearance == 0))).any():
                if before:
                    self.keep(pose, (x1, *outline[1:]))
                    self.visited.append(pose.out((x1 + before - 0.45, 0, 0)))
                return pose
        raise NoRoomError

    def _anywhere(self):
        x, y = (self.random.uniform(-half, half) for half in self.half)
        return Pose(x, y, self.random.uniform(0, math.tau))

    def _by_a_wall(self, depth):
        wall = self.random.randrange(4)
        inwards, across = self.half[wall % 2], self.half[1 - wall % 2]
        own = (depth + self.random.uniform(0.03, 0.2) - inwards, self.random.uniform(-across, across), 0)
        x, y, _ = Pose(turn=wall * math.pi / 2).out(own)
        return Pose(x, y, wall * math.pi / 2 + self.random.gauss(0, 0.06))

    def furnish(self, kind, boxes, **how):
        """Its name and its pose."""
        name, pose = self.named(kind), self.place_for(boxes, **how)
        self.add(name, boxes, pose, blocks=True)
        return name, pose

    def clutter(self, by_a_wall=0.55):
        """Pieces that nobody uses, and often a rug."""
        area = 4 * self.half[0] * self.half[1]
        for kind in self.random.choices(list(PIECES), k=round(area * self.random.uniform(0.08, 0.2))):
            self.furnish(kind, self.drawn(kind)[0], by_a_wall=by_a_wall)
        if self.random.random() < 0.4:
            rug = solid(1.3, 1.9, self.random.uniform(0.004, 0.02))
            self.add(self.named("Rug"), rug, self.place_for(rug, by_a_wall=0))

    def divide(self):
        """A wall along x = 0 with a shut door, which has floor to swing over on both sides."""
        random, far = self.random, self.half[1]
        half, thick, top = random.uniform(0.43, 0.52), random.uniform(0.05, 0.13), random.uniform(2.03, 2.2)
        y = random.uniform(0.85 - far, far - 0.85)
        for low, high in ((-far, y - half - 0.008), (y + half + 0.008, far)):
            self.add(self.named("Wall"), [((-thick, low, 0), (thick, high, CEILING))], blocks=True)
        self.add("Lintel", [((-thick, y - half - 0.008, top + 0.008), (thick, y + half + 0.008, CEILING))])
        grip = random.choice((-1, 1)) * (half - 0.12)
        leaf = ((thick - 0.04, -half, 0.01), (thick, half, top))
        handle = ((thick - 0.1, grip - 0.06, 1.0), (thick + 0.06, grip + 0.06, 1.025))
        pose = Pose(0, y, random.choice((0, math.pi)))
        self.add("Door", [leaf, handle], pose)
        self.keep(pose, (-1.5, 1.5, -0.85, 0.85))
        self.visited.append(pose.out((0, 0, 0)))

    def spot(self, room=0.4, apart=(), near=None, within=(0.0, math.inf), side=0):
        """A place with so much `room`, a metre from those `apart`, and at a distance `within` of `near`."""
        free = (self.clearance >= room) & ~self.kept & (self.cells[..., 0] * side >= 0)
        for other in apart:
            free &= np.linalg.norm(self.cells - other, axis=-1) > 1.0
        if near is not None:
            distance = np.linalg.norm(self.cells - near, axis=-1)
            free &= (distance >= within[0]) & (distance <= within[1])
        if not free.any():
            raise NoRoomError
        self.visited.append(self.cells[free][self.random.randrange(free.sum())])
        return self.visited[-1]

    def is_connected(self, stands):
        """Whether one can walk between all places that are visited, and round those who end at `stands`."""
        for standing in (None, *stands):
            free, places = self.clearance >= WAY, np.array(self.visited)
            if standing is not None:
                free &= np.linalg.norm(self.cells - standing, axis=-1) > WAY + 0.25
                places = places[np.linalg.norm(places - standing, axis=1) > 0.9]
            rows, columns = ((places[:, :2] + self.half) / CELL).astype(int).T
            regions = set(ndimage.label(free)[0][rows, columns])
            if 0 in regions or len(regions) > 1:
                return False
        return True

    def point(self, at):
        """As a shot file gives it."""
        return self.pose.out(at).round(3).tolist()

    def obj_text(self):
        """The format has Y up."""
        lines, first = [], count(1, 8)
        for name, boxes in self.objects.items():
            lines.append(f"o {name}")
            for corners in self.pose.out(boxes).tolist():
                lines += [f"v {x:.4f} {z:.4f} {-y:.4f}" for x, y, z in corners]
                lines += ["f {} {} {} {}".format(*face) for face in (FACES + next(first)).tolist()]
        return "\n".join(lines) + "\n"
