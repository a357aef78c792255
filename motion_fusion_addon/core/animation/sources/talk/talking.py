"""One layer for a whole conversation: the trunk, the head, and the hands of one who speaks and listens."""

from dataclasses import replace
from itertools import islice

import numpy as np

from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Floats
from ....math.wandering import wander
from ....model.conversation import SEATED_LEAN, Conversation, TalkSegment
from ....model.segment import TimedSegment
from ....model.style import controls_of
from ....skeleton.joints import LEFT, RIGHT, WRISTS, Joint
from ...ik.gaze import FADE, NECK_SHARES, look_at
from ...ik.hands import Grasp, pose_arm
from ...layer import AnimationContext, Layer
from ...pose import BEND_SHARES, TWIST_SHARES, Pose
from ...style.arm_rests import rest_arms
from .attention import gaze_target, nods
from .fitting import GestureRoom
from .phrases import BEAT_SIZES, RecordedGestures, beats, generated_phrases, phrase_spans

SPEAKERS_LEAN, LEAN_FADE = np.radians(2.5), 0.7
"""Radians by which one who speaks leans in, and the seconds that this takes."""
SWAY, SWAY_PERIOD = np.radians([1.3, 1.3, 3.5]), 0.9
"""Radians by which the trunk of one who stands and speaks lists, leans and turns; and in how many seconds."""
TRUNK_BEAT, HEAD_BEAT = np.radians(1.1), np.radians(2.8)
"""Radians by which the trunk and the head go with a stress."""
LEAN_ITERATIONS = 3
"""Each joint takes only a share of a bend, so the aim is repeated."""
ENERGY_SIZE = 0.4
"""The share by which full energy makes gestures larger."""
LEFT_HANDED = 0.12
"""The share of people whose left hand leads."""
MOST_TRIED = 6
"""Phrases for one stretch of a turn. If none has room, the hands rest."""
LONG_LISTENING = 8.0
"""Seconds without a turn from which it is worth putting the hands together."""
HANDS_FREE = 0.4
"""Seconds before and after a turn in which the hands are not put to rest."""


def talking_layer(timed: TimedSegment, context: AnimationContext) -> Layer:
    """The upper body from when a character joins a conversation, by its first segment in it."""
    segment, who, fps = timed.segment, context.character, context.fps
    assert isinstance(segment, TalkSegment)
    talk, below = segment.conversation, context.below.pose
    frames = slice(timed.start, min(talk.end, len(context.track)))
    pose, seated = below.part(slice(None)), timed.task.seated
    busy = (LEFT, RIGHT) if who.carry else timed.task.busy_hands
    _trunk_and_head(pose, timed, talk, context)
    pose.upper[:, Joint.PELVIS] = below.upper[:, Joint.PELVIS]
    margin = round(3 * FADE * fps)
    shown = slice(max(frames.start - margin, 0), min(frames.stop + margin, len(pose.root)))
    room = GestureRoom(context.surface, segment.bodies, talk.start, seated, busy)
    if seated:
        _keep_hands(pose, below, shown)
    elif not busy:
        _rest_hands(pose, talk, frames, room, context)
    _gesture(pose, timed, segment, frames, room, context)
    return replace(context.below, pose=pose).part(shown)


def _trunk_and_head(pose: Pose, timed: TimedSegment, talk: Conversation, context: AnimationContext) -> None:
    """Lean in to speak, look at the others unless the task has a `look`, and nod."""
    who, fps, facing, count = context.character, context.fps, context.track.facing, len(context.track)
    times, rows = np.arange(count) / fps, np.clip(np.arange(count) - talk.start, 0, talk.end - talk.start - 1)
    random = who.random(context.seed, f"attention {timed.task.number}")
    start, end = timed.start / fps, max(talk.end / fps - FADE / 2, timed.start / fps)
    there, speaks, stress = curves.window(times, start, end, FADE), np.zeros(count), np.zeros(count)
    for turn in (turn for turn in talk.turns if turn.speaker == who.name):
        speaks = np.maximum(
            speaks,
            curves.window(times, turn.start / fps + LEAN_FADE / 2, turn.end / fps - LEAN_FADE / 2, LEAN_FADE),
        )
        near = slice(max(turn.start - round(fps), 0), turn.end + round(fps))
        sizes = random.uniform(*BEAT_SIZES, len(turn.accents))
        stress[near] -= beats(times[near], np.array(turn.accents) / fps, sizes)
    left = rot.ahead(facing + np.pi / 2)
    lean = there * (SPEAKERS_LEAN * speaks + TRUNK_BEAT * stress)
    during = np.minimum(np.arange(talk.start, talk.end), count - 1)
    target = gaze_target(who.name, talk, facing[during], random, fps)[rows]
    if timed.task.seated:
        _sit_forward(pose, facing, curves.window(times, start + FADE, end - FADE, 3 * FADE))
    pose.turn(lean[:, None] * left, BEND_SHARES)
    if not timed.task.seated:
        sway = SWAY * wander(random, np.maximum(times - start, 0), SWAY_PERIOD, 3) * (there * speaks)[:, None]
        pose.turn(rot.rotate(rot.about(rot.Z, facing), sway), TWIST_SHARES)
    if timed.task.look is None:
        look_at(pose, target, facing, start, end, fps)
    line = target - pose.root
    turned = rot.wrapped(np.arctan2(line[:, 1], line[:, 0]) - facing) * (timed.task.look is None)
    turns = nods(who.name, talk, turned[during], random, fps)[rows] + np.outer(HEAD_BEAT * stress, rot.Y)
    pose.turn(rot.rotate(pose.upper[:, Joint.HEAD], turns * there[:, None]), NECK_SHARES)


