"""What jumps, drops and climbs share: a path from one stand to the next, laid over the pose.

The set gives the pelvis and the feet their paths, and the clip gives the upper body its manner.
"""

from dataclasses import dataclass

import numpy as np

from ....clips.starter import starter_clip
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....model.clip import Clip
from ....model.track import Phase, Track
from ....skeleton.body import Body
from ....skeleton.joints import Joint
from ...feet.footsteps import LEAP_MARGIN, Footsteps
from ...feet.paths import MIN_KNEE_BEND, FootPaths
from ...ik.hands import Grasp
from ...pose import BEND_SHARES, Pose, upper_of

FADE = 0.3
"""Seconds in which the leap's pose is blended in, and out."""
SMOOTHING = 0.045
"""Seconds, a Gaussian's sigma. It takes off the corners that time-warping gives a clip."""
FOOT_DELAY, FOOT_FADE = 0.1, 0.2
"""Seconds after `LEAP_MARGIN` by which the feet's pitch is the leap's, and the fade before that."""
LEAP_KNEE_BEND = 3 * MIN_KNEE_BEND
"""Radians that the knees keep throughout."""
SPLAY = 2.5
"""Radians that a foot turns out, for each metre that it moves outward."""
LEAN_GAIN = 1.15
"""Radians of bend for each radian of lean that is wanted, as the lower spine takes only a part of a bend."""
STANDING_SAG = 0.004
"""In legs: how far the pelvis sinks when the knees unlock."""


@dataclass(frozen=True, eq=False)
class LeapSite:
    """Where a leap takes place. Distances, in metres, run along `direction` from `origin`, the first stand.

    Attributes:
        time: (n,), seconds into the leap.
        direction: (3,), a horizontal unit vector.
        length, rise: To the second stand.
        edge, top: The distance and the height of the obstacle's far edge.
    """

    frames: slice
    time: Floats
    origin: Floats
    direction: Floats
    length: float
    rise: float
    edge: float
    top: float


@dataclass(frozen=True, eq=False)
class Leap:
    """The paths of one leap over its site's n frames, in metres from the origin, seconds and radians.

    Attributes:
        pelvis: (n, 2), distance and height.
        feet: (n, 2, 3), each foot's distance, outward offset and height.
        pitch, swing_weight: (n, 2), as in `FootPaths`.
        cues: The times of leaving the ground and of landing.
        lean: (n,), the trunk's pitch while the hands hold on. Without grasps, the least that balances it.
    """

    pelvis: Floats
    feet: Floats
    pitch: Floats
    swing_weight: Floats
    cues: tuple[float, float]
    lean: Floats
    grasps: tuple[Grasp, ...] = ()


def site_of(phase: Phase, track: Track, steps: Footsteps, fps: float) -> LeapSite:
    """Measure a leap's two stands and its obstacle, from its phase of the track."""
    first, last = phase.start, phase.end - 1
    before, after = _stand_heights(steps, (phase.start + phase.end) / 2)
    origin = np.append(track.position[first, :2], before)
    line = (track.position[last] - origin) * [1, 1, 0]
    direction = rot.unit(line)
    far = np.array(phase.manner.obstacle.far if phase.manner.obstacle else origin + line / 2) - origin
    time = np.arange(phase.end - phase.start) / fps
    rise = float(after - before)
    return LeapSite(
        slice(first, last + 1), time, origin, direction, float(rot.norm(line)), rise, far @ direction, far[2]
    )


def _stand_heights(steps: Footsteps, middle: float) -> Floats:
    """(2,), the mean height of the prints that a leap leaves and of those that it lands on.

    The smoothed level won't do: where one leap follows another, it runs on into the next.
    """
    landed = ((foot.prints.place, np.abs(foot.land - middle).argmin()) for foot in steps.feet)
    return np.mean([places[[index - 1, index], 2] for places, index in landed], axis=0)


def hermite_curve(time: Floats, keys: list[tuple[float, float, float]]) -> Floats:
    """A cubic Hermite spline through (time, value, speed) keys, held at its ends. Parabolas are exact."""
    from scipy.interpolate import CubicHermiteSpline

    times, values, speeds = np.array(keys).T
    return CubicHermiteSpline(times, values, speeds)(np.clip(time, times[0], times[-1]))


def monotone_curve(time: Floats, keys: dict[float, float]) -> Floats:
    """A monotone cubic (PCHIP) through {time: value} keys: no overshoot, and at rest at both ends."""
    from scipy.interpolate import PchipInterpolator

    times, values = list(keys), list(keys.values())
    curve = PchipInterpolator([times[0] - 1, *times, times[-1] + 1], [values[0], *values, values[-1]])
    return curve(np.clip(time, times[0], times[-1]))


