"""Give the bones of a figure their joints: which limbs are the left ones, and the trunk, head and toes."""

import numpy as np

from ...math import rotations as rot
from ...math.arrays import Floats, Ints
from ...skeleton.joints import ANKLES, CLAVICLES, ELBOWS, HIPS, KNEES, NAMES, SHOULDERS, WRISTS, Joint
from ..armature import FAINT_WEIGHT, Armature
from .hocks import past_hocks
from .limb_search import LimbCandidate, neck_branch
from .name_hints import role_of, side_of

LEGS = np.column_stack([HIPS, KNEES, ANKLES])
ARMS = np.column_stack([SHOULDERS, ELBOWS, WRISTS])
LIMBS = np.concatenate([LEGS, ARMS])
CLOSE_CALL = 0.75  # a rival figure within this cost makes the bones that differ doubtful
NAME_VOTE, ELBOW_VOTE = 0.3, 0.3  # on which side is the left, where a foot that points ahead has about 1
FAINT_VOTE = 0.1  # a smaller total leaves the sides in doubt
SHORTEST_SHOE = 0.03  # of the shin's length: a shoe that juts out less shows no direction
SHORTEST_CLAVICLE = 0.4  # of the longest span from a bone of the collar to the shoulder
NECK_RISE = 0.3  # the sine of the least slope at which a bone continues the neck
MARKER_STEP = 1.3  # of the step before it: a last bone this far on marks the top of the head
NO_STEP = 1e-3  # of the neck's longest step: a last bone this near lies on the one before
NEAREST_BALL = 0.15  # of the shin's length, from the ankle


def place_limbs(
    armature: Armature, figures: list[LimbCandidate], given: dict[int, int], bones: Ints
) -> dict[Joint, str]:
    """Fill in the legs and arms, left first, and return the doubts about them."""
    best = figures[0]
    legs, arms = best.legs.bones, best.arms.bones
    if not given.keys() & set(LEGS.flat):
        up = rot.unit(armature.heads[arms[:, 0]].mean(0) - armature.heads[legs[:, 0]].mean(0))
        legs = past_hocks(armature, legs, up)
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
    vote = by_user or by_shape + NAME_VOTE * by_name
    bones[LEGS], bones[ARMS] = (legs, arms) if vote >= 0 else (legs[::-1], arms[::-1])

    doubts = {}
    for joint in LIMBS.flat:
        role = "" if armature.is_stand_in[bones[joint]] else role_of(armature.names[bones[joint]])
        if role and not NAMES[joint].endswith(role):
            doubts[Joint(joint)] = "Its name suggests another part of the body"
    for rival in (figure for figure in figures[1:] if figure.cost < best.cost + CLOSE_CALL):
        for joint in LIMBS[~np.isin(bones[LIMBS], [rival.legs.bones, rival.arms.bones])]:
            doubts[Joint(joint)] = "Another chain of bones fits almost as well"
    if not by_user and (abs(vote) < FAINT_VOTE or vote * by_name < 0):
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
    return float(((rot.cross(feet, shins) + rot.cross(thighs, shins)) @ left + ELBOW_VOTE * elbows).mean())


def foot_direction(armature: Armature, ankle: int) -> Floats:
    """From an ankle towards the toes, by the best evidence at hand; zero if there is none."""
    skin, last = armature.skin_below(ankle), armature.main_chain(ankle)[-1]
    if len(skin) and armature.is_stand_in[ankle]:
        shin = armature.heads[ankle] - armature.heads[armature.parents[ankle]]
        ahead = (skin.min(0) + skin.max(0)) / 2 - armature.heads[ankle]
        ahead -= shin * (ahead @ shin) / (shin @ shin)
        return rot.unit(ahead) * (rot.norm(ahead) > SHORTEST_SHOE * rot.norm(shin))
    if len(skin):
        return rot.unit(skin[rot.norm(skin - armature.heads[ankle]).argmax()] - armature.heads[ankle])
    has_length = (
        last != ankle and rot.norm(armature.heads[last] - armature.heads[ankle]) > armature.reach[last]
    )
    ends = armature.heads if has_length or armature.tails is None else armature.tails
    return rot.unit(ends[last] - armature.heads[ankle])


def is_underfoot(armature: Armature, bone: int, bones: Ints) -> bool:
    """Whether all the skin that a bone moves, if it moves any, lies below the knees, as a base does."""
    if (skin := armature.skin) is None or not armature.skinned[bone]:
        return True
    points = skin.points[((skin.bones == bone) & (skin.weights > FAINT_WEIGHT)).any(1) & ~skin.is_prop]
    hips, knees = armature.heads[bones[LEGS[:, :2]]].mean(0)
    return bool(((points - knees) @ (hips - knees) < 0).all())


def place_trunk(armature: Armature, bones: Ints) -> None:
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
            bones[joint] = collar[spans >= SHORTEST_CLAVICLE * spans.max()][-1]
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
        if step @ up < NECK_RISE * rot.norm(step):
            break
        chain += children
    if armature.skin is not None and armature.skinned[chain].any():
        return max(chain, key=lambda bone: _bulk(armature, bone, up))
    steps = rot.norm(np.diff(armature.heads[chain], axis=0))
    is_marker = len(chain) > 2 and not children and steps[-1] > MARKER_STEP * steps[-2]
    return chain[-2] if is_marker or (len(steps) and steps[-1] <= NO_STEP * steps.max()) else chain[-1]


def _bulk(armature: Armature, bone: int, up: Floats) -> float:
    """A rough volume of the skin above a joint, by which the skull is told from the neck."""
    assert armature.skin is not None
    points = armature.skin.points[armature.skin.bones[:, 0] == bone] - armature.heads[bone]
    return float((points @ up).max() * rot.cross(points, up).var(0).sum()) if len(points) else 0.0


def ball_of(armature: Armature, knee: int, ankle: int) -> int:
    """The bone that bends the toes; -1 if there is none."""
    heads = armature.heads
    near = NEAREST_BALL * rot.norm(heads[ankle] - heads[knee])
    toes = [
        bone
        for bone in armature.main_chain(ankle)[1:]
        if rot.norm(heads[bone] - heads[ankle]) > near
        and armature.skinned[armature.below[bone]].any()
        and role_of(armature.names[bone]) != "marker"
    ]
    return next((bone for bone in toes if role_of(armature.names[bone]) == "ball"), toes[0] if toes else -1)
