"""An animator's job, done with the mouse and the keyboard.

Six characters cross a set, through a door and up the stairs, and two shake hands. The blocking changes three
times, one character is polished by hand, and the file is saved for a render farm.
"""

import importlib
import os
import sys
import time
from itertools import combinations
from pathlib import Path
from unittest import mock

import bpy
import numpy as np
import panels
import wear
import yard
from baked import curves_of, keys_of, state_of_file
from driver import (
    FOLDER,
    addon,
    area,
    choose,
    click,
    inside,
    move,
    on_screen,
    open_tab,
    over_viewport,
    photograph,
    press,
    rest,
    stroke,
    type_into,
    type_text,
    until,
    window,
)

CAST = {"Ada": 1.7, "Bo": 1.85, "Cy": 1.6, "Di": 1.75, "Ed": 1.8, "Flo": 1.3}
RIG_FILES = {"Bo": "human-male.glb", "Ed": "template.fbx"}
"""In the test data's rigs. Without it, everyone is a mannequin."""


def settings():
    return window().scene.motion_fusion


def member(name):
    return next(each for each in settings().cast if each.armature.name == name)


def picture():
    return addon("ui.overlay.live").picture_of(window().scene)


def fused(name):
    return addon("blender.rigs").fused_action(bpy.data.objects[name])


def drawn(tree):
    return [node for node in tree.nodes if node.bl_idname != "NodeReroute"]


def select(*names):
    for obj in window().scene.objects:
        obj.select_set(obj.name in names)
    window().view_layer.objects.active = bpy.data.objects[names[0]]
    yield from rest()


def pick(name):
    """Click a character's row in the cast."""
    yield from click(f"cast[{list(CAST).index(name)}].locked", shift=-80)
    assert settings().cast[settings().active_character] == member(name)
    assert window().view_layer.objects.active.name == name, "the viewport follows the list"


def head_of(name):
    """Its rotation as the keys have it."""
    window().scene.frame_set(window().scene.frame_current)
    return bpy.data.objects[name].pose.bones["head"].matrix_basis.to_quaternion()


def transform(key, **amounts):
    """Move the selection with G, or turn it with R."""
    yield from over_viewport()
    for axis, amount in amounts.items():
        yield from press(key)
        yield from press(axis.upper())
        yield from type_text(f"{amount:.2f}")
        yield from press("RET")


def fuse():
    jobs, stamp = addon("ui.common.jobs").JobButton, settings().stamp
    yield from click(".fuse(")
    yield from until(lambda: not jobs.running, "the Fuse ends")
    if refused := settings().stamp == stamp:
        yield from press("ESC")  # Closes the message.
    return not refused


def fuse_cleanly():
    assert (yield from fuse()), "the Fuse was refused"
    assert not settings().problems, [problem.message for problem in settings().problems]


def try_the_demo():
    yield from open_tab()
    first = window().scene.name
    yield from click(".load_demo(")
    assert len(settings().cast) == 4
    yield from press("Z", ctrl=True)
    assert bpy.data.scenes.keys() == [first]


def draw_the_empty_scene():
    bpy.data.batch_remove(list(bpy.data.objects))
    yield from panels.draw_all()
    with inside():
        assert not bpy.ops.motion_fusion.fuse.poll()
        expected = {cls.bl_idname for cls in panels.ours(bpy.types.Panel) if not hasattr(cls, "poll")}
    assert expected <= panels.drawn, expected - panels.drawn
    yield from panels.unfold("Cast", "Meetings", "Fuse")


def bring_in_set_and_characters():
    for add in (yard.add_floor, yard.add_wall, yard.add_door, yard.add_terrace):
        add()
    rigs, folder = addon("blender.rigs"), Path(os.environ.get("MOTION_FUSION_DATA", "")) / "rigs"
    with inside():
        for place, (name, height) in enumerate(CAST.items()):
            if (file := folder / RIG_FILES.get(name, "")).is_file():
                armature = rigs.import_rig(file, name, height)
            else:
                armature = addon("blender.mannequin").add_mannequin(name, height)
            rigs.place_rig(armature, (-3 - 2.5 * (place % 2), 1.2 * place - 3, 0), 0.0)
        view = area().spaces.active.region_3d
        view.view_rotation, view.view_location, view.view_distance = (0.966, 0.259, 0, 0), (3, 0, 0), 27
    yield from select(*CAST)


