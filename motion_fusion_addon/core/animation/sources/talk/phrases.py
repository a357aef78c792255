"""Gesture phrases: the hands come up, make a few strokes, and go back. Generated, or cut from a recording."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ....errors import MotionFusionError
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....math.wandering import held, wander
from ....model.clip import Clip
from ....model.conversation import Turn
from ....skeleton.edits import sampled
from ....skeleton.fingers import Fingers
from ....skeleton.joints import ELBOWS, SHOULDERS, SIDES, WRISTS, Joint
from ...ik.hands import FOREARM_TWIST

ARMS = np.column_stack([SHOULDERS, ELBOWS, WRISTS])
"""(2, 3), the joints of each arm."""
SHAPES = {
    "chop": (2, 15, -16, 104, 20, 10, -10, -45),
    "open palm": (-4, 15, 14, 96, 62, 18, -6, -65),
    "spread": (-8, 17, 36, 94, 70, 24, -2, -90),
    "offer": (8, 12, -4, 80, 64, 14, -10, -55),
    "point made": (12, 17, -18, 124, 4, 14, -6, 20),
    "palm out": (0, 18, -4, 108, -48, 28, -4, -60),
    "gather": (8, 21, -30, 110, 42, -12, -4, -10),
    "aside": (-8, 15, 26, 72, 54, 18, -4, -45),
}
"""The poses that a hand strokes between. In degrees: the upper arm forwards, out, and turned outwards; the
elbow's bend; the palm turned up; the wrist bent back, and to the thumb. Last, the grip in hundredths."""
WIDEST = 1.2
"""The most that energy takes a shape further from their mean, as a factor."""
BEAT = np.array([3, 0, -3, 17, -5, 5, 11, 12])
"""What the lift before a stroke adds to a shape. The stroke takes away as much."""
BEAT_SIZES = (0.45, 1.0)
"""The range of the factor on that."""
DRIFT = np.array([2, 1.2, 4, 4, 8, 4, 3, 12])
"""The standard deviation of each number's wandering, which turns about once in `DRIFT_PERIOD` seconds."""
DRIFT_PERIOD = 0.5
LAGS = np.array([0, 0, 0.01, 0.02, 0.05, 0.07, 0.07, 0.09])
"""Seconds by which each number follows the upper arm."""
LIFT_BEFORE, LIFT_WIDTH, STROKE_WIDTH = 0.2, 0.1, 0.09
"""Seconds from the top of a lift to its stress, and the sigmas of the lift and of the stroke."""
SHAPE_CHANGE, NEW_SHAPE = 0.38, 0.6
"""Seconds from one shape to the next, and the share of the stresses on which there is a new one."""
SECOND_HAND = 0.07
"""Seconds by which the other hand follows the leading one."""
BOTH_HANDS, OTHER_HAND = 0.5, 0.12
"""The shares of the phrases that are made with both hands, and with the other hand alone."""
IDLE_HAND = 0.2
"""The share of a one-handed phrase that the other arm goes along with."""
PHRASES, RESTS, SHORTEST_PHRASE = (2.2, 4.2), (0.4, 1.4), 1.15
"""Seconds: the range of a phrase, that of the rest after it, and the least that one is cut to."""
RISE, FALL, AHEAD, AFTER = 0.55, 0.75, 0.15, 0.35
"""Seconds for the hands to come up and to go down, and by which they may be before and after the words."""
HANGING, RAISED = 0.15, 0.3
"""In arms above a hanging wrist: the heights between which a recorded hand comes to count as gesturing."""
RECORDED_LEAD = 0.2
"""Seconds, the sigma by which that is widened to take in the hand's way up and down."""


@dataclass(frozen=True, eq=False)
class Phrase:
    """Both arms from the shot's frame `first` on.

    Attributes:
        arms: (frames, 2, 3, 4), the rotations of each upper arm, forearm and hand, relative to the chest.
        weight: (frames, 2), how far each arm goes from its rest to those.
        grip, fingers: As in a `Motion`.
    """

    first: int
    arms: Floats
    weight: Floats
    grip: Floats
    fingers: Fingers | None = None

    @property
    def frames(self) -> slice:
        return slice(self.first, self.first + len(self.weight))


def phrase_spans(turn: Turn, within: slice, random: np.random.Generator, fps: float) -> Iterator[slice]:
    """The frames of the phrases of a turn, with rests between them."""
    start = max(turn.start - round(AHEAD * fps), within.start)
    last = min(turn.end + round(AFTER * fps), within.stop)
    while last - start >= SHORTEST_PHRASE * fps:
        end = start + round(random.uniform(*PHRASES) * fps)
        end = last if last - end < SHORTEST_PHRASE * fps else end
        yield slice(start, end)
        start = end + round(random.uniform(*RESTS) * fps)


def beats(times: Floats, accents: Floats, sizes: Floats) -> Floats:
    """At some times, a lift to 1 before each stress and a stroke to -1 on it, each times its size."""
    since = times[..., None] - accents
    lift, stroke = ((since + LIFT_BEFORE) / LIFT_WIDTH) ** 2, (since / STROKE_WIDTH) ** 2
    return (np.exp(-lift / 2) - np.exp(-stroke / 2)) @ sizes


