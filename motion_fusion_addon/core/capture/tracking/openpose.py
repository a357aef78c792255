"""Tracks from OpenPose's JSON files, one file to a frame."""

import json
from pathlib import Path

import numpy as np

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Floats
from ...progress import Job, Progress
from ...wording import natural_order
from ..fitting.layout import ANATOMY
from ..footage import MAX_FRAMES, PICTURE_SUFFIXES
from ..requests import Box, Boxes
from ..text import small_text
from .tracks import Tracks

# For each of OpenPose's models, the index of each landmark of the ANATOMY; -1 where it has none.
_BODY_25 = [0, 18, 5, 6, 7, 12, 13, 14, 21, 19, 17, 2, 3, 4, 9, 10, 11, 24, 22]
_BODY_25B = [0, 3, 5, 7, 9, 11, 13, 15, 21, 19, 4, 6, 8, 10, 12, 14, 16, 24, 22]
_COCO_18 = [0, 17, 5, 6, 7, 11, 12, 13, -1, -1, 16, 2, 3, 4, 8, 9, 10, -1, -1]
_COCO_17 = [0, 3, 5, 7, 9, 11, 13, 15, -1, -1, 4, 6, 8, 10, 12, 14, 16, -1, -1]
_HALPE_26 = [0, 3, 5, 7, 9, 11, 13, 15, 24, 20, 4, 6, 8, 10, 12, 14, 16, 25, 21]
_BY_COUNT = {17: _COCO_17, 18: _COCO_18, 26: _HALPE_26}
_MIDPOINTS = np.array([[1, 2, 5], [8, 9, 12]])  # BODY_25's neck and pelvis, each between its two neighbours
_CENTRED = 0.2  # share of their distance by which it usually lies off their middle, at most
_CONFIDENT = 0.2  # the confidence up to which a keypoint counts as unseen
_FEWEST_KEYPOINTS = 6  # that make a person
_SIGMA = 0.008  # of a keypoint of confidence 1, as a share of the person's size
_STRAY, _STRAY_SPEED = 0.15, 3.0  # sizes, and sizes a second, by which a person may be from their last place
_RESIZE_WEIGHT = 0.25  # of a pixel's change in a person's size, against a pixel that they have moved


def holds_keypoints(path: Path) -> bool:
    """Whether a path is a folder of JSON files and no pictures."""
    suffixes = {file.suffix.lower() for file in path.iterdir()} if path.is_dir() else set()
    return ".json" in suffixes and not suffixes & PICTURE_SUFFIXES


def read_openpose(folder: Path, fps: float, boxes: Boxes) -> Job[Tracks]:
    """Follow the person in each box or, with none, the largest."""
    files = sorted((f for f in folder.glob("[!.]*") if f.suffix.lower() == ".json"), key=natural_order)
    if not 0 < len(files) <= MAX_FRAMES:
        raise MotionFusionError(f"{folder} must be a folder of 1 to {MAX_FRAMES} OpenPose JSON files.")
    followed: dict[int, Floats] = {}
    for frame, file in enumerate(files):
        people = _people(file)
        if followed and frame not in boxes:
            last = next(reversed(followed))
            person = _same_person(people, followed[last], (frame - last) / fps)
        else:
            drawn = max((start for start in boxes if start <= frame), default=None)
            person = None if boxes and drawn is None else _first_person(people, boxes.get(drawn or 0))
        if person is not None:
            followed[frame] = person
        yield Progress(f"Reading {folder.name}", frame / len(files))
    keypoints = np.full((len(files), len(ANATOMY), 3), np.nan)
    if followed:
        if len({len(person) for person in followed.values()}) > 1:
            raise MotionFusionError(f"{folder} mixes the files of several OpenPose models. Keep one's.")
        found = np.array(list(followed.values()))
        order = np.array(_order(found, folder))
        keypoints[list(followed)] = np.where(order[:, None] >= 0, found[:, order], np.nan)
        keypoints[list(followed), :, 2] /= np.array([_size(person) for person in found])[:, None]
    return Tracks(np.arange(len(files)) / fps, keypoints[..., :2], _SIGMA / keypoints[..., 2])


def _people(file: Path) -> list[Floats]:
    """Each person's keypoints (n, 3): x, y and confidence; NaN where unsure."""
    try:
        listed = json.loads(small_text(file))["people"]
        people = [np.array(person["pose_keypoints_2d"], float).reshape(-1, 3) for person in listed]
    except (ValueError, KeyError, TypeError) as error:
        raise MotionFusionError(f"{file} is not OpenPose JSON with people[].pose_keypoints_2d.") from error
    sure = [(person[:, 2] > _CONFIDENT) & np.isfinite(person).all(1) for person in people]
    return [
        np.where(seen[:, None], person, np.nan)
        for person, seen in zip(people, sure, strict=True)
        if seen.sum() >= _FEWEST_KEYPOINTS
    ]


def _size(person: Floats) -> float:
    return max(1.0, float(rot.norm(np.nanmax(person[:, :2], 0) - np.nanmin(person[:, :2], 0))))


def _first_person(people: list[Floats], box: Box | None) -> Floats | None:
    if box is None:
        return max(people, key=_size, default=None)

    def inside(person: Floats) -> int:
        return int(((person[:, :2] >= box[:2]) & (person[:, :2] <= np.add(box[:2], box[2:]))).all(1).sum())

    boxed = [person for person in people if inside(person) >= _FEWEST_KEYPOINTS]
    return max(boxed, key=lambda person: inside(person) * _size(person), default=None)


def _same_person(people: list[Floats], before: Floats, seconds: float) -> Floats | None:
    def distance(person: Floats) -> float:
        moved = rot.norm(np.nanmedian(person[:, :2], 0) - np.nanmedian(before[:, :2], 0))
        return float(moved + _RESIZE_WEIGHT * abs(_size(person) - _size(before))) / _size(before)

    closest = min(people, key=distance, default=None)
    return closest if closest is not None and distance(closest) < _STRAY + _STRAY_SPEED * seconds else None


def _order(keypoints: Floats, folder: Path) -> list[int]:
    count = keypoints.shape[1]
    if count == 25:
        # The files don't name their model, and only one of the two has these midpoints.
        middle, one, other = (keypoints[:, points, :2] for points in _MIDPOINTS.T)
        off = rot.norm(middle - (one + other) / 2) - _CENTRED * rot.norm(one - other)
        return _BODY_25 if (off <= 0).sum() > (off > 0).sum() else _BODY_25B
    if count not in _BY_COUNT:
        raise MotionFusionError(
            f"{folder} has {count} keypoints a person. Use HALPE_26, BODY_25, BODY_25B or COCO."
        )
    return _BY_COUNT[count]
