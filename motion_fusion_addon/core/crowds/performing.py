"""The motion of a crowd: solved for each extra at full detail, and a loop for each figure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..animation.cast import OUT_OF_STEP, TAIL
from ..animation.solver import SolverInputs, solve_character
from ..clips.library import Library
from ..digest import content_digest
from ..geometry.surface import Surface
from ..memo import Memo
from ..model.crowd import Crowd
from ..model.glance import Glance
from ..model.machine.default import default_machine
from ..model.schedule import Schedule
from ..model.settings import Affects, cache_key
from ..model.shot import Character, Shot
from ..model.take import Performance
from ..model.track import Track
from ..progress import Job, Progress
from ..scheduling.attention.glances import glances_of
from ..skeleton.body import Body
from ..skeleton.edits import cut
from ..skeleton.mannequin import mannequin_body
from ..skeleton.motion import Motion
from .blocking import Blocking
from .casting import Figure, Model, members_of
from .discs import BEFORE, STEP
from .loops import loop_of
from .parties import Extra
from .staging import StagedCrowd
from .tracks import tracks_of
from .walking import Venue

MANNERS = 0.3
"""The deviation of each of an extra's style controls."""


def performances_of(
    staged: StagedCrowd, bodies: Mapping[int, Body], shot: Shot, surface: Surface, memo: Memo
) -> Job[dict[int, tuple[Track, Performance]]]:
    """By number, for those at full detail, whose `bodies` are given. `shot` is cut to the crowd's length.

    What one extra knows of another is from its height alone, so that no new body changes another's keys.
    For the same reason, it glances only at those of the first plan; if it has been moved, at its own party.
    """
    crowd, floor, frames = staged.crowd, staged.plan.venue.floor, shot.frames or 0
    lead, end = round(BEFORE * STEP * shot.fps), frames + round(TAIL * shot.fps)
    library, shot_key = Library(shot.clips, shot.recordings), cache_key(shot, Affects.POSES)
    as_planned = partial(_as_planned, staged.plan.venue, range(-lead, end), shot, surface, memo)
    together = [
        each for each in staged.first.blockings if any(e.number in staged.in_full for e in each.party.extras)
    ]
    planned = yield from as_planned(together)
    solved: dict[int, tuple[Track, Performance]] = {}
    for extra, blocking, index in members_of(staged.plan):
        if (number := extra.number) not in bodies:
            continue
        yield Progress(f"Posing {crowd.name_of(number)}", len(solved) / len(bodies))
        if blocking not in planned:
            planned |= yield from as_planned([blocking])
        party = _stand_ins(crowd, blocking)
        party[index] = who = _character(crowd, number, staged.models[number], bodies[number])
        (track, glances), unseen = planned[blocking][index], lead
        shown = tracks_of(blocking, party, range(end), shot, floor, surface)[index]
        if blocking.party.activity == "walk":
            glances = tuple(replace(each, start=each.start - lead) for each in glances if each.start >= lead)
            track, unseen = shown, 0
        elif blocking.seat:
            track = tracks_of(blocking, party, range(-lead, end), shot, floor, surface)[index]
        stretch = _stretch(blocking, extra)
        inputs = SolverInputs(
            surface, library, shot.fps, shot.seed, {}, unseen + frames, (), glances, stretch
        )
        key = (
            surface,
            shot_key,
            cache_key(who, Affects.POSES),
            content_digest((track, glances, stretch, frames)),
        )
        performance = memo.recall(key, partial(_solved, who, track, inputs, unseen))
        solved[number] = shown.resized(frames), performance
    return solved


def loop_for(figure: Figure, body: Body, crowd: Crowd, shot: Shot, memo: Memo) -> Motion:
    """A figure's loop."""
    who = replace(_character(crowd, -figure.number, figure.model, body), speed=figure.speed, name=crowd.name)
    key = (figure, cache_key(shot, Affects.POSES), cache_key(who, Affects.POSES))
    return memo.recall(key, partial(loop_of, who, figure.activity, shot, figure.seat))


def _character(crowd: Crowd, number: int, model: Model, body: Body) -> Character:
    random = np.random.default_rng(crowd.stream("manner", number % 2**32, crowd.redrawn.count(number)))
    energy, posture, arm_swing, stance = random.normal(0, MANNERS, 4).clip(-2 * MANNERS, 2 * MANNERS).tolist()
    return Character(
        name=crowd.name_of(number),
        id=int(random.integers(2**31)),
        body=body,
        machine=default_machine(),
        start=(0.0, 0.0, 0.0),
        tasks=(),
        packs=crowd.packs,
        moving=True,
        age=model.appearance.age if model.appearance else None,
        energy=energy,
        posture=posture,
        arm_swing=arm_swing,
        stance=stance / 2,
    )


def _stand_ins(crowd: Crowd, blocking: Blocking) -> list[Character]:
    """A party as plain mannequins of its heights."""
    plain = replace(crowd, redrawn=())
    return [
        _character(plain, e.number, Model(e.height), mannequin_body(e.height)) for e in blocking.party.extras
    ]


def _as_planned(
    venue: Venue, frames: range, shot: Shot, surface: Surface, memo: Memo, blockings: Sequence[Blocking]
) -> Job[dict[Blocking, list[tuple[Track, tuple[Glance, ...]]]]]:
    """The tracks of some parties' stand-ins, and their glances at each other."""
    crowd, parties, tracks = venue.crowd, dict[Blocking, list[Character]](), dict[str, Track]()
    if not blockings:
        return {}
    for blocking in blockings:
        yield Progress(f"Posing {crowd.name}", 0.0)
        parties[blocking] = party = _stand_ins(crowd, blocking)
        key = blocking, frames, crowd.name, cache_key(shot, Affects.POSES)
        own = memo.recall(key, partial(tracks_of, blocking, party, frames, shot, venue.floor, surface))
        tracks |= {who.name: track for who, track in zip(party, own, strict=True)}
    everyone = replace(shot, characters=tuple(who for party in parties.values() for who in party), movers=())
    glances = memo.recall((*tracks.values(),), partial(glances_of, everyone, Schedule(tracks), surface))
    return {each: [(tracks[who.name], glances[who.name]) for who in party] for each, party in parties.items()}


def _stretch(blocking: Blocking, extra: Extra) -> float | None:
    """The factor on the steps of one of a group, in which the taller take longer ones still."""
    group = sorted(blocking.party.extras, key=lambda each: each.height)
    if blocking.party.activity != "walk" or len(group) == 1:
        return None
    return 1 + OUT_OF_STEP * (group.index(extra) - (len(group) - 1) / 2)


def _solved(who: Character, track: Track, inputs: SolverInputs, unseen: int) -> Performance:
    """The frames that are shown, after so many that are not."""
    whole, shown = solve_character(who, track, inputs), slice(unseen, inputs.shown)
    last = len(whole.contacts[shown]) - 1
    problems = (replace(each, frame=min(max((each.frame or 0) - unseen, 0), last)) for each in whole.problems)
    return replace(
        whole,
        motion=cut(whole.motion, shown),
        contacts=whole.contacts[shown],
        problems=tuple(problems),
        matching=None,
    )
