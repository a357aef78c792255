"""State and Transition nodes.

Blender rejects a link that closes a cycle, so a transition names its target by id instead of linking to it.
"""

import uuid
from functools import cache
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ...core.model.machine.knowledge import facts_known_for
from ...core.model.modes import GAITS, LEAPS, Mode, mode_label
from ..settings.fields import mode_items
from .conditions import QUANTITIES, facts_behind
from .tree import ConditionSocket, MachineNode, StateSocket, gives, shown_as, sources

STATE_COLOUR = (0.16, 0.27, 0.2)
HUB_MODES = (Mode.WALK, Mode.RUN, Mode.STOOP)
_PACED = {*GAITS, Mode.STEP_OVER, Mode.CARRY}
_ROUTED = {*GAITS, Mode.STEP_OVER, *LEAPS}


def state_nodes(tree: Any) -> list[Any]:
    """A tree's State nodes, in an order that selecting them does not change."""
    return sorted(
        (node for node in tree.nodes if node.bl_idname == StateNode.bl_idname), key=lambda n: n.name
    )


def _make_hub(node: Any, is_hub: bool) -> None:
    if is_hub:
        node.id_data.hub_id = node.state_id


def _clip_names(node: Any, context: Any, typed: str = "") -> list[str]:
    return context.scene.motion_fusion_library.clips.keys()


class StateNode(MachineNode):
    """A way of moving"""

    bl_idname = "MotionFusionState"
    bl_label = "State"
    bl_width_default = 200

    state_id: StringProperty(description="Stays the same when the node is renamed")
    mode: EnumProperty(
        name="Mode",
        description="How the character moves in this state",
        items=mode_items(),
        default=Mode.WALK.value,
        options=set(),
    )
    clip: StringProperty(
        name="Clip",
        description="A clip of the library to play in this state; empty for any clip of its mode",
        search=_clip_names,
    )
    min_speed: FloatProperty(description="In metres a second", min=0)
    max_speed: FloatProperty(description="In metres a second; 0 for no limit", min=0)
    shown_min: shown_as(
        "min_speed",
        scaled=True,
        name="Min Speed",
        description="The lowest speed in this state",
        unit="VELOCITY",
        min=0,
    )
    shown_max: shown_as(
        "max_speed",
        scaled=True,
        name="Max Speed",
        description="The highest speed in this state; 0 for no limit",
        unit="VELOCITY",
        min=0,
    )
    cost: FloatProperty(
        name="Cost",
        description="Metres of walking that one metre in this state is worth. Raise it to prefer a detour",
        default=1.0,
        min=0.1,
        max=1000,
        options=set(),
    )
    latched: BoolProperty(
        name="Latch",
        description="Stay in this state until one of its own transitions fires",
        options=set(),
    )
    is_hub: BoolProperty(
        name="Hub",
        description="Start every decision from this state",
        get=lambda node: node.id_data.hub_id == node.state_id,
        set=_make_hub,
        options=set(),
    )

    def setup(self) -> None:
        self.state_id = uuid.uuid4().hex
        self.use_custom_color, self.color = True, STATE_COLOUR
        self.outputs.new(StateSocket.bl_idname, "Transitions")
        if not any(node.is_hub for node in state_nodes(self.id_data)):
            self.is_hub = True

    def copy(self, original: Any) -> None:
        # Blender also calls this when it copies a whole tree, whose transitions must keep their targets.
        if any(node != self and node.state_id == self.state_id for node in state_nodes(self.id_data)):
            self.state_id = uuid.uuid4().hex

    def draw_label(self) -> str:
        return mode_label(self.mode)

    def draw_settings(self, layout: Any) -> None:
        column = layout.column(align=True)
        column.prop(self, "mode", text="")
        column.prop(self, "clip", text="", icon="ACTION", placeholder="Any clip")
        if self.mode in _PACED:
            column.prop(self, "shown_min")
            column.prop(self, "shown_max")
        if self.mode in _ROUTED:
            column.prop(self, "cost")
        row = column.row(align=True)
        if self.mode in HUB_MODES:
            row.prop(self, "is_hub", toggle=True)
        if self.mode in (*HUB_MODES, Mode.IDLE):
            row.prop(self, "latched", toggle=True)

    def fault(self) -> str | None:
        if self.mode in _PACED and 0 < self.max_speed < self.min_speed:
            return "Set Min below Max"
        if self.is_hub and self.mode not in HUB_MODES:
            return "A hub must walk, run or stoop"
        if not any(node.is_hub and not node.mute for node in state_nodes(self.id_data)):
            return "Make one state the hub" if self.mode in HUB_MODES else None
        return None

    def note(self) -> str | None:
        is_missing = self.clip.strip() and self.clip.strip() not in _clip_names(self, bpy.context)
        return "The library has no such clip" if is_missing else None


