"""A job that runs in slices, between which another window can undo, load a file or delete things."""

import time
from contextlib import suppress
from typing import Any

import bpy

from ...core.progress import Job, Progress

CHANGED = "the scene was changed"


class Interrupted(Exception):
    """The job has been closed, because what it worked on is gone. The message says how."""


class SlicedJob:
    """A job with the scene that it works on; None for one that holds none of Blender's data."""

    def __init__(self, job: Job[Any], scene: bpy.types.Scene | None) -> None:
        self.progress = Progress("Starting", 0.0)
        self._job, self._outline = job, scene and _outline(scene)
        self._interruption = ""

    def work(self, seconds: float, scene: bpy.types.Scene) -> None:
        """Take steps for a while. `scene` is the one that the job's window now shows.

        Raises:
            StopIteration: With the result.
            Interrupted: If the scene is no longer as the last slice left it.
        """
        if self._outline and self._outline != _outline(scene):
            self.interrupt(CHANGED)
        if self._interruption:
            raise Interrupted(self._interruption)
        until = time.monotonic() + seconds
        try:
            self.progress = next(self._job)
            while time.monotonic() < until:
                self.progress = next(self._job)
        except ReferenceError:
            raise Interrupted(CHANGED) from None
        self._outline = self._outline and _outline(scene)

    def interrupt(self, why: str) -> None:
        """Close a job that holds Blender's data. Call it before that is freed, where there is the choice."""
        if self._outline and not self._interruption:
            self._interruption = why
            self.close()

    def close(self) -> None:
        """Stop the job, and let it tidy up what is still there."""
        with suppress(ReferenceError):
            self._job.close()


def _outline(scene: bpy.types.Scene) -> tuple[int, ...]:
    """Changes with the scene, and with the lists whose items a job holds."""
    lists = (
        scene.objects,
        scene.motion_fusion.cast,
        scene.motion_fusion.crowds,
        scene.motion_fusion_library.clips,
    )
    return scene.session_uid, *map(len, lists)
