"""A fused shot as plain data for the JSON report. Frames are the scene's, and ranges include their end."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..math.curves import equal_runs
from ..math.polylines import length_of
from ..model.conversation import Conversation, TalkSegment, Turn
from ..model.modes import Mode
from ..model.report import REPORT_FORMAT, Problem
from ..model.take import ExtraTake, Fallback, Matching, Performance, Take
from ..model.task import TO_THE_GOAL
from ..model.track import Track
from ..wording import listed

LISTED_LACKS = 3
FALLBACKS = {
    Fallback.OTHER: "its mode, its task or the ground is not one that is matched",
    Fallback.LACKING: "the pack has nothing near enough",
    Fallback.FLAWED: "the matched motion grazed the set or another body, or failed another check",
}


def fuse_report(take: Take, first: int, fps: float) -> dict[str, Any]:
    """The report of a take whose first frame is `first`."""
    schedule = take.schedule
    return {
        "format": REPORT_FORMAT,
        "fps": fps,
        "frame_start": first,
        "frame_end": first + take_length(take) - 1,
        "problems": [problem_entry(problem, first) for problem in take.problems],
        "characters": {
            name: _character(schedule.tracks[name], performance, first)
            for name, performance in take.performances.items()
        }
        | {
            extra.name: _character(extra.track, extra.performance, first)
            for crowd in take.crowds
            for extra in crowd.extras
            if extra.track and extra.performance
        },
        "crowds": [{"name": crowd.name, "extras": list(map(_extra, crowd.extras))} for crowd in take.crowds],
        "conflicts": [
            {
                "character": avoidance.character,
                "gave_way_to": avoidance.other,
                "frame": first + int(avoidance.frame),
                "at": _rounded(avoidance.at),
                "settled_by": avoidance.settled_by,
            }
            for avoidance in schedule.avoidances
        ],
        "resources": [
            {
                "name": item.name,
                "at": _rounded(item.at),
                "radius": round(float(item.radius), 3),
                "order": list(item.order),
            }
            for item in schedule.passages
        ],
        "meetings": [
            {
                "characters": list(item.characters),
                "action": str(item.action),
                "at": _rounded(item.at),
                "start": first + int(item.start),
                "end": first + int(item.end) - 1,
                "scripted": bool(item.scripted),
            }
            for item in schedule.encounters
        ],
        "talks": _talks(take, first),
        "timings": {stage: round(seconds, 4) for stage, seconds in take.timings.items()},
    }


def _extra(extra: ExtraTake) -> dict[str, Any]:
    return {
        "number": extra.number,
        "activity": extra.activity,
        "party": list(extra.party),
        "detail": "full" if extra.performance else "instanced",
        "start": _rounded(extra.path[0, :3]),
    }


def _talks(take: Take, first: int) -> list[dict[str, Any]]:
    """Each conversation with its turns, as far as the take goes."""
    frames = take_length(take)
    segments = (timed.segment for track in take.schedule.tracks.values() for timed in track.timeline)
    talks = dict.fromkeys(each.conversation for each in segments if isinstance(each, TalkSegment))

    def span(part: Conversation | Turn) -> dict[str, int]:
        return {"start": first + int(part.start), "end": first + int(min(part.end, frames)) - 1}

    return [
        {
            "label": talk.label,
            "characters": [each.name for each in talk.talkers],
            "at": _rounded(talk.at),
            **span(talk),
            "scripted": talk.scripted,
            "turns": [{"speaker": turn.speaker, **span(turn)} for turn in talk.turns if turn.start < frames],
        }
        for talk in sorted(talks, key=lambda talk: talk.start)
        if talk.start < frames
    ]


def take_length(take: Take) -> int:
    """In frames."""
    return max([take.frames, *(len(performance.motion) for performance in take.performances.values())])


def problem_entry(problem: Problem, first: int) -> dict[str, Any]:
    """A problem, with its frame as the scene numbers it."""
    frame = None if problem.frame is None else first + int(problem.frame)
    return {"message": problem.message, "character": problem.character, "frame": frame}


def problem_line(problem: Problem, first: int) -> str:
    """A problem in one line that says whose it is and when."""
    named = not problem.character or problem.character in problem.message
    who = "" if named else f"{problem.character}: "
    return who + problem.message + ("" if problem.frame is None else f" (frame {first + problem.frame})")


def _character(track: Track, performance: Performance, first: int) -> dict[str, Any]:
    modes = _modes(track, first)
    if prop := performance.prop:
        modes.insert(0, _row(Mode.CARRY, 0, prop.held, "it has a prop", first))
    return {
        "modes": modes,
        "tasks": task_rows(track, first),
        "distance_m": round(length_of(track.position), 2),
        "skate_cm_s": round(100 * float(performance.skate), 2),
        "penetration_cm": round(100 * float(performance.penetration), 2),
        **{f"{name}_cm": round(100 * metres, 2) for name, metres in performance.handling.items()},
    } | ({"matching": _matching(performance.matching, first)} if performance.matching else {})


def _matching(matching: Matching, first: int) -> dict[str, Any]:
    """What share came from packs, what they lack, and the stretches that were left to the gait cycles."""
    fallbacks = matching.fallbacks
    return {
        "packs": list(matching.packs),
        "share": round(float((fallbacks == Fallback.NONE).mean()), 3),
        "travel_share": round(matching.travel_share, 3),
        "lacks": list(matching.lacks),
        "recordings": dict(Counter(filter(None, matching.recordings)).most_common()),
        "fallbacks": [
            {"start": first + start, "end": first + end - 1, "reason": FALLBACKS[fallbacks[start]]}
            for start, end in equal_runs(fallbacks)
            if fallbacks[start]
        ],
    }


def matching_summary(take: Take) -> str:
    """The end of a Fuse's summary: the share of travel that was matched and what was lacking, if any was."""
    matchings = [each.matching for each in take.performances.values() if each.matching]
    travel = sum(int(each.travels.sum()) for each in matchings)
    if not travel:
        return ""
    share = sum(each.travel_share * each.travels.sum() for each in matchings) / travel
    lacks = list(dict.fromkeys(lack for each in matchings for lack in each.lacks))
    return f"; {share:.0%} of travel matched" + (f" ({listed(lacks, LISTED_LACKS)})" if lacks else "")


