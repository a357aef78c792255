"""Plan every footprint along a track, and when each foot leaves one and lands on the next.

Prints are spaced by distance, and timed by when the pelvis comes near them. So any track is followed,
however it speeds up, waits or turns. Times are fractional frames.
"""

from dataclasses import dataclass

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...math.polylines import distances_along
from ...model.abilities import STANCE_BACK, STANCE_TOE_OUT, STANCE_WIDTH
from ...model.modes import LEAPS, Mode
from ...model.track import Phase, Track
from ...skeleton.body import Body
from ...skeleton.joints import HIPS, SIDES
from ..sources.cycles.gait_blend import GaitBlend
from .footholds import PER_STEP, cheapest_chain, obstacle_cost
from .footprints import Footprints, fit_soles
from .ground import Ground

TURN_PER_STEP = np.radians(42)
SIDLING = 0.05
"""In legs to the side for each step, from which the foot on that side sets off."""
NUDGES = np.linspace(-0.16, 0.16, 17)
"""In legs, the moves along itself that a standing foot tries."""
SWING = 0.44
"""Seconds for the swing of a leg one metre long, when the pace does not set it."""
PAUSE = 0.35
"""Seconds. A shorter halt is walked through without closing the feet."""
LEAP_MARGIN = 0.25
"""Seconds at each end of a leap in which the feet may still be stepping."""
SCRIPT_MARGIN = 0.1
"""The same at each end of a task's own trajectory."""
SAG = 0.14
"""The share of a step's rise by which the pelvis rides lower, as both legs must reach."""
LUNGING_DUTY = 0.51
"""After an overlong step the trailing foot leaves at once, or the pelvis would sink between the two."""
LONGEST_RUNNING_STANCE = 1.05
"""In legs."""


@dataclass(frozen=True, eq=False)
class FootSchedule:
    """One foot's prints in order. It lands on each at `land` and leaves it at `lift`."""

    prints: Footprints
    land: Floats
    lift: Floats


@dataclass(frozen=True, eq=False)
class Footsteps:
    """Both feet's steps.

    Attributes:
        phase: (frames,), of the gait's cycle: whole where the left foot lands.
        level: (frames,), the height of the ground as the pelvis rides over it, smooth across stairs.
    """

    feet: tuple[FootSchedule, FootSchedule]
    phase: Floats
    level: Floats


@dataclass(frozen=True, eq=False)
class _StepSequence:
    """The steps from one stand to the next, in the order taken."""

    sides: Ints
    prints: Footprints
    lift: Floats
    land: Floats
    over: Floats  # when the pelvis passes each print


def plan_footsteps(
    track: Track, gait: GaitBlend, body: Body, ground: Ground, fps: float, lead: int
) -> Footsteps:
    """Step along a track. `lead` is the foot that sets off when no turn decides it."""
    planner = _FootstepPlanner(track, gait, body, ground, fps)
    sequences = [planner.walk(start, end, lead) for start, end in planner.moving_stretches()]
    sequences += [
        planner.leap(phase.start, phase.end) for phase in track.phases if phase.manner.mode in LEAPS
    ]
    sequences += [
        planner.leap(phase.start, phase.end) for phase in track.phases if _moves_by_script(phase, track)
    ]
    sequences.sort(key=lambda sequence: sequence.land[0])
    first = planner.stand(0)
    feet = [_steps_of(side, first, sequences) for side in (0, 1)]
    level = _level(track, first, sequences)
    return Footsteps((feet[0], feet[1]), _phase(sequences, len(track), fps), curves.smooth(level, 0.1 * fps))


def _moves_by_script(phase: Phase, track: Track) -> bool:
    """Whether a task's own trajectory ends in another stand than it starts from."""
    ends = [phase.start, min(phase.end, len(track) - 1)]
    change = np.append(np.diff(track.position[ends], axis=0), rot.wrapped(np.diff(track.facing[ends])))
    return phase.manner.script > 0 and np.abs(change).max() > 1e-6


