"""What a text clip file holds, and the steps that its readers share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import MotionFusionError
from ...io.text import read_text
from ...math import rotations as rot
from ...math.arrays import Floats, Ints

MAX_BYTES = 100_000_000
MAX_JOINTS = 1_000
MAX_POSES = 3_000_000
"""Joints times frames."""
UNKNOWN_FPS = 0.0
"""The rate of a recording whose file gives none."""

AXES = {"x": rot.X, "y": rot.Y, "z": rot.Z}
LARGEST_NUMBER = 1e12
"""A file that holds a larger value, of either sign, is damaged."""


@dataclass(frozen=True, eq=False)
class Recording:
    """A skeleton and its poses, in the file's own unit and axes.

    Attributes:
        parents: (joints,), -1 for a root. Parents come before their children.
        rest: (joints, 4, 4), each joint's world matrix when no joint is turned.
        tails: (joints, 3), the far end of each bone in that pose.
        matrices: (frames, joints, 4, 4), in the world.
        fps: None where the file gives no rate.
    """

    names: tuple[str, ...]
    parents: Ints
    rest: Floats
    tails: Floats
    matrices: Floats
    fps: float | None


def clip_text(path: Path) -> str:
    """The text of a clip's file, without the padding that old programs leave at its end."""
    text = read_text(path, MAX_BYTES, "Cut it into shorter takes.").rstrip("\x1a\0")
    if not text.strip():
        raise MotionFusionError(f"{path.name} is empty. Export or download it again.")
    return text


def check_size(name: str, joints: int, frames: int) -> None:
    """Refuse a clip that is too large to hold."""
    if joints > MAX_JOINTS:
        raise MotionFusionError(f"{name} has over {MAX_JOINTS:,} joints. Export the body's bones only.")
    if joints * frames > MAX_POSES:
        raise MotionFusionError(
            f"{name} has {frames:,} frames of {joints} joints; the limit is {MAX_POSES // joints:,} frames. "
            "Cut it into shorter takes."
        )


def numbers(words: Sequence[str], where: str) -> list[float]:
    """Finite numbers, with a decimal point or comma. `where` starts the message if one is not."""
    values = []
    for word in words:
        try:
            value = float(word.replace(",", "."))
        except ValueError:
            value = np.nan
        if not -LARGEST_NUMBER < value < LARGEST_NUMBER:
            raise MotionFusionError(f"{where}: expected a number, found {word[:30]!r}. The file is damaged.")
        values.append(value)
    return values


def euler(axes: Sequence[str], angles: Floats) -> Floats:
    """The product, left to right, of turns by `angles` (..., axes) radians about the named axes."""
    turned = np.broadcast_to(rot.IDENTITY, (*angles.shape[:-1], 4))
    for index, axis in enumerate(axes):
        turned = rot.multiply(turned, rot.about(AXES[axis], angles[..., index]))
    return turned


def world_matrices(parents: Ints, places: Floats, turns: Floats) -> Floats:
    """(..., joints, 4, 4) from each joint's place (..., joints, 3) and rotation in its parent."""
    matrices = np.zeros((*places.shape[:-1], 4, 4))
    matrices[..., :3, :3] = rot.to_matrix(turns)
    matrices[..., :3, 3] = places
    matrices[..., 3, 3] = 1
    for joint, parent in enumerate(parents):
        if parent >= 0:
            matrices[..., joint, :, :] = matrices[..., parent, :, :] @ matrices[..., joint, :, :]
    return matrices


def rest_matrices(parents: Ints, offsets: Floats) -> Floats:
    """(joints, 4, 4), with no joint turned."""
    return world_matrices(parents, offsets, np.tile(rot.IDENTITY, (len(parents), 1)))
