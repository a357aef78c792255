"""The reinforcement-learning environment for a prop on the palms: observations, actions and reward."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..errors import MotionFusionError
from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Bools, Floats, Ints
from ..model.limits import PROP_MASSES, PROP_SIZES
from ..model.shot import Prop
from ..skeleton.body import Body
from . import blending
from .arms import ANGLES, RANGES, WRIST_FLEXION, ArmPose, Arms
from .physics import POSITION, ROTATION, VELOCITY, Physics
from .references import References
from .walks import RATE, Walks

Control = Literal["blend", "joints", "joints-near"]
"""What a policy sets: blend weights; every joint over its full range; every joint near the carry pose."""
Senses = Literal["full", "pose"]
"""What it sees: the prop's pose alone, or also its velocity, the palms' tilt and the walk just ahead."""

OBSERVATIONS = {"pose": 7, "full": 16}
"""The length of an observation, by `Senses`."""
EVEN_WEIGHT = 0.4
"""The weight for an action of 0. It is under 1, so a policy can shut a reference out with ease."""
NEAR = np.radians(20)
"""rad either side of the carry pose that "joints-near" may set."""
FORESIGHT = (2, 7)
"""The frames ahead at which the policy observes the acceleration that the walk will give its hands."""
PLACE_SCALE, REACH_SCALE, TILT_SCALE = 0.06, 0.15, 0.25
"""Widths of the reward's Gaussians: m from the prop to its place, m of the hands' stray, and rad of tilt."""
STEADY_SHARE, STEADY_TURN = 0.3, np.radians(2)
"""This share of the reward is for steady palms, and half of it is lost at this turn in one frame."""
OFF_HANDS = 0.7
"""The prop has left the hands once it is this many hand lengths from its place."""
HELD_REWARD, PLACE_REWARD, REACH_REWARD, TILT_REWARD = 0.3, 0.3, 0.1, 0.3
"""The reward for holding the prop at all, and the peaks of those three Gaussians. They sum to 1."""
JOLT_SMOOTHING = 3.0
"""Frames. The sigma of the filter that takes each step's shake out of the observed acceleration."""


def check_prop(prop: Prop) -> None:
    """Refuse a prop that can't be simulated."""
    if not all(PROP_SIZES[0] <= round(side, 4) <= PROP_SIZES[1] for side in prop.size):
        size = " x ".join(f"{side:.3g}" for side in prop.size)
        raise MotionFusionError(
            f"The prop '{prop.name}' measures {size} m: make each side {PROP_SIZES[0]} to {PROP_SIZES[1]} m."
        )
    if not PROP_MASSES[0] <= round(prop.mass, 4) <= PROP_MASSES[1]:
        raise MotionFusionError(
            f"The prop '{prop.name}' weighs {prop.mass:g} kg: "
            f"give it {PROP_MASSES[0]} to {PROP_MASSES[1]:g} kg."
        )


def action_size(control: Control, references: int) -> int:
    """A weight for each reference and the added angle, or a target for each joint."""
    return references + 1 if control == "blend" else ANGLES


def target_angles(control: Control, actions: Floats, references: Floats) -> Floats:
    """The pose (..., 14) that actions from -1 to 1 ask for. Zeros give an even blend or the carry pose."""
    actions = np.clip(actions, -1.0, 1.0)
    if control == "blend":
        blended = blending.blend(EVEN_WEIGHT + actions[..., :-1], references)
        return blending.add_angle(blended, blending.MAX_ADDED * actions[..., -1:] * WRIST_FLEXION)
    if control == "joints-near":
        return references[0] + NEAR * actions
    return references[0] + np.abs(actions) * (np.where(actions < 0, *RANGES.T) - references[0])


def reward(held: Bools, miss: Floats, stray: Floats, normal: Floats, turn: Floats) -> Floats:
    """From 0 to 1 for a frame: for the time held, for the hands' position, and for their direction.

    Args:
        miss: Metres from the prop to its place on the palms.
        stray: Metres from the hands to where the carry pose has them.
        normal: (..., 3), the palms' normal.
        turn: Radians by which that has changed since the frame before. Unpunished, the hands tremble.
    """
    place = PLACE_REWARD * np.exp(-((miss / PLACE_SCALE) ** 2))
    position = place + REACH_REWARD * np.exp(-((stray / REACH_SCALE) ** 2))
    direction = TILT_REWARD * np.exp(-2 * (1 - normal[..., 2]) / TILT_SCALE**2)
    steadiness = 1 - STEADY_SHARE + STEADY_SHARE / (1 + (turn / STEADY_TURN) ** 2)
    return held * (HELD_REWARD + position + direction) * steadiness


