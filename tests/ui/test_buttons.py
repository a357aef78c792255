"""Every button runs with no window, and changes the shot as its tooltip says."""

import bpy
import numpy as np
import pytest
import yard
from baked import keys_of, path_of, state_of_file

from motion_fusion_addon import api, ui
from motion_fusion_addon.blender.mannequin import add_mannequin
from motion_fusion_addon.blender.rigs import has_keys, has_polish_layer
from motion_fusion_addon.ui.common import selection
from motion_fusion_addon.ui.common.base import Button

ops = bpy.ops.motion_fusion


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def cast_names(scene):
    return [member.armature.name for member in scene.motion_fusion.cast]


def test_selected_armatures_and_skins_become_the_cast_once(scene):
    ada, bo = add_mannequin("Ada", 1.7), add_mannequin("Bo", 1.8)
    select(bo.children[0], ada, scene.objects["Floor"])
    ops.add_character()
    assert cast_names(scene) == ["Ada", "Bo"]
    assert not ops.add_character.poll()


def test_every_button_has_a_tooltip_and_a_disabled_one_says_why():
    buttons = [
        cls for module in ui._modules() for cls in getattr(module, "CLASSES", ()) if issubclass(cls, Button)
    ]
    operators = [getattr(ops, cls.bl_idname.partition(".")[2]) for cls in buttons]
    assert all(operator.get_rna_type().description for operator in operators)
    disabled = [operator for operator in operators if not operator.poll()]
    assert ops.fuse.idname() in [operator.idname() for operator in disabled]
    for operator in disabled:
        with pytest.raises(RuntimeError) as refusal:
            operator()
        assert "context is incorrect" not in str(refusal.value)


@pytest.mark.parametrize("noun", ["waypoint", "pin", "look", "meeting", "resource", "preference"])
def test_removing_an_item_takes_its_marker_with_it(scene, ada, noun):
    api.add_character("Bo", start=(0, 2, 0))
    before = set(bpy.data.objects)
    add, remove = getattr(ops, f"add_{noun}"), getattr(ops, f"remove_{noun}")
    for operator in (add, add, remove, remove):
        assert operator() == {"FINISHED"}
    assert set(bpy.data.objects) == before
    assert not remove.poll()


def test_waypoints_change_places(scene, ada):
    member = scene.motion_fusion.cast[0]
    first, second = (api.add_waypoint(ada, at=(0, y, 0)).marker for y in (1, 2))
    ops.move_waypoint(by=-1)
    ops.move_waypoint(by=-1)
    assert ([waypoint.marker for waypoint in member.waypoints], member.active_waypoint) == (
        [second, first],
        0,
    )


def test_a_meeting_is_between_the_two_selected(scene, ada):
    bo, cy = (api.add_character(name, start=(0, y, 0)).armature for name, y in (("Bo", 1), ("Cy", 3)))
    select(bo, cy)
    ops.add_meeting()
    meeting = scene.motion_fusion.meetings[0]
    assert (meeting.first, meeting.second, bpy.context.active_object) == (bo, cy, meeting.marker)


def test_a_new_route_curve_replaces_the_last(scene, ada):
    ops.draw_route()
    ops.draw_route()
    assert [obj for obj in scene.objects if obj.type == "CURVE"] == [scene.motion_fusion.cast[0].curve]


def test_a_characters_own_tree_starts_as_a_copy_of_the_scenes(scene, ada):
    ops.edit_tree()
    scene.motion_fusion.tree.nodes["Run"].cost = 7
    ops.edit_tree(own=True)
    own = scene.motion_fusion.cast[0].tree
    assert own != scene.motion_fusion.tree
    assert own.nodes["Run"].cost == 7


def test_a_shut_door_is_named_and_one_button_ignores_it_even_after_renaming(scene, ada):
    yard.add_wall()
    door, before = yard.add_door(), state_of_file()
    with pytest.raises(RuntimeError, match="Door"):
        ops.fuse()
    assert state_of_file() == before
    door.name = "Gate"
    ops.ignore_blocker()
    assert not ops.ignore_blocker.poll()
    ops.fuse()
    assert has_keys(ada)


def test_a_click_on_a_problem_selects_the_character_and_goes_to_the_frame(scene, ada):
    api.add_pin(ada, target=(0, 0, 4), frames=(20, 30))
    api.add_character("Bo", start=(0, 3, 0), goal=(1, 3, 0))
    ops.fuse()
    ops.show_problem(index=0)
    assert (bpy.context.active_object, scene.motion_fusion.active_character) == (ada, 0)
    assert 20 <= scene.frame_current <= 30


def test_takes_polish_and_clear(scene, ada):
    ops.fuse()
    first = keys_of("Ada")
    ops.keep_take(name="Straight")
    scene.motion_fusion.cast[0].goal.location.y = 1
    ops.fuse()
    assert keys_of("Ada") != first
    ops.use_take(name="Straight")
    assert keys_of("Ada") == first
    ops.remove_take(name="Straight")
    ops.add_polish_layer()
    assert has_polish_layer(ada)
    ops.clear()
    assert not has_keys(ada)


