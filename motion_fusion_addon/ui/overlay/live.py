"""Keeps the overlay's picture up to date, a slice of work at a time, while markers are dragged.

A change to the scene only marks the picture stale. The next draw then starts a timer, so nothing is planned
in a script or while the overlay is hidden.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import bpy

from ...blender.memory import last_take
from ...core.errors import MotionFusionError
from ...core.model.modes import Mode
from ...core.model.take import Take
from ..common.base import redraw
from ..common.jobs import JobButton
from . import pictures
from .paint import Drawing
from .pictures import Label
from .shapes import joined

if TYPE_CHECKING:
    from ...blender.shots.previews import Preview

TAKE = "take"
SLICE = 0.04
"""Seconds of planning between redraws."""
PAUSE = 0.005
HIDDEN_OPACITY = 0.15


@dataclass(eq=False)
class OverlayPart:
    """One thing on show. It is made again when its `source` changes."""

    source: object
    layer: Drawing
    labels: list[Label] = field(default_factory=list)
    modes: set[Mode] = field(default_factory=set)
    refusal: str = ""


class Picture:
    """The overlay of one scene. Parts go by the switch that shows them, and a character's id or `TAKE`."""

    def __init__(self) -> None:
        self.parts: dict[tuple[str, object], OverlayPart] = {}
        self.is_stale = True
        self.work: Iterator[object] | None = None
        self.faults: list[str] = []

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

    def complaint(self, about: int | None) -> str:
        """Why a route is missing: that of the character with this id, or else any."""
        parts = [self.parts.get(("routes", about)), *self.parts.values()]
        return next(iter(self.faults + [part.refusal for part in parts if part and part.refusal]), "")

    def _refresh(self, scene: Any) -> Iterator[object]:
        """The scene is read before the first pause, since an undo during one would free it."""
        from ...blender.shots import previews

        shown = bpy.context.window_manager.motion_fusion_overlay
        with_grid, with_routes = shown.grid, shown.grid or shown.routes
        try:
            self._show_take(last_take(scene), scene.frame_start)
            requests, self.faults = previews.read_requests(scene) if with_routes else ([], [])
        except MotionFusionError as error:
            requests, self.faults = [], [str(error)]
        wanted = {request.id for request in requests} | {TAKE}
        self.parts = {key: part for key, part in self.parts.items() if key[1] in wanted}
        for request in requests:
            if not self._shows(("routes", request.id), request):
                self.parts["routes", request.id] = _route_part((yield from previews.preview(request)))
                yield None
        if with_grid and requests and not self._shows(("grid", requests[0].id), requests):
            cells = previews.walkable(requests[0])
            layer = Drawing(pictures.grid_shape(cells.centres, cells.cell), behind=0.0)
            self.parts = {key: part for key, part in self.parts.items() if key[0] != "grid"}
            self.parts["grid", requests[0].id] = OverlayPart(requests, layer)

    def _shows(self, key: tuple[str, object], source: object) -> bool:
        return key in self.parts and self.parts[key].source == source

    def _show_take(self, take: Take | None, first_frame: int) -> None:
        if take is None:
            self.parts = {key: part for key, part in self.parts.items() if key[1] != TAKE}
        elif not self._shows(("routes", TAKE), take):
            tracks = take.schedule.tracks.values()
            for kind, (shape, labels) in {
                "routes": (joined(map(pictures.track_shape, tracks)), []),
                "footprints": (pictures.footprint_shape(take), []),
                "resources": pictures.resource_picture(take),
                "conflicts": pictures.conflict_picture(take, first_frame),
            }.items():
                self.parts[kind, TAKE] = OverlayPart(take, Drawing(shape, HIDDEN_OPACITY), labels)
            self.parts["routes", TAKE].modes = {
                phase.manner.mode for track in tracks for phase in track.phases
            }


def _route_part(preview: "Preview") -> OverlayPart:
    if preview.route:
        layer = Drawing(pictures.route_shape(preview.route), HIDDEN_OPACITY)
        return OverlayPart(preview.request, layer, modes={span.manner.mode for span in preview.route.spans})
    start, *_, goal = preview.request.places
    label = Label(f"Blocked by {preview.blocker}" if preview.blocker else "No route", goal, pictures.REFUSED)
    return OverlayPart(
        preview.request, Drawing(pictures.refusal_shape(start, goal)), [label], refusal=preview.refusal
    )


_pictures: dict[int, Picture] = {}
_STALE_ON = ("depsgraph_update_post", "undo_post", "redo_post")


def picture_of(scene: Any) -> Picture:
    """The scene's picture as it stands. If it is stale, work on it begins."""
    picture = _pictures.setdefault(scene.session_uid, Picture())
    if (picture.is_stale or picture.work) and not bpy.app.timers.is_registered(_work):
        bpy.app.timers.register(_work)
    return picture


def _must_wait() -> bool:
    """A job or the drag of a bone is not slowed, nor is a mesh in Edit Mode read at its every change."""
    mode = bpy.context.mode
    is_posing = mode == "POSE" and any(
        "TRANSFORM" in each.bl_idname for each in bpy.context.window.modal_operators
    )
    return bool(JobButton.running) or is_posing or mode not in ("OBJECT", "POSE", "EDIT_CURVE")


def _work() -> float | None:
    windows = [
        window for window in bpy.context.window_manager.windows if window.scene.session_uid in _pictures
    ]
    for unseen in _pictures.keys() - {window.scene.session_uid for window in windows}:
        del _pictures[unseen]
    more = False
    for window in windows:
        with bpy.context.temp_override(window=window):
            picture = _pictures[window.scene.session_uid]
            if _must_wait():
                picture.is_stale, picture.work = True, None
                return None
            before = dict(picture.parts), picture.faults
            more |= picture.step(window.scene)
            if before != (picture.parts, picture.faults):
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
