"""Calibration from known points that don't lie in one plane."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Floats
from ..camera import Camera, Cameras
from ..footage import Footage
from ..requests import KnownPoints
from ..text import small_text
from .camera_files import Calibration

FEWEST_POINTS = 6
COLUMNS = ("x", "y", "z", "a_x", "a_y", "b_x", "b_y")
_COMMENT = re.compile(r"#(?!\S+[!?]$|n/a$)")  # but not a spreadsheet's #REF!
_LEAST_DEPTH = 0.015  # the points' extent out of their plane, as a share of their extent along it
_FOCAL_GUESSES = (0.5, 0.8, 1.3, 2.5)  # times the picture's longer side
# What stays fixed unless there are this many points: each unknown needs a few to pin it down.
_FREED_AT = {
    8: cv2.CALIB_FIX_K1,
    15: cv2.CALIB_FIX_PRINCIPAL_POINT,
    20: cv2.CALIB_FIX_K2,
    40: cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_ASPECT_RATIO,
}


def read_known_points(path: Path) -> KnownPoints:
    """Points from a CSV file with the `COLUMNS`. A pixel is left empty where the point is hidden."""
    lines = small_text(path).splitlines()
    for delimiter in ",;\t":
        rows = [[cell.strip().lower() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
        titles = [[re.sub(r"[ -]", "_", cell) for cell in row] for row in rows]
        header = next((index for index, row in enumerate(titles) if set(COLUMNS) <= set(row)), None)
        if header is not None:
            break
    else:
        raise MotionFusionError(f"{path.name} needs a header line with the columns {','.join(COLUMNS)}.")
    records = (
        _record(dict(zip(titles[header], row, strict=False)), f"{path.name}, line {number}")
        for number, row in enumerate(rows[header + 1 :], header + 2)
        if any(row) and not _COMMENT.match(row[0])
    )
    table = np.array(list(records)).reshape(-1, len(COLUMNS))
    return KnownPoints(table[:, :3], np.stack([table[:, 3:5], table[:, 5:]]))


def _record(cells: dict[str, str], where: str) -> list[float]:
    values = []
    for column in COLUMNS:
        cell = cells.get(column, "").replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", cell) and (cell or column in "xyz"):
            raise MotionFusionError(f"{where}: '{column}' must be a number, not '{cells.get(column, '')}'.")
        values.append(float(cell or "nan"))
    return values


def calibrate_with_points(
    footage: tuple[Footage, Footage], points: KnownPoints, lenses: Cameras | None = None
) -> Calibration:
    """Place both cameras in the points' world, and measure their lenses unless they are given."""
    cameras, misses = [], []
    for view, pixels, lens in zip(footage, points.pixels, lenses or (None, None), strict=True):
        seen = np.isfinite(pixels).all(-1)
        places, pixels = points.places[seen], pixels[seen]
        _check(view, places)
        middle = places.mean(0)  # OpenCV works in single precision, which far-off points would defeat
        try:
            camera = _place(lens or _measure_lens(view, places - middle, pixels), places - middle, pixels)
        except cv2.error as error:
            raise MotionFusionError(
                f"No camera fits the points in {view.name}. Check that each is marked where it is seen."
            ) from error
        cameras.append(camera.in_world(np.eye(3), middle))
        misses.append(cameras[-1].project(places) - pixels)
    rms = float(np.sqrt((np.concatenate(misses) ** 2).sum(-1).mean()))
    return Calibration((cameras[0], cameras[1]), rms=rms)


def _check(footage: Footage, places: Floats) -> None:
    if len(places) < FEWEST_POINTS:
        raise MotionFusionError(
            f"Only {len(places)} known points are marked in {footage.name}. Mark {FEWEST_POINTS} or more."
        )
    extent = np.linalg.svd(places - places.mean(0), compute_uv=False)
    if extent[2] <= _LEAST_DEPTH * extent[0]:
        raise MotionFusionError(
            f"The known points in {footage.name} are coplanar: they all lie in or near one plane.\n"
            "Add some well above it, such as the corners of a table."
        )


def _place(lens: Camera, places: Floats, pixels: Floats) -> Camera:
    """A camera's pose from points (n, 3) and their pixels (n, 2): perspective-n-point, then refinement."""
    _, turn, shift = cv2.solvePnP(places, pixels, lens.matrix, lens.distortion, flags=cv2.SOLVEPNP_SQPNP)
    turn, shift = cv2.solvePnPRefineLM(places, pixels, lens.matrix, lens.distortion, turn, shift)
    return replace(
        lens, rotation=cv2.Rodrigues(turn)[0].astype(float), translation=shift.ravel().astype(float)
    )


def _measure_lens(footage: Footage, places: Floats, pixels: Floats) -> Camera:
    """The lens by non-linear least squares, from the best of a few first guesses."""
    fixed = sum(flag for count, flag in _FREED_AT.items() if len(places) < count)
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_FIX_K3 | fixed
    (width, height), fits = footage.size, []
    for focal in np.multiply(_FOCAL_GUESSES, max(footage.size)):
        guess = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        views = [places.astype(np.float32)], [pixels.astype(np.float32)]
        fits.append(cv2.calibrateCamera(*views, footage.size, guess, np.zeros(5), flags=flags))
    _, matrix, distortion, *_ = min(fits, key=lambda fit: fit[0])
    return Camera(footage.name, footage.size, matrix.astype(float), distortion.ravel().astype(float))
