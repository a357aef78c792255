"""A node tree reads as the machine that it shows, through edits, copies and files."""

import bpy
import numpy as np
import pytest

from motion_fusion_addon.blender.nodes.build import build_tree, default_tree
from motion_fusion_addon.blender.nodes.library import append_tree, tree_source
from motion_fusion_addon.blender.nodes.read import read_machine
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.model.machine.conditions import And, Compare, Not, Or, Unit
from motion_fusion_addon.core.model.machine.default import default_machine
from motion_fusion_addon.core.model.machine.facts import Fact, Facts
from motion_fusion_addon.core.model.machine.states import Machine, State, Transition
from motion_fusion_addon.core.model.modes import Mode


@pytest.fixture
def tree(scene):
    return default_tree()


def feeding(node, socket=-1):
    return node.inputs[socket].links[0].from_node


def add_region(tree, location):
    box = bpy.data.objects.new("Lawn", None)
    box.location = location
    bpy.context.scene.collection.objects.link(box)
    bpy.context.view_layer.update()
    node = tree.nodes.new("MotionFusionRegion")
    node.box = box
    tree.links.new(node.outputs[0], tree.nodes["To Run"].inputs["When"])
    return node


def test_the_default_tree_is_the_default_machine_and_all_its_links_are_valid(tree):
    machine, default = read_machine(tree), default_machine()
    assert (machine.hub, machine.transitions) == (default.hub, default.transitions)
    assert set(machine.states) == set(default.states)
    assert all(link.is_valid for link in tree.links)


def test_a_machine_with_a_cycle_and_nested_logic_survives_the_round_trip(scene):
    late, low = Compare(Fact.TIME, "above", 2.5), Compare(Fact.HEADROOM, "below", 0.9, Unit.SHARE)
    machine = Machine(
        (State("a", Mode.WALK, max_speed=1.1), State("b", Mode.RUN, "jog", 2.0, 3.0, 1.5, latched=True)),
        (Transition("a", "b", Or((late, And((Not(low), late))))), Transition("b", "a", low)),
    )
    tree = build_tree(machine, "Mine")
    assert read_machine(tree) == machine
    assert all(link.is_valid for link in tree.links)


def test_renaming_a_state_or_copying_the_tree_keeps_the_targets(tree):
    before = read_machine(tree).transitions
    tree.nodes["Stoop"].name = "Aardvark"
    assert read_machine(tree).transitions == read_machine(tree.copy()).transitions == before
    assert tree.nodes["To Stoop"].target == "stoop"


def test_order_decides_between_transitions(tree):
    tree.nodes["To Run"].order = 0
    machine = read_machine(tree)
    chosen = machine.choose(Facts(1.8, {Fact.HEADROOM: 1.5, Fact.FROUDE: 1.0}))
    assert machine.states[chosen[0]].mode is Mode.RUN


@pytest.mark.parametrize("remove", [lambda t, n: t.nodes.remove(n), lambda t, n: setattr(n, "mute", True)])
def test_deleting_or_muting_a_state_takes_its_transitions_with_it(tree, remove):
    remove(tree, tree.nodes["Stoop"])
    machine = read_machine(tree)
    assert machine.state_of(Mode.STOOP) is None
    assert machine.choose(Facts(1.8, {Fact.HEADROOM: 1.5})).tolist() == [0]


def loop(tree):
    first, second = feeding(tree.nodes["To Jump"]), tree.nodes.new("MotionFusionNot")
    first.name = "Looped"
    tree.links.new(first.outputs[0], second.inputs[0])
    tree.links.new(second.outputs[0], first.inputs[0])


