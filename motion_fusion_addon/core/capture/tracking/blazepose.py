"""BlazePose's landmark model, which finds one person in a square crop of a picture."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Floats
from ..fitting.layout import ANATOMY
from ..footage import Picture
from ..model import FILE_NAME, HOW_TO_GET
from ..requests import Box

_INPUT, _HEAT = 256, 64  # the sides of the model's input and of its heat maps
_LEFT = {
    "ear": 7,
    "shoulder": 11,
    "elbow": 13,
    "wrist": 15,
    "hip": 23,
    "knee": 25,
    "ankle": 27,
    "heel": 29,
    "toe": 31,
}
_OUTPUTS = np.array([0, *_LEFT.values(), *(index + 1 for index in _LEFT.values())])  # in ANATOMY's order
_OUTPUT_NAMES = ("Identity", "Identity_1", "Identity_2", "Identity_3", "Identity_4")
_CENTRE, _TOP = 33, 34  # the outputs that frame the next crop
_CROP_REACH = 2.5  # a crop's side, in distances between those two
_BOX_MARGIN = 1.3  # a crop's side, over the longer side of the user's box
_SETTLING_RUNS = 10  # the most runs of the model on a new person
_SETTLED = 0.02  # share of its side by which their crop then still changes
_PRESENT = 0.5  # the probability from which a person, or a peak in a heat map, is there
_VISIBLE = 0.15  # the visibility above which a landmark counts as seen
_SIGMA = 0.008  # of a clearly visible landmark, as a share of the crop's side
# How fast the crop may follow, so that someone who passes in front can't carry it off.
_PAN_SPEED = 3.0  # sides a second
_ZOOM_SPEED = 1.0  # shares of its side a second
_LANDMARKS = 39  # that the model puts out, each with x, y, z, visibility and presence
_HEAT_WINDOW = 7  # the side, in cells, of the part of a heat map whose centroid is taken


@dataclass(frozen=True, eq=False)
class Crop:
    """A square of the picture: its `centre` (2,) and its side, as the vector `up` (2,) along it."""

    centre: Floats
    up: Floats

    @staticmethod
    def round(box: Box) -> Crop:
        """The upright crop that holds a box."""
        left, top, width, height = box
        side = _BOX_MARGIN * max(width, height)
        return Crop(np.array([left + width / 2, top + height / 2]), np.array([0.0, -side]))

    @property
    def side(self) -> float:
        """In pixels."""
        return float(rot.norm(self.up))

    def to_picture(self) -> Floats:
        """(2, 3), the affine map from the model's input to the picture."""
        axes = np.array([[-self.up[1], -self.up[0]], [self.up[0], -self.up[1]]]) / _INPUT
        return np.column_stack([axes, self.centre - axes.sum(1) * _INPUT / 2])

    def turned(self, angle: float) -> Crop:
        """This crop turned about its centre."""
        return Crop(self.centre, np.cos(angle) * self.up + np.sin(angle) * self.up[::-1] * (-1, 1))

    def towards(self, other: Crop, seconds: float) -> Crop:
        """This crop moved towards another, within the limits on panning and zooming over some seconds."""
        pan = other.centre - self.centre
        pan *= min(1.0, _PAN_SPEED * seconds * self.side / max(float(rot.norm(pan)), 1e-9))
        zoom = np.exp(_ZOOM_SPEED * seconds)
        return Crop(
            self.centre + pan, rot.unit(other.up) * np.clip(other.side, self.side / zoom, self.side * zoom)
        )


@dataclass(frozen=True, eq=False)
class Detection:
    """A detected person.

    Attributes:
        pixels, sigma, lifted: Of the `ANATOMY`, as in one frame of `Tracks`.
        crop: The one that suits the next frame.
        presence: The probability that anyone is there.
        square, mask: The crop that they were found in, and how likely each of its pixels is theirs.
    """

    pixels: Floats
    sigma: Floats
    lifted: Floats
    crop: Crop
    presence: float
    square: Picture
    mask: Floats

    @property
    def left(self) -> Floats:
        """(3,), the direction to the left of the lifted trunk."""
        left, right = self.lifted[[ANATOMY.pair("shoulder"), ANATOMY.pair("hip")]].sum(0)
        return rot.unit(left - right)


