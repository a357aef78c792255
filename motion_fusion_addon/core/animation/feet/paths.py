"""Foot trajectories: each foot's roll over its footprints and its swings between them, shaped by the gait."""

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
from .swing_clearance import EDGE_HEIGHTS, swing_clearance

MIN_KNEE_BEND = np.radians(4)
"""Radians: no knee locks straighter than this."""
CLIP_KNEE_SHARE = 0.7
"""The share of the clip's further bend that a knee keeps in a full stride."""
TOES_FIRST_PITCH = np.radians(24)
"""Radians of pitch as a foot lands on a lower step, or beyond a high obstacle."""
STEP_UP_PITCH = np.radians(18)
"""Radians by which the heel rises further to push the body up a step."""
BACK_STEP_PITCHES = np.radians(24), np.radians(-12)
"""Radians of pitch in a full step backwards: it lands on the toes, and leaves from the heel."""
FULL_BACK_STEP = 0.3
"""In legs: how far behind the pelvis such a step lands. A shorter one rolls less."""
HIGH_OBSTACLE = (0.2, 0.35)
"""In legs: the range of an obstacle's height over which the landing beyond it becomes toes first."""
MAX_ROLL = 2.2
"""In natural swing times: the longest that a foot takes to roll from heel to tip."""

LANDING_AMPLITUDE, LIFTING_AMPLITUDE = (0.15, 1.15), (0.25, 1.1)
"""The least and the most of the clip's foot roll, as factors, at heel strike and at toe-off."""
MIN_LEAD = 0.1
"""In steps: the least that a clip is taken to land ahead of its pelvis."""

# When each change sets in and is complete, in a step's age: 0 to 1 in stance, and on to 2 in swing.
TO_LIFTING = (FLAT, 0.7)
"""From the landing's values to the toe-off's."""
TO_LANDING = (0.2, 0.9)
"""From those to the next landing's, in shares of the swing."""
TOES_DOWN = (0.35, 0.85)
"""Pointing the foot for a toes-first landing, in shares of the swing."""
STEP_UP_PUSH = (0.45, 1.0)
"""Raising the heel to push up a step."""
STEP_UP_RELEASE = 0.75
"""The share of the swing by which that heel has come down again."""
BACK_STEP_LIFT = (0.6, 1.0)
"""Raising the toes to leave from the heel. They are level again when `TOES_DOWN` sets in."""
STEP_DOWN_POINT = (1.1, 2.0, 0.3)
"""The start, end and fade of keeping the toes pointed on the way down a step."""


@dataclass(frozen=True, eq=False)
class FootPaths(Columns):
    """Both feet on every frame; each array starts with (frames, 2). Leaps and pins overwrite parts.

    Attributes:
        place, base: The point under the ankle and the rotation that the foot would have if it were flat.
        pitch, flex: Radians of roll from there, toes down; and from 0 to 1, how much the toes bend.
        swing_weight: 0 on the ground, up to 1 in mid-air, where the foot may fall short of its path.
        min_bend: Radians of bend that the knee should keep.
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
        """(frames, 2, 3), the ankles' positions in the world: the targets of leg IK."""
        toes = toe_pitch(body, self.pitch, self.flex)
        return self.place + rot.rotate(self.base, rolled_ankle(body, self.pitch, toes))


def plan_foot_paths(
    steps: Footsteps, track: Track, gait: GaitBlend, body: Body, ground: Ground, fps: float
) -> FootPaths:
    """Roll each foot over its prints and swing it between them, clear of the ground."""
    left, right = (
        _path_of_foot(own, swing_detours(own, other, sign, body), track, gait, body, ground, fps)
        for own, other, sign in zip(steps.feet, steps.feet[::-1], SIDES, strict=True)
    )
    return FootPaths(*(np.asfortranarray(np.stack(pair, 1)) for pair in zip(left, right, strict=True)))


