"""A contact sheet: a column for each moment, a row from above, and a row from the side for each character."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from ...core.math.arrays import Floats
from ...core.progress import Job, Progress
from .action import Action, watch_action
from .cameras import broadside, place, view_from
from .studio import NAME, Studio, failure

COLUMNS = 6
MAX_ROWS = 4
"""Of side views: a larger cast is seen whole only from above."""
DISTANCE = 8.0
"""Of the camera, in heights of its picture."""
LEAN_ABOVE, LEAN_BESIDE = (0.2, -0.3), (0.0, 0.15)
DIVIDER = 0.15
DIMMING = 0.4
"""Stops. With no shadows, a white set would burn out."""


@dataclass(frozen=True, eq=False)
class Tile:
    """A picture of `centre`, `span` high, of all that lies less than `cut` before it.

    The camera stands off to the side by `lean` (right and up, per unit of distance), and its lens is
    shifted back. So faces that are edge-on to the view still show, while the cut stays square to it.
    """

    label: str
    frame: int
    view: Floats
    lean: tuple[float, float]
    centre: Floats
    span: float
    cut: float

    def aim(self, camera: bpy.types.Object) -> None:
        """Take this picture with a camera."""
        distance = DISTANCE * self.span
        eye = self.centre + self.view @ (*self.lean, 1.0) * distance
        place(camera, self.view, eye, max(distance - self.cut, 0.1 * distance), 5 * distance)
        lens = camera.data
        lens.sensor_fit, lens.lens = "VERTICAL", DISTANCE * lens.sensor_height
        lens.shift_x, lens.shift_y = (-DISTANCE * side for side in self.lean)


def render_sheet(studio: Studio, frames: range, folder: Path) -> Job[Path]:
    """Render the sheet in a folder. A tile has the studio's size, and what hides its subject is cut away."""
    scene = studio.scene
    moments = np.unique(np.linspace(frames[0], frames[-1], COLUMNS).round().astype(int))
    action, later = watch_action(scene, moments), watch_action(scene, moments + 2)
    aspect = scene.render.resolution_x / scene.render.resolution_y
    tiles = [*_from_above(action, aspect), *_from_the_side(action, later.centres - action.centres, aspect)]

    camera = studio.add_camera()
    _stamp_only_a_note(scene.render)
    scene.display.shading.show_shadows = False  # A roof that is cut away would still cast one.
    scene.display.shading.show_cavity = scene.display.shading.show_object_outline = True
    scene.view_settings.exposure -= DIMMING
    pictures = []
    for count, tile in enumerate(tiles):
        yield Progress(f"Rendering {tile.label}", count / len(tiles))
        tile.aim(camera)
        scene.render.stamp_note_text = f"{tile.label}, frame {tile.frame}"
        studio.shoot(tile.frame, folder / f"{count}.png")
        pictures.append(_pixels(studio.own(bpy.data.images.load(str(folder / f"{count}.png")))))
    output = folder / "sheet.png"
    _save_grid(studio, np.array(pictures).reshape(-1, len(moments), *pictures[0].shape), output)
    return output


def _from_above(action: Action, aspect: float) -> Iterator[Tile]:
    square_on = round(broadside(action.centres) / (math.pi / 2)) * math.pi / 2
    view = view_from(square_on, math.pi / 2)
    local = action.corners.reshape(-1, 3) @ view
    low, high = local.min(axis=0), local.max(axis=0)
    span = float(max((high - low)[0] / aspect, (high - low)[1])) + action.stature
    centre = view @ (low + high) / 2
    for frame, heads in zip(action.frames.tolist(), action.high[..., 2].max(axis=1), strict=True):
        yield Tile(
            "From above", frame, view, LEAN_ABOVE, centre, span, heads - centre[2] + 0.02 * action.stature
        )


def _from_the_side(action: Action, steps: Floats, aspect: float) -> Iterator[Tile]:
    """Each character from its right as it goes; while it stands, from the right of its way so far."""
    for subject, name in enumerate(action.names[:MAX_ROWS]):
        centres, sizes = action.centres[:, subject], (action.high - action.low)[:, subject]
        span = 1.35 * float(max(sizes[:, 2].max(), sizes[:, :2].max() / aspect, 1e-3))
        ways = np.diff(centres, axis=0, prepend=2 * centres[:1] - centres[1:2].sum(axis=0))
        for at, frame in enumerate(action.frames.tolist()):
            step = steps[at, subject]
            x, y, _ = step if math.hypot(*step[:2]) > 0.01 * span else ways[at]
            view = view_from(math.atan2(y, x) - math.pi / 2, 0.0)
            yield Tile(name, frame, view, LEAN_BESIDE, centres[at], span, 0.6 * math.hypot(*sizes[at, :2]))


def _stamp_only_a_note(render: bpy.types.RenderSettings) -> None:
    for setting in render.bl_rna.properties:
        if setting.identifier.startswith("use_stamp_"):
            setattr(render, setting.identifier, False)
    render.use_stamp = render.use_stamp_note = True
    render.stamp_font_size = 13
    render.stamp_foreground, render.stamp_background = (1, 1, 1, 1), (0, 0, 0, 0.6)


def _pixels(image: bpy.types.Image) -> Floats:
    """(height, width, 4), from the bottom up, with a dividing line along two edges."""
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    pixels[0, :, :3] = pixels[:, -1, :3] = DIVIDER
    return pixels


def _save_grid(studio: Studio, tiles: Floats, output: Path) -> None:
    pixels = np.concatenate(np.concatenate(tiles[::-1], axis=1), axis=1)
    image = studio.own(bpy.data.images.new(NAME, pixels.shape[1], pixels.shape[0]))
    image.pixels.foreach_set(pixels.ravel())
    image.file_format = "PNG"
    try:
        image.save(filepath=str(output))
    except RuntimeError as error:
        raise failure("save the sheet", error, output.parent) from None
