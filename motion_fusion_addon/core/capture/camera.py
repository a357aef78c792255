"""A pinhole camera with lens distortion, in OpenCV's convention: x right, y down, z forward."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Floats

Size = tuple[int, int]

_UNDISTORT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-3)
"""When iterative undistortion stops: after so many iterations, or at this error in pixels."""
_OFF_CENTRE = 0.08  # of the picture: no lens's axis is further from the middle
_PHONE_FOCAL = 0.8  # of the longer side: 29 mm in full-frame terms, as a 26 mm lens is cropped for video
_SAME_SHAPE = 0.002  # two picture sizes whose aspect ratios differ by less are scaled copies


@dataclass(frozen=True, eq=False)
class Camera:
    """Intrinsics and extrinsics: a world point X is at `rotation @ X + translation` in camera space.

    Attributes:
        size: Width and height of the picture that `matrix` describes, if the file gave one.
        matrix: (3, 3), in pixels.
        distortion: k1, k2, p1, p2 and any further terms of OpenCV's model.
        rotation: (3, 3).
        translation: (3,), in metres.
    """

    name: str
    size: Size | None
    matrix: Floats
    distortion: Floats
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    translation: Floats = field(default_factory=lambda: np.zeros(3))

    @cached_property
    def centre(self) -> Floats:
        """(3,), where the camera stands in the world."""
        return -self.rotation.T @ self.translation

    @property
    def focal(self) -> float:
        """The mean focal length, in pixels."""
        return float(self.matrix[0, 0] + self.matrix[1, 1]) / 2

    def project(self, points: Floats) -> Floats:
        """The pixels (..., 2) at which world points (..., 3) appear."""
        local = (points @ self.rotation.T + self.translation).reshape(-1, 1, 3)
        pixels, _ = cv2.projectPoints(local, np.zeros(3), np.zeros(3), self.matrix, self.distortion)
        return pixels.reshape(*points.shape[:-1], 2).astype(float)

    def rays(self, pixels: Floats) -> Floats:
        """The unit directions (..., 3) in the world that pixels (..., 2) look along. NaN stays NaN."""
        seen = np.isfinite(pixels).all(-1)
        local = np.full((*seen.shape, 3), np.nan)
        if seen.any():
            found = pixels[seen].astype(float).reshape(-1, 1, 2)
            flat = cv2.undistortPointsIter(
                found, self.matrix, self.distortion, np.eye(3), np.eye(3), _UNDISTORT_UNTIL
            )
            local[seen] = np.column_stack([flat.reshape(-1, 2), np.ones(len(flat))])
        return rot.unit(local) @ self.rotation

    def in_world(self, rotation: Floats, shift: Floats) -> Camera:
        """The same camera in a new world frame, where each old point X is at `rotation @ X + shift`."""
        turned = self.rotation @ rotation.T
        return replace(self, rotation=turned, translation=self.translation - turned @ shift)

    def zoomed(self, factor: float) -> Camera:
        """This camera with its focal length multiplied by a factor."""
        return replace(self, matrix=self.matrix @ np.diag([factor, factor, 1.0]))

    def for_pictures(self, size: Size, footage: str, rescale: bool) -> Camera:
        """This camera for footage of some size. Another size than its own needs `rescale`."""
        if self.size is None and np.abs(self.matrix[:2, 2] / size - 0.5).max() > _OFF_CENTRE:
            width, height = 2 * self.matrix[:2, 2]
            raise MotionFusionError(
                f"{footage} is {size[0]}x{size[1]}, but camera '{self.name}' gives no size and seems "
                f"calibrated for about {width:.0f}x{height:.0f}.\nGive its size, or calibrate again."
            )
        if self.size is None or self.size == size:
            return replace(self, size=size)
        scale = np.divide(size, self.size)
        mismatch = (
            f"{footage} is {size[0]}x{size[1]}, but camera '{self.name}' was calibrated "
            f"for {self.size[0]}x{self.size[1]}."
        )
        if self.size == size[::-1]:
            raise MotionFusionError(
                f"{mismatch}\nIt is on its side: hold the phone the same way up for the board and the take."
            )
        if abs(scale[0] / scale[1] - 1) > _SAME_SHAPE:
            raise MotionFusionError(f"{mismatch}\nThe shapes differ, so calibrate again at this size.")
        if not rescale:
            raise MotionFusionError(
                f"{mismatch}\nCalibrate at this size or, if the picture was only resized, use --rescale."
            )
        matrix = self.matrix.copy()
        matrix[:2] *= scale[:, None]
        matrix[:2, 2] += (scale - 1) / 2  # pixel centres, not corners, lie on whole numbers
        return replace(self, size=size, matrix=matrix)


Cameras = tuple[Camera, ...]


def phone_camera(name: str, size: Size) -> Camera:
    """A usual phone's main camera, at the origin, for footage that comes with no calibration."""
    focal, (x, y) = _PHONE_FOCAL * max(size), np.subtract(size, 1) / 2
    return Camera(name, size, np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]), np.zeros(4))


def baseline(cameras: Cameras) -> float:
    """The distance between the first two cameras."""
    return float(rot.norm(cameras[0].centre - cameras[1].centre))


def nudged(cameras: Cameras, angle: float) -> Cameras:
    """The cameras, with the second turned by `angle` radians about the baseline."""
    first, second = cameras
    turn = rot.to_matrix(rot.from_rotvec(angle * rot.unit(second.centre - first.centre)))
    return first, second.in_world(turn, second.centre - turn @ second.centre)


def scaled(cameras: Cameras, factor: float) -> Cameras:
    """The cameras in a world whose lengths are all multiplied by a factor."""
    return tuple(replace(camera, translation=camera.translation * factor) for camera in cameras)
