"""Follows the manual's first shot, and takes the manual's pictures on the way."""

from dataclasses import replace

import bpy
import panels
import yard
from driver import (
    addon,
    area,
    click,
    inside,
    look,
    open_tab,
    over_viewport,
    photograph,
    region,
    rest,
    type_into,
    window,
)
from job import fuse, fuse_cleanly, settings
from pointing import chest_of, go_to, heighten_timeline, point_at, settled, show_all_frames


def first_shot():
    """The steps of docs/first-shot.md, from Blender's startup file."""
    yield from open_tab(timeline=True)
    with inside():
        bpy.ops.mesh.primitive_plane_add(size=12)
        bpy.ops.object.select_all(action="DESELECT")
    yield from heighten_timeline(65)
    yield from look((-1, -11.5, 8), (1.4, -0.3, 0))
    yield from click(".toggle_directing(")
    yield from point_at((-4, 1, 0), "Add Mannequin")
    yield from point_at((4, -1, 0), "Walk Here")
    yield from fuse_cleanly()
    yield from point_at((-3, -4, 0), "Add Mannequin")
    yield from point_at(chest_of("Ada"), "Shake Hands")
    yield from fuse_cleanly()
    yield from show_all_frames()
    yield from go_to(sum(settings().cast[1].tasks[0].fused_frames) / 2)
    yield from settled("ui-first-shot")
    with inside(of="DOPESHEET_EDITOR"):
        bpy.ops.screen.area_close()
    yield from rest()


def start_again():
    settings().cast.clear()
    settings().meetings.clear()
    bpy.data.batch_remove(list(bpy.data.objects))


def shut_door():
    start_again()
    for add in (yard.add_floor, yard.add_wall, yard.add_door):
        add()
    with inside():
        addon("api").add_character("Ada", start=(-2, 0, 0), goal=(2, 0, 0))
    yield from panels.unfold("Fuse")
    assert not (yield from fuse())
    yield from over_viewport()
    yield from photograph("ui-shut-door", region("UI"), height=250)


def tasks():
    start_again()
    yard.add_floor()
    api = addon("api")
    with inside():
        api.add_character("Ada", start=(-4, -1, 0))
        api.add_character("Bo", start=(3, 3, 0))
        ada, bo = settings().cast
        api.add_task(ada, "go", to=(-1.5, 1, 0), label="enter")
        api.add_task(ada, "wait", seconds=1, look=bo)
        api.add_task(ada, "handshake", at=(0.5, 0, 0), label="hello")
        api.add_task(ada, "go", to=(3, -3, 0), via=[(0, -2.5, 0)], label="leave", after="hello", delay=0.5)
        api.add_task(bo, "wait", until="enter", face=ada)
        api.add_task(bo, "join", task="hello")
        api.add_task(bo, "go", to=(-3, 3, 0), after="hello", delay=1)
    yield from panels.unfold("Cast", "Tasks", "Cues and More", "Fuse")
    yield from click("cast[0].locked", shift=-80)
    yield from fuse_cleanly()
    window().scene.frame_set(sum(ada.tasks[2].fused_frames) // 2)
    yield from look((0.5, -10.5, 8), (1.4, -0.3, 0))
    yield from settled("ui-tasks", area())


def directing():
    start_again()
    yield from panels.unfold("Set")
    yield from click(".load_demo(")
    yield from panels.unfold("Fuse", "Options", "Overlay")
    yield from fuse_cleanly()
    bpy.context.window_manager.motion_fusion_overlay.footprints = True
    yield from look((-1, -9.5, 11), (1.6, -0.2, 0))
    window().scene.frame_set(250)
    yield from settled("ui-overlay", area())


def state_machine():
    yield from panels.unfold("Fuse", "Options")
    yield from click(".edit_tree(")
    tree, timeline = settings().tree, addon("blender.nodes.timeline")
    scene, ada = window().scene, settings().cast[0].armature
    frames = range(scene.frame_end)
    scene.frame_set(next(each for each in frames if timeline.active_state(tree, ada, each).mode == "stoop"))
    with inside():
        bpy.ops.screen.area_close()
    yield from rest(10)
    addon("ui.node_editor").frame_nodes()
    yield from photograph("ui-state-machine", area("NODE_EDITOR"))


def library():
    """A long list, which no page shows: it is there to be looked at."""
    take, store = addon("blender.rigs").read_action(bpy.data.objects["Bo"]), addon("blender.clips.store")
    entry = store.prepare(take, "Take", addon("core.clips.overrides").Overrides(unit=1.0, up="Z"))
    words = ("WalkTurnLeft90", "RunToStand", "SideStepLeft", "WalkWithBox", "LookAround")
    for number in range(200):
        store.store(window().scene, replace(entry, name=f"Male1_B{number}_{words[number % len(words)]}"))
    yield from panels.unfold("Library")
    yield from photograph("library", region("UI"))
    yield from type_into("motion_fusion_search", "b1 box")
    yield from photograph("library-search", region("UI"))
    window().scene.motion_fusion_library.clips.clear()


def steps():
    for step in (first_shot, shut_door, tasks, directing, library, state_machine):
        yield from step()
