"""Normalising a recording's space: its unit, up axis, root motion, floor and heading."""

from dataclasses import replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...math.curves import runs, smooth, velocity
from ...skeleton.body import ADULT_LEG
from ...skeleton.edits import facing, moved, size_of, turned
from ...skeleton.joints import ANKLES, Joint
from ...skeleton.motion import Motion

UP_AXES = {"Z": rot.Z, "Y": rot.Y, "X": rot.X, "-Z": -rot.Z, "-Y": -rot.Y, "-X": -rot.X}
UNITS = np.array([0.001, 0.01, 0.0254, 0.0254 / 0.45, 0.1, 0.3048])
"""Metres: millimetres, centimetres, inches, the CMU database's unit, decimetres and feet."""
HUMAN_HEIGHTS = (0.9, 2.6)
"""m. A body whose height is in this range is taken to be in metres already."""
HUMAN_LEGS = (0.68, 1.02)
"""m from hip to ankle. A unit fits if it puts the legs in this range."""
TERRAIN_STEP = 0.09
"""Metres between one footprint's height and the next, from which it is terrain and not drift."""
ON_THE_FLOOR, OFF_THE_FLOOR, LYING_PELVIS = 0.12, 0.25, 0.09
"""In legs: how near to zero the lowest joint is on a floor there, how far on none, and the lowest pelvis."""
SLOWEST_BELT = 0.2
"""m/s at which the feet of a walk in place slide back."""
THROUGH_THE_FLOOR, NEAR_ZERO = 0.02, 0.3
"""In legs: how far the lowest joint usually is below a floor at most, and how near to z = 0 it ever comes."""
FLOOR_PERCENTILE = 90
"""The percentile of the frames on which the lowest joint has to be `ON_THE_FLOOR`."""
SOLES_WEIGHT = 0.5
"""The weight of the soles' normal in the up direction, where the line from feet to head has 1."""
UPRIGHT_COSINE, UPRIGHT_SHARE = 0.9, 0.05
"""Another axis may be up if the body is aligned with it to this cosine, on this share of the frames."""
OTHER_AXIS_PENALTY = 2
"""The factor by which its floor has to be steadier than that of the usual axis."""
DOWN_PERCENTILE, DOWN_HEIGHT = 10, 0.03
"""A sole is down within so many metres, on an adult, of this percentile of its heights."""
IN_PLACE_SHARE = 0.5
"""The root's speed over the feet's backward speed, under which a recording is in place."""
SHORTEST_TREND, FLOOR_SMOOTHING = 0.5, 0.6
"""s. The least span of footprints that a slope is fitted to, and the sigma of the filter on the rest."""
HEADING_TRAVEL, LEAST_TRAVEL = 1.5, 0.4
"""m on an adult: the travel over which the heading is measured, and the least that gives one."""
FORWARD_COSINE = 0.7
"""The least cosine between travel and facing for the travel to give the heading."""


def find_unit(motion: Motion) -> float:
    """Metres per unit: a common one that gives a human size, or else whatever gives an adult's legs."""
    if HUMAN_HEIGHTS[0] < motion.body.height < HUMAN_HEIGHTS[1]:
        return 1.0
    legs = UNITS * motion.body.leg_length
    fitting = UNITS[(legs > HUMAN_LEGS[0]) & (legs < HUMAN_LEGS[1])]
    return float(fitting[0]) if len(fitting) else ADULT_LEG / motion.body.leg_length


def find_up(motion: Motion) -> str:
    """The axis along which the soles' normal and the line from the feet to the head mostly lie.

    A figure that falls or lies down is upright along two. Then it is the one with a steady floor.
    One that lies or crawls throughout is told by the floor at zero, where its file has it there.
    """
    joints = motion.positions()
    standing = rot.unit(joints[:, Joint.HEAD] - joints[:, ANKLES].mean(1))
    soles = rot.rotate(motion.rotations[:, ANKLES], rot.Z).mean(1)
    up = (standing + SOLES_WEIGHT * soles).mean(0)
    usual = max(UP_AXES, key=lambda name: float(UP_AXES[name] @ up))
    unsteady = {
        name: (joints @ axis).min(1).std() * (1 if name == usual else OTHER_AXIS_PENALTY)
        for name, axis in UP_AXES.items()
        if name == usual or (standing @ axis > UPRIGHT_COSINE).mean() > UPRIGHT_SHARE
    }
    found = min(unsteady, key=lambda name: unsteady[name])
    lowest = {name: (joints @ UP_AXES[name]).min(1) / motion.body.leg_length for name in (found, "Y", "Z")}
    if np.median(np.abs(lowest[found])) < OFF_THE_FLOOR:
        return found
    floors = (
        name
        for name in "YZ"
        if np.percentile(np.abs(lowest[name]), FLOOR_PERCENTILE) < ON_THE_FLOOR
        and np.median(motion.root @ UP_AXES[name]) > LYING_PELVIS * motion.body.leg_length
        and np.median(lowest[name]) > -THROUGH_THE_FLOOR
    )
    return next(floors, found)


