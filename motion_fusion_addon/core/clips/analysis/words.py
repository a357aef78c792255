"""Hints at a clip's mode from the words of its name. They break ties, and never overrule the motion."""

import re

from ...model.modes import Mode

WORDS = {
    Mode.IDLE: r"idle|\bstand|\bwait",
    Mode.WALK: r"walk",
    Mode.RUN: r"\brun|jog|sprint",
    Mode.STOOP: r"stoop|crouch|sneak|duck",
    Mode.STEP_OVER: r"step.?over",
    Mode.STAIRS: r"stair",
    Mode.CLIMB: r"climb",
    Mode.DROP: r"drop|jump.*down",
    Mode.JUMP: r"jump|leap|\bhop",
    Mode.HANDSHAKE: r"hand.?shak|shak.*hand",
    Mode.WAVE: r"wav(e|ing)",
    Mode.CARRY: r"carry",
}
OTHER_TRAVEL = r"\b(straf|side.?step|swim|crawl|skip|danc(e|ing)\b)"
"""Ways of moving that no mode stands for."""
OTHER_POSES = (
    r"\b(hang(ing)?|sit(ting)?|seated|lie|lying|laying|sleep(ing)?|kneel(ing)?|fall(ing)?|knock(ing)?|"
    r"fight(ing)?|combat|melee|boxing|attack(ing)?|punch(ing)?|aim(ing)?|pistol|rifle|sword|spell)\b"
)
"""What someone who stays in one place may be doing, other than idling or greeting."""
GESTURES = r"\b(gest|listen|talk|convers|shrug|nod(ding)?\b|phon(e|ing)\b)"
"""What makes a calm stand part of a conversation."""
LOADS = r"carry|\b(box|crate|suitcase|tray)\b"
"""What keeps the hands busy on the way."""


def named_modes(name: str) -> set[Mode]:
    """The modes that a name speaks of."""
    return {mode for mode, words in WORDS.items() if re.search(words, _spaced(name))}


def names_other_travel(name: str) -> bool:
    """Whether a name speaks of a way of moving that is no mode."""
    return bool(re.search(OTHER_TRAVEL, _spaced(name)))


def names_other_pose(name: str) -> bool:
    """Whether a name speaks of something done on the spot that is no mode."""
    return bool(re.search(OTHER_POSES, _spaced(name)))


def names_gesture(name: str) -> bool:
    """Whether a name speaks of talking or listening."""
    return bool(re.search(GESTURES, _spaced(name)))


def names_load(name: str) -> bool:
    """Whether a name speaks of something that is carried."""
    return bool(re.search(LOADS, _spaced(name)))


def _spaced(name: str) -> str:
    """In lower case, with a space between words however they were joined."""
    return re.sub(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
