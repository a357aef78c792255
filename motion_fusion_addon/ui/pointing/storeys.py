"""Cutting the view open above a storey, with Blender's clipping region. The scene does not change."""

import math
from typing import Any, ClassVar

import bpy
from bpy.props import IntProperty

from ...blender.scene.units import metres_per_unit
from ...core.errors import MotionFusionError
from ..common.base import Button, main_region
from .rays import CLIP_PLANES

CUT_HEIGHT, UNDER_THE_CEILING = 2.2, 0.05
"""Metres over a floor, and at least under its ceiling, at which the view is cut."""
DOWN = (0.0, 0.0, -1.0)
SAME_CUT = 0.01
"""Metres."""
WHOLE_VIEW = 30_000
"""Pixels: a border so wide that its tint, which Blender draws, fills the view from any side."""


def cut_of(view: Any) -> float:
    """The height in scene units above which a view shows nothing; infinite if it is not cut by us."""
    *normal, height = view.clip_planes[0]
    return height if view.use_clip_planes and tuple(normal) == DOWN else math.inf


class ShowStorey(Button):
    """Cut the view above the next storey, to look and click into a building. It needs Solid shading"""

    bl_idname = "motion_fusion.show_storey"
    bl_label = "Show Storey"
    bl_options: ClassVar[set[str]] = set()

    by: IntProperty(name="Direction", description="Above 0 goes up a storey, and below 0 down", default=-1)

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if main_region(context.area, "VIEW_3D") else "Use it in a 3D viewport"

    def run(self, context: Any) -> None:
        from ...blender.shots.previews import still_set
        from ...core.geometry.storeys import storeys_of

        region, unit = main_region(context.area, "VIEW_3D"), metres_per_unit(context.scene)
        now, storeys = cut_of(region.data) * unit, storeys_of(still_set(context.scene).surface)
        cuts = [
            each.floor + min(CUT_HEIGHT, each.headroom - UNDER_THE_CEILING)
            for each in storeys
            if math.isfinite(each.headroom)
        ]
        below = [each for each in cuts if each < now - SAME_CUT]
        above = [each for each in (*cuts, math.inf) if each >= now + SAME_CUT]
        if self.by < 0 and not below:
            raise MotionFusionError("There is no storey with a roof below this view.")
        _cut(context, region, (below[-1] if self.by < 0 else above[0]) / unit)


def _cut(context: Any, region: Any, height: float) -> None:
    view = region.data
    if math.isfinite(height):
        if not view.use_clip_planes:
            with context.temp_override(region=region):
                bpy.ops.view3d.clip_border(
                    xmin=-WHOLE_VIEW, xmax=WHOLE_VIEW, ymin=-WHOLE_VIEW, ymax=WHOLE_VIEW
                )
        view.clip_planes = [*[(*DOWN, height)] * CLIP_PLANES, *view.clip_planes[CLIP_PLANES:]]
        if context.space_data.shading.type not in ("SOLID", "WIREFRAME"):
            context.space_data.shading.type = "SOLID"
    view.use_clip_planes = math.isfinite(height)


def draw_storeys(layout: Any, context: Any) -> None:
    """The two buttons that go down into a building, and up out of it."""
    row = layout.row(align=True)
    row.operator(ShowStorey.bl_idname, text="Storey Down", icon="TRIA_DOWN").by = -1
    up = row.row(align=True)
    up.enabled = context.space_data.region_3d.use_clip_planes
    up.operator(ShowStorey.bl_idname, text="Up", icon="TRIA_UP").by = 1


CLASSES = (ShowStorey,)
