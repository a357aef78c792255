"""The stock mannequin as a rig of unit size, worked out from its own figures.

Mannequins of different heights differ by Blender's rounding. Each is measured as this one, so a crowd
of them takes one measurement, and it is the same whichever is read first.
"""

from itertools import islice

import numpy as np

from ....core.caches import memoised
from ....core.math import rotations as rot
from ....core.retargeting.armature import Armature, Skin
from ....core.skeleton.mannequin.bones import BONES, INDEX
from ....core.skeleton.mannequin.figure import mannequin_skin
from ...mannequin import ROOT, rest_bones, rest_points
from .binding import Weights
from .fingerprints import Fingerprint, weights_checksum

SAME_SHAPE = 2e-5
"""Of a rig's size."""


def as_stock(armature: Armature, idle: frozenset[str], prints: list[Fingerprint]) -> Armature | None:
    """The stock mannequin with its skin, if a rig is that but for rounding. `idle` bones deform nothing."""
    if idle != {ROOT} or set(armature.names) != {ROOT, *INDEX} or len(prints) != 1 or prints[0].extras:
        return None
    (own,), (stock, skin, weights) = prints, _stock(armature.names)
    if (own.groups, own.weights, own.points.shape) != (tuple(INDEX), weights, skin.points.shape):
        return None
    axes = (rot.unit(each.rest[:, :3, 0]) for each in (armature, stock))
    gaps = (
        armature.parents - stock.parents,
        armature.heads - stock.heads,
        armature.ends - stock.ends,
        np.subtract(*axes),
        own.points - skin.points,
    )
    return stock if max(np.abs(gap).max() for gap in gaps) < SAME_SHAPE else None


@memoised(4)
def _stock(names: tuple[str, ...]) -> tuple[Armature, Skin, int]:
    """With its bones in the given order; its skin; and the checksum of its weights."""
    bones = rest_bones()
    heads, tails, rolls = np.array([bones[name] for name in names]).swapaxes(0, 1)
    size, along = float(rot.norm(np.ptp(heads, axis=0))), rot.unit(tails - heads)
    across = rot.unit(np.cross(along, rolls))
    rest = np.tile(np.eye(4), (len(names), 1, 1))
    rest[:, :3] = np.stack([across, along, np.cross(across, along), heads], axis=-1) / size
    parents = [-1 if name == ROOT else names.index(BONES[INDEX[name]].parent or ROOT) for name in names]

    table = mannequin_skin().weights
    point, group = np.nonzero(table)
    bone = np.array([names.index(name) for name in INDEX])[group]
    weights = Weights.summed(len(table), point, bone, table[point, group])
    skin = Skin(rest_points() / size, weights.bones, weights.values, np.zeros(len(table), bool))
    stored = iter(zip(group.tolist(), table[point, group].astype(np.float32).tolist(), strict=True))
    checksum = weights_checksum(islice(stored, count) for count in np.count_nonzero(table, axis=1).tolist())
    return Armature("Mannequin", names, np.array(parents), rest, tails / size, skin), skin, checksum
