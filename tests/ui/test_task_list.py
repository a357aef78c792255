"""The buttons of the Tasks list, what its rows say, and the routes that the overlay draws for tasks."""

import bpy
import numpy as np
import pytest
from baked import path_of, state_of_file

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import open_file, save_copy
from motion_fusion_addon.core.model.settings import declared
from motion_fusion_addon.core.model.task import Task
from motion_fusion_addon.core.tasks import kinds
from motion_fusion_addon.ui.common import selection
from motion_fusion_addon.ui.overlay import live
from motion_fusion_addon.ui.task_status import fault_of, summary_of
from motion_fusion_addon.ui.tasks import keys_in_order

ops = bpy.ops.motion_fusion


@pytest.fixture
def cy(floor):
    """With a goal that nobody has placed, which its first task takes away."""
    return api.add_character("Cy", start=(-2, 0, 0), heading=0)


@pytest.fixture
def pair(scene, cy):
    api.add_character("Bo", start=(1, 2, 0))
    return tuple(scene.motion_fusion.cast)


def frames_of(member):
    return [
        tuple(task.fused_frames) if task.is_property_set("fused_frames") else None for task in member.tasks
    ]


@pytest.mark.parametrize("do", kinds())
def test_each_kind_has_a_row_for_each_key_and_leaves_no_marker_behind(cy, do):
    before = set(bpy.data.objects.keys()) - {cy.goal.name}
    assert ops.add_task(do=do) == {"FINISHED"}
    rows = [*keys_in_order(kinds()[do]), *(key for key in declared(Task).values() if key.panel == "style")]
    assert sorted(each.name for each in rows) == sorted(declared(kinds()[do]))
    assert kinds()[do].icon in bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items
    for key in {"via", "at", "face", "look"} & declared(kinds()[do]).keys():
        ops.add_task_place(key=key)
        assert bpy.context.active_object in cy.tasks[0].objects()
    ops.remove_task()
    assert (len(cy.tasks), set(bpy.data.objects.keys())) == (0, before)


def test_a_walk_that_is_blocked_with_buttons_is_walked(scene, cy):
    ops.add_task(do="go")
    bpy.context.active_object.location = (1, 0, 0)
    bpy.context.view_layer.update()
    for place in ((-0.5, 1.2, 0), (4, 4, 0)):
        ops.add_task_place(key="via")
        bpy.context.active_object.location = place
    ops.remove_task_place(key="via", index=1)
    ops.add_task(do="wait")
    cy.tasks[1].seconds = 1
    ops.move_task(by=-1)
    assert ([task.do for task in cy.tasks], cy.active_task) == (["wait", "go"], 0)
    ops.add_goal()
    cy.goal.location = (1, -1.5, 0)
    assert not ops.add_goal.poll()
    ops.fuse()
    hips = path_of("Cy", "hips")[:, 0, :2]
    assert (*hips[28], *hips[cy.tasks[1].fused_frames[1] - 1], *hips[-1]) == pytest.approx(
        (-2, 0, 1, 0, 1, -1.5), abs=0.15
    )
    assert np.linalg.norm(hips - (-0.5, 1.2), axis=1).min() < 0.4


def test_a_new_via_lies_on_the_way(cy):
    api.add_task(cy, "go", to=(0, 0, 0))
    api.add_task(cy, "go", to=(0, 4, 0))
    api.add_task(cy, "go", to=(5, 4, 0))
    cy.active_task = 1
    for place in ((0, 2, 0), (0, 3, 0)):
        ops.add_task_place(key="via")
        assert tuple(bpy.context.active_object.location) == place


@pytest.mark.parametrize(
    ("operator", "keys"),
    [
        ("add_task", {"do": "fly"}),
        ("add_task_place", {"key": "speed"}),
        ("add_task_place", {"key": "at"}),
        ("remove_task_place", {"key": "via", "index": 0}),
        ("remove_task_place", {"key": "to"}),
        ("show_task", {"index": 0}),
        ("show_task", {"index": 3}),
    ],
)
def test_a_wrong_call_is_refused_with_a_message(cy, operator, keys):
    ops.add_task(do="go")
    before = state_of_file()
    with pytest.raises(RuntimeError) as refusal:
        getattr(ops, operator)(**keys)
    assert "Traceback" not in str(refusal.value)
    assert state_of_file() == before


def test_a_handshake_and_a_join_find_each_other(scene, pair):
    cy, bo = pair
    for count in range(2):
        scene.motion_fusion.active_character = 0
        ops.add_task(do="handshake")
        assert "Join" in fault_of(scene, cy.tasks[count])
        scene.motion_fusion.active_character = 1
        ops.add_task(do="join")
        assert fault_of(scene, cy.tasks[count]) == fault_of(scene, bo.tasks[count]) == ""
    assert [task.task for task in bo.tasks] == ["handshake", "handshake 2"]
    assert [meeting["action"] for meeting in api.fuse().report["meetings"]] == ["handshake"] * 2


