"""Calibration boards: naming one, and printing it."""

from __future__ import annotations

import re
from dataclasses import dataclass

import cv2
import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Floats, Ints
from ..footage import Picture

_SPEC = re.compile(r"(chess|charuco):(\d+)[x×](\d+):(\d*\.?\d+)(?::(0?\.\d+))?(?::(?:dict_)?(\w+))?")  # noqa: RUF001
_MARGIN = 0.01  # metres of white round a printed board
_LEAST_COUNT, _MOST_COUNT = 3, 30  # columns, and rows
_SMALLEST_SQUARE, _LARGEST_SQUARE = 0.001, 1  # metres; a larger one was given in another unit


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
        counts_fit = all(_LEAST_COUNT <= count <= _MOST_COUNT for count in (board.columns, board.rows))
        if not (counts_fit and board.marker > 0):
            raise MotionFusionError(
                f"Board '{spec}' must have {_LEAST_COUNT} to {_MOST_COUNT} columns and rows, "
                "and markers above 0."
            )
        if not _SMALLEST_SQUARE <= board.square < _LARGEST_SQUARE:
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
        resolution = 96  # pixels per square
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
