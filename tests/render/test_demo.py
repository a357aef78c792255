"""The demo shows what the README says that it does."""

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view

from motion_fusion_addon.api.demo import write_demo


def in_the_picture(name, frame):
    """Across and up from 0 to 1: a character's head, and its left foot."""
    scene, obj = bpy.context.scene, bpy.data.objects[name]
    scene.frame_set(frame)
    joints = (obj.matrix_world @ obj.pose.bones[bone].head for bone in ("head", "foot.L"))
    return np.array([world_to_camera_view(scene, scene.camera, joint)[:2] for joint in joints])


def test_the_demo_has_all_that_it_is_said_to_and_shows_it_near(scene, tmp_path):
    result = write_demo(tmp_path / "new folder", video=False)
    assert result.problems == ()
    assert [path.name for path in (tmp_path / "new folder").iterdir()] == ["demo.blend"]
    assert bpy.context.scene.camera

    people = result.report["characters"]
    cast = [[span["mode"] for span in people[name]["modes"]] for name in ("Ada", "Bo", "Cy", "Di")]
    assert len(bpy.context.scene.motion_fusion.cast) == 4 < len(people), "there are passers-by"
    assert {mode for modes in cast for mode in modes} >= {"stoop", "step_over", "stairs", "handshake"}
    assert "idle" in cast[2][1 : cast[2].index("stoop")], "Cy waits at the gate"
    assert all(bpy.data.objects[name].animation_data for name in ("Door", "Cup"))

    wanted = {"Ada": ("stairs", "stoop", "handshake", "talk"), "Bo": ("step_over",), "Di": ("pick_up", "sit")}
    for name, events in wanted.items():
        rows = {row.get("do") or row["mode"]: row for row in (*people[name]["modes"], *people[name]["tasks"])}
        for event in events:
            seen = in_the_picture(name, (rows[event]["start"] + rows[event]["end"]) // 2)
            assert ((seen > 0) & (seen < 1)).all() and np.ptp(seen[:, 1]) > 0.2, (name, event, seen)
