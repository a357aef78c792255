"""Where a track is left to the gait cycles, since no recording on a level floor could follow it."""

from collections.abc import Collection

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats
from ....math.polylines import distances_along
from ....model.modes import Mode
from ....model.shot import Character
from ....model.track import Track
from ....skeleton.joints import SIDES
from ...feet.footprints import SEARCH
from ...feet.ground import Ground
from ..cycles.stooping import GAP, room_above

MATCHED_MODES = frozenset({Mode.IDLE, Mode.WALK, Mode.RUN, Mode.HANDSHAKE, Mode.WAVE})
STEEPEST = np.tan(np.radians(24))
"""The most rise over run that matched steps are put on."""
LOWEST_EDGE, PROBE_SPACING, PROBE_ASIDE = 0.015, 0.06, 0.17
"""Metres: from which a bump is an edge, and between the probes of the ground; and in legs to each side."""
EDGE_MARGIN = 0.75
"""In legs along the track from an edge, within which the footholds are planned."""
MODE_MARGIN, DUCK_MARGIN = 0.3, 0.7
"""s before and after another mode, and a low ceiling, in which the body prepares for it and recovers."""


def matchable(
    character: Character, track: Track, ground: Ground, styled: Collection[Mode], fps: float
) -> Bools:
    """(frames,), whether it stands, walks or runs upright on smooth ground, with no other clip asked of it.

    `styled` are the modes for which the character prefers a clip that is not in its packs.
    """
    body, other = character.body, track.scripted | ~track.in_modes(MATCHED_MODES.difference(styled))
    for phase in track.phases:
        other[phase.start : phase.end] |= bool(phase.manner.clip)
    for timed in (timed for timed in track.timeline if timed.segment.trajectory):
        other[timed.start : timed.end] = True  # Its steps were fitted to a seat, a prop or a door.
    other |= track.seated
    low = room_above(track, body) - GAP < body.height
    other = curves.widened(other, MODE_MARGIN * fps)
    low = curves.widened(low, DUCK_MARGIN * fps)
    return ~(other | low | _near_edges(track, ground, body.leg_length, SEARCH * body.hip_height))


def _near_edges(track: Track, ground: Ground, leg: float, search: float) -> Bools:
    """(frames,), whether a kerb, a sill, a gap or a steep slope lies under the feet, or within a step."""
    along = distances_along(track.position)
    probes = np.arange(0, along[-1], PROBE_SPACING)
    if len(probes) < 3:
        return np.zeros(len(track), bool)
    at = np.interp(probes, along, np.arange(len(track)))
    aside = rot.cross(rot.Z, rot.ahead(curves.sample(track.facing, at)))[:, None] * SIDES[:, None]
    points: Floats = curves.sample(track.position, at)[:, None] + PROBE_ASIDE * leg * aside
    heights = np.maximum(ground.floor_under(points + search * rot.Z), points[..., 2] - search)
    rises = np.diff(heights, axis=0)
    rough = (np.abs(np.diff(rises, axis=0)) > LOWEST_EDGE) | (np.abs(rises[1:]) > STEEPEST * PROBE_SPACING)
    edges = probes[1:-1][rough.any(1)]
    before, after = (np.searchsorted(edges, along + sign * EDGE_MARGIN * leg) for sign in (-1, 1))
    return after > before
