"""What happens to a file after the job. Any traceback in a panel or the overlay fails the run by its log."""

import shutil

import bpy
import panels
from driver import FOLDER, addon, area, inside, rest, until, window


def overlaid():
    """The characters whose routes are drawn, once the overlay has caught up."""
    yield from rest()
    area().tag_redraw()
    picture = addon("ui.overlay.live").picture_of(window().scene)
    yield from until(lambda: not picture.is_stale and not picture.work, "the overlay is up to date")
    return {
        each.armature.name
        for each in window().scene.motion_fusion.cast
        if ("routes", each.uid) in picture.parts
    }


def act_on(names, operator):
    for obj in window().scene.objects:
        obj.select_set(obj.name in names)
    with inside():
        operator("EXEC_DEFAULT", True)


def reopen_delete_link_and_enable_again():
    bpy.ops.wm.open_mainfile(filepath=str(FOLDER / "job.blend"), load_ui=False)
    yield from panels.unfold()
    free = yield from overlaid()
    assert free == {"Ada", "Cy", "Di", "Ed", "Flo"}

    act_on({"Flo", "Flo start"}, bpy.ops.object.duplicate)
    act_on({"Ada", "Ed goal", "Ed route", "Di via", "Door"}, bpy.ops.object.delete)
    assert (yield from overlaid()) == {"Cy", "Di", "Flo"}
    with inside():
        bpy.ops.ed.undo()
    assert (yield from overlaid()) == free

    own, other = window().scene, shutil.copy(FOLDER / "job.blend", FOLDER / "other.blend")
    with bpy.data.libraries.load(str(other), link=True) as (held, linked):
        linked.scenes = held.scenes
    window().scene = linked.scenes[0]
    yield from overlaid()
    with inside():
        assert not bpy.ops.motion_fusion.fuse.poll()
    window().scene = own

    panels.restore()
    module = addon("ui").__name__.removesuffix(".ui")
    for switch in (bpy.ops.preferences.addon_disable, bpy.ops.preferences.addon_enable):
        switch(module=module)
        area().tag_redraw()
        yield from rest()
    assert (yield from overlaid()) == free
