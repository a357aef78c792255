"""The moves of the tutorials: pointing at things with the Direct tool, and dragging bars in the Timeline."""

from types import SimpleNamespace

import bpy
from driver import (
    addon,
    area,
    choose,
    click,
    drag,
    inside,
    move,
    on_screen,
    over_viewport,
    photograph,
    press,
    region,
    rest,
    until,
    window,
)
from job import picture, settings
from mathutils import Vector


def point_at(point, entry, photo=None):
    """Click a point of the scene, and take the entry of the menu that begins with some words."""
    x, y = map(round, on_screen(point))
    with inside():
        hit = addon("ui.pointing.rays").surface_under(bpy.context, SimpleNamespace(mouse_x=x, mouse_y=y))
        assert hit, f"nothing is in view at {point}"
        pointed = addon("api.offers").Pointed(hit.object, hit.point[:], hit.is_level)
        texts = [each.text for each in addon("ui.pointing.tool").offers_at(None, bpy.context, pointed)]
    places = [place for place, text in enumerate(texts, 1) if text.startswith(entry)]
    assert places, f"{hit.object.name} at {hit.point[:]} offers {texts}, not {entry}"
    yield from move(x, y)
    yield from rest()
    yield from press("LEFTMOUSE")
    if photo:
        yield from photograph(photo)
    yield from choose(places[0])


def place(marker, point):
    yield from click(f'.place_marker(name="{marker.name}"')
    yield from move(*on_screen(point))
    yield from rest()
    yield from press("LEFTMOUSE")
    assert abs(marker.location.z - point[2]) < 0.03, "a marker lands on the storey in view"


def chest_of(name):
    armature = bpy.data.objects[name]
    return armature.matrix_world @ armature.pose.bones["chest"].head


def heighten_timeline(pixels):
    edge = Vector((300, area().y - 1))
    yield from drag([edge, edge + Vector((0, 10)), edge + Vector((0, pixels))])


def show_all_frames():
    view = region(of="DOPESHEET_EDITOR")
    yield from move(view.x + view.width - 200, view.y + view.height - 35)
    yield from rest()
    yield from press("HOME")


def bar_of(name, task):
    """A task's bar, and the Timeline's layout."""
    with inside(of="DOPESHEET_EDITOR"):
        layout = addon("ui.timeline.layout").layout_of(bpy.context)
    cast = [each.armature.name for each in settings().cast]
    return next(
        each for each in layout.bars if (each.character, each.task) == (cast.index(name), task)
    ), layout


def drag_bar(name, task, frames, *, end=False):
    bar, layout = bar_of(name, task)
    (left, bottom), (right, top) = layout.box_of(bar)
    start = Vector(
        (layout.region.x + (right - 2 if end else (left + right) / 2), layout.region.y + (bottom + top) / 2)
    )
    way = Vector((layout.x_of(frames) - layout.x_of(0), 0))
    yield from drag([start, start + way / 2, start + way])


def live_fuse():
    """Wait for the Fuse that live mode starts by itself."""
    stamp, jobs = settings().stamp, addon("ui.common.jobs").JobButton
    refusals = addon("ui.problems")._refusals
    yield from until(
        lambda: (settings().stamp != stamp or refusals) and not jobs.running, "live mode has fused"
    )
    assert not (refusals or settings().problems), (refusals, [each.message for each in settings().problems])


def settled(name, of=None):
    yield from over_viewport()
    yield from until(lambda: not picture().is_stale and not picture().work, "the overlay is up to date")
    yield from photograph(name, of)


def save_for_the_referee(folder, notes=""):
    settings().notes = notes
    with inside():
        bpy.ops.motion_fusion.save_shot(filepath=str(folder / "job.toml"))
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "job.blend"), copy=True)


def go_to(frame):
    window().scene.frame_set(round(frame))
    yield from rest()
