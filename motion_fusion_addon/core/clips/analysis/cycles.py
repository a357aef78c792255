"""Gait cycle extraction: one stride of a recording, made into a seamless and symmetric loop."""

from dataclasses import replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.curves import longest
from ...model.clip import Cycle
from ...skeleton.edits import closed, cut, facing, moved, size_of
from ...skeleton.joints import MIRRORED, SHOULDERS, UPPER, Joint, to_local, to_world
from ...skeleton.motion import Motion
from .contacts import sole_speeds
from .strides import StrideSpan

SAMPLES = 100
"""Poses in one cycle."""
HARMONICS = 9
"""The low-pass filter's cut-off, in harmonics of the cycle. Higher ones hold the capture's noise."""
SLOWEST_RUN = 0.55
"""As a share of the `pendulum_speed`. A slower cycle has no flight phase."""
DUTIES = (0.22, 0.8)
"""The range of the duty factor: the share of a cycle for which one foot is down."""
WALK_DUTIES = (0.54, 0.7)
"""The same for a walk."""
DRAG = 0.04
"""Metres by which an adult's toes may creep forward while they still count as planted."""
SURGE = 0.012
"""Metres by which an adult's pelvis runs ahead of its steady path, at most."""
WIDEST_SWING = np.radians(130)
"""rad. A joint whose rotations in one cycle lie further apart has a capture glitch."""
FASTEST_SWING = np.radians(1400)
"""rad/s. A sprinter's shoulder may swing wider than that, but not faster than this."""
MOST_LIMP = 0.1
"""In cycles: the most by which time is warped to make the right foot land at phase 0.5."""
FILTER_POWER = 8
"""The exponent in the low-pass filter's Butterworth-shaped gain."""
PELVIS_HARMONICS = 3
"""The pelvis's level motion keeps the harmonics below this one: a sway a stride, and a surge a step."""
STANCE_HEIGHT = 0.05
"""m on an adult. A foot in stance is at most this far above its height when slowest."""
STANCE_SPEED, STANCE_PERCENTILE = 0.5, 15
"""It is also slower than this share of the travel's speed, or than this percentile of its own."""
REACH_INSET = 0.02
"""In cycles: from a foot's furthest ahead to its landing, and from its lift to its furthest behind."""
MID_STANCE = 0.6
"""The share of the stance at which the toes are taken to be planted for certain."""


def make_cycle(motion: Motion, stride: StrideSpan, *, may_fly: bool) -> Cycle:
    """Straighten a stride, level it, close its seam and start it where the left foot lands.

    Unless it `may_fly` and is fast enough to, one foot or the other is down throughout.
    """
    steps = SAMPLES // 2 if stride.is_one_step else SAMPLES
    piece = _sampled(motion, np.linspace(stride.start, stride.end, steps + 1))
    piece = _straightened(_with_mirrored_step(piece) if stride.is_one_step else piece)
    travel = piece.root[-1] - piece.root[0]
    loop = _denoised(_without_glitches(closed(piece)))
    landings, duty = _stance_by_speed(loop, travel)
    is_fast = travel[0] * loop.fps / SAMPLES > SLOWEST_RUN * loop.body.pendulum_speed
    if duty < WALK_DUTIES[0] and not (may_fly and is_fast):
        landings, duty = _stance_by_reach(loop)
    phase = np.arange(SAMPLES) / SAMPLES
    limp = np.clip((landings[1] - landings[0]) % 1 - 0.5, -MOST_LIMP, MOST_LIMP)
    warp = limp * (1 - np.cos(2 * np.pi * phase)) / 2
    loop = _sampled(cut(loop, np.arange(3 * SAMPLES) % SAMPLES), SAMPLES * (landings[0] + phase + warp + 1))
    root = loop.root + np.outer(warp, travel)
    loop = _with_symmetric_pelvis(replace(loop, fps=piece.fps, root=root - root.mean(0) * [1, 1, 0]))
    lowest = loop.soles()[..., 2].min(-1) + (phase[:, None] - 0.5) * travel[2]
    cycle = Cycle(loop, float(travel[0]), _until_dragged(loop, travel[0], duty))
    return replace(cycle, motion=moved(loop, -np.median(lowest[cycle.contacts]) * rot.Z))


def _sampled(motion: Motion, frames: Floats) -> Motion:
    """The poses at fractional frames, on cubic splines."""
    from scipy.interpolate import CubicSpline

    near = np.arange(max(int(frames[0]) - 3, 0), min(int(frames[-1]) + 5, len(motion)))
    root = CubicSpline(near, motion.root[near])(frames)
    rotations = rot.unit(CubicSpline(near, rot.continuous(motion.rotations[near]))(frames))
    return Motion(motion.body, motion.fps * (len(frames) - 1) / (frames[-1] - frames[0]), root, rotations)


def _with_mirrored_step(step: Motion) -> Motion:
    """A whole stride from one step and its mirror image, with the gap between them spread over the step."""
    travel = step.root[-1] - step.root[0]
    back = rot.about(rot.Z, -np.arctan2(travel[1], travel[0]))
    root, poses = rot.rotate(back, step.root - step.root[0] * [1, 1, 0]), rot.multiply(back, step.rotations)
    local = to_local(poses)
    gap = rot.to_rotvec(rot.multiply(rot.inverse(local[-1]), local[0, MIRRORED] * rot.MIRROR))
    poses = to_world(rot.multiply(local, rot.from_rotvec(np.linspace(0, 1, len(poses))[:, None, None] * gap)))
    return replace(
        step,
        root=np.concatenate([root, root[1:] * [1, -1, 1] + root[-1] - root[0]]),
        rotations=np.concatenate([poses, poses[1:, MIRRORED] * rot.MIRROR]),
    )


