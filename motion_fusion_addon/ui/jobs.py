"""Runs a long job from a button, with a progress bar, until it ends or Esc is pressed."""

import time
from typing import Any, ClassVar

import bpy

from ..core.errors import MotionFusionError
from ..core.progress import Job, Progress, drain
from .base import Button, redraw

TICK = 0.01
NAVIGATION = ("MOUSEMOVE", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "TIMER", "WINDOW")


class JobButton(Button):
    """A button for a job. Subclasses fill in `start` and `finish`, and their panel calls `draw_job`.

    Called from a script, it runs to the end before it returns. Clicked, it runs in slices, and only the
    view can be moved meanwhile: an edit or an undo would pull the scene from under the job.
    """

    running: ClassVar["JobButton | None"] = None
    slice_seconds: ClassVar[float] = 0.15
    """How long it works between redraws."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        if JobButton.running:
            cls.poll_message_set("Wait for the running job, or press Esc")
            return False
        return super().poll(context)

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
            self.job = self.start(context)
        except MotionFusionError as error:
            return self.refuse(context, error)
        self.progress = Progress("Starting", 0.0)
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
        until = time.monotonic() + self.slice_seconds
        try:
            self.progress = next(self.job)
            while time.monotonic() < until:
                self.progress = next(self.job)
        except StopIteration as finished:
            self.finish(context, finished.value)
            return {"FINISHED"}
        context.workspace.status_text_set(f"{_caption(self.progress)}. Press Esc to cancel")
        redraw(only="UI")
        return {"RUNNING_MODAL"}


def draw_job(layout: Any, button: type[JobButton], **options: Any) -> None:
    """Draw a job's button, with the options of `layout.operator`, or its progress while it runs."""
    if isinstance(job := JobButton.running, button):
        layout.progress(factor=job.progress.done, text=_caption(job.progress))
    else:
        layout.operator(button.bl_idname, **options)


def _caption(progress: Progress) -> str:
    return f"{progress.stage[:1].upper()}{progress.stage[1:]}: {progress.done:.0%}"


def unregister() -> None:
    """Stop a job that is running when the add-on is disabled."""
    if JobButton.running:
        JobButton.running.cancel(bpy.context)
