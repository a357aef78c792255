"""The locomotion and action modes that a character can be in."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import Protocol

import numpy as np

from ..math.arrays import Bools


class Mode(StrEnum):
    """A motion mode; its value is its name in shot files and reports."""

    IDLE = "idle"
    WALK = "walk"
    RUN = "run"
    STOOP = "stoop"
    STEP_OVER = "step_over"
    STAIRS = "stairs"
    CLIMB = "climb"
    DROP = "drop"
    JUMP = "jump"
    HANDSHAKE = "handshake"
    WAVE = "wave"
    CARRY = "carry"
    TALK = "talk"


GAITS = frozenset({Mode.WALK, Mode.RUN, Mode.STOOP, Mode.STAIRS})
"""Modes whose clip is a cycle of two steps."""

LEAPS = frozenset({Mode.CLIMB, Mode.DROP, Mode.JUMP})
"""Modes that take a fixed time, from a stand to a stand, and can't be interrupted."""


def mode_label(mode: str) -> str:
    """A mode's name as the interface spells it."""
    return mode.replace("_", " ").title()


class HasMode(Protocol):
    """Anything with a mode, such as a `State` or a `Manner`."""

    @property
    def mode(self) -> Mode: ...


def are_in(items: Iterable[HasMode], modes: Collection[Mode]) -> Bools:
    """For each item, whether it is in one of some modes."""
    return np.array([item.mode in modes for item in items])
