"""One character's own walk, run and waits among those of its packs."""

import numpy as np

from ....clips.library import Library
from ....clips.packs.database import BLOCK, database_of
from ....clips.packs.screening import STANDING_SPEED
from ....clips.packs.styles import own_excerpts, style_costs, styles_of
from ....clips.packs.waits import waits_of
from ....model.abilities import abilities_of
from ....model.modes import Mode
from ....model.shot import Character
from ....model.track import Track
from .query import Scale
from .search import Preferences


def preferences_of(character: Character, track: Track, seed: int, fps: float) -> Preferences:
    """For the search."""
    database, random = database_of(character.packs), character.random(seed, "matching")
    waits, middles = waits_of(database), slice(BLOCK // 2, None, BLOCK)
    costs = style_costs(database, _own(character, track, seed, fps)) + waits.fidgets
    running = styles_of(database).running
    return Preferences(costs[middles], running[middles], waits.playlist(random), int(random.integers(2**32)))


def own_clips(character: Character, track: Track, library: Library, seed: int, fps: float) -> tuple[str, ...]:
    """The clips to prefer where nothing is matched: those that it names, or else those of the same style."""
    recordings = database_of(character.packs).recordings
    modes = {name: clip.mode for name in (*character.clips, *recordings) if (clip := library.named(name))}
    names = character.clips
    for mode, own in zip((Mode.WALK, Mode.RUN), _own(character, track, seed, fps), strict=True):
        choices = character.clips, () if own is None else (recordings[own],), recordings
        fitting = (tuple(name for name in each if modes.get(name) is mode) for each in choices)
        names += next(filter(None, fitting), ())
    return names


def _own(character: Character, track: Track, seed: int, fps: float) -> list[int | None]:
    """The excerpts that suit its cruising speeds at a walk and at a run."""
    scale, can = Scale.of(character.body, fps), abilities_of(character.body)
    speed = scale.travel(track)[:, 0]

    def usual(mode: Mode, otherwise: float) -> float:
        own = speed[track.in_modes([mode]) & (speed > STANDING_SPEED)]
        return float(np.percentile(own, 75)) if len(own) else otherwise / scale.tempo

    speeds = usual(Mode.WALK, can.walk), usual(Mode.RUN, can.run)
    return own_excerpts(
        database_of(character.packs), speeds, character.clips, character.random(seed, "style")
    )
