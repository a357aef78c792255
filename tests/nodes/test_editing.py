"""Editing the tree changes what is baked."""

import bpy
import numpy as np
import pytest
import yard
from baked import path_of

from motion_fusion_addon import api
from motion_fusion_addon.blender.blendfile import open_file
from motion_fusion_addon.blender.nodes.timeline import active_state


@pytest.fixture
def tree(scene):
    yard.add_floor()
    api.add_character("Ada", start=(-2.5, 0, 0), goal=(2.5, 0, 0))
    return api.add_tree()


def fused_modes(name="Ada"):
    return api.fuse().report["characters"][name]["modes"]


def modes(name="Ada"):
    return {phase["mode"] for phase in fused_modes(name)} - {"idle"}


def detour():
    return np.abs(path_of("Ada", "hips")[:, 0, 1]).max()


def replace_condition(tree, transition, kind, **values):
    node = tree.nodes.new(kind)
    for name, value in values.items():
        setattr(node, name, value)
    tree.links.new(node.outputs[0], tree.nodes[transition].inputs["When"])


def test_without_a_stoop_state_a_character_goes_round_or_is_refused(tree):
    yard.add_wall(door_top=1.5, end=2.5)
    assert "stoop" in modes()
    assert detour() < 0.5
    tree.nodes.remove(tree.nodes["Stoop"])
    assert "stoop" not in modes()
    assert detour() > 2.5
    yard.add_box("Hedge", (-0.1, 0.1), (2.5, 4), (0, 2.5))
    with pytest.raises(api.MotionFusionError, match=r"Ada.*[Ss]toop"):
        api.fuse()


def test_a_high_cost_makes_the_detour_win(tree):
    yard.add_wall(door_top=1.5, end=2.5)
    tree.nodes["Stoop"].cost = 50
    assert "stoop" not in modes()


def test_a_characters_own_tree_holds_for_it_alone(tree):
    bo = api.add_character("Bo", start=(-4, 2, 0), goal=(4, 2, 0))
    own = api.add_tree(bo)
    own.nodes["Walk"].max_speed = 0.6
    api.fuse()
    fastest = [30 * np.diff(path_of(name, "hips")[::15, 0, 0]).max() / 15 for name in ("Ada", "Bo")]
    assert fastest[1] < 0.65 < 1.0 < fastest[0]


def test_a_character_runs_inside_a_region(scene, tree):
    scene.motion_fusion.cast[0].goal.location.x = 7
    box = bpy.data.objects.new("Street", None)
    box.location, box.empty_display_size = (3, 0, 0), 2.5
    scene.collection.objects.link(box)
    replace_condition(tree, "To Run", "MotionFusionRegion", box=box)
    tree.nodes["Run"].min_speed = 2.6
    (run,) = [phase for phase in fused_modes() if phase["mode"] == "run"]
    first, last = path_of("Ada", "hips")[[run["start"] - 1, run["end"] - 1], 0, 0]
    assert 0 < first < 3 < last < 6.2


def test_a_character_runs_after_a_time(scene, tree):
    scene.motion_fusion.cast[0].goal.location.x = 7
    replace_condition(tree, "To Run", "MotionFusionCompare", fact="time", relation="above", limit=3.0)
    tree.nodes["Run"].min_speed = 2.6
    (run,) = [phase for phase in fused_modes() if phase["mode"] == "run"]
    assert 3.0 <= run["start"] / 30 < 4.2


def test_the_state_at_each_frame_is_known_after_reopening(tree, tmp_path):
    yard.add_wall(door_top=1.5)
    phases = fused_modes()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    scene = open_file(tmp_path / "shot.blend")
    states = [
        active_state(scene.motion_fusion.tree, scene.objects["Ada"], phase["start"]) for phase in phases
    ]
    assert [state.mode for state in states] == [phase["mode"] for phase in phases]
    assert "Stoop" in [state.name for state in states]
