"""Stride segmentation: a recording is cut where the feet pass each other, and the best stride chosen."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.curves import smooth
from ...skeleton.edits import closed, cut, facing, moved, pose_change, size_of
from ...skeleton.joints import ANKLES, KNEES, to_local
from ...skeleton.motion import Motion

SHORTEST_STEP = 0.1
"""Metres by which one ankle must get ahead of the other."""
STEP_SECONDS = (0.14, 1.8)
"""s. The shortest and the longest step."""
UNEVEN = 1.8
"""How many times as long as its other step one step of a stride may take."""
SLOWEST_GAIT = 0.12
"""m/s on an adult. A step that goes forward more slowly is no part of a gait."""
LOOP_SLACK = 0.2
"""The share of its length by which a single stride may have been cut too short or too long."""
LOOP_GAP = 0.2
"""The share of their swing by which the legs may then miss their first pose."""
LOOP_TURN = np.radians(20)
"""The same for all joints, as a root-mean-square angle."""
HEADING_SMOOTHING, LEAD_SMOOTHING = 0.25, 0.02
"""s. The sigmas of the filters on the facing, and on one ankle's lead over the other."""
MOST_WAVERING = 2.4
"""The total variation of that lead in a step, over its peak. A clean step has 2; a stumble has more."""
TURN_WEIGHT = 0.3
"""The cost of a radian of turn in a stride, where a radian of pose error at its seam costs 1."""
ONE_STEP_SEAM = 1.0
"""rad. The seam error that is charged to a single step, so that whole strides are preferred."""
MERIT_SLACK = 0.15
"""The share by which a stride's merit may fall short of the best."""


@dataclass(frozen=True)
class StrideSpan:
    """The fractional frames, at passings of the feet, that bound two steps, or one to be mirrored."""

    start: float
    end: float
    is_one_step: bool = False

    @property
    def frames(self) -> slice:
        """The whole frames nearest its ends."""
        return slice(round(self.start), round(self.end) + 1)


def with_whole_stride(motion: Motion) -> Motion:
    """A recording of one stride looped three times, so that a whole stride lies inside; any other as it is.

    Its last frame may repeat its first or not. If its ends only nearly meet, the gap is spread over the loop.
    """
    if not 3 < len(motion) < 2 * STEP_SECONDS[1] * motion.fps or len(passings(motion)) > 3:
        return motion
    missing = _frames_to_close(motion)
    if missing is None:
        return motion
    lap = _continued(motion, missing) if missing > 0 else cut(motion, slice(len(motion) + missing))
    travel = lap.root[-1] - lap.root[0]
    count = len(lap) - 1
    loop = moved(closed(lap), np.outer(np.arange(count) / count, travel))
    laps, frames = np.divmod(np.arange(3 * count), count)
    return moved(cut(loop, frames), np.outer(laps, travel))


def _frames_to_close(motion: Motion) -> int | None:
    """How many frames after its last a recording is back in its first pose; None if it never is.

    It is 0 where the last frame repeats the first, and negative where the recording runs on past that.
    """
    legs = motion.positions()[:, [*KNEES, *ANKLES]] - motion.root[:, None]
    legs = legs.reshape(len(motion), -1)
    gap, pace = legs[0] - legs[-1], (legs[1] - legs[0] + legs[-1] - legs[-2]) / 2
    most = max(1, round(LOOP_SLACK * len(motion)))
    missing = round(np.clip(gap @ pace / max(pace @ pace, 1e-12), -most, most))
    legs_meet = np.linalg.norm(gap - missing * pace) < LOOP_GAP * np.linalg.norm(np.ptp(legs, axis=0))
    seam, step = pose_change(motion.rotations[[-1, 1]], motion.rotations[0])
    return missing if legs_meet and seam < LOOP_TURN + abs(missing) * step else None


def _continued(motion: Motion, frames: int) -> Motion:
    """A loop extrapolated by some frames, at the mean velocity of the two sides of its seam."""
    poses, ahead = motion.rotations, np.arange(1, frames + 1)
    spin = rot.to_rotvec(rot.multiply(poses[[1, -1]], rot.inverse(poses[[0, -2]]))).mean(0)
    rotations = rot.multiply(rot.from_rotvec(ahead[:, None, None] * spin), poses[-1])
    root = motion.root[-1] + np.outer(ahead, (motion.root[[1, -1]] - motion.root[[0, -2]]).mean(0))
    held = cut(motion, np.arange(len(motion) + frames).clip(max=len(motion) - 1))
    return replace(
        held, root=np.concatenate([motion.root, root]), rotations=np.concatenate([poses, rotations])
    )


def left_lead(motion: Motion) -> Floats:
    """(frames,), metres by which the left ankle is ahead of the right, along the facing."""
    heading = smooth(facing(motion), HEADING_SMOOTHING * motion.fps)
    ankles = motion.positions()[:, ANKLES]
    apart = ankles[:, 0] - ankles[:, 1]
    return apart[:, 0] * np.cos(heading) + apart[:, 1] * np.sin(heading)


def passings(motion: Motion) -> Floats:
    """The fractional frames at which one foot swings past the other."""
    lead = left_lead(motion)
    clear = np.flatnonzero(np.abs(lead) > SHORTEST_STEP * size_of(motion))
    changes = clear[1:][np.diff(np.sign(lead[clear])) != 0]
    crossings = np.flatnonzero(np.diff(np.signbit(lead)))
    before = crossings[np.searchsorted(crossings, changes) - 1]
    return before + lead[before] / (lead[before] - lead[before + 1])


def find_strides(motion: Motion) -> list[StrideSpan]:
    """Every stride, and every single step, that goes forward with no stumble or shuffle in it."""
    times = passings(motion)
    frames = np.round(times).astype(int)
    seconds = np.diff(times) / motion.fps
    heading = facing(motion)[(frames[1:] + frames[:-1]) // 2]
    travel = np.diff(motion.root[frames], axis=0)
    forward = (travel[:, 0] * np.cos(heading) + travel[:, 1] * np.sin(heading)) / seconds
    good = (seconds > STEP_SECONDS[0]) & (seconds < STEP_SECONDS[1])
    good &= forward > SLOWEST_GAIT * np.sqrt(size_of(motion))
    lead = smooth(left_lead(motion), LEAD_SMOOTHING * motion.fps)
    for index, (start, end) in enumerate(pairwise(frames)):
        apart = np.abs(lead[start : end + 1])
        good[index] &= np.abs(np.diff(apart)).sum() <= MOST_WAVERING * apart.max()
    even = np.abs(np.diff(np.log(seconds + 1e-9))) < np.log(UNEVEN)
    whole = [StrideSpan(times[i], times[i + 2]) for i in np.flatnonzero(good[1:] & good[:-1] & even)]
    return whole + [StrideSpan(times[i], times[i + 1], is_one_step=True) for i in np.flatnonzero(good)]


def best_stride(motion: Motion, strides: list[StrideSpan], merit: Floats) -> StrideSpan:
    """Of the strides with nearly the most merit, the whole one that closes best and turns least."""
    local, heading = to_local(motion.rotations)[:, 1:], facing(motion)

    def flaw(stride: StrideSpan) -> float:
        first, last = round(stride.start), round(stride.end)
        seam = ONE_STEP_SEAM if stride.is_one_step else pose_change(local[first], local[last])
        return float(seam + TURN_WEIGHT * abs(heading[last] - heading[first]))

    enough = merit.max() - MERIT_SLACK * abs(merit.max())
    return min((stride for stride, worth in zip(strides, merit, strict=True) if worth >= enough), key=flaw)
