"""From a machine to a tidy node tree."""

import math
from typing import Any

import bpy

from ...core.model.machine.conditions import And, Compare, Condition, Not, Or, Region, leaves
from ...core.model.machine.default import default_machine
from ...core.model.machine.states import Machine, State, Transition
from ...core.model.modes import mode_label
from ..settings.character import TREE_TYPE
from .conditions import AndNode, CompareNode, NotNode, OrNode, RegionNode
from .states import StateNode, TransitionNode
from .tree import StateSocket

# Each rule is a row that reads conditions, transition, state; the rows stand in columns beside the hub.
ROWS = 6
ROW_HEIGHT = 205
COLUMN_WIDTH = 780
HUB_AT = (-440, 135)
RAIL_HEIGHT = 100
STATE_GAP = 200
LOGIC_WIDTH = 80
TERM_HEIGHT = 40
GAP = 50


def default_tree(name: str = "States") -> Any:
    """A new tree that does what a character without one does."""
    return build_tree(default_machine(), name)


def build_tree(machine: Machine, name: str) -> Any:
    """A new tree for a machine. A region refers to the empty of its name."""
    tree = bpy.data.node_groups.new(name, TREE_TYPE)
    states = {state.id: _add_state(tree, state) for state in machine.states}
    states[machine.hub.id].location = HUB_AT
    rail = states[machine.hub.id]
    for index, transition in enumerate(machine.transitions):
        column, row = divmod(index, ROWS)
        x, y = column * COLUMN_WIDTH, -row * ROW_HEIGHT
        if row == 0:
            rail = _add_rail(tree, rail, (x - GAP, RAIL_HEIGHT))
        source = rail if transition.source == machine.hub.id else states[transition.source]
        _add_transition(tree, transition, source, (x, y))
        if transition.target != machine.hub.id:
            states[transition.target].location = (x + STATE_GAP, y)
    for node in tree.nodes:
        node.select = False
    return tree


def _add_state(tree: Any, state: State) -> Any:
    node = tree.nodes.new(StateNode.bl_idname)
    if node.is_hub:
        tree.hub_id = state.id
    node.name, node.state_id, node.mode = mode_label(state.mode), state.id, state.mode.value
    node.clip, node.cost, node.latched = state.clip, state.cost, state.latched
    node.min_speed = state.min_speed
    node.max_speed = state.max_speed if math.isfinite(state.max_speed) else 0.0
    return node


def _add_rail(tree: Any, before: Any, at: tuple[float, float]) -> Any:
    """A reroute that carries the hub's link over the top of the columns, clear of their nodes."""
    node = tree.nodes.new("NodeReroute")
    node.location, node.socket_idname = at, StateSocket.bl_idname
    tree.links.new(before.outputs[0], node.inputs[0])
    return node


def _add_transition(tree: Any, transition: Transition, source: Any, at: tuple[float, float]) -> None:
    node = tree.nodes.new(TransitionNode.bl_idname)
    node.target_id, node.location = transition.target, at
    node.name = node.draw_label()
    tree.links.new(source.outputs[0], node.inputs["From"])
    when = _add_condition(tree, transition.condition, at[0] - 1.5 * GAP, at[1] - 2.4 * TERM_HEIGHT)
    tree.links.new(when.outputs[0], node.inputs["When"])


def _add_condition(tree: Any, condition: Condition, right: float, top: float) -> Any:
    """Add a condition as collapsed nodes, whose titles say it all, to the left of `right`."""
    if isinstance(condition, Compare):
        node = tree.nodes.new(CompareNode.bl_idname)
        node.fact, node.relation = condition.fact.value, condition.relation
        node.unit, node.limit = condition.unit.value, condition.limit
    elif isinstance(condition, Region):
        node = tree.nodes.new(RegionNode.bl_idname)
        node.box = bpy.data.objects.get(condition.name)
    else:
        node = tree.nodes.new({And: AndNode, Or: OrNode, Not: NotNode}[type(condition)].bl_idname)
        node.width = LOGIC_WIDTH
        below = top
        for term in (condition.term,) if isinstance(condition, Not) else condition.terms:
            added = _add_condition(tree, term, right - LOGIC_WIDTH - GAP, below)
            tree.links.new(added.outputs[0], node.inputs[0])
            below -= TERM_HEIGHT * len(list(leaves(term)))
    node.hide, node.location = True, (right - node.width, top)
    return node
