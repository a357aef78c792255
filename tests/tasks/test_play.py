"""Played clips and actions, measured on baked mannequins. The takes are the project's own, or real ones."""

import bpy
import numpy as np
import pytest
from baked import path_of
from played import furthest_slide, in_pelvis, put_on_double, sharpest_jolt, tasks_in

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips import store_motion
from motion_fusion_addon.blender.nodes.states import state_nodes
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.model.modes import Mode

WRISTS = ("hand.L", "hand.R")
BLEND = 15
"""Frames at each end in which a clip blends in and out."""


@pytest.fixture
def wave(stage):
    """A clip of no use to any mode, so that only a task plays it."""
    clip = store_motion(stage, starter_clip(Mode.WAVE).motion, "hello")
    clip.use = False
    return clip


def own_walk(length=5):
    """An action in which a mannequin walks from a stand to a stand."""
    member = api.add_character("Source", start=(0, -20, 0), goal=(length, -20, 0))
    api.fuse()
    action = member.armature.animation_data.action.copy()
    action.name, member.locked = "stroll", True
    return action


def span(result, index, name="Ada"):
    row = tasks_in(result, name)[index]
    return row["start"], row["end"]


def wrist_miss(start, end, of="hips", wrists=WRISTS):
    """The most by which Ada's wrists are off the double's, between the blends."""
    played = in_pelvis("Ada", wrists, range(start + BLEND, end - BLEND), of)
    return np.linalg.norm(
        played - in_pelvis("Double", wrists, range(1 + BLEND, 1 + end - start - BLEND), of), axis=-1
    ).max()


def block(low, high):
    bpy.ops.mesh.primitive_cube_add(size=1, location=np.add(low, high) / 2, scale=np.subtract(high, low))


def test_a_clip_is_played_at_a_place_and_a_time_with_planted_feet(wave):
    api.add_character("Ada", start=(-2, 0, 0), goal=(0, 3, 0), height=1.6)
    api.add_task("Ada", "play", clip="hello", at=(0, 0, 0), face=(0, -5, 0), time=4.0)
    result = api.fuse()
    start, end = span(result, 0)
    put_on_double("hello", 1.6)
    assert (result.problems, start) == ((), 121)
    assert wrist_miss(start, end) < 0.02
    assert path_of("Ada", "hips", frames=[start + 30])[0, 0, :2] == pytest.approx((0, 0), abs=0.1)
    assert furthest_slide("Ada", range(1, end + 40)) < 0.02
    hand = path_of("Ada", "hand.R", frames=range(start - 10, start + 1))[:, 0]
    assert np.ptp(hand[:, 2]) < 0.01


@pytest.mark.parametrize(
    ("file", "seconds"),
    [("gestures/Female1_D3_ConversationGestures.bvh", 6), ("rocketbox/m_sit_down_chair_01.bvh", None)],
)
def test_a_real_take_keeps_its_wrists_and_blends_without_a_pop(data, file, seconds):
    api.add_clip(data / "takes" / file, name="take")
    api.add_character("Ada", start=(-2, 0, 0), goal=(2, 2, 0))
    api.add_task("Ada", "go", to=(0, 0, 0))
    api.add_task("Ada", "play", clip="take", seconds=seconds)
    result = api.fuse()
    start, end = span(result, 1)
    put_on_double("take")
    assert (result.problems, start) == ((), span(result, 0)[1] + 1)
    assert wrist_miss(start, end - 25 * (seconds is None)) < 0.02
    assert furthest_slide("Ada", range(start - 10, end + 20)) < 0.02
    assert sharpest_jolt("Ada", range(start - 2, end + 3)) < 0.025


def test_a_clip_loops_or_is_cut_to_its_seconds(wave):
    for name, y, seconds in (("Ada", 0, 9.0), ("Bo", 3, 1.2)):
        api.add_character(name, start=(0, y, 0))
        api.add_task(name, "play", clip="hello", seconds=seconds)
    result = api.fuse()
    assert (span(result, 0), span(result, 0, "Bo"), result.problems) == ((1, 270), (1, 36), ())
    raised = path_of("Ada", "hand.R")[:, 0, 2] > 1.3
    assert (
        np.count_nonzero(np.diff(raised.astype(int)) == 1)
        >= 9 * starter_clip(Mode.WAVE).motion.fps // wave.length
    )
    assert furthest_slide("Ada", range(1, 290)) < 0.02
    assert path_of("Bo", "hand.R", frames=[70])[0, 0, 2] < 1.0


