"""Whatever else the animator does to the file leaves nothing stale behind."""

import bpy
import pytest
from baked import keys_of, path_of, state_of_file

import motion_fusion_addon
from motion_fusion_addon import api
from motion_fusion_addon.blender import registry
from motion_fusion_addon.blender.memory import last_take
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.blender.shots.reading import read_shot


def select(*names):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj.name in names)


def end_of(name):
    return path_of(name, "hips")[-1, 0, :2]


def test_another_scene_is_fused_without_being_shown(scene, ada):
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    api.fuse(scene=scene)
    bpy.context.window.scene = scene
    assert path_of("Ada", "hips")[-1, 0, 0] == pytest.approx(1.5, abs=0.1)


def test_a_fuse_is_one_undo_step_and_its_take_goes_with_it(scene, ada):
    bpy.ops.ed.undo_push(message="Blocked")
    api.fuse()
    bpy.ops.ed.undo_push(message="Fuse")
    first = state_of_file()
    ada.goal.location.y = 1
    api.fuse()
    bpy.ops.ed.undo_push(message="Fuse")
    second = keys_of("Ada")
    assert last_take(scene) is not None

    bpy.ops.ed.undo()
    assert state_of_file() == first
    assert last_take(bpy.context.scene) is None
    bpy.data.objects["Ada goal"].location.y = 1
    api.fuse()
    assert keys_of("Ada") == second


def test_renamed_and_deleted_objects_leave_nothing_stale(scene, ada):
    bo = api.add_character("Bo", start=(0, 3, 0))
    api.add_meeting("Ada", "Bo")
    bpy.data.objects.remove(api.add_waypoint("Ada", at=(0, -4, 0)).marker)
    scene.collection.objects.unlink(bo.armature)
    bpy.data.objects["Ada"].name = 'Zoë "Z"'
    result = api.fuse()
    assert list(result.report["characters"]) == ['Zoë "Z"']
    assert result.problems == ("Meeting 1 was left out: it needs two of the cast and a marker.",)
    assert result.report["characters"]['Zoë "Z"']["distance_m"] < 3


def test_settings_of_a_later_format_are_refused(scene, ada):
    scene.motion_fusion.format += 1
    with pytest.raises(api.MotionFusionError, match="update Motion Fusion"):
        api.fuse()


def test_a_scene_in_other_units_is_fused_without_being_shown(scene, ada):
    api.fuse()
    keys = path_of("Ada", "foot.L")
    api.clear()
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    bpy.context.scene.unit_settings.scale_length = 0.01
    api.fuse(scene=scene)
    bpy.context.window.scene = scene
    assert path_of("Ada", "foot.L") == pytest.approx(keys, abs=1e-4)


def test_a_renamed_character_moves_as_before(scene, ada):
    api.fuse()
    keys = keys_of("Ada")
    ada.armature.name, ada.goal.name = "Eve", "Ada"
    api.fuse()
    assert (keys_of("Eve"), len(bpy.data.actions)) == (keys, 1)


def test_a_character_deleted_in_the_viewport_leaves_the_cast_and_its_resources(scene, ada):
    api.add_character("Bo", start=(0, 3, 0))
    api.add_resource(at=(0, 0, 0), only=["Bo"])
    api.fuse()
    select("Bo", "Bo body")
    bpy.ops.object.delete()
    assert (last_take(scene), read_shot(scene).resources[0].only) == (None, ())
    result = api.fuse()
    assert (list(result.report["characters"]), result.problems) == (["Ada"], ())


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_of_a_fused_character_is_one_of_its_own(scene, ada, linked):
    api.fuse()
    played = path_of("Ada", "hips", "hand.R")
    select("Ada", "Ada body", "Ada start")
    bpy.ops.object.duplicate(linked=linked)
    twin = scene.objects["Ada.001"]
    twin.location.y += 3
    api.add_character(twin, goal=(1, 4, 0))
    assert not api.fuse().problems
    assert end_of("Ada.001") == pytest.approx((1, 4), abs=0.1)
    assert path_of("Ada", "hips", "hand.R")[: len(played)] == pytest.approx(played, abs=1e-4)
    api.clear()
    assert not bpy.data.actions


def test_a_full_copy_of_a_scene_is_a_shot_of_its_own(scene, ada):
    api.fuse()
    keys = keys_of("Ada")
    bpy.ops.scene.new(type="FULL_COPY")
    copy = bpy.context.scene
    assert last_take(copy) is None
    copy.motion_fusion.cast[0].goal.location.y = 2
    assert not api.fuse().problems
    assert end_of("Ada.001") == pytest.approx((1.5, 2), abs=0.1)
    api.clear()
    assert (keys_of("Ada"), last_take(scene) is not None) == (keys, True)


def test_a_scene_that_copied_only_the_settings_starts_a_new_cast(scene, ada):
    api.add_character("Bo", start=(0, 3, 0))
    api.add_meeting("Ada", "Bo")
    bpy.ops.scene.new(type="EMPTY")
    bpy.ops.mesh.primitive_plane_add(size=20)
    api.add_character("Cy", goal=(1, 0, 0))
    result = api.fuse()
    assert (list(result.report["characters"]), result.problems) == (["Cy"], ())
    assert (len(bpy.context.scene.motion_fusion.cast), len(scene.motion_fusion.cast)) == (1, 2)


def test_a_linked_set_is_walked_on_but_a_linked_scene_or_a_lost_library_is_refused(scene, ada, tmp_path):
    scene.objects["Plane"].location.z = 0.1
    source = save_copy(tmp_path / "library.blend")
    scene = new_file()
    with bpy.data.libraries.load(str(source), link=True) as (held, linked):
        linked.objects, linked.scenes = ["Plane"], held.scenes
    scene.collection.objects.link(linked.objects[0])
    with pytest.raises(api.MotionFusionError, match="is linked"):
        api.fuse(scene=linked.scenes[0])
    api.add_character("Bo", goal=(1, 0, 0))
    assert not api.fuse().problems
    assert path_of("Bo", "foot.L")[..., 2].min() > 0.1

    saved = save_copy(tmp_path / "shot.blend")
    source.unlink()
    open_file(saved)
    with pytest.raises(api.MotionFusionError, match=r"'Plane' is linked from .*library\.blend"):
        api.fuse()


def test_a_reopened_file_keeps_no_memory_and_fuses_to_the_same_keys(scene, ada, tmp_path):
    api.fuse()
    keys = keys_of("Ada")
    assert last_take(open_file(save_copy(tmp_path / "fused.blend"))) is None
    api.fuse()
    assert (keys_of("Ada"), len(bpy.data.actions)) == (keys, 1)


def test_the_shot_outlives_saving_while_the_add_on_is_disabled(scene, ada, tmp_path):
    api.add_tree("Ada")
    api.fuse()
    keys = keys_of("Ada")
    motion_fusion_addon.register()
    motion_fusion_addon.unregister()
    try:
        assert not hasattr(scene, "motion_fusion")
        bpy.ops.wm.open_mainfile(filepath=str(save_copy(tmp_path / "disabled.blend")))
    finally:
        registry.register()
    scene = bpy.context.scene
    assert (last_take(scene), scene.motion_fusion.cast[0].tree.name) == (None, "Ada States")
    api.clear()
    api.fuse()
    assert keys_of("Ada") == keys
