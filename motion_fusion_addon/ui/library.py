"""The Library panel: the user's clips, what was found in each, and the buttons to add and play them."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, StringProperty

from ..api import clips as api
from ..blender.clips.importing import COLLECTIONS, ImportedClips
from ..blender.clips.playing import is_playing
from ..blender.clips.settings import ClipSettings
from ..blender.clips.sources import sources_on
from ..blender.clips.store import analysis_of
from ..core.clips.analysis.analyse import Analysis
from ..core.errors import MotionFusionError
from ..core.io.inputs import CLIP_SUFFIXES
from ..core.model.modes import Mode, mode_label
from ..core.progress import Job
from ..core.wording import natural_order
from .common.base import Button, FoldedPanel, active_character, active_item, draw_optional, paragraph
from .common.jobs import JobButton, draw_job

SHOWN_PROBLEMS, SHOWN_CLIPS = 5, 10

_action_items: list[tuple[str, str, str]] = []
"""Blender does not keep the strings of a dynamic menu alive."""


def _active_clip(context: Any) -> ClipSettings | None:
    return active_item(context.scene.motion_fusion_library, "clips", "active_clip")


def _active_armature(context: Any) -> bpy.types.Object | None:
    """The selected armature, or that of the selected mesh, or else the highlighted character's."""
    obj = context.active_object
    if obj and obj.select_get() and (armature := obj if obj.type == "ARMATURE" else obj.find_armature()):
        return armature
    member = active_character(context)
    return member.armature if member else None


def _examined(clip: ClipSettings) -> Analysis | str:
    """A clip's analysis, or why it has none."""
    try:
        return analysis_of(clip)
    except MotionFusionError as error:
        return str(error)


def _tell(operator: Any, result: ImportedClips) -> None:
    for problem in result.problems[-SHOWN_PROBLEMS:]:
        operator.report({"WARNING"}, problem)
    clips = repr(result.names[0]) if len(result.names) == 1 else f"{len(result.names)} clips"
    added = "Added " + " and ".join([clips] * bool(result.names) + [f"the pack {n!r}" for n in result.packs])
    if result.problems:
        operator.report({"WARNING"}, f"{added}. {result.problems[0]}")
    else:
        operator.report({"INFO"}, added)


class ImportClips(JobButton):
    """Add BVH, FBX, glTF, AMC or .blend files, a zip or a pack. With no file chosen, add the whole folder"""

    bl_idname = "motion_fusion.import_clips"
    bl_label = "Import Clips"

    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN"})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default=";".join(f"*{each}" for each in CLIP_SUFFIXES), options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.filter_glob = ";".join(f"*{each}" for each in CLIP_SUFFIXES + COLLECTIONS)
        return self.ask_for_file(context)

    def draw(self, context: Any) -> None:
        paragraph(
            self.layout, context, "Choose files, or none to add the whole folder as a pack too.", "INFO"
        )

    def start(self, context: Any) -> Job[ImportedClips]:
        folder = Path(bpy.path.abspath(self.directory))
        paths = [folder / file.name for file in self.files if file.name]
        return api.import_job(paths or [folder], scene=context.scene)

    def finish(self, context: Any, result: ImportedClips) -> None:
        _tell(self, result)


def _actions(_operator: Any, context: Any) -> list[tuple[str, str, str]]:
    armature = context and _active_armature(context)
    _action_items[:] = (
        [(source.action, source.action, "") for source in sources_on(armature)] if armature else []
    )
    return _action_items


class AddAction(Button):
    """Add one of this file's actions to the library, as the selected armature plays it"""

    bl_idname = "motion_fusion.add_action_clip"
    bl_label = "Add Action"
    bl_property = "action"

    action: EnumProperty(name="Action", items=_actions)

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        if not bpy.data.actions:
            return "This file has no actions"
        return None if _active_armature(context) else "Select the armature that the action moves"

    def invoke(self, context: Any, event: Any) -> set[str]:
        if not _actions(self, context):
            return self.execute(context)
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        _tell(self, api.add_clip(_active_armature(context), action=self.action or None, scene=context.scene))