def test_an_action_that_travels_takes_its_room_and_the_next_task_starts_where_it_ends():
    action = own_walk()
    api.add_character("Ada", start=(0, 0, 0), heading=90)
    api.add_task("Ada", "play", clip=action, delay=0.5)
    api.add_task("Ada", "go", to=(3, 5, 0))
    api.add_character("Bo", start=(-3, 2.5, 0), goal=(3, 2.5, 0), priority=3)
    result = api.fuse()
    ada, bo = (path_of(name, "hips")[:, 0, :2] for name in ("Ada", "Bo"))
    assert not result.problems
    assert ada[span(result, 0)[1]] == pytest.approx((0, 5), abs=0.25)
    assert ada[-1] == pytest.approx((3, 5), abs=0.1)
    assert np.linalg.norm(ada - bo, axis=1).min() > 0.5
    assert [each["character"] for each in result.report["conflicts"]] == ["Bo"]


def test_an_action_is_read_on_the_rig_that_has_all_its_bones():
    action = own_walk()
    ada = api.add_character("Ada", start=(0, 0, 0), heading=0)
    for name in ("hips", "thigh.L", "thigh.R"):
        ada.armature.data.bones[name].name = f"my {name}"
    api.add_task(ada, "play", clip=action)
    assert not api.fuse().problems
    assert path_of("Ada", "my hips")[-1, 0, :2] == pytest.approx((5, 0), abs=0.25)


def test_a_walk_that_is_played_up_a_slope_stays_on_it(stage):
    action = own_walk(4)
    bpy.ops.mesh.primitive_plane_add(size=8, location=(4, 0, 0.6), rotation=(0, -0.15, 0))
    api.add_character("Ada", start=(1, 0, 0.15), heading=0)
    api.add_task("Ada", "play", clip=action, seconds=3.0, delay=0.5)
    result = api.fuse()
    assert not result.problems
    assert result.report["characters"]["Ada"]["penetration_cm"] < 1.5
    x, _, z = path_of("Ada", "hips", frames=[stage.frame_end])[0, 0]
    assert (x > 3, z - 0.151 * x) == (True, pytest.approx(0.95, abs=0.06))


@pytest.mark.parametrize("hazard", ["wall", "edge"])
def test_a_clip_with_no_room_is_refused(hazard):
    action = own_walk()
    block((2, -3, 0), (2.2, 3, 3))
    api.add_character("Ada", start=(0 if hazard == "wall" else 27, 0, 0), heading=0)
    api.add_task("Ada", "play", clip=action)
    with pytest.raises(api.MotionFusionError, match="Ada has no room to play 'stroll'"):
        api.fuse()


@pytest.mark.parametrize("part", ["upper_body", "right_arm", "left_arm", "head"])
def test_a_part_plays_over_the_walk_that_follows(wave, part):
    ada = api.add_character("Ada", start=(0, 0, 0), goal=(9, 0, 0))
    api.add_task("Ada", "play", clip="hello", part=part, time=2.0)
    result = api.fuse()
    start, end = span(result, 0)
    feet, hand = path_of("Ada", "foot.L", "foot.R", frames=range(1, 200)), path_of("Ada", "hand.R")[:, 0]
    assert (result.problems, start) == ((), 61)
    assert hand[start, 0] > 1.5
    assert (hand[start:end, 2].max() > 1.4) == (part in ("upper_body", "right_arm"))
    if part != "head":
        put_on_double("hello")
        wrist = ["hand.L" if part == "left_arm" else "hand.R"]
        assert wrist_miss(start, end, "upper_chest", wrist) < 0.02
    ada.tasks[0].time = 20
    api.fuse()
    assert path_of("Ada", "foot.L", "foot.R", frames=range(1, 200)) == pytest.approx(feet, abs=0.005)


def test_an_extra_idle_state_plays_its_own_clip(wave):
    ada = api.add_character("Ada", start=(0, 0, 0), goal=(12, 0, 0))
    tree = api.add_tree(ada)
    hub = next(node for node in state_nodes(tree) if node.state_id == tree.hub_id)
    extra, transition, both = (
        tree.nodes.new(f"MotionFusion{kind}") for kind in ("State", "Transition", "And")
    )
    extra.mode, extra.clip, transition.target_id = "idle", "hello", extra.state_id
    tree.links.new(hub.outputs[0], transition.inputs[0])
    tree.links.new(both.outputs[0], transition.inputs[1])
    for relation, limit in (("above", 3), ("below", 7)):
        compare = tree.nodes.new("MotionFusionCompare")
        compare.fact, compare.relation, compare.limit = "time", relation, limit
        tree.links.new(compare.outputs[0], both.inputs[0])
    assert not api.fuse().problems
    raised = np.flatnonzero(path_of("Ada", "hand.R")[:, 0, 2] > 1.3) / 30
    assert 3 < raised[0] < 5 < raised[-1] < 7.6


def test_a_clip_that_is_renamed_is_followed_and_an_unknown_one_refused(wave):
    api.add_character("Ada", start=(0, 0, 0))
    task = api.add_task("Ada", "play", clip="hello")
    wave.name = "hi"
    assert task.clip == "hi"
    task.clip = "bye"
    with pytest.raises(
        api.MotionFusionError, match=r"Ada's task 1 \(play\): there is no clip or action 'bye'"
    ):
        api.fuse()