class _FootstepPlanner:
    def __init__(self, track: Track, gait: GaitBlend, body: Body, ground: Ground, fps: float) -> None:
        self.track, self.gait, self.body, self.ground, self.fps = track, gait, body, ground, fps
        self.leaping, self.scripted = track.in_modes(LEAPS), track.scripted
        carried = self.leaping | self.scripted
        travel = rot.norm(np.diff(track.position[:, :2], axis=0)) / ((gait.step[1:] + gait.step[:-1]) / 2)
        turning = np.abs(np.diff(track.facing)) / TURN_PER_STEP
        self.effort = np.cbrt(travel**3 + turning**3) * ~(carried[1:] | carried[:-1])
        self.swing = SWING * np.sqrt(body.leg_length) * fps

    def moving_stretches(self) -> list[tuple[int, int]]:
        """The first and last frame of each walk or turn that is long enough to need a step."""
        moving = self.effort * self.fps > 0.02
        for start, end in curves.runs(~moving):
            if start and end - start < PAUSE * self.fps:
                moving[start:end] = end < len(moving) and not self.scripted[start:end].any()
        return [(start, end) for start, end in curves.runs(moving) if self.effort[start:end].sum() > 0.06]

    def stand(self, frame: int) -> Footprints:
        """Both feet side by side, each moved a little along itself if that gives it a better hold."""
        plain = self._best_stand(frame, np.zeros(1))
        if plain.cost.max() < 0.01 and np.abs(plain.place[:, 2] - self.track.position[frame, 2]).max() < 0.01:
            return plain
        return self._best_stand(frame, NUDGES * self.body.leg_length)

    def _best_stand(self, frame: int, nudges: Floats) -> Footprints:
        body, facing = self.body, self.track.facing[frame]
        local = body.offsets[HIPS, None] * [0, STANCE_WIDTH, 0]
        local = local + np.outer(nudges - STANCE_BACK * body.leg_length, rot.X)
        places = self.track.position[frame] + rot.rotate(rot.about(rot.Z, facing), local)
        yaw = np.repeat(facing + SIDES * STANCE_TOE_OUT, len(nudges))
        tried = fit_soles(self.ground, body, places.reshape(-1, 3), yaw)
        off_level = np.abs(tried.place[:, 2] - self.track.position[frame, 2])
        cost = (tried.cost + 3 * off_level / body.leg_length).reshape(2, -1) + 3 * np.abs(nudges)
        return tried[cost.argmin(1) + np.array([0, len(nudges)])]

    def leap(self, start: int, end: int) -> _StepSequence:
        """Both feet change places half way through; a leap, or a task's layer, draws their paths."""
        middle = np.full(2, (start + end) / 2)
        over = np.array([start, end - 1.0])
        return _StepSequence(np.arange(2), self.stand(end - 1), middle - 1, middle, over)

    def walk(self, start: int, end: int, lead: int) -> _StepSequence:
        """The steps between two stands."""
        frames = np.arange(start, end + 1.0)
        effort = np.append(0, np.cumsum(self.effort[start:end] + 1e-9))
        turn = np.interp(1.0, effort, self.track.facing[start : end + 1]) - self.track.facing[start]
        first = int(turn < 0) if abs(turn) > 0.3 * TURN_PER_STEP else lead
        if (
            abs(drift := self.gait.drift[int(np.interp(1.0, effort, frames))])
            > SIDLING * self.body.leg_length
        ):
            first = int(drift < 0)

        def prints_at(marks: Floats, sides: Ints) -> Footprints:
            before, at, after = (np.interp(marks + shift, effort, frames) for shift in (-0.5, 0, 0.5))
            return self._prints(
                at, sides, np.diff(curves.sample(self.track.facing, [before, after]), axis=0)[0]
            )

        marks = np.linspace(0, effort[-1], max(1, round(effort[-1] + 0.15)) + 1)[1:]
        sides = (first + np.arange(len(marks) + 1)) % 2
        prints = prints_at(marks[:-1], sides[:-2])
        if prints.cost.max(initial=0) > 0.2 or self.track.in_modes([Mode.STAIRS])[start:end].any():
            tried = np.linspace(0, effort[-1], max(2, round(effort[-1] * PER_STEP) + 1))
            left, right = (prints_at(tried, np.full(len(tried), side)) for side in (0, 1))
            marks = tried[cheapest_chain((left, right), first, self.body)]
            sides = (first + np.arange(len(marks) + 1)) % 2
            prints = prints_at(marks[:-1], sides[:-2])
        prints = Footprints.joined([prints, self.stand(end)[sides[-2:]]])
        lift, land = self._timing(np.append(0, marks), effort, frames)
        over = np.interp(np.append(marks, marks[-1]), effort, frames)
        return _StepSequence(sides, prints, lift, land, over)

    def _prints(self, at: Floats, sides: Ints, turn: Floats) -> Footprints:
        """Prints beside the track. In a turn the inner foot opens early, so that toes never turn in.

        Sideways, each foot keeps half a step further to its own side: one opens, and the other closes up.
        """
        track, gait, body = self.track, self.gait, self.body
        sign = SIDES[sides]
        facing = curves.sample(track.facing, at) + 0.4 * sign * np.abs(turn)
        standing = STANCE_WIDTH * abs(body.offsets[HIPS[0], 1])
        narrowest = 0.6 * body.foot_width + 0.4 * max(0.0, standing - 0.12 * body.leg_length)
        walking = np.maximum(gait.figure("width", at) * body.leg_length, narrowest)
        slow = np.maximum(curves.sample(gait.resting, at), np.minimum(np.abs(turn) / TURN_PER_STEP, 1))
        aside = sign * (
            curves.mix(walking, np.maximum(walking, standing), slow)
            + np.abs(curves.sample(gait.drift, at)) / 2
        )
        places = curves.sample(track.position, at) + rot.rotate(
            rot.about(rot.Z, facing), np.outer(aside, rot.Y)
        )
        prints = fit_soles(self.ground, body, places, facing + sign * gait.figure("toe_out", at))
        for phase in track.phases:
            if phase.manner.mode is Mode.STEP_OVER and phase.manner.obstacle:
                near = np.flatnonzero((at > phase.start - self.fps / 2) & (at < phase.end + self.fps / 2))
                if len(near):
                    prints.cost[near] += obstacle_cost(phase.manner.obstacle, prints[near], body)
        return prints

    def _timing(self, marks: Floats, effort: Floats, frames: Floats) -> tuple[Floats, Floats]:
        """When each swing starts and ends, from the efforts at which the pelvis passes the prints."""
        count = np.arange(len(marks), dtype=float)

        def when(steps: Floats) -> Floats:
            return np.interp(np.interp(steps, count, marks), effort, frames)

        at = when(count)
        duty, lead = self.gait.figure("duty", at), self.gait.figure("lead", at)
        stretched = curves.ramp(np.diff(marks, append=marks[-1]), 1.25, 1.7)
        duty = curves.mix(duty, np.minimum(duty, LUNGING_DUTY), stretched)
        covered = 2 * duty * curves.sample(self.gait.step, at) / self.body.leg_length
        shortened = np.where(duty < 0.5, np.minimum(1, LONGEST_RUNNING_STANCE / covered), 1)
        arrive, leave = count - lead * shortened, count + (2 * duty - lead) * shortened
        land, lift = when(arrive[1:]), when(np.minimum(leave[:-1], count[-1] - 0.15))
        lift[-1] = max(lift[-1], land[-1] + 0.04 * self.fps)
        lift, land = np.append(land[0] - self.swing, lift), np.append(land, lift[-1] + self.swing)
        excess = np.maximum(land - lift - 2.0 * self.swing, 0)
        lift, land = lift + excess / 2, land - excess / 2
        earliest, latest = 1.0, len(self.track) - 2.0
        for carried, seconds in ((self.leaping, LEAP_MARGIN), (self.scripted, SCRIPT_MARGIN)):
            held, margin = np.flatnonzero(carried).astype(float), seconds * self.fps
            earliest = max(earliest, held[held < frames[0]].max(initial=-np.inf) - margin)
            latest = min(latest, held[held > frames[-1]].min(initial=np.inf) + margin)
        return np.clip(lift, earliest, latest - 2), np.clip(land, earliest + 2, latest)


