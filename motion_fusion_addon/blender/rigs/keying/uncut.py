"""Keys that are cut from the curves of a longer motion, which are kept for the next Fuse.

A change to one character often changes only the shot's length for the others, or where they glance.
"""

from typing import NamedTuple

from ....core import caches
from ....core.retargeting.applying.reuse import unchanged_bones
from ....core.skeleton.motion import Motion
from ..rig import Rig
from .actions import Contents, Curve, curves_of
from .channels import channels_of


class _Known(NamedTuple):
    target: str
    motion: Motion
    curves: list[Curve]


_known = caches.shared("uncut curves", size=64)
"""By object."""


def contents_cut_from(rig: Rig, target: str, motion: Motion, frames: range) -> Contents:
    """Unfitted keys for the start of a motion, on some scene frames.

    `target` is a digest of all that they depend on, other than the motion and the last frame.
    """
    old = _known.get(rig.obj.session_uid)
    if old and old.target == target:
        curves = _revised(old, rig, motion, frames.start)
    else:
        curves = curves_of(channels_of(rig, motion, frames.start, 0.0, None))
    _known.put(rig.obj.session_uid, _Known(target, motion, curves))
    return Contents.of([Curve(group, path, keys.until(frames[-1])) for group, path, keys in curves])


def _revised(old: _Known, rig: Rig, motion: Motion, first_frame: int) -> list[Curve]:
    """The curves of another motion. Bones that move as before keep theirs."""
    if old.motion is motion:
        return old.curves
    skipped = unchanged_bones(rig.controls, old.motion, motion)
    bones = {name: bone for bone, name in enumerate(rig.armature.names)}
    kept = [curve for curve in old.curves if bones[curve.group] in skipped]
    new = curves_of(channels_of(rig, motion, first_frame, 0.0, None, skipped))
    return sorted(kept + new, key=lambda curve: bones[curve.group])
