"""Glances at those whom a character is about to meet, and at those whom it walks with."""

from collections.abc import Iterator, Mapping

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.wandering import moments
from ...model.glance import Glance
from .view import Interest, View

PARTNER = Interest(head=0.9, field=np.radians(85), furthest=12.0, leads_in=True)
PARTNER_GAPS, PARTNER_LOOKS = (2.6, 4.0), (1.2, 1.9)
"""Seconds from one look at a partner to the next, and that each lasts."""
LAST_LOOK = 2.2
"""Seconds before a shared task from which the eyes stay on the partner."""
COMPANION = Interest(head=0.85, field=np.radians(115), furthest=12.0)
COMPANION_GAPS, COMPANION_LOOKS = (3.0, 6.5), (0.9, 1.6)
"""The same for those who walk together."""


def at_partners(view: View, cast: Mapping[str, View], seed: int) -> Iterator[Glance | None]:
    """On the way to a shared task: now and then at one of the party, and at last steadily at the nearest."""
    for since, timed in view.track.approaches:
        others = [cast[name] for name in timed.party if name != view.character.name]
        if not others:
            continue
        steady, frame = timed.start - LAST_LOOK * view.fps, min(timed.start, len(view.track) - 1)
        for start, end, choice in _now_and_then(view, seed, "partners", PARTNER_GAPS, PARTNER_LOOKS):
            if since <= start < steady:
                yield view.glance(others[int(choice * len(others))].eyes, start, min(end, steady), PARTNER)
        nearest = min(others, key=lambda other: float(rot.norm(other.eyes[frame] - view.eyes[frame])))
        yield view.glance(nearest.eyes, max(steady, since), timed.start, PARTNER)


def at_companions(view: View, cast: Mapping[str, View], seed: int) -> Iterator[Glance | None]:
    """Now and then at one of those whom it walks with, or follows."""
    for since, timed in view.track.approaches:
        if others := [cast[name] for name in timed.task.companions if name in cast]:
            until = len(view.track) if timed.end is None else timed.end
            for start, end, choice in _now_and_then(view, seed, "company", COMPANION_GAPS, COMPANION_LOOKS):
                if since <= start < until:
                    yield view.glance(others[int(choice * len(others))].eyes, start, end, COMPANION)


def _now_and_then(
    view: View, seed: int, purpose: str, gaps: tuple[float, float], looks: tuple[float, float]
) -> Iterator[tuple[float, float, float]]:
    """Through the whole shot: the first frame and the last of each look, and a number from 0 to 1."""
    starts, draws = moments(view.character.random(seed, purpose), len(view.track) / view.fps, gaps, 2)
    ends = starts + curves.mix(*looks, draws[:, 0])
    return zip(starts * view.fps, ends * view.fps, draws[:, 1], strict=True)
