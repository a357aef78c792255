"""Find a rig's eye bones. Nothing in the tree of bones tells them from the rest of a face, so names do."""

import re

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...skeleton.joints import SIDES
from ..armature import Armature

_EYE = re.compile(r"(eye(ball)?|auge|oeil|ojo|目|眼)(l|r|left|right|joint|jnt|bone|bind|def)*$")
"""The letters of a name end so, and thus not in "lid", "brow" or "target"."""
OFF_MIDDLE = 0.002
"""Of the height: a bone that is nearer to the middle of the face is neither eye."""


def find_eyes(armature: Armature, head: int, left: Floats, height: float) -> tuple[int, ...]:
    """The left eye and the right among the bones under the head, or none. `left` is the head's, at rest.

    Of several on a side, one that moves skin counts, and then the one with the shortest name.
    """
    below = np.flatnonzero(armature.below[head]) if head >= 0 else ()
    named = [int(bone) for bone in below if _EYE.search(_letters(armature.names[bone]))]
    named.sort(key=lambda bone: (not armature.skinned[bone], len(armature.names[bone])))
    aside = rot.dot(armature.heads[named] - armature.heads[head], left) / height
    sides = [np.flatnonzero(sign * aside > OFF_MIDDLE) for sign in SIDES]
    return tuple(named[side[0]] for side in sides) if all(map(len, sides)) else ()


def _letters(name: str) -> str:
    return re.sub(r"[\W\d_]", "", name.lower())
