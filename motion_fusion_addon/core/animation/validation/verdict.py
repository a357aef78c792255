"""Validation: hold a solved motion's measurements to their limits, and word each breach as a problem."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from ...geometry.surface import Surface
from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Bools, Floats, Point, point_of
from ...model.modes import Mode
from ...model.report import Problem
from ...model.shot import Character
from ...model.track import Track
from ...skeleton.body import Body
from ...skeleton.edits import cut
from ...skeleton.joints import HIPS, NAMES, UPPER, Joint, joint_label
from ...skeleton.motion import Motion
from ..ik.gaze import gaze_miss
from ..ik.pins import FADE, pin_miss
from ..targets import path_of
from .measures import arms_in_body, feet_on_ground, leg_crossing, lurches, spins
from .penetration import frames_near, penetration_depths

MAX_SKATE = 0.03
"""m/s, the mean slip of the supporting sole."""
MAX_PENETRATION = 0.025
"""Metres of skin inside the set."""
SEAT_GIVE = 0.012
"""Metres taken off the cuts of a seated pelvis and thighs: bent hips draw the skin in from its samples."""
SNAG_MARGIN = 0.12
"""Metres by which another route keeps further from a cut."""
AIRBORNE = 0.04
"""Metres under the middle of both soles from which a body is in the air. They may rest on an edge."""
MAX_AIRBORNE = 1.0
"""Seconds."""
MAX_CROSSING = 0.1
"""In legs: how far an ankle may be past the other, on the wrong side."""
MAX_SPIN = 1500.0
"""Degrees a second, of any part of the body."""
MAX_LURCH = 20.0
"""m/s², of the whole body over the ground."""
MAX_ARM_IN_BODY = 0.04
"""In heights: how deep a forearm or a hand may be in the trunk or the head. It is then out of sight."""
ARM_INTERVAL = 0.2
"""Seconds between the frames on which that is measured."""
PIN_TOLERANCE, LOOK_TOLERANCE = 0.01, np.radians(5)
"""Metres and radians by which a pin and a look may miss."""

# On which frames the set is taken to be within reach, before there is a pose.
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
    """A motion's measures, and all that is over a limit.

    Attributes:
        skate: The mean, in m/s.
        depths, cuts: Metres of penetration: (frames,), and by the part of the body, (frames, 22).
        leg_depths: (frames,), the same of the legs alone.
        crossed: (frames,), metres by which the ankles are on the wrong sides of each other.
        missteps: The frames of the other problems that come of where and when the feet are set down.
        snags: As in a `Performance`.
    """

    skate: float
    depths: Floats
    cuts: Floats
    leg_depths: Floats
    crossed: Floats
    missteps: tuple[int, ...]
    snags: tuple[tuple[Point, float], ...]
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
    """Take every measure, and check every pin and look.

    Penetration is measured wherever the set is near, and on the `risky` frames against the floor as well.
    Only our own keys count: not the animator's before them, nor frames from `shown` on.
    """
    if shown is not None:
        motion, track, risky = cut(motion, slice(shown + 1)), track.resized(shown + 1), risky[: shown + 1]
    name, joints, scripted = character.name, motion.positions(), track.scripted
    ours = np.arange(len(motion)) >= max((timed.segment.given for timed in track.timeline), default=0)
    soles = motion.soles(joints)
    slip, height = feet_on_ground(soles, surface, motion.fps)
    near = risky | frames_near(motion, joints, soles[..., 2].min((1, 2)), surface)
    cuts = penetration_depths(motion, joints, surface, near & ours)
    cuts[track.seated, :] = np.maximum(
        cuts[track.seated] - SEAT_GIVE * np.isin(list(Joint), [Joint.PELVIS, *HIPS]), 0
    )
    leg_depths = np.maximum(-height, cuts[:, UPPER:].max(1)) * ours
    depths = np.maximum(leg_depths, cuts.max(1))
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
    missteps = [
        *_crossed_legs(crossed, motion.body, name),
        *_pops(motion, name, ours),
        *_lurch(motion, joints, name, ~curves.widened(~ours, 1)),
    ]
    problems += missteps
    problems += _arm_in_body(motion, joints, name, ours)
    for start, end in curves.runs((height > AIRBORNE) & ~scripted & ~track.seated):
        if end - start > MAX_AIRBORNE * motion.fps and not character.pins:
            message = f"{name} has no ground under either foot for {(end - start) / motion.fps:.1f} s"
            problems.append(Problem(message, name, start))
    frames, snags = tuple(each.frame or 0 for each in missteps), tuple(_snags(cuts, joints, track))
    return Verdict(skate, depths, cuts, leg_depths, crossed, frames, snags, tuple(problems))


def at_risk(track: Track, character: Character, fps: float) -> Bools:
    """(frames,), whether the track alone shows that more than a sole could reach the set."""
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
        near[curves.frame_span(pin.start - FADE, pin.end + FADE, len(track), fps)] = True
    return curves.smooth(near.astype(float), RISK_SMOOTHING * fps) > RISK_THRESHOLD


def _snags(cuts: Floats, joints: Floats, track: Track) -> Iterator[tuple[Point, float]]:
    """For each stretch that cuts too deep, a disc from under the part that is cut to past the track."""
    for start, end in curves.runs((cuts.max(1) > MAX_PENETRATION) & ~track.scripted & ~track.seated):
        row, part = divmod(int(cuts[start:end].argmax()), len(NAMES))
        stand = track.position[start + row]
        centre = np.append(joints[start + row, part, :2], stand[2])
        yield point_of(centre), float(rot.norm(centre - stand)) + SNAG_MARGIN


def _crossed_legs(crossed: Floats, body: Body, name: str) -> Iterator[Problem]:
    """A problem for the furthest that the ankles are `crossed` (frames,), if that is over `MAX_CROSSING`."""
    if crossed.max() > MAX_CROSSING * body.leg_length:
        yield Problem(f"{name}'s legs cross by {100 * crossed.max():.0f} cm", name, int(crossed.argmax()))


def _pops(motion: Motion, name: str, ours: Bools) -> Iterator[Problem]:
    """A problem for the fastest turn of any joint on the frames `ours`, if it is over `MAX_SPIN`."""
    rates = spins(motion) * ours[1:, None]
    frame, joint = divmod(int(rates.argmax()), len(NAMES))
    rate = rates[frame, joint]
    if rate > MAX_SPIN:
        what = f"{name}'s {joint_label(joint)} snaps round at {rate:,.0f}° a second"
        yield Problem(f"{what}. Try a lower speed, or another clip", name, frame + 1)


def _lurch(motion: Motion, joints: Floats, name: str, ours: Bools) -> Iterator[Problem]:
    """A problem for the body's sharpest change of speed on the frames `ours`, if it is over `MAX_LURCH`."""
    lurch = lurches(motion, joints) * ours
    if lurch.max() > MAX_LURCH:
        message = f"{name} lurches at {lurch.max():.0f} m/s². Try a lower speed, or another clip"
        yield Problem(message, name, int(lurch.argmax()))


def _arm_in_body(motion: Motion, joints: Floats, name: str, ours: Bools) -> Iterator[Problem]:
    """A problem for the deepest that an arm is in the body on the frames `ours`, if over the limit."""
    step = curves.frames_in(ARM_INTERVAL, motion.fps)
    sunk = arms_in_body(motion.body, joints[::step], motion.rotations[::step]) * ours[::step, None]
    row, side = divmod(int(sunk.argmax()), 2)
    if sunk[row, side] > MAX_ARM_IN_BODY * motion.body.height:
        what = f"{name}'s {('left', 'right')[side]} arm is {100 * sunk[row, side]:.0f} cm inside the body"
        yield Problem(f"{what}. Try another clip, or move what the hand reaches for", name, row * step)


def _missed_targets(motion: Motion, character: Character) -> Iterator[Problem]:
    """A problem for each pin and required look that misses by more than its tolerance, at its worst frame."""
    name, frames = character.name, len(motion)

    def worst(miss: Floats, start: float, end: float) -> int:
        span = curves.frame_span(start, end, frames, motion.fps)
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
