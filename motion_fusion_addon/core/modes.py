"""The ways in which a character can move."""

from enum import StrEnum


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


GAITS = frozenset({Mode.WALK, Mode.RUN, Mode.STOOP, Mode.STAIRS})
"""Modes whose clip is a cycle of two steps."""

LEAPS = frozenset({Mode.CLIMB, Mode.DROP, Mode.JUMP})
"""Modes that take a fixed time, from a stand to a stand, and can't be interrupted."""


def mode_label(mode: str) -> str:
    """A mode's name as the interface spells it."""
    return mode.replace("_", " ").title()
