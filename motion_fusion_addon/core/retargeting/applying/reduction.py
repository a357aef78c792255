"""Light keys: fitted curves in the place of a key on every frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...math.fitting import fit_splines

STEADY_COMPONENT = 0.7
"""A quaternion's component that stays above this is held, and the others are scaled to suit."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The keys of one component.

    Attributes:
        frames: (keys,), counted from the motion's first.
        slopes: (keys, 2), per frame, before and after each key. None for a single key.
    """

    frames: Ints
    values: Floats
    slopes: Floats | None = None


def reduced(channels: Sequence[tuple[str, Floats]], allowed: Floats) -> list[list[Curve]]:
    """The curves of each property's values (frames, components), within its row of `allowances`."""
    parts = [_components(prop, values, own) for (prop, values), own in zip(channels, allowed, strict=True)]
    values = np.concatenate([components for components, _ in parts])
    sizes = [len(components) for components, _ in parts]
    limits = np.repeat([limit for _, limit in parts], sizes, axis=0)

    low, high = (values - limits).max(1), (values + limits).min(1)
    start = np.zeros(1, int)
    curves = [Curve(start, level) for level in np.clip(values.mean(1), low, high)[:, None]]
    if len(moving := np.flatnonzero(low > high)):
        for row, spline in zip(moving, fit_splines(values[moving], limits[moving]), strict=True):
            curves[row] = Curve(spline.frames, values[row, spline.frames], spline.slopes)
    return [curves[end - size : end] for end, size in zip(np.cumsum(sizes), sizes, strict=True)]


def _components(prop: str, values: Floats, allowed: Floats) -> tuple[Floats, Floats]:
    """The curves (components, frames) to fit, and (frames,), how far each of them may be off."""
    components = values.T.copy()
    if prop == "rotation_quaternion":
        # Blender normalises a quaternion, so three curves are enough for most bones.
        least = np.abs(components).min(1)
        if least.max() > STEADY_COMPONENT:
            steady = components[least.argmax()].copy()
            components *= steady[0] / steady
            components[least.argmax()] = steady[0]
            allowed = allowed * rot.norm(components.T)
    is_still = (components == components[:, :1]).all(1)
    moving = max(len(components) - int(is_still.sum()), 1)
    # The most that errors of 1 in all moving components can amount to.
    gain = {
        "location": moving**0.5,
        "scale": 1,
        "rotation_quaternion": 2 * moving**0.5,
        "rotation_euler": moving,
        "rotation_axis_angle": 1 + 2 * 3**0.5,
    }[prop]
    return components, allowed / gain
