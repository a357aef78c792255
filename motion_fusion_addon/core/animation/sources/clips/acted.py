"""The source that goes on from the animator's own keys: their last pose coasts, and blends into a stand."""

from dataclasses import replace

import numpy as np

from ....errors import MotionFusionError
from ....geometry.surface import Surface
from ....math import curves
from ....math import rotations as rot
from ....math.arrays import Bools
from ....model.task import BodyState, WorldState
from ....skeleton.edits import cut, size_of
from ....skeleton.joints import UPPER, to_local, to_world
from ....skeleton.motion import Motion
from ...layer import MASKS, Layer, LowerBody, feet_of, pose_of
from .played import ON_FLOOR, PlayedSegment, with_room
from .stands import Stand, fade_seconds, heading_at, stand_under, trajectory_of, upper_layer

LIMB_COASTING = 0.08
"""Seconds, the time constant with which a joint's turning and a swinging foot's speed die away."""
LONGEST_COAST = 0.55
"""In legs: the furthest that the pelvis goes on, since each foot takes only one more step."""
STANDING, STILL_SOLE = 0.3, 0.4
"""m/s for an adult, under which the pelvis stands, and under which a sole is planted."""
EXTRA_SECONDS = 0.15
"""Added to the fades of a played clip, whose ends are known to suit a stand."""
FURTHEST_STAND = 1.0
"""In legs, from where the keys end to the nearest place that the character can stand in."""


def plan_acted(acting: Motion, body: BodyState, world: WorldState) -> PlayedSegment:
    """The keyed frames, and those in which the character then comes to a stand."""
    who, fps, given, floor = body.character, world.fps, len(acting), body.position[2]
    acting = replace(acting, body=who.body)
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
    soles = acting.soles()[..., 2].min((1, 2))
    level = curves.on_every_frame(soles - soles[-1] + floor, len(motion))
    pose = pose_of(motion)
    segment = PlayedSegment(
        (len(motion) - 1) / fps,
        trajectory=trajectory_of(motion, level, (None, end), (0, fade)),
        given=given,
        upper=upper_layer(pose, 0, fade, fps),
        lower=Layer(0, pose, curves.fades(len(motion), 0, fade), MASKS["pelvis"], LowerBody(feet, (0, fade))),
    )
    return with_room(segment, body, world)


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
