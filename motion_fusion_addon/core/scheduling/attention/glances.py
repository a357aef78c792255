"""Everyone's glances, and which gives way to which."""

from collections.abc import Iterable
from dataclasses import replace

from ...geometry.surface import Surface
from ...math.curves import on_every_frame
from ...memo import Memo
from ...model.glance import Glance
from ...model.schedule import Schedule
from ...model.shot import Shot
from .company import at_companions, at_partners
from .footing import at_steps
from .passers import approaches_to, at_passers
from .things import at_things
from .view import Occluders, View

HANDED_OVER = 0.5
"""Seconds for which a glance lasts into the act that it is for, while that takes the head over."""


def glances_of(
    shot: Shot, plan: Schedule, surface: Surface, memo: Memo | None = None
) -> dict[str, tuple[Glance, ...]]:
    """By name, for each who gazes. Where two overlap, the later one in the tuple prevails."""
    parts = {part.name: part for door in shot.doors for part in door.parts}
    leaves = [(Surface(parts[each.name].triangles), each) for each in plan.swings if each.name in parts]
    occluders = Occluders(surface, leaves, memo or Memo())
    cast = {who.name: View(who, plan.tracks[who.name], occluders, shot.fps) for who in shot.characters}
    approaches, glances = approaches_to(list(cast.values()), shot.movers), {}
    for name, view in cast.items():
        if view.character.gazes:
            needed = [*at_partners(view, cast, shot.seed), *at_things(view), *at_steps(view)]
            kept = [_handed_over(glance, view) for glance in needed if glance]
            kept = [*_between(at_companions(view, cast, shot.seed), kept), *kept]
            glances[name] = (*_between(at_passers(view, approaches[view], shot.seed), kept), *kept)
    return glances


def _handed_over(glance: Glance, view: View) -> Glance:
    """One that lasts until an act begins goes on a little, so that the head does not come back in between."""
    begins = any(timed.start == glance.end for timed in view.track.timeline)
    if not (begins and view.taken[min(glance.end, len(view.taken) - 1)]):
        return glance
    frames = min(len(glance.target) + round(HANDED_OVER * view.fps), len(view.track) - glance.start)
    return replace(glance, target=on_every_frame(glance.target, frames))


def _between(glances: Iterable[Glance | None], others: list[Glance]) -> list[Glance]:
    """Those that overlap none of the others."""
    return [
        glance
        for glance in glances
        if glance and not any(glance.start < other.end and other.start < glance.end for other in others)
    ]
