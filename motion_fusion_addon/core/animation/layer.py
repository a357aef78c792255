"""What every source of motion gives, and the clean-up takes: a body over some frames, with its weight."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..clips.library import Library
from ..geometry.surface import Surface
from ..math import curves
from ..math import rotations as rot
from ..math.arrays import Bools, Floats
from ..model.shot import Character
from ..model.things import Movement
from ..model.track import Track
from ..skeleton import limbs
from ..skeleton.joints import ANKLES, BALLS, HIPS, KNEES, UPPER, Joint
from ..skeleton.motion import Motion
from .feet.paths import FootPaths
from .ik.hands import Grasp
from .ik.legs import knee_heading
from .pose import Pose
from .validation.moving_things import MovingThing

KEPT_BEND = 0.7
"""The share of its recorded bend that a knee keeps before the pelvis gives."""
LIFT_SECONDS = 0.12
"""From the end of a contact until a recorded foot counts as in mid-air."""


def _mask(first: int, last: int) -> Floats:
    return ((np.arange(UPPER) >= first) & (np.arange(UPPER) <= last)).astype(float)


MASKS = {
    "pelvis": _mask(Joint.PELVIS, Joint.PELVIS),
    "body": _mask(Joint.PELVIS, Joint.RIGHT_WRIST),
    "upper_body": _mask(Joint.SPINE, Joint.RIGHT_WRIST),
    "left_arm": _mask(Joint.LEFT_CLAVICLE, Joint.LEFT_WRIST),
    "right_arm": _mask(Joint.RIGHT_CLAVICLE, Joint.RIGHT_WRIST),
    "head": _mask(Joint.NECK, Joint.HEAD),
}
"""By part, (14,): which joints above the legs a layer turns."""


@dataclass(frozen=True, eq=False)
class LowerBody:
    """The lower body of a layer. With it, the layer also places the pelvis.

    Attributes:
        fades: The frames in which the feet come from those below at the start, and go back at the end.
        floor: The height of the level floor that the feet were recorded on, from which they go onto the
            ground. None leaves them where they are.
    """

    feet: FootPaths
    fades: tuple[int, int] = (0, 0)
    floor: float | None = None


@dataclass(frozen=True, eq=False)
class Layer:
    """Motion in the world from frame `first` on.

    Attributes:
        weight: (frames,), how far the joints in `mask` go from the layers below to this one's.
        grasps: Where hands have to be, in the shot's frames.
        moved: What they move.
        things: The props and the doors that the body has to keep out of.
    """

    first: int
    pose: Pose
    weight: Floats
    mask: Floats = field(default_factory=lambda: MASKS["body"])
    legs: LowerBody | None = None
    grasps: tuple[Grasp, ...] = ()
    moved: tuple[Movement, ...] = ()
    things: tuple[MovingThing, ...] = ()

    @property
    def frames(self) -> slice:
        return slice(self.first, self.first + len(self.weight))

    def part(self, frames: slice) -> "Layer":
        """A copy of the upper body on some of the shot's frames, at full weight, to change and lay back."""
        own = slice(max(frames.start - self.first, 0), frames.stop - self.first)
        pose = self.pose.part(own)
        return Layer(self.first + own.start, pose, np.ones(len(pose.root)))

    def until(self, end: int) -> "Layer":
        """Without the frames from `end` on. Feet that are cut short do not go back."""
        if end >= self.frames.stop:
            return self
        kept = slice(0, max(end - self.first, 0))
        legs = self.legs and LowerBody(self.legs.feet[kept], (self.legs.fades[0], 0), self.legs.floor)
        return replace(self, pose=self.pose.part(kept), weight=self.weight[kept], legs=legs)


@dataclass(frozen=True, eq=False)
class AnimationContext:
    """What a task is animated in.

    Attributes:
        below: The whole shot so far: the walk along the track, with the layers of earlier tasks on it.
        eyes: (frames, 3) by name, for each who is greeted.
        seed: The shot's.
    """

    character: Character
    track: Track
    library: Library
    fps: float
    below: Layer
    eyes: Mapping[str, Floats]
    surface: Surface
    seed: int


def pose_of(motion: Motion) -> Pose:
    """A copy of a motion's pelvis and upper body."""
    grip = np.zeros((len(motion), 2)) if motion.grip is None else motion.grip.copy()
    fingers = motion.fingers and motion.fingers[:]
    return Pose(motion.body, motion.root.copy(), motion.rotations[:, :UPPER].copy(), grip, fingers)


def feet_of(motion: Motion, contacts: Bools) -> FootPaths:
    """The feet from which leg IK gives a motion's legs back, planted as `contacts` (frames, 2) says."""
    from scipy.ndimage import distance_transform_edt

    body, joints, rotations = motion.body, motion.positions(), motion.rotations
    base, (thigh, shin) = rotations[:, ANKLES], body.leg_bones
    line = joints[:, ANKLES] - joints[:, HIPS]
    aimed = limbs.guide_of(rotations[:, HIPS], rotations[:, KNEES], thigh, shin)
    heading = rot.yaw_of(rot.multiply(rot.inverse(rot.between(-rot.Z, line)), aimed))
    swivel = np.unwrap(heading - knee_heading(base, rotations[:, Joint.PELVIS]), axis=0)
    swivel -= 2 * np.pi * np.round(np.median(swivel, axis=0) / (2 * np.pi))
    toes = rot.to_rotvec(rot.multiply(rot.inverse(base), rotations[:, BALLS]))[..., 1]
    aloft = [
        distance_transform_edt(~foot) if foot.any() else np.full(len(foot), np.inf) for foot in contacts.T
    ]
    level = np.zeros(contacts.shape)
    return FootPaths(
        place=joints[:, ANKLES] + rot.rotate(base, body.heel * rot.Z),
        base=base.copy(),
        pitch=level.copy(),
        flex=level.copy(),
        swing_weight=curves.ramp(np.column_stack(aloft), 0, LIFT_SECONDS * motion.fps),
        min_bend=KEPT_BEND * limbs.bend_for(thigh, shin, rot.norm(line)),
        pinned=level + 1,
        swivel=swivel,
        toes=toes * body.has_toes,
    )