def test_a_shot_is_saved_and_loaded_and_a_bad_one_is_a_message(scene, ada, tmp_path):
    ops.save_shot(filepath=str(tmp_path / "shot.toml"))
    bpy.data.batch_remove(list(bpy.data.objects))
    ops.load_shot(filepath=str(tmp_path / "shot.toml"))
    assert cast_names(bpy.context.scene) == ["Ada"]
    with pytest.raises(RuntimeError, match=r"^Error: [^\n]*gone\.toml"):
        ops.load_shot(filepath=str(tmp_path / "gone.toml"))


def test_a_deleted_character_disables_its_buttons_and_can_be_removed(scene, ada):
    bpy.data.objects.remove(ada)
    assert not any(operator.poll() for operator in (ops.fuse, ops.add_waypoint, ops.add_polish_layer))
    ops.remove_character()
    assert not scene.motion_fusion.cast


def test_the_list_and_the_viewport_follow_each_other(scene, ada):
    bo = api.add_character("Bo", start=(0, 2, 0)).armature
    goal = scene.motion_fusion.cast[0].goal
    select(goal)
    selection.follow_viewport()
    selection.follow_list()
    assert (scene.motion_fusion.active_character, bpy.context.active_object) == (0, goal)
    scene.motion_fusion.active_character = 1
    selection.follow_list()
    assert bpy.context.selected_objects == [bo]


def test_disabling_leaves_no_handler_and_enabling_again_keeps_the_shot(scene, ada):
    def ours():
        lists = [value for value in bpy.app.handlers if isinstance(value, list)]
        return [handler for handlers in lists for handler in handlers if ".ui." in handler.__module__]

    count = len(ours())
    ui.unregister()
    left = ours(), [name for name in dir(bpy.types) if name.startswith(("MOTIONFUSION_", "MOTION_FUSION_"))]
    ui.register()
    assert left == ([], [])
    assert len(ours()) == count > 0
    assert ops.fuse.poll()


def test_mannequins_added_at_one_place_stand_apart_and_fuse(scene):
    for _ in range(3):
        ops.add_mannequin()
    assert cast_names(scene) == ["Ada", "Bo", "Cy"]
    ops.fuse()
    assert not scene.motion_fusion.problems


def test_markers_follow_a_new_name_unless_they_have_their_own(scene, ada):
    meeting = api.add_meeting(api.add_character("Adam", start=(0, 2, 0)), ada).marker
    member, waypoint = scene.motion_fusion.cast[0], api.add_waypoint(ada).marker
    ada.name, waypoint.name = "Old Ada", "Kitchen"
    for _ in range(2):
        selection.follow_names()
    names = [marker.name for marker in (member.start, member.goal, meeting, waypoint)]
    assert names == ["Old Ada start", "Old Ada goal", "Adam meets Old Ada", "Kitchen"]


def test_placing_a_marker_selects_it_or_says_why_not(scene, ada):
    ops.place_marker(name="Ada goal")
    assert bpy.context.selected_objects == [scene.motion_fusion.cast[0].goal]
    scene.motion_fusion.cast[0].start.hide_set(True)
    with pytest.raises(RuntimeError, match="unhide"):
        ops.place_marker(name="Ada start")


def test_a_pin_a_look_and_a_wait_from_the_sidebar_are_baked(scene, ada):
    member = scene.motion_fusion.cast[0]
    for add in (ops.add_waypoint, ops.add_pin, ops.add_look):
        add()
    pin, look, stop = member.pins[0], member.looks[0], member.waypoints[0]
    stop.time, stop.wait = 3, 3
    pin.target.location, look.target.location = (0.4, -0.25, 1.15), (1, 3, 1.6)
    for aim in (pin, look):
        aim.frame_start, aim.frame_end = 120, 150
    ops.fuse()
    assert not scene.motion_fusion.problems
    hips, hand = path_of("Ada", "hips", "hand.R")[119:150].swapaxes(0, 1)
    assert abs(hips[:, :2]).max() < 0.15
    assert np.ptp(hand, axis=0).max() < 0.01
    assert np.linalg.norm(hand[0] - pin.target.location) < 0.12
    scene.frame_set(135)
    head = ada.pose.bones["head"]
    turn = (head.matrix @ head.bone.matrix_local.inverted()).to_quaternion()
    assert abs(turn.to_euler().z) > 0.9


def test_a_resource_is_reserved_for_the_active_character(scene, ada):
    ops.add_resource()
    ops.add_user()
    assert [user.armature for user in scene.motion_fusion.resources[0].only] == [ada]
    ops.remove_user()
    assert not scene.motion_fusion.resources[0].only
