"""Clips made by code, so that every mode works with nothing downloaded."""

from collections.abc import Callable
from functools import cache

from ...model.clip import Clip
from ...model.modes import Mode
from ...skeleton.body import Body
from ...skeleton.mannequin import mannequin_body
from . import actions, terrain
from .idle import idle
from .run import run
from .walk import walk

MAKERS: dict[Mode, Callable[[Body], Clip]] = {
    Mode.IDLE: idle,
    Mode.WALK: walk,
    Mode.RUN: run,
    Mode.STOOP: terrain.stoop,
    Mode.STAIRS: terrain.stairs,
    Mode.STEP_OVER: terrain.step_over,
    Mode.JUMP: actions.jump,
    Mode.DROP: actions.drop,
    Mode.CLIMB: actions.climb,
    Mode.HANDSHAKE: actions.handshake,
    Mode.WAVE: actions.wave,
}


@cache
def starter_clip(mode: Mode) -> Clip:
    """The clip for a mode in `MAKERS`, on the mannequin."""
    return MAKERS[mode](mannequin_body())
