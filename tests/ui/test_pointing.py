"""What a click on a seat, a prop, a person or the floor offers, and the storeys that a view is cut at."""

import bpy
import pytest
import yard
from baked import state_of_file

from motion_fusion_addon import api
from motion_fusion_addon.api.offers import Pointed, offers_for
from motion_fusion_addon.blender.shots.previews import still_set
from motion_fusion_addon.core.geometry.storeys import storeys_of

ops = bpy.ops.motion_fusion
SEAT, CUP, TABLE, FLOOR = (-3, 2.2, 0.45), (-4.8, -2, 0.92), (-4.9, -2.3, 0.8), (-2, -1, 0)


@pytest.fixture
def room(scene, floor):
    """The chair is an empty over two meshes, as an imported one is. Ada is the active character."""
    chair = bpy.data.objects.new("Chair", None)
    scene.collection.objects.link(chair)
    yard.add_box("Cushion", (-3.25, -2.75), (2, 2.5), (0, 0.45)).parent = chair
    yard.add_box("Back", (-3.25, -2.75), (2.5, 2.56), (0, 0.95)).parent = chair
    yard.add_box("Table", (-5.6, -4.72), (-2.7, -1.5), (0, 0.8))
    yard.add_box("Cup", (-4.84, -4.77), (-2.03, -1.96), (0.8, 0.92))
    yard.add_wall()
    yard.add_door()
    api.add_character("Bo", start=(-1.5, 2, 0))
    api.add_character("Ada", start=(-3, -1, 0))
    bpy.context.view_layer.update()
    return tuple(scene.motion_fusion.cast)[::-1]


def offered(member, name, point=(0, 0, 1), level=True):
    return [each.key for each in offers_for(member, Pointed(bpy.data.objects[name], point, level))]


def take(key, name, point=(0, 0, 1)):
    assert ops.take_offer(key=key, object=name, point=point) == {"FINISHED"}


def test_each_thing_offers_what_fits_it_and_looking_changes_nothing(room):
    ada, _ = room
    before = state_of_file()
    assert offered(ada, "Floor", FLOOR) == ["go", "run", "start", "face"]
    assert offered(ada, "Cup", CUP) == ["pick_up", "face"]
    assert (
        offered(ada, "Back", (-3, 2.5, 0.7), level=False) == offered(ada, "Cushion", SEAT) == ["sit", "face"]
    )
    assert offered(ada, "Wall", (-0.1, 2, 1), level=False) == ["face"]
    assert offered(ada, "Door", level=False) == ["door", "face"]
    assert offered(ada, "Ada body") == ["wait"]
    assert offered(ada, "Bo body") == ["talk", "handshake", "wave", "follow", "face"]
    assert state_of_file() == before


def test_only_one_who_holds_a_prop_can_put_it_down_or_give_it(room):
    ada, bo = room
    assert "put_down" not in offered(ada, "Table", TABLE)
    take("pick_up", "Cup", CUP)
    assert (offered(ada, "Table", TABLE)[0], offered(ada, "Bo body")[0]) == ("put_down", "give")
    take("give", "Bo body")
    assert ["put_down" in offered(each, "Table", TABLE) for each in (ada, bo)] == [False, True]


def test_a_scene_of_clicks_is_fused(scene, room):
    take("door", "Door")
    take("pick_up", "Cup", CUP)
    take("put_down", "Table", TABLE)
    take("talk", "Bo body")
    take("sit", "Cushion", SEAT)
    take("direct", "Bo body")
    take("run", "Floor", (3, 0, 0))
    take("mannequin", "Floor", (-6, 3, 0))
    take("await", "Bo body")
    ada, bo = room[0].id_data.motion_fusion.cast[1], scene.motion_fusion.cast[0]
    assert (ada.tasks[-1].on.name, bo.tasks[0].task) == ("Chair", ada.tasks[2].label)
    result = api.fuse()
    done = {name: [row["do"] for row in one["tasks"]] for name, one in result.report["characters"].items()}
    assert done == {"Ada": ["pick_up", "put_down", "talk", "sit"], "Bo": ["join", "go"], "Cy": ["wait"]}
    assert not result.problems
    assert scene.objects["Door"].animation_data


def test_another_can_join_a_talk_or_a_walk_once(scene, room):
    take("talk", "Bo body")
    take("mannequin", "Floor", FLOOR)
    take("join", "Bo body")
    bo, ada, cy = scene.motion_fusion.cast
    assert (cy.tasks[0].task, "join" in offered(cy, "Ada body")) == (ada.tasks[0].label, False)
    take("go", "Floor", (-6, 3, 0))
    take("direct", "Bo body")
    take("join", "Cy body")
    assert bo.tasks[-1].task == cy.tasks[-1].label == "go"


@pytest.mark.parametrize("dragged", [0, 1])
def test_start_here_moves_the_character_and_its_height_does_not(room, dragged):
    room[0].start.location.x += dragged
    take("start", "Floor", FLOOR)
    bpy.context.view_layer.update()
    room[0].height *= 1.2
    bpy.context.view_layer.update()
    assert room[0].start.matrix_world.translation[:] == pytest.approx(FLOOR, abs=1e-3)


def test_what_is_not_offered_is_refused(room):
    with pytest.raises(RuntimeError, match="offers go, run"):
        take("sit", "Floor", FLOOR)


def test_the_storeys_of_a_real_house_are_found(scene, data):
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.import_scene.gltf(filepath=str(data / "sets" / "Duplex_A_20110907.glb"))
    roofed = [each for each in storeys_of(still_set(scene).surface) if each.headroom < 9]
    assert [each.floor for each in roofed] == pytest.approx([-2.53, 0.58], abs=0.03)
    assert all(2.4 < each.headroom < 3 for each in roofed)
