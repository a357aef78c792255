"""The work of loading, marking, reading and saving a set grows no faster than its objects."""

import dis
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import bpy
import pytest
from crates import FORMATS, write_crates

import motion_fusion_addon
from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file
from motion_fusion_addon.blender.sets.reading import read_world
from motion_fusion_addon.core.io.shotfile.patterns import matching

PACKAGE = str(Path(motion_fusion_addon.__file__).parent)
SCANS = {"children", "children_recursive", "users_scene", "users_collection"}
"""Properties for which Blender looks through every object."""


def scanning_lines(code):
    """Those that use one of `SCANS`, or look a name up in `objects`, which is a linked list."""
    for first, second in pairwise(dis.get_instructions(code)):
        by_name = first.argval == "objects" and (second.opname == "CONTAINS_OP" or second.argval == "get")
        if first.opname == "LOAD_ATTR" and (by_name or first.argval in SCANS):
            yield first.positions.lineno


def work_of(call):
    """The lines of the add-on that a call runs. One that scans the objects counts once for each of them."""
    runs = Counter()

    def trace(frame, event, _):
        if frame.f_code.co_filename.startswith(PACKAGE):
            runs[frame.f_code, frame.f_lineno] += event == "line"
            return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(before)
    scans = {(code, line) for code in {code for code, _ in runs} for line in scanning_lines(code)}
    return runs.total() + len(bpy.data.objects) * sum(runs[line] for line in scans)


def works(folder, count, suffix):
    shot = write_crates(folder, count, suffix)
    scene = new_file()
    loading = work_of(lambda: api.load_shot(shot))
    scene = bpy.context.scene
    assert len(scene.motion_fusion.marks) == count // 2
    assert sum(obj.type == "MESH" for obj in bpy.data.objects) == count + 2
    for mark in scene.motion_fusion.marks:
        mark.object.hide_set(True)
    return {
        "load_shot": loading,
        "read_world": work_of(lambda: read_world(scene)),
        "save_shot": work_of(lambda: api.save_shot(folder / f"saved {count}.toml")),
        "mark": work_of(lambda: api.mark(scene.objects, kind="NO_FLOOR")),
    }


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_further_object_adds_the_same_work(tmp_path, suffix):
    works(tmp_path, 10, suffix)  # what is done only once in a process
    few, more, most = (works(tmp_path, count, suffix) for count in (20, 60, 180))
    for name in few:
        assert most[name] - more[name] < 1.15 * 3 * (more[name] - few[name]), name


def test_patterns_match_names_that_look_like_patterns():
    names = ["Door", "Door.001", "Crate [old]", "Crate o", "Ada*", "Adam"]
    assert matching(["Door*"], []) == []
    assert matching(["Door*", "Door"], names) == ["Door", "Door.001"]
    assert matching(["Crate [[]old]", "Ada[*]"], names) == ["Crate [old]", "Ada*"]
    assert matching(["Crate [old]", "*m"], names) == ["Crate [old]", "Crate o", "Adam"]


def test_only_the_first_patterns_that_match_nothing_get_a_hint(caplog):
    assert matching([f"Crate {number}" for number in range(40)], ["Floor"]) == []
    assert len(caplog.messages) == 6
    assert "and 30 more" in caplog.messages[-1]