def cast_and_block():
    yield from click(".add_character(")
    assert [each.armature.name for each in settings().cast] == list(CAST)
    for place, each in enumerate(settings().cast):
        each.goal.location = (7 - place % 2, 1.2 * place - 3, yard.TERRACE)
    yield from select("Ada", "Cy")
    yield from click(".add_meeting(")
    yield from transform("G", x=1.0, y=-0.6)
    assert np.allclose(settings().meetings[0].marker.location, (-2, -2.4, 0), atol=0.05)
    yield from panels.unfold("Cast", "Fuse")
    bpy.data.objects["Flo"].name = "Fay"
    yield from until(lambda: member("Fay").goal.name == "Fay goal", "markers follow a new name")
    bpy.data.objects["Fay"].name = "Flo"


def open_the_door():
    assert not (yield from fuse()), "the shut door should block the way"
    yield from click(".ignore_blocker(")
    assert [mark.object.name for mark in settings().marks] == ["Door"]


def cancel_then_fuse_and_undo():
    before, jobs = state_of_file(), addon("ui.common.jobs").JobButton
    usual, jobs.slice_seconds = jobs.slice_seconds, 0  # A step at a time, so that Esc is never too late.
    yield from click(".fuse(")
    yield from until(lambda: jobs.running.progress.done > 0.1, "the Fuse shows progress")
    yield from press("ESC")
    jobs.slice_seconds = usual
    assert not jobs.running
    assert state_of_file() == before, "Esc changes nothing"
    yield from fuse_cleanly()
    after = state_of_file()
    yield from over_viewport()
    yield from press("Z", ctrl=True)
    assert state_of_file() == before, "a Fuse is one undo step"
    yield from press("Z", ctrl=True, shift=True)
    assert state_of_file() == after
    yield from panels.unfold("Fuse", "Takes and Export")
    yield from click(".keep_take(")
    yield from press("RET")
    yield from press("RET")
    assert addon("blender.rigs").take_names([bpy.data.objects["Ada"]]) == ["Take 1"]


def drag_a_goal():
    yield from panels.unfold("Fuse", "Cast", "Takes and Export")
    yield from pick("Flo")
    yield from click('.place_marker(name="Flo goal"')
    goal, key = member("Flo").goal, ("routes", member("Flo").uid)
    yield from move(*on_screen((2, 3, 0)))
    yield from until(lambda: np.allclose(goal.location, (2, 3, 0), atol=0.05), "the goal lies on the floor")
    yield from move(*on_screen((7.3, 3, yard.TERRACE)))

    def follows():
        part = picture().parts.get(key)
        return (
            part
            and goal.location.x > 7
            and np.allclose(part.layer.shape.corners[-1], goal.location, atol=0.15)
        )

    yield from until(follows, "the route follows the goal in mid-drag")
    yield from press("LEFTMOUSE")
    assert abs(goal.location.z - yard.TERRACE) < 0.001
    assert not window().scene.tool_settings.use_snap, "the animator's own snapping is left alone"
    before = keys_of("Flo")
    yield from fuse_cleanly()
    assert keys_of("Flo") != before


def polish_and_lock():
    yield from pick("Di")
    yield from click(".add_polish_layer(")
    before = head_of("Di")
    for bone in bpy.data.objects["Di"].data.bones:
        bone.select = bone.name == "head"
    yield from over_viewport()
    yield from press("TAB", ctrl=True)
    yield from transform("R", z=20)
    yield from press("I")
    yield from press("TAB", ctrl=True)
    assert abs(np.degrees(before.rotation_difference(head_of("Di")).angle) - 20) < 0.5
    assert all("head" in curve.data_path for curve in curves_of(bpy.data.objects["Di"].animation_data.action))
    yield from click("cast[1].locked")
    assert member("Bo").locked


def add_a_waypoint_and_a_pin_out_of_reach():
    kept = keys_of("Bo"), keys_of("Di")
    yield from panels.unfold("Cast", "Route", "Fuse")
    yield from click(".add_waypoint(")
    member("Di").waypoints[0].marker.location = (2, 1.5, 0)
    with inside():
        addon("api").add_pin("Ed", target=(-5, 0, 3.5), frames=(10, 20))
    assert (yield from fuse())
    assert (keys_of("Bo"), keys_of("Di")) == kept, "locked keys and polish survive"
    yield from panels.unfold("Fuse")
    yield from click(".show_problem(")
    assert window().view_layer.objects.active.name == "Ed"
    assert 10 <= window().scene.frame_current <= 20


