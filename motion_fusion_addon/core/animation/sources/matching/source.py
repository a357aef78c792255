"""The source that matches: it searches a character's packs, and lays what it finds over the walk."""

from dataclasses import dataclass, replace

import numpy as np

from ....clips.library import Library
from ....clips.packs.database import BLOCK, database_of
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Ints
from ....model.shot import Character
from ....model.track import Track
from ....skeleton.joints import to_local, to_world
from ...feet.ground import Ground
from ...feet.paths import FootPaths
from ...ik.arm_avoidance import tuck_arms
from ...ik.arm_clearance import TUCKED_SPREAD, clear_torso, fit_through_gaps
from ...layer import Layer, LowerBody
from ...pose import BEND_SHARES, Pose
from ..cycles.layout import CLIMB_SMOOTHING, MIN_LEAN_SPEED, UPHILL_LEAN
from .placing import placed, straighten
from .planting import keep_apart, plant
from .playback import play
from .preferring import preferences_of
from .query import Scale, query_of
from .search import Path, search
from .styling import styled, traits_of
from .terrain import matchable

OTHER_EXCERPTS, FLAW_MARGINS = 2, (0, 1, 2, 4, 8, 16)
"""So many further searches try other excerpts at a flaw. Each later one leaves so many steps round it."""
LAST_RESORT = 1.4
"""The strain of a planted foot that is borne once no other excerpt has done better. At first it is 1."""
SHORTEST_STRETCH = 1.2
"""s. A shorter stretch would be all hand-over."""
HAND_OVER_FADE = 0.5
"""s in which the pelvis and the upper body go from the walk's to the recording's."""
NO_EXCERPT = -1


@dataclass(frozen=True, eq=False)
class Match:
    """The walk with matched motion on it, and `excerpts` (frames,) of the database, or `NO_EXCERPT`."""

    layer: Layer
    excerpts: Ints

    @property
    def frames(self) -> Bools:
        return self.excerpts != NO_EXCERPT


