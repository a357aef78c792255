"""Glances at those who pass. A k-d tree finds them, so the cost grows as the cast does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...math import curves
from ...math import rotations as rot
from ...math.arrays import Floats
from ...model.glance import Glance
from ...model.shot import Mover
from ..behaviour.sight import pairs_at_one_time
from .view import Interest, View

PASSER = Interest(head=0.75, field=np.radians(75), furthest=5.0, grain=0.08)
INTERVAL = 0.2
"""Seconds between the moments at which a character may notice another."""
NEAREST_PASS = 2.5
"""Metres. One who will not come nearer than this is not noticed."""
SLOWEST = 0.5
"""m/s at which the two have to pass each other."""
NOTICE = 1.1, 1.9
"""Seconds before they are nearest at which the one notices the other: the range over characters."""
LOOKS, RESTS = (0.6, 1.1), (1.5, 4.0)
"""Seconds that a glance lasts, and that pass after it before the next."""
FACE = 0.92
"""The share of a mover's height at which it is looked at."""


@dataclass(frozen=True, eq=False)
class Approach:
    """Somebody with the eyes (frames, 3) is `due` seconds from passing, on a frame."""

    frame: int
    due: float
    eyes: Floats


def approaches_to(views: Sequence[View], movers: Sequence[Mover]) -> dict[View, list[Approach]]:
    """For each character, in order of time: who is about to pass it, of the cast and of what moves."""
    fps, count = views[0].fps, len(views[0].track)
    paths = [*(view.eyes for view in views), *(_face_of(mover, count) for mover in movers)]
    frames = np.arange(0, count - 1, curves.frames_in(INTERVAL, fps))
    found: dict[View, list[Approach]] = defaultdict(list)
    if len(paths) < 2 or not len(frames):
        return found
    places = np.stack([path[frames] for path in paths], 1).reshape(-1, 3)
    velocities = fps * (np.stack([path[frames + 1] for path in paths], 1).reshape(-1, 3) - places) * (1, 1, 0)
    pairs = pairs_at_one_time(places.reshape(len(frames), -1, 3), PASSER.furthest)
    mine, theirs = np.concatenate([pairs, pairs[:, ::-1]]).T
    line, closing = (places[theirs] - places[mine]) * (1, 1, 0), velocities[mine] - velocities[theirs]
    speed = rot.norm(closing)
    due = rot.dot(line, closing) / np.maximum(speed, SLOWEST) ** 2
    passing = (speed > SLOWEST) & (due > 0) & (due < NOTICE[1]) & (mine % len(paths) < len(views))
    passing &= rot.norm(line - closing * due[:, None]) < NEAREST_PASS
    passing &= (theirs % len(paths) < len(views)) | (rot.norm(velocities[theirs]) > SLOWEST)
    rows = np.flatnonzero(passing)
    for row in rows[np.lexsort((theirs[rows], rot.norm(line[rows]), mine[rows]))].tolist():
        moment, who = divmod(int(mine[row]), len(paths))
        found[views[who]].append(Approach(int(frames[moment]), due[row], paths[theirs[row] % len(paths)]))
    return found


def at_passers(view: View, approaches: Sequence[Approach], seed: int) -> Iterator[Glance]:
    """At the nearest who is in view, and then at nobody for a while. Some look sooner, and more often."""
    if not approaches:
        return
    random = view.character.random(seed, "passers")
    curiosity, draws = random.random(), random.random((int(len(view.track) / view.fps) + 1, 2))
    notice, rested = curves.mix(*NOTICE, curiosity), 0.0
    for each in approaches:
        if each.frame < rested or each.due > notice:
            continue
        look, rest = draws[int(each.frame / view.fps)]
        end = each.frame + float(curves.mix(*LOOKS, look)) * view.fps
        if glance := view.glance(each.eyes, each.frame, end, PASSER):
            rested = glance.end + float(curves.mix(*RESTS, (rest + 1 - curiosity) / 2)) * view.fps
            yield glance


def _face_of(mover: Mover, frames: int) -> Floats:
    """(frames, 3), the point at which something that moves by its own keys is looked at."""
    face, heights = mover.bases.mean(1), mover.bases[..., 2]
    face[:, 2] = curves.mix(heights.min(1), heights.max(1) + mover.height, FACE)
    return curves.on_every_frame(face, frames)
