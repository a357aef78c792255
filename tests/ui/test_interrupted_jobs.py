"""What another window can do between the slices of a running job."""

from types import SimpleNamespace

import bpy
import pytest

from motion_fusion_addon import api
from motion_fusion_addon.core.progress import Progress
from motion_fusion_addon.ui.common.jobs import JobButton
from motion_fusion_addon.ui.common.running import Interrupted, SlicedJob


def undo():
    bpy.ops.ed.undo()


def open_another_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def delete_the_scene():
    bpy.data.scenes.new("Other")
    bpy.ops.scene.delete()


def delete_the_character():
    bpy.data.objects.remove(bpy.data.objects["Ada"])


def take_her_out_of_the_cast():
    bpy.context.scene.motion_fusion.cast.clear()


@pytest.fixture
def running(monkeypatch):
    """Run a job for some slices, as a clicked button does. Without a window, no button can be clicked."""

    def start(job, scene, slices):
        sliced = SlicedJob(job, scene)
        monkeypatch.setattr(JobButton, "running", SimpleNamespace(job=sliced))
        for _ in range(slices):
            sliced.work(0, bpy.context.scene)
        return sliced

    yield start
    JobButton.running = None


@pytest.mark.parametrize("slices", [2, 6])
@pytest.mark.parametrize(
    ("change", "why"),
    [
        (undo, "undo"),
        (open_another_file, "another file"),
        (delete_the_scene, "changed"),
        (delete_the_character, "changed"),
        (take_her_out_of_the_cast, "changed"),
    ],
)
def test_a_fuse_ends_with_the_reason_and_no_keys(ada, running, change, why, slices):
    for step in ("Before", "After"):
        bpy.ops.ed.undo_push(message=step)
    job = running(api.fuse_job(), bpy.context.scene, slices)
    change()
    with pytest.raises(Interrupted, match=why):
        job.work(60, bpy.context.scene)
    assert not bpy.data.actions


def test_a_fuse_that_is_left_alone_finishes(ada, running):
    with pytest.raises(StopIteration):
        running(api.fuse_job(), bpy.context.scene, 10_000)
    assert ada.animation_data.action


def test_a_job_that_holds_no_data_outlasts_an_undo(running):
    for step in ("Before", "After"):
        bpy.ops.ed.undo_push(message=step)
    job = running((Progress("Training", share) for share in (0.1, 0.2)), None, 1)
    undo()
    job.work(0, bpy.context.scene)
    assert job.progress.done == 0.2
