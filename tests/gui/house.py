"""docs/family.md, with the mouse: a family comes home to the Duplex house of the test data."""

import bpy
from driver import (
    FOLDER,
    addon,
    area,
    click,
    clicks,
    inside,
    look,
    move,
    on_screen,
    open_tab,
    over_viewport,
    press,
    type_into,
    until,
)
from job import fuse_cleanly, member, settings
from pointing import (
    bar_of,
    chest_of,
    drag_bar,
    go_to,
    heighten_timeline,
    live_fuse,
    place,
    point_at,
    save_for_the_referee,
    settled,
    show_all_frames,
)
from refereeing import DATA

GROUND, UPSTAIRS = -2.53, 0.58
STARTS = ((-1.3, 10.3), (0, 10.6), (-1, 11.6), (0.6, 11.8))
VIEW = (6.5, 7.6, 9), (0, 8.2, GROUND)
SOFA, COUNTER, TABLE = (1.9, 5.35, -2.1), (-1.2, 3.58, -1.64), (1.25, 6.7, -2.08)


def bring_in_the_house():
    yield from open_tab(timeline=True)
    bpy.data.batch_remove(list(bpy.data.objects))
    with inside():
        bpy.ops.import_scene.gltf(filepath=str(DATA / "sets" / "Duplex_A_20110907.glb"))
        bpy.ops.object.select_all(action="DESELECT")
    overlay = area().spaces.active.overlay
    overlay.show_relationship_lines = overlay.show_floor = overlay.show_extras = overlay.show_bones = False
    yield from heighten_timeline(110)
    yield from look(*VIEW)
    yield from click(".find_doors(")
    for _ in range(2):
        yield from click(".show_storey(by=-1")
    yield from move(*on_screen(COUNTER))
    yield from press("RIGHTMOUSE", shift=True)
    x, y, z = bpy.context.scene.cursor.location
    assert abs(z - COUNTER[2]) < 0.02, "the cursor lands on the storey in view"
    with inside():
        bpy.ops.mesh.primitive_cylinder_add(
            vertices=16, radius=0.035, depth=0.1, location=(x, y, COUNTER[2] + 0.05)
        )
    bpy.data.objects["Cylinder"].name = "Cup"


def direct_the_family():
    yield from click(".toggle_directing(")
    yield from point_at((*STARTS[0], GROUND), "Add Mannequin")
    yield from point_at(SOFA, "Sit", photo="ui-pointing")
    yield from point_at((*STARTS[1], GROUND), "Add Mannequin")
    yield from point_at(bpy.data.objects["Cup"].location, "Pick Up")
    yield from point_at(TABLE, "Put Down")
    yield from point_at((*STARTS[2], GROUND), "Add Mannequin")
    yield from until(
        lambda: addon("blender.rigs.stature").is_measured(member("Cy").armature), "it has a height"
    )
    yield from type_into("cast[2].height", "1.25")
    yield from click(".show_storey(by=1")
    yield from look((-1, 5, 14), (-1.2, 5, UPSTAIRS))
    yield from point_at((-1.2, 5, UPSTAIRS), "Walk Here")
    yield from look(*VIEW)
    yield from click(".show_storey(by=-1")
    yield from point_at((*STARTS[3], GROUND), "Add Mannequin")
    yield from point_at(chest_of("Bo"), "Talk with Bo")
    assert [[task.do for task in each.tasks] for each in settings().cast] == [
        ["sit"],
        ["pick_up", "put_down", "join"],
        ["go"],
        ["talk"],
    ]
    assert abs(member("Cy").tasks[0].to.location.z - UPSTAIRS) < 0.03
    yield from click('.add_task_place(key="at"')
    yield from place(member("Di").tasks[0].at, (-0.3, 6.2, GROUND))
    yield from fuse_cleanly()


def retime():
    yield from show_all_frames()
    yield from click("motion_fusion_live")
    yield from live_fuse()
    for name, frames, edge in (("Cy", 48, "start"), ("Di", -72, "end")):
        wanted = getattr(bar_of(name, 0)[0], edge) + frames
        yield from drag_bar(name, 0, frames, end=edge == "end")
        yield from live_fuse()
        assert abs(getattr(bar_of(name, 0)[0], edge) - wanted) < 6, (bar_of(name, 0)[0], wanted)
    stamp = settings().stamp
    yield from go_to(bar_of("Di", 0)[0].start + 50)
    yield from settled("ui-family")
    yield from over_viewport()
    assert settings().stamp == stamp, "looking round fuses nothing"


def steps():
    for step in (bring_in_the_house, direct_the_family, retime):
        yield from step()
    print(f"The family took {clicks[0]} clicks.")
    seat = member("Ada").tasks[0].on.name
    save_for_the_referee(FOLDER, f'holders = {{ Cup = ["Bo"] }}\nfacing = {{ "{seat}" = [0, 1, 0] }}')
