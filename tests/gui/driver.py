"""Works Blender's window from inside, as a user does. Each step is a generator that yields to let it redraw.

Blender tells no script where a button is. So the mouse sweeps the sidebar, and Blender's own
"Copy Python Command" or "Copy Data Path" names each button on the way, whatever the layout has become.
"""

import importlib
import os
import sys
import time
import traceback
from itertools import pairwise
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

TAB = "Motion Fusion"
PATIENCE = 240
"""Seconds. Steps wait for what they expect, never for a fixed time, so a slow machine only takes longer."""
DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
PITCH = 14
"""Pixels between the rows tried: less than the smallest button."""
COLUMNS = (0.25, 0.62, 0.7, 0.835)
"""Shares of the sidebar's width, which between them cross every button."""
PROBE_KEY = "F19"
FOLDER = Path(sys.argv[sys.argv.index("--") + 1])

_met: list[tuple[str, tuple[int, int]]] = []
_mouse = [0, 0]
clicks = [0]
"""So far. A drag counts as one, and so does an entry of a menu."""


def addon(module: str):
    """A module of the add-on, under whatever name it was installed."""
    name = next(name for name in bpy.context.preferences.addons.keys() if "motion_fusion" in name)  # noqa: SIM118
    return importlib.import_module(f"{name}.{module}")


def window():
    return bpy.context.window_manager.windows[0]


def area(kind="VIEW_3D"):
    return next((each for each in window().screen.areas if each.type == kind), None)


def region(kind="WINDOW", of="VIEW_3D"):
    return next(each for each in area(of).regions if each.type == kind)


def inside(kind="WINDOW", of="VIEW_3D"):
    """The context of a region."""
    return bpy.context.temp_override(window=window(), area=area(of), region=region(kind, of))


def rest(redraws=3):
    for _ in range(redraws):
        yield


def until(holds, what):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        yield
    yield


def _send(kind, value, **options):
    clicks[0] += value == "PRESS" and kind in ("LEFTMOUSE", "RIGHTMOUSE")
    window().event_simulate(kind, value, x=_mouse[0], y=_mouse[1], **options)


def move(x, y):
    _mouse[:] = round(x), round(y)
    _send("MOUSEMOVE", "NOTHING")
    yield


def press(key, redraws=2, **options):
    _send(key, "PRESS", **options)
    yield
    _send(key, "RELEASE", **options)
    yield from rest(1 + redraws)


def choose(place):
    """Take an entry of the open menu, counted from 1. Alt adds ten to a digit."""
    clicks[0] += 1
    yield from press(DIGITS[place % 10], alt=place > 10)


def type_text(text):
    keys = {" ": "SPACE", ".": "PERIOD", "-": "MINUS"} | {str(n): word for n, word in enumerate(DIGITS)}
    for letter in text:
        _send(keys.get(letter, letter.upper()), "PRESS", unicode=letter)
        _send(keys.get(letter, letter.upper()), "RELEASE")
    yield from rest()


def on_screen(point):
    """A point of the scene, in the window's pixels."""
    view = region()
    return location_3d_to_region_2d(view, view.data, Vector(point)) + Vector((view.x, view.y))


def over_viewport():
    view = region()
    yield from move(view.x + view.width * 0.3, view.y + view.height / 2)
    yield from rest()


def look(eye, at):
    view, offset = area().spaces.active.region_3d, Vector(eye) - Vector(at)
    view.view_rotation = offset.to_track_quat("Z", "Y")
    view.view_location, view.view_distance = at, offset.length
    yield from rest()


def stroke(points):
    """Drag the left button through points of the scene."""
    yield from drag([on_screen(point) for point in points])


def drag(pixels):
    yield from move(*pixels[0])
    yield from rest()
    _send("LEFTMOUSE", "PRESS")
    for pixel in pixels:
        yield from move(*pixel)
    _send("LEFTMOUSE", "RELEASE")
    yield from rest()


