"""Height queries for placing one character's feet."""

import numpy as np

from ...geometry.surface import Surface
from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.modes import Mode
from ...model.track import Track

MIN_BOARD_DEPTH = 0.06
"""Metres. The ground is sampled at points, and a thinner obstacle could lie between two of them."""
BOARD_HALF_WIDTH = 0.4
"""Metres to each side of the track over which a thin obstacle is thickened."""


class Ground:
    """The set's floors, with every thin obstacle that the track steps over made thick enough to find."""

    def __init__(self, surface: Surface, track: Track) -> None:
        self.surface = surface
        self._boards: list[tuple[Floats, Floats]] = []
        for phase in track.phases:
            obstacle = phase.manner.obstacle
            if phase.manner.mode is Mode.STEP_OVER and obstacle:
                near, far = np.array(obstacle.near), np.array(obstacle.far)
                if rot.norm(far - near) < MIN_BOARD_DEPTH:
                    heading = rot.about(rot.Z, track.facing[(phase.start + phase.end) // 2])
                    self._boards.append(((near + far) / 2, rot.to_matrix(heading)))

    def floor_under(self, points: Floats) -> Floats:
        """The height of the highest floor at or below each point (..., 3); -inf where there is none."""
        heights = self.surface.floor_under(points)
        for top, axes in self._boards:
            ahead, aside, above = np.moveaxis((points - top) @ axes, -1, 0)
            on = (np.abs(ahead) < MIN_BOARD_DEPTH / 2) & (np.abs(aside) < BOARD_HALF_WIDTH) & (above >= 0)
            heights = np.where(on, np.maximum(heights, top[2]), heights)
        return heights
