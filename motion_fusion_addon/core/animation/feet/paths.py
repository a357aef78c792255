"""Draw each foot's path through its footprints, in the manner of the clips."""

from dataclasses import dataclass

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Columns, Floats
from ...model.track import Track
from ...skeleton.body import ADULT_LEG, Body
from ...skeleton.joints import SIDES
from ..sources.cycles.gait_blend import GaitBlend
from ..sources.cycles.stride import CLEARANCE, FLAT, SAMPLES, toe_flex
from .foot_avoidance import detour_profile, swing_detours
from .foot_roll import rolled_ankle, toe_pitch
from .footprints import flat_foot_rotation
from .footsteps import SWING, FootSchedule, Footsteps
from .ground import Ground
from .swing_clearance import swing_clearance

MIN_KNEE_BEND = np.radians(4)
TOES_FIRST = np.radians(24)
"""The foot's pitch as it lands on a lower step, or beyond a high obstacle."""
PUSH_OFF = np.radians(18)
"""How much further the heel rises to push the body up a step."""
LONGEST_ROLL = 2.2
"""The time in which a foot rolls from heel to tip, at most, in natural swings."""


@dataclass(frozen=True, eq=False)
class FootPaths(Columns):
    """Both feet on every frame; each array starts with (frames, 2). Leaps and pins draw over parts of it.

    Attributes:
        place, base: The point under the ankle and the rotation that the foot would have if it were flat.
        pitch, flex: Its roll from there, toes down, and how much the toes give.
        swing_weight: 0 on the ground, up to 1 in mid-air, where the foot may fall short of its path.
        straightest: The least bend that the knee should keep.
        pinned: 1 where a pin or a recording holds the foot, so that the heel may not rise.
        swivel, toes: Radians that a recorded leg adds to the knee's turn to the left, and to the toes' pitch.
    """

    place: Floats
    base: Floats
    pitch: Floats
    flex: Floats
    swing_weight: Floats
    min_bend: Floats
    pinned: Floats
    swivel: Floats
    toes: Floats

    def ankles(self, body: Body) -> Floats:
        """(frames, 2, 3)."""
        toes = toe_pitch(body, self.pitch, self.flex)
        return self.place + rot.rotate(self.base, rolled_ankle(body, self.pitch, toes))


def plan_foot_paths(
    steps: Footsteps, track: Track, gait: GaitBlend, body: Body, ground: Ground, fps: float
) -> FootPaths:
    """Roll each foot over its prints and swing it between them, clear of the ground."""
    left, right = (
        _draw(own, swing_detours(own, other, sign, body), track, gait, body, ground, fps)
        for own, other, sign in zip(steps.feet, steps.feet[::-1], SIDES, strict=True)
    )
    return FootPaths(*(np.stack(pair, 1) for pair in zip(left, right, strict=True)))


