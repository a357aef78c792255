"""The scheduler's entry point: prioritised planning in space and time, from a shot to its tracks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..math.arrays import point_of
from ..memo import Memo
from ..model.report import Problem
from ..model.schedule import Encounter, Schedule
from ..model.shot import Shot
from ..model.track import Track
from ..navigation.build.world import World
from ..progress import Job, part
from .arranging import arrangement_of
from .behaviour.conversations import with_conversations
from .behaviour.greetings import GreetingChance, greetings_in, waves_for
from .behaviour.handshakes import with_handshakes
from .company.hands import with_joined_hands
from .company.lagging import lagging
from .doors.swings import with_swings
from .draft import Draft, draft_of
from .resources.passages import bottlenecks_of
from .staging.goals import with_room_at_goals
from .staging.route_cache import RouteCache
from .timing.solo_planner import Move, SoloPlanner


def schedule(
    shot: Shot, world: World, memo: Memo | None = None, margins: Mapping[str, float] | None = None
) -> Job[Schedule]:
    """Route and time every character. Tracks run on past the end of a cut shot: see `Schedule.cut`.

    Args:
        memo: Caches results, so that after a small change only what it affects is planned again.
        margins: Extra clearance round some characters, in metres by name; see `body_collisions.widened`.
    """
    solo = SoloPlanner(RouteCache(world, shot.planner, memo or Memo()), shot.fps, dict(margins or {}))
    shot, crowded = with_room_at_goals(shot, solo.routes)
    arranging = 0.2 * bool(shot.doors)
    arrangement = yield from part(arrangement_of(shot, solo), 0.0, arranging)
    shot, solo = arrangement.shot, arrangement.planner
    draft = yield from part(draft_of(shot, solo), arranging, 0.9)
    draft = yield from part(
        with_handshakes(shot, draft, _greeting_chances(shot, draft, world), solo), 0.9, 0.9
    )
    tracks = dict(draft.tracks)
    for name, wave in waves_for(_greeting_chances(shot, draft, world), shot, draft.tracks):
        tracks[name] = replace(tracks[name], timeline=(*tracks[name].timeline, wave))
    tracks, swings = with_swings(shot, tracks, arrangement.doorways)
    tracks = with_joined_hands(shot, tracks)
    tracks, unspoken = with_conversations(shot, tracks)
    moves = draft.planning_pass.every_move()
    missed = (problem for _, problem in draft.planning_pass.missed.values())
    problems = [
        *crowded,
        *draft.problems,
        *(problem for move in moves for problem in _problems(move)),
        *missed,
        *unspoken,
        *lagging(tracks, shot.fps),
    ]
    return Schedule(
        tracks=tracks,
        avoidances=tuple(
            sorted((each for move in moves for each in move.avoidances), key=lambda each: each.frame)
        ),
        passages=tuple(
            place.passage() for place in bottlenecks_of(draft.planning_pass, shot.resources, shot.seconds)
        ),
        encounters=tuple(sorted(_encounters(tracks), key=lambda each: each.start)),
        problems=tuple(dict.fromkeys(problems)),
        swings=tuple(swings),
        still_leaves=arrangement.still,
    )


def _greeting_chances(shot: Shot, draft: Draft, world: World) -> list[GreetingChance]:
    """The greetings that could happen between pairs who have no encounter yet."""
    met = {frozenset(each.characters) for each in _encounters(draft.tracks)}
    return greetings_in(shot, draft.tracks, met, world.surface)


def _encounters(tracks: dict[str, Track]) -> Iterator[Encounter]:
    """One encounter for each gesture that two characters share, for the report."""
    for name, track in tracks.items():
        for timed in track.timeline:
            if (gesture := timed.gesture) and timed.party[0] == name and timed.start < len(track):
                between = (track.position[timed.start] + tracks[gesture.partner].position[timed.start]) / 2
                at, scripted = timed.act.place or point_of(between), not timed.act.improvised
                yield Encounter(
                    (name, gesture.partner), gesture.mode, at, gesture.start, gesture.end, scripted
                )


def _problems(move: Move) -> list[Problem]:
    """A move's problems for the report: its route's, overlaps that remain, and a missed arrival time."""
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
