"""Footstep planning: every footprint along a track, and when each foot lifts and lands.

Footprints are spaced by distance, and timed by when the pelvis comes near them. So any track is followed,
however it speeds up, waits or turns. Times are fractional frames.
"""

from dataclasses import dataclass

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...model.abilities import STANCE_BACK, STANCE_TOE_OUT, STANCE_WIDTH
from ...model.modes import LEAPS, Mode
from ...model.track import Phase, Track
from ...skeleton.body import GRAVITY, Body
from ...skeleton.joints import HIPS, SIDES
from ..sources.cycles.gait_blend import GaitBlend
from ..sources.cycles.stride import WALKING_DUTY
from ..style.traits import Trait
from .footholds import PER_STEP, cheapest_chain, obstacle_cost
from .footprints import Footprints, fit_soles
from .ground import Ground
from .sequences import StepSequence, gait_phase, pelvis_level

# How many steps a stretch of track takes, and which foot starts.
TURN_PER_STEP = np.radians(50)
"""Radians of turning on the spot that take one step."""
MIN_CADENCE = 0.02
"""Steps a second under which a body is standing."""
MIN_MOVE = 0.06
"""In steps: a shorter move leaves the feet where they are."""
MIN_PAUSE = 0.35
"""Seconds. A shorter halt is walked through without closing the feet."""
ROUND_UP = 0.15
"""In steps: added before rounding their number, as short steps look better than long ones."""
TURN_IN_PLACE = np.radians(10)
"""Radians by which a task may turn the body over feet that stay."""
TURN_LEAD = 0.3 * TURN_PER_STEP
"""Radians of turn in the first step, from which the inner foot sets off."""
SIDE_STEP_LEAD = 0.05
"""In legs to the side for each step, from which the foot on that side sets off."""

# Where the prints go.
TURN_OPENING = 0.35
"""The share of a step's turn by which the toes point further out."""
BRACING, MOST_BRACED = 0.45, 0.1
"""In legs: a print's offset against each g of acceleration, as outside a bend; and the most."""
NARROWEST_TRACK = 0.6
"""In foot widths: the least distance of a print from the middle line."""
WIDE_HIPS, WIDE_HIPS_SHARE = 0.12, 0.4
"""A standing half-width, in legs, and the share of any excess over it that widens the walk too."""
POOR_FOOTHOLD = 0.2
"""The cost of a print from which footholds are searched for instead of evenly spaced."""
OBSTACLE_MARGIN = 0.5
"""Seconds round a step-over in which prints keep clear of its obstacle."""
STAND_NUDGES = np.linspace(-0.16, 0.16, 17)
"""In legs: the moves forwards and backwards that a standing foot tries."""
GOOD_STAND_COST, GOOD_STAND_HEIGHT = 0.01, 0.01
"""The cost, and the metres off the track's level, within which a stand needs no nudge."""
NUDGE_COST, OFF_LEVEL_COST = 3, 3
"""The cost for each metre that a standing foot is nudged, and for each leg that it is off the level."""

# When the feet lift and land.
SWING = 0.44
"""Seconds for the swing of a leg one metre long, when the pace does not set it."""
MAX_SWING = 2.0
"""In such natural swing times."""
LUNGE_STEPS = (1.25, 1.7)
"""In natural steps: the range of length over which a step becomes a lunge."""
LUNGING_DUTY = 0.51
"""The duty factor after a lunge: the trailing foot leaves at once, or the pelvis would sink."""
MAX_RUNNING_STANCE = 1.05
"""In legs: the furthest that a runner's pelvis travels over a planted foot."""
LAST_LIFT = 0.15
"""In steps before the end of the track: the latest that the closing foot is due to lift."""
CLOSING_DOUBLE_SUPPORT = 0.04
"""Seconds that both feet are down, at least, before it does."""
LEAP_MARGIN = 0.25
"""Seconds at each end of a leap in which the feet may still be stepping."""
SCRIPT_MARGIN = 0.1
"""The same at each end of a task's own trajectory."""
NEVER = 1e9
"""In frames: how long before the shot the first print is landed on, and after it the last is left."""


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


@dataclass(frozen=True)
class StrideEntry:
    """On `frame` of a walk, the pelvis has gone `steps`, from 0 to 2, since it passed the left foot."""

    frame: int
    steps: float


