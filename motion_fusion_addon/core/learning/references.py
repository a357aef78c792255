"""The reference poses that a policy blends, kept as where the hands are, so that they fit any body."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import MotionFusionError
from ..motion import limbs
from ..motion import rotations as rot
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.mannequin import mannequin_body
from ..motion.skeleton import ELBOWS, SHOULDERS, SIDES, WRISTS, Joint
from ..shot import Prop
from .arms import PALM_NORMALS, Arms
from .walks import between_shoulders, travel_heading

REFERENCES = 5
PAD = (0.39, 0.05, -0.27)
"""Where the left hand of a 1.75 m mannequin is in the carry pose, from between its shoulders."""
TOE_IN, ELBOWS_OUT = np.radians(10), np.radians(32)
TILT = np.radians(25)
PIVOT = 0.14
"""The palms tilt about a point this far above them, so they swing under the prop as they tip it back."""
TILT_AXES = np.array([rot.Y, -rot.Y, rot.X, -rot.X])
STEEPEST_PALMS = np.radians(50)
CHEST_GAP = 0.08
"""The least room between the prop and the trunk, as a share of the arm's length."""


@dataclass(frozen=True, eq=False)
class References:
    """Arm poses of a 1.75 m mannequin, in the carrier's frame. The first is the carry pose.

    Attributes:
        pads: (references, 2, 3), the middle of each flat hand.
        hands: (references, 2, 4), the hands' rotations.
        guides: (references, 2, 4), which way the elbows point, as in `limbs.reach`.
    """

    pads: Floats
    hands: Floats
    guides: Floats

    def angles_for(self, arms: Arms, prop: Prop) -> Floats:
        """(references, 14), the same poses for another body, held far enough out for the prop."""
        pads = _resized(self.pads, mannequin_body(), arms.body)
        least = trunk_front(arms) + prop.size[0] / 2 + CHEST_GAP * arms.body.arm_length
        pads[..., 0] += max(0.0, least - pads[0, :, 0].mean())
        return arms.solve(pads, self.hands, self.guides)


def trunk_front(arms: Arms) -> float:
    """How far the chest and the belly stand out before the shoulders."""
    body = arms.body
    on_trunk = np.isin(body.skin_joints, [Joint.SPINE, Joint.CHEST, Joint.UPPER_CHEST])
    ahead = (body.rest[body.skin_joints, 0] + body.skin[:, 0])[on_trunk] - arms.middle[0]
    return float(ahead.max()) if len(ahead) else float(body.radii[Joint.CHEST])


def starter_references() -> References:
    """Flat palms side by side, and the same tipped forward, back, right and left."""
    palms_up = rot.multiply(rot.about(rot.Y, -np.pi / 2), rot.about(rot.Z, SIDES * np.pi / 2))
    hands = rot.multiply(rot.about(rot.Z, -SIDES * TOE_IN), palms_up)
    pads = np.array([PAD, np.multiply(PAD, (1, -1, 1))])
    return _filled_up(References(pads[None], hands[None], rot.about(rot.Z, -SIDES * ELBOWS_OUT)[None]))


def references_from(clips: Sequence[Clip]) -> References:
    """Each clip's mean arm pose. Fewer than five are filled up with tilts of the first."""
    if not clips:
        return starter_references()
    pads, hands, guides = (np.array(parts) for parts in zip(*map(_mean_pose, clips), strict=True))
    upward = rot.rotate(hands[0], PALM_NORMALS)[:, 2].min()
    if upward < np.cos(STEEPEST_PALMS):
        raise MotionFusionError(
            f"Clip '{clips[0].name}' can't be the carry pose: its palms don't face up, and a prop rests "
            "on them.\nPut first a clip that holds both hands out, palms up."
        )
    return _filled_up(References(pads, hands, guides))


def _filled_up(given: References) -> References:
    """Add the tilts that are missing. There are always all four unless five poses are given."""
    if len(given.pads) >= REFERENCES:
        return given
    tilts = rot.about(TILT_AXES, TILT)[:, None]
    pivot = given.pads[0].mean(axis=0) + PIVOT * rot.Z
    return References(
        np.concatenate([given.pads, pivot + rot.rotate(tilts, given.pads[0] - pivot)]),
        np.concatenate([given.hands, rot.multiply(tilts, given.hands[0])]),
        np.concatenate([given.guides, np.repeat(given.guides[:1], len(tilts), axis=0)]),
    )


def _mean_pose(clip: Clip) -> tuple[Floats, Floats, Floats]:
    motion, arms = clip.motion, Arms(clip.motion.body)
    unturn = rot.about(rot.Z, -travel_heading(motion))[:, None]
    upper, lower, hands = (rot.multiply(unturn, motion.rotations[:, j]) for j in (SHOULDERS, ELBOWS, WRISTS))
    wrists = rot.rotate(unturn, motion.positions()[:, WRISTS] - between_shoulders(motion)[:, None])
    pads = (wrists + rot.rotate(hands, arms.pads)).mean(axis=0)
    guides = limbs.guide_of(upper, lower, arms.upper, arms.lower)
    mean_hands, mean_guides = (rot.unit(rot.continuous(turns).mean(axis=0)) for turns in (hands, guides))
    return _resized(pads, motion.body, mannequin_body()), mean_hands, mean_guides


def _resized(pads: Floats, source: Body, target: Body) -> Floats:
    """The hands go out by the length of the arms, and apart by the size of the hands."""
    middle = pads.mean(axis=-2, keepdims=True)
    apart = (pads - middle) * target.hand_length / source.hand_length
    return middle * target.arm_length / source.arm_length + apart
