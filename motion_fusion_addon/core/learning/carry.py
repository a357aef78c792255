"""Layer a policy's arms over a solved walk, and simulate the prop that they hold."""

from dataclasses import replace

import numpy as np

from ..errors import MotionFusionError
from ..geometry.surface import Surface
from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Bools, Floats
from ..model.report import Problem
from ..model.shot import Character, Prop
from ..model.take import Performance, PropPath
from ..model.track import Track
from ..progress import Job, Progress
from ..skeleton.joints import CLAVICLES, ELBOWS, SHOULDERS, WRISTS, Joint, among, to_local, to_world
from ..skeleton.motion import Motion
from .arms import ArmPose
from .balance import Balance, check_prop
from .drops import drop_advice
from .falling import fall
from .physics import POSITION, ROTATION
from .policy import SHIPPED, Policy, load_policy
from .walks import RATE, Walks, between_shoulders, travel_heading

FLAT_HAND = -1.0
"""The `Motion.grip` of an open, flat hand."""
GIVING_UP = np.radians([-10, 10, -10, 20, 60, 0, 0] * 2)
"""Once the prop has left the hands the arms sink to these angles, so that it can't lodge on them."""
LET_GO_SECONDS = (0.3, 1.1)
"""s after the prop has fallen at which the arms start, and finish, blending back to the walk's."""
GRAZE = 0.01
"""Metres by which the prop may overlap the body or the set before that is a problem."""
SQUARING_SHARES = ((Joint.SPINE, 0.3), (Joint.CHEST, 0.65), (Joint.NECK, 0.5))
"""The share of the upper chest's correction that each of these joints takes."""


def carrying(
    character: Character, walk: Performance, track: Track, surface: Surface, first: int = 0
) -> Job[Performance]:
    """A performance with both hands under the character's prop, and with the prop's simulated path.

    The walk begins on frame `first` of the track.
    """
    name, prop, motion = character.name, character.carry, walk.motion
    assert prop is not None
    try:
        check_prop(prop)
        policy = load_policy(prop.policy or SHIPPED[prop.shape])
    except MotionFusionError as error:
        raise MotionFusionError(f"{name}: {error}") from None
    heading = travel_heading(motion)
    square = _squared_up(motion, heading)
    origin, turn = between_shoulders(square), rot.about(rot.Z, heading)

    ticks = np.arange(len(motion)) * RATE / motion.fps
    frames = np.arange(np.ceil(ticks[-1]) + 2) * motion.fps / RATE
    carrier = Walks(_resampled(origin, frames)[:, None], _resampled(heading, frames)[:, None])
    balance = Balance(motion.body, prop, policy.task.references, policy.task.control, carrier, 1)
    angles, states, in_hand = yield from _play(policy, balance, len(frames), f"{name} carries the prop")
    held = ticks <= in_hand
    poses = np.concatenate([states[:, :7], fall(prop, states[-1], surface, len(frames) - len(states))])

    position = _resampled(poses[:, POSITION], ticks)
    rotation = rot.unit(curves.sample(rot.continuous(poses[:, ROTATION]), ticks))
    path = PropPath(position, rotation, int(held.sum()))
    holding = _with_arms(square, balance.arms.pose(_resampled(angles, ticks)), turn)
    share = curves.ramp((ticks - len(states)) / RATE, *LET_GO_SECONDS[::-1])
    result = _mixed(motion, holding, share)
    problems = list(walk.problems)
    if not held.all():
        advice = drop_advice(track, first, first + path.held, motion.fps)
        problems.append(Problem(f"{name} drops '{prop.name}' {advice}.", name, first + path.held))
    problems += [
        replace(each, frame=first + (each.frame or 0))
        for each in _cuts(result, prop, path, surface, held, name)
    ]
    problems += [
        Problem(f"{name} has no hand free for a pin: remove it, or '{prop.name}'.", name, round(at))
        for at in (pin.start * motion.fps for pin in character.pins if pin.limb.endswith("hand"))
    ]
    return replace(walk, motion=result, uncut=None, prop=path, problems=tuple(problems))


