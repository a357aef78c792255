"""The collaboration layer: from what is asked of each character to tracks that fit together."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..math.arrays import point_of
from ..model.report import Problem
from ..model.schedule import Encounter, Schedule
from ..model.shot import Shot
from ..model.track import Track
from ..navigation.build.world import World
from ..progress import Job, part
from .behaviour.greetings import GreetingChance, greetings_in, waves_for
from .behaviour.handshakes import with_handshakes
from .draft import Draft, draft_of
from .memory import Memory
from .resources.passages import bottlenecks_of
from .staging.goals import with_room_at_goals
from .staging.route_cache import RouteCache
from .timing.solo_planner import Move, SoloPlanner


def schedule(
    shot: Shot, world: World, memory: Memory | None = None, margins: Mapping[str, float] | None = None
) -> Job[Schedule]:
    """Route and time the whole cast. Where the shot is cut, the tracks run on past that: see `Schedule.cut`.

    Args:
        memory: Keeps what was worked out, so that after a small change only what it affects is redone.
        margins: Extra room round some characters, in metres by name; see `collisions.widened`.
    """
    memory = memory or Memory()
    memory.begin(world)
    alone = SoloPlanner(RouteCache(world, shot.planner, memory), shot.fps, dict(margins or {}))
    shot, crowded = with_room_at_goals(shot, alone.routes)
    draft = yield from part(draft_of(shot, alone), 0.0, 0.9)
    draft = yield from part(with_handshakes(shot, draft, _chances(shot, draft, world), alone), 0.9, 0.9)
    tracks = dict(draft.tracks)
    for name, wave in waves_for(_chances(shot, draft, world), shot, draft.tracks):
        tracks[name] = replace(tracks[name], timeline=(*tracks[name].timeline, wave))
    moves = draft.run.every_move()
    missed = (problem for _, problem in draft.run.missed.values())
    problems = [
        *crowded,
        *draft.problems,
        *(problem for move in moves for problem in _problems(move)),
        *missed,
    ]
    return Schedule(
        tracks=tracks,
        avoidances=tuple(
            sorted((each for move in moves for each in move.avoidances), key=lambda each: each.frame)
        ),
        passages=tuple(place.passage() for place in bottlenecks_of(draft.run, shot.resources, shot.seconds)),
        encounters=tuple(sorted(_encounters(tracks), key=lambda each: each.start)),
        problems=tuple(dict.fromkeys(problems)),
    )


def _chances(shot: Shot, draft: Draft, world: World) -> list[GreetingChance]:
    met = {frozenset(each.characters) for each in _encounters(draft.tracks)}
    return greetings_in(shot, draft.tracks, met, world.surface)


def _encounters(tracks: dict[str, Track]) -> Iterator[Encounter]:
    for name, track in tracks.items():
        for timed in track.timeline:
            if (gesture := timed.gesture) and timed.party[0] == name and timed.start < len(track):
                between = (track.position[timed.start] + tracks[gesture.partner].position[timed.start]) / 2
                at, scripted = timed.act.place or point_of(between), not timed.act.improvised
                yield Encounter(
                    (name, gesture.partner), gesture.mode, at, gesture.start, gesture.end, scripted
                )


def _problems(move: Move) -> list[Problem]:
    name, stretch = move.leg.character.name, move.stretch
    problems = list(move.leg.course.route.problems)
    for collision in (collision for collision in move.blocked if collision.deep):
        x, y, _ = collision.at
        message = (
            f"{name} finds no way past {collision.other} at ({x:.1f}, {y:.1f}): make room, or change a delay."
            if collision.frame
            else f"{name} and {collision.other} start too close together: move one of them."
        )
        problems.append(Problem(message, name, collision.frame))
    if move.off_time:
        why = (
            "late, held up by others: allow more time"
            if move.late > 0
            else "early, to make way: change a delay"
        )
        message = f"{name} reaches {move.leg.destination.what} {abs(move.late):.1f} s {why}."
        problems.append(Problem(message, name, stretch.last))
    return problems
