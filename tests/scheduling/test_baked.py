"""What the cast does together, measured by playing the fused scene."""

import bpy
import numpy as np
import pytest
from baked import curves_of, keys_of, path_of, state_of_file
from rooms import ruled
from yard import add_box, add_floor, add_wall

from motion_fusion_addon import api
from motion_fusion_addon.api.directing import add_waypoint
from motion_fusion_addon.blender.movers import following
from motion_fusion_addon.blender.nodes.build import build_tree
from motion_fusion_addon.core.model.machine.conditions import Compare, Region
from motion_fusion_addon.core.model.machine.facts import Fact
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.progress import drain


@pytest.fixture
def ada(scene):
    add_floor()
    scene.frame_end = 2
    return api.add_character("Ada", start=(-4, 0, 0), goal=(4, 0, 0))


def fuse():
    result = api.fuse()
    assert not result.problems
    return result.report


def hips_of(name):
    return path_of(name, "thigh.L", "thigh.R").mean(1)[:, :2]


def speed_of(path):
    return np.linalg.norm(np.gradient(path, axis=0), axis=1) * 30


def keyed(obj, places):
    """Move an object through places, by frame, at a steady speed."""
    for frame, place in places.items():
        obj.location = place
        obj.keyframe_insert("location", frame=frame)
    for key in (key for curve in curves_of(obj.animation_data.action) for key in curve.keyframe_points):
        key.interpolation = "LINEAR"
    return obj


def assert_waves(name, meeting):
    """The right hand is above the shoulder for a second or more, and swings to and fro there."""
    hand, shoulder, other = path_of(name, "f_middle.01.R", "upper_arm.R", "upper_arm.L").swapaxes(0, 1)
    raised = np.flatnonzero(hand[:, 2] > shoulder[:, 2])
    assert meeting["start"] - 1 <= raised[0] < raised[-1] - 30 < meeting["end"] - 30
    across = np.einsum("fx,fx->f", hand - shoulder, shoulder - other)[raised]
    assert np.count_nonzero(np.diff(np.diff(across) > 0)) >= 3


def assert_shake_hands(meeting):
    ada, bo = (path_of(name, "hand.R", "f_middle.01.R").mean(1) for name in ("Ada", "Bo"))
    joined = np.flatnonzero(np.linalg.norm(ada - bo, axis=1) < 0.09)
    assert 30 <= len(joined) <= 90
    assert meeting["start"] < joined[0] < joined[-1] < meeting["end"]
    assert np.ptp(ada[joined, 2]) > 0.02
    assert ada[joined, :2].mean(0) == pytest.approx(meeting["at"][:2], abs=0.15)


def test_a_tall_and_a_short_one_shake_hands(ada):
    api.add_character("Bo", start=(2, 3, 0), goal=(-2, -2, 0), height=1.25)
    api.add_meeting("Ada", "Bo", at=(0, 0, 0))
    (meeting,) = fuse()["meetings"]
    assert (meeting["characters"], meeting["action"], meeting["scripted"]) == (
        ["Ada", "Bo"],
        "handshake",
        True,
    )
    assert_shake_hands(meeting)


def test_two_wave_from_a_distance(ada):
    api.add_character("Bo", start=(4, 2, 0), goal=(-2, 2, 0))
    api.add_meeting("Ada", "Bo", at=(0, 1, 0), action="wave")
    (meeting,) = fuse()["meetings"]
    assert np.linalg.norm(hips_of("Ada") - hips_of("Bo"), axis=1)[meeting["start"]] > 2
    assert_waves("Ada", meeting)
    assert_waves("Bo", meeting)


@pytest.mark.parametrize(("apart", "action"), [(0.8, "handshake"), (2.5, "wave")])
def test_two_greet_though_nobody_scripted_it(ada, apart, action):
    ada.greets = True
    api.add_character("Bo", start=(4, apart, 0), goal=(-4, apart, 0), greets=True)
    (meeting,) = fuse()["meetings"]
    assert (meeting["action"], meeting["scripted"]) == (action, False)
    if action == "wave":
        assert_waves("Ada", meeting)
    else:
        assert_shake_hands(meeting)


