"""Say which bone of an armature is which joint of the canonical skeleton."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import combinations

import numpy as np

from ..arrays import Floats, Ints
from ..errors import MotionFusionError
from ..motion import rotations as rot
from ..motion.skeleton import (
    ANKLES,
    BALLS,
    CLAVICLES,
    ELBOWS,
    HIPS,
    KNEES,
    NAMES,
    PARENTS,
    SHOULDERS,
    WRISTS,
    Joint,
)
from .armature import Armature
from .hints import role_of, side_of
from .search import Figure, find_figures, neck_branch

LEGS = np.column_stack([HIPS, KNEES, ANKLES])
ARMS = np.column_stack([SHOULDERS, ELBOWS, WRISTS])
LIMBS = np.concatenate([LEGS, ARMS])

CLEAR_COST = 3.0  # a figure that costs less ends the search through an armature's readings
WORST_COST = 12.0
CLOSE_CALL = 0.75  # a rival figure within this cost makes the bones that differ doubtful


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
        return self.armature.names[self.bones[joint]] if self.bones[joint] >= 0 else ""


def map_bones(readings: Iterable[Armature], corrections: Mapping[str, str] | None = None) -> BoneMap:
    """Map the reading of an armature that is most like a human.

    `corrections` holds bone names by joint name. An empty one says that the rig lacks the joint.
    """
    corrections = corrections or {}
    tried: list[tuple[Armature, dict[int, int], list[Figure]]] = []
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
        if figures and figures[0].cost < CLEAR_COST:
            break
    if refusal and not tried:
        raise refusal
    # A later reading throws more of the rig away, so it has to be clearly the better one.
    costs = [figures[0].cost + rank if figures else np.inf for rank, (_, _, figures) in enumerate(tried)]
    return _complete(*tried[int(np.argmin(costs))])


def _resolve(armature: Armature, corrections: Mapping[str, str]) -> dict[int, int]:
    """Corrections as bones by joint."""
    given = {}
    for joint, bone in corrections.items():
        if joint not in NAMES:
            raise MotionFusionError(f"{armature.name}: {joint!r} is no joint. {_nearest(joint, NAMES)}")
        if bone and bone not in armature.names:
            raise MotionFusionError(
                f"{armature.name}: its body has no bone {bone!r} for the {_label(NAMES.index(joint))}. "
                + _nearest(bone, armature.names)
            )
        given[NAMES.index(joint)] = armature.names.index(bone) if bone else -1
    return given


def _complete(armature: Armature, given: dict[int, int], figures: list[Figure]) -> BoneMap:
    bones, doubts = np.full(len(Joint), -1), {}
    if figures:
        doubts = _place_limbs(armature, figures, given, bones)
    elif not given.keys() >= set(LIMBS.flat):
        raise MotionFusionError(
            f"{armature.name} is no humanoid: its {len(armature)} bones hold no two legs and two arms, of "
            "three joints each, on a trunk. If it is one, choose its limbs' bones under Bone Mapping."
        )
    bones[list(given)] = list(given.values())
    _check(armature, bones)
    if not given:
        _refuse_quadruped(armature, bones)
    _place_trunk(armature, bones)
    bones[BALLS] = [_ball(armature, *leg) for leg in bones[LEGS[:, 1:]]]
    for joint, bone in given.items():
        bones[bones == bone] = -1
        bones[joint] = bone
    _check(armature, bones)
    if bones[Joint.HEAD] < 0:
        doubts[Joint.HEAD] = "No bone above the chest was found"
    return BoneMap(armature, bones, {joint: why for joint, why in doubts.items() if joint not in given})


def _place_limbs(
    armature: Armature, figures: list[Figure], given: dict[int, int], bones: Ints
) -> dict[Joint, str]:
    """Fill in the legs and arms, left first, and return the doubts about them."""
    best = figures[0]
    legs, arms = best.legs.bones, best.arms.bones
    left = armature.heads[legs[0, 0]] - armature.heads[legs[1, 0]]
    if (armature.heads[arms[0, 0]] - armature.heads[arms[1, 0]]) @ left < 0:
        arms = arms[::-1]
    sides = np.concatenate([legs, arms], axis=1)
    by_shape = _first_is_left(armature, legs, arms)
    by_name = np.sign(sum(side_of(armature.names[a]) - side_of(armature.names[b]) for a, b in sides.T))
    by_user = sum(
        (int(bone in sides[0]) - int(bone in sides[1])) * side_of(NAMES[joint])
        for joint, bone in given.items()
    )
    vote = by_user or by_shape + 0.3 * by_name
    bones[LEGS], bones[ARMS] = (legs, arms) if vote >= 0 else (legs[::-1], arms[::-1])

    doubts = {}
    for joint in LIMBS.flat:
        role = role_of(armature.names[bones[joint]])
        if role and not NAMES[joint].endswith(role):
            doubts[Joint(joint)] = "Its name suggests another part of the body"
    for rival in (figure for figure in figures[1:] if figure.cost < best.cost + CLOSE_CALL):
        for joint in LIMBS[~np.isin(bones[LIMBS], [rival.legs.bones, rival.arms.bones])]:
            doubts[Joint(joint)] = "Another chain of bones fits almost as well"
    if not by_user and (abs(vote) < 0.1 or vote * by_name < 0):
        why = "The names say the other side" if by_name else "Nothing shows which way the rig faces"
        doubts |= dict.fromkeys(map(Joint, HIPS), why)
    return doubts


def _first_is_left(armature: Armature, legs: Ints, arms: Ints) -> float:
    """Positive if the first leg is the left one: feet and knees point forward, and elbows back."""
    leg, arm = armature.heads[legs], armature.heads[arms]
    left = rot.unit(leg[0, 0] - leg[1, 0])
    forward = rot.unit(rot.cross(left, arm[:, 0].mean(0) - leg[:, 0].mean(0)))
    thighs, shins = np.moveaxis(rot.unit(np.diff(leg, axis=1)), 1, 0)
    feet = np.array([foot_direction(armature, ankle) for ankle in legs[:, 2]])
    elbows = np.diff(rot.unit(np.diff(arm, axis=1)), axis=1)[:, 0] @ forward
    return float(((rot.cross(feet, shins) + rot.cross(thighs, shins)) @ left + 0.3 * elbows).mean())


def foot_direction(armature: Armature, ankle: int) -> Floats:
    """From an ankle towards the toes, by the best evidence at hand; zero if there is none."""
    skin, last = armature.skin_below(ankle), armature.main_chain(ankle)[-1]
    if len(skin):
        return rot.unit(skin[rot.norm(skin - armature.heads[ankle]).argmax()] - armature.heads[ankle])
    has_length = (
        last != ankle and rot.norm(armature.heads[last] - armature.heads[ankle]) > armature.reach[last]
    )
    ends = armature.heads if has_length or armature.tails is None else armature.tails
    return rot.unit(ends[last] - armature.heads[ankle])


def _place_trunk(armature: Armature, bones: Ints) -> None:
    """Fill in the pelvis, spine, clavicles, neck and head from the limbs."""
    heads, hips, shoulders = armature.heads, bones[HIPS], bones[SHOULDERS]
    bones[Joint.PELVIS] = armature.common_ancestor(*hips)
    chest = armature.common_ancestor(*shoulders)
    spine = [
        bone for bone in np.flatnonzero(armature.below[:, chest]) if not armature.below[bone, hips].any()
    ]
    if chest >= 0 and spine:
        bones[Joint.UPPER_CHEST] = chest
        if len(spine) > 1:
            bones[Joint.SPINE] = spine[0]
        if len(spine) > 2:
            middle = heads[[spine[0], chest]].mean(0)
            bones[Joint.CHEST] = spine[1 + rot.norm(heads[spine[1:-1]] - middle).argmin()]
    for joint, shoulder in zip(CLAVICLES, shoulders, strict=True):
        collar = np.flatnonzero(armature.below[:, shoulder] & ~armature.below[:, shoulders].all(1))[:-1]
        if len(collar):
            # The last bone that starts well inside the shoulder; any before it only place it.
            spans = rot.norm(heads[collar] - heads[shoulder])
            bones[joint] = collar[spans >= 0.4 * spans.max()][-1]
    if (neck := neck_branch(armature, hips, shoulders)) >= 0:
        bones[Joint.HEAD] = head = _head(
            armature, neck, rot.unit(heads[shoulders].mean(0) - heads[hips].mean(0))
        )
        bones[Joint.NECK] = neck if head != neck else -1


def _head(armature: Armature, neck: int, up: Floats) -> int:
    """The bone that carries the skull: by name, else by its skin, else where the neck ends."""
    branch = np.flatnonzero(armature.below[neck])
    if named := [int(bone) for bone in branch if role_of(armature.names[bone]) == "head"]:
        return named[0]
    chain = [neck]
    while len(children := armature.children(chain[-1])) == 1:
        step = armature.heads[children[0]] - armature.heads[chain[-1]]
        if step @ up < 0.3 * rot.norm(step):
            break
        chain += children
    if armature.skin is not None and armature.skinned[chain].any():
        return max(chain, key=lambda bone: _bulk(armature, bone, up))
    steps = rot.norm(np.diff(armature.heads[chain], axis=0))
    is_marker = len(chain) > 2 and not children and steps[-1] > 1.3 * steps[-2]
    return chain[-2] if is_marker or (len(steps) and steps[-1] <= 1e-3 * steps.max()) else chain[-1]


def _bulk(armature: Armature, bone: int, up: Floats) -> float:
    """Grows with the volume between a joint and the top of its own skin."""
    assert armature.skin is not None
    points = armature.skin.points[armature.skin.bones[:, 0] == bone] - armature.heads[bone]
    return float((points @ up).max() * rot.cross(points, up).var(0).sum()) if len(points) else 0.0


def _ball(armature: Armature, knee: int, ankle: int) -> int:
    """The bone that bends the toes; -1 if there is none."""
    heads = armature.heads
    near = 0.15 * rot.norm(heads[ankle] - heads[knee])
    toes = [
        bone
        for bone in armature.main_chain(ankle)[1:]
        if rot.norm(heads[bone] - heads[ankle]) > near
        and armature.skinned[armature.below[bone]].any()
        and role_of(armature.names[bone]) != "marker"
    ]
    return next((bone for bone in toes if role_of(armature.names[bone]) == "ball"), toes[0] if toes else -1)


def _refuse_quadruped(armature: Armature, bones: Ints) -> None:
    leg, arm = armature.heads[bones[LEGS]].mean(0), armature.heads[bones[ARMS]].mean(0)
    trunk, hind, fore = rot.unit(np.array([arm[0] - leg[0], leg[2] - leg[0], arm[2] - arm[0]]))
    if abs(hind @ trunk) < 0.5 and abs(fore @ trunk) < 0.5 and hind @ fore > 0.8:
        raise MotionFusionError(
            f"{armature.name} is no humanoid: it stands on four legs. Use a two-legged rig."
        )


def _check(armature: Armature, bones: Ints) -> None:
    """Refuse corrections that no body could have."""
    advice = "Correct it under Bone Mapping."
    for joint in LIMBS[bones[LIMBS] < 0]:
        raise MotionFusionError(f"{armature.name}: the {_label(joint)} needs a bone. {advice}")
    for a, b in combinations(np.flatnonzero(bones >= 0), 2):
        if bones[a] == bones[b]:
            name = armature.names[bones[a]]
            raise MotionFusionError(
                f"{armature.name}: {name!r} is both {_label(a)} and {_label(b)}. {advice}"
            )
        if PARENTS[b] == a != Joint.PELVIS and not armature.below[bones[a], bones[b]]:
            raise MotionFusionError(
                f"{armature.name}: the {_label(b)}, {armature.names[bones[b]]!r}, does not hang from "
                f"the {_label(a)}, {armature.names[bones[a]]!r}. {advice}"
            )


def _label(joint: int) -> str:
    return NAMES[joint].replace("_", " ")


def _nearest(name: str, known: tuple[str, ...]) -> str:
    return f"The nearest name is {get_close_matches(name, known, 1, 0)[0]!r}." if known else ""
