"""The manual covers the public surface, its links lead somewhere, and its examples run."""

import inspect
import re
from dataclasses import fields, is_dataclass

import bpy
from app.typed import ROOT

from motion_fusion_addon import api
from motion_fusion_addon.core.io.shotfile import schema
from motion_fusion_addon.core.io.shotfile.text import read_shot_file
from motion_fusion_addon.core.model.settings import declared
from motion_fusion_addon.core.model.task import Task
from motion_fusion_addon.core.tasks import kinds


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_every_public_name_is_documented_with_options_that_exist():
    text = page("scripting")
    assert [name for name in api.__all__ if f"`{name}" not in text] == []
    for name, listed in re.findall(r"`(\w+)\(([^`]*=)\)`", text):
        parameters = inspect.signature(getattr(api, name)).parameters
        assert all(parameters[option].kind.name == "KEYWORD_ONLY" for option in re.findall(r"(\w+)=", listed))


def test_the_scripting_example_runs(scene):
    exec(examples("scripting", "python")[1], {"api": api})
    assert (len(scene.motion_fusion.problems), len(bpy.data.actions)) == (0, 4)


def test_every_key_of_a_shot_file_is_documented():
    tables = (kind for kind in vars(schema).values() if getattr(kind, "__module__", "") == schema.__name__)
    keys = {item.name for kind in tables if is_dataclass(kind) for item in fields(kind)}
    assert {"set", "start", "speed", "count"} <= keys
    text = page("shot-file")
    assert {key for key in keys if not re.search(rf"[`\[.\n]{key}[`\] ]", text)} == set()


def test_the_example_shot_file_is_valid(tmp_path):
    for name in ("courtyard.glb", "ada.fbx"):
        (tmp_path / name).touch()
    whole, tables = examples("shot-file", "toml")
    (tmp_path / "shot.toml").write_text(whole.replace("[[meeting]]", f"{tables}[[meeting]]"))
    bo = read_shot_file(tmp_path / "shot.toml").character[1]
    assert (len(bo.task), len(bo.stop), len(bo.pin), len(bo.look)) == (1, 1, 1, 1)


def test_every_kind_of_task_is_documented_with_its_keys():
    rows = page("tasks").splitlines()
    for do, kind in kinds().items():
        row = next(row for row in rows if re.match(rf"\| [^|]*`{do}`", row))
        assert [key for key in declared(kind).keys() - declared(Task).keys() if f"`{key}`" not in row] == []


def test_the_example_of_tasks_fuses(scene, tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=12)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "room.glb"))
    (tmp_path / "shot.toml").write_text(examples("tasks", "toml")[0])
    result = api.fuse(scene=api.load_shot(tmp_path / "shot.toml"))
    assert not result.problems
    assert [each["action"] for each in result.report["meetings"]] == ["handshake"]


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    pattern = r"\]\((?!https?:)([^)#\s]+)"
    links = [path.parent / link for path in pages for link in re.findall(pattern, path.read_text("utf-8"))]
    assert [str(link) for link in links if not link.exists()] == []
