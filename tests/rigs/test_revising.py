"""A fused action that is given other keys in place ends up as a new one would."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from rigs.figures import wander
from rigs.staging import build, key

from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.rigs.keying.actions import fcurves_of
from motion_fusion_addon.blender.rigs.keying.ownership import MARK, is_edited
from motion_fusion_addon.blender.scene.updates import note_untouched
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.edits import cut
from motion_fusion_addon.core.skeleton.joints import Joint


def stored(obj):
    """All that decides how its curves play."""
    return [
        (
            curve.data_path,
            curve.array_index,
            [
                (*key.co, *key.handle_left, *key.handle_right, key.handle_left_type, key.interpolation)
                for key in curve.keyframe_points
            ],
        )
        for curve in fcurves_of(rigs.fused_action(obj))
    ]


def nodding(motion):
    rotations = motion.rotations.copy()
    rotations[10:20, Joint.HEAD] = rot.multiply(rotations[10:20, Joint.HEAD], rot.about(rot.Y, 0.2))
    return replace(motion, rotations=rotations)


CHANGES = {
    "a nod": lambda whole: nodding(cut(whole, slice(40))),
    "longer": lambda whole: whole,
    "shorter": lambda whole: cut(whole, slice(37)),
    "another": lambda whole: wander(whole.body, 30, 1),
}


def keyed(tolerance=0.0, is_watched=True):
    """A rig that plays 40 frames of a motion of 43, and that motion."""
    obj = build()
    whole = wander(rigs.read_rig(obj).body, 43)
    key(obj, cut(whole, slice(40)), tolerance=tolerance)
    if is_watched:
        note_untouched([rigs.fused_action(obj)])
    return obj, whole


@pytest.mark.parametrize(("tolerance", "is_watched"), [(0, True), (0, False), (0.01, True)])
@pytest.mark.parametrize("change", CHANGES)
def test_a_revised_action_equals_a_new_one(scene, change, tolerance, is_watched):
    obj, whole = keyed(tolerance, is_watched)
    action, motion = rigs.fused_action(obj), CHANGES[change](whole)
    key(obj, motion, tolerance=tolerance)
    assert rigs.fused_action(obj) == action and not is_edited(action)
    assert tuple(action.frame_range) == (1, len(motion))
    revised = stored(obj)
    rigs.clear_keys(obj)
    key(obj, motion, tolerance=tolerance)
    assert revised == stored(obj)


@pytest.mark.parametrize("change", CHANGES)
def test_a_failure_takes_a_revision_back(scene, change):
    obj, whole = keyed()
    before, mark = stored(obj), rigs.fused_action(obj)[MARK].to_dict()
    good = rigs.prepare_keys(rigs.read_rig(obj), CHANGES[change](whole), 1)
    other = rigs.prepare_keys(rigs.read_rig(build(name="Bo")), whole, 1)
    with pytest.raises(RuntimeError):
        rigs.write_keys([good, replace(other, channels=2 * other.channels)])
    assert stored(obj) == before and rigs.fused_action(obj)[MARK].to_dict() == mark


def test_an_action_that_another_object_plays_is_left_to_it(scene):
    obj, whole = keyed()
    action, before = rigs.fused_action(obj), stored(obj)
    bpy.data.objects.new("Borrower", None).animation_data_create().action = action
    key(obj, nodding(whole))
    assert rigs.fused_action(obj) != action and not is_edited(action) and stored(obj) != before


@pytest.mark.parametrize("bone", ["Head", "Hips"])
def test_an_edit_that_was_not_reported_is_never_lost(scene, bone):
    obj, whole = keyed()
    action = rigs.fused_action(obj)
    curve = next(each for each in fcurves_of(action) if f'"{bone}"].rot' in each.data_path)
    curve.keyframe_points.foreach_set("co", np.column_stack([np.arange(1, 41), np.ones(40)]).ravel())
    for change in ("a nod", "another"):
        key(obj, CHANGES[change](whole))
    assert rigs.take_names([obj]) == ["Edited 1"] and curve.evaluate(15) == pytest.approx(1, abs=0.1)
