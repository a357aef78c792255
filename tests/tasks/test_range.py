"""Starting in mid-stride, and cutting the shot."""

import bpy
import numpy as np
import pytest
from baked import curves_of, path_of
from played import furthest_slide, sharpest_jolt, tasks_in
from rooms import joined_world, speeds
from staging import fused, mannequin, obstacle

from motion_fusion_addon import api


def cut_at(scene, frame):
    scene.frame_end, scene.motion_fusion.use_scene_range = frame, True


@pytest.mark.parametrize("speed", [None, 3.2])
def test_one_who_is_moving_is_in_stride_on_the_first_frame_and_the_last(stage, speed):
    api.add_character("Ada", start=(-25, 0, 0), goal=(25, 0, 0), moving=True, speed=speed)
    cut_at(stage, 90)
    result = api.fuse()
    hips = path_of("Ada", "hips")[:, 0]
    pace = np.diff(hips[:, 0]) * 30
    assert not result.problems
    assert hips[0, :2] == pytest.approx((-25, 0), abs=0.1)
    assert (pace[:5].mean(), pace[-5:].mean()) == pytest.approx((pace.mean(),) * 2, rel=0.2)
    assert pace.mean() == pytest.approx(speed or 1.3, rel=0.08)
    assert furthest_slide("Ada", range(1, 91)) < 0.02
    assert sharpest_jolt("Ada", range(1, 12)) < 1.2 * sharpest_jolt("Ada", range(20, 91))


def test_one_who_is_moving_keeps_its_arrival_and_gives_way():
    api.add_character("Ada", start=(-4, 0, 0), goal=(4, 0, 0), moving=True, arrive=8.0)
    api.add_character("Bo", start=(4, 0.1, 0), goal=(-5, 0, 0), moving=True, priority=1)
    result = api.fuse()
    ada, bo = (path_of(name, "hips")[:, 0, :2] for name in ("Ada", "Bo"))
    assert not result.problems
    assert np.linalg.norm(ada - bo, axis=1).min() > 0.5
    assert (ada[3, 0] - ada[0, 0]) * 10 > 0.8
    assert (abs(ada[225, 0] - 4) > 0.03, abs(ada[243, 0] - 4) < 0.06) == (True, True)


@pytest.mark.parametrize(("options", "first"), [({"delay": 1}, None), ({}, "wait")])
def test_moving_with_a_stand_is_refused(options, first):
    api.add_character("Ada", start=(0, 0, 0), goal=(4, 0, 0), moving=True, **options)
    if first:
        api.add_task("Ada", first, seconds=1)
    with pytest.raises(api.MotionFusionError, match="Ada is to start moving"):
        api.fuse()


def test_nothing_after_the_cut_is_keyed_or_reported(stage):
    api.add_character("Ada", start=(-25, 0, 0))
    api.add_task("Ada", "go", to=(25, 0, 0), label="far")
    api.add_task("Ada", "wait", seconds=900_000)
    api.add_character("Bo", start=(25, 0, 0), goal=(-25, 0, 0))
    api.add_character("Cy", start=(0, 5, 0), goal=(1, 5, 0))
    cut_at(stage, 120)
    result = api.fuse()
    last = {
        name: max(c.range()[1] for c in curves_of(bpy.data.objects[name].animation_data.action))
        for name in ("Ada", "Bo", "Cy")
    }
    assert (last, stage.frame_end, result.report["frame_end"]) == (dict.fromkeys(last, 120), 120, 120)
    assert [(row["start"], row["end"]) for row in tasks_in(result, "Ada")] == [(1, 120), (None, None)]
    assert (result.problems, result.report["conflicts"]) == ((), [])
    assert result.report["characters"]["Bo"]["modes"][-1]["end"] == 120


@pytest.mark.parametrize("kind", ["jump", "climb"])
def test_a_cut_anywhere_leaves_the_motion_before_it_as_it_was(kind):
    boxes, rise = obstacle(kind, 0.8)
    world, ada = joined_world(boxes), mannequin(goal=(6, 0, rise))
    whole = fused(world, ada).performances["Ada"].motion
    for seconds in (0.1, 1.5, 2.4, 3.0, 3.6, 4.4, 5.6):
        take = fused(world, ada, seconds=seconds)
        motion = take.performances["Ada"].motion
        assert (len(motion), len(speeds(take.schedule.tracks["Ada"])) + 1) == (round(30 * seconds),) * 2
        assert not take.problems
        assert np.abs(motion.root - whole.root[: len(motion)]).max() < 0.06
