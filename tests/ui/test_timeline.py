"""The bars of the Timeline and their links; where a dragged bar lands; and what live mode fuses after."""

import bpy
import pytest

from motion_fusion_addon import api
from motion_fusion_addon.ui.common import live
from motion_fusion_addon.ui.timeline.bars import GOAL, Link, bars_of, links_of

ADA, BO = 0, 1


@pytest.fixture
def pair(scene, floor):
    api.add_character("Ada", start=(-4, 0, 0), heading=90)
    api.add_character("Bo", start=(0, 2.5, 0), goal=(3, 3, 0))
    api.add_task("Ada", "go", to=(-1, 0, 0), label="in")
    api.add_task("Ada", "talk", seconds=2, label="chat")
    api.add_task("Ada", "go", to=(-3, -3, 0), after="chat", delay=0.5)
    api.add_task("Bo", "wait", until="in")
    api.add_task("Bo", "join", task="chat")
    api.fuse()
    return scene.motion_fusion.cast


def bar(character, task):
    return next(each for each in bars_of(bpy.context.scene, character) if each.task == task)


def test_each_task_is_a_bar_on_its_frames_and_each_cue_a_link(scene, pair):
    rows = api.fuse().report["characters"]["Ada"]["tasks"]
    ada, bo = (list(bars_of(scene, each)) for each in (ADA, BO))
    assert [(each.start, each.end - 1) for each in ada] == [(row["start"], row["end"]) for row in rows]
    assert [(each.do, each.task) for each in bo] == [("wait", 0), ("talk", 1), ("go", GOAL)]
    assert set(links_of(scene, ada + bo)) == {
        Link(ADA, ada[1].end, ADA, ada[2].start),
        Link(ADA, ada[0].end, BO, bo[0].end),
        Link(ADA, ada[1].start, BO, bo[1].start),
    }
    api.add_task("Ada", "wait")
    assert (bar(ADA, 3).start, bar(ADA, 3).is_fused) == (ada[-1].end, False)


@pytest.mark.parametrize(
    ("character", "task", "frames"), [(ADA, 0, 30), (ADA, 1, 45), (BO, 1, 45), (ADA, 2, 20), (ADA, 2, -10)]
)
def test_a_dragged_bar_starts_where_it_was_put_after_the_next_fuse(pair, character, task, frames):
    for drags in (1, 2) if frames > 0 else (1,):
        wanted = bar(character, task).start + frames
        bpy.ops.motion_fusion.retime_task(character=character, task=task, frames=frames)
        assert bar(character, task).start == wanted
        assert not api.fuse().problems
        assert bar(character, task).start == pytest.approx(wanted, abs=3), drags
    assert pair[ADA].tasks[2].after == "chat"


@pytest.mark.parametrize(
    ("character", "task", "frames"), [(ADA, 0, 30), (BO, 1, -20), (BO, 0, 15), (BO, GOAL, 25)]
)
def test_a_dragged_end_is_where_the_task_ends_after_the_next_fuse(pair, character, task, frames):
    wanted = bar(character, task).end + frames
    bpy.ops.motion_fusion.retime_task(character=character, task=task, frames=frames, end=True)
    assert not api.fuse().problems
    assert bar(character, task).end == pytest.approx(wanted, abs=4)


def test_one_with_only_a_goal_is_delayed_by_its_bar(ada):
    api.fuse()
    wanted = bar(ADA, GOAL).start + 30
    bpy.ops.motion_fusion.retime_task(task=GOAL, frames=30)
    api.fuse()
    assert bar(ADA, GOAL).start == pytest.approx(wanted, abs=3)


def test_a_bar_with_no_frames_can_not_be_moved(pair):
    api.clear()
    with pytest.raises(RuntimeError, match="Fuse first"):
        bpy.ops.motion_fusion.retime_task(frames=5)


def test_live_mode_fuses_after_a_change_but_not_after_looking_round(scene, pair):
    bpy.context.window_manager.motion_fusion_live = True
    assert live.is_due(scene)
    for change in (
        lambda: setattr(pair[BO].goal.location, "x", 4),
        lambda: setattr(pair[ADA].tasks[1], "seconds", 3),
        lambda: setattr(scene.objects["Floor"].scale, "x", 1.1),
    ):
        bpy.ops.motion_fusion.fuse()
        scene.frame_set(scene.frame_current + 20)
        scene.motion_fusion.active_character = pair[ADA].active_task = 0
        pair[ADA].armature.select_set(True)
        assert not live.is_due(scene)
        change()
        assert live.is_due(scene)


def test_live_mode_notices_keys_sizes_units_and_every_place(scene, ada):
    bpy.context.window_manager.motion_fusion_live = True
    goal, floor = scene.motion_fusion.cast[ADA].goal, scene.objects["Floor"]
    floor.keyframe_insert("location", frame=1)
    for change in (
        lambda: setattr(goal.location, "x", -1),
        lambda: setattr(goal.location, "x", -2),
        lambda: setattr(goal, "empty_display_size", 2),
        lambda: floor.keyframe_insert("location", frame=9),
        lambda: setattr(scene.unit_settings, "scale_length", 0.5),
    ):
        live.note_fused(scene)
        scene.frame_set(scene.frame_current + 3)
        assert not live.is_due(scene)
        change()
        assert live.is_due(scene)


def test_a_join_does_not_move_the_task_of_a_locked_character(pair):
    pair[ADA].locked = True
    with pytest.raises(RuntimeError, match="Ada is locked"):
        bpy.ops.motion_fusion.retime_task(character=BO, task=1, frames=5)
    assert pair[ADA].tasks[1].time == 0
