"""docs/dialogue.md and docs/plaza.md, with the mouse, from Blender's startup file."""

import time

import bpy
import panels
from baked import keys_of
from driver import (
    FOLDER,
    addon,
    area,
    choose,
    click,
    clicks,
    inside,
    look,
    move,
    on_screen,
    open_tab,
    over_viewport,
    photograph,
    press,
    rest,
    type_into,
    until,
    window,
)
from job import member, settings, transform
from pointing import (
    bar_of,
    chest_of,
    drag_bar,
    go_to,
    heighten_timeline,
    live_fuse,
    point_at,
    save_for_the_referee,
    settled,
    show_all_frames,
)

TIRED = 2
"""Its place in the menu of styles."""


def lay_the_floor():
    yield from open_tab(timeline=True)
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with inside():
        bpy.ops.mesh.primitive_plane_add(size=36)
    area().spaces.active.overlay.show_floor = area().spaces.active.overlay.show_bones = False
    yield from heighten_timeline(90)
    yield from look((2, -13, 8), (2, 0.5, 0))


def key_her_acting():
    yield from click(".toggle_directing(")
    yield from point_at((0, 0, 0), "Add Mannequin")
    ada = bpy.data.objects["Ada"]
    window().view_layer.objects.active = ada
    ada.select_set(True)
    for bone in ada.data.bones:
        bone.select = bone.name == "head"
    yield from over_viewport()
    yield from press("TAB", ctrl=True)
    for frame, degrees in ((1, 35), (24, -70), (48, 35)):
        yield from go_to(frame)
        yield from transform("R", z=degrees)
        yield from press("I")
    yield from press("TAB", ctrl=True)
    yield from panels.unfold("Fuse", "Cast", "Timing")
    clicks[0] += 1
    yield from type_into("cast[0].acted_until", "2")
    assert member("Ada").acted_until == 49
    yield from panels.unfold("Fuse", "Cast", "Tasks")


def direct_the_dialogue():
    yield from point_at((-6, 3, 0), "Add Mannequin")
    yield from point_at((-1.5, 0.3, 0), "Run Here")
    yield from point_at(chest_of("Ada"), "Talk with Ada")
    yield from point_at((-3, 4, 0), "Add Mannequin")
    yield from point_at(chest_of("Bo"), "Wait for Bo")
    yield from point_at(chest_of("Bo"), "Follow Bo")
    yield from point_at(chest_of("Bo"), "Direct Bo")
    yield from point_at((7, 4, 0), "Walk Here")
    yield from point_at(chest_of("Ada"), "Direct Ada")
    yield from point_at(chest_of("Bo"), "Walk with Bo")
    yield from click("motion_fusion_live")
    yield from live_fuse()
    yield from show_all_frames()


def take_notes():
    before = [bar_of(name, 1)[0].start for name in ("Bo", "Cy")]
    yield from drag_bar("Bo", 0, 24)
    yield from live_fuse()
    later = [bar_of(name, 1)[0].start - was for name, was in zip(("Bo", "Cy"), before, strict=True)]
    assert all(18 <= frames <= 30 for frames in later), later

    yield from drag_bar("Ada", 0, 0)
    yield from panels.unfold("Fuse", "Cast", "Style")
    clicks[0] += 1
    yield from click("cast[0].style")
    yield from choose(TIRED)
    yield from live_fuse()
    assert member("Ada").style == "tired"

    yield from panels.unfold("Fuse", "Cast", "Tasks")
    yield from drag_bar("Bo", 1, 0)
    keys = keys_of("Bo")
    yield from type_into("tasks[1].cheat", "30")
    yield from live_fuse()
    assert keys_of("Bo") != keys
    yield from go_to(bar_of("Bo", 1)[0].start + 60)
    yield from look((3, -6, 3.2), (0.6, 0.5, 0.7))
    yield from settled("ui-dialogue")

    stamp = settings().stamp
    yield from press("Z", ctrl=True)
    undone = settings().stamp
    yield from rest(60)
    assert stamp != undone == settings().stamp, "live mode does not fuse again what was undone"
    yield from press("Z", ctrl=True, shift=True)


def fill_the_plaza():
    jobs, cast = addon("ui.common.jobs").JobButton, {name: keys_of(name) for name in ("Bo", "Cy")}
    yield from look((6, -15, 7), (2, 0.5, 0))
    yield from panels.unfold("Fuse", "Cast", "Crowds")
    yield from click(".toggle_directing(")
    yield from move(*on_screen((2, -4, 0)))
    yield from press("LEFTMOUSE")
    yield from click(".add_crowd(")
    yield from until(lambda: not jobs.running, "the floor is populated")
    assert len(settings().crowds[0].extras) == 60
    assert {name: keys_of(name) for name in cast} == cast
    assert not settings().problems, [problem.message for problem in settings().problems]
    yield from panels.unfold("Fuse", "Crowds", "Takes and Export")
    yield from go_to(bar_of("Bo", 1)[0].start + 60)
    yield from settled("ui-plaza")


def send_it_to_a_game_engine():
    """No script can click in the file browser: its five clicks are counted, and given as arguments."""
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    clicks[0] += 1
    yield from click(".export(")
    yield from photograph("export")
    yield from press("ESC")
    clicks[0] += 5
    began = time.monotonic()
    with inside():
        bpy.ops.motion_fusion.export(directory=str(FOLDER), format="GLB", together=True, with_set=True)
    size = (FOLDER / "Scene.glb").stat().st_size
    print(f"{window().scene.frame_end} frames: {size / 1e6:.0f} MB in {time.monotonic() - began:.0f} s")


def steps():
    for step in (lay_the_floor, key_her_acting, direct_the_dialogue, take_notes):
        yield from step()
    print(f"The dialogue took {clicks[0]} clicks.", flush=True)
    save_for_the_referee(FOLDER)
    clicks[0] = 0
    for step in (fill_the_plaza, send_it_to_a_game_engine):
        yield from step()
    print(f"The plaza took {clicks[0]} clicks.")
