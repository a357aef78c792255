"""One character's motion along its track: the walk, its tasks' layers, clean-up, validation and mending."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from ..clips.library import Library
from ..clips.packs.database import database_of
from ..clips.packs.waits import waits_of
from ..geometry.surface import Surface
from ..math import curves
from ..math.arrays import Bools, Floats
from ..model.glance import Glance
from ..model.modes import LEAPS
from ..model.segment import TimedSegment
from ..model.shot import Character
from ..model.take import Performance
from ..model.track import Track
from ..skeleton.motion import Motion
from .cleanup import blend, clean_up
from .feet.footsteps import MIN_PAUSE
from .feet.ground import Ground
from .layer import AnimationContext, Layer
from .mending.freedom import freedom_of
from .mending.obstacles import Obstacles
from .mending.search import grazes, mended
from .sources.clips.state_clips import state_layers
from .sources.cycles.walk import Variation, walk_layer
from .sources.matching.account import account_of, footprints_of
from .sources.matching.preferring import own_clips
from .sources.matching.source import Matcher
from .style.glancing import glance
from .validation.measures import lurches
from .validation.verdict import STILL, Verdict, at_risk, validate

STEP_VARIATION = 0.04
"""The share by which a character's steps may be longer or shorter than the clip's, so none march in time."""
RETRIES = ((True, 1.0), (False, 0.85), (True, 0.75))
"""Round a flaw of the legs, in turn: whether to set off on the other foot, and the factor on the steps."""
RETRY_MARGIN = 0.6
"""Seconds, the sigma over which those shorter steps set in."""
RETRY_PENETRATION = 0.018
"""Metres of penetration, left after mending, from which the motion is flawed."""
MENDS = 3
"""The most remedies that are laid over one another."""
MOST_LURCH = 19.0
"""m/s², of matched motion. A hurried cut, as from a walk to a run, can exceed it."""
TOUCH_MARGIN = 0.7
"""Seconds round a touch of another body that are left to the walk."""
FALLBACK_MARGINS = (0.3, 0.6, 1.5, 4.0)
"""Seconds round each flaw of matched motion that are left to the walk, in one attempt after another."""


@dataclass(frozen=True, eq=False)
class SolverInputs:
    """What every character of a shot is solved on.

    Attributes:
        eyes: (frames, 3) by name, for each who is greeted.
        shown: How many frames are keyed, where the shot is cut.
        touches: Frames round which nothing is matched, and the arms hang, as it touched another body.
        glances: What the character looks at by itself.
        stretch: The factor on its step length, if that is not left to the seed.
    """

    surface: Surface
    library: Library
    fps: float
    seed: int
    eyes: Mapping[str, Floats]
    shown: int | None = None
    touches: tuple[int, ...] = ()
    glances: tuple[Glance, ...] = ()
    stretch: float | None = None


@dataclass(frozen=True, eq=False)
class _Attempt:
    """A performance, and (frames,) where it is flawed; and where so that other footsteps may help."""

    solved: Performance
    flawed: Bools
    misstepped: Bools

    @property
    def rank(self) -> tuple[int, float]:
        return len(self.solved.problems), max(self.solved.penetration, RETRY_PENETRATION)


def solve_character(character: Character, track: Track, inputs: SolverInputs) -> Performance:
    """Solve a track, and mend what grazes the set. Where that fails a leg, try other footsteps there."""
    length, offset, foot = character.random(inputs.seed, "manner").random(3)
    stretch, lead = inputs.stretch or 1 + STEP_VARIATION * (2 * length - 1), int(foot < 0.5)
    risky = at_risk(track, character, inputs.fps)
    shifts_feet = not (character.packs and waits_of(database_of(character.packs)).recordings)
    stretches, leads = np.full(len(track), stretch), np.full(len(track), lead)
    kept = Variation(stretches, leads, offset, inputs.seed, shifts_feet, inputs.touches)
    best = _attempt(character, track, inputs, risky, kept)
    for other_foot, scale in RETRIES:
        if not best.misstepped.any():
            break
        near = curves.envelope(best.misstepped.astype(float), RETRY_MARGIN * inputs.fps)
        variation = replace(
            kept,
            stretch=kept.stretch * curves.mix(1.0, scale, near),
            lead=kept.lead ^ (other_foot & _in_the_same_moves(best.misstepped, track, inputs.fps)),
        )
        if (other := _attempt(character, track, inputs, risky, variation)).rank < best.rank:
            best, kept = other, variation
    return best.solved


def _in_the_same_moves(frames: Bools, track: Track, fps: float) -> Bools:
    """(frames,), all from the stand before any of some frames to the stand after it."""
    change = np.diff(np.column_stack([track.position, track.facing]), axis=0)
    moves = curves.widened(
        np.append((np.abs(change) > STILL).any(1), False) | track.in_modes(LEAPS), MIN_PAUSE * fps
    )
    for start, end in curves.runs(moves):
        moves[start:end] = frames[start:end].any()
    return moves


def _attempt(
    character: Character, track: Track, inputs: SolverInputs, risky: Bools, variation: Variation
) -> _Attempt:
    """Solve and validate the whole track with one variation of the walk.

    Where matched motion grazes, lurches or has a problem, ever more is left to the walk, if that helps.
    """
    fps, ground = inputs.fps, Ground(inputs.surface, track)
    clips = (
        own_clips(character, track, inputs.library, inputs.seed, fps) if character.packs else character.clips
    )
    walker = replace(character, clips=clips)
    walk, footprints = walk_layer(walker, track, inputs.library, inputs.surface, fps, risky, variation)
    if not character.packs:
        return _finished(walk, footprints, character, track, inputs, ground, risky)
    matcher = Matcher(character, track, walk, inputs.library, ground, risky, inputs.seed, fps)
    avoided, tried = curves.widened(np.isin(np.arange(len(track)), inputs.touches), TOUCH_MARGIN * fps), []
    for margin in FALLBACK_MARGINS:
        match = matcher.match(avoided)
        footprints = footprints_of(match.layer)
        one = _finished(match.layer, footprints, character, track, inputs, ground, risky)
        lurching = match.frames & (lurches(one.solved.motion) > MOST_LURCH)
        solved = replace(one.solved, matching=account_of(character, matcher, match, avoided))
        tried.append(((*one.rank, lurching.any()), replace(one, solved=solved)))
        flawed = one.flawed & match.frames | lurching
        if not flawed.any():
            break
        avoided |= curves.widened(flawed, margin * fps)
    return min(tried, key=itemgetter(0))[1]


def _finished(
    body: Layer,
    footprints: Floats,
    character: Character,
    track: Track,
    inputs: SolverInputs,
    ground: Ground,
    risky: Bools,
) -> _Attempt:
    """Lay the tasks over a body, clean it up, validate it and mend it."""
    context = AnimationContext(
        character, track, inputs.library, inputs.fps, body, inputs.eyes, inputs.surface, inputs.seed
    )
    if character.gazes:
        body.pose.own_sight().roving[:] = 1
    for layer in _layers(context, inputs, risky):
        body = blend(body, layer, track, ground, inputs.fps)
    motion = clean_up(body, character, track, ground, inputs.fps)
    motion, verdict = _mended(motion, body, character, track, inputs, risky)
    assert body.legs is not None
    contacts = body.legs.feet.swing_weight < 1e-9
    solved = Performance(
        motion,
        contacts,
        footprints,
        verdict.skate,
        verdict.penetration,
        None,
        verdict.problems,
        moved=body.moved,
        snags=verdict.snags,
    )
    listed = [each.frame or 0 for each in verdict.problems]
    flaws = (
        [*np.flatnonzero(verdict.depths >= RETRY_PENETRATION), *listed],
        [*np.flatnonzero(verdict.leg_depths >= RETRY_PENETRATION), *verdict.missteps],
    )
    return _Attempt(solved, *(np.isin(np.arange(len(track)), frames) for frames in flaws))


def _mended(
    motion: Motion, body: Layer, character: Character, track: Track, inputs: SolverInputs, risky: Bools
) -> tuple[Motion, Verdict]:
    """The motion of a cleaned-up body, after any remedies that leave it no worse, and the verdict on that."""
    verdict = validate(motion, character, track, inputs.surface, risky, inputs.shown)
    obstacles = Obstacles(inputs.surface, body.things)
    for _ in range(MENDS):
        cuts = obstacles.with_things(verdict.cuts, motion)
        if not grazes(cuts, verdict, motion):
            break
        free = freedom_of(body, character, track, verdict.cuts, inputs.fps)
        other = mended(motion, cuts, verdict, track.facing, free, obstacles)
        if other is motion:
            break
        again = validate(other, character, track, inputs.surface, risky, inputs.shown)
        if len(again.problems) > len(verdict.problems):
            break
        motion, verdict = other, again
    return motion, verdict


def _layers(context: AnimationContext, inputs: SolverInputs, risky: Bools) -> Iterator[Layer]:
    """The layers over the walk, from the lowest up. Each is made once those below it have been blended.

    Glances turn the head under them all, so that every task can take it over; in a seat, just over sitting.
    """
    pose, track, fps = context.below.pose, context.track, context.fps
    shown, sits = inputs.shown or len(track), [timed for timed in track.timeline if timed.segment.seated]
    seated, glances = track.seated, defaultdict(list)
    for each in inputs.glances:
        seats = [timed for timed in sits if timed.start <= each.start and seated[each.start]]
        glances[seats[-1] if seats else None].append(each)
    glance(pose, glances[None], risky, fps)
    yield from state_layers(context)
    for timed in sorted(track.timeline, key=_rank):
        if timed.start < shown:
            yield from timed.act.animate(timed, context)
            glance(pose, glances[timed], risky, fps)
    for timed in (timed for timed in context.track.timeline if timed.start < shown):
        yield from timed.act.handle(timed, context)


def _rank(timed: TimedSegment) -> tuple[bool, bool, int]:
    """A sort key for layers: what plays over other tasks lies above them, and gestures lie above all."""
    return timed.segment.gesture is not None, not timed.task.holds, timed.start
