"""What a bone's name suggests. Names only tip the balance: structure and geometry decide.

Words that mean different joints on different rigs, such as "leg", "arm" and "shoulder", are left out.
"""

import re

from ...caches import memoised

_WORDS = {
    "hip": r"thigh|upleg|upperleg|femur",
    "knee": r"knee|shin|calf|lowerleg|loleg|tibia",
    "ankle": r"(?<!fore)foot|ankle",
    "ball": r"toe|ball",
    "shoulder": r"upperarm|uparm|shldr|humerus",
    "elbow": r"forearm|lowerarm|loarm|elbow|radius",
    "wrist": r"hand|wrist",
    "neck": r"neck",
    "spine": r"spine|chest",
    "head": r"(?<!fore)head",
}
# Checked first, since these come joined to the words above: "LeftHandThumb1", "ForeArmTwist".
_QUALIFIERS = {
    "marker": r"(?<!b)end$|nub|leaf|top",
    "twist": r"twist|roll",
    "thumb": r"thumb",
    "finger": r"finger|index|middle|pinky|little|handring",
    "extra": r"hair|skirt|cape|cloak|coat|wing|tail|cloth|weapon",
}


@memoised(4096)
def role_of(name: str) -> str:
    """The kind of joint that a name speaks of, such as "knee" or "twist"; empty if none."""
    letters = re.sub(r"[^a-z]", "", name.rpartition(":")[2].lower())
    return next((role for role, words in (_QUALIFIERS | _WORDS).items() if re.search(words, letters)), "")


def side_of(name: str) -> int:
    """1 if a name says left, -1 if it says right, else 0."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]", name.rpartition(":")[2])}
    return bool(words & {"l", "left"}) - bool(words & {"r", "right"})