def _draw(
    steps: FootSchedule,
    detours: Floats,
    track: Track,
    gait: GaitBlend,
    body: Body,
    ground: Ground,
    fps: float,
) -> tuple[Floats, ...]:
    prints, leg = steps.prints, body.leg_length
    frames = np.arange(len(track))
    here = np.searchsorted(steps.land, frames, "right") - 1
    following = np.minimum(here + 1, len(steps.land) - 1)
    land, lift = steps.land[here], steps.lift[here]
    share = np.clip((frames - lift) / np.maximum(steps.land[following] - lift, 1e-9), 0, 1)
    roll = np.minimum(lift - land, LONGEST_ROLL * SWING * np.sqrt(leg) * fps)
    age = np.minimum((frames - land) / roll, FLAT) + np.clip(1 - (lift - frames) / roll - FLAT, 0, 1 - FLAT)
    age += share

    def table(at: Floats) -> Floats:
        return gait.mixed(lambda part: curves.sample(part.stride.foot, at * SAMPLES, loop=True))

    def over_step(on: Floats, off: Floats) -> Floats:
        """A value that is `on` where the foot lands on each print and `off` where it leaves it."""
        standing = curves.mix(on[here], off[here], curves.ramp(age, FLAT, 0.7))
        return curves.mix(standing, on[following], curves.ramp(share, 0.2, 0.9))

    amplitude = over_step(*_amplitude(steps, track, gait, leg))
    pitch, knee, _, height = table(age).T
    rise = _edge_rise(steps) / leg
    sharp = curves.ramp(np.abs(rise), 0.04, 0.12)
    pointed = np.append((TOES_FIRST * sharp * (rise < 0))[1:], 0)
    swings = swing_clearance(steps, detours, pointed, body, ground)
    hurdled = np.roll(curves.ramp(swings.needed.max(1) / leg, 0.2, 0.35), 1) * (1 - sharp)
    pitch = amplitude * pitch * np.where(pitch < 0, 1 - over_step(sharp + hurdled, sharp), 1)
    down = TOES_FIRST * (sharp * (rise < 0) + hurdled)
    pitch += down[following] * curves.ramp(share, 0.35, 0.85) + down[here] * curves.ramp(age, FLAT, 0.0)

    up = (PUSH_OFF * sharp * (rise > 0))[following] * (following > here)
    pitch += up * curves.ramp(age, 0.45, 1.0) * curves.ramp(share, 0.75, 0.0)

    pitch += np.maximum(pointed[here] - pitch, 0) * curves.window(age, 1.1, 2.0, 0.3) * (pointed[here] > 0)

    delayed = swings.delayed(here, share)
    progress = np.where(delayed < 1, table(1 + np.minimum(delayed, 1 - 1 / SAMPLES))[:, 2], 1.0)
    progress = curves.mix(progress, 1.0, np.clip((delayed - 1) * SAMPLES + 1, 0, 1))
    progress = curves.mix(progress, curves.ease(delayed), swings.steep[here])
    place = curves.mix(prints.place[here], prints.place[following], progress)
    place += detours[here] * detour_profile(progress)[:, None]
    least = np.minimum(height, CLEARANCE)
    climb = (prints.place[following, 2] - prints.place[here, 2]) * (curves.ease(share) - progress)
    spare = curves.mix(leg * np.minimum(amplitude, 1) * (height - least), climb, swings.steep[here])
    # A short leg lifts its sole as far as an adult does, or it would seem to drag.
    place[:, 2] += max(leg, ADULT_LEG) * least + spare + swings.extra_height(here, share, progress, spare)
    yaw = curves.mix(prints.yaw[here], prints.yaw[following], progress)
    normal = curves.mix(prints.normal[here], prints.normal[following], progress)
    min_bend = MIN_KNEE_BEND + 0.7 * np.minimum(amplitude, 1) ** 2 * np.maximum(knee - MIN_KNEE_BEND, 0)
    swing_weight = np.sin(np.pi * share) ** 2
    return (
        place,
        flat_foot_rotation(yaw, normal),
        pitch,
        toe_flex(age),
        swing_weight,
        min_bend,
        *np.zeros((3, len(swing_weight))),
    )


def _amplitude(steps: FootSchedule, track: Track, gait: GaitBlend, leg: float) -> tuple[Floats, Floats]:
    """How fully the foot rolls onto and off each print: by its distance from the pelvis, against the clip."""

    def ahead(at: Floats) -> Floats:
        facing = curves.sample(track.facing, at)
        gap = steps.prints.place - curves.sample(track.position, at)
        return (gap[:, 0] * np.cos(facing) + gap[:, 1] * np.sin(facing)) / (leg * gait.figure("step", at))

    on = ahead(steps.land) / np.maximum(gait.figure("lead", steps.land), 0.1)
    off = -ahead(steps.lift) / (2 * gait.figure("duty", steps.lift) - gait.figure("lead", steps.lift))
    return np.clip(on, 0.15, 1.15), np.clip(0.25 + 0.75 * off, 0.25, 1.1)


def _edge_rise(steps: FootSchedule) -> Floats:
    """For each print, how much higher it lies than the one before, beyond what their slopes explain."""
    normal = steps.prints.normal
    return np.append(0, rot.dot(np.diff(steps.prints.place, axis=0), rot.unit(normal[1:] + normal[:-1])))
