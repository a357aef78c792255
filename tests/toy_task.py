"""A kind of task from outside the package: all that another add-on has to write, but for `register(Nod)`."""

from dataclasses import dataclass, replace

import numpy as np

from motion_fusion_addon.core.animation.layer import MASKS
from motion_fusion_addon.core.math import rotations
from motion_fusion_addon.core.model.segment import Segment
from motion_fusion_addon.core.model.settings import Choice, Number, setting
from motion_fusion_addon.core.model.task import FacingTask
from motion_fusion_addon.core.skeleton.joints import Joint

SECONDS = 1.0
TOWARDS = (("front", 0, "Chin to chest"), ("side", 1, "Ear to the right shoulder"))
AXES = {"front": np.array([0.0, 1.0, 0.0]), "side": np.array([1.0, 0.0, 0.0])}


@dataclass(frozen=True, eq=False, kw_only=True)
class Nod(FacingTask):
    """Dip the head once"""

    do = "nod"
    icon = "USER"

    degrees: float = setting(Number(5, 45), "Degrees", "How far the head dips", 20.0)
    towards: str = setting(Choice(TOWARDS), "Towards", "Which way it dips", "front")

    def plan(self, body, world):
        return Segment(SECONDS)

    def animate(self, timed, context):
        layer = context.below.part(slice(timed.start, timed.end))
        angles = np.radians(self.degrees) * np.sin(np.linspace(0, np.pi, len(layer.weight))) ** 2
        axes = rotations.rotate(layer.pose.upper[:, Joint.PELVIS], AXES[self.towards])
        layer.pose.turn(axes * angles[:, None], MASKS["head"])
        return [replace(layer, mask=MASKS["head"])]
