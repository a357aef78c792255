"""Lofting: skinned tubes of quads, drawn through a table of cross-sections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ...math.arrays import Floats, Ints
from ...math.curves import ease
from .bones import BONES, INDEX, MIRROR, other_side


@dataclass(frozen=True, eq=False)
class LoftedSkin:
    """A mesh: points (n, 3), weights (n, bones), quads (m, 4) and each quad's material (m,)."""

    points: Floats
    weights: Floats
    quads: Ints
    materials: Ints


def oval(count: int, squareness: float = 2.0) -> Floats:
    """(count, 2), a superellipse of radius 1, anticlockwise from its first axis."""
    angles = np.arange(count) * 2 * np.pi / count
    circle = np.column_stack([np.cos(angles), np.sin(angles)]).round(12)
    return np.sign(circle) * np.abs(circle) ** (2 / squareness)


def smoothed(rows: ArrayLike) -> Floats:
    """A table with a row added in each gap, by one step of cubic B-spline subdivision."""
    coarse = np.array(rows, float)
    fine = np.repeat(coarse, 2, axis=0)[:-1]
    fine[1::2] = (coarse[1:] + coarse[:-1]) / 2
    fine[2:-1:2] = (coarse[:-2] + 6 * coarse[1:-1] + coarse[2:]) / 8
    return fine


def rings(rows: ArrayLike, outline: Floats) -> Floats:
    """(rows, outline, 3), level rings from rows of: z, centre x, centre y, radius x, radius y."""
    table = np.array(rows, float)[:, None, :]
    plan = table[..., 1:3] + table[..., 3:5] * outline
    return np.concatenate([plan, np.broadcast_to(table[..., :1], (*plan.shape[:2], 1))], axis=-1)


def bands(loops: Ints) -> Ints:
    """The quads between successive loops of indices. They face out where the loops ascend."""
    turned = np.roll(loops, -1, axis=1)
    return np.stack([loops[:-1], turned[:-1], turned[1:], loops[1:]], axis=-1).reshape(-1, 4)


def lid(loop: Ints) -> Ints:
    """A strip of quads that closes a loop of even length."""
    half = len(loop) // 2
    near, far = loop[:half], loop[: half - 1 : -1]
    return np.column_stack([near[:-1], near[1:], far[1:], far[:-1]])


def tube(sections: Floats, weights: Floats, material: int) -> LoftedSkin:
    """A closed surface through ascending rings (rows, outline, 3), with weights for each point."""
    loops = np.arange(sections[..., 0].size).reshape(sections.shape[:2])
    quads = np.concatenate([bands(loops), lid(loops[0, ::-1]), lid(loops[-1])])
    return LoftedSkin(
        sections.reshape(-1, 3), weights.reshape(-1, len(BONES)), quads, np.full(len(quads), material)
    )


def beyond(values: Floats, middle: ArrayLike, reach: ArrayLike) -> Floats:
    """A smooth step from 0 to 1, within `reach` either side of `middle`."""
    return ease((values - np.asarray(middle)) / (2 * np.asarray(reach)) + 0.5)


def weigh(first: str, shares: Sequence[tuple[str, Floats]]) -> Floats:
    """Weights (..., bones): all on `first`, then each bone in turn takes its share of the whole."""
    weights = np.zeros((*shares[0][1].shape, len(BONES)))
    weights[..., INDEX[first]] = 1
    for name, share in shares:
        weights *= 1 - share[..., None]
        weights[..., INDEX[name]] += share
    return weights


def mirrored(left: LoftedSkin) -> LoftedSkin:
    """The right twin of a part on the left."""
    weights = np.zeros_like(left.weights)
    for index, bone in enumerate(BONES):
        weights[:, INDEX[other_side(bone.name)]] += left.weights[:, index]
    return replace(left, points=left.points * MIRROR, weights=weights, quads=left.quads[:, ::-1])


def joined(parts: Sequence[LoftedSkin]) -> LoftedSkin:
    """Several parts as one mesh."""
    firsts = np.cumsum([0, *(len(part.points) for part in parts[:-1])])
    return LoftedSkin(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.weights for part in parts]),
        np.concatenate([part.quads + first for part, first in zip(parts, firsts, strict=True)]),
        np.concatenate([part.materials for part in parts]),
    )


def resampled(rows: ArrayLike, levels: ArrayLike) -> Floats:
    """The rows of a smoothed table at some values of its first column."""
    table, levels = smoothed(rows), np.asarray(levels, float)
    return np.column_stack([levels, *(np.interp(levels, table[:, 0], column) for column in table.T[1:])])


def painted(part: LoftedSkin, materials: ArrayLike) -> LoftedSkin:
    """A tube with a material for each quad (bands, outline). A lid goes with the back of its band."""
    sides = np.asarray(materials)
    lids = np.repeat(sides[[0, -1], sides.shape[1] // 2], sides.shape[1] // 2 - 1)
    return replace(part, materials=np.concatenate([sides.ravel(), lids]))
