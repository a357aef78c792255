"""The source that plays a clip as it was recorded: on the whole body from a stand, or on a part of it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ....clips.looping import repeated
from ....clips.planting import retargeted
from ....errors import MotionFusionError
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats
from ....math.polylines import distances_along
from ....model.abilities import abilities_of
from ....model.clip import Clip
from ....model.segment import Segment
from ....model.task import BodyState, WorldState
from ....navigation.query.refusal import place
from ....skeleton.body import Body
from ....skeleton.edits import facing, moved, sampled, size_of, turned
from ....skeleton.joints import ANKLES, KNEES, Joint
from ....skeleton.motion import Motion
from ...feet.locking import MOST_MOVED, MOST_TURNED
from ...layer import MASKS, AnimationContext, Layer, LowerBody, feet_of, pose_of
from .stands import BODY_FADE, Stand, fade_seconds, heading_at, stand_under, trajectory_of, upper_layer

EASING = 0.4
"""Seconds in which a clip's clock gets up to speed, and in which it stops, so that nobody lurches."""
ON_FLOOR = 0.03
"""Metres for an adult. A still foot that is higher in the recording rests on something else."""
FLOOR_SPACING = 0.2
"""Metres between the places at which the floor along the way is felt."""
LEVEL_SMOOTHING, HEADING_SMOOTHING = 0.15, 0.5
"""Seconds: the sigmas for the floor under the pelvis, and for the turning that a part leaves out."""
FURTHEST_STAND = 0.35
"""In legs, from where a clip ends to the nearest place that the character can stand in."""
FEWEST_FRAMES = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class PlayedSegment(Segment):
    """A segment with its layers, whose frames count from the segment's start. A part has no `lower`."""

    upper: Layer
    lower: Layer | None = None


def plan_part(clip: Clip, seconds: float, body: Body, fps: float) -> PlayedSegment:
    """A clip's upper body, facing +X throughout."""
    count = max(round(seconds * fps), FEWEST_FRAMES) + 1
    motion = replace(_timed(clip, np.arange(count) / fps).motion, body=body, fps=fps)
    back = rot.about(rot.Z, -curves.smooth(facing(motion), HEADING_SMOOTHING * fps))
    pose = pose_of(replace(motion, rotations=rot.multiply(back[:, None], motion.rotations)))
    fade = min(BODY_FADE * fps, (count - 1) / 2)
    return PlayedSegment((count - 1) / fps, upper=upper_layer(pose, fade, fade, fps))


def plan_whole(clip: Clip, seconds: float, body: BodyState, world: WorldState) -> PlayedSegment:
    """A clip from where a character stands, on the set's own ground. One that has no room is refused."""
    who, entry = body.character, Stand(np.array(body.position), body.facing)
    motion, contacts, end = placed(clip, seconds, who.body, world.fps, entry, body.opening)
    level, blocked = _ground_along(motion, contacts, entry, world)
    router = world.router(who)
    if blocked is None and end is not entry:
        wanted = np.append(end.position[:2], level[-1] + _rise(motion, entry))
        try:
            end = replace(end, position=router.snap(wanted))
        except MotionFusionError:
            blocked = wanted
        if rot.norm((end.position - wanted)[:2]) > FURTHEST_STAND * who.body.leg_length:
            blocked = wanted
    if blocked is not None:
        raise MotionFusionError(
            f"{who.name} has no room to play '{clip.name}' from {place(entry.position)}: "
            f"it leads to {place(blocked)}, where the set is in the way or the floor ends. "
            "Move it, give it another 'face', or play less of it."
        )
    return with_room(segment_of(motion, contacts, level, (entry, end), body.opening), body, world)


def placed(
    clip: Clip, seconds: float, body: Body, fps: float, entry: Stand, opening: bool
) -> tuple[Motion, Bools, Stand]:
    """A clip on a body, from a stand on a level floor; its contacts; and the stand that it ends in.

    That is `entry` itself where the feet end about where they began.
    """
    count = max(round(seconds * fps), FEWEST_FRAMES) + 1
    timed = _timed(clip, _eased_clock(np.arange(count) / fps, opening))
    motion = retargeted(replace(timed, motion=replace(timed.motion, fps=fps)), body, fps)
    contacts = timed.contacts & (motion.soles()[..., 2].min(2) < ON_FLOOR * size_of(motion))
    heading = heading_at(motion, 0)
    own = stand_under(motion, contacts, 0, heading if abs(heading) > MOST_TURNED else 0.0, 0.0)
    motion = turned(moved(motion, -own.position), rot.about(rot.Z, entry.facing - own.facing))
    motion = moved(motion, entry.position)
    end = stand_under(motion, contacts, -1, heading_at(motion, -1), entry.position[2])
    near = rot.norm(end.position - entry.position) < MOST_MOVED * body.leg_length
    stays = contacts.all() or (near and abs(rot.wrapped(end.facing - entry.facing)) < MOST_TURNED)
    return motion, contacts, entry if stays else end