def plan_footsteps(
    track: Track,
    gait: GaitBlend,
    body: Body,
    ground: Ground,
    fps: float,
    lead: Ints,
    entry: StrideEntry | None,
) -> Footsteps:
    """Both feet's footprints and timing along a track. Foot `lead` (frames,) sets off, bar in a turn."""
    planner = _FootstepPlanner(track, gait, body, ground, fps)
    sequences = [
        planner.walk(start, end, int(lead[start]), entry if entry and start < entry.frame < end else None)
        for start, end in planner.moving_stretches()
    ]
    sequences += [
        planner.transfer(phase.start, phase.end) for phase in track.phases if phase.manner.mode in LEAPS
    ]
    sequences += [
        planner.transfer(phase.start, phase.end) for phase in track.phases if _moves_by_script(phase, track)
    ]
    sequences.sort(key=lambda sequence: sequence.land[0])
    first = planner.stand(0)
    feet = [_schedule_of(side, first, sequences) for side in (0, 1)]
    level = pelvis_level(track, first, sequences, fps)
    return Footsteps((feet[0], feet[1]), gait_phase(sequences, len(track), fps), level)


def _moves_by_script(phase: Phase, track: Track) -> bool:
    """Whether a task's own trajectory ends in another stand than it starts from.

    One that only settles into its facing does not, and its layer may be counting on the feet to stay.
    """
    ends = [phase.start, min(phase.end, len(track) - 1)]
    moves = np.ptp(track.position[ends], axis=0).max() > 1e-6
    turns = abs(rot.wrapped(np.diff(track.facing[ends])[0])) > TURN_IN_PLACE
    return phase.manner.script > 0 and bool(moves or turns)


