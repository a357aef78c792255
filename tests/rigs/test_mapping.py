"""Finding a humanoid's joints and measuring it, on plain data."""

from dataclasses import replace

import numpy as np
import pytest
from rigs.figures import (
    ANKLE,
    FEET_ON_ROOT,
    HEEL,
    HEIGHT,
    JOINT_BONES,
    LEFT,
    RIGHT,
    ROWS,
    TIP,
    figure,
    humanoid_of,
    mapped_names,
    nameless,
    posed,
    split,
    transformed,
    without,
)

from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.retargeting.mapping.name_hints import role_of, side_of
from motion_fusion_addon.core.skeleton.joints import ELBOWS, MIRRORED, WRISTS, Joint


def found_without_names(armature):
    """The original names of the bones that are mapped once all names are hidden."""
    hidden = nameless(armature)
    original = dict(zip((*hidden.names, ""), (*armature.names, ""), strict=True))
    return [original[name] for name in mapped_names(hidden)]


def chain(stem, parent, start, step, count=3):
    for part in range(count):
        head, tail = (np.add(start, np.multiply(step, at)) for at in (part, part + 1))
        yield f"{stem}{part}", f"{stem}{part - 1}" if part else parent, head, tail, 0.02


def both(stem, parent, start, step, count=3):
    flip = (-1, 1, 1)
    mirrored = chain(f"{stem}R", parent, np.multiply(start, flip), np.multiply(step, flip), count)
    return [*chain(f"{stem}L", parent, start, step, count), *mirrored]


EXTRAS = {
    "nothing": [],
    "twin tails of hair": both("hair", "Head", (0.08, 0.05, 1.75), (0.03, 0.02, -0.2), 5),
    "a long skirt": both("skirt", "Hips", (0.15, 0, 0.98), (0.03, 0, -0.2), 4),
    "a tail": list(chain("tail", "Hips", (0, 0.1, 0.95), (0, 0.2, -0.1), 5)),
    "a cape": both("cape", "Spine2", (0.12, 0.12, 1.45), (0.02, 0.02, -0.25), 5),
    "a sword": list(chain("sword", "RightHand", (-0.8, 0, 1.43), (0, -0.4, 0), 2)),
    "Unreal's IK bones": [
        ("ik_root", None, (0, 0, 0), (0, 0.1, 0), 0),
        *((f"ik_{row[0]}", "ik_root", *row[2:4], 0) for row in ROWS if row[0].endswith(("Foot", "Hand"))),
    ],
    "twist bones beside the limbs": [
        (f"{name}_twist", name, np.add(head, tail) / 2, tail, size)
        for name, _, head, tail, size in ROWS
        if name.endswith(("Arm", "Leg"))
    ],
    "wings": both("wing", "Spine2", (0.06, 0.12, 1.4), (0.3, 0.15, 0.1), 4),
    "a face": both("brow", "Head", (0.02, -0.08, 1.72), (0.015, 0.005, 0)),
}


@pytest.mark.parametrize("skinned", [True, False])
@pytest.mark.parametrize("extra", EXTRAS)
def test_joints_are_found_with_no_names_among_other_bones(extra, skinned):
    armature = figure([*ROWS, *EXTRAS[extra]])
    assert found_without_names(armature if skinned else replace(armature, skin=None)) == JOINT_BONES


def test_twist_bones_inside_the_limbs_are_passed_over():
    assert found_without_names(figure(list(split(ROWS, "Arm", "Leg")))) == JOINT_BONES


def test_a_long_spine_keeps_its_ends():
    spine = found_without_names(figure(list(split(ROWS, "Spine", "Spine1", "Spine2"))))[1:4]
    assert spine == ["Spine", "Spine1_b", "Spine2_b"]


@pytest.mark.parametrize("missing", ["Neck", "ToeBase", "Shoulder", "Spine1"])
def test_a_missing_bone_leaves_its_joint_empty(missing):
    expected = ["" if name.endswith(missing) else name for name in JOINT_BONES]
    assert found_without_names(without(figure(), missing)) == expected


