"""The reference poses that a policy blends, stored as the hands' poses so that they fit any body."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import MotionFusionError
from ..math import rotations as rot
from ..math.arrays import Floats
from ..model.clip import Clip
from ..model.shot import Prop
from ..skeleton import limbs
from ..skeleton.body import Body
from ..skeleton.joints import ELBOWS, SHOULDERS, SIDES, WRISTS, Joint, among
from ..skeleton.mannequin import mannequin_body
from .arms import PALM_NORMALS, Arms
from .walks import between_shoulders, travel_heading

PAD = (0.39, 0.05, -0.27)
"""m from between the shoulders to the left hand, in the carry pose of a 1.75 m mannequin."""
TOE_IN, ELBOWS_OUT = np.radians(10), np.radians(32)
"""rad by which the hands point inwards, and the elbows outwards."""
TILT, LEAST_TILT = np.radians(25), np.radians(15)
"""rad. The tilt of each added reference, and the least tilt in a clip that makes one unnecessary."""
PIVOT = 0.14
"""m above the palms of the point that they tilt about, so they swing under the prop as they tip it back."""
TILT_AXES = np.array([rot.Y, -rot.Y, rot.X, -rot.X])
STEEPEST_PALMS = np.radians(50)
"""rad from level beyond which a clip's palms are levelled."""
LEAST_AHEAD, LOWEST, LEAST_HOLDING = 0.3, 0.95, 0.25
"""Held-out hands are this far before and below the shoulders, in arm lengths, for this share of a clip."""
LOWEST_PALMS, FURTHEST_PALMS = 0.66, 0.95
"""In arm lengths. Any lower or further out, and the wrists and elbows have no room left to tilt."""
BOX_SPAN, BOX_RAISE = 0.55, 0.14
"""A box lies on hands this share of its width apart, raised by this share of an arm to clear the forearms."""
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
        if prop.shape == "box":
            apart = pads - pads.mean(axis=1, keepdims=True)
            span = min(BOX_SPAN * prop.size[1], float(rot.norm(arms.shoulders[0] - arms.shoulders[1])))
            pads += apart * max(0.0, span / (2 * float(rot.norm(apart[0, 0]))) - 1)
            pads[..., 2] += BOX_RAISE * arms.body.arm_length
        least = trunk_front(arms) + prop.size[0] / 2 + CHEST_GAP * arms.body.arm_length
        pads[..., 0] += max(0.0, least - pads[0, :, 0].mean())
        return arms.solve(pads, self.hands, self.guides)


def trunk_front(arms: Arms) -> float:
    """Metres by which the chest and the belly stand out in front of the shoulders."""
    body = arms.body
    on_trunk = among(body.skin_joints, [Joint.SPINE, Joint.CHEST, Joint.UPPER_CHEST])
    ahead = (body.rest[body.skin_joints, 0] + body.skin[:, 0])[on_trunk] - arms.middle[0]
    return float(ahead.max()) if len(ahead) else float(body.radii[Joint.CHEST])


def starter_references() -> References:
    """Flat palms side by side, and the same tipped forward, back, right and left."""
    middle = np.multiply(PAD, (1, 0, 1))
    return _with_tilts(middle[None], rot.IDENTITY[None], rot.about(rot.Z, -SIDES * ELBOWS_OUT)[None])


def references_from(clips: Sequence[Clip]) -> References:
    """A pose from each clip: where it holds its hands, how it tilts them, and where its elbows point.

    The hands are brought side by side, and palms that do not face up are levelled, so a clip that
    grips a box by its sides will do.
    """
    if not clips:
        return starter_references()
    middles, tilts, guides = (np.array(parts) for parts in zip(*map(_mean_pose, clips), strict=True))
    return _with_tilts(middles, tilts, guides)


def _with_tilts(middles: Floats, tilts: Floats, guides: Floats) -> References:
    """Poses from the spots between the hands (n, 3), the palms' tilts (n, 4) and the elbows (n, 2, 4).

    The first is added again, tipped each way that none of them tips: only that can stop a rolling ball.
    """
    tips = rot.about(TILT_AXES, TILT)
    given = rot.to_rotvec(rot.multiply(tilts, rot.inverse(tilts[0]))) @ TILT_AXES.T
    tips = tips[given.max(axis=0) < LEAST_TILT]
    pivot = middles[0] + PIVOT * rot.Z
    middles = np.concatenate([middles, pivot + rot.rotate(tips, middles[0] - pivot)])
    tilts = np.concatenate([tilts, rot.multiply(tips, tilts[0])])[:, None]
    guides = np.concatenate([guides, np.repeat(guides[:1], len(tips), axis=0)])

    palms_up = rot.multiply(rot.about(rot.Y, -np.pi / 2), rot.about(rot.Z, SIDES * np.pi / 2))
    level = rot.multiply(rot.about(rot.Z, -SIDES * TOE_IN), palms_up)
    pads = middles[:, None] + rot.rotate(tilts, np.outer(SIDES, PAD[1] * rot.Y))
    return References(pads, rot.multiply(tilts, level), guides)


def _mean_pose(clip: Clip) -> tuple[Floats, Floats, Floats]:
    """The arguments of `_with_tilts` for one clip, over the frames in which it holds its hands out."""
    motion, arms = clip.motion, Arms(clip.motion.body)
    unturn = rot.about(rot.Z, -travel_heading(motion))[:, None]
    upper, lower, hands = (rot.multiply(unturn, motion.rotations[:, j]) for j in (SHOULDERS, ELBOWS, WRISTS))
    wrists = rot.rotate(unturn, motion.positions()[:, WRISTS] - between_shoulders(motion)[:, None])
    middles = (wrists + rot.rotate(hands, arms.pads)).mean(axis=1) / motion.body.arm_length
    holding = (middles[:, 0] > LEAST_AHEAD) & (middles[:, 2] > -LOWEST)
    if holding.mean() < LEAST_HOLDING:
        raise MotionFusionError(
            f"Clip '{clip.name}' can't be a reference for carrying: it does not hold both hands out "
            "before the body.\nUse another clip, or trim it to the frames in which it does."
        )
    ahead, aside, up = middles[holding].mean(axis=0)
    up = max(up, -LOWEST_PALMS)
    middle = np.array([ahead, aside, up]) * mannequin_body().arm_length
    middle *= min(1.0, FURTHEST_PALMS / np.hypot(ahead, up))
    normals = rot.unit(rot.rotate(hands[holding], PALM_NORMALS).mean(axis=0))
    faces_up = normals[:, 2].min() > np.cos(STEEPEST_PALMS)
    tilt = rot.between(rot.Z, rot.unit(normals.sum(axis=0))) if faces_up else rot.IDENTITY
    guides = limbs.guide_of(upper, lower, arms.upper, arms.lower)[holding]
    return middle, tilt, rot.unit(rot.continuous(guides).mean(axis=0))


def _resized(pads: Floats, source: Body, target: Body) -> Floats:
    """Hand positions for another body: their middle scaled by arm length, their gap by hand length."""
    middle = pads.mean(axis=-2, keepdims=True)
    apart = (pads - middle) * target.hand_length / source.hand_length
    return middle * target.arm_length / source.arm_length + apart