def test_cues_follow_a_renamed_label(pair, tmp_path):
    cy, bo = pair
    api.add_task(cy, "wave", label="hi")
    api.add_task(cy, "wait", seconds=1, label="rest", after="hi")
    api.add_task(bo, "join", task="hi")
    api.add_task(bo, "wait", until="hi", after="rest")
    save_copy(tmp_path / "cues.blend")
    cy, bo = open_file(tmp_path / "cues.blend").motion_fusion.cast

    def cues():
        return cy.tasks[1].after, bo.tasks[0].task, bo.tasks[1].until, bo.tasks[1].after

    cy.tasks[0].label = "Grüß dich"
    assert cues() == (*["Grüß dich"] * 3, "rest")
    for on_the_way in ("", "rest"):
        cy.tasks[0].label = on_the_way
        assert cues() == (*["Grüß dich"] * 3, "rest")
    cy.tasks[0].label = "hello"
    assert cues() == (*["hello"] * 3, "rest")


def test_rows_say_what_each_task_is_and_what_it_lacks(scene, cy):
    api.add_task(cy, "go", to=(0, 0, 0), label="in")
    api.add_task(cy, "wait", seconds=1.5)
    api.add_task(cy, "wait", until="out")
    api.add_task(cy, "go", to=(1, 0, 0), label="to the window")
    ops.add_task(do="play")
    assert [*map(summary_of, cy.tasks)] == ["Go: in", "Wait 1.5 s", "Wait until out", "to the window", "Play"]
    bpy.data.objects.remove(cy.tasks[3].to)
    faults = ["", "", "No task is labelled 'out'.", "Fill in 'To'.", "Fill in 'Clip'."]
    assert [fault_of(scene, task) for task in cy.tasks] == faults
    cy.tasks[1].label, cy.tasks[0].speed = "in", 0.01
    assert "'Speed' must be from 0.05" in fault_of(scene, cy.tasks[0])
    assert "Another task" in fault_of(scene, cy.tasks[1])


def test_tasks_keep_their_frames_until_the_keys_are_cleared(scene, cy):
    scene.frame_start, scene.frame_end, scene.motion_fusion.use_scene_range = 11, 70, True
    for seconds in (1, 2, 1):
        api.add_task(cy, "wait", seconds=seconds)
    ops.fuse()
    assert frames_of(cy) == [(11, 40), (41, 70), None]
    ops.show_task(index=1)
    assert (scene.frame_current, cy.active_task) == (41, 1)
    ops.move_task(by=-1)
    assert frames_of(cy) == [(41, 70), (11, 40), None]
    ops.clear()
    assert frames_of(cy) == [None] * 3


def test_selecting_a_marker_picks_its_task(scene, pair):
    cy, _ = pair
    for x in (0, 1):
        api.add_task(cy, "go", to=(x, 0, 0))
    bpy.context.view_layer.update()
    selection.select_only(bpy.context, cy.tasks[0].to)
    selection.follow_viewport()
    assert (scene.motion_fusion.active_character, cy.active_task) == (0, 0)


def overlaid(scene, member):
    """The corners of a character's band, and the overlay's complaint."""
    bpy.context.view_layer.update()
    live.mark_stale()
    picture = live.picture_of(scene)
    while picture.step(scene):
        pass
    part = picture.parts.get(("routes", member.uid))
    return part and part.layer.shape.corners, picture.complaint(member.uid)


def passes(corners, *places):
    return all(np.linalg.norm(corners - place, axis=1).min() < 0.4 for place in places)


def test_the_band_leads_through_the_places_of_tasks_and_on_to_a_goal(scene, pair):
    cy, bo = pair
    api.add_task(cy, "go", to=(0, -2, 0), via=[(-2, -2, 0)])
    api.add_task(cy, "handshake", at=(2, -1, 0), label="hi")
    api.add_task(cy, "go", to=(-2, 0, 0))
    api.add_task(bo, "join", task="hi")
    corners, complaint = overlaid(scene, cy)
    assert passes(corners, (-2, -2, 0), (0, -2, 0), (2, -1, 0)) and not complaint
    assert overlaid(scene, bo)[0][-1] == pytest.approx((2, -1, 0), abs=0.15)
    scene.motion_fusion.active_character = 0
    ops.add_goal()
    cy.goal.location, cy.tasks[0].to.location = (-3, 3, 0), (0, -3.5, 0)
    assert passes(overlaid(scene, cy)[0], (0, -3.5, 0), (-3, 3, 0))


def test_one_who_only_stands_needs_no_goal_until_its_last_task_is_removed(scene, cy):
    api.add_task(cy, "wait", seconds=1)
    corners, complaint = overlaid(scene, cy)
    assert (np.linalg.norm(corners - (-2, 0, 0), axis=1) < 0.2).all() and not complaint
    ops.remove_task()
    assert "no goal" in overlaid(scene, cy)[1]


def test_the_band_stays_while_a_clip_is_still_to_be_picked(scene, cy):
    api.add_task(cy, "go", to=(1, 1, 0))
    ops.add_task(do="play")
    assert passes(overlaid(scene, cy)[0], (1, 1, 0))
