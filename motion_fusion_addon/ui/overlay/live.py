"""Keeps the overlay's picture up to date, a slice of work at a time, while markers are dragged.

A change to the scene only marks the picture stale. The next draw then starts a timer, so nothing is planned
in a script or while the overlay is hidden.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...blender.memory import last_take
from ...core.errors import MotionFusionError
from ...core.modes import Mode
from ...core.take import Take
from ..base import redraw
from ..jobs import JobButton
from . import pictures
from .paint import Layer
from .pictures import Label
from .shapes import joined

SLICE = 0.04
"""Seconds of planning between redraws."""
PAUSE = 0.005
HIDDEN_OPACITY = 0.25


@dataclass
class Part:
    """One thing on show. `kind` is the overlay setting that hides it; it is rebuilt when `source` changes."""

    kind: str
    source: object
    layer: Layer
    labels: list[Label] = field(default_factory=list)
    modes: frozenset[Mode] = frozenset()


class Picture:
    """The overlay of one scene."""

    def __init__(self) -> None:
        self.parts: dict[tuple[str, object], Part] = {}
        self.is_stale = True
        self.work: Iterator[object] | None = None
        self.previewer: Any = None
        self.fault = ""

    def step(self, scene: Any, seconds: float = SLICE) -> bool:
        """Work for about this long, and say whether there is more to do.

        A pass is finished before the next begins: starting again at each change would show nothing in a drag.
        """
        if self.work is None and self.is_stale:
            self.is_stale, self.work = False, self._refresh(scene)
        until = time.monotonic() + seconds
        for _ in self.work or ():
            if time.monotonic() > until:
                return True
        self.work = None
        return self.is_stale

    def _refresh(self, scene: Any) -> Iterator[object]:
        from ...blender.previews import Previewer

        shown = bpy.context.window_manager.motion_fusion_overlay
        self.previewer, self.fault = self.previewer or Previewer(), ""
        planned = set()
        try:
            self._show_take(last_take(scene), scene.frame_start)
            requests = self.previewer.read(scene) if shown.routes or shown.grid else []
        except MotionFusionError as error:
            requests, self.fault = [], str(error)
        for request in requests:
            self._show_preview(request.id, (yield from self.previewer.route(request)))
            planned.add(("routes", request.id))
        if shown.grid and requests:
            self._show_grid((yield from self.previewer.grid(requests[0])))
            planned.add(("grid", "cells"))
        self.parts = {key: part for key, part in self.parts.items() if key in planned or key[1] == "take"}

    def _is_shown(self, key: tuple[str, object], source: object) -> bool:
        return key in self.parts and self.parts[key].source is source

    def _show_take(self, take: Take | None, first_frame: int) -> None:
        if take is None:
            self.parts = {key: part for key, part in self.parts.items() if key[1] != "take"}
        elif not self._is_shown(("routes", "take"), take):
            tracks = take.schedule.tracks.values()
            for kind, (shape, labels) in {
                "routes": (joined(map(pictures.track_shape, tracks)), []),
                "footprints": (pictures.footprint_shape(take), []),
                "resources": pictures.resource_picture(take),
                "conflicts": pictures.conflict_picture(take, first_frame),
            }.items():
                self.parts[kind, "take"] = Part(kind, take, Layer(shape, HIDDEN_OPACITY), labels)
            self.parts["routes", "take"].modes = frozenset(p.manner.mode for t in tracks for p in t.phases)

    def _show_preview(self, uid: int, preview: Any) -> None:
        if self._is_shown(("routes", uid), preview):
            return
        if preview.route:
            layer = Layer(pictures.route_shape(preview.route), HIDDEN_OPACITY)
            modes = frozenset(span.manner.mode for span in preview.route.spans)
            self.parts["routes", uid] = Part("routes", preview, layer, modes=modes)
        else:
            layer = Layer(pictures.refusal_shape(preview.start, preview.goal))
            label = Label(preview.refusal, preview.goal, pictures.REFUSED)
            self.parts["routes", uid] = Part("routes", preview, layer, [label])

    def _show_grid(self, blocks: tuple[Any, ...]) -> None:
        if not self._is_shown(("grid", "cells"), blocks):
            shape = joined(pictures.grid_shape(block.centres, block.cell, block.modes) for block in blocks)
            self.parts["grid", "cells"] = Part("grid", blocks, Layer(shape, behind=0.0))


_pictures: dict[int, Picture] = {}
_STALE_ON = ("depsgraph_update_post", "undo_post", "redo_post")


def picture_of(scene: Any) -> Picture:
    """The scene's picture as it stands. If it is stale, work on it begins."""
    picture = _pictures.setdefault(scene.session_uid, Picture())
    if (picture.is_stale or picture.work) and not bpy.app.timers.is_registered(_work):
        bpy.app.timers.register(_work)
    return picture


def _work() -> float | None:
    """A running job is left alone, as is a mesh in Edit Mode, whose every change would rebuild the set."""
    windows = [
        window for window in bpy.context.window_manager.windows if window.scene.session_uid in _pictures
    ]
    for unseen in _pictures.keys() - {window.scene.session_uid for window in windows}:
        del _pictures[unseen]
    more = False
    for window in windows:
        with bpy.context.temp_override(window=window):
            if JobButton.running or bpy.context.mode not in ("OBJECT", "POSE", "EDIT_CURVE"):
                return None
            more |= _pictures[window.scene.session_uid].step(window.scene)
    redraw()
    return PAUSE if more else None


@bpy.app.handlers.persistent
def mark_stale(*_: object) -> None:
    """Have the next draw look at the scene again."""
    for picture in _pictures.values():
        picture.is_stale = True


@bpy.app.handlers.persistent
def _forget(*_: object) -> None:
    _pictures.clear()


def register() -> None:
    """Watch for changes."""
    for event in _STALE_ON:
        getattr(bpy.app.handlers, event).append(mark_stale)
    bpy.app.handlers.load_pre.append(_forget)


def unregister() -> None:
    """Leave no handler, timer or picture."""
    for event in _STALE_ON:
        getattr(bpy.app.handlers, event).remove(mark_stale)
    bpy.app.handlers.load_pre.remove(_forget)
    if bpy.app.timers.is_registered(_work):
        bpy.app.timers.unregister(_work)
    _forget()
