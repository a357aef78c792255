"""Files of the release are saved again without loss, and step up to format 2 when they must."""

import tomllib
from pathlib import Path

import bpy
import numpy as np
import pytest
from app.test_format_1 import check_settings
from baked import curves_of

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.blender.settings import FORMAT

FOLDER = Path(__file__).parent / "format1"


def plain(value):
    """A stored value as plain data, with data-blocks by name."""
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, bpy.types.bpy_struct):
        own = (each.identifier for each in value.bl_rna.properties if each.is_runtime)
        return {name: plain(getattr(value, name)) for name in own}
    if hasattr(value, "to_dict"):
        return {name: plain(inner) for name, inner in value.items()}
    return [plain(each) for each in value] if hasattr(value, "__len__") and value != str(value) else value


def contents():
    """All that the add-on keeps in the open file."""
    scene, blocks = bpy.context.scene, (*bpy.data.objects, *bpy.data.actions, *bpy.data.armatures)
    return {
        "settings": [plain(getattr(scene, f"motion_fusion{part}")) for part in ("", "_library", "_capture")],
        "marks": {repr(block): {key: plain(value) for key, value in block.items()} for block in blocks},
        "places": {obj.name: plain(obj.matrix_basis) for obj in bpy.data.objects},
        "keys": {
            action.name: [[tuple(key.co) for key in curve.keyframe_points] for curve in curves_of(action)]
            for action in bpy.data.actions
        },
        "nodes": {repr(node): plain(node) for tree in bpy.data.node_groups for node in tree.nodes},
        "links": sorted(
            (repr(link.from_socket), repr(link.to_socket))
            for tree in bpy.data.node_groups
            for link in tree.links
        ),
    }


def reopened(path):
    save_copy(path)
    return open_file(path)


def test_a_blend_of_the_release_is_saved_again_as_it_was(scene, tmp_path):
    copy = tmp_path / "shot.blend"
    copy.write_bytes((FOLDER / "shot.blend").read_bytes())
    open_file(copy)
    before = contents()
    assert all(before.values()) and len(before["settings"][0]["cast"]) == 4
    assert reopened(tmp_path / "again.blend").motion_fusion.format == 1
    assert contents() == before


def lost_from(original, saved, folder, path=""):
    """The keys of a shot file that another lacks, or has another value for."""
    if isinstance(original, dict):
        for key, value in original.items():
            yield from lost_from(value, saved.get(key), folder, f"{path}.{key}")
    elif isinstance(original, list) and isinstance(saved, list) and len(original) == len(saved):
        for index, pair in enumerate(zip(original, saved, strict=True)):
            yield from lost_from(*pair, folder, f"{path}[{index}]")
    elif isinstance(saved, float):
        yield from [path] * (not np.isclose(original, saved, atol=1e-3))
    elif original != saved and (FOLDER / str(original)).resolve() != (folder / str(saved)).resolve():
        yield path


def test_a_shot_file_of_the_release_is_saved_again_with_all_that_it_said(scene, tmp_path):
    api.load_shot(FOLDER / "shot.toml")
    api.save_shot(tmp_path / "once.toml")
    original, once = (
        tomllib.loads(path.read_text("utf-8")) for path in (FOLDER / "shot.toml", tmp_path / "once.toml")
    )
    assert sorted(lost_from(original, once, tmp_path)) == [".ignore[0]", ".set"]
    assert (once["ignore"], once["set"]) == (["Door"], "once_set.blend"), "what they stand for"
    new_file()
    api.load_shot(tmp_path / "once.toml")
    check_settings(bpy.context.scene)
    api.save_shot(tmp_path / "twice.toml")
    assert tomllib.loads((tmp_path / "twice.toml").read_text("utf-8")) == once | {"set": "twice_set.blend"}


def test_what_format_2_adds_is_off_in_a_file_of_format_1(scene):
    settings = open_file(FOLDER / "shot.blend").motion_fusion
    assert (settings.format, settings.use_scene_range) == (1, False)
    assert {(len(each.tasks), each.moving, each.acted_until) for each in settings.cast} == {(0, False, 0)}


@pytest.mark.parametrize(
    "use",
    [
        lambda settings: setattr(settings, "use_scene_range", True),
        lambda settings: setattr(settings.cast[1], "moving", True),
        lambda settings: setattr(settings.cast[2], "acted_until", 20),
        lambda settings: api.add_task(settings.cast[3], "wait", seconds=1),
    ],
    ids=["range", "moving", "acted", "task"],
)
def test_a_file_of_format_1_is_saved_as_format_2_once_it_uses_that(scene, tmp_path, use):
    copy = tmp_path / "shot.blend"
    copy.write_bytes((FOLDER / "shot.blend").read_bytes())
    use(open_file(copy).motion_fusion)
    before = contents()
    before["settings"][0]["format"] = 2
    reopened(tmp_path / "again.blend")
    assert contents() == before


def test_a_later_format_is_refused_and_stays_later(ada, scene, tmp_path):
    ada.moving, scene.motion_fusion.format = True, FORMAT + 1
    assert reopened(tmp_path / "later.blend").motion_fusion.format == FORMAT + 1
    with pytest.raises(api.MotionFusionError, match="update Motion Fusion"):
        api.fuse()
