"""Following a person in ordinary clothes with BlazePose's landmark model."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import cycle

import cv2
import numpy as np
from scipy.special import expit

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Floats
from ...progress import Job, Progress
from ..camera import Size
from ..fitting.layout import ANATOMY
from ..footage import Footage, Picture
from ..model import FILE_NAME, HOW_TO_GET
from ..requests import Box
from .tracks import Tracks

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
_CENTRE, _TOP = 33, 34  # the outputs that frame the next crop
_CROP_REACH = 2.5  # a crop's side, in distances between those two
_BOX_MARGIN = 1.3  # a crop's side, over the longer side of the user's box
_SETTLING_RUNS = 3  # of the model on a new person, each on the crop that the last one gave
_PRESENT = 0.5  # the probability from which a person, or a peak in a heat map, is there
_VISIBLE = 0.15  # the visibility above which a landmark counts as seen
_SIGMA = 0.008  # of a clearly visible landmark, as a share of the crop's side
# How fast the crop may follow, so that someone who passes in front can't carry it off.
_PAN_SPEED = 3.0  # sides a second
_ZOOM_SPEED = 1.0  # shares of its side a second
_LANDMARKS = 39  # that the model puts out, each with x, y, z, visibility and presence
_HEAT_WINDOW = 7  # the side, in cells, of the part of a heat map whose centroid is taken
_WHOLE_SIDE, _SEARCH_SIDES = 1.1, (0.8, 0.5)  # of the crops that search for a person, in picture heights
_CROPS_PER_SIDE = 3  # those crops lie a side over this apart
_EDGE_PARTS = 5  # and their centres at least a side over this from the picture's left and right edges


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
    """A detected person: the `ANATOMY`'s `pixels` and `sigma`, the next crop, and a probability."""

    pixels: Floats
    sigma: Floats
    crop: Crop
    presence: float


class PoseModel:
    """The network, run by OpenCV."""

    def __init__(self, weights: bytes) -> None:
        self._weights = np.frombuffer(weights, np.uint8)  # the network reads from it for as long as it lives
        try:
            self._network = cv2.dnn.readNetFromTFLite(self._weights)
            self._run(np.zeros((_INPUT, _INPUT, 3), np.uint8))
        except (cv2.error, ValueError) as error:
            raise MotionFusionError(f"The model is damaged, or is not {FILE_NAME}.\n{HOW_TO_GET}") from error

    def look(self, picture: Picture, crop: Crop, runs: int = 1) -> Detection | None:
        """The person in a crop, if any. Each further run starts from the crop that the last one gave."""
        detection = None
        for _ in range(runs):
            place = crop.to_picture()
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            found, presence = self._run(cv2.warpAffine(picture, place, (_INPUT, _INPUT), flags=flags))
            if presence < _PRESENT:
                return None
            pixels = found[:, :2] @ place[:, :2].T + place[:, 2]
            crop = Crop(pixels[_CENTRE], _CROP_REACH * (pixels[_TOP] - pixels[_CENTRE]))
            pixels, visibility = pixels[_OUTPUTS], expit(found[_OUTPUTS, 3])
            seen = (visibility > _VISIBLE) & ((pixels >= 0) & (pixels < picture.shape[1::-1])).all(1)
            sigma = _SIGMA * crop.side / np.maximum(visibility, _VISIBLE)
            detection = Detection(np.where(seen[:, None], pixels, np.nan), sigma, crop, presence)
        return detection

    def _run(self, square: cv2.typing.MatLike) -> tuple[Floats, float]:
        self._network.setInput(cv2.dnn.blobFromImage(square, 1 / 255, swapRB=True))
        landmarks, presence, heat = self._network.forward(["Identity", "Identity_1", "Identity_3"])
        found = landmarks.reshape(_LANDMARKS, 5).astype(float)
        found[:, :2] = _sharpened(found[:, :2], heat.reshape(_LANDMARKS, _HEAT, _HEAT).astype(float))
        return found, float(presence.item())


def _sharpened(points: Floats, heat: Floats) -> Floats:
    """Each landmark moved to the centroid of the heat round it, if there is any: the model's last step."""
    window = np.indices((_HEAT_WINDOW, _HEAT_WINDOW)).reshape(2, -1).T - _HEAT_WINDOW // 2
    cells = (points[:, None] * _HEAT / _INPUT).astype(int) + window
    x, y = np.moveaxis(cells.clip(0, _HEAT - 1), -1, 0)
    weights = expit(heat[np.arange(len(points))[:, None], y, x]) * ((cells >= 0) & (cells < _HEAT)).all(-1)
    centroids = (cells * weights[..., None]).sum(1) / (weights.sum(1, keepdims=True) + 1e-9)
    return np.where(weights.max(1, keepdims=True) > _PRESENT, centroids * _INPUT / _HEAT, points)


def track_person(footage: Footage, model: PoseModel, box: Box | None) -> Job[Tracks]:
    """Follow the person in a box of the first frame or, without one, the first who is found."""
    search = cycle(_search_crops(footage.size))
    crop = None if box is None else _start(footage, model, box)
    times: list[float] = []
    detections: list[Detection | None] = []
    last_seen = 0.0
    for time, picture in footage.frames():
        detection = model.look(picture, crop) if crop else None
        if crop and detection:
            crop = crop.towards(detection.crop, time - last_seen)
        elif box is None and (detection := model.look(picture, next(search), _SETTLING_RUNS)):
            crop = detection.crop
        last_seen = time if detection else last_seen
        times.append(time)
        detections.append(detection)
        yield Progress(f"Tracking {footage.name}", min(1.0, len(times) / footage.count))
    return Tracks(
        np.array(times),
        np.array([found.pixels if found else np.full((len(ANATOMY), 2), np.nan) for found in detections]),
        np.array([found.sigma if found else np.full(len(ANATOMY), np.nan) for found in detections]),
    )


def _start(footage: Footage, model: PoseModel, box: Box) -> Crop:
    """The crop that suits the person in a box. A wide box may hold one who is filmed on their side."""
    picture, upright = footage.first(), Crop.round(box)
    sideways = [Crop(upright.centre, sign * upright.up[::-1]) for sign in (1, -1)] if box[2] > box[3] else []
    found = [model.look(picture, crop, _SETTLING_RUNS) for crop in (upright, *sideways)]
    best = max(filter(None, found), key=lambda detection: detection.presence, default=None)
    if best is None:
        raise MotionFusionError(
            f"Nobody is in view in the box on the first frame of {footage.name}.\n"
            "Draw it round the whole performer, and check that the videos are not swapped."
        )
    return best.crop


def _search_crops(size: Size) -> list[Crop]:
    """The whole frame, then overlapping squares of it, large before small and central before outer."""
    middle = np.divide(size, 2)
    crops = [Crop(middle, np.array([0.0, -_WHOLE_SIDE * size[1]]))]
    for side in (share * size[1] for share in _SEARCH_SIDES):
        across, down = (
            np.arange(-count, count + 1) * side / _CROPS_PER_SIDE
            for count in ((middle - side / _EDGE_PARTS) // (side / _CROPS_PER_SIDE))
        )
        shifts = sorted(
            ((x, y) for x in across for y in down if abs(y) < middle[1] - side / _CROPS_PER_SIDE),
            key=np.linalg.norm,
        )
        crops += [Crop(middle + shift, np.array([0.0, -side])) for shift in shifts]
    return crops