def test_the_report_tells_who_gave_way_and_who_went_first(ada):
    add_wall()
    api.add_character("Bo", start=(4, 1, 0), goal=(-4, 2, 0), priority=1)
    report = fuse()
    (door,), (conflict,) = report["resources"], report["conflicts"]
    assert (door["name"], door["order"]) == ("door 1", ["Bo", "Ada"])
    assert door["at"] == pytest.approx((0, 0, 0), abs=0.3)
    assert (conflict["character"], conflict["gave_way_to"]) == ("Ada", "Bo")
    assert "speed" in conflict["settled_by"]
    assert (hips_of("Bo")[:, 0] < 0).argmax() < (hips_of("Ada")[:, 0] > 0).argmax()


@pytest.mark.parametrize("way", [((0, -4, 0), (0, 4, 0)), ((5, 0, 0), (-6, 0, 0))], ids=["across", "head on"])
def test_a_moving_obstacle_is_avoided(scene, ada, way):
    fuse()
    alone = hips_of("Ada")
    cart = add_box("Cart", (-0.4, 0.4), (-0.4, 0.4), (0, 1))
    keyed(cart, {1: way[0], 220: way[1]})
    report = fuse()

    def gap(path):
        centre = np.column_stack(
            [np.interp(range(len(path)), (0, 219), ends) for ends in np.transpose(way)[:2]]
        )
        return np.abs(path - centre).max(1).min() - 0.4

    assert gap(alone) < 0
    feet = path_of("Ada", "toe.L", "toe.R", "hand.L", "hand.R")[..., :2].swapaxes(0, 1)
    assert min(map(gap, feet)) > 0.08
    assert hips_of("Ada")[-1] == pytest.approx((4, 0), abs=0.1)
    assert [each["gave_way_to"] for each in report["conflicts"]] == ["Cart"]


def test_a_keyed_door_is_waited_for(scene, ada):
    add_wall()
    keyed(add_box("Gate", (-0.03, 0.03), (-0.55, 0.55), (0, 2.1)), {180: (0, 0, 0), 210: (0, 0, 2.6)})
    fuse()
    assert 205 < (hips_of("Ada")[:, 0] > 0).argmax() < 250


@pytest.mark.parametrize(("swing", "shuts"), [(90, False), (-85, False), (-85, True)])
def test_a_door_that_is_keyed_to_swing_is_passed_once_it_is_open(scene, swing, shuts):
    add_floor()
    for ends in ((-4, -0.4), (0.4, 4)):
        add_box("Wall", (-0.06, 0.06), ends, (0, 2.6))
    leaf = add_box("Leaf", (-0.02, 0.02), (0, 0.78), (0.01, 2.05))
    leaf.location.y = -0.39
    for frame, degrees in [(90, 0), (120, swing), *[(260, swing), (290, 0)] * shuts]:
        leaf.rotation_euler.z = np.radians(degrees)
        leaf.keyframe_insert("rotation_euler", frame=frame)
    api.add_character("Ada", start=(-2, -2, 0), goal=(1.5, -2.5, 0))
    fuse()
    hips, side = hips_of("Ada"), -np.sign(swing)
    assert 110 < (hips[:, 0] > 0).argmax() < 170
    open_leaf = np.linspace((0, -0.39), (side * 0.78, -0.39 + 0.78 * np.cos(np.radians(swing))), 20)
    assert np.linalg.norm(hips[120:260, None] - open_leaf, axis=2).min() > 0.25


