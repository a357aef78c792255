"""Mannequins as rigs of unit size, worked out from their own figures.

Mannequins of different heights differ by Blender's rounding. Each is measured as the stock one of its
build, so a crowd takes a few measurements, and they are the same whichever is read first.
"""

from dataclasses import replace
from itertools import islice

import numpy as np

from ....core.caches import memoised
from ....core.math import rotations as rot
from ....core.math.arrays import Floats
from ....core.retargeting.armature import Armature, Skin
from ....core.retargeting.humanoid import Humanoid, fit
from ....core.retargeting.mapping.anatomy import readings
from ....core.retargeting.mapping.bone_map import BoneMap, map_bones
from ....core.skeleton.joints import Joint
from ....core.skeleton.mannequin.appearance import Cut
from ....core.skeleton.mannequin.bones import BONES, INDEX
from ....core.skeleton.mannequin.figure import mannequin_skin
from ....core.skeleton.mannequin.people import bulkiest, envelope, person_skin
from ...mannequin.skeleton import ROOT, posed_points, rest_bones, rest_points
from .binding import Weights
from .fingerprints import Fingerprint, weights_checksum

SAME_SHAPE = 2e-5
"""Of a rig's size."""


def as_stock(
    armature: Armature, idle: frozenset[str], prints: list[Fingerprint], cut: Cut | None
) -> Humanoid | None:
    """The measured mannequin, if a rig is that but for rounding. `idle` bones deform nothing.

    With no `cut`, that is the released one.
    """
    if idle != {ROOT} or set(armature.names) != {ROOT, *INDEX} or len(prints) != 1 or prints[0].extras:
        return None
    (own,), (stock, size) = prints, _bones(armature.names, cut.build if cut else None)
    points, weights = _expected(cut)
    if (own.groups, own.weights, own.points.shape) != (tuple(INDEX), weights, points.shape):
        return None
    axes = (rot.unit(each.rest[:, :3, 0]) for each in (armature, stock))
    gaps = (
        armature.parents - stock.parents,
        armature.heads - stock.heads,
        armature.ends - stock.ends,
        np.subtract(*axes),
        own.points - points / size,
    )
    if not max(np.abs(gap).max() for gap in gaps) < SAME_SHAPE:
        return None
    return _person(armature.names, bulkiest(cut)) if cut else _released(armature.names)


@memoised(32)
def _bones(names: tuple[str, ...], build: str | None) -> tuple[Armature, float]:
    """In the given order and at unit size, and their size at a height of 1."""
    bones = rest_bones(build)
    heads, tails, rolls = np.array([bones[name] for name in names]).swapaxes(0, 1)
    size, along = float(rot.norm(np.ptp(heads, axis=0))), rot.unit(tails - heads)
    across = rot.unit(np.cross(along, rolls))
    rest = np.tile(np.eye(4), (len(names), 1, 1))
    rest[:, :3] = np.stack([across, along, np.cross(across, along), heads], axis=-1) / size
    parents = [-1 if name == ROOT else names.index(BONES[INDEX[name]].parent or ROOT) for name in names]
    return Armature("Mannequin", names, np.array(parents), rest, tails / size), size


@memoised(1024)
def _expected(cut: Cut | None) -> tuple[Floats, int]:
    """The points of an unedited mesh at a height of 1, and the checksum of its weights."""
    skin = person_skin(cut) if cut else mannequin_skin()
    point, group = np.divmod(np.flatnonzero(skin.weights > 0), len(INDEX))
    stored = iter(zip(group.tolist(), skin.weights[point, group].astype(np.float32).tolist(), strict=True))
    checksum = weights_checksum(islice(stored, count) for count in np.bincount(point).tolist())
    return posed_points(skin, cut.build) if cut else rest_points(), checksum


@memoised(4)
def _released(names: tuple[str, ...]) -> Humanoid:
    points = _expected(None)[0]
    return fit(map_bones(readings(_skinned(names, None, points, mannequin_skin().weights, len(points)))))


@memoised(64)
def _person(names: tuple[str, ...], cut: Cut) -> Humanoid:
    skin, own = envelope(cut)
    armature = _skinned(names, cut.build, posed_points(skin, cut.build), skin.weights, own)
    return fit(BoneMap(armature, np.array([names.index(bone.name) for bone in BONES[: len(Joint)]]), {}))


def _skinned(names: tuple[str, ...], build: str | None, points: Floats, table: Floats, own: int) -> Armature:
    """Points after the first `own` count as props do: among the extremes, but not in the girths."""
    armature, size = _bones(names, build)
    point, group = np.divmod(np.flatnonzero(table > 0), len(INDEX))
    bone = np.array([names.index(name) for name in INDEX])[group]
    weights = Weights.summed(len(table), point, bone, table[point, group])
    return replace(
        armature, skin=Skin(points / size, weights.bones, weights.values, np.arange(len(table)) >= own)
    )
