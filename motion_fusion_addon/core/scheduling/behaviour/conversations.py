"""Once all are timed: each talk as one conversation, with its turns, for the solver and the report."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, point_of
from ...math.curves import on_every_frame
from ...model.clip import Clip
from ...model.conversation import Conversation, Talker, TalkSegment, Turn
from ...model.modes import Mode
from ...model.report import Problem
from ...model.segment import TimedSegment
from ...model.shot import Character, Shot
from ...model.track import Track
from ...tasks.ring import seated_eyes
from ...tasks.speaking import Speaking
from ...tasks.talk import Talk
from .sight import eyes_of
from .turn_taking import free_turns, given_turns

WITHIN_REACH = 1.0
"""In heights: another body that comes no nearer than this is out of the way of all gestures."""


def with_conversations(shot: Shot, tracks: Mapping[str, Track]) -> tuple[dict[str, Track], list[Problem]]:
    """The tracks with a `TalkSegment` for each who talks; and a problem for each who comes after its line."""
    talks: dict[str | None, dict[str, list[TimedSegment]]] = defaultdict(lambda: defaultdict(list))
    for name, track in tracks.items():
        for timed in track.timeline:
            if isinstance(timed.act, Talk) and timed.start < len(track):
                talks[timed.act.part_of or timed.act.label][name].append(timed)
    cast, changed, problems = {who.name: who for who in shot.characters}, {}, list[Problem]()
    for parts in talks.values():
        conversation = _conversation(parts, cast, tracks, shot, problems)
        for name, (first, *_) in parts.items():
            segment = TalkSegment(
                first.segment.seconds,
                conversation=conversation,
                clip=_clip_for(cast[name], first, shot),
                bodies=_bodies_near(cast[name], conversation, shot, tracks),
            )
            changed[first] = replace(first, segment=segment)
    return {
        name: replace(track, timeline=tuple(changed.get(timed, timed) for timed in track.timeline))
        if not changed.keys().isdisjoint(track.timeline)
        else track
        for name, track in tracks.items()
    }, problems


def _conversation(
    parts: Mapping[str, list[TimedSegment]],
    cast: Mapping[str, Character],
    tracks: Mapping[str, Track],
    shot: Shot,
    problems: list[Problem],
) -> Conversation:
    """From the parts of a talk that each takes part in."""
    last = max((own[-1] for own in parts.values()), key=lambda timed: len(timed.party))
    host, talk = last.party[0], last.act
    assert isinstance(talk, Talk)
    start = parts[host][0].start
    end = max(min(parts[host][-1].end or 0, len(tracks[host])), start + 1)
    talkers = []
    for name in last.party:
        eyes = eyes_of(cast[name], tracks[name].position[start:end])
        if name in talk.seats:
            eyes[:] = seated_eyes(talk.seats[name], cast[name].body)
        talkers.append(Talker(name, parts[name][0].start, eyes))
    joins = {each.name: each.joins - start for each in talkers}
    tasks = {name: task for name in joins if isinstance(task := parts[name][0].task, Speaking)}
    random = cast[host].random(shot.seed, f"turns {talk.number}")
    if any(task.speaks or task.sound for task in tasks.values()):
        turns = list(given_turns(tasks, end - start, random, shot.fps))
    else:
        turns = list(free_turns(joins, end - start, random, shot.fps))
    for name, frame in joins.items():
        if early := next((turn for turn in turns if turn.speaker == name and turn.start < frame), None):
            message = (
                f"{name} is to speak {early.start / shot.fps:.1f} s into {host}'s talk, and joins it only "
                f"after {frame / shot.fps:.1f} s: have it come sooner, or speak later."
            )
            problems.append(Problem(message, name, start + early.start))
    shown = (
        Turn(each.speaker, start + first, start + each.end, tuple(start + at for at in each.accents))
        for each in turns
        if (first := max(each.start, joins[each.speaker])) < each.end
    )
    middle = point_of(np.mean([tracks[name].position[end - 1] for name in joins], axis=0))
    return Conversation(talk.own_label, middle, start, end, tuple(talkers), tuple(shown), not talk.improvised)


def _clip_for(who: Character, timed: TimedSegment, shot: Shot) -> Clip | None:
    """Its own task's, the talk's, its Talk state's, or else one of the library that has that mode."""
    state = who.machine.state_of(Mode.TALK)
    named = [clip for clip in (*shot.recordings, *shot.clips) if state and clip.name == state.clip]
    own = [task.clip for task in (timed.task, timed.act) if isinstance(task, Speaking) and task.clip]
    spare = sorted(
        (each for each in shot.clips if each.mode is Mode.TALK), key=lambda c: c.name not in who.clips
    )
    return next(iter((*own, *named, *spare)), None)


def _bodies_near(who: Character, talk: Conversation, shot: Shot, tracks: Mapping[str, Track]) -> Floats:
    """The `TalkSegment.bodies` of one who talks. One who sits has a cylinder for its knees too."""
    frames, found = slice(talk.start, talk.end), list[tuple[Floats, float, float]]()
    eyes = {each.name: each.eyes for each in talk.talkers}
    for other in (each for each in shot.characters if each is not who):
        position, body = tracks[other.name].position[frames], other.body
        if other.name in eyes and tracks[other.name].seated[talk.end - 1]:
            found.append((position, body.shoulder_radius, body.hip_height))
            position = np.column_stack([eyes[other.name][:, :2], position[:, 2]])
        radius = body.shoulder_radius if other.name in eyes else body.radius
        found.append((position, max(radius, other.reach), body.height))
    for mover in shot.movers:
        bases = on_every_frame(mover.bases, talk.end)[frames].swapaxes(0, 1)
        found += [(base, radius, mover.height) for base, radius in zip(bases, mover.radii, strict=True)]
    own = tracks[who.name].position[frames]
    near = [
        np.column_stack([base, np.broadcast_to((radius, height), (len(base), 2))])
        for base, radius, height in found
        if rot.norm(base - own).min() < radius + WITHIN_REACH * who.body.height
    ]
    return np.reshape(near, (-1, len(own), 5)).swapaxes(0, 1)
