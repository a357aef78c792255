"""From a shot file to a scene, and back."""

import math
from functools import partial

import bpy
import numpy as np
import pytest
from app import typed
from baked import state_of_file
from staging import goal_of, tasks_of, via_of

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy
from motion_fusion_addon.blender.settings import marked
from motion_fusion_addon.blender.shots.reading import read_shot
from motion_fusion_addon.core.io.shotfile.text import read_shot_file

DOORS = [(f"Door{side}", (2, y, 0), (2.1, y + 1, 2)) for side, y in (("A", 0), ("B", 2))]
EVERY_KEY = """
ignore = ["DoorA"]
no_floor = ["DoorB"]
fps = 29.97
frame_start = 0
seed = 7
planner = "wavefront"
key_tolerance = 0.004

[[character]]
name = "Ada"
id = 5
height = 1.6
start = [0, 0, 0]
heading = 90
via = [[1, 1, 0], [2, 2, 0]]
goal = [4, 0, 0]
face = [4, 5, 0]
speed = 1.2
delay = 0.5
arrive = 12
priority = 3
greets = true
fidelity = 2
stop = [{ at = [2, 2, 0], time = 6, wait = 1.5 }]
pin = [{ limb = "left_hand", at = [2, 2.4, 1], frames = [190, 200] }]
look = [{ at = [0, 4, 1.5], frames = [1, 20] }]

[[character]]
name = "Bo"
height = 1.8
start = [0, -3, 0]
curve = [[0, -3, 0], [2, -4, 0], [4, -3, 0]]
goal = [4, -3, 0]
carry = "ball"
carry_size = 0.3
carry_mass = 2

[[meeting]]
characters = ["Ada", "Bo"]
at = [3, -1, 0]
action = "wave"
time = 9

[[resource]]
name = "Gate"
at = [1, 1, 0]
radius = 0.8
only = ["Ada"]

[notes]
director = "more haste"
"""


character = partial(typed.character, start="0, 0, 0", goal="6, 0, 0")


def test_every_key_reaches_the_shot(scene, write_shot):
    shot = read_shot(api.load_shot(write_shot(EVERY_KEY, DOORS)))
    ada, bo = shot.characters
    (wait,), (wave,) = tasks_of(ada, "wait"), tasks_of(ada, "wave")
    assert (shot.fps, shot.seed, shot.planner) == (pytest.approx(29.97), 7, "wavefront")
    assert (ada.id, via_of(ada), ada.tasks[-1].face_point, ada.priority, ada.greets) == (
        5,
        ((1, 1, 0), (2, 2, 0)),
        (4, 5, 0),
        3,
        True,
    )
    numbers = ada.body.height, ada.heading, ada.speed, ada.delay, ada.tasks[-1].arrive, wait.seconds
    assert numbers == pytest.approx((1.6, math.pi / 2, 1.2, 0.5, 12, 1.5), abs=0.002)
    assert (ada.pins[0].start, ada.looks[0].end) == pytest.approx((190 / 29.97, 20 / 29.97))
    assert (bo.curve[1].tolist(), bo.carry.name) == ([2, -4, 0], "Bo ball")
    assert (tasks_of(bo, "join")[0].task, wave.time, shot.resources[0].only) == (wave.label, 9, ("Ada",))
    assert [obj.name for kind in ("IGNORE", "NO_FLOOR") for obj in marked(scene, kind)] == ["DoorA", "DoorB"]


def test_saving_a_loaded_shot_gives_the_same_shot(scene, write_shot, tmp_path):
    source = write_shot(EVERY_KEY, DOORS)
    api.load_shot(source)
    assert api.save_shot(tmp_path / "saved" / "copy.toml") == []
    assert read_shot_file(tmp_path / "saved" / "copy.toml") == read_shot_file(source)


def test_what_no_file_holds_is_saved_beside_the_shot_and_listed(scene, tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=20)
    api.mark([bpy.context.object], kind="NO_FLOOR")
    bpy.context.object.name = "Floor [old]"
    own = api.add_character("Mine", start=(1, 2, 0)).armature
    api.remove_character(own)
    api.add_character(own, goal=(3, 3, 0))
    api.add_character("Bo", start=(0, -2, 0))
    api.add_tree("Bo")
    listed = api.save_shot(tmp_path / "shot.toml")
    assert [line.split(" is kept")[0] for line in listed] == ["The set", "Mine's rig", "The tree 'Bo States'"]

    new_file()
    loaded = api.load_shot(tmp_path / "shot.toml")
    mine, bo = read_shot(loaded).characters
    assert (mine.name, mine.start, bo.name) == ("Mine", pytest.approx((1, 2, 0), abs=1e-3), "Bo")
    assert sum(obj.type == "ARMATURE" for obj in loaded.objects) == 2
    assert (loaded.motion_fusion.cast[1].tree.name, len(marked(loaded, "NO_FLOOR"))) == ("Bo States", 1)


@pytest.mark.parametrize("change", ["keyed", "unit", "moved"])
def test_a_set_that_no_longer_matches_its_file_is_saved_beside_the_shot(scene, write_shot, tmp_path, change):
    api.load_shot(write_shot(character(), DOORS))
    door = scene.objects["DoorA"]
    if change == "keyed":
        door.keyframe_insert("location", frame=1)
    elif change == "unit":
        scene.unit_settings.scale_length = 0.5
    else:
        door.location.x += 1
    assert api.save_shot(tmp_path / "copy.toml") == ["The set is kept in copy_set.blend, not as text."]


