"""Perception: line-of-sight and proximity queries between characters."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ...geometry.surface import Surface
from ...math.arrays import Bools, Floats, Ints
from ...model.shot import Character

FURTHEST_SIGHT = 30.0
"""m beyond which characters do not notice each other."""


def eyes_of(character: Character, position: Floats) -> Floats:
    """A character's eye positions (n, 3) over points (n, 3) on the floor."""
    return position + np.array([0.0, 0.0, character.body.eye_height])


def in_sight(surface: Surface, eyes: Floats, others: Floats) -> Bools:
    """Whether nothing of the set lies between each pair of points (n, 3)."""
    return np.isinf(surface.hits(eyes, others))


@dataclass(frozen=True, eq=False)
class Onlookers:
    """Every character's eye positions (frames, 3) by name, from an earlier planning pass."""

    eyes: dict[str, Floats]
    surface: Surface
    fps: float

    def nearest(self, character: Character, position: Floats, times: Floats) -> Floats:
        """(n,), the distance in the ground plan to the nearest other in sight, up to `FURTHEST_SIGHT`."""
        mine, frames = eyes_of(character, position), np.round(times * self.fps).astype(int)
        nearest = np.full(len(mine), FURTHEST_SIGHT)
        for name, eyes in self.eyes.items():
            theirs = eyes[np.minimum(frames, len(eyes) - 1)]
            distance = np.linalg.norm((theirs - mine)[:, :2], axis=1)
            nearer = np.flatnonzero(distance < nearest)
            if name != character.name and len(nearer):
                seen = nearer[in_sight(self.surface, mine[nearer], theirs[nearer])]
                nearest[seen] = distance[seen]
        return nearest


def pairs_within(places: Floats, reach: float) -> Ints:
    """(pairs, 2), which paths (times, paths, 3) ever come within `reach` metres."""
    count = places.shape[1]
    first, second = (pairs_at_one_time(places, reach) % count).T
    return np.column_stack(np.divmod(np.unique(first * count + second), count))


def pairs_at_one_time(places: Floats, reach: float) -> Ints:
    """(pairs, 2), those within `reach` at the same time, as rising indices into the flattened places."""
    # Time is a fourth axis, along which the moments lie out of each other's reach.
    times = np.repeat(2 * reach * np.arange(len(places)), places.shape[1])
    tree = cKDTree(np.column_stack([places.reshape(len(times), -1), times]), balanced_tree=False)
    return tree.query_pairs(reach, output_type="ndarray")


def seen_from(character: Character, centre: Floats, places: Floats, surface: Surface) -> Bools:
    """(n,), whether there is a line of sight at eye height from a centre to each of some places (n, 3)."""
    eyes = eyes_of(character, places)
    return in_sight(surface, np.broadcast_to(eyes_of(character, centre), eyes.shape), eyes)
