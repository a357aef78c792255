"""Follows the manual's first shot, and takes the manual's pictures on the way."""

import bpy
import panels
import yard
from driver import (
    addon,
    area,
    click,
    inside,
    look,
    move,
    on_screen,
    open_tab,
    over_viewport,
    photograph,
    press,
    region,
    rest,
    window,
)
from job import fuse, fuse_cleanly, settings
from pointing import place, settled


def first_shot():
    """The steps of docs/first-shot.md, from Blender's startup file."""
    yield from open_tab()
    with inside():
        bpy.ops.mesh.primitive_plane_add(size=12)
    yield from look((-1, -11.5, 9), (1.4, -0.3, 0))
    for start, goal in (((-4, 1, 0), (4.5, 0, 0)), ((4, 3, 0), (-4, -3, 0))):
        yield from move(*on_screen(start))
        yield from press("RIGHTMOUSE", shift=True)
        yield from click(".add_mannequin(")
        yield from place(settings().cast[-1].goal, goal)
        yield from fuse_cleanly()
    yield from click(".add_meeting(")
    yield from place(settings().meetings[0].marker, (0, -2.8, 0))
    yield from fuse_cleanly()
    take = addon("blender.memory").last_take(window().scene)
    shake = next(iter(take.schedule.tracks.values())).gestures[0]
    window().scene.frame_set((shake.start + shake.end) // 2)
    yield from panels.unfold("Cast", "Meetings", "Fuse", "Problems")
    yield from settled("ui-first-shot")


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
    yield from panels.unfold("Fuse", "Problems")
    assert not (yield from fuse())
    yield from over_viewport()
    yield from photograph("ui-shut-door", region("UI"), height=435)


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
    yield from panels.unfold("Cast", "Tasks", "Fuse")
    yield from click("cast[0].locked", shift=-80)
    yield from fuse_cleanly()
    window().scene.frame_set(sum(ada.tasks[2].fused_frames) // 2)
    yield from look((0.5, -10.5, 8), (1.4, -0.3, 0))
    yield from settled("tasks")


def directing():
    start_again()
    yield from panels.unfold("Set")
    yield from click(".load_demo(")
    yield from panels.unfold("Cast", "Route", "Fuse", "Overlay")
    yield from fuse_cleanly()
    bpy.context.window_manager.motion_fusion_overlay.footprints = True
    yield from look((-1, -9.5, 11), (1.6, -0.2, 0))
    window().scene.frame_set(110)
    yield from settled("ui-overlay")


def node_tree():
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
    yield from photograph("ui-node-tree", area("NODE_EDITOR"))


def steps():
    for step in (first_shot, shut_door, tasks, directing, node_tree):
        yield from step()