class Matcher:
    """Matches one character's track, over its walk.

    Attributes:
        matchable: (frames,), where the track and the ground allow it.
        recorded: (steps,), all but the waits, if the packs have none: a moment's stand would be repeated.
    """

    def __init__(
        self,
        character: Character,
        track: Track,
        walk: Layer,
        library: Library,
        ground: Ground,
        risky: Bools,
        seed: int,
        fps: float,
    ) -> None:
        self.track, self.walk, self.ground, self.risky = track, walk, ground, risky
        self.database, self.scale = database_of(character.packs), Scale.of(character.body, fps)
        own = (library.named(name) for name in character.clips if name not in self.database.recordings)
        self.matchable = matchable(character, track, ground, {clip.mode for clip in own if clip}, fps)
        self.traits = traits_of(character, track, seed, fps)
        self.query = query_of(character, track, walk, self.traits, self.scale)
        self.preferences = preferences_of(character, track, seed, fps)
        self.recorded = ~self.query.waiting | bool(len(self.preferences.playlist))

    def match(self, avoided: Bools) -> Match:
        """Match all but the frames `avoided`. Where the feet can't follow a path, another is searched for.

        A stand with an avoided frame in it has no room for fidgets, and is not played as a wait.
        """
        query = replace(self.query, waiting=self.query.waiting.copy())
        for start, end in curves.runs(query.waiting):
            query.waiting[start:end] = not avoided[
                int(start * self.scale.step) : int(end * self.scale.step)
            ].any()
        allowed, preferences = self._steps(self.matchable & ~avoided), self.preferences
        for margin in (None,) * OTHER_EXCERPTS + FLAW_MARGINS:
            path = search(self.database, query, allowed, preferences)
            match, flawed = self._laid(path, 1.0 if margin is None else LAST_RESORT)
            if not flawed.any():
                break
            steps = np.unique((np.flatnonzero(flawed) / self.scale.step).astype(int))
            if margin is None:
                barred = (self._blocks_round(path.start[step], step) for step in steps)
                preferences = replace(preferences, barred=(*preferences.barred, *barred))
            else:
                allowed &= ~curves.widened(np.isin(np.arange(len(allowed)), steps), margin)
                allowed = curves.without_short(allowed, SHORTEST_STRETCH * self.scale.fps / self.scale.step)
        return match

    def _steps(self, frames: Bools) -> Bools:
        """(steps,), whether each is `recorded`, and all of its frames are among some."""
        steps = self.recorded.copy()
        steps[(np.flatnonzero(~frames) / self.scale.step).astype(int)] = False
        return curves.without_short(steps, SHORTEST_STRETCH * self.scale.fps / self.scale.step)

    def _blocks_round(self, frame: float, step: int) -> tuple[int, slice]:
        frames = self.database.frames_of(self.database.excerpt[round(frame)])
        return step, slice(frames.start // BLOCK, frames.stop // BLOCK)

    def _laid(self, path: Path, most_strain: float) -> tuple[Match, Bools]:
        """The walk with each flawless stretch of a path laid on it, and (frames,) the flaws of the others."""
        assert self.walk.legs is not None
        count = len(self.track)
        pose, feet = self.walk.pose.part(slice(None)), self.walk.legs.feet[np.arange(count)]
        excerpts, flawed = np.full(count, NO_EXCERPT), np.zeros(count, bool)
        for start, end in curves.runs(path.matched[(np.arange(count) / self.scale.step).astype(int)]):
            if end - start >= min(SHORTEST_STRETCH * self.scale.fps, count):
                frames = slice(start, end)
                excerpts[frames], flawed[frames] = self._lay(path, frames, pose, feet, most_strain)
        return Match(replace(self.walk, pose=pose, legs=LowerBody(feet)), excerpts), flawed

    def _lay(
        self, path: Path, frames: slice, pose: Pose, feet: FootPaths, most_strain: float
    ) -> tuple[Ints | int, Bools]:
        """Lay one stretch on a pose and its feet, unless it is flawed. Gives its excerpts and its flaws."""
        whole, fps, ends = self.track, self.scale.fps, (frames.start > 0, frames.stop < len(self.track))
        track = Track(
            whole.position[frames], whole.facing[frames], whole.headroom[frames], whole.room[frames], ()
        )
        played = play(self.database, path, frames, self.scale)
        poses = styled(played.poses, self.traits[frames], fps * self.scale.tempo)
        own, played_feet = placed(poses, track, pose.body, self.scale)
        planted, flaws = plant(
            played_feet, feet[frames], ends, track.position[:, 2], pose.body, self.ground, fps
        )
        flawed = flaws > most_strain
        if flawed.any():
            return NO_EXCERPT, flawed
        keep_apart(planted, track.facing, pose.body, fps)
        straighten(own, planted, poses, self.scale)
        for name, values in vars(planted).items():
            getattr(feet, name)[frames] = values
        self._fit_to_set(own, track, self.risky[frames])
        weight = curves.fades(len(track), *(HAND_OVER_FADE * fps * end for end in ends))
        fading = np.flatnonzero(weight < 1)
        below = to_local(pose.upper[frames][fading])
        own.upper[fading] = to_world(rot.slerp(below, to_local(own.upper[fading]), weight[fading, None]))
        pose.upper[frames], pose.root[frames] = own.upper, curves.mix(pose.root[frames], own.root, weight)
        return played.excerpts, flawed

    def _fit_to_set(self, pose: Pose, track: Track, risky: Bools) -> None:
        """Lean into a climb, and keep the arms out of the walls and out of the body."""
        fps, no_drift = self.scale.fps, np.zeros(len(track))
        velocity = curves.smooth(curves.velocity(track.position, fps), CLIMB_SMOOTHING * fps)
        uphill = np.maximum(velocity[:, 2], 0) / np.maximum(rot.norm(velocity), MIN_LEAN_SPEED)
        if uphill.any():
            pose.turn(UPHILL_LEAN * uphill[:, None] * rot.cross(rot.Z, rot.ahead(track.facing)), BEND_SHARES)
        narrow = fit_through_gaps(pose, track, fps)
        clear_torso(pose, narrow, no_drift, fps)
        if tuck_arms(pose, self.ground.surface, risky, fps):
            clear_torso(pose, narrow, no_drift, fps, TUCKED_SPREAD)
