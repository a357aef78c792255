"""From routes and takes to the shapes and words that show them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.math.arrays import Floats, Point
from ...core.model.modes import Mode
from ...core.model.route import Route
from ...core.model.take import Take
from ...core.model.track import Track
from ...core.wording import listed
from .shapes import Colour, Shape, joined, ribbon, ring, soles, tiles

MODE_COLOURS: dict[Mode, Colour] = {
    Mode.IDLE: (0.7, 0.7, 0.7),
    Mode.WALK: (0.1, 0.75, 0.35),
    Mode.RUN: (1.0, 0.5, 0.05),
    Mode.STOOP: (0.7, 0.35, 1.0),
    Mode.STEP_OVER: (1.0, 0.9, 0.1),
    Mode.STAIRS: (0.15, 0.5, 1.0),
    Mode.CLIMB: (1.0, 0.4, 0.7),
    Mode.DROP: (0.7, 0.45, 0.25),
    Mode.JUMP: (0.1, 0.9, 0.95),
    Mode.HANDSHAKE: (1.0, 1.0, 1.0),
    Mode.WAVE: (1.0, 1.0, 1.0),
    Mode.TALK: (1.0, 1.0, 1.0),
    Mode.CARRY: (0.6, 0.8, 0.1),
}
REFUSED = (1.0, 0.35, 0.3, 0.9)
CONFLICT = (1.0, 0.75, 0.5, 0.9)
RESOURCE = (0.45, 0.8, 1.0, 0.9)
FOOTPRINT = (0.05, 0.05, 0.08, 0.65)
WALKABLE = (0.1, 0.6, 0.75, 0.35)
ROUTE_WIDTH = 0.11
TRACK_WIDTH = 0.03
CONFLICT_RADIUS = 0.25
MOST_NAMES = 4


class Label(NamedTuple):
    """Words at a place. With a `frame`, counted from 0, they show only around that moment."""

    text: str
    at: Point
    colour: Colour
    frame: int | None = None


def route_shape(route: Route) -> Shape:
    """A planned route as a wide band, coloured by mode."""
    spans = route.span_at(route.along)
    return ribbon(route.points, _colours((span.manner.mode for span in route.spans), 0.7)[spans], ROUTE_WIDTH)


def track_shape(track: Track) -> Shape:
    """Where a character really goes, as a thin line coloured by mode."""
    lengths = [phase.end - phase.start for phase in track.phases]
    colours = _colours((phase.manner.mode for phase in track.phases), 1.0)
    return ribbon(track.position, colours.repeat(lengths, axis=0), TRACK_WIDTH)


def refusal_shape(start: Point, goal: Point) -> Shape:
    """A straight red line where no route was found."""
    return joined(
        [ribbon(np.array([start, goal]), REFUSED, TRACK_WIDTH), ring(goal, CONFLICT_RADIUS, REFUSED)]
    )


def grid_shape(centres: Floats, cell: float) -> Shape:
    """Walkable cells, with gaps between them."""
    return tiles(centres, 0.85 * cell, WALKABLE)


def footprint_shape(take: Take) -> Shape:
    """Where each foot is planted."""
    return joined(soles(performance.footprints, FOOTPRINT) for performance in take.performances.values())


def resource_picture(take: Take) -> tuple[Shape, list[Label]]:
    """A ring round each place that is for one at a time, with its order of use where it was shared."""
    passages = take.schedule.passages
    labels = [
        Label(f"{p.name}: {listed(p.order, MOST_NAMES)}", p.at, RESOURCE)
        for p in passages
        if len(p.order) > 1
    ]
    return joined(ring(passage.at, passage.radius, RESOURCE, TRACK_WIDTH) for passage in passages), labels


def conflict_picture(take: Take, first_frame: int) -> tuple[Shape, list[Label]]:
    """A ring where each conflict would have been, its frame, and around then who gave way and how."""
    avoidances = take.schedule.avoidances
    labels = [Label(f"Frame {first_frame + c.frame}", c.at, CONFLICT) for c in avoidances]
    labels += [
        Label(
            f"Frame {first_frame + c.frame}: {c.character} changes {c.settled_by} for {c.other}",
            c.at,
            CONFLICT,
            c.frame,
        )
        for c in avoidances
    ]
    return joined(ring(conflict.at, CONFLICT_RADIUS, CONFLICT) for conflict in avoidances), labels


def _colours(modes: Iterable[Mode], opacity: float) -> Floats:
    return np.array([(*MODE_COLOURS[mode], opacity) for mode in modes]).reshape(-1, 4)
