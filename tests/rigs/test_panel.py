"""What the Bone Mapping panel shows, and its buttons."""

import bpy
import numpy as np
import pytest
from rigs.figures import figure, transformed, without
from rigs.staging import build

from motion_fusion_addon.ui.mapping import NO_BONE, describe

pytestmark = pytest.mark.usefixtures("interface")


def test_a_doubt_is_shown_until_a_correction_settles_it():
    obj = bpy.context.view_layer.objects.active = build(transformed(figure(), np.diag([-1.0, 1, 1, 1])))
    assert describe(obj).bones["left_knee"] == "RightLeg" and "left_hip" in describe(obj).doubts
    bpy.ops.motion_fusion.map_bone(joint="left_hip", bone="RightUpLeg")
    bpy.ops.motion_fusion.map_bone(joint="neck", bone=NO_BONE)
    assert not describe(obj).doubts and describe(obj).bones["neck"] == ""
    bpy.ops.motion_fusion.reset_mapping()
    assert describe(obj).bones["neck"] == "Neck"


def test_a_rig_that_is_refused_shows_why():
    shown = describe(build(without(figure(), "Arm", "Hand", "1", "2", "3")))
    assert shown.is_refused and "no humanoid" in shown.summary