class _FootstepPlanner:
    """Plans each stretch of one track.

    Attributes:
        progress: (frames - 1,), the steps' worth of travel and turning from each frame to the next.
        swing: The natural swing time, in frames.
        sideways: (frames,), whether it is taking side steps.
    """

    def __init__(self, track: Track, gait: GaitBlend, body: Body, ground: Ground, fps: float) -> None:
        self.track, self.gait, self.body, self.ground, self.fps = track, gait, body, ground, fps
        self.leaping, self.scripted = track.in_modes(LEAPS), track.scripted
        carried = self.leaping | self.scripted
        travel = rot.norm(np.diff(track.position[:, :2], axis=0)) / ((gait.step[1:] + gait.step[:-1]) / 2)
        turning = np.abs(np.diff(track.facing)) / TURN_PER_STEP
        self.progress = np.cbrt(travel**3 + turning**3) * ~(carried[1:] | carried[:-1])
        self.swing = SWING * np.sqrt(body.leg_length) * fps
        self.sideways = np.abs(gait.drift) > SIDE_STEP_LEAD * body.leg_length

    def moving_stretches(self) -> list[tuple[int, int]]:
        """The first and last frame of each walk or turn that is long enough to need a step."""
        moving = self.progress * self.fps > MIN_CADENCE
        for start, end in curves.runs(~moving):
            if start and end - start < MIN_PAUSE * self.fps:
                moving[start:end] = end < len(moving) and not self.scripted[start:end].any()
        return [
            (start, end) for start, end in curves.runs(moving) if self.progress[start:end].sum() > MIN_MOVE
        ]

    def stand(self, frame: int) -> Footprints:
        """Both feet side by side, each moved a little along itself if that gives it a better hold."""
        plain = self._best_stand(frame, np.zeros(1))
        off_level = np.abs(plain.place[:, 2] - self.track.position[frame, 2])
        if plain.cost.max() < GOOD_STAND_COST and off_level.max() < GOOD_STAND_HEIGHT:
            return plain
        return self._best_stand(frame, STAND_NUDGES * self.body.leg_length)

    def _best_stand(self, frame: int, nudges: Floats) -> Footprints:
        """The cheapest print for each foot, among those `nudges` metres ahead of its place in a stand."""
        body, facing = self.body, self.track.facing[frame]
        local = body.offsets[HIPS, None] * [0, STANCE_WIDTH, 0]
        local = (
            local
            + np.outer(SIDES * self.gait.traits[frame, Trait.STANDING_WIDTH] * body.leg_length, rot.Y)[
                :, None
            ]
        )
        local = local + np.outer(nudges - STANCE_BACK * body.leg_length, rot.X)
        places = self.track.position[frame] + rot.rotate(rot.about(rot.Z, facing), local)
        yaw = np.repeat(facing + SIDES * STANCE_TOE_OUT, len(nudges))
        tried = fit_soles(self.ground, body, places.reshape(-1, 3), yaw)
        off_level = np.abs(tried.place[:, 2] - self.track.position[frame, 2])
        cost = (tried.cost + OFF_LEVEL_COST * off_level / body.leg_length).reshape(2, -1)
        cost += NUDGE_COST * np.abs(nudges)
        return tried[cost.argmin(1) + np.array([0, len(nudges)])]

    def transfer(self, start: int, end: int) -> StepSequence:
        """A change of stand with no steps, for a leap or a task's layer, which moves the feet itself."""
        middle = np.full(2, (start + end) / 2)
        passed = np.array([start, end - 1.0])
        return StepSequence(np.arange(2), self.stand(end - 1), middle - 1, middle, passed)

    def walk(self, start: int, end: int, lead: int, entry: StrideEntry | None) -> StepSequence:
        """The steps between two stands: evenly spaced in progress, or on the cheapest footholds.

        Sideways, the opening foot is the first to set off and the first to step into the stand. If the other
        got there before it, the two would meet.
        """
        frames = np.arange(start, end + 1.0)
        progress = np.append(0, np.cumsum(self.progress[start:end] + 1e-9))
        turn = np.interp(1.0, progress, self.track.facing[start : end + 1]) - self.track.facing[start]
        first, last = map(self._opening_foot, np.interp([1.0, progress[-1] - 1], progress, frames))
        if first is None:
            first = int(turn < 0) if abs(turn) > TURN_LEAD else lead
        origin, earlier = 0.0, np.zeros(0)
        if entry:
            origin, first = progress[entry.frame - start] - entry.steps % 1, 1 - int(entry.steps)
            earlier = np.arange(origin, 0.5, -1)[::-1]

        def laid_out(later: Floats) -> tuple[Floats, Ints, Footprints]:
            marks = np.append(earlier, later)
            sides = (first - len(earlier) + np.arange(len(marks) + 1)) % 2
            return marks, sides, prints_at(marks[:-1], sides[:-2])

        def prints_at(marks: Floats, sides: Ints) -> Footprints:
            before, at, after = (np.interp(marks + shift, progress, frames) for shift in (-0.5, 0, 0.5))
            return self._prints(
                at, sides, np.diff(curves.sample(self.track.facing, [before, after]), axis=0)[0]
            )

        count = max(1, round(progress[-1] - origin + ROUND_UP))
        if last is not None and (first + count - 1) % 2 != last:
            count += 1
        marks, sides, prints = laid_out(np.linspace(origin, progress[-1], count + 1)[1:])
        if prints.cost.max(initial=0) > POOR_FOOTHOLD or self.track.in_modes([Mode.STAIRS])[start:end].any():
            tried = np.linspace(origin, progress[-1], max(2, round((progress[-1] - origin) * PER_STEP) + 1))
            left, right = (prints_at(tried, np.full(len(tried), side)) for side in (0, 1))
            sideways = self.sideways[np.interp(tried, progress, frames).astype(int)]
            chain = cheapest_chain((left, right), first, last, sideways, self.body)
            marks, sides, prints = laid_out(tried[chain])
        prints = Footprints.joined([prints, self.stand(end)[sides[-2:]]])
        lift, land = self._timing(np.append(0, marks), progress, frames)
        passed = np.interp(np.append(marks, marks[-1]), progress, frames)
        return StepSequence(sides, prints, lift, land, passed)

    def _opening_foot(self, frame: float) -> int | None:
        """The foot on the side that the body is stepping towards, or None if it is not going sideways."""
        return int(self.gait.drift[int(frame)] < 0) if self.sideways[int(frame)] else None

    def _prints(self, at: Floats, sides: Ints, turn: Floats) -> Footprints:
        """Footprints beside the track. In a turn the inner foot opens early, so that toes never turn in.

        Sideways, each foot keeps half a step further to its own side: one opens, and the other closes up.
        """
        track, gait, body = self.track, self.gait, self.body
        sign = SIDES[sides]
        facing = curves.sample(track.facing, at) + TURN_OPENING * sign * np.abs(turn)
        standing = STANCE_WIDTH * abs(body.offsets[HIPS[0], 1])
        extra = WIDE_HIPS_SHARE * max(0.0, standing - WIDE_HIPS * body.leg_length)
        narrowest = NARROWEST_TRACK * body.foot_width + extra
        traits = curves.sample(gait.traits, at)
        walking = np.maximum((gait.figure("width", at) + traits[:, Trait.WIDTH]) * body.leg_length, narrowest)
        slow = np.maximum(curves.sample(gait.resting, at), np.minimum(np.abs(turn) / TURN_PER_STEP, 1))
        aside = sign * (
            curves.mix(walking, np.maximum(walking, standing), slow)
            + np.abs(curves.sample(gait.drift, at)) / 2
        )
        places = curves.sample(track.position, at) + rot.rotate(
            rot.about(rot.Z, facing), np.outer(aside, rot.Y)
        )
        braced = BRACING / GRAVITY * curves.sample(gait.acceleration * (1 - gait.resting[:, None]), at)
        places -= body.leg_length * braced / np.maximum(rot.norm(braced) / MOST_BRACED, 1)[:, None]
        toe_out = gait.figure("toe_out", at) + np.radians(traits[:, Trait.TOE_OUT])
        prints = fit_soles(self.ground, body, places, facing + sign * toe_out)
        for phase in track.phases:
            if phase.manner.mode is Mode.STEP_OVER and phase.manner.obstacle:
                margin = OBSTACLE_MARGIN * self.fps
                near = np.flatnonzero((at > phase.start - margin) & (at < phase.end + margin))
                if len(near):
                    prints.cost[near] += obstacle_cost(phase.manner.obstacle, prints[near], body)
        return prints

    def _timing(self, marks: Floats, progress: Floats, frames: Floats) -> tuple[Floats, Floats]:
        """The frames on which each swing starts and ends, from the gait's duty factor and lead.

        `marks` is the progress at which the pelvis passes each print, and `progress` that on `frames`.
        """
        count = np.arange(len(marks), dtype=float)

        def when(steps: Floats) -> Floats:
            return np.interp(np.interp(steps, count, marks), progress, frames)

        at = when(count)
        duty, lead = self.gait.figure("duty", at), self.gait.lead(at)
        stretched = curves.ramp(np.diff(marks, append=marks[-1]), *LUNGE_STEPS)
        duty = curves.mix(duty, np.minimum(duty, LUNGING_DUTY), stretched)
        covered = 2 * duty * curves.sample(self.gait.step, at) / self.body.leg_length
        shortened = np.where(duty < WALKING_DUTY, np.minimum(1, MAX_RUNNING_STANCE / covered), 1)
        arrive, leave = count - lead * shortened, count + (2 * duty - lead) * shortened
        land, lift = when(arrive[1:]), when(np.minimum(leave[:-1], count[-1] - LAST_LIFT))
        lift[-1] = max(lift[-1], land[-1] + CLOSING_DOUBLE_SUPPORT * self.fps)
        lift, land = np.append(land[0] - self.swing, lift), np.append(land, lift[-1] + self.swing)
        excess = np.maximum(land - lift - MAX_SWING * self.swing, 0)
        lift, land = lift + excess / 2, land - excess / 2
        earliest, latest = 1.0, len(self.track) - 2.0
        for carried, seconds in ((self.leaping, LEAP_MARGIN), (self.scripted, SCRIPT_MARGIN)):
            held, margin = np.flatnonzero(carried).astype(float), seconds * self.fps
            earliest = max(earliest, held[held < frames[0]].max(initial=-np.inf) - margin)
            latest = min(latest, held[held > frames[-1]].min(initial=np.inf) + margin)
        return np.clip(lift, earliest, latest - 2), np.clip(land, earliest + 2, latest)


def _schedule_of(side: int, first: Footprints, sequences: list[StepSequence]) -> FootSchedule:
    """One foot's share of the sequences, after its print in the `first` stand."""
    own = [np.flatnonzero(sequence.sides == side) for sequence in sequences]
    prints = Footprints.joined(
        [first[side : side + 1], *(b.prints[i] for b, i in zip(sequences, own, strict=True))]
    )
    lift = np.concatenate([*(b.lift[i] for b, i in zip(sequences, own, strict=True)), [NEVER]])
    land = np.concatenate([[-NEVER], *(b.land[i] for b, i in zip(sequences, own, strict=True))])
    lift = np.maximum(lift, land + 1)
    land[1:] = np.maximum(land[1:], lift[:-1] + 1)
    return FootSchedule(prints, land, lift)