def draw_everything():
    nodes = addon("blender.nodes")
    with inside():
        for operator in ("add_look", "add_waypoint", "add_preference", "add_resource", "add_user"):
            getattr(bpy.ops.motion_fusion, operator)()
        addon("api").add_clip(bpy.data.objects["Flo"], action=fused("Flo").name, mode="walk")
        addon("api").export(FOLDER / "takes", format="bvh")
        addon("api").add_pack(FOLDER / "takes")
        bpy.ops.motion_fusion.add_task(do="wait")
    shown = bpy.context.window_manager.motion_fusion_overlay
    shown.grid = shown.footprints = True
    yield from panels.draw_all()
    yield from until(
        lambda: {kind for kind, _ in picture().parts} >= {"grid", "footprints"}, "all is overlaid"
    )
    yield from photograph("full")
    undrawn = {cls.bl_idname for cls in panels.ours(bpy.types.Panel)} - panels.drawn
    assert all("_crowd_" in name for name in undrawn), "those of a crowd are drawn once there is one"
    with inside():
        for noun in ("look", "waypoint", "preference", "user", "resource", "pin", "pack", "task"):
            getattr(bpy.ops.motion_fusion, f"remove_{noun}")()
    shown.grid = window().scene.motion_fusion_library.clips[0].use = False

    yield from panels.unfold("Fuse", "Options")
    yield from click(".edit_tree(")
    tree, editor = settings().tree, addon("ui.node_editor")
    with inside():
        assert [node.mode for node in editor.outlined(bpy.context, tree)] in (["walk"], ["idle"])
    yield from until(lambda: all(node.dimensions.y for node in drawn(tree)), "the tree is drawn")
    for one, other in combinations(drawn(tree), 2):
        (low, high), (other_low, other_high) = editor.bounds(one), editor.bounds(other)
        assert (np.maximum(low, other_low) > np.minimum(high, other_high)).any(), (one, "overlaps", other)
    added = [tree.nodes.new(cls.bl_idname) for cls in (*nodes.states.CLASSES, *nodes.conditions.CLASSES)]
    for fact in nodes.conditions.QUANTITIES:
        added.append(tree.nodes.new(nodes.conditions.CompareNode.bl_idname))
        added[-1].fact = fact.value
    area("NODE_EDITOR").tag_redraw()
    yield from until(lambda: all(node.dimensions.y for node in drawn(tree)), "every node is drawn")
    with inside(of="NODE_EDITOR"):
        bpy.ops.wm.call_menu(name="NODE_MT_add")
    yield from photograph("nodes")
    yield from press("ESC")
    for node in added:
        tree.nodes.remove(node)
    with inside(of="NODE_EDITOR"):
        bpy.ops.screen.area_close()


def draw_a_route():
    yield from panels.unfold("Cast", "Route", "Fuse")
    yield from pick("Ed")
    yield from click(".draw_route(")
    corners = np.array([(-3, 1.8, 0), (-2, 2.2, 0), (-1.2, 0.2, 0)])
    yield from stroke(np.linspace(corners[:-1], corners[1:], 5, endpoint=False).swapaxes(0, 1).reshape(-1, 3))
    yield from press("TAB")
    assert len(member("Ed").curve.data.splines) == 1
    yield from fuse_cleanly()


def compare_takes():
    latest = fused("Ed")
    yield from panels.unfold("Takes and Export")
    yield from click('.use_take(name="Take 1"')
    assert fused("Ed") != latest
    yield from click('.use_take(name="Take 2"')
    assert fused("Ed") == latest


def outside_task():
    """The toy task, imported as another add-on would: against the package as it is installed."""
    addon("core.animation.layer")
    package = addon("ui").__name__.removesuffix(".ui")
    ours = {
        name.replace(package, "motion_fusion_addon"): module
        for name, module in sys.modules.items()
        if name.startswith(package)
    }
    with mock.patch.dict(sys.modules, ours):
        return importlib.import_module("toy_task").Nod


