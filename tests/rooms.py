"""Rooms for several characters, built from boxes, and measures of how they share them."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.spatial import cKDTree
from staging import box, floor, mannequin, shot_of

from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.math.curves import runs
from motion_fusion_addon.core.model.machine.conditions import And
from motion_fusion_addon.core.model.machine.default import default_machine
from motion_fusion_addon.core.model.machine.states import Transition
from motion_fusion_addon.core.model.target import BodyPoint
from motion_fusion_addon.core.navigation.build.world import World
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.scheduling.schedule import schedule
from motion_fusion_addon.core.skeleton.edits import cut
from motion_fusion_addon.core.skeleton.joints import Joint
from motion_fusion_addon.core.tasks.compiling import Meeting
from motion_fusion_addon.core.tasks.follow import Follow
from motion_fusion_addon.core.tasks.go import Go
from motion_fusion_addon.core.tasks.join import Join

WALL = 2.6


def hall(half_length=8.0, half_width=5.0):
    return [floor(-half_length, half_length, half_width=half_width)]


def partition(*doors, width=0.9, depth=0.2, half_width=5.0):
    """A wall across a hall at x = 0, with an opening at each y."""
    edges = [-half_width, *(y + side * width / 2 for y in sorted(doors) for side in (-1, 1)), half_width]
    return [box(-depth / 2, depth / 2, 0, WALL, *ends) for ends in zip(edges[::2], edges[1::2], strict=True)]


def joined_world(*parts):
    return World(np.concatenate([each for part in parts for each in part]))


def walker(name, start, goal, height=1.75, **settings):
    """A mannequin between two points of the ground plan."""
    return mannequin(
        name,
        height,
        (*map(float, start), 0.0),
        None if goal is None else (*map(float, goal), 0.0),
        **settings,
    )


def planned(world, *characters, memory=None, **settings):
    return drain(schedule(shot_of(characters, **settings), world, memory))


def random_room(seed):
    """A shot of 2 to 12 characters of all sizes and speeds, in a room with pillars and often a partition."""
    random = np.random.default_rng(seed)
    count, half = 2 + seed % 11, random.uniform((5, 3), (8, 5))
    boxes = hall(*half)
    if doors := random.choice([0, 1, 1, 2]):
        places = (np.arange(doors) + random.uniform(0.35, 0.65, doors)) / doors * 2 * half[1] - half[1]
        depth = random.choice([0.2, 0.2, 2.0])
        boxes += partition(*places, width=random.uniform(0.85, 1.3), depth=depth, half_width=half[1])
    taken = []

    def spot(apart, side=0):
        while True:
            at = random.uniform(0.6 - half, half - 0.6)
            at[0] = np.copysign(at[0], side or at[0])
            if abs(at[0]) > 2.2 * bool(doors) and all(np.hypot(*(at - other)) > apart for other in taken):
                taken.append(at)
                return at
            apart *= 0.9995

    for x, y in [spot(2.0) for _ in range(random.integers(4))]:
        boxes.append(box(x - 0.25, x + 0.25, 0, WALL, y - 0.25, y + 0.25))
    venue = (*spot(1.5).tolist(), 0.0)
    fixed = len(taken)
    starts = [spot(1.2) for _ in range(count)]
    del taken[fixed:]
    cast = tuple(
        walker(
            f"Extra {index}",
            start,
            spot(1.2, -start[0] * (index % 4 < 3)),
            round(random.uniform(1.2, 2.0), 1),
            speed=random.choice([None, None, None, None, 0.8, 1.6, 2.8]),
            delay=random.choice([0.0, 0.0, 0.0, 2.0, 5.0]),
            priority=int(random.choice([0, 0, 0, 1, 2])),
        )
        for index, start in enumerate(starts)
    )
    meetings = (Meeting((cast[0].name, cast[1].name), venue),) * (seed % 3 == 0)
    return shot_of(cast, seed=seed, meetings=meetings), joined_world(boxes)


def nearest(plan, first, second):
    """The least distance between two tracks at any one time."""
    return np.linalg.norm(plan.tracks[first].position - plan.tracks[second].position, axis=1).min()


def speeds(track, fps=30):
    return np.linalg.norm(np.diff(track.position[:, :2], axis=0), axis=1) * fps


def arrival(track, fps=30):
    """The time from which a track no longer moves."""
    return (np.flatnonzero(speeds(track) > 0)[-1] + 1) / fps


def crossing(track, fps=30):
    """The time at which a track first crosses x = 0."""
    return np.flatnonzero(np.diff(track.position[:, 0] > 0))[0] / fps


def skin_gap(take):
    """The least distance between the skins of any two who are not shaking hands, up to 0.3 m."""
    least = 0.3
    for (name, first), (other, second) in combinations(take.performances.items(), 2):
        close = rot.norm((first.motion.root - second.motion.root)[:, :2]) < 1.1
        for gesture in take.schedule.tracks[name].gestures:
            close[gesture.start : gesture.end] &= gesture.partner != other
        frames = np.flatnonzero(close)[::2]
        if len(frames):
            mine, theirs = (_skin(each.motion, frames) for each in (first, second))
            least = min(least, cKDTree(mine).query(theirs, distance_upper_bound=least)[0].min())
    return least


def _skin(motion, frames):
    """(frames * points, 3), with the frames stacked far above each other."""
    return (cut(motion, frames).skin() + 10 * frames[:, None, None] * rot.Z).reshape(-1, 3)


def ruled(mode, *terms):
    """The default machine, in which a mode is entered when all these hold, and on no other condition."""
    machine = default_machine()
    rule = Transition(machine.hub.id, machine.state_of(mode).id, And(terms))
    return replace(machine, transitions=(rule, *(t for t in machine.transitions if t.target != rule.target)))


def times_in(track, mode, fps=30):
    """The start and the end of each stretch in a mode."""
    return np.array(runs(track.in_modes([mode]))) / fps


def person(name, start, *tasks, height=1.75, **settings):
    """With tasks and no goal."""
    return mannequin(name, height, (*start, 0.0)[:3], None, tasks=tasks, **settings)


def group(starts, to, heights=(1.7, 1.84, 1.62, 1.75, 1.8, 1.66), moving=False, **keys):
    """Ada goes somewhere, and the others join her."""
    go, names = Go(to=(*to, 0.0)[:3], label="walk", **keys), ("Ada", "Bo", "Cy", "Di", "Ed", "Flo")
    return [
        person(name, start, Join(task="walk") if name != "Ada" else go, height=height, moving=moving)
        for name, start, height in zip(names, starts, heights, strict=False)
    ]


def behind(leader, distance=2.0, **keys):
    return Follow(leader=BodyPoint(leader, Joint.HEAD, (0, 0, 0)), distance=distance, **keys)


def random_company(seed):
    """A `random_room`, in which the nearest join the first one's walk, and the last one follows it."""
    shot, world = random_room(seed + 2)
    first, *others = shot.characters
    others.sort(key=lambda who: math.dist(who.start, first.start))
    goals = [who.tasks[-1].to for who in others]
    go = replace(first.tasks[-1], label="walk", hold_hands=seed % 2 == 0)
    tasks = [(go,), *[(Join(task="walk"),)] * (1 + seed % 3), (behind(first.name, 1.5 + seed % 4),)]
    tasks += [(Go(to=goal),) for goal in goals if math.dist(goal, go.to) > 3][:2]
    cast = (replace(who, tasks=own) for who, own in zip((first, *others), tasks, strict=False))
    return replace(shot, characters=tuple(cast)), world
