"""The Meetings panel."""

from typing import Any

from .. import api
from ..blender.settings import in_scene
from .cast import selected_armatures
from .common.base import Button, FoldedPanel, active_character, armatures_in
from .common.lists import of_scene
from .common.rows import draw_time
from .common.selection import select_only
from .pointing.placing import draw_marker


class AddMeeting(Button):
    """Have the two selected characters shake hands, at a marker to drag"""

    bl_idname = "motion_fusion.add_meeting"
    bl_label = "Add Meeting"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if len(set(armatures_in(context))) > 1 else "A meeting needs two characters in the cast"

    def run(self, context: Any) -> None:
        cast, member = armatures_in(context), active_character(context)
        wanted = [*selected_armatures(context), member and member.armature, *cast]
        pair = [*dict.fromkeys(armature for armature in wanted if armature in cast)][:2]
        first, second = sorted(pair, key=cast.index)
        select_only(context, api.add_meeting(first, second).marker)


def _meeting_row(layout: Any, context: Any, meeting: Any) -> None:
    pair = (meeting.first, meeting.second)
    is_whole = all(in_scene(context.scene, obj) for obj in (*pair, meeting.marker))
    names = " and ".join(obj.name if obj else "nobody" for obj in pair)
    layout.label(text=names, icon="COMMUNITY" if is_whole else "ERROR")


MEETINGS = of_scene("meeting", "meetings", _meeting_row)


class MeetingsPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_meetings"
    bl_label = "Meetings"

    def fill(self, layout: Any, context: Any) -> None:
        MEETINGS.draw(layout, context)
        if meeting := MEETINGS.active(context):
            column = layout.column()
            for name in ("first", "second", "action"):
                column.prop(meeting, name)
            draw_marker(column, context, meeting, "marker")
            draw_time(column, context, meeting, "time", "Auto")


CLASSES = (AddMeeting, *MEETINGS.classes("Remove this meeting and its marker"), MeetingsPanel)
