"""One character alone on a made-up floor, doing one thing in place: the motion that loops are cut from.

The tracks are made directly, since a grid and a schedule would cost many times what the solving does.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..animation.cleanup import blend, clean_up
from ..animation.feet.ground import Ground
from ..animation.layer import AnimationContext, Layer
from ..animation.solver import STEP_VARIATION
from ..animation.sources.acts.lowering import generated_lowering
from ..animation.sources.acts.perching import Sitter, perch_at
from ..animation.sources.acts.sitting import Sitting, sitting_layer
from ..animation.sources.cycles.walk import Variation, walk_layer
from ..animation.sources.talk.talking import talking_layer
from ..clips.library import Library
from ..errors import MotionFusionError
from ..geometry.surface import Surface
from ..math import rotations as rot
from ..math.arrays import Floats
from ..math.curves import frames_in
from ..model.abilities import abilities_of
from ..model.conversation import TalkSegment
from ..model.modes import Mode
from ..model.route import Manner
from ..model.segment import Segment, TimedSegment
from ..model.shot import Character, Shot
from ..model.style import is_childlike
from ..model.track import Phase, Track
from ..scheduling.behaviour.conversations import with_conversations
from ..scheduling.behaviour.turn_taking import FIRST_WORD, GAPS, TURNS
from ..skeleton.edits import cut, moved
from ..skeleton.motion import Motion
from ..tasks.sit import SITTING_DOWN, Sit
from ..tasks.talk import Talk

LONGEST_STRIDE = 2.3
"""In legs, at the natural speed. A stride grows no faster than the square root of the speed in a walk."""
CLOSING_STRIDES = 2
"""Those at the end of a track, in which the feet prepare to stop."""
SETTLING = 1.3
"""Seconds left out after sitting down and at the end of a talk, in which the body changes its pose."""
PARTNER_AWAY = 1.15
"""Metres to the one who is talked to."""
SEAT_DEPTH, MARGIN = 0.4, 3.0
"""Metres: from a seat's front edge to its rear one, and of floor round a track."""


@dataclass(frozen=True, eq=False)
class Solo:
    """A motion in place, and its feet's `swinging` (frames, 2): 0 on the ground, up to 1 in mid-air."""

    motion: Motion
    swinging: Floats

    def __getitem__(self, frames: slice) -> "Solo":
        return Solo(cut(self.motion, frames), self.swinging[frames])


def walking(who: Character, shot: Shot, strides: int) -> tuple[Solo, float]:
    """At least so many strides at `who.speed`, with the travel taken out; and the frames that one takes."""
    able = abilities_of(who.body)
    speed = who.speed or able.walk
    longest = LONGEST_STRIDE * who.body.leg_length * max(speed / able.walk, 0.25) ** 0.6
    frames = frames_in((strides + CLOSING_STRIDES) * longest / speed, shot.fps)
    travel = np.outer(np.arange(frames) * speed / shot.fps, rot.X)
    track = _track(who, travel, Mode.RUN if speed > able.run else Mode.WALK)
    solo, prints = _solved(who, shot, track, Surface(_level(-MARGIN - 3 * speed, travel[-1, 0] + MARGIN, 0)))
    stride = 2 * float(np.median(np.diff(np.sort(prints[:, 0])))) / speed * shot.fps
    return Solo(moved(solo.motion, -travel), solo.swinging)[: -round(CLOSING_STRIDES * stride)], stride


def standing(who: Character, shot: Shot, seconds: float) -> Solo:
    """A wait in which the feet stay where they are."""
    track = _track(who, np.zeros((frames_in(seconds, shot.fps), 3)), Mode.IDLE)
    return _solved(who, shot, track, Surface(_level(-MARGIN, MARGIN, 0)))[0]