def task_rows(track: Track, first: int) -> list[dict[str, Any]]:
    """The tasks as listed. One that the shot's cut falls in ends there, and one after it has no frames."""
    rows: dict[int, dict[str, Any]] = {}
    for timed in (timed for timed in track.timeline if timed.task.number):
        # A walk that stops for a greeting is in several pieces, the last of which is the task itself.
        start = rows.get(timed.task.number, {}).get("start")
        start = first + timed.start if start is None and timed.start < len(track) else start
        end = first + min(len(track) if timed.end is None else timed.end, len(track)) - 1
        frames = {"start": start, "end": None if start is None else max(end, start)}
        rows[timed.task.number] = {"do": timed.task.do, "label": timed.task.own_label, **frames}
    return list(rows.values())


def goal_row(track: Track, first: int) -> dict[str, int] | None:
    """The frames of the last walk to the goal, if the shot has any."""
    pieces = [each for each in track.timeline if each.task.what == TO_THE_GOAL and each.start < len(track)]
    if not pieces:
        return None
    start, end = pieces[0].start, min(pieces[-1].end or len(track), len(track)) - 1
    return {"start": first + start, "end": first + max(end, start)}


def _modes(track: Track, first: int) -> list[dict[str, Any]]:
    """Phases and gestures in the order in which they start. Neighbours of one mode are joined."""
    rows: list[dict[str, Any]] = []
    for phase in track.phases:
        if rows and rows[-1]["mode"] == phase.manner.mode and not phase.manner.obstacle:
            rows[-1]["end"] = first + int(phase.end) - 1
        else:
            rows.append(_row(phase.manner.mode, phase.start, phase.end, phase.manner.reason, first))
    for gesture in track.gestures:
        if not any(
            row["mode"] == gesture.mode
            and row["start"] <= first + gesture.end
            and row["end"] >= first + gesture.start
            for row in rows
        ):
            rows.append(_row(gesture.mode, gesture.start, gesture.end, f"with {gesture.partner}", first))
    return sorted(rows, key=lambda row: row["start"])


def _row(mode: str, start: int, end: int, reason: str, first: int) -> dict[str, Any]:
    return {"mode": str(mode), "start": first + int(start), "end": first + int(end) - 1, "reason": reason}


def _rounded(point: Iterable[float]) -> list[float]:
    return [round(float(value), 3) for value in point]
