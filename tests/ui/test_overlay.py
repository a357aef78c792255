"""The overlay's picture keeps up with the scene, and working it out changes nothing."""

import bpy
import numpy as np
import pytest
import yard
from baked import state_of_file

from motion_fusion_addon import api
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.ui.overlay import live, pictures, shapes


def refreshed(scene):
    """What the timer does between two draws."""
    bpy.context.view_layer.update()
    picture = live.picture_of(scene)
    while picture.step(scene):
        pass
    return picture


def route_of(scene, index=0):
    return refreshed(scene).parts["routes", scene.motion_fusion.cast[index].uid]


def test_a_route_follows_its_goal_and_only_that_one_is_planned_again(scene, ada):
    api.add_character("Bo", start=(-1, 2, 0), goal=(1, 2, 0))
    other = route_of(scene, 1)
    scene.motion_fusion.cast[0].goal.location = (2, -2, 0)
    assert route_of(scene).layer.shape.corners[-1] == pytest.approx((2, -2, 0), abs=0.1)
    assert route_of(scene, 1) is other


def test_a_route_passes_its_meeting(scene, ada):
    api.add_meeting(ada, api.add_character("Bo", start=(2, 3, 0), goal=(-2, 3, 0)), at=(0, 2, 0))
    assert np.linalg.norm(route_of(scene).layer.shape.corners - (0, 2, 0), axis=1).min() < 0.3


def test_a_route_keeps_out_of_a_place_that_is_for_others(scene, ada):
    bo = api.add_character("Bo", start=(-2, 3, 0), goal=(2, 3, 0))
    assert route_of(scene).modes
    api.add_resource(at=(0, 0, 0), radius=0.5, only=[bo])
    assert np.linalg.norm(route_of(scene).layer.shape.corners, axis=1).min() > 0.6


def test_a_route_leaves_room_for_a_prop(scene, ada):
    yard.add_wall()
    assert not refreshed(scene).complaint(None)
    api.add_prop(ada, kind="box", size=1.2)
    assert "Ada" in refreshed(scene).complaint(None)


def test_a_route_is_coloured_by_mode_and_follows_the_set_and_the_tree(scene, ada):
    assert route_of(scene).modes == {Mode.WALK}
    yard.add_wall(door_top=1.5)
    colours = route_of(scene).layer.shape.colours[:, :3]
    assert set(map(tuple, colours)) == {pictures.MODE_COLOURS[mode] for mode in (Mode.WALK, Mode.STOOP)}
    tree = api.add_tree()
    refreshed(scene)
    tree.nodes["Stoop"].mute = True
    assert "stoop" in refreshed(scene).complaint(None).lower()
    assert route_of(scene).labels[0].text == "No route"


def test_a_fault_of_one_character_is_shown_and_the_others_keep_their_routes(scene, ada):
    bpy.data.objects.remove(api.add_character("Bo", start=(0, 2, 0)).goal)
    assert route_of(scene).modes
    assert "Bo has no goal" in refreshed(scene).complaint(None)


def test_a_fuse_adds_footprints_and_conflicts_and_clear_takes_them_away(scene):
    for name, side in (("Ada", 1), ("Bo", -1)):
        api.add_character(name, start=(-3 * side, 0, 0), goal=(3.8 * side, 0, 0))
    api.fuse()
    parts = refreshed(scene).parts
    assert len(parts["footprints", live.TAKE].layer.shape.corners)
    assert any("changes" in label.text and label.frame for label in parts["conflicts", live.TAKE].labels)
    api.clear()
    assert {kind for kind, _ in refreshed(scene).parts} == {"routes"}


def test_the_grid_leaves_out_a_wall_and_planning_leaves_the_scene_alone(scene, ada):
    yard.add_wall()
    bpy.context.window_manager.motion_fusion_overlay.grid = True
    before = state_of_file()
    x, y, z = refreshed(scene).parts["grid", scene.motion_fusion.cast[0].uid].layer.shape.corners.T
    in_line = (np.abs(x) < 0.1) & (z < 0.1)
    assert 0 < np.abs(y[in_line]).max() < 0.55
    assert state_of_file() == before


def test_a_deleted_character_leaves_no_route(scene, ada):
    assert refreshed(scene).parts
    bpy.data.objects.remove(ada)
    assert not refreshed(scene).parts


@pytest.mark.parametrize("points", [[(0, 0, 0)], [(0, 0, 0)] * 3, [(0, 0, 0), (1, 0, 0), (0, 0, 0)]])
def test_a_track_that_stands_or_turns_back_draws_no_broken_triangle(points):
    band = shapes.ribbon(np.array(points, float), (1, 1, 1, 1), 0.1)
    assert np.isfinite(band.corners).all()
    assert len(band.corners) == len(band.colours)


def test_a_start_in_the_air_has_no_grid_and_says_why(scene, ada):
    bpy.context.window_manager.motion_fusion_overlay.grid = True
    ada.location.x = -20
    assert "Ada's start" in refreshed(scene).complaint(None)


def test_a_shut_door_is_named_at_the_goal(scene, ada):
    yard.add_wall()
    yard.add_door()
    assert [label.text for label in route_of(scene).labels] == ["Blocked by Door"]


def test_a_drawn_route_goes_on_to_the_goal(scene, ada):
    points = api.add_curve(ada).data.splines.new("POLY").points
    points.add(1)
    points.foreach_set("co", (-1, 2, 0, 1, 0, 2, 0, 1))
    corners = route_of(scene).layer.shape.corners
    assert corners[:, 1].max() > 1.9
    assert corners[-1] == pytest.approx((1.5, 0, 0), abs=0.1)