def _play(policy: Policy, balance: Balance, frames: int, stage: str) -> Job[tuple[Floats, Floats, int]]:
    """The arms' angles and the prop's state on each frame until it has fallen, and when it left the hands."""
    angles, states, in_hand = [balance.angles[0]], [balance.props[0]], frames
    for frame in range(1, frames):
        if frame % RATE == 1:
            yield Progress(stage, frame / frames)
        if frame <= in_hand:
            outcome = balance.step(policy.act(balance.observe(policy.task.senses)))
        else:
            outcome = balance.move_towards(GIVING_UP)
        angles.append(balance.angles[0])
        states.append(balance.props[0])
        if outcome.dropped[0]:
            in_hand = min(in_hand, frame - 1)
        if outcome.fallen[0]:
            break
    return np.array(angles), np.array(states), in_hand


def _resampled(table: Floats, at: Floats) -> Floats:
    """Rows at fractional indices, on a spline: straight lines would put jolts into the walk."""
    from scipy.interpolate import make_interp_spline

    spline = make_interp_spline(np.arange(len(table)), table, k=min(3, len(table) - 1))
    return spline(np.minimum(at, len(table) - 1))


def _squared_up(motion: Motion, heading: Floats) -> Motion:
    """Keep the shoulders level and square to the travel, as someone carrying does. The lean stays."""
    rotations, turn = motion.rotations.copy(), rot.about(rot.Z, heading)
    chest = rotations[:, Joint.UPPER_CHEST]
    ahead, _, up = rot.rotate(rot.multiply(rot.inverse(turn), chest), rot.Z).T
    square = rot.multiply(turn, rot.about(rot.Y, np.arctan2(ahead, up)))
    change = rot.to_rotvec(rot.multiply(square, rot.inverse(chest)))
    for joint, share in SQUARING_SHARES:
        rotations[:, joint] = rot.multiply(rot.from_rotvec(share * change), rotations[:, joint])
    rotations[:, [Joint.UPPER_CHEST, *CLAVICLES]] = square[:, None]
    return replace(motion, rotations=rotations)


def _with_arms(motion: Motion, pose: ArmPose, turn: Floats) -> Motion:
    rotations = motion.rotations.copy()
    for joints, local in ((SHOULDERS, pose.upper), (ELBOWS, pose.forearm), (WRISTS, pose.hand)):
        rotations[:, joints] = rot.multiply(turn[:, None], local)
    return replace(motion, rotations=rotations, grip=np.full((len(motion), 2), FLAT_HAND), fingers=None)


def _mixed(free: Motion, holding: Motion, share: Floats) -> Motion:
    local = rot.slerp(to_local(free.rotations), to_local(holding.rotations), share[:, None])
    grip = np.zeros((len(free), 2)) if free.grip is None else free.grip
    grip, fingers = curves.mix(grip, FLAT_HAND, share), free.fingers and free.fingers.released(share)
    return replace(free, rotations=rot.continuous(to_world(local)), grip=grip, fingers=fingers)


def _cuts(
    motion: Motion, prop: Prop, path: PropPath, surface: Surface, held: Bools, name: str
) -> list[Problem]:
    half = np.divide(prop.size, 2) - GRAZE
    is_ball = prop.shape == "sphere"
    outline = half * (rot.unit(rot.AROUND) if is_ball else rot.AROUND)
    centres, turns = path.position[:, None], path.rotation[:, None]
    in_set = np.isfinite(surface.hits(centres, centres + rot.rotate(turns, outline))).any(axis=1)

    not_hands = ~among(motion.body.skin_joints, WRISTS)
    skin = rot.rotate(rot.inverse(turns), motion.skin()[:, not_hands] - centres) / half
    in_body = ((rot.norm(skin) if is_ball else np.abs(skin).max(axis=-1)) < 1).any(axis=1)
    faults = (
        (held & in_set, f"pushes '{prop.name}' through the set: add a waypoint further from the wall"),
        (held & in_body, f"has '{prop.name}' cutting into the body: use a smaller prop"),
    )
    return [Problem(f"{name} {text}.", name, int(frames.argmax())) for frames, text in faults if frames.any()]