@cache
def _kept(items: tuple[tuple[str, str, str], ...]) -> tuple[tuple[str, str, str], ...]:
    """Blender reads a dynamic enum's strings after the callback returns, so they must stay alive."""
    return items


def _targets(node: Any, context: Any = None) -> tuple[tuple[str, str, str], ...]:
    states = [(s.state_id, s.label or s.draw_label(), s.name) for s in state_nodes(node.id_data)]
    return _kept((("NONE", "None", ""), *states))


def _target_index(node: Any) -> int:
    return next((index for index, item in enumerate(_targets(node)) if item[0] == node.target_id), 0)


def _set_target(node: Any, index: int) -> None:
    node.target_id = _targets(node)[index][0] if index else ""


class TransitionNode(MachineNode):
    """Go from the linked states to another when a condition holds"""

    bl_idname = "MotionFusionTransition"
    bl_label = "Transition"
    bl_width_default = 180

    target_id: StringProperty()
    target: EnumProperty(
        name="To",
        description="The state to go to",
        items=_targets,
        get=_target_index,
        set=_set_target,
        options=set(),
    )
    order: IntProperty(
        name="Order",
        description="Where several transitions hold, the lowest order is taken; ties go by the node's name",
        options=set(),
    )

    def setup(self) -> None:
        self.inputs.new(StateSocket.bl_idname, "From", use_multi_input=True)
        self.inputs.new(ConditionSocket.bl_idname, "When")
        tree: Any = self.id_data
        self.order = 1 + max(
            (node.order for node in tree.nodes if node.bl_idname == self.bl_idname), default=0
        )

    def target_node(self) -> Any:
        """The State node that it leads to, or None."""
        return next((node for node in state_nodes(self.id_data) if node.state_id == self.target_id), None)

    def is_skipped(self) -> bool:
        """Deleting or muting a state takes the transitions into it out of use, without breaking the tree."""
        target = self.target_node()
        return self.mute or bool(self.target_id and (target is None or target.mute))

    def draw_label(self) -> str:
        target = self.target_node()
        return f"To {target.label or target.draw_label()}" if target else self.bl_label

    def draw_settings(self, layout: Any) -> None:
        column = layout.column(align=True)
        column.prop(self, "target", text="")
        column.prop(self, "order")

    def note(self) -> str | None:
        if self.is_skipped():
            return None if self.mute else "Unused: its state is gone"
        known = facts_known_for(Mode(self.target_node().mode))
        unknown = [fact for fact in facts_behind(self.inputs["When"]) if fact not in known]
        return f"{QUANTITIES[unknown[0]].label} can't decide this" if unknown else None

    def fault(self) -> str | None:
        if self.is_skipped():
            return None
        if not self.target_id:
            return "Choose a state to go to"
        start, when = self.inputs
        if not start.is_linked or not all(gives(node, StateSocket) for node in sources(start)):
            return "Link a state to From"
        conditions = sources(when)
        if len(conditions) != 1 or not gives(conditions[0], ConditionSocket):
            return "Link a condition to When"
        return None


CLASSES = (StateNode, TransitionNode)
