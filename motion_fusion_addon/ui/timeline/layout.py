"""Where the rows and the bars lie in a Timeline, in pixels."""

from dataclasses import dataclass
from typing import Any

from ...api import retiming
from ...blender.settings import in_scene
from ..common.base import scene_settings
from .bars import Bar, bars_of, settings_at

ROW, RULER, SUMMARY, SCROLLER, MARKERS = 20, 24, 22, 12, 26
"""Heights at an interface scale of 1: of a row, and of what Blender draws above the rows and below them."""
HANDLE = 6
"""The width of a bar's end."""


@dataclass(frozen=True)
class Layout:
    """`rows` has the bottom of each row that fits, by its character's index. `left_out` counts the rest."""

    region: Any
    scale: float
    rows: dict[int, float]
    bars: list[Bar]
    left_out: int

    @property
    def height(self) -> float:
        """Of a row."""
        return ROW * self.scale

    def x_of(self, frame: float) -> float:
        left, right = (self.frame_at(x) for x in (0, self.region.width))
        return (frame - left) / (right - left) * self.region.width

    def frame_at(self, x: float) -> float:
        return self.region.view2d.region_to_view(x, 0)[0]

    def box_of(self, bar: Bar) -> tuple[tuple[float, float], tuple[float, float]]:
        """Its lower left corner and its upper right. One that plays over others has the top of the row."""
        bottom, left = self.rows[bar.character], self.x_of(bar.start)
        low = bottom + (0.6 * self.height if bar.plays_over else self.scale)
        return (left, low), (max(self.x_of(bar.end) - 1, left + 3), bottom + self.height - self.scale)

    def bar_at(self, scene: Any, x: float, y: float) -> tuple[Bar, bool] | None:
        """The bar under a pixel, and whether that is on an end which can be dragged."""
        for bar in sorted(self.bars, key=lambda each: not each.plays_over):
            (left, bottom), (right, top) = self.box_of(bar)
            if left <= x <= right + 1 and bottom <= y <= top:
                is_at_end = x > right - min(HANDLE * self.scale, (right - left) / 2)
                return bar, is_at_end and retiming.can_stretch(settings_at(scene, bar.character, bar.task))
        return None


def is_timeline(context: Any) -> bool:
    """Whether the editor is a Timeline, and the scene has a cast to show there."""
    return getattr(context.space_data, "mode", None) == "TIMELINE" and bool(scene_settings(context).cast)


def layout_of(context: Any) -> Layout | None:
    """None where no bars are shown. If not all rows fit, the active character's is among those that do."""
    if not (is_timeline(context) and context.window_manager.motion_fusion_overlay.bars):
        return None
    scene, region, scale = context.scene, context.region, context.preferences.system.ui_scale or 1.0
    settings, has_markers = (
        scene_settings(context),
        scene.timeline_markers and context.space_data.show_markers,
    )
    room = region.height / scale - RULER - SCROLLER - MARKERS * bool(has_markers)
    under_keys = SUMMARY * (room >= SUMMARY + ROW)
    cast = [at for at, member in enumerate(settings.cast) if in_scene(scene, member.armature)]
    count = max(int((room - under_keys) / ROW), 1)
    first = max(
        (cast.index(settings.active_character) if settings.active_character in cast else 0) - count + 1, 0
    )
    top = region.height - (RULER + under_keys) * scale
    rows = {at: top - (row + 1) * ROW * scale for row, at in enumerate(cast[first : first + count])}
    return Layout(
        region, scale, rows, [bar for at in rows for bar in bars_of(scene, at)], len(cast) - len(rows)
    )
