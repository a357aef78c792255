"""Keeping one style: a cost on the frames of a database that walk or run unlike a character's own excerpt.

A style is the mean and the spread of the limbs over whole, straight strides.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...caches import memoised
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...model.pack import PACK_FPS, PoseTable
from .database import MotionDatabase, key_points
from .screening import STANDING_SPEED

STEADY_SIDEWAYS, STEADY_TURNING, STEADY_GAIN = 0.3, 0.7, 1.0
"""m/s to the side, rad/s and m/s² within which travel ahead is straight and steady. A run may gain more."""
STYLE_WEIGHTS = np.array([1.2, 1.2, 0.5, 0.5, 1.5])
"""For the ankles, the wrists and the head."""
UNLIKE, UNLIKE_COST = ((0.14, 0.3), (0.25, 0.5)), 0.12
"""Weighted metres between two walks and two runs over which their cost sets in, and that cost a step."""
LIMP, MIRRORED_LIMP_COST = 0.08, 0.12
"""Metres between the legs' styles from which a gait is a limp, and the cost of limping on the other leg."""
OFF_CYCLE_COST = 0.06
"""For steady travel from another excerpt, where a character's own is a cycle."""
USUAL, SPEED_SLACK = (0.1, 0.25), 0.15
"""In choosing its own: metres from the median walk and run, and the share of speed, that chance outweighs."""
LOW = 0.015
"""The same for the metres by which a run is lower than the most upright, as it is before a turn."""
RUNNING_DUTY, DUTY_SMOOTHING = 0.49, 0.3
"""The share of the time with a foot down under which it is a run, after a filter of this sigma in seconds."""


@dataclass(frozen=True, eq=False)
class Styles:
    """The styles of a database.

    Attributes:
        steady, running: (frames,), whether each goes straight on, and whether it is in a run.
        vectors: (2, excerpts, features), of each one's walk and of its run; NaN without a whole stride of it.
        speeds, limps: (2, excerpts), in m/s; and in metres between the styles of its legs.
        heights: (2, excerpts), the mean of the pelvis's, as in a `PoseTable`.
    """

    steady: Bools
    running: Bools
    vectors: Floats
    speeds: Floats
    limps: Floats
    heights: Floats


@memoised(4)
def styles_of(database: MotionDatabase) -> Styles:
    """Measure every excerpt."""
    poses, count = database.poses, len(database.looped)
    ahead, left, turning = poses.travel.T
    steady = (ahead > STANDING_SPEED) & (np.abs(left) < STEADY_SIDEWAYS) & (np.abs(turning) < STEADY_TURNING)
    steady &= np.abs(curves.velocity(ahead, PACK_FPS)) < STEADY_GAIN * np.maximum(ahead / 1.5, 1)
    steady |= database.looped[database.excerpt]
    running = np.zeros(len(steady), bool)
    vectors, (speeds, limps, heights) = (
        np.full((2, count, 6 * len(STYLE_WEIGHTS)), np.nan),
        np.zeros((3, 2, count)),
    )
    for excerpt in range(count):
        frames = database.frames_of(excerpt)
        own = poses[frames]
        duty = own.contacts.mean(1)
        smoothed = duty.mean() if database.looped[excerpt] else curves.smooth(duty, DUTY_SMOOTHING * PACK_FPS)
        running[frames] = smoothed < RUNNING_DUTY
        for gait in (0, 1):
            start, end = curves.longest(steady[frames] & (running[frames] == gait))
            landings = max(
                ([frame for frame, _ in curves.runs(foot) if start < frame < end] for foot in own.contacts.T),
                key=len,
            )
            if len(landings) > 1:
                strides = own[landings[0] : landings[-1]]
                vectors[gait, excerpt], limps[gait, excerpt] = _style(strides)
                speeds[gait, excerpt], heights[gait, excerpt] = (
                    strides.speed.mean(),
                    strides.pelvis[:, 2].mean(),
                )
    return Styles(steady, running, vectors, speeds, limps, heights)


def fastest_walk(database: MotionDatabase, prefer: Collection[str]) -> float:
    """In m/s, of the recordings named in `prefer`, or else of all; 0 if none has a whole stride."""
    speeds = styles_of(database).speeds[0]
    named = speeds[[name in prefer for name in database.recordings]]
    return float(named.max(initial=0) or speeds.max())


def own_excerpts(
    database: MotionDatabase,
    speeds: tuple[float, float],
    prefer: Collection[str],
    random: np.random.Generator,
) -> list[int | None]:
    """The walk and the run of one who does them at `speeds` m/s, and has named the recordings in `prefer`."""
    chances = enumerate(random.random((2, len(database.looped))))
    return [_own_excerpt(database, gait, speeds[gait], prefer, chance) for gait, chance in chances]


def style_costs(database: MotionDatabase, excerpts: list[int | None]) -> Floats:
    """(frames,), for one with some `own_excerpts`."""
    styles, excerpt = styles_of(database), database.excerpt
    costs, travels = np.zeros(len(excerpt)), database.poses.speed > STANDING_SPEED
    for gait, own in enumerate(excerpts):
        vectors, frames = styles.vectors[gait], travels & (styles.running == gait)
        if own is None:
            continue
        unlike = UNLIKE_COST * curves.ramp(np.nan_to_num(rot.norm(vectors - vectors[own])), *UNLIKE[gait])
        if styles.limps[gait, own] > LIMP:
            unlike += MIRRORED_LIMP_COST * database.mirrored
        costs += unlike[excerpt] * frames
        others = np.arange(len(vectors)) != own
        if database.looped[own]:
            costs += OFF_CYCLE_COST * (others[excerpt] & frames & styles.steady)
        cycles = database.looped & (styles.running[database.starts[:-1]] == gait)
        costs[(others & cycles)[excerpt]] = np.inf
    return costs


def _own_excerpt(
    database: MotionDatabase, gait: int, speed: float, prefer: Collection[str], chance: Floats
) -> int | None:
    """One that is named, or else one of a usual style near the speed. None if none shows the gait."""
    styles = styles_of(database)
    known = np.flatnonzero((styles.speeds[gait] > 0) & ~database.mirrored)
    if not len(known):
        return None
    vectors = styles.vectors[gait, known]
    unusual = rot.norm(vectors - np.median(vectors, axis=0)) / USUAL[gait]
    low = (
        (styles.heights[gait, known].max() - styles.heights[gait, known])
        / LOW
        * gait
        * ~database.looped[known]
    )
    flaws = (
        unusual**2
        + low**2
        + (np.log(styles.speeds[gait, known] / speed) / SPEED_SLACK) ** 2 / 2
        + chance[known]
    )
    named = np.array([database.recordings[each] in prefer for each in known])
    return int(known[np.lexsort((flaws, ~named))[0]])


def _style(strides: PoseTable) -> tuple[Floats, float]:
    """The style of some whole strides, and how far they limp."""
    points = key_points(strides)
    style = np.stack([points.mean(0), points.std(0)], 1)
    apart = (style[0] - style[1])[:, [0, 2]] * (1, 2)
    return (style * STYLE_WEIGHTS[:, None, None]).ravel(), float(np.linalg.norm(apart))