def generated_phrases(
    frames: slice, turn: Turn, leading: int, size: float, random: np.random.Generator, fps: float
) -> list[Phrase]:
    """A phrase with its strokes on the turn's stresses; then the same for the other hand, if it has one."""
    times = np.arange(frames.stop - frames.start) / fps
    accents = (np.array(turn.accents) - frames.start) / fps
    accents = accents[(accents > RISE / 2) & (accents < times[-1] - FALL / 2)]
    changes = accents[(random.random(len(accents)) < NEW_SHAPE) & (accents > RISE + SHAPE_CHANGE / 2)]
    table = np.array(list(SHAPES.values()), float)
    shapes = table[np.cumsum(random.integers(1, len(table), len(changes) + 1)) % len(table)]
    shapes = curves.mix(np.broadcast_to(table.mean(0), shapes.shape), shapes, min(size, WIDEST))
    starts, sizes = np.append(-1.0, changes - SHAPE_CHANGE), size * random.uniform(*BEAT_SIZES, len(accents))
    drift, hands = (
        wander(random, times, DRIFT_PERIOD, 2 * len(DRIFT)).reshape(-1, 2, len(DRIFT)),
        random.random(),
    )
    numbers, weight = np.zeros(drift.shape), np.zeros((len(times), 2))
    for side in (0, 1):
        late = SECOND_HAND * (side != leading)
        own = times[:, None] - late - LAGS
        posed = [held(own[:, at], starts, shapes[:, at], SHAPE_CHANGE) for at in range(len(LAGS))]
        numbers[:, side] = np.transpose(posed) + BEAT * beats(own, accents, sizes) + DRIFT * drift[:, side]
        weight[:, side] = curves.ramp(times, late, late + RISE) * curves.ramp(times[::-1], late, late + FALL)
    phrase = Phrase(frames.start, _arms(np.radians(numbers)), weight, (numbers[..., -1] / 100).clip(-1, 1))
    if hands < BOTH_HANDS:
        return [phrase]
    first = 1 - leading if hands > 1 - OTHER_HAND else leading
    shares = (np.where(np.arange(2) == side, 1, IDLE_HAND) for side in (first, 1 - first))
    return [replace(phrase, weight=weight * share) for share in shares]


def _arms(angles: Floats) -> Floats:
    """`Phrase.arms` from the angles of `SHAPES`, (frames, 2, 8) in radians."""
    forwards, out, outwards, elbow, palm_up, back, thumbward, _ = np.moveaxis(angles, -1, 0)
    upper = rot.multiply(rot.about(rot.X, SIDES * out), rot.about(rot.Y, -forwards))
    upper = rot.multiply(upper, rot.about(rot.Z, SIDES * outwards))
    bent = rot.multiply(upper, rot.about(rot.Y, -elbow))
    forearm, hand = (rot.multiply(bent, rot.about(rot.Z, SIDES * palm_up * s)) for s in (FOREARM_TWIST, 1))
    wrist = rot.multiply(rot.about(rot.X, SIDES * back), rot.about(rot.Y, -thumbward))
    return np.stack([upper, forearm, rot.multiply(hand, wrist)], 2)


class RecordedGestures:
    """The stretches of a recording in which a hand is up."""

    def __init__(self, clip: Clip, who: str, fps: float) -> None:
        source = clip.motion
        motion = sampled(source, np.arange(0, len(source) - 0.5, source.fps / fps))
        back, joints = rot.inverse(motion.rotations[:, [Joint.UPPER_CHEST]]), motion.positions()
        heights = rot.rotate(back, joints[:, WRISTS] - joints[:, SHOULDERS])[..., 2] / motion.body.arm_length
        up = curves.envelope(curves.ramp(heights + 1, HANGING, RAISED), RECORDED_LEAD * fps)
        arms = rot.multiply(back[:, None], motion.rotations[:, ARMS])
        grip = np.zeros(up.shape) if motion.grip is None else motion.grip
        self.whole, self.fps = Phrase(0, arms, up, grip, motion.fingers), fps
        self.starts = [
            start for start, end in curves.runs(up.max(1) > 0.5) if end - start >= SHORTEST_PHRASE * fps
        ]
        self.starts += [
            start
            for start in range(0, len(up), round(PHRASES[0] * fps))
            if (rest := up[start : start + round(PHRASES[0] * fps)].max(1)).min() > 0.5
            and len(rest) >= SHORTEST_PHRASE * fps
        ]
        if not self.starts:
            raise MotionFusionError(
                f"{who} is to gesture as in '{clip.name}', in which no hand is raised for "
                f"{SHORTEST_PHRASE:g} s: choose another clip, or none."
            )

    def phrases(self, frames: slice, random: np.random.Generator) -> Iterator[Phrase]:
        """Each stretch in a random order, cut to some frames."""
        whole = self.whole
        for start in random.permutation(self.starts):
            rows = slice(start, start + frames.stop - frames.start)
            weight = whole.weight[rows]
            weight = weight * curves.fades(len(weight), RISE * self.fps, FALL * self.fps)[:, None]
            fingers = whole.fingers and whole.fingers[rows]
            yield Phrase(frames.start, whole.arms[rows], weight, whole.grip[rows], fingers)
