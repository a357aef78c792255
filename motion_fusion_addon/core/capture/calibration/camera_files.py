"""Calibration files: OpenCV, Pose2Sim, Anipose, FreeMoCap and Caliscope in; Pose2Sim's form out."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ...errors import MotionFusionError
from ...io.toml import table_text
from ...math.arrays import Floats
from ..camera import Camera, Cameras, baseline, scaled
from ..text import check_format, read_toml, small_text

FORMAT = 1
_OPENCV_SUFFIXES = (".yml", ".yaml", ".xml", ".json")
_OPENCV_SIZE = ("image_width", "image_height")
_OPENCV_FISHEYE = "fisheye_model"
_OPENCV_KEYS = {
    "camera": {"matrix": "camera_matrix", "distortions": "distortion_coefficients"},
    "left": {"matrix": "M1", "distortions": "D1"},
    "right": {"matrix": "M2", "distortions": "D2", "rotation": "R", "translation": "T"},
}
_DISTORTION_TERMS = (4, 5, 8, 12, 14)
_LONGEST_BASELINE = 30.0  # no file states its unit, but cameras further apart than this are in millimetres
_ROTATION_TOLERANCE = 1e-3  # by which the entries of R @ R.T may differ from the identity's


@dataclass(frozen=True)
class Calibration:
    """Placed cameras, in metres.

    Attributes:
        may_be_level: False where the file's world is known not to have Z up.
        rms: The error of the calibration in pixels, if known.
        spare: The other cameras of the file that these were chosen from.
    """

    cameras: Cameras
    may_be_level: bool = True
    rms: float | None = None
    spare: Cameras = ()


def read_calibration(path: Path, footage: Sequence[str] = (), use: Sequence[str] = ()) -> Calibration:
    """A file's camera for each name of `footage`, or the ones named in `use`. With neither, all of them."""
    found, metadata = _read(path)
    if len(found) > 1 and baseline(found) > _LONGEST_BASELINE:
        found = scaled(found, 0.001)
    cameras = _choose(path, found, footage, use)
    if len(cameras) > 1 and min(map(baseline, combinations(cameras, 2))) < 1e-6:
        raise MotionFusionError(
            f"{path.name} describes lenses but not where the two cameras stand.\n"
            "Calibrate the pair, giving this file as --lenses."
        )
    at_first_camera = not found[0].translation.any()
    rms = metadata.get("rms_px")
    return Calibration(
        cameras,
        may_be_level=bool(metadata.get("z_up", not at_first_camera)),
        rms=rms if isinstance(rms, float) else None,
        spare=tuple(camera for camera in found if camera not in cameras),
    )


def read_lenses(paths: Sequence[Path], footage: Sequence[str] = (), use: Sequence[str] = ()) -> Cameras:
    """Two cameras whose places don't matter, from one file for both or from one each."""
    return _choose(paths[0], tuple(camera for path in paths for camera in _read(path)[0]), footage, use)


def calibration_text(calibration: Calibration) -> str:
    """The TOML that Pose2Sim and Anipose read."""
    tables: dict[str, dict[str, Any]] = {
        f"cam_{index}": {
            "name": camera.name,
            "size": list(camera.size or ()),
            "matrix": camera.matrix.tolist(),
            "distortions": camera.distortion.tolist(),
            "rotation": Rotation.from_matrix(camera.rotation).as_rotvec().tolist(),
            "translation": camera.translation.tolist(),
            "fisheye": False,
        }
        for index, camera in enumerate(calibration.cameras)
    }
    tables["metadata"] = {"format": FORMAT, "unit": "m", "z_up": calibration.may_be_level}
    if calibration.rms is not None:
        tables["metadata"]["rms_px"] = calibration.rms
    return "\n".join(f"[{title}]\n{table_text(table)}\n" for title, table in tables.items())


def _read(path: Path) -> tuple[Cameras, dict[str, Any]]:
    document = _opencv_tables(path) if path.suffix.lower() in _OPENCV_SUFFIXES else read_toml(path)
    metadata = document.pop("metadata", None)
    metadata = metadata if isinstance(metadata, dict) else {}
    check_format(path, metadata.get("format", FORMAT), FORMAT)
    if isinstance(document.get("cameras"), dict):
        document = {f"cam_{number}": table for number, table in document["cameras"].items()}
        metadata["z_up"] = False  # Caliscope's world is wherever its board lay
    cameras = [
        _camera(path, title, table)
        for title, table in document.items()
        if isinstance(table, dict) and table.keys() & {"matrix", "distortions"}
    ]
    return tuple(cameras), metadata


