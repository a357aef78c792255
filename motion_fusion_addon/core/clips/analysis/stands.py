"""Tell an idle, a wave and a handshake from the many other things that people do on the spot."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...math.curves import runs, smooth, velocity
from ...model.modes import Mode
from ...skeleton.edits import size_of
from ...skeleton.joints import WRISTS, Joint
from .signs import GESTURE_SECONDS, STOOPED, Signs, head_height

CALM_PELVIS, CALM_HANDS = 0.16, 0.4
"""m/s, the most at which an idle adult's usually move. A dancer's or a boxer's are twice as fast."""
SPARE_HAND = 0.6
"""The same for the other hand of one who waves."""
WAVE_SWING, NAMED_WAVE_SWING, PUMP = 0.15, 0.06, 0.05
"""In arm lengths, the least by which a hand goes to and fro: sideways in a wave, upright in a handshake."""
WAVE_BEAT, PUMP_BEAT = 0.7, 0.4
"""The most seconds from one turn of the hand to the next."""
TURNS = 3
AT_THE_HEAD = 0.55
"""In arm lengths. A hand whose wrist is nearer the head than this touches it."""
HIGHEST_HANDSHAKE = -0.4
"""In arm lengths above the shoulder."""
LEAST_HANDSHAKE_SHARE = 0.1
"""Of a take. In a long talk, some gesture or other looks like one."""


def likely_stand(signs: Signs, named: set[Mode]) -> Mode | None:
    """The mode of a take that goes nowhere, if it shows one. Less evidence will do for one that is named."""
    if _shakes_hands(signs, Mode.HANDSHAKE in named):
        return Mode.HANDSHAKE
    if _waves(signs, Mode.WAVE in named):
        return Mode.WAVE
    return Mode.IDLE if _idles(signs, Mode.IDLE in named) else None


def liveliest(signs: Signs, mask: Bools) -> tuple[int, int]:
    """The run of a mask in which a hand moves furthest."""
    path = np.cumsum(rot.norm(velocity(signs.hands, 1.0)).max(1))
    start, end = max(runs(mask), key=lambda span: path[span[1] - 1] - path[span[0]], default=(0, 0))
    return int(start), int(end)


def _shakes_hands(signs: Signs, is_named: bool) -> bool:
    """Whether the right hand is held out at the waist, and pumps."""
    if is_named or not signs.lasts(signs.shaking):
        return signs.lasts(signs.shaking)
    motion, held = signs.motion, slice(*liveliest(signs, signs.shaking))
    return bool(
        held.stop - held.start > max(LEAST_HANDSHAKE_SHARE * len(motion), GESTURE_SECONDS * motion.fps)
        and np.median(signs.hands[held, 1, 2]) < HIGHEST_HANDSHAKE
        and head_height(motion)[held].min() > STOOPED
        and _swings(signs.fingers[held, 1, 2], PUMP, PUMP_BEAT, motion.fps)
    )


def _waves(signs: Signs, is_named: bool) -> bool:
    """Whether one hand is up, clear of the head, and swings from side to side over a body that is calm."""
    if not signs.lasts(signs.waving):
        return False
    motion, held = signs.motion, slice(*liveliest(signs, signs.waving))
    side, joints = int(signs.hands[held, :, 2].mean(0).argmax()), motion.positions()[held]
    from_head = np.median(rot.norm(joints[:, WRISTS[side]] - joints[:, Joint.HEAD])) / motion.body.arm_length
    if from_head < AT_THE_HEAD or head_height(motion)[held].min() < STOOPED:
        return False
    hand = signs.fingers[held, side]
    if is_named:
        return any(_swings(along, NAMED_WAVE_SWING, WAVE_BEAT, motion.fps) for along in hand.T)
    return bool(
        min(signs.standing.mean(), signs.standing[held].mean()) > 0.5
        and _usual_speed(signs, motion.root[held]) < CALM_PELVIS
        and _usual_speed(signs, joints[:, WRISTS[1 - side]]) < SPARE_HAND
        and _swings(hand[:, 1], WAVE_SWING, WAVE_BEAT, motion.fps)
    )


def _idles(signs: Signs, is_named: bool) -> bool:
    """Whether it stands calmly on its soles, with its arms down or, if named, folded or in use."""
    motion = signs.motion
    lower, higher = np.sort(signs.hands[..., 2], axis=1).T
    arms_down = (higher < -0.3) | ((higher < 0) & (lower < -0.6)) if is_named else higher < -0.6
    at_ease = signs.standing & arms_down & signs.flat.any(1)
    return bool(
        at_ease.mean() > 0.7
        and (is_named or arms_down.mean() > 0.9)
        and signs.lasts(at_ease, 0.8)
        and _usual_speed(signs, motion.root) < CALM_PELVIS
        and _usual_speed(signs, motion.positions()[:, WRISTS]) < CALM_HANDS
    )


def _usual_speed(signs: Signs, points: Floats) -> float:
    """The median speed of the fastest of (frames, ..., 3) points, in m/s on an adult."""
    fps = signs.motion.fps
    speeds = rot.norm(velocity(smooth(points, 0.04 * fps), fps))
    return float(np.median(speeds, axis=0).max() / size_of(signs.motion))


def _swings(values: Floats, reach: float, beat: float, fps: float) -> bool:
    """Whether a value turns back `TURNS` times running, by `reach` or more and within `beat` seconds."""
    from scipy.signal import find_peaks

    values = smooth(values, 0.015 * fps)
    turns = np.sort(np.concatenate([find_peaks(sign * values, prominence=reach)[0] for sign in (1, -1)]))
    return any(end - start >= TURNS - 1 for start, end in runs(np.diff(turns) < beat * fps))
