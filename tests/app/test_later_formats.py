"""Files of formats 2 to 4 still mean what they meant. Each .blend was written by a version of its format,
from the shot file beside it. Never remake them: a new format gets a folder of its own.
"""

import tomllib
from pathlib import Path

import pytest
from app.test_released_files import lost_from

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file
from motion_fusion_addon.blender.settings import FORMAT
from motion_fusion_addon.core.io.shotfile.text import read_shot_file
from motion_fusion_addon.core.model.crowd import CrowdOptions
from motion_fusion_addon.core.model.options import CharacterOptions, ShotOptions
from motion_fusion_addon.core.model.settings import declared
from motion_fusion_addon.core.model.things import DoorOptions
from motion_fusion_addon.core.tasks import kinds

HERE = Path(__file__).parent
LATER = range(2, FORMAT + 1)


def text_of(path):
    return tomllib.loads(path.read_text("utf-8"))


def saved(path):
    """The open scene as a shot file's tables, but for the names of files."""
    api.save_shot(path)
    shot = text_of(path)
    for table in (shot, *shot.get("clip", ()), *shot.get("pack", ())):
        table.pop("file" if "name" in table else "set", None)
    return shot


def test_the_fixtures_hold_every_setting_and_every_kind_of_task():
    shots = [text_of(HERE / f"format{number}" / "shot.toml") for number in range(1, FORMAT + 1)]
    cast, crowds, doors = (
        [table for shot in shots for table in shot.get(key, ())] for key in ("character", "crowd", "door")
    )
    tasks = [task for member in cast for task in member.get("task", ())]
    assert {task["do"] for task in tasks} == set(kinds())
    for options, tables in (
        (ShotOptions, shots),
        (CharacterOptions, cast),
        (CrowdOptions, crowds),
        (DoorOptions, doors),
        *((kind, tasks) for kind in kinds().values()),
    ):
        assert declared(options).keys() - {key for table in tables for key in table} == set()


@pytest.mark.parametrize("number", LATER)
def test_a_blend_says_what_its_shot_file_says_and_fuses(tmp_path, number):
    folder = HERE / f"format{number}"
    new_file()
    api.load_shot(folder / "shot.toml")
    from_text = saved(tmp_path / "text.toml")
    assert open_file(folder / "shot.blend").motion_fusion.format == number
    from_blend = saved(tmp_path / "blend.toml")
    for key in ("character", "crowd", "door", "doors", "seconds"):
        assert list(lost_from({key: from_text.get(key)}, from_blend, tmp_path)) == []
    result = api.fuse()
    assert not result.problems
    for entry in read_shot_file(folder / "shot.toml").character:
        rows = result.report["characters"][entry.name]["tasks"]
        assert [row["do"] for row in rows if row["start"]] == [task["do"] for task in entry.task]


@pytest.mark.parametrize("number", [2, 3])
def test_a_shot_file_is_saved_again_with_all_that_it_said(scene, tmp_path, number):
    original = text_of(HERE / f"format{number}" / "shot.toml")
    api.load_shot(HERE / f"format{number}" / "shot.toml")
    lost = lost_from(original, saved(tmp_path / "again.toml"), tmp_path)
    assert [key for key in lost if not key.endswith(("set", "file", "sound"))] == []


def test_the_crowds_of_format_4_are_as_they_were_stored():
    scene = open_file(HERE / "format4" / "shot.blend")
    (ada,), (near, far) = scene.motion_fusion.cast, scene.motion_fusion.crowds
    assert (ada.delay, ada.tasks[0].time, ada.looks[0].frame_start, scene.frame_end) == (0.5, 1, 23, 46)
    assert (near.uid, near.seed, near.finish, near.sitting, near.seats[0].object.name) == (
        7,
        3,
        "white",
        30,
        "Bench",
    )
    assert ([each.number for each in near.extras], len(near.entrances)) == ([1, 3, 4], 2)
    assert (far.detail, far.rigs[0].object.name, len(far.extras), bool(far.instancer)) == (
        "instanced",
        "Model",
        1,
        True,
    )
    people = [each.armature for each in near.extras]
    api.fuse()
    assert [each.armature for each in near.extras] == people
