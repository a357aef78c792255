"""The skin of one person of a crowd: parts that are lofted once, put together and given a build."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from ...caches import memoised
from . import garments, heads
from .appearance import Cut
from .builds import BUILDS, Region, reshaped
from .garments import BOTTOMS, TOPS
from .loft import LoftedSkin, joined, mirrored

WEIGHT_STEPS = 32
"""Weights are multiples of one over this, which Blender stores exactly, and takes many at a time."""

Parts = list[tuple[Region, LoftedSkin]]


@memoised(4)
def person_skin(cut: Cut) -> LoftedSkin:
    """In the reference pose and in centimetres, 175 tall, with at most four bones to a point."""
    return _built(cut.build, _parts(cut))


def is_known(cut: Cut) -> bool:
    """Whether there is such a build, with such hair and clothes."""
    return cut.build in BUILDS and cut.hair in heads.STYLES and cut.top in TOPS and cut.bottom in BOTTOMS


def bulkiest(cut: Cut) -> Cut:
    """The cut that is measured for this one, and for all of its build whose legs are as free."""
    skirted = garments.skirt_hem(TOPS[cut.top], BOTTOMS[cut.bottom]) is not None
    return Cut(cut.build, "short", True, *(("coat", "skirt") if skirted else ("jacket", "trousers")))


@memoised(2 * len(BUILDS))
def envelope(cut: Cut) -> tuple[LoftedSkin, int]:
    """A cut's skin, followed by the hair that stands out furthest; and how many points come before that."""
    parts = _parts(cut)
    hair = [(Region.HEAD, _part(heads.hair, name)) for name in ("curly", "long", "bun", "ponytail", "cap")]
    return _built(cut.build, parts + hair), sum(len(part.points) for _, part in parts)


def _parts(cut: Cut) -> Parts:
    top, bottom = TOPS[cut.top], BOTTOMS[cut.bottom]
    parts = [
        (Region.TRUNK, _part(garments.trunk, top, bottom)),
        (Region.TRUNK, _part(garments.legs, bottom, garments.skirt_hem(top, bottom))),
        (Region.TRUNK, _part(heads.neck)),
        (Region.ARM, _pair(garments.arm, top)),
        (Region.ARM, _pair(garments.hand)),
        (Region.FOOT, _pair(garments.shoe)),
        (Region.HEAD, _part(heads.face)),
    ]
    parts += [(Region.HEAD, _part(heads.hair, cut.hair))] if heads.STYLES[cut.hair].outside else []
    return parts + ([(Region.HEAD, _part(heads.beard))] if cut.beard else [])


def _built(build: str, parts: Parts) -> LoftedSkin:
    return joined([replace(part, points=reshaped(BUILDS[build], at, part.points)) for at, part in parts])


@cache
def _part(loft: Callable[..., LoftedSkin], *cuts: object) -> LoftedSkin:
    part = loft(*cuts)
    weights = np.where(part.weights > np.sort(part.weights, axis=1)[:, -5:-4], part.weights, 0)
    steps = np.round(WEIGHT_STEPS * weights / weights.sum(axis=1, keepdims=True))
    steps[np.arange(len(steps)), steps.argmax(axis=1)] += WEIGHT_STEPS - steps.sum(axis=1)
    return replace(part, weights=(steps / WEIGHT_STEPS).astype(np.float32))


@cache
def _pair(loft: Callable[..., LoftedSkin], *cuts: object) -> LoftedSkin:
    left = _part(loft, *cuts)
    return joined([left, mirrored(left)])
