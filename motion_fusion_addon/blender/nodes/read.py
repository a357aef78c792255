"""From a node tree to the machine that it describes."""

import math
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from ...core.errors import MotionFusionError
from ...core.model.machine.conditions import And, Compare, Condition, Not, Or, Region, Unit
from ...core.model.machine.default import default_machine
from ...core.model.machine.facts import LENGTHS, Fact
from ...core.model.machine.states import Machine, State, Transition
from ...core.model.modes import Mode
from ..scene.units import as_typed
from ..settings.character import TREE_TYPE
from .conditions import AndNode, CompareNode, NotNode, RegionNode
from .states import TransitionNode, state_nodes
from .tree import TREE_FORMAT, MachineNode, sources

MAX_TERMS = 200
"""The most condition nodes behind one transition, counting a shared node each time that it is used."""
REGION_SLACK = 0.2
"""Metres added above and below a region, so that a box that stands on the floor contains it."""


def read_machine(tree: Any, metres_per_unit: float = 1.0) -> Machine:
    """The machine of a tree, or the default one for None. A broken tree is refused by its node's name."""
    if tree is None:
        return default_machine()
    if tree.bl_idname != TREE_TYPE:
        raise MotionFusionError(f'"{tree.name}" is not a Motion Fusion state machine: choose one that is.')
    if tree.format > TREE_FORMAT:
        raise MotionFusionError(
            f'State machine "{tree.name}" is from a newer Motion Fusion: update the add-on.'
        )
    states = sorted((node for node in state_nodes(tree) if not node.mute), key=lambda node: not node.is_hub)
    transitions = [n for n in tree.nodes if isinstance(n, TransitionNode) and not n.is_skipped()]
    transitions.sort(key=lambda node: (node.order, node.name))
    for node in (*states, *transitions):
        _check(node)
    if not states or not states[0].is_hub:
        raise MotionFusionError(
            f'State machine "{tree.name}" has no hub: add a Walk state and press its Hub button.'
        )
    return Machine(
        states=tuple(_state(node) for node in states),
        transitions=tuple(
            Transition(source.state_id, node.target_id, _condition(when, metres_per_unit, count(1)))
            for node in transitions
            for source in sources(node.inputs["From"])
            for when in sources(node.inputs["When"])
        ),
    )


def _check(node: MachineNode) -> None:
    if fault := node.fault():
        raise _refusal(node, fault)


def _refusal(node: Any, fault: str) -> MotionFusionError:
    return MotionFusionError(
        f'State machine "{node.id_data.name}", node "{node.label or node.name}": {fault}.'
    )


def _state(node: Any) -> State:
    return State(
        id=node.state_id,
        mode=Mode(node.mode),
        clip=node.clip.strip(),
        min_speed=as_typed(node.min_speed),
        max_speed=as_typed(node.max_speed) or math.inf,
        cost=as_typed(node.cost),
        latched=node.latched,
    )


def _condition(node: Any, metres_per_unit: float, tally: Iterator[int]) -> Condition:
    if next(tally) > MAX_TERMS:
        raise _refusal(node, f"Use at most {MAX_TERMS} conditions for one transition")
    _check(node)
    if isinstance(node, CompareNode):
        fact = Fact(node.fact)
        return Compare(
            fact, node.relation, as_typed(node.limit), Unit(node.unit) if fact in LENGTHS else Unit.PLAIN
        )
    if isinstance(node, RegionNode):
        return _region(node.box, metres_per_unit)
    terms = tuple(_condition(term, metres_per_unit, tally) for term in sources(node.inputs[0]))
    if isinstance(node, NotNode):
        return Not(terms[0])
    return And(terms) if isinstance(node, AndNode) else Or(terms)


def _region(empty: Any, metres_per_unit: float) -> Region:
    matrix = np.array(empty.matrix_world)[:3] * metres_per_unit
    edges = matrix[:, :3].T * empty.empty_display_size
    lengths = np.linalg.norm(edges, axis=1)
    upright = np.argmax(np.abs(edges[:, 2]) / lengths)
    edges[upright] *= 1 + REGION_SLACK / lengths[upright]
    x, y, z = (tuple(edge) for edge in edges.tolist())
    return Region(empty.name, tuple(matrix[:, 3].tolist()), (x, y, z))
