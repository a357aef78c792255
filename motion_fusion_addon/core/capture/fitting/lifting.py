"""Lifting: a performer's place and pose in space, from the model's guess in one camera's pictures."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ..camera import Camera
from ..tracking.tracks import FEWEST_LANDMARKS, Tracks
from .layout import ANATOMY


def lifted_pose(camera: Camera, tracks: Tracks) -> Floats:
    """(frames, landmarks, 3), from the hips in the world's axes, at the standard size; NaN where unknown."""
    if tracks.lifted is None:
        return np.full((*tracks.sigma.shape, 3), np.nan)
    # The model sees each crop as if it were in the middle of the picture.
    middle = np.ma.masked_invalid(tracks.pixels).mean(1).filled(np.nan)
    turn = rot.between(rot.Z, np.nan_to_num(camera.rays(middle) @ camera.rotation.T) + 1e-9 * rot.Z)
    return rot.rotate(turn[:, None], tracks.lifted) @ camera.rotation / ANATOMY.size_of(tracks.lifted)


def lifted_points(camera: Camera, tracks: Tracks) -> Floats:
    """(frames, landmarks, 3): the `lifted_pose`, moved to where it lies nearest to the camera's rays."""
    pose, rays = lifted_pose(camera, tracks), camera.rays(tracks.pixels)
    weights = np.nan_to_num(tracks.sigma**-2 + 0 * rot.dot(pose, rays))
    enough = (weights > 0).sum(1) >= FEWEST_LANDMARKS
    along = np.nan_to_num(rays[enough])
    across = (np.eye(3) - along[..., None] * along[..., None, :]) * weights[enough, :, None, None]
    hips = np.full((len(pose), 1, 3), np.nan)
    pull = (across @ np.nan_to_num(pose[enough, ..., None])).sum(1)
    hips[enough, 0] = -(np.linalg.pinv(across.sum(1)) @ pull)[..., 0]
    return camera.centre + hips + pose
