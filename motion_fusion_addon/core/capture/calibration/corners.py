"""Finding a calibration board's corners in a picture."""

import cv2
import numpy as np
from scipy.spatial.distance import pdist

from ...math.arrays import Floats
from ..footage import Picture
from .board import Board

FEWEST_CORNERS = 6
_SEARCH_SIDE = 1280  # pixels: a chessboard is sought at this size, then refined at full size
_REFINE_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.005)
"""When sub-pixel refinement stops: after so many iterations, or at a step of this many pixels."""
_REFINE_REACH = 0.25  # of the distance to the nearest other corner
_LEAST_PERIMETER = 0.015  # of a marker, as a share of the picture's longer side
_CELL_PIXELS, _CELL_MARGIN = 8, 0.25  # a rectified marker's pixels per bit; the share of margin ignored


class CornerFinder:
    """Finds one board in many pictures. A ChArUco board may be printed in negative, or the old way."""

    def __init__(self, board: Board) -> None:
        self._board = board
        layouts = [False, True] if board.rows % 2 == 0 else [False]
        self._printings = [
            (_far_sighted(board.charuco(legacy)), negative)
            for legacy in (layouts if board.is_charuco else [])
            for negative in (False, True)
        ]

    def find(self, picture: Picture) -> Floats:
        """(corners, 2), in pixels; NaN for those not seen."""
        grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)
        return self._charuco(grey) if self._board.is_charuco else self._chess(grey)

    def _unseen(self) -> Floats:
        return np.full((np.prod(self._board.grid), 2), np.nan)

    def _chess(self, grey: Picture) -> Floats:
        scale = min(1.0, _SEARCH_SIDE / max(grey.shape))
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
        found, corners = cv2.findChessboardCorners(small, self._board.grid, flags=flags)
        if not found:
            return self._unseen()
        rough = ((corners.reshape(-1, 2) + 0.5) / scale - 0.5).astype(np.float32)
        reach = max(2, int(pdist(rough).min() * _REFINE_REACH))
        return cv2.cornerSubPix(grey, rough, (reach, reach), (-1, -1), _REFINE_UNTIL).astype(float)

    def _charuco(self, grey: Picture) -> Floats:
        corners = self._unseen()
        for detector, negative in self._printings:
            pixels, ids, _, _ = detector.detectBoard(255 - grey if negative else grey)
            if ids is not None and spans_plane(self._board.corners()[ids.ravel()]):
                self._printings = [(detector, negative)]
                corners[ids.ravel()] = pixels.reshape(-1, 2)
                break
        return corners


def _far_sighted(board: cv2.aruco.CharucoBoard) -> cv2.aruco.CharucoDetector:
    """A detector for a board across a room. OpenCV's defaults lose a sheet of A4 at two metres."""
    corners, markers = cv2.aruco.CharucoParameters(), cv2.aruco.DetectorParameters()
    corners.tryRefineMarkers = True
    markers.minMarkerPerimeterRate = _LEAST_PERIMETER
    markers.perspectiveRemovePixelPerCell = _CELL_PIXELS
    markers.perspectiveRemoveIgnoredMarginPerCell = _CELL_MARGIN
    return cv2.aruco.CharucoDetector(board, corners, markers)


def spans_plane(corners: Floats) -> bool:
    """Whether corners (n, 3) of a board fix its pose: enough of them, and not all but one in a line."""
    if len(corners) < FEWEST_CORNERS:
        return False
    fullest_line = max(np.unique(corners[:, axis], return_counts=True)[1].max() for axis in (0, 1))
    return bool(len(corners) - fullest_line >= 2 and np.linalg.matrix_rank(corners - corners[0], 1e-6) == 2)
