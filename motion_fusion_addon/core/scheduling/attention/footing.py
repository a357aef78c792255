"""Glances at the step ahead: a kerb, the first and the last of some stairs, a step-over, and a leap."""

from collections.abc import Iterator

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...math.polylines import distances_along
from ...model.glance import Glance
from ...model.modes import LEAPS, Mode
from .view import Interest, View

STEP = Interest(head=0.55, field=np.radians(70), furthest=6.0, leads_in=True)
AHEAD = 2.6, 1.0
"""In legs before a step: from where, and up to where, it is looked at. That is about two paces ahead."""
LONGEST = 1.5
"""Seconds of looking at one, so that it is not stared at through a wait."""
BEFORE_LEAP = 1.2
"""Seconds before a leap from which its landing is looked at."""
SPACING = 0.04
"""Metres between the probes of the floor along a track."""
RISER = 0.05
"""Metres by which the floor changes between two of them at a step."""
PROBE_HEIGHT = 0.6
"""In legs above and below the track, between which the floor is looked for."""
LANDING = 1.2
"""In legs. Steps that are further apart belong to different flights."""


def at_steps(view: View) -> Iterator[Glance | None]:
    """At each place where the feet need the eyes."""
    track, leg = view.track, view.character.body.leg_length
    for phase in (phase for phase in track.phases if phase.manner.mode in LEAPS):
        landing = track.position[phase.end - 1]
        yield view.glance(landing, phase.start - BEFORE_LEAP * view.fps, phase.start, STEP)
    if np.ptp(track.position[:, 2]) < RISER and not track.in_modes([Mode.STEP_OVER]).any():
        return
    along = distances_along(track.position * (1, 1, 0))
    for mark, edge in _edges(view, along):
        start, end = np.searchsorted(along, mark - leg * np.array(AHEAD))
        yield view.glance(edge, max(start, end - LONGEST * view.fps), end, STEP)


def _edges(view: View, along: Floats) -> Iterator[tuple[float, Floats]]:
    """The first and the last edge of each flight that is walked, a kerb being a flight of one step, and the
    middle of each step-over: how far along the track each is, and its place (3,).
    """
    track, leg = view.track, view.character.body.leg_length
    marks = np.arange(0, along[-1], SPACING)
    at = np.interp(marks, along, np.arange(len(along)))
    places, reach = curves.sample(track.position, at), PROBE_HEIGHT * leg
    floors = view.occluders.surface.floor_under(places + reach * rot.Z, places[:, 2] - reach)
    places[:, 2] = np.where(np.isfinite(floors), floors, places[:, 2])
    for first, last in curves.runs(track.in_modes([Mode.STEP_OVER])[at.astype(int)]):
        yield marks[(first + last) // 2], places[(first + last) // 2]
    walked = ~(track.scripted | track.in_modes([Mode.STEP_OVER, *LEAPS]))[at.astype(int)]
    rises = np.diff(places[:, 2])
    risers = np.flatnonzero((np.abs(rises) > RISER) & walked[1:] & walked[:-1])
    apart = np.diff(marks[risers], prepend=-np.inf, append=np.inf) > LANDING * leg
    for riser in risers[apart[:-1] | apart[1:]]:
        yield marks[riser], places[riser + (rises[riser] > 0)]
