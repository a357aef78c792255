"""Say which bone of an armature is which joint of the canonical skeleton."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Ints
from ...skeleton.joints import BALLS, NAMES, PARENTS, Joint, joint_label
from ...wording import nearest
from ..armature import Armature
from .joint_assignment import ARMS, LEGS, LIMBS, ball_of, place_limbs, place_trunk
from .limb_search import LimbCandidate, find_figures
from .reparenting import as_a_body

CLEAR_COST = 3.0  # a figure that costs less ends the search through an armature's readings
WORST_COST = 12.0  # a figure that costs more is no humanoid
STAND_IN_COST = 1.5  # for a figure whose hands or feet have no bones
LONG_END = 0.7  # of the segment before it
QUADRUPED_SLANT, QUADRUPED_PARALLEL = 0.5, 0.8  # cosines: of its limbs to its trunk, and to each other


@dataclass(frozen=True, eq=False)
class BoneMap:
    """A humanoid's bones.

    Attributes:
        armature: The bones that make up the body, joined as the body is.
        bones: (22,), the bone of each joint; -1 where the rig has none.
        doubts: Why a joint's bone may be the wrong one.
    """

    armature: Armature
    bones: Ints
    doubts: dict[Joint, str]

    def name_of(self, joint: int) -> str:
        """The name of a joint's bone; empty if it has none."""
        bone = self.bones[joint]
        return self.armature.names[bone] if bone >= 0 and not self.armature.is_stand_in[bone] else ""


def map_bones(readings: Iterable[Armature], corrections: Mapping[str, str] | None = None) -> BoneMap:
    """Map the reading of an armature that is most like a human.

    `corrections` holds bone names by joint name. An empty one says that the rig lacks the joint.
    """
    corrections = corrections or {}
    tried: list[tuple[Armature, dict[int, int], list[LimbCandidate]]] = []
    refusal = None
    for armature in readings:
        try:
            given = _resolve(armature, corrections)
        except MotionFusionError as error:
            refusal = error
            continue
        roles = {bone: NAMES[joint].partition("_")[2] for joint, bone in given.items() if bone >= 0}
        figures = [figure for figure in find_figures(armature, roles) if figure.cost < WORST_COST]
        tried.append((armature, given, figures))
        if figures and figures[0].cost < CLEAR_COST and not _ends_early(armature, figures[0]):
            break
    if refusal and not tried:
        raise refusal
    # A later reading throws more of the rig away, so it has to be clearly the better one.
    costs = [
        figures[0].cost + _handicap(armature, figures[0], rank) if figures else np.inf
        for rank, (armature, _, figures) in enumerate(tried)
    ]
    return _complete(*tried[int(np.argmin(costs))])


def _ends_early(armature: Armature, figure: LimbCandidate) -> bool:
    """Whether a figure's hands or feet are so long that they may be its forearms or shins."""
    _, middles, ends = np.concatenate([figure.legs.bones, figure.arms.bones]).T
    is_long = armature.reach[ends] > LONG_END * rot.norm(armature.heads[ends] - armature.heads[middles])
    return bool((is_long & ~np.isin(ends, armature.parents[armature.skinned])).any())


def _handicap(armature: Armature, figure: LimbCandidate, rank: int) -> float:
    """The cost added to a later reading of an armature, or to one with stand-in hands or feet."""
    return STAND_IN_COST if armature.is_stand_in[[figure.legs.bones, figure.arms.bones]].any() else rank


def _resolve(armature: Armature, corrections: Mapping[str, str]) -> dict[int, int]:
    """Corrections as bones by joint."""
    given = {}
    for joint, bone in corrections.items():
        if joint not in NAMES:
            raise MotionFusionError(f"{armature.name}: {joint!r} is no joint. {_hint(joint, NAMES)}")
        if bone and bone not in armature.names:
            raise MotionFusionError(
                f"{armature.name}: its body has no bone {bone!r} for the {joint_label(NAMES.index(joint))}. "
                + _hint(bone, armature.names)
            )
        given[NAMES.index(joint)] = armature.names.index(bone) if bone else -1
    return given


def _complete(armature: Armature, given: dict[int, int], figures: list[LimbCandidate]) -> BoneMap:
    bones, doubts = np.full(len(Joint), -1), {}
    if figures:
        doubts = place_limbs(armature, figures, given, bones)
    elif not given.keys() >= set(LIMBS.flat):
        raise MotionFusionError(
            f"{armature.name} is no humanoid: its {len(armature)} bones hold no two legs and two arms, of "
            "two bones or more each, on a trunk. If it is one, choose its limbs' bones under Bone Mapping."
        )
    bones[list(given)] = list(given.values())
    _check(armature, bones)
    if not given:
        _refuse_quadruped(armature, bones)
    body = as_a_body(armature, bones, given)
    places = {name: bone for bone, name in enumerate(body.names)}
    index = np.array([*(places.get(name, -1) for name in armature.names), -1])
    armature, bones, given = body, index[bones], {joint: int(index[bone]) for joint, bone in given.items()}
    place_trunk(armature, bones)
    bones[BALLS] = [ball_of(armature, *leg) for leg in bones[LEGS[:, 1:]]]
    for joint, bone in given.items():
        bones[bones == bone] = -1
        bones[joint] = bone
    _check(armature, bones)
    if bones[Joint.HEAD] < 0:
        doubts[Joint.HEAD] = "No bone above the chest was found"
    return BoneMap(armature, bones, {joint: why for joint, why in doubts.items() if joint not in given})


def _refuse_quadruped(armature: Armature, bones: Ints) -> None:
    leg, arm = armature.heads[bones[LEGS]].mean(0), armature.heads[bones[ARMS]].mean(0)
    trunk, hind, fore = rot.unit(np.array([arm[0] - leg[0], leg[2] - leg[0], arm[2] - arm[0]]))
    if (
        abs(hind @ trunk) < QUADRUPED_SLANT
        and abs(fore @ trunk) < QUADRUPED_SLANT
        and hind @ fore > QUADRUPED_PARALLEL
    ):
        raise MotionFusionError(
            f"{armature.name} is no humanoid: it stands on four legs. Use a two-legged rig."
        )


def _check(armature: Armature, bones: Ints) -> None:
    """Refuse corrections that no body could have."""
    advice = "Correct it under Bone Mapping."
    for joint in LIMBS[bones[LIMBS] < 0]:
        raise MotionFusionError(f"{armature.name}: the {joint_label(joint)} needs a bone. {advice}")
    for a, b in combinations(np.flatnonzero(bones >= 0), 2):
        if bones[a] == bones[b]:
            name = armature.names[bones[a]]
            raise MotionFusionError(
                f"{armature.name}: {name!r} is both {joint_label(a)} and {joint_label(b)}. {advice}"
            )
        if PARENTS[b] == a != Joint.PELVIS and not armature.below[bones[a], bones[b]]:
            raise MotionFusionError(
                f"{armature.name}: the {joint_label(b)}, {armature.names[bones[b]]!r}, does not hang from "
                f"the {joint_label(a)}, {armature.names[bones[a]]!r}. {advice}"
            )


def _hint(name: str, known: tuple[str, ...]) -> str:
    return f"The nearest name is {nearest(name, known)!r}." if known else ""