class ClipButton(Button):
    """A button that acts on the highlighted clip."""

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if _active_clip(context) else "Import a clip first"

    @staticmethod
    def clip_name(context: Any) -> str:
        library = context.scene.motion_fusion_library
        return library.clips[library.active_clip].name


class RemoveClip(ClipButton):
    """Take the clip out of the library"""

    bl_idname = "motion_fusion.remove_clip"
    bl_label = "Remove Clip"

    def run(self, context: Any) -> None:
        api.remove_clip(self.clip_name(context), scene=context.scene)


class PlayClip(ClipButton):
    """Play the clip on a mannequin at the 3D cursor"""

    bl_idname = "motion_fusion.play_clip"
    bl_label = "Play"

    def run(self, context: Any) -> None:
        api.play_clip(self.clip_name(context), scene=context.scene)
        if not bpy.app.background and not context.screen.is_animation_playing:
            bpy.ops.screen.animation_play()


class StopClip(Button):
    """Stop playing, and take the mannequin away"""

    bl_idname = "motion_fusion.stop_clip"
    bl_label = "Stop"

    def run(self, context: Any) -> None:
        if not bpy.app.background and context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel()
        api.play_clip(None, scene=context.scene)


class ApplyClip(ClipButton):
    """Key the clip on the selected armature where it stands, with no route and with its feet cleaned"""

    bl_idname = "motion_fusion.apply_clip"
    bl_label = "Put on Rig"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return super().why_not(context) or (None if _active_armature(context) else "Select an armature")

    def run(self, context: Any) -> None:
        for problem in api.apply_clip(
            self.clip_name(context), _active_armature(context), scene=context.scene
        ):
            self.report({"WARNING"}, problem)


class ClipList(bpy.types.UIList):
    bl_idname = "MOTIONFUSION_UL_library"

    def draw_item(
        self, context: Any, layout: Any, data: Any, clip: Any, icon: int, owner: Any, active: str
    ) -> None:
        layout.use_property_split = False
        found = _examined(clip)
        row = layout.row(align=True)
        row.prop(clip, "use", text="")
        row.label(text=_without_start(clip.name, _shared_start(data)), translate=False)
        mode = row.row()
        mode.alignment, mode.active = "RIGHT", False
        if isinstance(found, str):
            mode.label(icon="ERROR")
        elif found.used.mode:
            mode.label(text=mode_label(found.used.mode))

    def draw_filter(self, context: Any, layout: Any) -> None:
        """The search field is above the list, where it is always seen."""

    def filter_items(self, context: Any, data: Any, name: str) -> tuple[list[int], list[int]]:
        search = context.window_manager.motion_fusion_search
        shown = [self.bitflag_filter_item * is_found(clip, search) for clip in data.clips]
        names = list(enumerate(clip.name for clip in data.clips))
        return shown, bpy.types.UI_UL_list.sort_items_helper(names, lambda each: natural_order(each[1]))


def is_found(clip: ClipSettings, search: str) -> bool:
    """Whether each word of a search is in a clip's name or in its mode, in any letter case."""
    if not (missing := [word for word in _words(search) if word not in " ".join(_words(clip.name))]):
        return True
    modes = [mode for mode in Mode if all(word in mode for word in missing)]
    return bool(modes) and not isinstance(found := _examined(clip), str) and found.used.mode in modes


def _words(text: str) -> list[str]:
    return re.split(r"[\s_]+", unicodedata.normalize("NFC", text).casefold().strip())


def _shared_start(library: Any) -> str:
    """The words that all names begin with, as the takes of one performer do."""
    names = library.clips.keys() if len(library.clips) > SHOWN_CLIPS else [""]
    start = os.path.commonprefix(names)  # noqa: RUF071
    return re.sub(r"[^\s_|-]*$", "", start)


def _without_start(name: str, start: str) -> str:
    return name.removeprefix(start) or name


class LibraryPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_library"
    bl_label = "Library"

    def fill(self, layout: Any, context: Any) -> None:
        library = context.scene.motion_fusion_library
        row = layout.row(align=True)
        draw_job(row, ImportClips, text="Import", icon="IMPORT")
        row.operator(AddAction.bl_idname, text="Action", icon="ACTION")
        if library.clips:
            row.operator(RemoveClip.bl_idname, text="", icon="REMOVE")
            column, rows = layout.column(align=True), min(max(len(library.clips), 3), SHOWN_CLIPS)
            column.prop(context.window_manager, "motion_fusion_search", text="", icon="VIEWZOOM")
            column.template_list(ClipList.bl_idname, "", library, "clips", library, "active_clip", rows=rows)
        else:
            paragraph(layout, context, "Every mode has a starter clip. A clip that you add replaces it.")
        row = layout.row(align=True)
        if clip := _active_clip(context):
            row.operator(PlayClip.bl_idname, icon="PLAY")
        if is_playing(context.scene):
            row.operator(StopClip.bl_idname, icon="SNAP_FACE")
        if clip:
            layout.operator(ApplyClip.bl_idname, icon="ARMATURE_DATA")
            layout.prop(clip, "name", text="")
            layout.prop(clip, "mode")
            found = _examined(clip)
            paragraph(layout, context, *((found, "ERROR") if isinstance(found, str) else (_summary(found),)))


def _summary(found: Analysis) -> str:
    motion, cycle = found.clip.motion, found.clip.cycle
    text = f"{len(motion) / motion.fps:.1f} s of a figure {motion.body.height:.2f} m tall."
    if cycle:
        return f"{text} Cycle: {cycle.period:.2f} s and {cycle.stride:.2f} m, at {cycle.speed:.2f} m/s."
    return text if found.used.mode else f"{text} Fuse will use it once you choose a mode."


class OverridesPanel(FoldedPanel):
    bl_idname = "MOTIONFUSION_PT_library_overrides"
    bl_parent_id = LibraryPanel.bl_idname
    bl_label = "Overrides"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _active_clip(context) is not None

    def fill(self, layout: Any, context: Any) -> None:
        clip: Any = _active_clip(context)
        if not isinstance(found := _examined(clip), str):
            paragraph(layout.box(), context, _settings_in_use(found, clip.length))
        for name, unit in (("first", ""), ("last", ""), ("fps", ""), ("unit", "m"), ("contact_speed", "m/s")):
            draw_optional(layout, clip, name, unit)
        for name in ("up", "drift", "in_place"):
            layout.prop(clip, name)
        for name in ("heading", "floor"):
            row = layout.row(align=True, heading=name.title())
            row.prop(clip, f"has_{name}", text="")
            value = row.row()
            value.active = getattr(clip, f"has_{name}")
            value.prop(clip, name, text="m" if name == "floor" else "")


def _settings_in_use(found: Analysis, length: int) -> str:
    used = found.used
    first, last = used.frames or (1, length)
    notes = [", drift removed"] * bool(used.drift) + [", in place"] * bool(used.in_place)
    return (
        f"In use: frames {first} to {last} of {length} at {used.fps:.4g} fps, unit {used.unit:.3g} m, "
        f"{used.up} up, heading {used.heading:.0f}°, floor {used.floor:.2f} m{''.join(notes)}."
    )


def register() -> None:
    """The search is no part of the scene."""
    bpy.types.WindowManager.motion_fusion_search = StringProperty(
        name="Search", description="Words of a clip's name, or its mode", options={"TEXTEDIT_UPDATE"}
    )


def unregister() -> None:
    """Undo `register`."""
    del bpy.types.WindowManager.motion_fusion_search


CLASSES = (
    ImportClips,
    AddAction,
    RemoveClip,
    PlayClip,
    StopClip,
    ApplyClip,
    ClipList,
    LibraryPanel,
    OverridesPanel,
)