def test_a_prop_of_the_scene_comes_back_and_takes_are_listed(scene, write_shot, tmp_path):
    api.load_shot(write_shot())
    api.fuse()
    api.keep_take("First")
    bpy.ops.mesh.primitive_cylinder_add(radius=0.1, depth=0.3)
    scene.motion_fusion.cast[0].carry = bpy.context.object
    assert api.save_shot(tmp_path / "copy.toml") == [
        "The prop 'Cylinder' is kept in copy_set.blend, not as text.",
        "The take 'First' is left out.",
    ]
    new_file()
    (ada,) = read_shot(api.load_shot(tmp_path / "copy.toml")).characters
    assert (ada.carry.name, ada.carry.size[2]) == ("Cylinder", pytest.approx(0.3))


def test_saving_never_overwrites_a_set_that_is_not_the_shots(scene, tmp_path):
    api.add_character("Ada")
    (tmp_path / "yard_set.blend").write_text("weeks of work")
    with pytest.raises(api.MotionFusionError, match="another name"):
        api.save_shot(tmp_path / "yard.toml")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["weeks of work"]


def test_a_stop_joins_the_way_where_it_adds_least(scene, write_shot):
    more = "via = [[2, 0, 0], [5, 0, 0]]\nstop = [{ at = [1, 0, 0], wait = 1 }, { at = [3, 1, 0], wait = 1 }]"
    (ada,) = read_shot(api.load_shot(write_shot(character(more=more)))).characters
    assert [point[0] for point in via_of(ada)] == [1, 2, 3, 5]


def test_a_scene_in_use_is_left_alone(scene, write_shot):
    shot = write_shot('ignore = ["DoorA"]\n' + character(), DOORS)
    api.load_shot(shot)
    objects = set(scene.objects)
    second = api.load_shot(shot)
    assert second == bpy.context.scene != scene and set(scene.objects) == objects
    assert [obj.name for obj in marked(second, "IGNORE")] == ["DoorA.001"]


@pytest.mark.parametrize("in_use", [False, True])
def test_a_failed_load_changes_nothing(scene, write_shot, in_use):
    if in_use:
        api.add_character("Cy")
    before = state_of_file()
    broken = character("Bo", more='look = [{ object = "Dor", frames = [1, 2] }]')
    with pytest.raises(api.MotionFusionError, match=r"Bo: .*nearest name is 'Door"):
        api.load_shot(write_shot("fps = 12\n" + character() + broken, DOORS))
    assert state_of_file() == before


def test_a_character_takes_its_name_from_a_part_of_the_set(scene, write_shot):
    api.load_shot(write_shot(character("DoorA"), DOORS))
    assert scene.objects["DoorA"].type == "ARMATURE"


def test_a_blend_set_keeps_its_open_scene_and_its_units(scene, tmp_path):
    bpy.data.scenes.new("A first scene")
    scene.unit_settings.scale_length, scene.render.fps = 0.01, 25
    bpy.ops.mesh.primitive_plane_add(size=2000)
    save_copy(tmp_path / "set.blend")
    text = character(more="speed = 1.5\nheight = 1.7").replace("[6,", "[600,")
    (tmp_path / "shot.toml").write_text(f'set = "set.blend"\n{text}')
    new_file()
    shot = read_shot(api.load_shot(tmp_path / "shot.toml"))
    (ada,) = shot.characters
    assert (shot.fps, goal_of(ada)[0], ada.speed, ada.body.height) == pytest.approx(
        (25, 6, 1.5, 1.7), abs=0.002
    )


def test_an_animated_target_is_read_on_every_frame(scene):
    api.add_character("Ada")
    target = api.add_look("Ada", target=(0, 0, 1), frames=(5, 11)).target
    for frame in (1, 11):
        target.location.x = frame
        target.keyframe_insert("location", frame=frame)
    path = read_shot(scene).characters[0].looks[0].target
    assert (path[[0, 5, 10], 0].tolist(), scene.frame_current) == (pytest.approx([1, 6, 11]), 1)


@pytest.mark.parametrize("place", [(1, 2), (0, np.nan, 0), "door", 3])
def test_a_bad_place_is_refused_before_anything_is_added(scene, place):
    with pytest.raises(api.MotionFusionError, match="A place is"):
        api.add_character("Ada", goal=place)
    assert not scene.objects


@pytest.mark.parametrize("option", [{"speed": -1}, {"delay": np.nan}, {"priority": 0.5}, {"arrive": "soon"}])
def test_a_bad_number_is_refused_before_anything_is_added(scene, option):
    with pytest.raises(api.MotionFusionError, match=f"Ada: '{next(iter(option))}' must be"):
        api.add_character("Ada", **option)
    assert not scene.objects


def test_removing_a_character_removes_its_markers_and_meetings(scene):
    api.add_character("Ada", via=[(1, 1, 0)])
    api.add_character("Bo", goal=scene.objects["Ada goal"])
    api.add_meeting("Ada", "Bo")
    api.remove_character("Ada")
    assert {obj.name for obj in scene.objects if obj.type == "EMPTY"} == {"Ada goal", "Bo start"}
    assert (len(scene.motion_fusion.cast), len(scene.motion_fusion.meetings)) == (1, 0)