def _straightened(piece: Motion) -> Motion:
    """The stride with its steady turn taken out, heading along +X."""
    heading = facing(piece)
    unturn = np.linspace(0, heading[0] - heading[-1], len(piece))
    steps = rot.rotate(rot.about(rot.Z, (unturn[1:] + unturn[:-1]) / 2), np.diff(piece.root, axis=0))
    bearing = np.arctan2(steps[:, 1].sum(), steps[:, 0].sum())
    steps = rot.rotate(rot.about(rot.Z, -bearing), steps)
    root = np.cumsum([piece.root[0] * rot.Z, *steps], axis=0)
    rotations = rot.multiply(rot.about(rot.Z, unturn - bearing)[:, None], piece.rotations)
    return replace(piece, root=root, rotations=rotations)


def _with_symmetric_pelvis(loop: Motion) -> Motion:
    """The loop with its pelvis averaged with its mirror image half a cycle on, so that it does not limp.

    It surges and sways smoothly, without the jolts of a performer who is braking or turning.
    """
    other = np.roll(np.arange(SAMPLES), SAMPLES // 2)
    rotations = loop.rotations.copy()
    rotations[:, Joint.PELVIS] = rot.slerp(rotations[:, 0], rotations[other, 0] * rot.MIRROR, 0.5)
    waves = np.fft.rfft(loop.root + loop.root[other] * [1, -1, 1], axis=0) / 2
    waves[PELVIS_HARMONICS:, :2] = 0
    root = np.fft.irfft(waves, SAMPLES, axis=0)
    root[:, 0] /= max(np.ptp(root[:, 0]) / (2 * SURGE * size_of(loop)), 1)
    return replace(loop, root=root, rotations=rotations)


def _without_glitches(loop: Motion) -> Motion:
    """The loop with each upper-body joint that swings further than in any gait held at its medoid."""
    local = to_local(loop.rotations)
    for joint in range(1, UPPER):
        apart = 2 * np.arccos(np.minimum(np.abs(local[:, joint] @ local[:, joint].T), 1))
        may_swing = joint in SHOULDERS and np.diagonal(apart, 1).max() * loop.fps < FASTEST_SWING
        if apart.max() > WIDEST_SWING and not may_swing:
            local[:, joint] = local[apart.sum(0).argmin(), joint]
    return replace(loop, rotations=to_world(local))


def _denoised(loop: Motion) -> Motion:
    """The loop low-pass filtered in the frequency domain, at `HARMONICS`."""
    gain = 1 / (1 + (np.arange(SAMPLES // 2 + 1) / HARMONICS) ** FILTER_POWER)

    def low_pass(values: Floats) -> Floats:
        return np.fft.irfft((np.fft.rfft(values, axis=0).T * gain).T, SAMPLES, axis=0)

    return replace(
        loop, root=low_pass(loop.root), rotations=rot.unit(low_pass(rot.continuous(loop.rotations)))
    )


def _stance_by_speed(loop: Motion, travel: Floats) -> tuple[Floats, float]:
    """Each foot's landing phase (2,) and the duty factor, from when the soles are slow and low."""
    frames = np.arange(3 * SAMPLES)
    walk = moved(cut(loop, frames % SAMPLES), np.outer(frames / SAMPLES, travel))
    pace = rot.norm(travel) * loop.fps / SAMPLES
    speeds = sole_speeds(walk)[SAMPLES // 2 : -SAMPLES // 2]
    height = walk.soles()[SAMPLES // 2 : -SAMPLES // 2, ..., 2].min(-1)
    reach = STANCE_HEIGHT * size_of(loop) + 2 * abs(travel[2])
    down = (speeds < np.maximum(STANCE_SPEED * pace, np.percentile(speeds, STANCE_PERCENTILE, axis=0))) & (
        height < np.take_along_axis(height, speeds.argmin(0)[None], 0) + reach
    )
    stances = np.array([longest(foot) for foot in down.T]) / SAMPLES
    return (stances[:, 0] + 0.5) % 1, float(np.clip(np.diff(stances).mean(), *DUTIES))


def _stance_by_reach(loop: Motion) -> tuple[Floats, float]:
    """The same for a walk whose feet slide: stance runs from a foot's furthest ahead to furthest behind."""
    ahead = loop.soles()[..., 0]
    landings, lifts = (
        ahead[:, :, 0].argmax(0) / SAMPLES + REACH_INSET,
        ahead[:, :, 2].argmin(0) / SAMPLES - REACH_INSET,
    )
    return landings % 1, float(np.clip(np.mean((lifts - landings) % 1), *WALK_DUTIES))


def _until_dragged(loop: Motion, stride_length: float, duty: float) -> float:
    """A walk's duty factor, without the end of a stance in which the toes are already dragged forward.

    Held on its print for that long, the foot would pull the pelvis down into a lunge.
    """
    tips = loop.soles()[:, :, 2, 0]
    ahead = (tips[:, 0] + np.roll(tips[:, 1], SAMPLES // 2)) / 2 + stride_length * np.arange(
        SAMPLES
    ) / SAMPLES
    held = np.flatnonzero(ahead < ahead[round(MID_STANCE * duty * SAMPLES)] + DRAG * size_of(loop))
    return float(min(duty, max(held[-1] / SAMPLES, WALK_DUTIES[0])))
