"""Batches, with real processes, and a real Dask cluster on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import bpy
import pytest
from app.public_surface import lost_report_keys
from app.typed import ENVIRONMENT, character
from baked import keys_of

from motion_fusion_addon import api
from motion_fusion_addon.batch.jobs import Options, name_jobs
from motion_fusion_addon.batch.pools import local_pool
from motion_fusion_addon.batch.run import run_jobs
from motion_fusion_addon.blender.scene.blendfile import open_file
from motion_fusion_addon.cli import main
from motion_fusion_addon.core.progress import drain

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="ends processes by POSIX signals")


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def blenders_of(pid):
    """The fusing processes that a process of this test has started."""
    found = []
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error):
            found += [child] * ("fuse" in child.cmdline())
    return found


def listing(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".batch")


def test_an_interrupted_batch_resumes_and_then_does_only_what_changed(write_shot, tmp_path, capsys):
    shots, out = [write_shot(name=name) for name in "ab"], tmp_path / "out"
    arguments = ["batch", *map(str, shots), "-o", str(out), "-j", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "motion_fusion_addon", *arguments], env=ENVIRONMENT
    ) as first:
        until((out / ".batch" / "a.fuse.json").exists)
        second = until(lambda: blenders_of(first.pid))[0]
        first.send_signal(signal.SIGTERM)
    assert (first.returncode, second.is_running()) == (130, False)
    assert listing(out) == ["a.blend", "a.report.json"]

    (out / ".motion-fusion-1.blend").write_text("what a killed process left")
    os.utime(out / ".motion-fusion-1.blend", (0, 0))
    assert main(arguments) == 0
    assert "a     done             0  up to date" in capsys.readouterr().out
    assert listing(out) == ["a.blend", "a.report.json", "b.blend", "b.report.json", "summary.json"]
    assert not lost_report_keys("batch", json.loads((out / "summary.json").read_text()))

    (tmp_path / "a.obj").touch()
    (tmp_path / "b.obj").write_text("# nothing is left of this set")
    whole = (out / "b.blend").read_bytes()
    assert main(arguments) == 1
    a, b = json.loads((out / "summary.json").read_text())["shots"]
    assert (a["up_to_date"], b["status"], (out / "b.blend").read_bytes()) == (True, "failed", whole)
    assert "b.obj" in b["error"]


def test_a_bad_shot_and_a_crashed_blender_fail_alone(write_shot, tmp_path):
    killed = []

    def crash_the_first(_progress):
        if not killed:
            killed.append(until(lambda: blenders_of(os.getpid()))[0].kill())

    shots = [
        write_shot(name="crash"),
        write_shot("sed = 1", name="bad"),
        tmp_path / "none.toml",
        write_shot(),
    ]
    crash, bad, none, good = api.batch(shots, tmp_path / "out", processes=1, watch=crash_the_first).shots
    assert ("signal 9" in crash.error, "'seed'" in bad.error, "not exist" in none.error) == (True,) * 3
    assert (good.status, listing(tmp_path / "out")) == (
        "done",
        ["shot.blend", "shot.report.json", "summary.json"],
    )


def slow_batch(write_shot, tmp_path, *options):
    """A batch whose one fuse takes long."""
    cast = (character(f"C{n}", f"{n - 7}, -5, 0", f"{7 - n}, 5, 0", "delay = 1500") for n in range(15))
    command = ["batch", write_shot("".join(cast)), "-o", tmp_path / "out", *options]
    return subprocess.Popen([sys.executable, "-m", "motion_fusion_addon", *command], env=ENVIRONMENT)


def assert_ends_unfinished(blender, tmp_path):
    def has_ended():
        with suppress(psutil.NoSuchProcess):
            return blender.status() == psutil.STATUS_ZOMBIE
        return True

    try:
        until(has_ended, 30)
    finally:
        with suppress(psutil.NoSuchProcess):
            blender.kill()
    assert not list(tmp_path.glob("out/*"))


def test_a_batch_that_is_killed_outright_takes_its_blender_along(write_shot, tmp_path):
    with slow_batch(write_shot, tmp_path) as batch:
        blender = until(lambda: blenders_of(batch.pid))[0]
        batch.kill()
    assert_ends_unfinished(blender, tmp_path)


def test_an_unwritable_folder_is_refused_and_keeps_its_files(write_shot, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "shot.blend").write_text("an earlier take")
    out.chmod(0o555)
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if as_a_user and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere")
    command = [*as_a_user, sys.executable, "-m", "motion_fusion_addon", "batch", write_shot(), "-o", out]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=ENVIRONMENT)
    assert (done.returncode, "permission denied" in done.stderr) == (2, True)
    assert (listing(out), (out / "shot.blend").read_text()) == (["shot.blend"], "an earlier take")


@pytest.mark.parametrize(
    ("names", "words"), [(["a/shot.toml", "b/Shot.blend"], "rename one"), (["scene.blend"], "overwritten")]
)
def test_outputs_that_would_overwrite_something_are_refused(tmp_path, names, words):
    with pytest.raises(api.MotionFusionError, match=words):
        api.batch([tmp_path / name for name in names], tmp_path)
    assert not listing(tmp_path)


def test_a_shot_may_be_named_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(api.MotionFusionError, match="overwritten"):
        api.batch(["~/scene.blend"], "~")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and the processes of its two workers."""
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:
        options = {
            "n_workers": 0,
            "host": "127.0.0.1",
            "dashboard_address": "127.0.0.1:0",
            "scheduler_port": 0,
        }
        local = stack.enter_context(
            distributed.LocalCluster(**options, scheduler_kwargs={"dashboard": False})
        )
        command = [sys.executable, "-m", "dask", "worker", local.scheduler_address, "--host=127.0.0.1"]
        command += ["--nthreads=1", "--no-nanny", f"--local-directory={tmp_path}"]
        command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        workers = [stack.enter_context(subprocess.Popen(command, env=ENVIRONMENT)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        local.wait_for_workers(2, timeout=120)
        yield local.scheduler_address, workers


def test_a_cluster_that_loses_a_worker_gives_the_keys_of_a_local_run(cluster, write_shot, tmp_path):
    address, workers = cluster

    def end_a_busy_worker(_progress):
        if all(worker.poll() is None for worker in workers):
            worker, blender = until(lambda: [(one, run) for one in workers for run in blenders_of(one.pid)])[
                0
            ]
            worker.kill()
            worker.wait()
            with suppress(psutil.NoSuchProcess):
                blender.kill()

    shot = write_shot()
    result = api.batch([shot], tmp_path / "out", seeds=[1, 2], scheduler=address, watch=end_a_busy_worker)
    assert (result.problems, {worker.poll() for worker in workers}) == ((), {None, -signal.SIGKILL})
    api.batch([shot], tmp_path / "local", seeds=[1, 2])
    for seed in (1, 2):
        open_file(tmp_path / "local" / f"shot_seed{seed}.blend")
        local = keys_of("Ada")
        open_file(tmp_path / "out" / f"shot_seed{seed}.blend")
        assert keys_of("Ada") == local


def test_ctrl_c_ends_the_jobs_on_a_cluster(cluster, write_shot, tmp_path):
    address, workers = cluster
    with slow_batch(write_shot, tmp_path, "--scheduler", address) as batch:
        blender = until(lambda: [run for worker in workers for run in blenders_of(worker.pid)])[0]
        batch.send_signal(signal.SIGTERM)  # The same as Ctrl+C, which a background job ignores.
    assert batch.returncode == 130
    assert_ends_unfinished(blender, tmp_path)


def test_a_video_rendered_in_parts_has_every_frame(write_shot, tmp_path):
    shot = write_shot('fps = 6\n[[character]]\nname = "Ada"\nstart = [0, 0, 0]\ngoal = [0.5, 0, 0]')
    options = Options(tmp_path / "out", render=True, size=(48, 32), part_frames=10)
    for up_to_date in (False, True):
        with local_pool(2) as submit:
            (job,) = drain(run_jobs(name_jobs([shot], [], options.folder), options, submit)).shots
        assert (job.error, job.up_to_date) == (None, up_to_date)
    frames = open_file(job.outputs[0]).frame_end
    assert bpy.data.movieclips.load(job.outputs[-1]).frame_duration == frames > 10
    assert not list(options.folder.rglob("*.png"))