def _sit_forward(pose: Pose, facing: Floats, weight: Floats) -> None:
    """Bring the trunk of one who sits to `SEATED_LEAN`, by a weight (frames,). The pelvis stays."""
    pelvis, ahead, wanted = pose.upper[:, Joint.PELVIS].copy(), rot.ahead(facing), None
    for _ in range(LEAN_ITERATIONS):
        line = pose.joint(Joint.HEAD) - pose.root
        lean = np.arctan2(rot.dot(line, ahead), line[:, 2])
        wanted = curves.mix(lean, SEATED_LEAN, weight) if wanted is None else wanted
        pose.turn((wanted - lean)[:, None] * rot.cross(rot.Z, ahead), BEND_SHARES)
        pose.upper[:, Joint.PELVIS] = pelvis


def _keep_hands(pose: Pose, below: Pose, frames: slice) -> None:
    """Put the hands of one who sits back where they lay before its trunk moved."""
    weight = curves.fades(frames.stop - frames.start, *[(frames.stop - frames.start > 4) * 2.0] * 2)
    for side, wrist in enumerate(WRISTS):
        palm, hand = below.palm(side, frames), below.upper[frames, wrist]
        pose_arm(Grasp(side, frames, palm, weight, hand, below.grip[frames, side]), pose)


def _rest_hands(
    pose: Pose, talk: Conversation, frames: slice, room: GestureRoom, context: AnimationContext
) -> None:
    """One who stands and listens for long puts its hands together, where there is room."""
    who, fps, free = context.character, context.fps, np.zeros(len(pose.root), bool)
    free[frames] = True
    for turn in (turn for turn in talk.turns if turn.speaker == who.name):
        free[max(turn.start - round(HANDS_FREE * fps), 0) : turn.end + round(HANDS_FREE * fps)] = False
    free = curves.without_short(np.pad(free, 1), LONG_LISTENING * fps)[1:-1]
    rested = pose.part(slice(None))
    rest_arms(rested, free, who.random(context.seed, "listening arms"), fps)
    for own in (slice(*run) for run in curves.runs(free)):
        if all(room.clears_the_set(rested.part(own), pose.part(own), side) for side in (LEFT, RIGHT)):
            pose.upper[own], pose.grip[own] = rested.upper[own], rested.grip[own]


def _gesture(
    pose: Pose,
    timed: TimedSegment,
    segment: TalkSegment,
    frames: slice,
    room: GestureRoom,
    context: AnimationContext,
) -> None:
    """Lay phrases over each of its turns."""
    who, fps = context.character, context.fps
    leading = LEFT if who.random(context.seed, "handedness").random() < LEFT_HANDED else RIGHT
    size = 1 + ENERGY_SIZE * controls_of(who, timed.task).energy
    turns = [turn for turn in segment.conversation.turns if turn.speaker == who.name]
    recorded = RecordedGestures(segment.clip, who.name, fps) if segment.clip and turns else None
    for count, turn in enumerate(turns):
        random = who.random(context.seed, f"gestures {timed.task.number} {count}")
        for span in list(phrase_spans(turn, frames, random, fps)):
            phrases = (
                recorded.phrases(span, random)
                if recorded
                else generated_phrases(span, turn, leading, size, random, fps)
            )
            for phrase in islice(phrases, MOST_TRIED):
                if room.lay(phrase, pose):
                    break
            frames = slice(span.stop, frames.stop)