def apply_to_feet(leap: Leap, site: LeapSite, feet: FootPaths, fps: float) -> None:
    """Overwrite the foot paths with the leap's, warped to start and end on the planned footprints."""
    margin = round(LEAP_MARGIN * fps)
    inner = slice(site.frames.start + margin, site.frames.stop - margin)
    own = slice(margin, len(site.time) - margin)
    (before, after), (base, last_base) = (values[inner][[0, -1]] for values in (feet.place, feet.base))
    distance, outward, height = np.moveaxis(leap.feet[own], -1, 0)
    share = distance / site.length
    place = before + share[..., None] * (after - before)
    place += outward[..., None] * np.outer([1, -1], rot.cross(rot.Z, site.direction))
    arrived = np.clip(share, 0, 1)
    ends = (before[:, 2] - site.origin[2], after[:, 2] - site.origin[2] - site.rise)
    place[..., 2] = site.origin[2] + height + ends[0] + arrived * (ends[1] - ends[0])
    splay = rot.about(rot.Z, SPLAY * outward * [1, -1])
    feet.place[inner] = place
    feet.base[inner] = rot.multiply(splay, rot.slerp(base, last_base, arrived))
    feet.swing_weight[inner] = leap.swing_weight[own]
    feet.flex[inner] = curves.smooth(1 - leap.swing_weight, SMOOTHING * fps)[own]
    inset = LEAP_MARGIN + FOOT_DELAY
    weight = curves.window(site.time, inset, site.time[-1] - inset, FOOT_FADE)
    feet.pitch[site.frames] = curves.mix(feet.pitch[site.frames], leap.pitch, weight)
    feet.min_bend[site.frames] = curves.mix(feet.min_bend[site.frames], LEAP_KNEE_BEND, weight)


def apply_to_pose(leap: Leap, site: LeapSite, pose: Pose, clip: Clip) -> None:
    """Put the pelvis on the leap's path, and play the clip so that it leaves and lands in time."""
    time, frames = site.time, site.frames
    root = site.origin + np.outer(leap.pelvis[:, 0], site.direction) + np.outer(leap.pelvis[:, 1], rot.Z)
    upper = _time_warped(clip, time, leap.cues)
    if leap.grasps:  # The set decides where the hands go, and a clip's own arms may be far from there.
        arms = slice(Joint.LEFT_CLAVICLE, None)
        upper[:, arms] = _time_warped(starter_clip(clip.mode), time, leap.cues)[:, arms]
    upper = rot.multiply(rot.about(rot.Z, np.arctan2(site.direction[1], site.direction[0])), upper)
    leaping = Pose(pose.body, root, upper, pose.grip[frames])
    for _ in range(2):
        spine = leaping.joint(Joint.NECK) - root
        shortfall = leap.lean - np.arctan2(spine @ site.direction, spine[:, 2])
        if not leap.grasps:
            shortfall = curves.smooth(np.maximum(shortfall, 0), 2 * SMOOTHING / time[1])
        leaping.turn(np.outer(LEAN_GAIN * shortfall, rot.cross(rot.Z, site.direction)), BEND_SHARES)
    weight = curves.window(time, FADE, time[-1] - FADE, FADE)
    pose.root[frames] = curves.mix(pose.root[frames], root, weight)
    pose.blend(leaping.upper, weight, frames)


def standing_height(body: Body) -> float:
    """Metres from the ground to the pelvis, with the knees just unlocked."""
    return body.hip_height - STANDING_SAG * body.leg_length


def _time_warped(clip: Clip, time: Floats, cues: tuple[float, float]) -> Floats:
    """(n, 14, 4), a clip's upper body at each time, so that it takes off and lands on the `cues`."""
    upper = curves.sample(upper_of(clip), _clip_frames(clip, time, cues))
    return rot.unit(curves.smooth(upper, SMOOTHING / time[1]))


def _clip_frames(clip: Clip, time: Floats, cues: tuple[float, float]) -> Floats:
    """The clip's frame at each time: its longest flight is stretched over the leap's."""
    last, rate = len(clip.motion) - 1, clip.motion.fps
    off, on = curves.longest(~clip.contacts.any(1))
    if off == on:
        return time / time[-1] * last
    marks = [max(0, off - cues[0] * rate), off, on, min(last, on + (time[-1] - cues[1]) * rate)]
    return np.interp(time, [0, *cues, time[-1]], marks)
