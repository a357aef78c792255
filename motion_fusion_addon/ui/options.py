"""The Options panel: what holds for the whole shot."""

from typing import Any

from ..core.model.options import ShotOptions
from .common.base import FoldedPanel, scene_settings
from .common.rows import draw_settings
from .node_editor import draw_tree_choice


class OptionsPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_options"
    bl_label = "Options"

    def fill(self, layout: Any, context: Any) -> None:
        settings = scene_settings(context)
        layout.row().prop(context.window_manager, "motion_fusion_time_unit", expand=True)
        draw_tree_choice(layout, settings, own=False)
        column = layout.column()
        draw_settings(column, context, settings, ShotOptions, "options")
        column.prop(settings, "use_scene_range")


CLASSES = (OptionsPanel,)