def _path_of_foot(
    steps: FootSchedule,
    detours: Floats,
    track: Track,
    gait: GaitBlend,
    body: Body,
    ground: Ground,
    fps: float,
) -> tuple[Floats, ...]:
    """The fields of `FootPaths` for one foot, in order, each starting with (frames,)."""
    prints, leg = steps.prints, body.leg_length
    frames = np.arange(len(track))
    here = np.searchsorted(steps.land, frames, "right") - 1
    following = np.minimum(here + 1, len(steps.land) - 1)
    land, lift = steps.land[here], steps.lift[here]
    share = np.clip((frames - lift) / np.maximum(steps.land[following] - lift, 1e-9), 0, 1)
    roll = np.minimum(lift - land, MAX_ROLL * SWING * np.sqrt(leg) * fps)
    age = np.minimum((frames - land) / roll, FLAT) + np.clip(1 - (lift - frames) / roll - FLAT, 0, 1 - FLAT)
    age += share

    def table(at: Floats) -> Floats:
        return gait.mixed(lambda part: curves.sample(part.stride.foot, at * SAMPLES, loop=True))

    def over_step(on: Floats, off: Floats) -> Floats:
        """A value that is `on` where the foot lands on each print and `off` where it leaves it."""
        standing = curves.mix(on[here], off[here], curves.ramp(age, *TO_LIFTING))
        return curves.mix(standing, on[following], curves.ramp(share, *TO_LANDING))

    amplitude = over_step(*_amplitude(steps, track, gait, leg))
    pitch, knee, _, height = table(age).T
    rise = _edge_rise(steps) / leg
    edge = curves.ramp(np.abs(rise), *EDGE_HEIGHTS)
    pointed = np.append((TOES_FIRST_PITCH * edge * (rise < 0))[1:], 0)
    swings = swing_clearance(steps, detours, pointed, body, ground)
    stepped_over = np.roll(curves.ramp(swings.needed.max(1) / leg, *HIGH_OBSTACLE), 1) * (1 - edge)
    pitch = amplitude * pitch * np.where(pitch < 0, 1 - over_step(edge + stepped_over, edge), 1)
    pitch *= 1 - over_step(*(curves.sample(gait.backward, at) for at in (steps.land, steps.lift)))
    onto_toes, off_heel = _back_step_pitches(steps, track, gait, leg)
    pitch += off_heel[here] * curves.ramp(age, *BACK_STEP_LIFT) * curves.ramp(share, TOES_DOWN[0], 0.0)
    down = np.maximum(TOES_FIRST_PITCH * (edge * (rise < 0) + stepped_over), onto_toes)
    pitch += down[following] * curves.ramp(share, *TOES_DOWN) + down[here] * curves.ramp(age, FLAT, 0.0)

    up = (STEP_UP_PITCH * edge * (rise > 0))[following] * (following > here)
    pitch += up * curves.ramp(age, *STEP_UP_PUSH) * curves.ramp(share, STEP_UP_RELEASE, 0.0)

    pitch += np.maximum(pointed[here] - pitch, 0) * curves.window(age, *STEP_DOWN_POINT) * (pointed[here] > 0)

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
    kept = CLIP_KNEE_SHARE * np.minimum(amplitude, 1) ** 2
    min_bend = MIN_KNEE_BEND + kept * np.maximum(knee - MIN_KNEE_BEND, 0)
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


def _ahead_of_pelvis(steps: FootSchedule, track: Track, at: Floats) -> Floats:
    """(prints,), metres by which each lies ahead of the pelvis, each on its own fractional frame."""
    gap = steps.prints.place - curves.sample(track.position, at)
    return rot.dot(gap, rot.ahead(curves.sample(track.facing, at)))


def _amplitude(steps: FootSchedule, track: Track, gait: GaitBlend, leg: float) -> tuple[Floats, Floats]:
    """(prints,) each: the factors on the clip's foot roll at landing and at toe-off.

    Each is the print's distance from the pelvis at that moment, over the same distance in the clip.
    """
    land, lift = steps.land, steps.lift
    on, off = (_ahead_of_pelvis(steps, track, at) / (leg * gait.figure("step", at)) for at in (land, lift))
    on /= np.maximum(gait.figure("lead", land), MIN_LEAD)
    off /= gait.figure("lead", lift) - 2 * gait.figure("duty", lift)
    off = curves.mix(LIFTING_AMPLITUDE[0], 1, off)
    return np.clip(on, *LANDING_AMPLITUDE), np.clip(off, *LIFTING_AMPLITUDE)


def _back_step_pitches(steps: FootSchedule, track: Track, gait: GaitBlend, leg: float) -> list[Floats]:
    """(prints,) each, in radians: the pitch at landing and at lifting, which is 0 unless going backwards."""
    pitches = []
    for at, pitch, sign in zip((steps.land, steps.lift), BACK_STEP_PITCHES, (-1, 1), strict=True):
        reach = sign * _ahead_of_pelvis(steps, track, at) / (FULL_BACK_STEP * leg)
        pitches.append(pitch * np.clip(reach, 0, 1) * curves.sample(gait.backward, at))
    return pitches


def _edge_rise(steps: FootSchedule) -> Floats:
    """(prints,), metres by which each lies above the one before, beyond what their slopes explain."""
    normal = steps.prints.normal
    return np.append(0, rot.dot(np.diff(steps.prints.place, axis=0), rot.unit(normal[1:] + normal[:-1])))