def _steps_of(side: int, first: Footprints, sequences: list[_StepSequence]) -> FootSchedule:
    own = [np.flatnonzero(sequence.sides == side) for sequence in sequences]
    prints = Footprints.joined(
        [first[side : side + 1], *(b.prints[i] for b, i in zip(sequences, own, strict=True))]
    )
    lift = np.concatenate([*(b.lift[i] for b, i in zip(sequences, own, strict=True)), [1e9]])
    land = np.concatenate([[-1e9], *(b.land[i] for b, i in zip(sequences, own, strict=True))])
    lift = np.maximum(lift, land + 1)
    land[1:] = np.maximum(land[1:], lift[:-1] + 1)
    return FootSchedule(prints, land, lift)


def _phase(sequences: list[_StepSequence], frames: int, fps: float) -> Floats:
    """Half a cycle from each landing to the next; it runs on into a stand, where nothing shows it."""
    from scipy.interpolate import PchipInterpolator

    times, values = [-2.0 * fps], [0.0]
    for sequence in sequences:
        if sequence.land[0] == sequence.land[1]:
            continue
        beat = min(sequence.land[1] - sequence.land[0], fps)
        phase = np.ceil(values[-1] + 0.2 - sequence.sides[0] / 2) + sequence.sides[0] / 2
        if sequence.land[0] - 2 * beat > times[-1]:
            phase += 1
            times.append(sequence.land[0] - 1.5 * beat)
            values.append(phase - 0.75)
        times.extend(sequence.land)
        values.extend(phase + np.arange(len(sequence.land)) / 2)
    times.append(times[-1] + 3.0 * fps)
    values.append(values[-1] + 0.25)
    ordered = np.maximum.accumulate(times) + 1e-6 * np.arange(len(times))
    return PchipInterpolator(ordered, values)(np.minimum(np.arange(frames), ordered[-1]))


def _level(track: Track, first: Footprints, sequences: list[_StepSequence]) -> Floats:
    """The prints' heights, joined by straight lines over the distance travelled."""
    along = distances_along(track.position)
    marks, heights = [0.0], [first.place[:, 2].mean()]
    for sequence in sequences:
        marks.extend(curves.sample(along, np.append(sequence.over[:-2], sequence.over[-1])))
        heights.extend([*sequence.prints.place[:-2, 2], sequence.prints.place[-2:, 2].mean()])
    rises = np.abs(np.diff(heights))
    sag = np.pad(SAG * np.minimum(rises[1:], rises[:-1]), 1) if len(rises) else 0.0
    return np.interp(along, marks, np.subtract(heights, sag))
