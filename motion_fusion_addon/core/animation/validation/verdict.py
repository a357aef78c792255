"""Validation: hold a solved motion's measurements to their limits, and word each breach as a problem."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from ...geometry.surface import Surface
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...model.modes import Mode
from ...model.report import Problem
from ...model.shot import Character
from ...model.track import Track
from ...skeleton.edits import cut
from ...skeleton.joints import NAMES, joint_label
from ...skeleton.motion import Motion
from ..ik.gaze import gaze_miss
from ..ik.pins import FADE, frame_span, pin_miss
from ..targets import path_of
from .measures import feet_on_ground, leg_crossing, penetration_depths

MAX_SKATE = 0.03
"""m/s, the mean slip of the supporting sole."""
MAX_PENETRATION = 0.025
"""Metres of skin inside the set."""
AIRBORNE = 0.04
"""Metres under the middle of both soles from which a body is in the air. They may rest on an edge."""
MAX_AIRBORNE = 1.0
"""Seconds."""
MAX_CROSSING = 0.1
"""In legs: how far an ankle may be past the other, on the wrong side."""
MAX_SPIN = 1500.0
"""Degrees a second, of any part of the body."""
PIN_TOLERANCE, LOOK_TOLERANCE = 0.01, np.radians(5)
"""Metres and radians by which a pin and a look may miss."""

# Which frames are tested for penetration.
NEAR_WALL, NEAR_CEILING = 1.4, 1.08
"""Room beside the track, in body radii, and above it, in heights, under which the set is within reach."""
MATCHED_NEAR_WALL = 2.0
"""The same beside matched motion, which sways and swings as widely as its performer did."""
STEEP_CLIMB = 0.5
"""m/s up or down from which the ground is."""
STILL = 1e-4
"""Metres a frame under which a body is standing."""
STAND_INTERVAL = 10
"""A stand is tested once in so many frames."""
RISK_SMOOTHING, RISK_THRESHOLD = 0.1, 0.12
"""The flags are widened by a Gaussian of this sigma, in seconds, and kept where above this share."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """A motion's mean skate in m/s, its penetration (frames,) in metres, and all that is over a limit."""

    skate: float
    depths: Floats
    problems: tuple[Problem, ...]

    @property
    def penetration(self) -> float:
        """The deepest."""
        return float(self.depths.max())


def validate(
    motion: Motion,
    character: Character,
    track: Track,
    surface: Surface,
    risky: Bools,
    shown: int | None = None,
) -> Verdict:
    """Measure skate, penetration and crossed legs, and check every pin and look. `risky` is from `at_risk`.

    Only our own keys count: not the animator's before them, nor frames from `shown` on.
    """
    if shown is not None:
        motion, track, risky = cut(motion, slice(shown + 1)), track.resized(shown + 1), risky[: shown + 1]
    name, joints, scripted = character.name, motion.positions(), track.scripted
    ours = np.arange(len(motion)) >= max((timed.segment.given for timed in track.timeline), default=0)
    slip, height = feet_on_ground(motion, joints, surface)
    depths = np.maximum(-height, penetration_depths(motion, joints, surface, risky & ours)) * ours
    problems = list(_missed_targets(motion, character))
    groups = [np.isfinite(slip) & ours & frames for frames in (~track.in_modes([Mode.IDLE]), scripted)]
    skate, counted = max(
        ((float(slip[each].mean()) if each.any() else 0.0, each) for each in groups), key=itemgetter(0)
    )
    if skate > MAX_SKATE:
        frame = int(np.where(counted, slip, 0).argmax())
        problems.append(Problem(f"{name}'s feet slip by {100 * skate:.1f} cm/s on average", name, frame))
    if depths.max() > MAX_PENETRATION:
        problems.append(
            Problem(f"{name} cuts {100 * depths.max():.1f} cm into the set", name, int(depths.argmax()))
        )
    crossed = leg_crossing(joints, track.facing, motion.body) * ~scripted
    if crossed.max() > MAX_CROSSING * motion.body.leg_length:
        problems.append(
            Problem(f"{name}'s legs cross by {100 * crossed.max():.0f} cm", name, int(crossed.argmax()))
        )
    problems += _pops(motion, name, ours)
    for start, end in curves.runs((height > AIRBORNE) & ~scripted & ~track.seated):
        if end - start > MAX_AIRBORNE * motion.fps and not character.pins:
            message = f"{name} has no ground under either foot for {(end - start) / motion.fps:.1f} s"
            problems.append(Problem(message, name, start))
    return Verdict(skate, depths, tuple(problems))