class Probe(bpy.types.Operator):
    """Notes which button is under the mouse. A key calls it, so that one redraw serves a whole sweep."""

    bl_idname = "wm.probe_button"
    bl_label = "Probe"

    def invoke(self, context, event):
        context.window_manager.clipboard = ""
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
        elif bpy.ops.ui.copy_data_path_button.poll():
            bpy.ops.ui.copy_data_path_button(full_path=True)
        _met.append((context.window_manager.clipboard, (event.mouse_x, event.mouse_y)))
        return {"CANCELLED"}


def find(wanted):
    """A pixel of the sidebar's first button whose command or data path contains `wanted`."""
    sidebar = region("UI")
    for y in 2 * [*range(sidebar.y + sidebar.height - PITCH, sidebar.y, -PITCH)]:
        for share in COLUMNS:
            _mouse[:] = round(sidebar.x + share * sidebar.width), y
            _send("MOUSEMOVE", "NOTHING")  # Leaves the last button,
            _send("MOUSEMOVE", "NOTHING")  # and enters this one.
            _send(PROBE_KEY, "PRESS")
            _send(PROBE_KEY, "RELEASE")
    _met.clear()
    yield from rest()
    # Between buttons, Blender goes on naming the last one. So only a change of name shows a button's place,
    # and the one that the mouse began on shows only in the second sweep.
    for (before, _), (name, place) in pairwise(_met):
        if name != before and wanted in name:
            return place
    raise AssertionError(f"the sidebar has no {wanted}, only {list(dict(_met))}")


def click(wanted, shift=0, below=0):
    """Click a button of the sidebar, or some pixels to its right and below it: a menu has no name to find."""
    x, y = yield from find(wanted)
    yield from move(x + shift, y - below)
    yield from rest()
    yield from press("LEFTMOUSE")


def type_into(path, text):
    yield from click(path)
    yield from press("A", ctrl=True)
    yield from type_text(text)
    yield from press("RET")


def open_tab(*, timeline=False):
    """Give the viewport the whole window, but for any Timeline, and show our tab."""
    yield from rest()
    bpy.utils.register_class(Probe)
    keymap = bpy.context.window_manager.keyconfigs.addon.keymaps.new("User Interface")
    keymap.keymap_items.new(Probe.bl_idname, PROBE_KEY, "PRESS")
    for kind in ("OUTLINER", "PROPERTIES", "DOPESHEET_EDITOR")[: 3 - timeline]:
        if area(kind):
            with inside(of=kind):
                bpy.ops.screen.area_close()
            yield from rest()
    area().spaces.active.show_region_toolbar = False
    yield from show_tab("VIEW_3D")


def show_tab(editor):
    yield from rest()
    area(editor).spaces.active.show_region_ui = True
    yield from until(lambda: region("UI", editor).width > 1, "the sidebar opens")
    yield from rest()
    region("UI", editor).active_panel_category = TAB
    area(editor).tag_redraw()
    yield from rest()


def photograph(name, of=None, height=None):
    """Save the window, or an area or region from its top down. Blender's screenshot is black under Xvfb."""
    yield from rest(6)
    box = of or window()
    left, bottom = (of.x, of.y) if of else (0, 0)
    request = FOLDER / f"{name}.wanted"
    (FOLDER / "request").write_text(
        f"{left} {window().height - bottom - box.height} {box.width} {height or box.height}"
    )
    (FOLDER / "request").replace(request)
    yield from until(lambda: not request.exists(), "the picture is taken")


def run(script):
    """Step a module's `steps()` between redraws, then quit: with status 1, and a picture, if it failed."""
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.view.show_tooltips = False
    bpy.context.preferences.view.smooth_view = 0
    bpy.context.preferences.system.viewport_aa = "FXAA"

    def guarded():
        try:
            yield from importlib.import_module(script).steps()
        except Exception:
            traceback.print_exc()
            yield from photograph("failure")
            _quit(1)
        _quit(0)

    job = guarded()
    bpy.app.timers.register(lambda: next(job) or 0.005, persistent=True)


def _quit(status):
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
