"""Find a rig's eye bones. Nothing in the tree of bones tells them from the rest of a face, so names do."""

import re
from itertools import compress

import numpy as np

from ..caches import memoised
from ..math import rotations as rot
from ..skeleton.joints import SIDES, Joint
from .armature import Armature
from .humanoid import Humanoid

_EYE = re.compile(r"(eye(ball)?|auge|oeil|ojo|目|眼)(l|r|left|right|joint|jnt|bone|bind|def)*$")
"""The letters of a name end so, and thus not in "lid", "brow" or "target"."""
OFF_MIDDLE = 0.002
"""Of the height: a bone that is nearer to the middle of the face is neither eye."""


def possible_eyes(humanoid: Humanoid, whole: Armature) -> list[list[int]]:
    """For each side, the bones of the `whole` rig that hang from the head and are named as eyes.

    Those that move skin come first, and then those with the shortest names.
    """
    body, head = humanoid.armature, humanoid.mapping.name_of(Joint.HEAD)
    if head not in whole.names or not (eyes := _named_as_eyes(whole.names)):
        return [[], []]
    below = np.flatnonzero(whole.below[whole.names.index(head)]).tolist()
    joined = set(compress(body.names, humanoid.owners == Joint.HEAD))
    below += [bone for bone, name in enumerate(whole.names) if name in joined and bone not in below]
    named = [bone for bone in below if bone in eyes]
    skinned = set(compress(body.names, body.skinned))
    named.sort(key=lambda bone: (whole.names[bone] not in skinned, len(whole.names[bone])))
    left = rot.rotate(rot.inverse(humanoid.alignment[Joint.HEAD]), rot.Y)
    aside = (whole.heads[named] - humanoid.joints[Joint.HEAD]) @ left / humanoid.body.height
    return [list(compress(named, sign * aside > OFF_MIDDLE)) for sign in SIDES]


@memoised(32)
def _named_as_eyes(names: tuple[str, ...]) -> set[int]:
    return {bone for bone, name in enumerate(names) if _EYE.search(re.sub(r"[\W\d_]", "", name.lower()))}
