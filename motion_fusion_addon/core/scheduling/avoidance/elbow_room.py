"""Who waits so near to another that its elbows would touch, if it rested its hands."""

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...model.modes import Mode
from ...model.schedule import Schedule
from ...model.shot import Shot
from ..behaviour.sight import pairs_at_one_time

ELBOW_ROOM = 0.23
"""In body heights from its middle: what each of two needs."""
INTERVAL, LONG_ENOUGH = 0.5, 2.5
"""Seconds between the moments that are tested, and for which two have to stand so."""


def without_elbow_room(shot: Shot, plan: Schedule) -> dict[str, tuple[int, ...]]:
    """By name, a frame of each such wait. It spares solving them twice. A pack has waits of its own."""
    step, tracks = curves.frames_in(INTERVAL, shot.fps), [plan.tracks[who.name] for who in shot.characters]
    places = np.stack([track.position[::step] for track in tracks], 1)
    waiting = np.stack([track.in_modes([Mode.IDLE])[::step] for track in tracks], 1)
    needed = np.tile([ELBOW_ROOM * who.body.height for who in shot.characters], len(places))
    pairs = pairs_at_one_time(places, 2 * needed.max())
    apart = rot.norm(np.diff(places.reshape(-1, 3)[pairs], axis=1)[:, 0])
    cramped, count = np.zeros(waiting.shape, bool), round(LONG_ENOUGH / INTERVAL)
    cramped.flat[pairs[waiting.ravel()[pairs].all(1) & (apart < needed[pairs].sum(1))]] = True
    return {
        who.name: tuple(step * (start + count) for start, end in curves.runs(own) if start + count < end)
        for who, own in zip(shot.characters, cramped.T, strict=True)
        if not who.packs
    }
