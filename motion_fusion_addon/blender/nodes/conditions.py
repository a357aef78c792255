"""Condition nodes: a comparison, a region, and And, Or and Not."""

import math
from typing import Any, NamedTuple

import bpy
from bpy.props import EnumProperty, FloatProperty, PointerProperty

from ...core.model.machine.conditions import Unit
from ...core.model.machine.facts import LENGTHS, Fact
from .tree import ConditionSocket, MachineNode, gives, shown_as, sources


class Quantity(NamedTuple):
    """How a fact appears in the editor, and the limit that a new node starts with. Files store `number`."""

    number: int
    label: str
    description: str
    symbol: str
    limit: float


QUANTITIES = {
    Fact.HEADROOM: Quantity(0, "Headroom", "From the floor to the ceiling", "m", 1.8),
    Fact.OBSTACLE_HEIGHT: Quantity(
        1, "Obstacle Height", "Of something low that lies across the way", "m", 0.4
    ),
    Fact.OBSTACLE_DEPTH: Quantity(2, "Obstacle Depth", "Of something low that lies across the way", "m", 0.3),
    Fact.GAP: Quantity(3, "Gap Width", "Of a gap in the floor; 0 where there is none", "m", 1.0),
    Fact.RISE: Quantity(
        4, "Rise", "The height of a ledge, negative downwards; 0 where there is none", "m", 1.0
    ),
    Fact.STEP: Quantity(5, "Stair Height", "The height of one stair, up or down; 0 off the stairs", "m", 0.2),
    Fact.SLOPE: Quantity(6, "Slope", "The floor's angle from the level, up or down", "°", math.radians(20)),
    Fact.SPEED: Quantity(7, "Speed", "The speed that the character wants", "m/s", 2.0),
    Fact.FROUDE: Quantity(
        8, "Froude Number", "Speed for the length of the legs; people run above 0.5", "", 0.5
    ),
    Fact.TIME: Quantity(9, "Time", "Seconds from the start of the shot", "s", 5.0),
    Fact.NEAR: Quantity(10, "Other Character", "The distance to the nearest character in sight", "m", 2.0),
    Fact.LOAD: Quantity(11, "Load", "The mass of what the character carries", "kg", 0.0),
}
_SHOWN = {Fact.SLOPE: "angle", Fact.SPEED: "speed", Fact.TIME: "seconds"}
_LIMIT = "The value to compare with"


def _reset_limit(node: Any, context: Any) -> None:
    node.unit = Unit.PLAIN.value
    node.limit = QUANTITIES[Fact(node.fact)].limit


class CompareNode(MachineNode):
    """Holds where a quantity is below or above a limit"""

    bl_idname = "MotionFusionCompare"
    bl_label = "Compare"
    bl_width_default = 230

    fact: EnumProperty(
        name="Quantity",
        items=[(fact.value, each.label, each.description, each.number) for fact, each in QUANTITIES.items()],
        update=_reset_limit,
        options=set(),
    )
    relation: EnumProperty(
        name="Relation",
        items=[("below", "Below", "Less than the limit", 0), ("above", "Above", "More than the limit", 1)],
        options=set(),
    )
    unit: EnumProperty(
        name="Measured As",
        items=[
            (Unit.PLAIN.value, "Length", "The same for every character", 0),
            (Unit.SHARE.value, "Share of Height", "This many times the character's height", 1),
            (Unit.OVERHEAD.value, "Height Plus", "This much more than the character's height", 2),
        ],
        options=set(),
    )
    limit: FloatProperty(
        name="Limit", description=_LIMIT, default=QUANTITIES[Fact.HEADROOM].limit, options=set()
    )
    length: shown_as("limit", scaled=True, name="Limit", description=_LIMIT, unit="LENGTH")
    speed: shown_as("limit", scaled=True, name="Limit", description=_LIMIT, unit="VELOCITY")
    angle: shown_as("limit", name="Limit", description=_LIMIT, subtype="ANGLE")
    seconds: shown_as("limit", name="Limit", description=_LIMIT, subtype="TIME_ABSOLUTE")

    def setup(self) -> None:
        self.outputs.new(ConditionSocket.bl_idname, "Holds")

    def draw_label(self) -> str:
        quantity = QUANTITIES[Fact(self.fact)]
        value = math.degrees(self.limit) if self.fact == Fact.SLOPE else self.limit
        plain = f"{value:.3g} {quantity.symbol}".strip()
        limit = {Unit.SHARE: f"{value:.0%} of height", Unit.OVERHEAD: f"height + {plain}"}.get(
            self.unit, plain
        )
        return f"{quantity.label} {'<' if self.relation == 'below' else '>'} {limit}"

    def draw_settings(self, layout: Any) -> None:
        column = layout.column(align=True)
        column.prop(self, "fact", text="")
        column.row(align=True).prop(self, "relation", expand=True)
        if self.fact in LENGTHS:
            column.prop(self, "unit", text="")
            column.prop(self, "limit" if self.unit == Unit.SHARE else "length")
        else:
            column.prop(self, _SHOWN.get(self.fact, "limit"))


class RegionNode(MachineNode):
    """Holds where the character stands inside an empty's box"""

    bl_idname = "MotionFusionRegion"
    bl_label = "In Region"
    bl_width_default = 230

    box: PointerProperty(
        type=bpy.types.Object,
        name="Box",
        description="An empty; shown as a cube, it outlines the region",
        poll=lambda node, candidate: candidate.type == "EMPTY",
    )

    def setup(self) -> None:
        self.outputs.new(ConditionSocket.bl_idname, "Holds")

    def draw_label(self) -> str:
        return f"In {self.box.name}" if self.box else self.bl_label

    def draw_settings(self, layout: Any) -> None:
        layout.prop(self, "box", text="")

    def fault(self) -> str | None:
        if not self.box or not self.box.users_scene:
            return "Choose an empty in the scene"
        if not self.box.matrix_world.determinant():
            return "Give the empty a scale above 0"
        return None


class _LogicNode(MachineNode):
    bl_width_default = 140

    def setup(self) -> None:
        self.inputs.new(ConditionSocket.bl_idname, "Conditions", use_multi_input=True)
        self.outputs.new(ConditionSocket.bl_idname, "Holds")

    def fault(self) -> str | None:
        terms = sources(self.inputs[0])
        if not terms or not all(gives(term, ConditionSocket) for term in terms):
            return "Link a condition"
        return "Undo the loop" if self in _nodes_behind(self.inputs[0]) else None


class AndNode(_LogicNode):
    """Holds where all the linked conditions hold"""

    bl_idname = "MotionFusionAnd"
    bl_label = "And"


class OrNode(_LogicNode):
    """Holds where any of the linked conditions holds"""

    bl_idname = "MotionFusionOr"
    bl_label = "Or"


class NotNode(_LogicNode):
    """Holds where the linked condition does not"""

    bl_idname = "MotionFusionNot"
    bl_label = "Not"

    def setup(self) -> None:
        self.inputs.new(ConditionSocket.bl_idname, "Condition")
        self.outputs.new(ConditionSocket.bl_idname, "Holds")


def facts_behind(socket: Any) -> list[Fact]:
    """The quantities that the condition linked to an input compares."""
    return [Fact(node.fact) for node in _nodes_behind(socket) if isinstance(node, CompareNode)]


def _nodes_behind(socket: Any) -> list[Any]:
    found = sources(socket)
    for node in found:
        if isinstance(node, _LogicNode):
            found += [term for term in sources(node.inputs[0]) if term not in found]
    return found


CLASSES = (CompareNode, RegionNode, AndNode, OrNode, NotNode)
