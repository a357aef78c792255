"""Follows the manual's first shot, and takes the manual's pictures on the way."""

import bpy
import panels
import yard
from driver import (
    addon,
    area,
    click,
    inside,
    open_tab,
    over_viewport,
    photograph,
    press,
    region,
    rest,
    until,
    window,
)
from job import fuse, fuse_cleanly, grab, picture, settings
from mathutils import Vector


def look(eye, at):
    view = area().spaces.active.region_3d
    offset = Vector(eye) - Vector(at)
    view.view_rotation, view.view_location, view.view_distance = (
        offset.to_track_quat("Z", "Y"),
        at,
        offset.length,
    )


def settled(name, of=None):
    yield from over_viewport()
    yield from until(lambda: not picture().is_stale and not picture().work, "the overlay is up to date")
    yield from photograph(name, of or area())


def first_shot():
    yield from open_tab()
    bpy.data.batch_remove(list(bpy.data.objects))
    with inside():
        bpy.ops.mesh.primitive_plane_add(size=12)
        bpy.ops.mesh.primitive_cube_add(size=1.5, location=(0, -2, 0.75))
    look((12, -7, 9), (0, -1, 0))
    yield from click(".add_mannequin(")
    yield from grab(y=-1.0)
    yield from fuse_cleanly()
    window().scene.frame_set(75)
    yield from settled("first-shot")


def shut_door():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    yard.add_wall()
    yard.add_door()
    for side in (-1, 1):
        yard.add_box("Wall", (-0.1, 0.1), sorted((4 * side, 6 * side)), (0, 2.5))
    member = settings().cast[0]
    member.armature.location.x, member.armature.name, member.goal.location = 2, "Ada", (-2, 0, 0)
    yield from panels.unfold("Fuse", "Problems")
    assert not (yield from fuse())
    yield from over_viewport()
    yield from press("ESC")
    yield from photograph("shut-door", region("UI"), height=380)


def directing():
    window().scene.motion_fusion.cast.clear()
    yield from panels.unfold("Set")
    yield from click(".load_demo(")
    yield from panels.unfold("Cast", "Route", "Fuse", "Overlay", "Problems")
    yield from fuse_cleanly()
    shown = bpy.context.window_manager.motion_fusion_overlay
    shown.footprints = True
    look((-5, -14, 16), (2.2, 0, 0))
    window().scene.frame_set(110)
    yield from settled("overlay")


def node_tree():
    yield from panels.unfold("Fuse", "Options")
    yield from click(".edit_tree(")
    tree, timeline = settings().tree, addon("blender.nodes.timeline")
    scene, ada = window().scene, settings().cast[0].armature
    scene.frame_set(
        next(f for f in range(scene.frame_end) if timeline.active_state(tree, ada, f).mode == "stoop")
    )
    with inside():
        bpy.ops.screen.area_close()
    yield from rest(10)
    with inside(of="NODE_EDITOR"):
        bpy.ops.node.view_all()
    yield from photograph("node-tree", area("NODE_EDITOR"))


def steps():
    for step in (first_shot, shut_door, directing, node_tree):
        yield from step()
