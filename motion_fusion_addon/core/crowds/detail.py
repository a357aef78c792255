"""Which extras get an armature and keys of their own."""

import numpy as np

from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.crowd import Camera
from .blocking import discs_of
from .discs import BEFORE, samples_for, times_of
from .replanning import CrowdPlan

LARGE = 1 / 8
"""The share of the picture's height from which somebody is too near to be an instance."""
MOST_LARGE = 100
"""Of more who are so large, only the largest get full detail."""
FRAMED = 1.1
"""How far from the picture's middle, in half-widths and half-heights, somebody still counts as in it."""


def in_full(plan: CrowdPlan, camera: Camera | None, frames: int, fps: float) -> set[int]:
    """Their numbers, those who are removed included."""
    crowd = plan.venue.crowd
    extras = [extra for each in plan.blockings for extra in each.party.extras]
    numbers = {extra.number for extra in extras}
    if crowd.detail != "auto":
        return numbers if crowd.detail == "full" else numbers & crowd.in_full
    if camera is None:
        raise MotionFusionError(
            f"{crowd.name}'s detail is 'auto', which goes by the camera, and the scene has none: "
            "add a camera, or choose 'full' or 'instanced'."
        )
    samples = samples_for((frames - 1) / fps)
    feet = plan.venue.floor.under(discs_of(plan.blockings, samples).centres[BEFORE:])
    rows = np.round(times_of(samples)[BEFORE:] * fps).astype(int).clip(0, len(camera.projections) - 1)
    sizes = _sizes(feet, np.array([extra.height for extra in extras]), camera.projections[rows])
    largest = np.argsort(-sizes, kind="stable")[:MOST_LARGE]
    return {extras[index].number for index in largest if sizes[index] >= LARGE} | (numbers & crowd.in_full)


def _sizes(feet: Floats, heights: Floats, projections: Floats) -> Floats:
    """(n,), the largest share of the picture's height that each spans while it is in view."""
    middles = np.pad(feet + heights[:, None] / 2 * rot.Z, ((0, 0), (0, 0), (0, 1)), constant_values=1)
    x, y, _, depth = np.einsum("sij,snj->isn", projections, middles)
    across, up = (rot.norm(projections[:, axis, :3])[:, None] * heights / 2 for axis in (0, 1))
    seen = (depth > 0) & (np.abs(x) - across < FRAMED * depth) & (np.abs(y) - up < FRAMED * depth)
    return (seen * up / np.maximum(depth, 1e-6)).max(0)
