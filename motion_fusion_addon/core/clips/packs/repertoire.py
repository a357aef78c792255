"""What a database holds and what a track asks for, by the same measures; and words for what is lacking."""

import numpy as np

from ...caches import memoised
from ...math.arrays import Bools, Floats, Ints
from ...model.pack import PACK_FPS
from .database import AT_REST, MotionDatabase, pace_of
from .screening import SIDEWAYS_TURNING, STANDING_SPEED
from .styles import styles_of
from .waits import waits_of

MANOEUVRE_SECONDS = 2.5
"""Within which a turn, a start or a stop is made."""
UNDER_WAY = 0.55
"""m/s, of the pace."""
SHARPER, FASTER = np.radians(25), 1.45
"""By so many radians a turn may be sharper than any recorded, and by this factor a gait faster."""
LEAST_TURN, LEAST_STEP = np.radians(30), 0.3
"""Radians that are a turn, and m/s that are a step to the side or back."""
TURNS = (("turn", "left"), ("turn", "right"), ("turn on the spot", "left"), ("turn on the spot", "right"))
GAITS = ("walk", "run")
MOVES = ("side step", "step backwards", "standing", "start from a stand", "stop")
USUAL = np.array([*np.radians([180, 180, 90, 90]), 1.3, 3.0, *[1.0] * len(MOVES)])
"""What shots commonly ask for, as `measures` gives it."""


def measures(travel: Floats, running: Bools, last: Ints, fps: float) -> Floats:
    """(frames, 11), the radians of each of `TURNS`, the m/s of `GAITS`, and 1 for each of `MOVES`.

    `travel` is as in a `PoseTable`. A manoeuvre begins on its frame, and ends by the frame `last`.
    """
    ahead, left, turning = travel.T
    speed, pace = np.hypot(ahead, left), pace_of(travel)
    later = np.minimum(np.arange(len(travel)) + round(MANOEUVRE_SECONDS * fps), last)
    facing, fast = np.cumsum(turning) / fps, np.cumsum(speed > STANDING_SPEED)
    turn = facing[later] - facing
    walking = turn * ((ahead > UNDER_WAY) & (ahead[later] > UNDER_WAY))
    standing = turn * (fast[later] == fast)
    straight = np.abs(turning) < SIDEWAYS_TURNING
    moves = (
        straight & (np.abs(left) > np.maximum(LEAST_STEP, 2 * np.abs(ahead))),
        straight & (-ahead > np.maximum(LEAST_STEP, np.abs(left))),
        pace < AT_REST / 4,
        (speed < AT_REST) & (ahead[later] > UNDER_WAY),
        (ahead > UNDER_WAY) & (speed[later] < AT_REST),
    )
    return np.column_stack(
        [walking, -walking, standing, -standing, ahead * ~running, ahead * running, *moves]
    )


@memoised(4)
def repertoire_of(database: MotionDatabase) -> Floats:
    """The `measures` of every frame."""
    last = np.arange(len(database.remaining)) + database.remaining
    return measures(database.poses.travel, styles_of(database).running, last, PACK_FPS).astype(np.float32)


def lacking_wait(database: MotionDatabase, seconds: float) -> tuple[str, ...]:
    """A few words, if a wait of so many seconds has to repeat the database's, or to do without."""
    held = waits_of(database).seconds
    if seconds <= held:
        return ()
    return (f"no more than {held:.0f} s of waiting" if held else "no wait",)


def lacking(held: Floats, asked: Floats = USUAL) -> tuple[str, ...]:
    """A few words for each thing asked for that is not held. Both are the most of each of the `measures`."""
    sides: dict[tuple[str, str], str] = {}
    for (turn, side), has, wants in zip(TURNS, held, asked, strict=False):
        if wants > max(has + SHARPER, LEAST_TURN):
            limit = f" sharper than {5 * round(np.degrees(has) / 5)} degrees" if has > LEAST_TURN else ""
            sides[turn, limit] = "" if (turn, limit) in sides else f" to the {side}"
    lacks = [f"no {turn}{side}{limit}" for (turn, limit), side in sides.items()]
    gaits = slice(len(TURNS), -len(MOVES))
    for gait, has, wants in zip(GAITS, held[gaits], asked[gaits], strict=True):
        if wants > max(FASTER * has, UNDER_WAY):
            lacks.append(f"no {gait}" + (f" faster than {has:.1f} m/s" if has > STANDING_SPEED else ""))
    moves = zip(MOVES, held[gaits.stop :], asked[gaits.stop :], strict=True)
    return (*lacks, *(f"no {move}" for move, has, wants in moves if wants > has))