def test_feet_that_hang_from_the_root_are_joined_to_the_legs():
    assert found_without_names(figure(FEET_ON_ROOT)) == JOINT_BONES


def test_geometry_overrules_names_of_the_wrong_side_and_says_so():
    mapping = humanoid_of(transformed(figure(), np.diag([-1.0, 1, 1, 1]))).mapping
    assert mapping.name_of(Joint.LEFT_KNEE) == "RightLeg"
    assert "other side" in mapping.doubts[Joint.LEFT_HIP]


def test_an_ordinary_rig_raises_no_doubt():
    assert humanoid_of(figure()).mapping.doubts == humanoid_of(nameless(figure())).mapping.doubts == {}


def test_a_second_pair_of_arms_is_a_doubt_that_one_correction_settles():
    lower = [
        (f"{name}X", "Spine2" if parent == "Spine2" else f"{parent}X", *np.subtract(ends, (0, 0, 0.1)), size)
        for name, parent, *ends, size in (*LEFT, *RIGHT)
        if not any(part in name for part in ("Leg", "Foot", "Toe"))
    ]
    armature = figure([*ROWS, *lower])
    assert Joint.LEFT_ELBOW in humanoid_of(armature).mapping.doubts
    corrected = humanoid_of(armature, {"left_wrist": "LeftHandX", "right_wrist": "RightHandX"}).mapping
    assert [corrected.name_of(elbow) for elbow in ELBOWS] == ["LeftForeArmX", "RightForeArmX"]
    assert not corrected.doubts


def test_correcting_one_side_turns_the_rig_round():
    assert mapped_names(figure(), {"left_hip": "RightUpLeg"}) == [JOINT_BONES[joint] for joint in MIRRORED]


def test_a_correction_can_drop_a_joint():
    assert not humanoid_of(figure(), {"left_ball": "", "right_ball": ""}).body.has_toes


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ({"left_nee": "LeftLeg"}, "nearest name is 'left_knee'"),
        ({"left_knee": "LeftLegg"}, "nearest name is 'LeftLeg'"),
        ({"left_knee": ""}, "left knee needs a bone"),
        ({"left_ball": "Head"}, "does not hang from the left ankle"),
        ({"neck": "Head", "head": "Head"}, "both neck and head"),
    ],
)
def test_an_impossible_correction_is_explained(corrections, message):
    with pytest.raises(MotionFusionError, match=message):
        humanoid_of(figure(), corrections)


def on_all_fours():
    armature = figure()
    for side, sign in (("Left", 1), ("Right", -1)):
        armature = posed(posed(armature, f"{side}Arm", (0, 0, -90 * sign)), f"{side}UpLeg", (-90, 0, 0))
    return posed(armature, "Hips", (90, 0, 0))


BODY = ("body", None, (0, 0, 0.3), (0, 0.2, 0.3), 0.1)
NO_HUMANOIDS = {
    "one bone": figure([BODY]),
    "a rope": figure(list(chain("rope", None, (0, 0, 0), (0, 0, 0.2), 30))),
    "a hand": figure(
        [
            BODY,
            *(
                row
                for row in LEFT
                if "LeftHand" in row[0]
                for row in [(row[0], row[1].replace("LeftForeArm", "body"), *row[2:])]
            ),
        ]
    ),
    "a spider": figure(
        [
            BODY,
            *(
                row
                for n in range(4)
                for row in both(f"leg{n}", "body", (0.1, 0.1 * n, 0.3), (0.2, 0.05 * n, -0.1))
            ),
        ]
    ),
    "legs alone": without(figure(), *(row[0] for row in ROWS if "Arm" in row[0] or "Hand" in row[0])),
    "a dog": on_all_fours(),
}


