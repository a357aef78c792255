"""Tasks going in through the api and the shot file, and out again."""

import tomllib

import bpy
import pytest
from baked import keys_of, state_of_file

from motion_fusion_addon import api

SHOT = """
set = "floor.obj"
seconds = 9

[[character]]
name = "Zoë"
start = [0, 0, 0]
moving = true
task = [
    { do = "Go", to = [4, 0, 0], via = [2, 1, 0], speed = 1.1, face = "Bo", label = "là-bas" },
    { do = "wave", label = 'say "hi"', delay = 0.25 },
]

[[character]]
name = "Bo"
start = [4, 4, 0]
goal = [0, 4, 0]
task = [{ do = "wait", until = "là-bas", look = "Zoë" }, { do = "join", task = 'say "hi"' }]

[[character]]
name = "Cy"
start = [-3, -3, 0]
"""


@pytest.fixture
def shot(tmp_path):
    (tmp_path / "floor.obj").write_text("v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n")
    (tmp_path / "shot.toml").write_text(SHOT, encoding="utf-8")
    bpy.ops.wm.read_homefile(use_empty=True)
    return tmp_path / "shot.toml"


def test_a_shot_with_tasks_is_saved_as_it_was_loaded(shot):
    scene = api.load_shot(shot)
    assert (api.fuse().problems, scene.frame_end) == ((), 270)
    keys = [keys_of(name) for name in ("Zoë", "Bo", "Cy")]
    again = shot.with_name("again.toml")
    assert api.save_shot(again) == []
    saved = tomllib.loads(again.read_text("utf-8"))
    assert (saved["seconds"], "goal" in saved["character"][0]) == (9, False)
    assert saved["character"][1]["task"] == tomllib.loads(SHOT)["character"][1]["task"]
    bpy.ops.wm.read_homefile(use_empty=True)
    api.load_shot(again)
    api.fuse()
    assert [keys_of(name) for name in ("Zoë", "Bo", "Cy")] == keys


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('do = "Go"', 'do = "goto"', "character 'Zoë', task 1: 'do' must be one of go, follow, wait"),
        ("speed =", "sped =", "task 1: unknown key 'sped'. The nearest known one is 'speed'"),
        ("to = [4, 0, 0], ", "", "task 1: the key 'to' is missing"),
        ('face = "Bo"', 'face = "Bob"', "no object 'Bob'. The nearest name is 'Bo'"),
        ("seconds = 9", "seconds = 99999", "the limit is 54,000"),
    ],
)
def test_a_mistake_in_a_file_is_named(shot, old, new, words):
    shot.write_text(SHOT.replace(old, new), encoding="utf-8")
    before = state_of_file()
    with pytest.raises(api.MotionFusionError, match=words):
        api.load_shot(shot)
    assert state_of_file() == before


@pytest.mark.parametrize(
    ("do", "keys", "words"),
    [
        ("sing", {}, "'do' must be one of"),
        ("go", {}, "the key 'to' is missing"),
        ("go", {"to": (1, 2)}, "A place is a point"),
        ("go", {"to": (1, 2, 0), "speed": -1}, "'speed' must be a number from"),
        ("wait", {"to": (1, 2, 0)}, "unknown key 'to'"),
        ("wait", {"look": "Nobody"}, "no character or object 'Nobody'"),
        ("play", {"clip": "x", "part": "tail"}, "'part' must be one of body"),
    ],
)
def test_a_bad_call_adds_nothing(do, keys, words):
    ada = api.add_character("Ada")
    before = state_of_file()
    with pytest.raises(api.MotionFusionError, match=words):
        api.add_task(ada, do, **keys)
    assert (state_of_file(), len(ada.tasks)) == (before, 0)


def test_a_made_up_goal_goes_with_the_first_task_but_a_placed_one_stays():
    api.add_character("Ada")
    api.add_character("Bo", goal=(1, 2, 0))
    api.add_character("Cy").goal.location.x = 7
    for name in ("Ada", "Bo", "Cy"):
        api.add_task(name, "wait", seconds=1)
    assert [bool(member.goal) for member in bpy.context.scene.motion_fusion.cast] == [False, True, True]


def test_a_task_is_moved_and_removed_with_its_markers(stage):
    ada = api.add_character("Ada")
    objects = set(stage.objects) - {ada.goal}
    api.add_task(ada, "wait", seconds=1)
    api.move_item(api.add_task(ada, "go", to=(1, 0, 0), via=[(1, 1, 0)], look=(0, 0, 2)), by=-1)
    api.remove_item(ada.tasks[0])
    assert ([task.do for task in ada.tasks], set(stage.objects)) == (["wait"], objects)


def test_tasks_are_in_scene_units(stage):
    stage.unit_settings.scale_length = 0.5
    api.add_character("Ada", start=(0, 0, 0))
    task = api.add_task("Ada", "go", to=(20, 0, 0), speed=1.0)
    report = api.fuse().report["characters"]["Ada"]
    assert (task.speed, report["distance_m"]) == (2.0, 10.0)
    assert report["tasks"][0]["end"] == pytest.approx(335, abs=15)