def at_risk(track: Track, character: Character, fps: float) -> Bools:
    """(frames,), the broad phase of collision tests: whether more than a sole could reach the set."""
    body, every = character.body, np.arange(len(track))
    reach = (MATCHED_NEAR_WALL if character.packs else NEAR_WALL) * body.radius
    near = (track.room.min(1) < reach) | (track.headroom < NEAR_CEILING * body.height)
    near |= np.abs(np.gradient(track.position[:, 2])) * fps > STEEP_CLIMB
    moves = rot.norm(np.gradient(track.position, axis=0)) + np.abs(np.gradient(track.facing)) * body.radius
    near &= (moves > STILL) | (every % STAND_INTERVAL == 0)
    near |= ~track.in_modes([Mode.IDLE, Mode.WALK, Mode.RUN, Mode.HANDSHAKE]) | track.scripted
    near |= track.seated & (every % STAND_INTERVAL == 0)
    for timed in (timed for timed in track.timeline if not timed.task.holds):
        near[timed.start : timed.end] = True
    for pin in character.pins:
        near[frame_span(pin.start - FADE, pin.end + FADE, len(track), fps)] = True
    return curves.smooth(near.astype(float), RISK_SMOOTHING * fps) > RISK_THRESHOLD


def _pops(motion: Motion, name: str, ours: Bools) -> Iterator[Problem]:
    """A problem for the fastest turn of any joint on the frames `ours`, if it is over `MAX_SPIN`."""
    turned = np.where(ours[1:, None], np.abs(rot.dot(motion.rotations[1:], motion.rotations[:-1])), 1)
    frame, joint = divmod(int(turned.argmin()), len(NAMES))
    rate = 2 * np.degrees(np.arccos(min(turned[frame, joint], 1))) * motion.fps
    if rate > MAX_SPIN:
        what = f"{name}'s {joint_label(joint)} snaps round at {rate:,.0f}° a second"
        yield Problem(f"{what}. Try a lower speed, or another clip", name, frame + 1)


def _missed_targets(motion: Motion, character: Character) -> Iterator[Problem]:
    """A problem for each pin and required look that misses by more than its tolerance, at its worst frame."""
    name, frames = character.name, len(motion)

    def worst(miss: Floats, start: float, end: float) -> int:
        span = frame_span(start, end, frames, motion.fps)
        return span.start + int(miss[span].argmax()) if span.start < span.stop else -1

    for pin in character.pins:
        miss = pin_miss(pin, motion)
        if (frame := worst(miss, pin.start, pin.end)) >= 0 and miss[frame] > PIN_TOLERANCE:
            limb = pin.limb.replace("_", " ")
            advice = "Move the pin nearer, or add a wait beside it"
            yield Problem(
                f"{name}'s {limb} misses its pin by {100 * miss[frame]:.1f} cm. {advice}", name, frame
            )
    for look in (look for look in character.looks if look.required):
        angle, miss = gaze_miss(motion, path_of(look.target, frames))
        if (frame := worst(angle, look.start, look.end)) >= 0 and angle[frame] > LOOK_TOLERANCE:
            figures = f"{100 * miss[frame]:.0f} cm ({np.degrees(angle[frame]):.0f}°)"
            yield Problem(
                f"{name} can't turn far enough to look at the target, and misses by {figures}", name, frame
            )
