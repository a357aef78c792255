"""The state machine in the node editor: opening it, its Add menu, and outlines on active and faulty nodes."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty

from .. import api
from ..blender.nodes import conditions, states
from ..blender.nodes.tree import MachineNode
from ..blender.settings.character import TREE_TYPE
from .common.base import Button, active_character, cast_in, main_region, scene_settings
from .overlay.paint import Drawing
from .overlay.shapes import frame_around

ACTIVE_COLOUR = (1.0, 0.8, 0.1, 1.0)
FAULT_COLOUR = (1.0, 0.15, 0.1, 1.0)
OUTLINE = 7
MARGIN = 40

_handles: list[Any] = []
_just_opened: set[int] = set()
"""Trees to bring into view after their next draw, which gives their nodes a size."""


def _shows_our_trees(context: Any) -> bool:
    return getattr(context.space_data, "tree_type", None) == TREE_TYPE


def _followed_tree(context: Any, member: Any) -> Any:
    return member.tree or scene_settings(context).tree


def frame_nodes() -> None:
    """Fill each of our editors with its tree. Blender's View All leaves half of the room unused."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.ui_type == TREE_TYPE and (tree := area.spaces.active.edit_tree) and tree.nodes:
                region = main_region(area, "NODE_EDITOR")
                corners = np.array([corner for node in tree.nodes for corner in bounds(node)])
                (left, bottom), (right, top) = (
                    region.view2d.view_to_region(*corner, clip=False)
                    for corner in (corners.min(axis=0) - MARGIN, corners.max(axis=0) + MARGIN)
                )
                with bpy.context.temp_override(window=window, area=area, region=region):
                    bpy.ops.view2d.zoom_border(xmin=left, xmax=right, ymin=bottom, ymax=top)


def _open_editor(context: Any, tree: Any) -> None:
    """Show a tree in a node editor of this screen; without one, split the current area for it."""
    areas = list(context.screen.areas)
    editor = next((area for area in areas if area.type == "NODE_EDITOR"), None)
    if editor is None and bpy.ops.screen.area_split.poll():
        bpy.ops.screen.area_split(direction="VERTICAL", factor=0.499)
        editor = next((area for area in context.screen.areas if area not in areas), None)
    if editor:
        editor.ui_type = TREE_TYPE
        editor.spaces.active.node_tree = tree
        editor.spaces.active.show_region_ui = False
        _just_opened.add(tree.session_uid)


class EditTree(Button):
    """Open the state machine in the node editor. If there is none yet, start from the default"""

    bl_idname = "motion_fusion.edit_tree"
    bl_label = "Edit State Machine"

    own: BoolProperty(
        name="Own State Machine", description="The active character's, not the scene's", options={"SKIP_SAVE"}
    )

    def run(self, context: Any) -> None:
        member = active_character(context) if self.own else None
        tree = (member or scene_settings(context)).tree or api.add_tree(member)
        if context.area and not bpy.app.background:
            _open_editor(context, tree)


def draw_tree_choice(layout: Any, owner: Any, *, own: bool) -> None:
    """The tree of a character or of the scene, with the button that makes or opens it."""
    row = layout.row(align=True)
    row.prop(owner, "tree", text="State Machine")
    row.operator(EditTree.bl_idname, text="", icon="NODETREE" if owner.tree else "ADD").own = own


def draw_add_menu(menu: Any, context: Any) -> None:
    """Our nodes in the editor's Add menu, with a Compare node for each quantity."""
    if not _shows_our_trees(context):
        return
    for node in states.CLASSES:
        _add_entry(menu.layout, node, node.bl_label)
    menu.layout.separator()
    for fact, quantity in conditions.QUANTITIES.items():
        setting = _add_entry(menu.layout, conditions.CompareNode, quantity.label).settings.add()
        setting.name, setting.value = "fact", repr(fact.value)
    _add_entry(menu.layout, conditions.RegionNode, conditions.RegionNode.bl_label)
    menu.layout.separator()
    for logic in (conditions.AndNode, conditions.OrNode, conditions.NotNode):
        _add_entry(menu.layout, logic, logic.bl_label)


def _add_entry(layout: Any, node: type[MachineNode], text: str) -> Any:
    entry = layout.operator("node.add_node", text=text)
    entry.type, entry.use_transform = node.bl_idname, True
    return entry


def draw_header(header: Any, context: Any) -> None:
    """Say who follows the tree on show, since a tree that nobody follows changes nothing."""
    if not _shows_our_trees(context):
        return
    tree = context.space_data.edit_tree
    if not tree or not tree.nodes:
        header.layout.operator(EditTree.bl_idname, text="Edit the Scene's State Machine", icon="NODETREE")
        return
    names = [member.armature.name for member in cast_in(context) if _followed_tree(context, member) == tree]
    users = ", ".join(names) if 0 < len(names) <= 2 else f"{len(names)} characters"
    header.layout.label(text=f"Followed by {users}", icon="ARMATURE_DATA" if names else "INFO")


def outlined(context: Any, tree: Any) -> dict[Any, tuple[float, ...]]:
    """The colours of the nodes at fault, and of the active character's state at the current frame."""
    from ..blender.nodes.timeline import active_state

    colours: dict[Any, tuple[float, ...]] = {}
    member = active_character(context)
    if member and _followed_tree(context, member) == tree:
        node = active_state(tree, member.armature, context.scene.frame_current)
        colours = {node: ACTIVE_COLOUR} if node else {}
    return colours | {
        n: FAULT_COLOUR for n in tree.nodes if isinstance(n, MachineNode) and not n.mute and n.fault()
    }


def _draw_outlines() -> None:
    context = bpy.context
    if not _shows_our_trees(context) or not context.space_data.edit_tree:
        return
    tree, scale = context.space_data.edit_tree, context.preferences.system.ui_scale
    if tree.session_uid in _just_opened:
        _just_opened.clear()
        bpy.app.timers.register(frame_nodes)
    for node, colour in outlined(context, tree).items():
        Drawing(frame_around(*bounds(node), OUTLINE * scale, colour)).paint()


def bounds(node: Any) -> tuple[tuple[float, float], tuple[float, float]]:
    """A drawn node's lower left and upper right corners, in its editor's view."""
    scale = bpy.context.preferences.system.ui_scale
    (left, top), (width, height) = _corner(node) * scale, node.dimensions
    if node.hide:
        top += height / 2 - 10 * scale
    return (left, top - height), (left + width, top)


def _corner(node: Any) -> Any:
    return np.array(node.location) + (_corner(node.parent) if node.parent else 0)


def register() -> None:
    """Add to the node editor."""
    bpy.types.NODE_MT_add.append(draw_add_menu)
    bpy.types.NODE_HT_header.append(draw_header)
    _handles.append(bpy.types.SpaceNodeEditor.draw_handler_add(_draw_outlines, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    """Undo `register`."""
    bpy.types.SpaceNodeEditor.draw_handler_remove(_handles.pop(), "WINDOW")
    bpy.types.NODE_HT_header.remove(draw_header)
    bpy.types.NODE_MT_add.remove(draw_add_menu)
    if bpy.app.timers.is_registered(frame_nodes):
        bpy.app.timers.unregister(frame_nodes)


CLASSES = (EditTree,)