@pytest.mark.parametrize(
    ("damage", "name", "advice"),
    [
        (lambda t: t.nodes.remove(feeding(t.nodes["To Stoop"])), "To Stoop", "Link a condition"),
        (lambda t: t.links.remove(t.nodes["To Run"].inputs[0].links[0]), "To Run", "Link a state"),
        (
            lambda t: t.links.new(t.nodes["Idle"].outputs[0], t.nodes["To Run"].inputs[1]),
            "To Run",
            "condition",
        ),
        (lambda t: setattr(t.nodes["To Wave"], "target", "NONE"), "To Wave", "Choose a state"),
        (lambda t: setattr(t.nodes["Jump"], "is_hub", True), "Jump", "hub must walk"),
        (lambda t: t.nodes.remove(t.nodes["Walk"]), "Run", "hub"),
        (lambda t: bpy.data.objects.remove(add_region(t, (0, 0, 0)).box), "In Region", "Choose an empty"),
        (loop, "Looped", "loop"),
    ],
)
def test_a_broken_tree_names_and_marks_the_node_at_fault(tree, damage, name, advice):
    damage(tree)
    with pytest.raises(MotionFusionError, match=f'"States", node "{name}": .*{advice}'):
        read_machine(tree)
    assert advice in tree.nodes[name].fault()


def test_an_empty_tree_and_a_newer_one_are_refused(tree):
    tree.nodes.clear()
    with pytest.raises(MotionFusionError, match="has no hub"):
        read_machine(tree)
    tree.format += 1
    with pytest.raises(MotionFusionError, match="newer"):
        read_machine(tree)


def test_lengths_and_regions_follow_the_scene_unit(scene, tree):
    scene.unit_settings.scale_length = 0.01
    assert feeding(tree.nodes["To Wave"]).length == pytest.approx(500)
    add_region(tree, (1000, 0, 100)).box.empty_display_size = 100
    machine = read_machine(tree, 0.01)
    chosen = machine.choose(Facts(1.8, {}, np.array([[10.5, 0, 0], [8, 0, 0]])))
    assert [machine.states[index].mode for index in chosen] == [Mode.RUN, Mode.WALK]


def test_unassigned_trees_survive_saving_and_reopening(tree, tmp_path):
    tree.copy().name = "Copy"
    before = read_machine(tree)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "trees.blend"))
    open_file(tmp_path / "trees.blend")
    assert [read_machine(bpy.data.node_groups[name]) for name in ("States", "Copy")] == [before, before]


def test_a_tree_is_appended_once_with_its_regions_until_it_is_edited(tree, tmp_path):
    add_region(tree, (3, 4, 0))
    before, path = read_machine(tree), tmp_path / "mes arbres é.blend"
    bpy.data.libraries.write(str(path), {tree, bpy.data.node_groups.new("Other", "GeometryNodeTree")})
    new_file()
    appended = append_tree(path)
    assert read_machine(appended) == before
    assert (append_tree(path, "States"), tree_source(appended)) == (appended, (path, "States"))
    appended.nodes["Run"].cost = 3
    assert tree_source(appended) is None


def test_appending_says_what_is_wrong_and_leaves_nothing_behind(tree, tmp_path):
    broken = default_tree("Broken")
    broken.nodes["To Run"].target = "NONE"
    bpy.data.libraries.write(str(tmp_path / "two.blend"), {tree, broken})
    (tmp_path / "text.blend").write_text("not a blend file")
    new_file()
    for file, name, message in [
        ("two.blend", None, "several.*Broken, States"),
        ("two.blend", "states", 'no state machine "states"'),
        ("two.blend", "Broken", "two.blend.*To Run"),
        ("text.blend", None, "can't be read"),
        ("gone.blend", None, "does not exist"),
    ]:
        with pytest.raises(MotionFusionError, match=message):
            append_tree(tmp_path / file, name)
    assert not bpy.data.node_groups


def test_a_transition_says_when_its_condition_cannot_decide_it(tree):
    assert not any(node.note() or node.fault() for node in tree.nodes if node.bl_idname != "NodeReroute")
    feeding(feeding(tree.nodes["To Jump"])).fact = feeding(tree.nodes["To Run"]).fact = "time"
    assert tree.nodes["To Jump"].note() == "Time can't decide this"
    assert tree.nodes["To Run"].note() is None


def test_blenders_own_append_brings_a_working_tree(tree, tmp_path):
    add_region(tree, (3, 4, 0))
    before, path = read_machine(tree), tmp_path / "trees.blend"
    bpy.data.libraries.write(str(path), {tree})
    new_file()
    bpy.ops.wm.append(directory=f"{path}/NodeTree/", filename="States")
    bpy.context.view_layer.update()
    assert read_machine(bpy.data.node_groups["States"]) == before
