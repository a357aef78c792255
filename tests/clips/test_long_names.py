"""Names past Blender 4's 63 bytes are stored, saved in a shot file and read again."""

import bpy
import pytest
from clips.recordings import gait, write_bvh

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips import scene_clips
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.core.model.modes import Mode

STEMS = {"latin": "Take 12 of the tired walk home from the station, cleaned and looped ", "wide": "歩" * 23}


def add_floor(scene):
    bpy.ops.mesh.primitive_plane_add(size=20)


def modes_by_name(scene):
    return {clip.name: clip.mode for clip in scene_clips(scene)}


@pytest.mark.parametrize("stem", STEMS.values(), ids=STEMS)
def test_clips_whose_names_differ_only_at_the_end_come_back_apart(scene, tmp_path, stem):
    add_floor(scene)
    modes = {f"{stem}a": Mode.WALK, f"{stem}b": Mode.RUN}
    for name, mode in modes.items():
        assert api.add_clip(write_bvh(tmp_path / f"{name}.bvh", gait(mode))).names == (name,)
    ada = api.add_character("Ada", start=(0, 0, 0), goal=(2, 0, 0), clips=[f"{stem}b"])
    api.play_clip(f"{stem}a")
    api.play_clip(None)
    api.apply_clip(f"{stem}b", ada.armature)
    api.save_shot(tmp_path / "shot.toml")
    scene = open_file(save_copy(tmp_path / "scene.blend"))
    assert modes_by_name(scene) == modes
    new_file()
    scene = api.load_shot(tmp_path / "shot.toml")
    assert modes_by_name(scene) == modes
    assert scene.motion_fusion.cast[0].clips.keys() == [f"{stem}b"]


def test_a_state_keeps_the_whole_name_of_its_clip(scene, tmp_path):
    name = "é" * 150
    api.add_clip(write_bvh(tmp_path / "walk.bvh", gait()), name=name)
    tree = bpy.data.node_groups.new("Tree", "MotionFusionTree")
    tree.use_fake_user = True
    state = tree.nodes.new("MotionFusionState")
    state.name, state.clip = name, name
    scene.motion_fusion_library.clips[name].name = f"{name}!"
    scene = open_file(save_copy(tmp_path / "scene.blend"))
    assert [bpy.data.node_groups["Tree"].nodes[0].clip] == list(modes_by_name(scene)) == [f"{name}!"]


@pytest.mark.parametrize("stem", [*STEMS.values(), "ü" * 126], ids=[*STEMS, "longest"])
def test_characters_with_long_names_are_saved_loaded_and_exported(scene, tmp_path, stem):
    add_floor(scene)
    names = f"{stem}a", f"{stem}b"
    for row, name in enumerate(names):
        last = api.add_character(name, start=(0, 2 * row, 0), goal=(1, 2 * row, 0))
    api.add_waypoint(last, at=(0.5, 2, 0))
    api.add_resource(at=(5, 5, 0), name=stem, only=[last])
    api.save_shot(tmp_path / "shot.toml")
    new_file()
    settings = api.load_shot(tmp_path / "shot.toml").motion_fusion
    assert [len(member.waypoints) for member in settings.cast] == [0, 1]
    assert settings.resources[0].only[0].armature == settings.cast[1].armature
    assert not api.fuse().problems
    assert len({path.name for path in api.export(tmp_path / "out", format="bvh") if path.is_file()}) == 2


def test_a_shot_with_the_long_names_of_blender_5_loads_in_any_blender(scene, tmp_path):
    first, second = (STEMS["wide"] + end for end in "ab")
    (tmp_path / "floor.obj").write_text("v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n")
    text = f"""set = "floor.obj"
        [[character]]
        name = "{first}"
        start = [0, 0, 0]
        goal = [2, 0, 0]
        look = [{{ object = "{second}", frames = [1, 20] }}]
        [[character]]
        name = "{second}"
        start = [0, 3, 0]
        goal = [2, 3, 0]"""
    (tmp_path / "shot.toml").write_text(text, encoding="utf-8")
    looker, other = api.load_shot(tmp_path / "shot.toml").motion_fusion.cast
    assert looker.looks[0].target == other.armature != looker.armature
    assert other.armature.name.startswith("歩" * 19)
