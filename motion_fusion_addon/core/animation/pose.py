"""The pose that the solver's stages work on in turn."""

from dataclasses import dataclass

import numpy as np

from ..math import rotations as rot
from ..math.arrays import Bools, Floats, Ints
from ..model.clip import Clip
from ..skeleton.body import Body
from ..skeleton.fingers import Fingers
from ..skeleton.joints import CHAINS, HIPS, PARENTS, UPPER, WRISTS, Joint
from .sight import Sight

BEND_SHARES = np.array([0.5, 0.7, 0.87, 1.0, 0.9, 0.6, *[1.0, 0.5, 0.5, 0.5] * 2])
"""How much of a bend of the trunk each joint takes. The head keeps looking out, and the arms hang."""
TWIST_SHARES = np.array([0.35, 0.55, 0.8, 1.0, 0.6, 0.15, *[1.0] * 8])
"""The same for a turn of the shoulders."""
_CHAINS = [np.flatnonzero(chain)[1:] for chain in CHAINS]


@dataclass(eq=False)
class Pose:
    """The pelvis (frames, 3), the upper body's world rotations (frames, 14, 4), the hands and the eyes."""

    body: Body
    root: Floats
    upper: Floats
    grip: Floats
    fingers: Fingers | None = None
    sight: Sight | None = None

    def part(self, frames: Bools | Ints | slice) -> "Pose":
        """A copy of some frames."""
        root, upper, grip = (np.copy(values[frames]) for values in (self.root, self.upper, self.grip))
        fingers, sight = self.fingers and self.fingers[frames], self.sight and self.sight[frames]
        return Pose(self.body, root, upper, grip, fingers, sight)

    def own_sight(self) -> Sight:
        """Its sight, to change. If it has none yet, that is of eyes at rest."""
        self.sight = self.sight or Sight.at_rest(len(self.root))
        return self.sight

    def joint(self, joint: int, frames: slice = slice(None)) -> Floats:
        """(frames, 3), where a joint of the upper body is."""
        chain = _CHAINS[joint]
        turns = self.upper[frames].T.take(PARENTS[chain], axis=1).T
        bones = rot.rotate(turns, self.body.offsets[chain])
        return self.root[frames] + np.einsum("fjk->fk", bones)

    def palm(self, side: int, frames: slice) -> Floats:
        """(frames, 3), where the middle of a palm is."""
        wrist = WRISTS[side]
        return self.joint(wrist, frames) + rot.rotate(self.upper[frames, wrist], self.body.palm[side])

    def hips(self, frames: slice = slice(None)) -> Floats:
        """(frames, 2, 3)."""
        return self.root[frames, None] + rot.rotate(self.upper[frames, :1], self.body.offsets[HIPS])

    def turn(self, vectors: Floats, shares: Floats, frames: slice = slice(None)) -> None:
        """Turn each joint in the world by its share of (frames, 3) rotation vectors."""
        turns = rot.about(rot.unit(vectors)[:, None], np.outer(shares, rot.norm(vectors)).T)
        self.upper[frames] = rot.multiply(turns, self.upper[frames])

    def blend(self, upper: Floats, weight: Floats, frames: slice, joints: slice = slice(None)) -> None:
        """Move some joints towards other rotations."""
        self.upper[frames, joints] = rot.slerp(self.upper[frames, joints], upper, weight[:, None])

    def blend_fingers(self, fingers: Fingers | None, share: Floats, frames: slice) -> None:
        """Move each hand by its share (frames, 2) towards recorded fingers, or with None towards its grip."""
        if not (self.fingers or fingers) or not share.any():
            return
        own = self.fingers = self.fingers or Fingers.unposed(len(self.root))
        mixed = own[frames].mixed(fingers, share) if fingers else own[frames].released(share)
        own.bends[frames], own.weight[frames] = mixed.bends, mixed.weight

    def release_fingers(self, side: int, weight: Floats, frames: slice) -> None:
        """Let one hand's grip prevail over its recorded fingers, by a weight for each of the frames."""
        self.blend_fingers(None, np.outer(weight, np.arange(2) == side), frames)


def upper_of(clip: Clip) -> Floats:
    """(frames, 14, 4), a clip's upper body, turned to face +X on average, with no change of sign."""
    upper = rot.continuous(clip.motion.rotations[:, :UPPER])
    upper = rot.multiply(rot.about(rot.Z, -rot.yaw_of(rot.unit(upper[:, Joint.PELVIS].mean(0)))), upper)
    return upper * np.where(upper[..., :1].mean(0) < 0, -1, 1)