def _camera(path: Path, title: str, table: dict[str, Any]) -> Camera:
    where = f"{path.name}, camera '{title}'"

    def numbers(key: str, *counts: int) -> Floats:
        try:
            values = np.array(table[key], float).ravel()
        except (KeyError, TypeError, ValueError):
            values = np.empty(0)
        if len(values) not in counts or not np.isfinite(values).all():
            raise MotionFusionError(f"{where}: '{key}' must hold {' or '.join(map(str, counts))} numbers.")
        return values

    if table.get("fisheye"):
        raise MotionFusionError(f"{where}: fisheye lenses are not supported. Calibrate it as a normal lens.")
    matrix = numbers("matrix", 9).reshape(3, 3)
    if min(matrix[0, 0], matrix[1, 1]) <= 0 or not np.allclose(matrix[2], (0, 0, 1)):
        raise MotionFusionError(f"{where}: 'matrix' must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]].")
    size = numbers("size", 2).round().astype(int).tolist() if "size" in table else None
    if size and min(size) < 1:
        raise MotionFusionError(f"{where}: 'size' must be the picture's width and height.")
    placed = table.keys() & {"rotation", "translation"}
    turn = numbers("rotation", 3, 9) if placed else np.zeros(3)
    rotation = Rotation.from_rotvec(turn).as_matrix() if len(turn) == 3 else turn.reshape(3, 3)
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=_ROTATION_TOLERANCE):
        raise MotionFusionError(f"{where}: 'rotation' is not a rotation matrix.")
    return Camera(
        name=str(table.get("name", title)),
        size=(size[0], size[1]) if size else None,
        matrix=matrix,
        distortion=numbers("distortions", *_DISTORTION_TERMS),
        rotation=rotation,
        translation=numbers("translation", 3) if placed else np.zeros(3),
    )


def _opencv_tables(path: Path) -> dict[str, Any]:
    """An OpenCV file as TOML's tables. Its stereo sample keeps R and T in a second file."""
    values = _opencv_values(path)
    beside = path.with_name("extrinsics" + path.suffix)
    if "M2" in values and "R" not in values and beside.is_file():
        values = _opencv_values(beside) | values
    sides = [values[key] for key in _OPENCV_SIZE if key in values]
    shared = {"fisheye": values.get(_OPENCV_FISHEYE)} | ({"size": sides} if sides else {})
    return {
        title: {key: values[theirs] for key, theirs in keys.items() if theirs in values} | shared
        for title, keys in _OPENCV_KEYS.items()
    }


def _opencv_values(path: Path) -> dict[str, Any]:
    text = small_text(path).lstrip()
    if path.suffix.lower() in (".yml", ".yaml"):  # OpenCV wants its own header, with nothing before it
        text = "%YAML:1.0\n" + re.sub(r"(?m)^%YAML.*", "", text)
    wanted = [
        *_OPENCV_SIZE,
        _OPENCV_FISHEYE,
        *(key for keys in _OPENCV_KEYS.values() for key in keys.values()),
    ]
    try:
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        nodes = {key: node for key in wanted if not (node := storage.getNode(key)).empty()}
        return {key: node.mat() if node.isMap() else node.real() for key, node in nodes.items()}
    except (cv2.error, SystemError) as error:
        raise MotionFusionError(f"{path.name} is not a calibration file that OpenCV can read.") from error


def _choose(path: Path, cameras: Cameras, footage: Sequence[str], use: Sequence[str]) -> Cameras:
    """The cameras named in `use`, or else like the footage. A file of just as many is taken in order."""
    count, by_name = len(footage) or len(use) or max(2, len(cameras)), {c.name: c for c in cameras}
    if len(cameras) < count:
        raise MotionFusionError(f"{path.name} describes {len(cameras)} camera(s), and {count} are needed.")
    if use:
        if not len(use) == len(set(use) & by_name.keys()) == count:
            raise MotionFusionError(
                f"--use or --names must name {count} of {path.name}'s cameras: {', '.join(by_name)}."
            )
        return tuple(by_name[name] for name in use)
    if footage and not len(cameras) == count == 2:
        for is_like in (_same_words, _shares_words, _same_number):
            matches = [[c for c in cameras if is_like(_words(c.name), _words(name))] for name in footage]
            if all(len(found) == 1 for found in matches) and len({found[0] for found in matches}) == count:
                return tuple(found[0] for found in matches)
    if len(cameras) > count:
        raise MotionFusionError(
            f"Which of {path.name}'s cameras filmed {' and '.join(footage)}? It has {', '.join(by_name)}.\n"
            "Name the videos after them, or give their names in order: --names, or Names under Options."
        )
    return cameras


def _words(name: str) -> list[str]:
    """The words and numbers of a camera's or a file's name, whatever their case, accents or leading zeros."""
    plain = re.sub(r"\.[a-z]\w\w$|[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return [str(int(word)) if word.isdecimal() else word for word in re.findall(r"\d+|[^\W\d_]+", plain)]


def _same_words(camera: list[str], video: list[str]) -> bool:
    return camera == video


def _shares_words(camera: list[str], video: list[str]) -> bool:
    """Whether either name holds the other, as walk_left holds left. A bare number may be a take's."""
    short, long = sorted((" ".join(["", *words, ""]) for words in (camera, video)), key=len)
    return short in long and any(letter.isalpha() for letter in short)


def _same_number(camera: list[str], video: list[str]) -> bool:
    """Whether both have one N, in a name like N, cam_N, CameraN or int_cam0N_img."""
    own, other = (
        re.findall(r"(?:cam(?:era)? |^(?=\d+$))(\d+)", " ".join(words)) for words in (camera, video)
    )
    return bool(own) and own == other
