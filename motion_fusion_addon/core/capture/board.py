"""Calibration boards: naming one, printing it and finding its corners in a picture."""

from __future__ import annotations

import re
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import pdist

from ..arrays import Floats, Ints
from ..errors import MotionFusionError
from .footage import Picture

FEWEST_CORNERS = 6
_SPEC = re.compile(r"(chess|charuco):(\d+)[x×](\d+):(\d*\.?\d+)(?::(0?\.\d+))?(?::(?:dict_)?(\w+))?")  # noqa: RUF001
_SEARCH_SIDE = 1280  # pixels: a chessboard is sought at this size, then refined at full size
_REFINE_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.005)
_REFINE_REACH = 0.25  # of the distance to the nearest other corner
_MARGIN = 0.01  # metres of white round a printed board


@dataclass(frozen=True)
class Board:
    """A chessboard, counted in inner corners, or a ChArUco board, counted in squares.

    Attributes:
        square: The side of a square, in metres.
        marker: The side of a ChArUco marker, as a share of the square's.
    """

    is_charuco: bool
    columns: int
    rows: int
    square: float
    marker: float = 0.75
    dictionary: str = "DICT_4X4_1000"

    @staticmethod
    def parse(spec: str) -> Board:
        """A board from text such as chess:9x6:0.025 or charuco:4x5:0.054:0.75:4X4_1000."""
        found = _SPEC.fullmatch(spec.lower().replace(" ", ""))
        if not found:
            raise MotionFusionError(
                f"'{spec}' does not name a board. Write chess:9x6:0.025 (inner corners, and the side of a "
                "square in metres) or charuco:5x7:0.038 (squares)."
            )
        kind, columns, rows, square, marker, dictionary = found.groups()
        name = f"DICT_{dictionary.upper()}" if dictionary else Board.dictionary
        board = Board(
            kind == "charuco", int(columns), int(rows), float(square), float(marker or Board.marker), name
        )
        if not (3 <= board.columns <= 30 and 3 <= board.rows <= 30 and board.marker > 0):
            raise MotionFusionError(
                f"Board '{spec}' must have 3 to 30 columns and rows, and markers above 0."
            )
        if not 0.001 <= board.square < 1:
            raise MotionFusionError(f"Board '{spec}': give the side of a square in metres, such as 0.025.")
        if not hasattr(cv2.aruco, name):
            raise MotionFusionError(f"Board '{spec}': OpenCV has no dictionary {name}. Try 4X4_1000.")
        if board.is_charuco and board.columns * board.rows // 2 > len(board.markers().bytesList):
            raise MotionFusionError(f"Board '{spec}' needs more markers than {name} has.")
        return board

    def __str__(self) -> str:
        kind = (
            "ChArUco board with {}x{} squares" if self.is_charuco else "chessboard with {}x{} inner corners"
        )
        return kind.format(self.columns, self.rows)

    @property
    def grid(self) -> tuple[int, int]:
        """Inner corners across and down."""
        return self.columns - self.is_charuco, self.rows - self.is_charuco

    def corners(self) -> Floats:
        """(corners, 3), in metres on the board, row by row."""
        down, across = np.indices(self.grid[::-1]).reshape(2, -1)
        return np.column_stack([across, down, np.zeros(len(down))]) * self.square

    def numberings(self) -> list[Ints]:
        """The orders in which a detector may return the corners: a chessboard looks the same turned."""
        order = np.arange(np.prod(self.grid)).reshape(self.grid[::-1])
        turns = [0] if self.is_charuco else [0, 1, 2, 3] if self.columns == self.rows else [0, 2]
        return [np.rot90(order, turn).ravel() for turn in turns]

    def markers(self) -> cv2.aruco.Dictionary:
        """The dictionary of a ChArUco board."""
        return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, self.dictionary))

    def charuco(self, legacy: bool = False) -> cv2.aruco.CharucoBoard:
        """OpenCV's board. `legacy` is the layout that it printed before version 4.6."""
        size = (self.columns, self.rows)
        board = cv2.aruco.CharucoBoard(size, self.square, self.square * self.marker, self.markers())
        board.setLegacyPattern(legacy)
        return board

    def picture(self, pixels_per_square: int) -> Picture:
        """The board in black and white, without a margin."""
        across, down = (count + 1 for count in self.grid)
        if self.is_charuco:
            size = (across * pixels_per_square, down * pixels_per_square)
            return np.asarray(self.charuco().generateImage(size), np.uint8)
        squares = np.indices((down, across)).sum(0) % 2 * 255
        return squares.repeat(pixels_per_square, 0).repeat(pixels_per_square, 1).astype(np.uint8)

    def svg(self) -> str:
        """The board at its true size, for printing."""
        resolution = 96
        edges = np.diff((self.picture(resolution) == 0).astype(int), prepend=0, append=0)
        rows, starts = np.nonzero(edges > 0)
        runs = np.nonzero(edges < 0)[1] - starts
        path = "".join(f"M{x} {y}h{run}v1h{-run}z" for x, y, run in zip(starts, rows, runs, strict=True))
        width, height = ((count + 1) * self.square * 1000 + 2000 * _MARGIN for count in self.grid)
        place = f"translate({_MARGIN * 1000:g} {_MARGIN * 1000:g}) scale({self.square * 1000 / resolution})"
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}mm" height="{height:g}mm" '
            f'viewBox="0 0 {width:g} {height:g}"><rect width="100%" height="100%" fill="white"/>'
            f'<path transform="{place}" d="{path}"/></svg>\n'
        )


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
    markers.minMarkerPerimeterRate = 0.015
    markers.perspectiveRemovePixelPerCell, markers.perspectiveRemoveIgnoredMarginPerCell = 8, 0.25
    return cv2.aruco.CharucoDetector(board, corners, markers)


def spans_plane(corners: Floats) -> bool:
    """Whether corners (n, 3) of a board fix its pose: enough of them, and not all but one in a line."""
    if len(corners) < FEWEST_CORNERS:
        return False
    fullest_line = max(np.unique(corners[:, axis], return_counts=True)[1].max() for axis in (0, 1))
    return bool(len(corners) - fullest_line >= 2 and np.linalg.matrix_rank(corners - corners[0], 1e-6) == 2)