@pytest.mark.parametrize("thing", NO_HUMANOIDS)
def test_what_is_no_humanoid_is_refused(thing):
    with pytest.raises(MotionFusionError, match="Figure is no humanoid"):
        humanoid_of(NO_HUMANOIDS[thing])


RESTS = {
    "T": [],
    "A": [("LeftArm", (0, 45, 0)), ("RightArm", (0, -45, 0))],
    "arms down and bent": [("LeftForeArm", (0, 0, -40)), ("LeftArm", (0, 85, 0)), ("RightArm", (0, -85, 0))],
    "palms forward": [("LeftHand", (-90, 0, 0)), ("RightHand", (-90, 0, 0))],
    "feet apart and turned out": [("LeftUpLeg", (0, -15, 20)), ("RightUpLeg", (0, 15, -20))],
    "toes pointed": [("LeftFoot", (35, 0, 0)), ("RightFoot", (35, 0, 0))],
    "leaning": [("Hips", (25, 20, 70))],
    "lying": [("Hips", (-90, 0, 0))],
}


@pytest.mark.parametrize("rest", RESTS)
def test_the_body_is_measured_to_a_millimetre_in_any_rest_pose(rest):
    armature = nameless(figure())
    for name, turn in RESTS[rest]:
        armature = posed(armature, armature.names[figure().names.index(name)], turn)
    body = humanoid_of(armature).body
    assert (body.height, body.hip_height, body.foot_width) == pytest.approx((HEIGHT, 0.94, 0.09), abs=1e-3)
    for side, sign in enumerate((1, -1)):
        sole = [body.heel[side], body.ball[side], body.tip[side]]
        np.testing.assert_allclose(sole, [(x, 0, -ANKLE) for x in (HEEL, 0.14, TIP)], atol=1e-3)
        assert body.palm[side, 1] == pytest.approx(-sign * 0.015, abs=3e-3)


def test_skin_samples_reach_the_floor_and_the_top_of_the_head():
    body = humanoid_of(figure()).body
    heights = (body.rest[body.skin_joints] + body.skin)[:, 2]
    assert (heights.min(), heights.max()) == pytest.approx((0, HEIGHT), abs=1e-6)


def test_a_bare_skeleton_gets_a_human_shape():
    body = humanoid_of(replace(figure(), skin=None)).body
    assert body.height == pytest.approx(HEIGHT, abs=0.04)
    np.testing.assert_allclose([body.heel[0], body.tip[0]], [(HEEL, 0, -ANKLE), (TIP, 0, -ANKLE)], atol=0.01)


def test_fingers_curl_towards_the_palm_and_further_in_a_grip():
    humanoid = humanoid_of(nameless(figure()))
    names = dict(zip(nameless(figure()).names, figure().names, strict=True))
    turns = {names[humanoid.armature.names[bone]]: poses for bone, poses in humanoid.fingers.items()}
    for side, outward in (("Left", rot.X), ("Right", -rot.X)):
        flat, relaxed, closed = -rot.rotate(turns[f"{side}HandMiddle2"], outward)[:, 2]
        assert 0 <= flat < 0.1 and 0.3 < relaxed < closed - 0.15
    assert len(turns) == 30 and set(humanoid.owners[list(humanoid.fingers)]) == set(WRISTS)


@pytest.mark.parametrize(
    ("name", "role", "side"),
    [
        ("mixamorig:LeftForeArm", "elbow", 1),
        ("lShldrBend", "shoulder", 1),
        ("rForearmTwist", "twist", -1),
        ("J_Bip_R_LowerLeg", "knee", -1),
        ("calf_l", "knee", 1),
        ("DEF-thigh.R", "hip", -1),
        ("LeftHandThumb1", "thumb", 1),
        ("HeadTop_End", "marker", 0),
        ("Left leg", "", 1),
    ],
)
def test_names_of_the_common_kinds_give_hints(name, role, side):
    assert (role_of(name), side_of(name)) == (role, side)
