"""The source that goes on from the animator's own keys: in mid-stride, or by way of a stand."""

import math
from dataclasses import replace

import numpy as np

from ....errors import MotionFusionError
from ....geometry.surface import Surface
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools, Floats, point_of
from ....math.curves import frames_in
from ....model.abilities import RUN_OUT_SECONDS
from ....model.segment import Momentum, Segment
from ....model.task import BodyState, WorldState
from ....skeleton.edits import cut, size_of
from ....skeleton.joints import ANKLES, UPPER, to_local, to_world
from ....skeleton.motion import Motion
from ...inertialisation import inertialised
from ...layer import MASKS, AnimationContext, Layer, LowerBody, feet_of, pose_of
from .played import ON_FLOOR, PlayedSegment, played_layers, with_room
from .stands import Stand, fade_seconds, heading_at, stand_under, trajectory_of, upper_layer

LIMB_COASTING = 0.08
"""Seconds, the time constant with which a joint's turning and a swinging foot's speed die away."""
LONGEST_COAST = 0.15
"""In legs: the furthest that the pelvis goes on, since each foot takes only one more step."""
STANDING, STILL_SOLE = 0.3, 0.4
"""m/s for an adult, under which the pelvis stands, and under which a sole is planted."""
EXTRA_SECONDS = 0.15
"""Added to the fades of a played clip, whose ends are known to suit a stand."""
FURTHEST_STAND = 1.0
"""In legs, from where the keys end to the nearest place that the character can stand in."""
STRIDING, STRIDE_WINDOW = 0.4, 0.2
"""m/s for an adult from which keys end in mid-stride, and the last seconds over which that is measured."""
SLOWING = 1.2
"""Its speed counts as at most this many times that on the last frame, so that a stop is seen as one."""
FORWARDS = math.radians(40)
"""The most by which its travel is off the way that it faces."""
RUN_OUT_SHARES = (1.0, 0.7, 0.45)
"""Of a full run-out, in the order tried."""
MOST_SNAPPED = 0.15
"""In legs, from each end of a run-out to the nearest place that the character can stand in."""
PATH_EASING = 0.5
"""Seconds in which the smoothed trajectory comes back under the pelvis."""


def plan_acted(acting: Motion, body: BodyState, world: WorldState) -> PlayedSegment:
    """The keyed frames. Unless they end in mid-stride, the character then comes to a stand."""
    acting = replace(acting, body=body.character.body)
    if not (found := _momentum_of(acting, body, world)):
        return with_room(_to_a_stand(acting, body, world), body, world)
    (end, momentum), given, pose = found, len(acting), pose_of(acting)
    easing = min(round(PATH_EASING * world.fps), given - 1)
    trajectory = trajectory_of(acting, _level(acting, end.position[2]), (None, end), (0, easing))
    feet = feet_of(acting, np.tile(_planted(cut(acting, slice(-2, None)), world.surface), (given, 1)))
    segment = PlayedSegment(
        (given - 1) / world.fps,
        trajectory=replace(trajectory, momentum=momentum),
        given=given,
        upper=Layer(0, pose, np.ones(given), legs=LowerBody(feet)),
    )
    return with_room(segment, body, world)


def acted_layers(segment: Segment, context: AnimationContext) -> list[Layer]:
    """The layers of what `plan_acted` gave."""
    assert isinstance(segment, PlayedSegment)
    if segment.lower:
        return played_layers(segment, 0, "body", context)
    if segment.given >= len(context.track):
        return [segment.upper]
    return [inertialised(segment.upper, context.below, context.fps)]


def _momentum_of(acting: Motion, body: BodyState, world: WorldState) -> tuple[Stand, Momentum] | None:
    """Where keys end in a forward walk or run, and how; None if they don't, or if there is no way on."""
    who, fps, recent = body.character, world.fps, acting.root[-frames_in(STRIDE_WINDOW, world.fps) - 1 :]
    if len(recent) < 2:
        return None
    velocity = (recent[-1] - recent[0]) * (1, 1, 0) * fps / (len(recent) - 1)
    speed = min(float(rot.norm(velocity)), SLOWING * float(rot.norm((recent[-1] - recent[-2])[:2])) * fps)
    heading = math.atan2(velocity[1], velocity[0])
    if speed < STRIDING * size_of(acting) or abs(rot.wrapped(heading - heading_at(acting, -1))) > FORWARDS:
        return None
    router, here = world.router(who), np.append(acting.root[-1, :2], body.position[2])
    waist = who.body.hip_height * rot.Z
    for share in RUN_OUT_SHARES:
        wanted = np.array([here, here + share * RUN_OUT_SECONDS * speed * rot.unit(velocity)])
        try:
            places = np.array([router.snap(point) for point in wanted])
        except MotionFusionError:
            continue
        is_open = not np.isfinite(world.surface.hits(places[:1] + waist, places[1:] + waist)).any()
        if is_open and rot.norm((places - wanted)[:, :2]).max() < MOST_SNAPPED * who.body.leg_length:
            ankles = cut(acting, slice(-2, None)).positions()[:, ANKLES]
            return Stand(places[0], heading), Momentum(speed, point_of(places[1]), ankles)
    return None


