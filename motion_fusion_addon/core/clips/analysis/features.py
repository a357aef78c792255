"""Per-frame features of a recording, for recognition: strides, flight, hand positions and standing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Bools, Floats
from ...math.curves import longest, runs, smooth, velocity
from ...skeleton.edits import facing, size_of
from ...skeleton.joints import ANKLES, SHOULDERS, WRISTS, Joint
from ...skeleton.motion import Motion
from .contacts import is_falling
from .strides import StrideSpan, find_strides, with_whole_stride

STOOPED = 0.85
"""The share of its height under which the head is ducked."""
TWISTED = np.radians(60)
"""rad between pelvis and chest, from which the body is not simply standing."""
TILTED = np.radians(25)
"""rad from level, from which a sole is not flat."""
HAND = 0.3
"""The length of a hand, in arm lengths."""
GESTURE_SECONDS = 0.7
"""s for which a pose has to be held to count as a gesture."""
RAISED_HAND, LOWERED_HAND = -0.2, -0.5
"""In arm lengths above the shoulder: a wrist is raised above the first, and lowered below the second."""
SHAKE_AHEAD, SHAKE_HEIGHT, SHAKE_LEAD = 0.33, -0.25, 0.2
"""In arm lengths: a shaking wrist's least reach, its greatest height, and its least lead over the other."""
HOLD_AHEAD = 0.25
"""In arm lengths: the least reach of both wrists in carrying."""
FALLING_SHARE = 0.5
"""The least share of a flight in which the pelvis falls freely."""
STANDING_SPEED, FEET_SMOOTHING = 0.25, 0.08
"""The highest m/s of a standing adult's ankles, after a filter with this sigma in seconds."""


@dataclass(frozen=True, eq=False)
class Features:
    """Lazily computed features of a recording that is upright, in metres, and has its root motion."""

    motion: Motion
    contacts: Bools

    @cached_property
    def steps(self) -> Motion:
        """The motion that `strides` index: the recording, looped if it holds only one stride."""
        return with_whole_stride(self.motion)

    @cached_property
    def strides(self) -> list[StrideSpan]:
        return find_strides(self.steps)

    @cached_property
    def flight(self) -> tuple[int, int]:
        """The start and end (exclusive) of the longest ballistic flight."""
        airborne, falling = ~self.contacts.any(1), is_falling(self.motion)
        for start, end in runs(airborne):
            airborne[start:end] = falling[start:end].mean() >= FALLING_SHARE
        return longest(airborne)

    @cached_property
    def hands(self) -> Floats:
        """(frames, 2, 3), each wrist from its shoulder, in arm lengths, with +X the way the body faces."""
        joints = self.motion.positions()
        reach = (joints[:, WRISTS] - joints[:, SHOULDERS]) / self.motion.body.arm_length
        return rot.rotate(rot.about(rot.Z, -facing(self.motion))[:, None], reach)

    @cached_property
    def fingers(self) -> Floats:
        """The same for the fingertips of a flat hand."""
        hands = rot.multiply(
            rot.about(rot.Z, -facing(self.motion))[:, None], self.motion.rotations[:, WRISTS]
        )
        return self.hands + HAND * rot.rotate(hands, -rot.Z)

    @cached_property
    def flat(self) -> Bools:
        """(frames, 2), whether each sole faces the floor. Those of someone who hangs or lies do not."""
        return rot.rotate(self.motion.rotations[:, ANKLES], rot.Z)[..., 2] > np.cos(TILTED)

    @cached_property
    def waving(self) -> Bools:
        """(frames,), whether one hand alone is up."""
        return (self.hands[..., 2].max(1) > RAISED_HAND) & (self.hands[..., 2].min(1) < LOWERED_HAND)

    @cached_property
    def shaking(self) -> Bools:
        """(frames,), whether the right hand alone is held out."""
        left, right = self.hands[:, 0], self.hands[:, 1]
        return (
            (right[:, 0] > SHAKE_AHEAD)
            & (right[:, 2] < SHAKE_HEIGHT)
            & (left[:, 0] < right[:, 0] - SHAKE_LEAD)
        )

    @cached_property
    def holding(self) -> Bools:
        """(frames,), whether both hands are held in front."""
        return ((self.hands[..., 0] > HOLD_AHEAD) & (self.hands[..., 2] < RAISED_HAND)).all(1)

    @cached_property
    def standing(self) -> Bools:
        """(frames,), whether the body is upright, is not twisted round, and stays where it is."""
        motion = self.motion
        feet = smooth(motion.positions()[:, ANKLES], FEET_SMOOTHING * motion.fps)
        still = rot.norm(velocity(feet, motion.fps)).max(1) < STANDING_SPEED * np.sqrt(size_of(motion))
        across = rot.rotate(motion.rotations[:, [Joint.PELVIS, Joint.UPPER_CHEST]], rot.Y)
        return (
            still & (head_height(motion) > STOOPED) & (rot.dot(across[:, 0], across[:, 1]) > np.cos(TWISTED))
        )

    def lasts(self, mask: Bools, seconds: float = GESTURE_SECONDS) -> bool:
        """Whether a mask holds for so long without a break."""
        start, end = longest(mask)
        return end - start >= seconds * self.motion.fps


def head_height(motion: Motion) -> Floats:
    """(frames,), of the head above the lower ankle, as a share of that in the reference pose."""
    joints, rest = motion.positions()[..., 2], motion.body.rest[:, 2]
    return (joints[:, Joint.HEAD] - joints[:, ANKLES].min(1)) / (rest[Joint.HEAD] - rest[ANKLES].min())
