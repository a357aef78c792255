"""Glances at what a character is about to handle, or to sit on."""

from collections.abc import Iterator

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.glance import Glance
from ...model.segment import TimedSegment
from ...tasks.handling import handling_of
from ...tasks.open_door import OpenDoor
from ...tasks.sit import Sit
from .view import Interest, View

THING = Interest(head=0.7, field=np.radians(80), furthest=5.0, leads_in=True)
BEFOREHAND = 1.8
"""Seconds before a task from which its thing is looked at."""


def at_things(view: View) -> Iterator[Glance | None]:
    """At the thing of each task that has one, on the last steps to it."""
    for since, timed in view.track.approaches:
        if len(timed.party) < 2 and (thing := _thing_of(timed)) is not None:
            yield view.glance(thing, max(timed.start - BEFOREHAND * view.fps, since), timed.start, THING)


def _thing_of(timed: TimedSegment) -> Floats | None:
    """(3,): the top of a prop, the edge of a seat, the handle of a door, or any other task's site."""
    act = timed.act
    if handling := handling_of(timed):
        return handling.reach.base + handling.grip.box[1, 2] * rot.Z
    if isinstance(act, Sit) and act.perch:
        return act.perch.world(act.perch.edge)
    if isinstance(act, OpenDoor):
        return act.doorway.leaf.world(act.doorway.leaf.handle)
    return None if act.site is None else np.array(act.site)
