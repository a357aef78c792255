"""Testing a move's proxies against the reservation table, and reporting how collisions were avoided."""

import math
from typing import Literal

import numpy as np

from ...math.arrays import point_of
from ...math.curves import frames_in
from ...model.schedule import Avoidance
from ..resources.reservations import Reservations
from ..timing.solo_planner import Move, ProxyCollision
from .proxies import RADIUS, touching

TOO_CLOSE, OVERLAPPING = 0.84, 0.6
"""Scales of a pair of proxies: without their clearance for comfort, and without the swinging limbs too."""
_CHECK_SECONDS = 0.1
"""s between collision tests."""
_CHANGED_DIRECTION, _CHANGED_SPEED = 0.05, 0.15
"""m aside and s of delay from which an avoidance is reported as a change of direction, and of speed."""
_QUERY_RADIUS = 1.1
"""In proxy radii: how far round the character the reservation table is queried."""


def collisions_of(
    move: Move, since: int, stay: float, reservations: Reservations, fps: float, scale: float
) -> tuple[ProxyCollision, ...]:
    """The first collision with each other owner, from frame `since` until `stay` seconds after a move.

    Proxies are multiplied by `scale`. At 1, soft claims count too while the character walks; below it, only
    firm ones do.
    """
    stretch, end = move.stretch, move.proxies[-1]
    settled = reservations.settled(end[:2] - end[RADIUS], end[:2] + end[RADIUS])
    last = max(settled, stretch.last) if math.isinf(stay) else stretch.last + round(stay * fps)
    step = frames_in(_CHECK_SECONDS, fps)
    frames = np.arange(since, min(last, reservations.horizon) + step, step)
    if not len(frames):
        return ()
    mine = move.proxies[np.clip(frames - stretch.first, 0, len(move.proxies) - 1)]
    others = reservations.near(move.leg.character.name, frames, mine[:, :2], _QUERY_RADIUS * mine[:, RADIUS])
    walking = (frames > stretch.first) & (frames < stretch.last)
    others = others[others.firm | (walking[others.tick] & (scale >= 1))]
    others = others[touching(mine[others.tick], others.proxies, _CHECK_SECONDS, scale)]
    if not len(others.tick):
        return ()
    deep, collisions = (
        touching(mine[others.tick], others.proxies, _CHECK_SECONDS, OVERLAPPING),
        list[ProxyCollision](),
    )
    for owner in np.unique(others.owner):
        theirs = np.flatnonzero(others.owner == owner)
        tick, parked = others.tick[theirs].min(), others.proxies[theirs[others.parked[theirs]]]
        disc = (point_of(parked[0, :3]), float(parked[0, RADIUS])) if len(parked) else None
        at = point_of(mine[tick, :3])
        collisions.append(
            ProxyCollision(reservations.owners[owner], int(frames[tick]), at, disc, bool(deep[theirs].any()))
        )
    return tuple(sorted(collisions, key=lambda collision: (collision.frame, collision.other)))


def avoidances_of(
    planned: Move, collisions: tuple[ProxyCollision, ...], walked: Move
) -> tuple[Avoidance, ...]:
    """How the move that was `walked` avoids each collision of the one first `planned` on the same route."""
    unsettled = {collision.other for collision in walked.blocked}
    return tuple(
        Avoidance(walked.leg.character.name, collision.other, collision.frame, collision.at, how)
        for collision in collisions
        if collision.other not in unsettled and (how := _settled_by(collision, planned, walked))
    )


def avoided_by_detour(blocked: Move, detour: Move) -> tuple[Avoidance, ...]:
    """The avoidances for the collisions of a blocked move that only the detour resolved."""
    listed = {each.other for each in detour.blocked} | {each.other for each in detour.avoidances}
    return tuple(
        Avoidance(detour.leg.character.name, collision.other, collision.frame, collision.at, "direction")
        for collision in blocked.blocked
        if collision.other not in listed
    )


def _settled_by(
    collision: ProxyCollision, planned: Move, walked: Move
) -> Literal["direction", "speed", "direction and speed"] | None:
    """Whether the walked move passes a collision's place further aside, at another time, or both."""
    before, after = planned.stretch, walked.stretch
    row = min(max(collision.frame - before.first, 0), len(before.along) - 1)
    passed = min(int(np.searchsorted(after.along, before.along[row])), len(after.along) - 1)
    course = walked.leg.course
    aside = np.linalg.norm(
        (after.position[passed] - course.at(course.points, after.along[passed, None])[0])[:2]
    )
    frames = (after.first + passed) - (before.first + int(np.searchsorted(before.along, before.along[row])))
    turned, retimed = aside > _CHANGED_DIRECTION, abs(frames) > _CHANGED_SPEED * after.fps
    if turned:
        return "direction and speed" if retimed else "direction"
    return "speed" if retimed else None