@dataclass(frozen=True, eq=False)
class StepOutcome:
    """One step's result for each carrier, as arrays (carriers,).

    Attributes:
        dropped: The prop is off the hands, though it may lie on the forearms.
        fallen: It is below the arms too.
        miss: Metres from its place.
        limited: The joints' speed limit held the arms back.
    """

    reward: Floats
    dropped: Bools
    fallen: Bools
    miss: Floats
    limited: Bools


class Balance:
    """A vectorised environment: `count` carriers of one body and prop, each at its own frame of a walk."""

    def __init__(
        self, body: Body, prop: Prop, references: References, control: Control, walks: Walks, count: int
    ) -> None:
        self.arms, self._control, self._walks = Arms(body, prop.shape), control, walks
        self._physics = Physics(self.arms, prop)
        self._references = references.angles_for(self.arms, prop)
        self._lift = prop.size[2] / 2
        self._home = self.arms.pose(self._references[0])
        self._turns = rot.about(rot.Z, walks.heading)
        self._jolts = _jolts(walks.position + rot.rotate(self._turns, self._home.place), self._turns)

        self.walk, self.frame = np.zeros(count, int), np.zeros(count, int)
        self.angles = np.empty((count, ANGLES))
        self.props = np.empty((count, 13))
        self._drift: Floats = np.empty((count, 3))
        self.restart(np.arange(count), np.arange(count) % walks.heading.shape[1])

    def restart(self, carriers: Ints, walks: Ints) -> None:
        """Put some carriers at the start of new walks, in the carry pose, with the prop in its place."""
        self.walk[carriers], self.frame[carriers] = walks, 0
        self.angles[carriers], self._drift[carriers] = self._references[0], 0.0
        position, turn = self._walks.position[:2, walks], self._turns[0, walks]
        self.props[carriers] = 0.0
        self.props[carriers, POSITION] = position[0] + rot.rotate(turn, self._seat(self._home))
        self.props[carriers, ROTATION] = turn
        self.props[carriers, VELOCITY] = RATE * (position[1] - position[0])
        self._pose_arms()

    def observe(self, senses: Senses) -> Floats:
        """(carriers, observations), all in the carrier's frame, with the prop measured from the hands."""
        rotation = rot.multiply(rot.inverse(self._turn), self.props[:, ROTATION])
        parts = [self.offsets() - self._seat(self._pose), rot.positive(rotation)]
        if senses == "full":
            last = len(self._jolts) - 1
            ahead = [self._jolts[np.minimum(self.frame + step, last), self.walk] for step in FORESIGHT]
            parts += [self._drift, self._pose.normal[:, :2], *ahead]
        return np.concatenate(parts, axis=1)

    def offsets(self) -> Floats:
        """(carriers, 3), the props' centres in the carriers' frames."""
        return rot.rotate(rot.inverse(self._turn), self.props[:, POSITION] - self._position)

    def step(self, actions: Floats) -> StepOutcome:
        """Go on by one frame, as a policy's actions ask."""
        return self.move_towards(target_angles(self._control, actions, self._references))

    def move_towards(self, target: Floats) -> StepOutcome:
        """Go on by one frame, with the arms on their way to some angles (..., 14)."""
        before, was_off, faced = self._colliders, self.offsets() - self._seat(self._pose), self._pose.normal
        self.angles, limited = blending.limit_turn(self.angles, blending.ease_towards(self.angles, target))
        self.frame += 1
        self._pose_arms()
        self.props = self._physics.step(self.props, before, self._colliders)

        centres, pose = self.offsets(), self._pose
        is_off = centres - self._seat(pose)
        self._drift, miss = (is_off - was_off) * float(RATE), rot.norm(is_off)
        fallen = centres[:, 2] < np.minimum(pose.pad, pose.elbow)[..., 2].min(axis=1) - self._lift
        dropped = fallen | (miss > max(OFF_HANDS * self.arms.body.hand_length, self._lift))
        stray = rot.norm(pose.pad - self._home.pad).mean(axis=1)
        earned = reward(~dropped, miss, stray, pose.normal, rot.norm(pose.normal - faced))
        return StepOutcome(earned, dropped, fallen, miss, limited)

    def _seat(self, pose: ArmPose) -> Floats:
        """Where the prop's centre belongs."""
        return pose.place + self._lift * pose.normal

    def _pose_arms(self) -> None:
        self._position = self._walks.position[self.frame, self.walk]
        self._turn = self._turns[self.frame, self.walk]
        self._pose = self.arms.pose(self.angles)
        self._colliders = self._physics.colliders(self._pose, self._position, self._turn)


def _jolts(path: Floats, turns: Floats) -> Floats:
    """(frames, walks, 2), a path's level acceleration in the carrier's frame, less the shake of each step."""
    padded = np.concatenate([2 * path[:1] - path[1:2], path, 2 * path[-1:] - path[-2:-1]])
    acceleration = curves.smooth(np.diff(padded, 2, axis=0) * RATE**2, JOLT_SMOOTHING)
    return rot.rotate(rot.inverse(turns), acceleration)[..., :2]