class PoseModel:
    """The network, run by OpenCV."""

    def __init__(self, weights: bytes) -> None:
        self._weights = np.frombuffer(weights, np.uint8)  # the network reads from it for as long as it lives
        try:
            self._network = cv2.dnn.readNetFromTFLite(self._weights)
            self._run(np.zeros((_INPUT, _INPUT, 3), np.uint8))
        except (cv2.error, ValueError) as error:
            raise MotionFusionError(f"The model is damaged, or is not {FILE_NAME}.\n{HOW_TO_GET}") from error

    def settle(self, picture: Picture, crop: Crop) -> Detection | None:
        """The person in a rough crop, if any. Each run starts from the crop that the last one gave."""
        detection = None
        for _ in range(_SETTLING_RUNS):
            if (detection := self.look(picture, crop)) is None:
                return None
            change = rot.norm(detection.crop.centre - crop.centre) + rot.norm(detection.crop.up - crop.up)
            crop = detection.crop
            if change < _SETTLED * crop.side:
                break
        return detection

    def look(
        self, picture: Picture, crop: Crop, retouch: Callable[[Picture], Picture] | None = None
    ) -> Detection | None:
        """The person in a crop, if any. `retouch` may change the crop before the model sees it."""
        place, flags = crop.to_picture(), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        square = np.asarray(cv2.warpAffine(picture, place, (_INPUT, _INPUT), flags=flags), np.uint8)
        found, lifted, mask, presence = self._run(retouch(square) if retouch else square)
        if presence < _PRESENT:
            return None
        pixels = found[:, :2] @ place[:, :2].T + place[:, 2]
        lifted[:, :2] = lifted[:, :2] @ place[:, :2].T * _INPUT / crop.side
        crop = Crop(pixels[_CENTRE], _CROP_REACH * (pixels[_TOP] - pixels[_CENTRE]))
        pixels, visibility = pixels[_OUTPUTS], expit(found[_OUTPUTS, 3])
        seen = (visibility > _VISIBLE) & ((pixels >= 0) & (pixels < picture.shape[1::-1])).all(1)
        sigma = _SIGMA * crop.side / np.maximum(visibility, _VISIBLE)
        pixels = np.where(seen[:, None], pixels, np.nan)
        return Detection(pixels, sigma, lifted[_OUTPUTS], crop, presence, square, mask)

    def _run(self, square: Picture) -> tuple[Floats, Floats, Floats, float]:
        """The landmarks in the crop and in space, the person's mask, and the probability of a person."""
        self._network.setInput(cv2.dnn.blobFromImage(square, 1 / 255, swapRB=True))
        landmarks, presence, mask, heat, world = self._network.forward(_OUTPUT_NAMES)
        found = landmarks.reshape(_LANDMARKS, 5).astype(float)
        found[:, :2] = _sharpened(found[:, :2], heat.reshape(_LANDMARKS, _HEAT, _HEAT).astype(float))
        lifted = world.reshape(_LANDMARKS, 3).astype(float)
        return found, lifted, expit(mask.reshape(_INPUT, _INPUT)), float(presence.item())


def _sharpened(points: Floats, heat: Floats) -> Floats:
    """Each landmark moved to the centroid of the heat round it, if there is any: the model's last step."""
    window = np.indices((_HEAT_WINDOW, _HEAT_WINDOW)).reshape(2, -1).T - _HEAT_WINDOW // 2
    cells = (points[:, None] * _HEAT / _INPUT).astype(int) + window
    x, y = np.moveaxis(cells.clip(0, _HEAT - 1), -1, 0)
    weights = expit(heat[np.arange(len(points))[:, None], y, x]) * ((cells >= 0) & (cells < _HEAT)).all(-1)
    centroids = (cells * weights[..., None]).sum(1) / (weights.sum(1, keepdims=True) + 1e-9)
    return np.where(weights.max(1, keepdims=True) > _PRESENT, centroids * _INPUT / _HEAT, points)
