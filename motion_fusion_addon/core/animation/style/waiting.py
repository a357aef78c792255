"""What one who waits does unasked: it shifts its weight and its feet, and looks about."""

from dataclasses import dataclass

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...math.wandering import held, moments
from ...model.modes import Mode
from ...model.shot import Character
from ...model.style import ages_of
from ...model.track import Track
from ..feet.foot_shifts import FootShifts
from ..feet.paths import FootPaths
from ..ik.legs import leg_span
from ..pose import Pose
from .traits import Trait

SETTLING, READYING = 1.3, 1.1
"""Seconds in which a wait sets in after the last step, and in which it is given up before the next."""
BUSY_MARGIN = 0.5
"""Seconds round a task, a pin or a look that belong to it."""
CHILDS_HASTE = 0.6
"""The share by which a small child's time runs faster."""

WEIGHT_GAPS, WEIGHT_CHANGE = (3.0, 8.0), (2.1, 2.8)
"""Seconds between shifts of weight, and that each takes."""
BOTH_FEET = 0.2
"""The share of them that end on both feet."""
HIP_HIKE, HIP_SHIFT = 4.2, 0.043
"""With all the weight on one leg: the pelvis's list in degrees, and its shift that way in legs."""
STANDING_KNEE, LEG_TO_LEG = np.radians(7), 0.003
"""Radians of bend in the straighter knee; and in legs, the slack over which that passes to the other."""
POSTURES = {
    Trait.CHEST_TURN: (-9, 9),
    Trait.SLUMP: (-2, 4),
    Trait.LEFT_ELBOW: (-6, 14),
    Trait.RIGHT_ELBOW: (-10, 10),
    Trait.HEAD_TILT: (-3, 3),
}
"""The degrees between which each of these is chosen anew with every shift of weight."""
GLANCE_GAPS, GLANCE_CHANGE = (1.4, 5.0), (0.5, 1.0)
"""Seconds between glances, and that the head takes for the least and the furthest turn."""
GLANCE_TURNS = (0.0, 0.12, 0.3, 0.7, 0.88, 1.0), (-48, -24, -5, 5, 24, 48)
GLANCE_PITCHES = (0.0, 0.2, 0.85, 1.0), (-6, -1, 4, 18)
"""Quantiles, and the degrees to the left and down at each: most glances go nearly straight ahead."""
SHIFTING = 0.6
"""The share of the shifts onto one leg after which the free foot moves."""
SHIFT_DELAY = 0.2
"""Seconds after the weight has left it."""


@dataclass(frozen=True, eq=False)
class Waiting:
    """A character's time with nothing to do.

    Attributes:
        free: (frames,), whether it stands, with no task for its body.
        ease: (frames,), from 0 to 1, how far it has settled into a stand.
        weight: (frames,), from -1, on the right foot, to 1, on the left.
        traits: (frames, traits), those of its weight and its glances.
    """

    free: Bools
    ease: Floats
    weight: Floats
    traits: Floats
    shifts: FootShifts


def waiting_of(character: Character, track: Track, seed: int, fps: float) -> Waiting:
    """Its shifts and glances run through the whole shot, and show where it stands."""
    haste = 1 + CHILDS_HASTE * ages_of(character.age, character.body.height)[0]
    times = haste * np.arange(len(track)) / fps
    moved = rot.norm(np.gradient(track.position, axis=0)) + np.abs(np.gradient(track.facing))
    still = (moved < 1e-6) & track.in_modes([Mode.IDLE]) & ~track.scripted & ~track.seated
    free = still & ~busy_frames(character, track, fps)
    ease = eased_in(still, SETTLING * fps, READYING * fps)

    starts, draws = moments(character.random(seed, "weight"), times[-1], WEIGHT_GAPS, 6 + len(POSTURES))
    sides = np.cumsum(np.append(draws[0, 1] < 0.5, draws[1:, 0] > BOTH_FEET)) % 2
    loads = (1 - 2 * sides) * np.where(draws[:, 0] > BOTH_FEET, curves.mix(0.6, 1.0, draws[:, 0]), 0.1)
    changes = curves.mix(*WEIGHT_CHANGE, draws[:, 1])
    weight = ease * held(times, starts, loads, changes)
    shifts = FootShifts((starts + changes + SHIFT_DELAY) * fps / haste, 1 - sides, draws[:, 3:6])

    looking = free.copy()
    for look in character.looks:
        looking[curves.frame_span(look.start - BUSY_MARGIN, look.end + BUSY_MARGIN, len(track), fps)] = False
    glance = glances(character.random(seed, "glances"), times)
    traits = np.zeros((len(track), len(Trait)))
    low, high = np.transpose(list(POSTURES.values()))
    traits[:, list(POSTURES)] = ease[:, None] * held(
        times, starts, low + (high - low) * draws[:, 6:], changes
    )
    traits[:, Trait.HIP_HIKE] = HIP_HIKE * weight
    traits[:, [Trait.HEAD_TURN, Trait.HEAD_PITCH]] = (
        glance * eased_in(looking, SETTLING * fps, READYING * fps)[:, None]
    )
    return Waiting(free, ease, weight, traits, shifts[(draws[:, 0] > BOTH_FEET) & (draws[:, 2] < SHIFTING)])


def shift_weight(pose: Pose, feet: FootPaths, facing: Floats, waiting: Waiting) -> None:
    """Move the pelvis over the foot that has the weight, and to the height at which that leg is straight."""
    body = pose.body
    pose.root += (HIP_SHIFT * body.leg_length * waiting.weight)[:, None] * rot.ahead(facing + np.pi / 2)
    slack = leg_span(body, np.full(2, STANDING_KNEE)) - rot.norm(pose.hips() - feet.ankles(body))
    pose.root[:, 2] -= waiting.ease * curves.soft_max(
        -slack[:, 0], -slack[:, 1], LEG_TO_LEG * body.leg_length
    )


def busy_frames(character: Character, track: Track, fps: float) -> Bools:
    """(frames,), whether a task, a pin or a prop has a use for the body."""
    busy = np.full(len(track), character.carry is not None)
    spans = [(pin.start, pin.end) for pin in character.pins]
    spans += [
        (
            (since if timed.task.load else timed.start) / fps,
            (len(track) if timed.end is None else timed.end) / fps,
        )
        for since, timed in track.approaches
        if timed.act.acts or timed.task.load
    ]
    for start, end in spans:
        busy[curves.frame_span(start - BUSY_MARGIN, end + BUSY_MARGIN, len(track), fps)] = True
    return busy


def eased_in(flags: Bools, rise: float, fall: float) -> Floats:
    """(frames,), 0 outside each run of flags, and eased to 1 within it, except at the ends of the shot."""
    weight = np.zeros(len(flags))
    for start, end in curves.runs(flags):
        weight[start:end] = curves.fades(end - start, rise * (start > 0), fall * (end < len(flags)))
    return weight


def glances(random: np.random.Generator, times: Floats) -> Floats:
    """(frames, 2), the degrees by which the head is turned to the left, and down."""
    starts, draws = moments(random, times[-1], GLANCE_GAPS, 2)
    aims = np.column_stack([np.interp(draws[:, 0], *GLANCE_TURNS), np.interp(draws[:, 1], *GLANCE_PITCHES)])
    turns = rot.norm(np.diff(aims, axis=0, prepend=aims[:1])) / np.ptp(GLANCE_TURNS[1])
    return held(times, starts, aims, curves.mix(*GLANCE_CHANGE, turns))