def talking(who: Character, shot: Shot, before: float, after: float) -> Solo:
    """One turn in a talk with its like, from so many seconds before it begins to so many after that."""
    fps, partner, task = shot.fps, replace(who, name=f"{who.name}'s partner"), Talk()
    frames = frames_in(FIRST_WORD + TURNS[1] + GAPS[1] + after + SETTLING, fps)
    timed = TimedSegment(task, task, (partner.name, who.name), Segment(frames / fps), 0, frames)
    tracks = {
        name: _track(who, np.tile(x * rot.X, (frames, 1)), Mode.IDLE, replace(timed))
        for name, x in zip(timed.party, (PARTNER_AWAY, 0.0), strict=True)
    }
    track = with_conversations(replace(shot, characters=(partner, who), movers=()), tracks)[0][who.name]
    (timed,) = track.timeline
    assert isinstance(timed.segment, TalkSegment)
    talk = timed.segment.conversation
    opening, own, *later = talk.turns
    turns = (opening, own, *(replace(turn, speaker=partner.name) for turn in later))
    timed = replace(timed, segment=replace(timed.segment, conversation=replace(talk, turns=turns)))
    track, floor = replace(track, timeline=(timed,)), Surface(_level(-MARGIN, MARGIN, 0))
    solo, _ = _solved(who, shot, track, floor, lambda context: talking_layer(timed, context))
    return solo[max(own.start - frames_in(before, fps), 0) : own.start + frames_in(after, fps)]


def sitting(who: Character, shot: Shot, seconds: float, seat_height: float) -> Solo:
    """Seated throughout, on a bench with no back whose front edge is at x = 0."""
    bench = Surface(np.concatenate([_level(-MARGIN, MARGIN, 0), _level(-SEAT_DEPTH, 0, seat_height)]))
    is_child = is_childlike(who.age, who.body.height)
    perch = perch_at(seat_height * rot.Z, 0.0, Sitter(who.body), is_child, bench)
    if isinstance(perch, str):
        raise MotionFusionError(f"{who.name} can't sit on the seat: {perch}.")
    first, task = frames_in(SITTING_DOWN + SETTLING, shot.fps), Sit(perch=perch)
    timed = TimedSegment(task, task, (who.name,), Segment(seated=True), 0, None)
    track = _track(who, np.tile(perch.stand, (first + frames_in(seconds, shot.fps), 1)), Mode.IDLE, timed)
    sits = Sitting(perch, 0, generated_lowering(SITTING_DOWN, shot.fps, True))
    return _solved(who, shot, track, bench, lambda context: sitting_layer(sits, context))[0][first:]


def _level(back: float, front: float, height: float) -> Floats:
    """The two triangles of a level strip along X."""
    corners = np.array([(x, y, height) for x in (back, front) for y in (-MARGIN, MARGIN)], float)
    return corners[[(0, 2, 3), (0, 3, 1)], :]


def _track(who: Character, position: Floats, mode: Mode, *timeline: TimedSegment) -> Track:
    """Facing +X in the open, in one mode and with the clip of that mode's state."""
    frames, state = len(position), who.machine.state_of(mode)
    phase = Phase(Manner(mode, clip=state.clip if state else ""), 0, frames)
    room = np.full((frames, 2), MARGIN)
    return Track(position, np.zeros(frames), np.full(frames, np.inf), room, (phase,), timeline)


def _solved(
    who: Character,
    shot: Shot,
    track: Track,
    surface: Surface,
    act: Callable[[AnimationContext], Layer] | None = None,
) -> tuple[Solo, Floats]:
    """The solver's stages with nothing to avoid, and with no shifts of the feet; and the footprints."""
    who, fps = replace(who, packs=(), pins=(), looks=(), carry=None), shot.fps
    library, ground = Library(shot.clips, shot.recordings), Ground(surface, track)
    length, offset, _ = who.random(shot.seed, "manner").random(3)
    stretch = np.full(len(track), 1 + STEP_VARIATION * (2 * length - 1))
    variation = Variation(stretch, np.zeros(len(track), int), offset, shot.seed, shifts_feet=False)
    body, prints = walk_layer(who, track, library, surface, fps, np.zeros(len(track), bool), variation)
    if who.gazes:
        body.pose.own_sight().roving[:] = 1
    if act:
        layer = act(AnimationContext(who, track, library, fps, body, {}, surface, shot.seed))
        body = blend(body, layer, track, ground, fps)
    assert body.legs is not None
    return Solo(clean_up(body, who, track, ground, fps), body.legs.feet.swing_weight), prints