def _level(acting: Motion, floor: float) -> Floats:
    """(frames,), the height of the lowest sole, shifted so that it ends on a floor."""
    soles = acting.soles()[..., 2].min((1, 2))
    return soles - soles[-1] + floor


def _to_a_stand(acting: Motion, body: BodyState, world: WorldState) -> PlayedSegment:
    """The last pose coasts, and blends into a stand."""
    who, fps, given, floor = body.character, world.fps, len(acting), body.position[2]
    fade = round((fade_seconds(acting, -1, floor)[1] + EXTRA_SECONDS) * fps)
    motion = cut(acting, np.minimum(np.arange(given + fade), given - 1))
    last_two = cut(acting, np.array([max(given - 2, 0), given - 1]))
    contacts = np.tile(_planted(last_two, world.surface), (len(motion), 1))
    feet = feet_of(motion, contacts)

    time = np.arange(1, fade + 1) / fps
    coasted = LIMB_COASTING * fps * (1 - np.exp(-time / LIMB_COASTING))
    swing = np.diff(feet_of(last_two, contacts[:2]).place, axis=0)[0] * (1, 1, 0) * ~contacts[0, :, None]
    feet.place[given:] += coasted[:, None, None] * swing
    before, last = to_local(last_two.rotations[:, :UPPER])
    spin = rot.to_rotvec(rot.multiply(rot.inverse(before), last))
    motion.rotations[given:, :UPPER] = to_world(
        rot.multiply(last, rot.from_rotvec(coasted[:, None, None] * spin))
    )
    velocity = np.diff(last_two.root, axis=0)[0] * fps
    speed = float(rot.norm(velocity[:2]))
    braking = min(time[-1], 2 * LONGEST_COAST * who.body.leg_length / max(speed, STANDING))
    braked = np.minimum(time, braking)
    motion.root[given:, :2] += np.outer(braked - braked**2 / (2 * braking), velocity[:2])
    motion.root[given:, 2] += coasted * velocity[2] / fps

    end = Stand(np.append(motion.root[-1, :2], floor), heading_at(acting, -1))
    if speed < STANDING * size_of(acting):
        end = stand_under(acting, contacts[:given], -1, end.facing, floor)
    end = replace(end, position=_standable(end, body, world))
    level, pose = curves.on_every_frame(_level(acting, floor), len(motion)), pose_of(motion)
    return PlayedSegment(
        (len(motion) - 1) / fps,
        trajectory=trajectory_of(motion, level, (None, end), (0, fade)),
        given=given,
        upper=upper_layer(pose, 0, fade, fps),
        lower=Layer(0, pose, curves.fades(len(motion), 0, fade), MASKS["pelvis"], LowerBody(feet, (0, fade))),
    )


def _planted(last_two: Motion, surface: Surface) -> Bools:
    """(2,), whether each foot rests on the ground."""
    before, soles = last_two.soles()
    size = size_of(last_two)
    low = soles[..., 2] - surface.floor_under(soles + last_two.body.foot_width * rot.Z) < ON_FLOOR * size
    return (low & (rot.norm(soles - before) * last_two.fps < STILL_SOLE * size)).any(1)


def _standable(end: Stand, body: BodyState, world: WorldState) -> np.ndarray:
    who = body.character
    place = world.router(who).snap(end.position, "last keyed place")
    if rot.norm((place - end.position)[:2]) > FURTHEST_STAND * who.body.leg_length:
        x, y, _ = end.position
        raise MotionFusionError(
            f"{who.name}'s own keys end at ({x:.1f}, {y:.1f}), with no room to stand nearby: "
            "take over on another frame."
        )
    return place
