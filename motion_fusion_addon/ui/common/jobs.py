"""Runs a long job from a button, with a progress bar, until it ends or Esc is pressed."""

from typing import Any, ClassVar

import bpy
from bpy.app.handlers import persistent

from ...core.errors import MotionFusionError
from ...core.progress import Job, Progress, drain
from .base import NAVIGATION, Button, redraw
from .running import Interrupted, SlicedJob

TICK = 0.01


class JobButton(Button):
    """A button for a job. Subclasses fill in `start` and `finish`, and their panel calls `draw_job`.

    Called from a script, it runs to the end before it returns. Clicked, it runs in slices, and only the
    view can be moved meanwhile: an edit or an undo would pull the scene from under the job. Another
    window still takes both, and either then cancels the job.
    """

    running: ClassVar["JobButton | None"] = None
    slice_seconds: ClassVar[float] = 0.15
    """How long it works between redraws."""
    holds_data: ClassVar[bool] = True
    """False for a job that keeps plain values only, and so outlasts an undo."""

    @property
    def progress(self) -> Progress:
        """How far the running job is."""
        return self.job.progress

    @classmethod
    def poll(cls, context: Any) -> bool:
        if JobButton.running:
            cls.poll_message_set("Wait for the running job, or press Esc")
            return False
        return super().poll(context)

    @classmethod
    def is_running(cls) -> bool:
        """Whether this button's job is the one that runs."""
        return isinstance(JobButton.running, cls)

    def start(self, context: Any) -> Job[Any]:
        """The job, from `api`."""
        raise NotImplementedError

    def finish(self, context: Any, result: Any) -> None:
        """Report the job's result."""

    def run(self, context: Any) -> None:
        self.finish(context, drain(self.start(context)))

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.execute(context)

    def execute(self, context: Any) -> set[str]:
        if bpy.app.background or not self.options.is_invoke:
            return super().execute(context)
        try:
            self.job = SlicedJob(self.start(context), context.scene if self.holds_data else None)
        except MotionFusionError as error:
            return self.refuse(context, error)
        self.timer = context.window_manager.event_timer_add(TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        JobButton.running = self
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Cancelled: nothing was changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"} if event.type.startswith(NAVIGATION) else {"RUNNING_MODAL"}
        outcome = {"CANCELLED"}
        try:
            outcome = self._work(context)
        except MotionFusionError as error:
            outcome = self.refuse(context, error)
        except Interrupted as why:
            self.report({"WARNING"}, f"{self.bl_label} was cancelled, because {why}")
        finally:
            if outcome != {"RUNNING_MODAL"}:
                self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        """Stop and tidy up. Blender also calls this when the window closes or another file is opened."""
        JobButton.running = None
        context.window_manager.event_timer_remove(self.timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        self.job.close()
        redraw()

    def _work(self, context: Any) -> set[str]:
        try:
            self.job.work(self.slice_seconds, context.scene)
        except StopIteration as finished:
            self.finish(context, finished.value)
            return {"FINISHED"}
        context.workspace.status_text_set(f"{_caption(self.progress)}. Press Esc to cancel")
        redraw("UI", "HEADER")
        return {"RUNNING_MODAL"}


def draw_job(layout: Any, button: type[JobButton], **options: Any) -> None:
    """Draw a job's button, with the options of `layout.operator`, or its progress while it runs."""
    if isinstance(job := JobButton.running, button):
        layout.progress(factor=job.progress.done, text=_caption(job.progress))
    else:
        layout.operator(button.bl_idname, **options)


def _caption(progress: Progress) -> str:
    return f"{progress.stage[:1].upper()}{progress.stage[1:]}: {progress.done:.0%}"


@persistent
def _before_undo(*_: Any) -> None:
    if JobButton.running:
        JobButton.running.job.interrupt("of an undo or a redo")


@persistent
def _before_load(*_: Any) -> None:
    if JobButton.running:
        JobButton.running.job.interrupt("another file was opened")


HANDLERS = (("undo_pre", _before_undo), ("redo_pre", _before_undo), ("load_pre", _before_load))


def register() -> None:
    """Close a running job before Blender frees the data that it holds."""
    for name, handler in HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    """Stop a job that is running when the add-on is disabled."""
    for name, handler in HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    if JobButton.running:
        JobButton.running.cancel(bpy.context)
