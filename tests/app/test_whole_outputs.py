"""Outputs on a disk that fills up, in a run that is killed, and with the ways of Windows."""

import errno
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
import pytest
from app.typed import ENVIRONMENT

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import save_copy
from motion_fusion_addon.cli import main
from motion_fusion_addon.core.io import files
from motion_fusion_addon.core.io.truncation import is_whole

resource = pytest.importorskip("resource")
TINY = {"frames": (1, 2), "size": (64, 64)}
WRITERS = {
    "take.blend": save_copy,
    "lane_set.blend": lambda path: api.save_shot(path.with_name("lane.toml")),
    "sheet.png": lambda path: api.render(path, **TINY),
    "video.mp4": lambda path: api.render(path, **TINY),
    "Ada.fbx": lambda path: api.export(path.parent, format="fbx"),
    "Ada.glb": lambda path: api.export(path.parent, format="glb"),
    "Ada.bvh": lambda path: api.export(path.parent, format="bvh"),
}


@contextmanager
def room_for(size):
    """The system fails any write past a size, as it does on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", WRITERS)
def test_a_write_that_runs_out_of_room_keeps_the_old_file_and_names_the_cause(ada, tmp_path, name, capfd):
    api.fuse()
    bpy.context.scene.frame_end, path = 3, tmp_path / name
    WRITERS[name](path)
    before = contents(tmp_path)
    capfd.readouterr()  # What is captured goes to a file too.
    with (
        room_for(path.stat().st_size - 200),
        pytest.raises(api.MotionFusionError, match=r"[Ff]ile too large"),
    ):
        WRITERS[name](path)
    assert contents(tmp_path) == before
    for size in (len(before[name]) - 40, len(before[name]) // 2, 0):
        os.truncate(path, size)
        assert not is_whole(path)


def test_an_archive_that_is_cut_short_does_not_replace_a_good_one(tmp_path):
    np.savez(tmp_path / "policy.npz", weights=np.arange(99))
    good = (tmp_path / "policy.npz").read_bytes()
    with pytest.raises(api.MotionFusionError, match="part way"), files.atomic(tmp_path / "policy.npz") as new:
        new.write_bytes(good[:-30])
    assert contents(tmp_path) == {"policy.npz": good}


def test_a_disk_that_fills_up_at_the_report_keeps_the_old_take(write_shot, tmp_path, monkeypatch, capsys):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    shot, take = write_shot(), tmp_path / "take.blend"
    take.write_text("an earlier take")
    before = contents(tmp_path)
    monkeypatch.setattr(Path, "write_text", full)
    assert main(["fuse", str(shot), "-o", str(take), "--report", str(tmp_path / "take.json")]) == 2
    assert ("the disk is full" in capsys.readouterr().err, contents(tmp_path)) == (True, before)


def test_the_scratch_of_a_killed_run_is_cleared_and_that_of_a_live_one_is_not(tmp_path):
    code = f"""if True:
        from motion_fusion_addon.core.io import files
        with files.temporary_folder(), files.atomic({str(tmp_path / "a.blend")!r}, beside=True) as scratch:
            scratch.write_text("half")
            print(flush=True)
            input()
    """
    (tmp_path / ".motion-fusion-notes.txt").write_text("mine")
    os.utime(tmp_path / ".motion-fusion-notes.txt", (0, 0))
    pipe, environment = subprocess.PIPE, ENVIRONMENT | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", code], stdin=pipe, stdout=pipe, env=environment) as writer:
        writer.stdout.readline()
        files.write_text(tmp_path / "b.txt", "")
        assert len(list(tmp_path.iterdir())) == 5
        writer.kill()
    files.write_text(tmp_path / "b.txt", "")
    assert contents(tmp_path) == {".motion-fusion-notes.txt": b"mine", "b.txt": b""}


@pytest.mark.parametrize("has_links", [True, False])
def test_an_export_is_taken_back_if_another_program_holds_one_file(ada, tmp_path, monkeypatch, has_links):
    def replace(source, target):
        if target.name == "Cy.bvh":
            raise PermissionError(errno.EACCES, "Access is denied")
        return os.replace(source, target)  # noqa: PTH105

    def no_link(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    for y, name in ((2, "Bo"), (4, "Cy")):
        api.add_character(name, start=(0, y, 0), goal=(1, y, 0))
    api.fuse()
    api.export(tmp_path, format="bvh")
    (tmp_path / "Bo.bvh").unlink()
    old, bpy.context.scene.frame_end = contents(tmp_path), 5
    monkeypatch.setattr(Path, "replace", replace)
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", no_link)
    with pytest.raises(api.MotionFusionError, match=r"Cy\.bvh: it is open in another program"):
        api.export(tmp_path, format="bvh")
    assert contents(tmp_path) == old


def test_a_denied_folder_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def denied(path, mode=0o777):
        tries.append(mode)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "mkdir", denied)
    with pytest.raises(api.MotionFusionError, match="access is denied"):
        files.write_text(tmp_path / "a.txt", "")
    assert tries == [0o777]  # Python gives an owner-only ACL for 0o700.


def test_a_video_is_made_in_its_own_folder_and_not_moved_there(ada, tmp_path, monkeypatch):
    """A file gets its ACL where it is made. Here its group stands for that."""
    if os.geteuid():
        pytest.skip("only root can give a folder any group")
    (out := tmp_path / "out").mkdir()
    os.chown(out, -1, 4321)
    out.chmod(0o2775)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert api.render(out / "a.mp4", **TINY).stat().st_gid == 4321


def test_a_missing_drive_is_named(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(api.MotionFusionError, match="no drive"):
        patch.setattr(Path, "exists", lambda _: False)
        files.writable("/takes/a.blend")


def test_a_batch_expands_wildcards(tmp_path):
    (folder := tmp_path / "shots [old]").mkdir()
    for name in ("b.toml", "a.toml", "c.txt"):
        (folder / name).write_text("not = [valid")
    result = api.batch([folder / "*.toml", folder / "z?.toml"], tmp_path / "out")
    assert isinstance(result, api.BatchResult)
    assert [shot.name for shot in result.shots] == ["a", "b", "z?"]
    assert "does not exist" in result.shots[2].error


def test_a_childs_message_keeps_its_letters_under_a_western_code_page(write_shot, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    shot = write_shot('[[character]]\nname = "Zoë 李"\nstart = [0, 0, 5]\ngoal = [1, 0, 0]')
    assert "Zoë 李" in api.batch([shot], tmp_path / "out").shots[0].error