def lies_on_zero(motion: Motion) -> bool:
    """Whether the plane z = 0 could be the floor: the body comes down to it, and never far through."""
    return bool(abs(motion.positions()[..., 2].min()) < NEAR_ZERO * motion.body.leg_length)


def upright(motion: Motion, unit: float, up: str) -> Motion:
    """The recording in metres, with Z up."""
    scaled = replace(motion, body=motion.body.scaled(unit), root=motion.root * unit)
    return turned(scaled, rot.between(UP_AXES[up], rot.Z))


def belt_velocity(motion: Motion) -> Floats:
    """(3,), in m/s: the treadmill velocity under the feet, as the median of the lowest sole point's."""
    points = motion.soles().reshape(len(motion), -1, 3)
    frames, lowest = np.arange(len(motion)), points[..., 2].argmin(1)
    heights = points[frames, lowest, 2]
    down = heights < np.percentile(heights, DOWN_PERCENTILE) + DOWN_HEIGHT * size_of(motion)
    return np.median(velocity(points, motion.fps)[frames, lowest][down], axis=0) * [1, 1, 0]


def is_in_place(motion: Motion) -> bool:
    """Whether the feet step while the pelvis gets nowhere."""
    belt = rot.norm(belt_velocity(motion))
    travel = rot.norm(motion.root[-1, :2] - motion.root[0, :2]) * motion.fps / len(motion)
    return bool(belt > SLOWEST_BELT * np.sqrt(size_of(motion)) and travel < IN_PLACE_SHARE * belt)


def travelling(motion: Motion) -> Motion:
    """A recording that was made in place, with the root motion that stops its feet sliding."""
    return moved(motion, -np.outer(np.arange(len(motion)) / motion.fps, belt_velocity(motion)))


def footprint_heights(motion: Motion, contacts: Bools) -> tuple[Floats, Floats]:
    """The middle frame and the height of each footprint, in order of time."""
    lowest = motion.soles()[..., 2].min(-1)
    prints = sorted(
        ((start + end - 1) / 2, np.median(lowest[start:end, side]))
        for side in range(2)
        for start, end in runs(contacts[:, side])
    )
    frames, heights = np.array(prints or [(0.0, lowest.min())]).T
    return frames, heights


def find_floor(motion: Motion, contacts: Bools) -> tuple[float, Floats]:
    """The height of the floor at the start, and (frames,) how far the recording drifts up from it.

    A recording over steps or ledges has no drift that can be told from its terrain.
    """
    frames, heights = footprint_heights(motion, contacts)
    if np.abs(np.diff(heights)).max(initial=0) > TERRAIN_STEP * size_of(motion):
        return float(heights[0]), np.zeros(len(motion))
    every = np.arange(len(motion))
    has_trend = np.ptp(frames) > SHORTEST_TREND * motion.fps
    trend = np.polyval(np.polyfit(frames, heights, 1), every) if has_trend else 0.0
    floor = trend + smooth(np.interp(every, frames, heights) - trend, FLOOR_SMOOTHING * motion.fps)
    return float(floor[0]), floor - floor[0]


def find_heading(motion: Motion, *, by_travel: bool) -> float:
    """Radians from +X: the direction of the first stride or two, or else the body's facing."""
    faces = facing(motion)
    if not by_travel:
        return float(np.median(faces))
    travel = motion.root[:, :2] - motion.root[0, :2]
    distance = rot.norm(travel)
    frame = int(np.argmax(distance >= min(HEADING_TRAVEL * size_of(motion), distance.max())))
    ahead = float(np.median(faces[: frame + 1]))
    heading = float(np.arctan2(travel[frame, 1], travel[frame, 0]))
    travels = distance[frame] > LEAST_TRAVEL * size_of(motion) and np.cos(heading - ahead) > FORWARD_COSINE
    return heading if travels else ahead