def give_tasks():
    """Flo goes somewhere first, and there tries a kind of task that is not our own."""
    registry = addon("core.tasks.registry")
    nod = registry.register(outside_task())
    menu = {do: place for place, do in enumerate(registry.kinds(), 1)}
    yield from panels.unfold("Cast", "Tasks", "Cues and More")
    yield from pick("Flo")
    yield from click("cast[5].speed", below=66)
    yield from choose(menu["go"])
    go = member("Flo").tasks[0]
    yield from click(f'.place_marker(name="{go.to.name}"')
    yield from move(*on_screen((-4.5, 3.2, 0)))
    yield from until(lambda: np.allclose(go.to.location, (-4.5, 3.2, 0), atol=0.05), "the marker slides")
    yield from press("LEFTMOUSE")
    yield from type_into("tasks[0].label", "in")

    yield from click(".remove_task(", below=-20)
    yield from choose(menu["nod"])
    yield from type_into("tasks[1].degrees", "35")
    member("Flo").tasks[1].after = "in"
    yield from panels.unfold("Fuse")
    yield from fuse_cleanly()
    yield from panels.unfold("Cast", "Tasks", "Cues and More")
    yield from photograph("tasks")
    first, last = member("Flo").tasks[1].fused_frames
    yield from click(".show_task(index=1")
    assert window().scene.frame_current == first
    head = bpy.data.objects["Flo"].pose.bones["head"]
    level = head.matrix.to_quaternion()
    window().scene.frame_set((first + last) // 2)
    assert abs(np.degrees(level.rotation_difference(head.matrix.to_quaternion()).angle) - 35) < 5

    member("Flo").active_task = 0
    yield from type_into("tasks[0].label", "enter")
    assert member("Flo").tasks[1].after == "enter", "a cue follows its label"
    member("Flo").active_task = 1
    registry.unregister(nod)
    area().tag_redraw()
    yield from click(".remove_task(")
    assert [task.do for task in member("Flo").tasks] == ["go"]
    yield from panels.unfold("Cast", "Tasks", "Cues and More", "Style for This Task")
    yield from type_into("tasks[0].energy", "-0.5")
    assert go.energy == -0.5
    yield from photograph("task-style")
    yield from panels.unfold("Cast", "Style", "Fuse")
    yield from fuse_cleanly()
    yield from photograph("style")


def hang_the_door():
    settings().marks[0].kind, settings().active_mark = "DOOR", 0
    yield from panels.unfold("Set", "Marks", "Fuse")
    yield from click(".add_door_place(key='hinge'")
    assert settings().marks[0].hinge
    yield from photograph("door")
    bpy.data.objects.remove(settings().marks[0].hinge)
    settings().marks[0].kind = "IGNORE"
    yield from panels.unfold("Fuse")
    yield from fuse_cleanly()


def populate():
    """Two clicks fill the floor. The crowd is removed again, so that the rest of the job is as it was."""
    jobs, cast = addon("ui.common.jobs").JobButton, {name: keys_of(name) for name in CAST}
    yield from panels.unfold("Crowds")
    yield from move(*on_screen((-1.0, -3.7, 0)))
    yield from press("LEFTMOUSE")
    assert window().view_layer.objects.active.name == "Floor"
    before = state_of_file()
    yield from click(".add_crowd(")
    yield from until(lambda: not jobs.running, "the floor is populated")
    (crowd,) = settings().crowds
    assert len(crowd.extras) == crowd.count > 3
    assert {name: keys_of(name) for name in CAST} == cast
    assert not settings().problems, [problem.message for problem in settings().problems]

    yield from select("People 1 body")
    keys = keys_of("People 1"), keys_of("People 2")
    yield from click(".redraw_extra(")
    yield from until(lambda: not jobs.running, "the extra is drawn again")
    assert (keys_of("People 1") == keys[0], keys_of("People 2") == keys[1]) == (False, True)
    yield from panels.unfold("Crowds", "Shares", "Seats and Entrances", "Looks and Keys")
    yield from photograph("crowd")
    assert {cls.bl_idname for cls in panels.ours(bpy.types.Panel) if "crowd" in cls.bl_idname} <= panels.drawn
    yield from click(".remove_crowd(")
    assert state_of_file()[:2] == before[:2]


def send_to_the_farm():
    with inside():
        bpy.ops.motion_fusion.save_shot(filepath=str(FOLDER / "job.toml"))
        bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "job.blend"))
    yield from photograph("done")


def steps():
    for step in (
        try_the_demo,
        draw_the_empty_scene,
        bring_in_set_and_characters,
        cast_and_block,
        open_the_door,
        cancel_then_fuse_and_undo,
        drag_a_goal,
        polish_and_lock,
        add_a_waypoint_and_a_pin_out_of_reach,
        draw_everything,
        draw_a_route,
        compare_takes,
        give_tasks,
        hang_the_door,
        populate,
        send_to_the_farm,
        wear.reopen_delete_link_and_enable_again,
    ):
        began = time.process_time()
        yield from step()
        print(f"{step.__name__.replace('_', ' ')}: {time.process_time() - began:.0f} s of CPU", flush=True)
