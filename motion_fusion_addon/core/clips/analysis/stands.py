"""Rule-based recognition of an idle, a wave and a handshake among recordings that stay on the spot."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...math.curves import runs, smooth, velocity
from ...model.modes import Mode
from ...skeleton.edits import size_of
from ...skeleton.joints import WRISTS, Joint
from .features import GESTURE_SECONDS, STOOPED, Features, head_height

CALM_PELVIS, CALM_HANDS = 0.16, 0.4
"""m/s. The highest median speeds of an idle adult's pelvis and hands. A dancer's are twice these."""
SPARE_HAND = 0.6
"""m/s. The same for the hand that does not wave."""
WAVE_SWING, NAMED_WAVE_SWING, PUMP = 0.15, 0.06, 0.05
"""In arm lengths, the least by which a hand goes to and fro: sideways in a wave, upright in a handshake."""
WAVE_BEAT, PUMP_BEAT = 0.7, 0.4
"""The most seconds from one turn of the hand to the next."""
TURNS = 3
"""The least reversals of the hand in a row that make a wave or a handshake."""
AT_THE_HEAD = 0.55
"""In arm lengths. A hand whose wrist is nearer the head than this touches it."""
HIGHEST_HANDSHAKE = -0.4
"""In arm lengths above the shoulder."""
LEAST_HANDSHAKE_SHARE = 0.1
"""Of the recording's length. In a long talk, some brief gesture or other looks like a handshake."""
LEAST_STANDING = 0.5
"""The share of an unnamed wave, and of its whole recording, that is spent standing."""
HANGING_HAND, LOW_HAND = -0.6, -0.3
"""In arm lengths above the shoulder: the highest wrist of a hanging arm, and of one in a named idle."""
IDLE_SHARE, ARMS_DOWN_SHARE = 0.7, 0.9
"""The least shares of an idle's frames that are at ease and, if it is unnamed, have both arms down."""
SHORTEST_IDLE = 0.8
"""s at ease without a break."""
SPEED_SMOOTHING, SWING_SMOOTHING = 0.04, 0.015
"""s. The sigmas of the filters before speeds are measured, and before reversals are counted."""


def likely_stand(features: Features, named: set[Mode]) -> Mode | None:
    """The mode of a recording that stays on the spot, or None. A mode in `named` needs less evidence."""
    if _shakes_hands(features, Mode.HANDSHAKE in named):
        return Mode.HANDSHAKE
    if _waves(features, Mode.WAVE in named):
        return Mode.WAVE
    return Mode.IDLE if _idles(features, Mode.IDLE in named) else None


def liveliest(features: Features, mask: Bools) -> tuple[int, int]:
    """The start and end (exclusive) of the run of a mask (frames,) in which a hand moves furthest."""
    path = np.cumsum(rot.norm(velocity(features.hands, 1.0)).max(1))
    start, end = max(runs(mask), key=lambda span: path[span[1] - 1] - path[span[0]], default=(0, 0))
    return int(start), int(end)


def _shakes_hands(features: Features, is_named: bool) -> bool:
    """Whether the right hand is held out at the waist, and pumps."""
    if is_named or not features.lasts(features.shaking):
        return features.lasts(features.shaking)
    motion, held = features.motion, slice(*liveliest(features, features.shaking))
    return bool(
        held.stop - held.start > max(LEAST_HANDSHAKE_SHARE * len(motion), GESTURE_SECONDS * motion.fps)
        and np.median(features.hands[held, 1, 2]) < HIGHEST_HANDSHAKE
        and head_height(motion)[held].min() > STOOPED
        and _swings(features.fingers[held, 1, 2], PUMP, PUMP_BEAT, motion.fps)
    )


def _waves(features: Features, is_named: bool) -> bool:
    """Whether one hand is up, clear of the head, and swings from side to side over a body that is calm."""
    if not features.lasts(features.waving):
        return False
    motion, held = features.motion, slice(*liveliest(features, features.waving))
    side, joints = int(features.hands[held, :, 2].mean(0).argmax()), motion.positions()[held]
    from_head = np.median(rot.norm(joints[:, WRISTS[side]] - joints[:, Joint.HEAD])) / motion.body.arm_length
    if from_head < AT_THE_HEAD or head_height(motion)[held].min() < STOOPED:
        return False
    hand = features.fingers[held, side]
    if is_named:
        return any(_swings(along, NAMED_WAVE_SWING, WAVE_BEAT, motion.fps) for along in hand.T)
    return bool(
        min(features.standing.mean(), features.standing[held].mean()) > LEAST_STANDING
        and _usual_speed(features, motion.root[held]) < CALM_PELVIS
        and _usual_speed(features, joints[:, WRISTS[1 - side]]) < SPARE_HAND
        and _swings(hand[:, 1], WAVE_SWING, WAVE_BEAT, motion.fps)
    )


def _idles(features: Features, is_named: bool) -> bool:
    """Whether it stands calmly on its soles, with its arms down or, if named, folded or in use."""
    motion = features.motion
    lower, higher = np.sort(features.hands[..., 2], axis=1).T
    arms_down = (
        (higher < LOW_HAND) | ((higher < 0) & (lower < HANGING_HAND)) if is_named else higher < HANGING_HAND
    )
    at_ease = features.standing & arms_down & features.flat.any(1)
    return bool(
        at_ease.mean() > IDLE_SHARE
        and (is_named or arms_down.mean() > ARMS_DOWN_SHARE)
        and features.lasts(at_ease, SHORTEST_IDLE)
        and _usual_speed(features, motion.root) < CALM_PELVIS
        and _usual_speed(features, motion.positions()[:, WRISTS]) < CALM_HANDS
    )


def _usual_speed(features: Features, points: Floats) -> float:
    """The median speed of the fastest of (frames, ..., 3) points, in m/s on an adult."""
    fps = features.motion.fps
    speeds = rot.norm(velocity(smooth(points, SPEED_SMOOTHING * fps), fps))
    return float(np.median(speeds, axis=0).max() / size_of(features.motion))


def _swings(values: Floats, reach: float, beat: float, fps: float) -> bool:
    """Whether a value turns back `TURNS` times running, by `reach` or more and within `beat` seconds."""
    from scipy.signal import find_peaks

    values = smooth(values, SWING_SMOOTHING * fps)
    turns = np.sort(np.concatenate([find_peaks(sign * values, prominence=reach)[0] for sign in (1, -1)]))
    return any(end - start >= TURNS - 1 for start, end in runs(np.diff(turns) < beat * fps))
