"""Groups and followers on baked armatures, given through the api."""

import bpy
import numpy as np
import pytest
from baked import path_of
from played import tasks_in

from motion_fusion_addon import api
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body


def walk(heights, starts, to, **keys):
    names = ("Ada", "Bo", "Cy")[: len(heights)]
    for name, height, start in zip(names, heights, starts, strict=True):
        api.add_character(name, start=(*start, 0), height=height)
    api.add_task("Ada", "go", to=(*to, 0), label="walk", **keys)
    for name in names[1:]:
        api.add_task(name, "join", task="walk")
    return api.fuse()


def palms(name, side, height, frames):
    """(frames, 3), the middle of the palm's surface, carried by the hand's bone."""
    armature, body, rows = bpy.data.objects[name], mannequin_body(height), []
    bone = armature.pose.bones[f"hand.{side}"]
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        wrist, along = (np.array(armature.matrix_world @ point) for point in (bone.head, bone.tail))
        rows.append(wrist + (along - wrist) / np.linalg.norm(along - wrist) * -body.palm[0, 2])
    return np.array(rows), abs(body.palm[0, 1])


@pytest.mark.parametrize("heights", [(1.68, 1.84), (1.8, 1.1)], ids=["adults", "with a child"])
def test_joined_hands_stay_within_two_centimetres(heights):
    result = walk(heights, [(0, 0), (0, 0.7)], (7, 2), hold_hands=True)
    frames = range(60, bpy.context.scene.frame_end + 1, 3)
    (hers, her_depth), (his, his_depth) = (
        palms("Ada", "L", heights[0], frames),
        palms("Bo", "R", heights[1], frames),
    )
    assert not result.problems
    assert np.abs(np.linalg.norm(hers - his, axis=1) - her_depth - his_depth).max() < 0.02


@pytest.mark.parametrize("third", [-0.9, 1.6], ids=["on both sides", "on one side"])
def test_three_pass_a_door_in_file_and_form_up_within_five_metres(third):
    for side in (1, -1):
        bpy.ops.mesh.primitive_cube_add(location=(0, side * 15.45, 1.5), scale=(0.1, 15, 1.5))
    result = walk((1.7, 1.84, 1.62), [(-7, 0), (-7, 0.8), (-7, third)], (9, 0))
    hips = np.array([path_of(name, "hips")[:, 0] for name in ("Ada", "Bo", "Cy")])
    in_the_door, formed = np.abs(hips[..., 0]) < 0.3, hips[:, :, 0].max(0) > 5
    assert not result.problems
    assert in_the_door.sum(0).max() == 1
    assert np.ptp(hips[:, formed, 0], axis=0).max() < 0.35
    assert np.diff(np.sort(hips[:, formed, 1], axis=0), axis=0) == pytest.approx(0.75, abs=0.15)


def test_two_of_one_height_are_out_of_step_and_the_report_lists_their_tasks():
    result = walk((1.75, 1.75), [(-14, 0), (-14, 0.8)], (14, 0))
    feet = (path_of(name, "foot.L", "foot.R", frames=range(90, 600, 2))[..., 0] for name in ("Ada", "Bo"))
    assert abs(np.corrcoef([each[:, 0] - each[:, 1] for each in feet])[0, 1]) < 0.8
    (hers,), (his,) = tasks_in(result, "Ada"), tasks_in(result, "Bo")
    assert [(row["do"], row["label"]) for row in (hers, his)] == [("go", "walk"), ("join", None)]
    assert (his["start"], his["end"]) == pytest.approx((hers["start"], hers["end"]), abs=12)


def test_a_follower_is_kept_in_a_shot_file_and_follows_a_locked_leader(tmp_path):
    api.add_character("Ada", start=(0, 0, 0), goal=(8, 0, 0))
    api.add_character("Bo", start=(-2, 1, 0))
    api.add_task("Bo", "follow", leader="Ada", distance=2.5)
    api.save_shot(tmp_path / "shot.toml")
    assert 'leader = "Ada"' in (tmp_path / "shot.toml").read_text()
    for locked in (False, True):
        bpy.context.scene.motion_fusion.cast[0].locked = locked
        result = api.fuse()
        assert not result.problems
        assert path_of("Bo", "hips")[-1, 0, :2] == pytest.approx((5.5, 0), abs=0.25)
        assert [row["label"] for row in tasks_in(result, "Bo")] == [None]


def test_a_runner_who_is_a_second_later_moves_the_talk_the_leaving_and_the_follower(data):
    api.load_shot(data.parent / "shots/tasks/company.toml")
    before = api.fuse()
    follower = path_of("Cy", "hips")[:, 0]
    bpy.context.scene.motion_fusion.cast[1].delay += 1
    after = api.fuse()
    for name, task in (("Ada", 0), ("Ada", 1), ("Bo", 1), ("Bo", 2), ("Cy", 0)):
        old, new = (tasks_in(result, name)[task] for result in (before, after))
        assert (new["start"] - old["start"], new["end"] - old["end"]) == pytest.approx((30, 30), abs=1)
    assert path_of("Cy", "hips")[30:, 0, :2] == pytest.approx(follower[:, :2], abs=0.1)
