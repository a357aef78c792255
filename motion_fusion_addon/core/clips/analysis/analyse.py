"""The stages of clip analysis: from a recording in any unit and orientation to a clip for the solver."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Bools
from ...model.clip import Clip, Cycle
from ...model.modes import GAITS, LEAPS, Mode
from ...skeleton.edits import closed, cut, moved, turned
from ...skeleton.joints import ANKLES
from ...skeleton.motion import Motion
from ..formats.recording import UNKNOWN_FPS
from ..overrides import Overrides
from . import space
from .contacts import find_contacts
from .cycles import make_cycle
from .features import Features
from .recognition import likely_mode, mode_range, typical_stride
from .strides import passings
from .trimming import usable_range

UNAIDED = Overrides()
"""No overrides: every setting is found by analysis."""
STEPPED = GAITS | {Mode.STEP_OVER}
"""The modes whose clips need a cycle."""
LEAST_DRIFT = 0.01
"""m. A floor that rises or falls by less over the whole recording is not reported as drifting."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """A clip, and how it was made.

    Attributes:
        whole: The recording without its calibration frames, not yet cut down to the clip's mode.
        used: Every setting as it was given or found. Its mode is None if the recording looks like none.
    """

    clip: Clip
    whole: Clip
    used: Overrides


def analyse(recorded: Motion, name: str, given: Overrides = UNAIDED) -> Analysis:
    """Make a clip, finding each setting that is not `given`. One of no known mode becomes an idle, uncut."""
    given.check(name)
    motion, used = _usable(recorded, name, given)
    features = Features(motion, find_contacts(motion, given.contact_speed))
    mode = given.mode or likely_mode(features, name)
    cycle = _cycle(features, mode, name)
    whole, found = _placed(name, None, motion, features.contacts, given)
    clip = whole
    if mode:
        start, end = (0, len(motion)) if given.frames else mode_range(features, mode)
        clip, found = _placed(name, mode, cut(motion, slice(start, end)), features.contacts[start:end], given)
        first = used.frames[0] if used.frames else 1
        used = replace(used, frames=(first + start, first + end - 1))
    used = replace(used, mode=mode, heading=found.heading, floor=found.floor, drift=found.drift)
    return Analysis(replace(clip, cycle=cycle), whole, used)


def _usable(recorded: Motion, name: str, given: Overrides) -> tuple[Motion, Overrides]:
    """The usable frames in metres with Z up, with root motion restored if they are in place."""
    fps = given.fps or recorded.fps
    if fps == UNKNOWN_FPS:
        raise MotionFusionError(f"Clip {name!r} has no frame rate in its file. Give its fps.")
    Overrides(fps=fps).check(name)
    if given.frames and given.frames[1] > len(recorded):
        raise MotionFusionError(
            f"Clip {name!r} has {len(recorded)} frames, so it can't use frames {given.frames[0]} to "
            f"{given.frames[1]}. Give a range inside it."
        )
    unit, up = given.unit or space.find_unit(recorded), given.up or space.find_up(recorded)
    motion = space.upright(replace(recorded, fps=fps), unit, up)
    start, end = (given.frames[0] - 1, given.frames[1]) if given.frames else usable_range(motion)
    motion = cut(motion, slice(start, end))
    in_place = space.is_in_place(motion) if given.in_place is None else given.in_place
    used = replace(given, frames=(start + 1, end), fps=fps, unit=unit, up=up, in_place=in_place)
    return space.travelling(motion) if in_place else motion, used


def _cycle(features: Features, mode: Mode | None, name: str) -> Cycle | None:
    """The gait cycle of a mode that has one. Refuses a gait with no usable stride."""
    if features.strides and mode in STEPPED | {Mode.CARRY}:
        return make_cycle(features.steps, typical_stride(features, mode), may_fly=mode is Mode.RUN)
    if mode in STEPPED:
        count = len(passings(features.motion))
        cause = "has no steps in it" if count < 2 else "takes no steps forward at a steady pace"
        raise MotionFusionError(
            f"Clip {name!r} has the mode {mode}, but it {cause}. Check its mode, frames and fps."
        )
    return None


def _placed(
    name: str, mode: Mode | None, motion: Motion, contacts: Bools, given: Overrides
) -> tuple[Clip, Overrides]:
    """A clip on the floor at the origin, setting off along +X; and the heading, floor and drift used."""
    floor, drift = space.find_floor(motion, contacts)
    floor = floor if given.floor is None else given.floor
    has_drift = bool(np.ptp(drift) > LEAST_DRIFT) if given.drift is None else given.drift
    by_travel = mode is None or mode in STEPPED | LEAPS | {Mode.CARRY}
    heading = space.find_heading(motion, by_travel=by_travel)
    degrees = np.degrees(rot.wrapped(heading)) if given.heading is None else given.heading
    origin = motion.positions()[:, ANKLES].mean((0, 1)) if mode is Mode.IDLE else motion.root[0]
    motion = moved(motion, -origin * [1, 1, 0] - np.outer(floor + drift * (given.drift is not False), rot.Z))
    motion = turned(motion, rot.about(rot.Z, -np.radians(degrees)))
    if mode is Mode.IDLE and len(motion) > 2:
        motion, contacts = closed(motion), contacts[:-1]
    found = Overrides(heading=float(degrees), floor=floor, drift=has_drift)
    return Clip(name, mode or Mode.IDLE, motion, contacts), found