@pytest.mark.parametrize("skin", [True, False])
def test_a_locked_character_is_avoided_as_it_was_edited_by_hand(scene, ada, skin):
    bo = api.add_character("Bo", start=(4, 2, 0), goal=(-4, 2, 0))
    fuse()
    alone, bo.locked = hips_of("Ada"), True
    keyed(bo.armature, {1: bo.armature.location.copy(), 60: np.subtract(bo.armature.location, (0, 2, 0))})
    for mesh in () if skin else bo.armature.children:
        bpy.data.objects.remove(mesh)
    edited, keys = hips_of("Bo"), keys_of("Bo")
    assert np.linalg.norm(alone - edited, axis=1).min() < 0.2
    fuse()
    assert keys_of("Bo") == keys
    assert np.linalg.norm(hips_of("Ada") - hips_of("Bo"), axis=1).min() > 0.55


@pytest.mark.parametrize("moved_by", ["parent", "driver", "scene driver", "rigid body"])
def test_what_moves_is_followed_without_a_mark_on_the_file(scene, ada, moved_by):
    crate = add_box("Crate", (-0.2, 0.2), (-0.2, 0.2), (0, 0.4))
    if moved_by == "parent":
        bpy.ops.object.empty_add()
        crate.parent = keyed(bpy.context.object, {1: (0, 0, 0), 31: (0, 0, -4.9)})
    elif moved_by == "rigid body":
        bpy.context.view_layer.objects.active = crate
        bpy.ops.rigidbody.object_add()
    else:
        driver = crate.driver_add("location", 2).driver
        driver.expression = "(1 - frame) * 4.9 / 30"
        if moved_by == "scene driver":
            variable = driver.variables.new()
            variable.name, driver.expression = "now", "(1 - now) * 4.9 / 30"
            target = variable.targets[0]
            target.id_type, target.id, target.data_path = "SCENE", scene, "frame_current"
    scene.frame_set(1)
    before = state_of_file()
    (mover,) = drain(following(scene, [ada.armature]))
    assert (mover.bases[30] - mover.bases[0]).mean(0) == pytest.approx((0, 0, -4.9), abs=0.3)
    assert state_of_file() == before


@pytest.mark.parametrize("arrive", [4.0, 9.0])
def test_arrive_is_met_to_two_frames(ada, arrive):
    ada.arrive = arrive
    report = fuse()
    assert report["characters"]["Ada"]["modes"][-1]["start"] - 1 == pytest.approx(30 * arrive, abs=2)
    forward = hips_of("Ada")[:, 0]
    left = np.abs(forward[round(30 * arrive) + 2 :] - forward[-1])
    assert left.max() < 0.03 < forward[-1] - forward[round(30 * arrive) - 10]


def test_a_place_is_reached_at_its_time_and_waited_at(ada):
    add_waypoint(ada, at=(0, 2, 0), time=5.0, wait=2.0)
    fuse()
    there = np.flatnonzero(np.linalg.norm(hips_of("Ada") - (0, 2), axis=1) < 0.1) / 30
    assert 4.5 < there[0] <= 5.0
    assert 7.0 <= there[-1] < 7.8


@pytest.mark.parametrize("on", ["time", "region", "nearness"])
def test_a_trees_condition_decides_where_it_runs(scene, ada, on):
    ada.start.location.x, ada.goal.location.x = -6.5, 7.5
    api.add_character("Bo", start=(6, 1.5, 0), goal=(6, 1.5, 0))
    bpy.ops.object.empty_add(type="CUBE", location=(4, 0, 0), radius=4)
    bpy.context.object.name = "Zone"
    condition = {
        "time": Compare(Fact.TIME, "above", 5.5),
        "region": Region("Zone", (4.0, 0.0, 0.0), 4 * np.eye(3)),
        "nearness": Compare(Fact.NEAR, "below", 6.2),
    }[on]
    ada.tree = build_tree(ruled(Mode.RUN, condition), "Hurry")
    fuse()
    path = hips_of("Ada")
    speed = speed_of(path)
    assert speed[path[:, 0] < -0.7].max() < 1.7
    assert speed[(path[:, 0] > 3) & (path[:, 0] < 5)].min() > 2.1
