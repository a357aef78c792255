"""A kind that one outside module defines works in a shot file, the `api` and the sidebar."""

import tomllib
from dataclasses import dataclass

import bpy
import numpy as np
import pytest
from baked import keys_of, state_of_file
from toy_task import TOWARDS, Nod

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.core.model.settings import Choice, Number, setting
from motion_fusion_addon.core.model.task import Task
from motion_fusion_addon.core.tasks import registry
from motion_fusion_addon.ui import task_status, tasks

SHOT = """
[[character]]
name = "Ada"
start = [0, 0, 0]
heading = 0
task = [{ do = "nod", degrees = 30, towards = "Side", label = "yes", after = "there", delay = 0.5 }]

[[character]]
name = "Bo"
start = [-1, 3, 0]
task = [{ do = "go", to = [0.5, 3, 0], label = "there" }, { do = "go", to = [1.5, 3, 0], after = "yes" }]
"""


@pytest.fixture(autouse=True)
def nod():
    before = set(registry.kinds())
    yield registry.register(Nod)
    for do in registry.kinds().keys() - before:
        registry.unregister(registry.kinds()[do])


@pytest.fixture
def cy(scene):
    """Stands facing +X."""
    bpy.ops.mesh.primitive_plane_add(size=20)
    return api.add_character("Cy", start=(0, 0, 0), heading=0)


def dip(name, since=1):
    """The frame on which the keyed head tilts most from an earlier one, and its degrees about X and Y."""
    scene, armature, turns = bpy.context.scene, bpy.data.objects[name], []
    for frame in range(since, scene.frame_end + 1):
        scene.frame_set(frame)
        turns.append((armature.matrix_world @ armature.pose.bones["head"].matrix).to_quaternion())
    vectors = np.degrees([(turn @ turns[0].inverted()).to_exponential_map() for turn in turns])[:, :2]
    most = np.linalg.norm(vectors, axis=1).argmax()
    return since + most, vectors[most]


def test_it_is_loaded_cued_fused_saved_and_loaded_again(scene, write_shot, tmp_path):
    api.load_shot(write_shot(SHOT))
    result = api.fuse()
    (nod,), (there, onward) = (result.report["characters"][name]["tasks"] for name in ("Ada", "Bo"))
    assert (nod["do"], nod["end"] - nod["start"] + 1, result.problems) == ("nod", 30, ())
    assert nod["start"] == pytest.approx(there["end"] + 1 + 15, abs=2)
    assert onward["start"] == pytest.approx(nod["end"] + 1, abs=2)
    frame, turn = dip("Ada", nod["start"])
    assert frame == pytest.approx(there["end"] + 30, abs=2)
    assert turn == pytest.approx((30, 0), abs=4)

    keys = keys_of("Ada")
    assert api.save_shot(tmp_path / "saved.toml") == []
    assert tomllib.loads((tmp_path / "saved.toml").read_text())["character"][0]["task"] == [
        {"do": "nod", "degrees": 30, "towards": "side", "label": "yes", "after": "there", "delay": 0.5}
    ]
    new_file()
    api.load_shot(tmp_path / "saved.toml")
    api.fuse()
    assert keys_of("Ada") == keys


def test_a_second_fuse_follows_its_settings(cy):
    task = api.add_task(cy, "nod", time=1)
    api.fuse()
    first, (frame, turn) = keys_of("Cy"), dip("Cy")
    assert (frame, *turn) == pytest.approx((45, 0, 20), abs=4)
    task.degrees = 40
    api.fuse()
    assert dip("Cy")[1] == pytest.approx((0, 40), abs=4)
    task.towards = "side"
    api.fuse()
    assert dip("Cy")[1] == pytest.approx((40, 0), abs=4)
    task.degrees, task.towards = 20, "front"
    api.fuse()
    assert keys_of("Cy") == first


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"degrees": 90}, "from 5 to 45"), ({"towards": "back"}, "front, side"), ({"degres": 9}, "'degrees'")],
)
def test_its_keys_are_checked(cy, keys, message):
    with pytest.raises(api.MotionFusionError, match=message):
        api.add_task(cy, "nod", **keys)
    assert not cy.tasks


def test_the_sidebar_adds_it_and_lists_its_rows(cy, scene, interface):
    assert bpy.ops.motion_fusion.add_task(do="nod") == {"FINISHED"}
    (task,) = cy.tasks
    assert tasks.AddTask.description(bpy.context, task) == "Dip the head once"
    rows = [each.name for each in tasks.keys_in_order(Nod)]
    assert rows == ["degrees", "towards", "face", "look", "label", "after", "time", "delay"]
    stored = task.bl_rna.properties
    assert (stored["degrees"].name, stored["degrees"].hard_min, stored["degrees"].hard_max) == (
        "Degrees",
        5,
        45,
    )
    assert (task_status.summary_of(task), task_status.fault_of(scene, task)) == ("Nod", "")
    task.degrees, task.delay = 35, 1
    bpy.ops.motion_fusion.fuse()
    frame, turn = dip("Cy")
    assert (frame, *turn) == pytest.approx((sum(task.fused_frames) / 2, 0, 35), abs=4)


def test_a_stored_task_of_an_unknown_kind_is_refused_by_name_and_kept(cy, tmp_path, write_shot):
    api.add_task(cy, "nod", degrees=12, towards="side")
    save_copy(tmp_path / "nod.blend")
    registry.unregister(Nod)
    scene = open_file(tmp_path / "nod.blend")
    before, task = state_of_file(), scene.motion_fusion.cast[0].tasks[0]
    with pytest.raises(api.MotionFusionError, match=r"Cy's task 1 \(nod\)"):
        api.fuse()
    with pytest.raises(api.MotionFusionError, match="'nod'"):
        api.load_shot(write_shot(SHOT))
    assert state_of_file() == before
    assert "'nod'" in task_status.fault_of(scene, task)
    registry.register(Nod)
    api.fuse()
    assert dip("Cy")[1] == pytest.approx((12, 0), abs=4)


def test_an_edited_module_can_be_registered_again(cy):
    @registry.register
    @dataclass(frozen=True, eq=False, kw_only=True)
    class Edited(Nod):
        towards: str = setting(Choice((*TOWARDS, ("back", 2, "Chin up"))), "Towards", "Which way", "front")

    assert api.add_task(cy, "nod", towards="back").towards == "back"


def test_kinds_that_share_a_key_keep_their_own_ranges_and_defaults(cy):
    @registry.register
    @dataclass(frozen=True, eq=False, kw_only=True)
    class Spin(Task):
        do = "spin"
        degrees: float = setting(Number(-360, 360), "Degrees", "How far", 180.0)

    for do, degrees in (("nod", None), ("spin", None), ("spin", -90)):
        api.add_task(cy, do, degrees=degrees)
    assert [task.degrees for task in cy.tasks] == [20, 180, -90]
    cy.tasks[0].degrees = 100
    with pytest.raises(api.MotionFusionError, match=r"task 1 \(nod\): its 'Degrees' must be from 5 to 45"):
        api.fuse()
