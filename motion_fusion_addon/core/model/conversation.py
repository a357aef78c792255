"""A talk once it has been scheduled: who takes part from when, and who speaks when. Frames are the shot's."""

import math
from dataclasses import dataclass

from ..math.arrays import Floats, Point
from .clip import Clip
from .segment import Segment

SEATED_LEAN = math.radians(11)
"""How far forward those sit who talk, so that their shoulders turn clear of the backrest."""


@dataclass(frozen=True)
class Turn:
    """One speaks from frame `start` up to but not including `end`, with a stress on each of `accents`."""

    speaker: str
    start: int
    end: int
    accents: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Talker:
    """One who takes part from frame `joins` on. `eyes` is (frames, 3), from the conversation's start."""

    name: str
    joins: int
    eyes: Floats


@dataclass(frozen=True, eq=False)
class Conversation:
    """From frame `start` up to but not including `end`. It is not `scripted` if state machines chose it."""

    label: str | None
    at: Point
    start: int
    end: int
    talkers: tuple[Talker, ...]
    turns: tuple[Turn, ...]
    scripted: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class TalkSegment(Segment):
    """The first of a character's segments in a conversation, which animates all of them.

    Attributes:
        clip: What its gestures are drawn from; None to generate them.
        bodies: (frames, n, 5) from the conversation's start: the base, the radius and the height of an
            upright cylinder for each other body that comes near.
    """

    conversation: Conversation
    clip: Clip | None
    bodies: Floats
