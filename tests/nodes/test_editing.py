"""Editing the tree changes what is baked."""

import bpy
import numpy as np
import pytest
import yard
from baked import keys_of, path_of

from motion_fusion_addon import api
from motion_fusion_addon.blender.nodes.timeline import active_state
from motion_fusion_addon.blender.scene.blendfile import open_file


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


def also_require(tree, transition, fact, relation, limit, unit="plain"):
    """Add a comparison to the condition that a transition has."""
    when = tree.nodes[transition].inputs["When"]
    both, node = tree.nodes.new("MotionFusionAnd"), tree.nodes.new("MotionFusionCompare")
    node.fact, node.relation, node.limit, node.unit = fact, relation, limit, unit
    for term in (when.links[0].from_node, node):
        tree.links.new(term.outputs[0], both.inputs[0])
    tree.links.new(both.outputs[0], when)
    return node


def across(x, z):
    yard.add_box("Block", x, (-4, 4), z)


def gap():
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    across((-4, -0.4), (-3, 0))
    across((0.4, 4), (-3, 0))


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


@pytest.mark.parametrize(
    ("build", "mode", "fact", "relation", "unit", "allows", "forbids"),
    [
        (lambda: across((0, 0.1), (0, 0.3)), "step_over", "obstacle_height", "below", "share", 0.2, 0.15),
        (lambda: across((0, 0.2), (0, 0.4)), "step_over", "obstacle_depth", "below", "plain", 0.25, 0.15),
        (lambda: across((-1, 1), (0, 0.8)), "climb", "rise", "below", "plain", 0.9, 0.7),
        (gap, "jump", "gap", "below", "plain", 0.9, 0.7),
        (gap, "jump", "speed", "above", "plain", 1.0, 2.0),
    ],
)
def test_a_limit_decides_what_is_crossed(tree, build, mode, fact, relation, unit, allows, forbids):
    build()
    limit = also_require(tree, f"To {mode.replace('_', ' ').title()}", fact, relation, allows, unit)
    assert mode in modes()
    limit.limit = forbids
    with pytest.raises(api.MotionFusionError, match=f"no transition leads to its {mode} state"):
        api.fuse()


def test_a_character_runs_on_a_slope(scene, tree):
    scene.objects["Floor"].rotation_euler.y = -0.15
    member = scene.motion_fusion.cast[0]
    member.armature.location.z, member.goal.location = -0.38, (6, 0, 0.91)
    for limit, runs in ((0.2, False), (0.1, True)):
        replace_condition(tree, "To Run", "MotionFusionCompare", fact="slope", relation="above", limit=limit)
        assert ("run" in modes()) == runs


def test_a_character_stands_between_two_times(scene, tree):
    replace_condition(tree, "To Idle", "MotionFusionCompare", fact="time", relation="above", limit=2.0)
    also_require(tree, "To Idle", "time", "below", 5.0)
    api.fuse()
    along = path_of("Ada", "hips")[:, 0, 0]
    assert np.ptp(along[80:145]) < 0.1
    assert along[0] + 0.5 < along[100] < along[-1] - 0.5


@pytest.mark.parametrize("latched", [False, True])
def test_a_character_runs_near_another_and_goes_on_if_latched(scene, tree, latched):
    member = scene.motion_fusion.cast[0]
    member.armature.location.x, member.goal.location.x = -6.5, 7.5
    member.tree, scene.motion_fusion.tree = tree, None
    api.add_character("Bo", start=(-1.5, 1.2, 0), goal=(-1.5, 1.8, 0))
    replace_condition(tree, "To Run", "MotionFusionCompare", fact="near", relation="below", limit=3.0)
    tree.nodes["Run"].latched = latched
    (run,) = [phase for phase in fused_modes() if phase["mode"] == "run"]
    first, last = path_of("Ada", "hips")[[run["start"] - 1, run["end"] - 1], 0, 0]
    assert -4.6 < first < -2.5
    assert (last > 4) == latched


def test_a_states_clip_is_played_and_a_missing_one_is_named(scene, tree):
    tree.nodes["Walk"].max_speed = 0.8
    for name in ("amble", "stride"):
        api.fuse()
        ada = scene.objects["Ada"]
        api.add_clip(ada, action=ada.animation_data.action.name, name=name, mode="walk")
        tree.nodes["Walk"].max_speed = 0
    keys = set()
    for tree.nodes["Walk"].clip in ("amble", "stride"):
        api.fuse()
        keys.add(keys_of("Ada"))
    assert len(keys) == 2
    tree.nodes["Walk"].clip = "limp"
    assert "no such clip" in tree.nodes["Walk"].note()
    with pytest.raises(api.MotionFusionError, match="limp"):
        api.fuse()


def test_a_carrier_keeps_to_its_carry_state(scene, tree):
    api.add_prop("Ada")
    tree.nodes["Carry"].max_speed = 0.6
    api.fuse()
    assert 2 * np.diff(path_of("Ada", "hips")[::15, 0, 0]).max() < 0.65
    tree.nodes.remove(tree.nodes["Carry"])
    with pytest.raises(api.MotionFusionError, match=r"Ada.*carry"):
        api.fuse()


def test_a_stoop_that_only_the_tree_asks_for_is_seen(scene, tree):
    replace_condition(tree, "To Stoop", "MotionFusionCompare", fact="time", relation="above", limit=2.0)
    assert "stoop" in modes()
    heights = path_of("Ada", "head")[:, 0, 2]
    assert heights[100] < heights[30] - 0.15
