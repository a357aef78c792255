"""The tree type, its sockets, and what all its nodes share."""

from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty, StringProperty

from ..scene.units import metres_per_unit
from ..settings.character import TREE_TYPE

TREE_FORMAT = 1


class MachineTree(bpy.types.NodeTree):
    """Decide how characters move: states, and the conditions on which one follows another"""

    bl_idname = TREE_TYPE
    bl_label = "Motion Fusion States"
    bl_icon = "ARMATURE_DATA"

    format: IntProperty(description="The version of the stored layout; 0 until the first node is added")
    hub_id: StringProperty(description="The id of the state that every decision starts from")


class _Socket(bpy.types.NodeSocket):
    def draw(self, context: Any, layout: Any, node: Any, text: str) -> None:
        layout.label(text=text)


class StateSocket(_Socket):
    """Leads from a state to the transitions out of it"""

    bl_idname = "MotionFusionStateSocket"
    bl_label = "State"

    @classmethod
    def draw_color_simple(cls) -> tuple[float, ...]:
        return (0.39, 0.78, 0.39, 1.0)


class ConditionSocket(_Socket):
    """Holds or does not hold"""

    bl_idname = "MotionFusionConditionSocket"
    bl_label = "Condition"

    @classmethod
    def draw_color_simple(cls) -> tuple[float, ...]:
        return (0.8, 0.65, 0.84, 1.0)


class MachineNode(bpy.types.Node):
    """A node that says what is wrong with it. Subclasses fill in `setup` and the methods below it."""

    @classmethod
    def poll(cls, tree: Any) -> bool:
        return tree.bl_idname == TREE_TYPE

    def init(self, context: Any) -> None:
        tree: Any = self.id_data
        if not tree.format:
            tree.format = TREE_FORMAT
            tree.use_fake_user = True
        self.setup()

    def draw_buttons(self, context: Any, layout: Any) -> None:
        self.draw_settings(layout)
        if fault := self.fault():
            row = layout.row()
            row.alert = True
            row.label(text=fault, icon="ERROR")
        elif note := self.note():
            layout.label(text=note, icon="INFO")

    def setup(self) -> None:
        """Add the sockets of a new node."""

    def draw_settings(self, layout: Any) -> None:
        """Draw the node's own properties."""

    def fault(self) -> str | None:
        """What to change before the tree can be used, in a few words."""
        return None

    def note(self) -> str | None:
        """Why a sound node may not do what it seems to, in a few words."""
        return None


def sources(socket: Any) -> list[Any]:
    """The nodes that feed an input, in the order of their links.

    Reroutes and muted logic pass on what feeds them. Muted links, other muted nodes and loops give nothing.
    """
    links = [link for link in socket.id_data.links if not link.is_muted]
    found, waiting, passed = [], [socket], set()
    while waiting:
        into = waiting.pop(0)
        for node in (link.from_node for link in links if link.to_socket == into):
            if node.name in passed:
                continue
            passed.add(node.name)
            if node.bl_idname == "NodeReroute" or node.mute:
                waiting.extend(node.inputs[:1])
            else:
                found.append(node)
    return found


def gives(node: Any, socket_type: type[_Socket]) -> bool:
    """Whether a node's output is of this type."""
    return any(output.bl_idname == socket_type.bl_idname for output in node.outputs)


def shown_as(stored: str, *, scaled: bool = False, **options: Any) -> Any:
    """A property that shows the one named `stored` with a unit.

    Trees hold metres, so that they mean the same in every file; `scaled` converts to the scene's unit.
    """

    def scale() -> float:
        return metres_per_unit(bpy.context.scene) if scaled and bpy.context.scene else 1.0

    return FloatProperty(
        get=lambda node: getattr(node, stored) / scale(),
        set=lambda node, value: setattr(node, stored, value * scale()),
        options=set(),
        **options,
    )


CLASSES = (MachineTree, StateSocket, ConditionSocket)