def segment_of(
    motion: Motion, contacts: Bools, level: Floats, ends: tuple[Stand, Stand], opening: bool
) -> PlayedSegment:
    """The segment of what `placed` gave, over a floor of heights `level`. An opening does not fade in."""
    count, floor = len(motion), float(ends[0].position[2])
    seconds = np.array([fade_seconds(motion, frame, floor) for frame in (0, -1)]) * [[not opening], [1]]
    upper, lower = np.minimum(np.round(seconds * motion.fps), (count - 1) // 2).astype(int).T.tolist()
    pose, fades = pose_of(motion), (lower[0], lower[1])
    pose.root[:, 2] += level - floor
    legs = LowerBody(feet_of(motion, contacts), fades, floor)
    return PlayedSegment(
        (count - 1) / motion.fps,
        trajectory=trajectory_of(motion, level, (None if opening else ends[0], ends[1]), fades),
        upper=upper_layer(pose, upper[0], upper[1], motion.fps),
        lower=Layer(0, pose, curves.fades(count, *upper), MASKS["pelvis"], legs),
    )


def with_room(segment: PlayedSegment, body: BodyState, world: WorldState) -> PlayedSegment:
    """The segment with the clearance and the headroom along its trajectory."""
    assert segment.trajectory is not None
    probe = world.router(body.character).probe(segment.trajectory.position)
    clearance = np.maximum(probe.clearance, body.character.body.radius)
    return replace(
        segment, trajectory=replace(segment.trajectory, clearance=clearance, headroom=probe.headroom)
    )


def played_layers(segment: Segment, start: int, part: str, context: AnimationContext) -> list[Layer]:
    """A segment's layers from a frame on. A part faces along the track, whatever the pelvis below it does."""
    assert isinstance(segment, PlayedSegment)
    layer = replace(segment.upper, first=start).until(len(context.track))
    if segment.lower:
        return [replace(segment.lower, first=start), layer]
    upper = rot.multiply(rot.about(rot.Z, context.track.facing[layer.frames])[:, None], layer.pose.upper)
    upper[:, Joint.PELVIS] = context.below.pose.upper[layer.frames, Joint.PELVIS]
    return [replace(layer, pose=replace(layer.pose, upper=upper), mask=MASKS[part])]


def _timed(clip: Clip, times: Floats) -> Clip:
    """A clip's poses at some times, repeated if they run past its end."""
    at = times * clip.motion.fps
    clip = repeated(clip, math.ceil(at[-1] - 1) + 1)
    contacts = clip.contacts[np.round(at).astype(int).clip(0, len(clip.motion) - 1)]
    return replace(clip, motion=sampled(clip.motion, at), contacts=contacts)


def _eased_clock(times: Floats, opening: bool) -> Floats:
    """Times that start and end at rest, and are as they were in between."""
    easing = min(EASING, times[-1] / 2)
    late, early = (np.maximum(easing - gone, 0) ** 2 / (2 * easing) for gone in (times, times[::-1]))
    return times + late * (not opening) - early


def _rise(motion: Motion, entry: Stand) -> float:
    """How far above its first floor a recording ends, as on stairs."""
    return float(motion.soles()[-1, ..., 2].min() - entry.position[2])


def _ground_along(
    motion: Motion, contacts: Bools, entry: Stand, world: WorldState
) -> tuple[Floats, Floats | None]:
    """(frames,), the floor's height under the feet; and the first place with no floor, or walled off."""
    joints, kerb = motion.positions(), abilities_of(motion.body).kerb
    feet = joints[:, ANKLES].mean(1)
    along = distances_along(feet)
    grounded = np.flatnonzero(contacts.any(1))
    felt = grounded[np.unique(along[grounded] // FLOOR_SPACING, return_index=True)[1]][1:]
    heights = [float(entry.position[2])]
    for frame in felt:
        planted = joints[frame, ANKLES][contacts[frame]] * (1, 1, 0) + (heights[-1] + kerb) * rot.Z
        floors = world.surface.floor_under(planted)
        if floors.min() < heights[-1] - kerb:
            return along, planted[floors.argmin()]
        heights.append(float(floors.mean()))
    level = curves.smooth(
        np.interp(np.arange(len(motion)), [0, *felt], heights), LEVEL_SMOOTHING * motion.fps
    )
    paths = np.stack([joints[:, Joint.PELVIS], joints[:, KNEES].mean(1)], 1)
    paths[..., 2] += (level - heights[0])[:, None]
    struck = np.isfinite(world.surface.hits(paths[:-1], paths[1:])).any(1)
    return level, feet[struck.argmax()] if struck.any() else None
