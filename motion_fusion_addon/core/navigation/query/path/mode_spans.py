"""Ask the state machine how each stretch of a route is travelled, and why."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d

from ....geometry.grid_arrays import run_starts
from ....math.arrays import Floats, Ints
from ....model.machine.reasons import reason
from ....model.modes import GAITS, Mode
from ....model.route import Manner, Span
from ...build.heightfield import BUMP, HIGH_STEP, LONGEST_TREAD
from ..nav_query import NavQuery
from .link_traversal import LinkTraversal

SHORTEST_RESPITE = 0.45
"""As a share of its height; it does not change back to its usual way of moving for less than this."""
SLOPE_SAMPLES = 11
"""Samples of a route over which its slope is averaged."""


def spans_of(
    query: NavQuery,
    points: Floats,
    along: Floats,
    headroom: Floats,
    traversals: list[tuple[LinkTraversal, int, int]],
) -> tuple[Span, ...]:
    """Cover a route, given the samples at which each of its links starts and ends."""
    spans: list[Span] = []
    done = 0
    for traversal, first, last in [*traversals, (None, len(points) - 1, 0)]:
        if first > done or not traversals:
            walked = slice(done, first + 1)
            spans += _walked(query, points[walked], along[walked], headroom[walked])
        if traversal:
            spans.append(Span(traversal.manner, float(along[first]), float(along[last])))
        done = last
    return tuple(spans)


def _walked(query: NavQuery, points: Floats, along: Floats, headroom: Floats) -> list[Span]:
    machine = query.filter.machine
    step, slope = _profile(query, points[:, 2], along)
    facts = query.filter.ground_facts(headroom, step, slope, points)
    chosen = machine.run(facts, GAITS)
    states = _steadied(chosen, along, SHORTEST_RESPITE * query.agent.height)
    spans = []
    for first, last in pairwise([*np.flatnonzero(run_starts(states)), len(states)]):
        state = machine.states[states[first]]
        telling = {Mode.STOOP: headroom, Mode.STAIRS: -step}.get(state.mode, -slope)
        own = first + np.flatnonzero(chosen[first:last] == states[first])
        why = reason(machine, state, facts, int(own[telling[own].argmin()])) if states[first] else ""
        manner = Manner(state.mode, why, state.id, state.clip)
        spans.append(Span(manner, float(along[first]), float(along[min(last, len(states) - 1)])))
    return [span for span in spans if span.end > span.start] or spans[:1]


def _profile(query: NavQuery, z: Floats, along: Floats) -> tuple[Floats, Floats]:
    """At each sample, the height of the stair's risers or 0, and the slope of the ground between them."""
    cell, rises, runs = query.cell, np.diff(z), np.diff(along)
    abrupt = np.abs(rises) > BUMP * cell
    gradient = np.where(abrupt, 0, rises) / runs.clip(1e-6)
    slope = np.arctan(
        np.abs(uniform_filter1d(np.append(gradient, gradient[-1]), SLOPE_SAMPLES, mode="nearest"))
    )

    # A bevelled or sloping riser takes more than one sample.
    starts = np.flatnonzero(abrupt & run_starts(np.sign(rises) * abrupt))
    heights = np.add.reduceat(rises * abrupt, starts) if len(starts) else rises[:0]
    places = along[starts] + runs[starts] / 2
    paired = (np.diff(places) < (LONGEST_TREAD + 1) * cell) & (heights[1:] * heights[:-1] > 0)
    stair = np.abs(heights) > HIGH_STEP * cell
    stair[1:] |= paired
    stair[:-1] |= paired
    near = np.abs(along[:, None] - places[stair]) < query.agent.can.stand_off
    return (near * np.abs(heights[stair])).max(1, initial=0), slope


def _steadied(states: Ints, along: Floats, shortest: float) -> Ints:
    """Let a state run on through a short stretch of the hub that lies between two others."""
    states = states.copy()
    bounds = [*np.flatnonzero(run_starts(states)), len(states)]
    for first, last in list(pairwise(bounds))[1:-1]:
        if states[first] == 0 and along[last] - along[first] < shortest:
            states[first:last] = states[first - 1]
    return states
