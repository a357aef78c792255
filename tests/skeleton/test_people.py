"""The people of a crowd: how they are drawn, their skins, and their measurement."""

import json
from dataclasses import asdict, replace
from itertools import combinations, cycle, product

import bpy
import numpy as np
import pytest
from rigs.staging import lowest_of, reopened, skin_of, walk

from motion_fusion_addon.blender.mannequin import CLOTH, new_mannequin, set_finish
from motion_fusion_addon.blender.mannequin.people import CUT
from motion_fusion_addon.blender.rigs import read_rig
from motion_fusion_addon.core import caches
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.mannequin.appearance import Appearance, alike, draw_appearance
from motion_fusion_addon.core.skeleton.mannequin.builds import BUILDS
from motion_fusion_addon.core.skeleton.mannequin.garments import BOTTOMS, TOPS
from motion_fusion_addon.core.skeleton.mannequin.heads import STYLES
from motion_fusion_addon.core.skeleton.mannequin.people import is_known, person_skin

OUTFITS = [
    Appearance(top=top, bottom=bottom, build=build, hair=hair, beard=beard)
    for (top, bottom), build, hair, beard in zip(
        product(TOPS, BOTTOMS), cycle(BUILDS), cycle([*STYLES, "long"]), cycle([True, False, False])
    )
]


def drawn(count, **wishes):
    random = np.random.default_rng(0)
    return [draw_appearance(random, **wishes) for _ in range(count)]


def linked(appearance, finish="colour"):
    armature = new_mannequin("Ada", appearance, 1.0, finish)
    for obj in (armature, *armature.children):
        bpy.context.scene.collection.objects.link(obj)
    return armature


def extent(body):
    return ((body.rest[body.skin_joints] + body.skin) @ rot.unit(rot.AROUND).T).max(axis=0)


def test_a_crowd_is_a_believable_mix():
    people = drawn(1000)
    women, men = ([each.height for each in people if each.female == sex] for sex in (True, False))
    assert (np.mean(women), np.mean(men)) == pytest.approx((1.635, 1.765), abs=0.015)
    assert len(women) == pytest.approx(500, abs=50)
    assert np.mean([each.age >= 65 for each in people]) == pytest.approx(0.15, abs=0.03)
    assert min(each.age for each in people) >= 18
    assert np.mean([alike(*pair) for pair in combinations(people[:120], 2)]) < 0.1
    assert alike(people[0], replace(people[1], top_colour=people[0].top_colour))
    children = drawn(100, child=True)
    assert {each.age for each in children} == set(range(6, 13))
    assert all(is_known(each.cut) for each in people + children)
    assert {each.build for each in people + children} == set(BUILDS)


def test_a_given_height_is_kept_and_picks_who_suits_it():
    tall, short, tiny = (drawn(50, height=height) for height in (1.92, 1.52, 1.2))
    assert {each.height for each in tall} == {1.92}
    assert sum(each.female for each in tall) < 3 < 47 < sum(each.female for each in short)
    assert {each.build for each in tiny} == {"small_child"}


def test_an_appearance_goes_through_json():
    people = drawn(20)
    assert {Appearance.from_dict(json.loads(json.dumps(asdict(each)))) for each in people} == set(people)


def test_every_outfit_is_closed_light_and_fit_for_a_game_engine():
    for appearance in OUTFITS:
        skin = person_skin(appearance.cut)
        edges = set(
            zip(skin.quads.ravel().tolist(), np.roll(skin.quads, -1, 1).ravel().tolist(), strict=True)
        )
        assert len(edges) == skin.quads.size
        assert edges == {(end, start) for start, end in edges}
        assert len(skin.points) < 1850
        assert np.all(skin.weights.sum(axis=1) == 1)
        assert np.count_nonzero(skin.weights, axis=1).max() <= 4
        assert skin.weights.max(axis=0).min() >= 0.5, "every bone moves some skin"
        assert (skin.points[:, 2].min(), skin.points[:, 2].max()) == pytest.approx((0, 174.4), abs=0.9)


def test_the_shared_measurement_covers_each_own_skin(scene):
    for appearance in OUTFITS[::3]:
        armature = new_mannequin("Ada", replace(appearance, height=1.6), 1.0)
        shared = read_rig(armature)
        del armature.data[CUT]
        own = read_rig(armature)
        assert own.humanoid is not shared.humanoid
        names = ([rig.humanoid.mapping.name_of(joint) for joint in range(22)] for rig in (own, shared))
        assert next(names) == next(names)
        assert shared.body.hand_length == pytest.approx(own.body.hand_length)
        assert shared.body.height == pytest.approx(1.6, abs=0.002)
        assert np.all(extent(shared.body) > extent(own.body) - 0.01)
        assert shared.body.radii == pytest.approx(own.body.radii, abs=0.025)
        for name in ("offsets", "heel", "ball", "tip", "palm", "foot_width"):
            assert getattr(shared.body, name) == pytest.approx(getattr(own.body, name), abs=0.01), name


def test_one_of_a_build_is_measured_and_again_after_reopening(scene, tmp_path):
    first = read_rig(linked(Appearance(height=1.7, build="old_man", hair="cap")))
    second = read_rig(new_mannequin("Bo", Appearance(height=1.9, build="old_man", top="t_shirt"), 1.0))
    assert first.humanoid is second.humanoid
    body = first.body
    again = read_rig(reopened(tmp_path)["Ada"]).body
    assert np.array_equal(again.skin, body.skin) and np.array_equal(again.radii, body.radii)
    assert caches.entries()["measured rigs"] == 0


def test_an_edited_one_is_measured_as_it_is(scene):
    taller, reweighted = linked(Appearance()), linked(Appearance())
    max(taller.children[0].data.vertices, key=lambda vertex: vertex.co.z).co.z += 0.1
    assert read_rig(taller).body.height == pytest.approx(1.85, abs=0.002)
    reweighted.children[0].vertex_groups["head"].add([7], 0.5, "REPLACE")
    assert read_rig(reweighted).humanoid is not read_rig(linked(Appearance())).humanoid


def test_it_is_made_in_the_unit_given_and_leaves_the_scene_alone(scene):
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    armature = new_mannequin("Ada", Appearance(height=1.5), 0.01)
    assert (bpy.context.object, cube.mode, bpy.context.selected_objects) == (cube, "EDIT", [cube])
    assert (armature.name, list(scene.objects), len(bpy.data.scenes)) == ("Ada", [cube], 1)
    assert armature.data.bones["head"].tail_local.z == pytest.approx(150)
    assert not armature.children[0].data.validate()
    with pytest.raises(MotionFusionError, match="Bo has"):
        new_mannequin("Bo", Appearance(hair="mohawk"), 1.0)


def test_materials_are_shared_and_a_finish_changes_in_place(scene):
    armature, other = linked(Appearance()), linked(Appearance(build="woman"))
    materials, colours = armature.children[0].data.materials, list(other.children[0].data.materials)
    assert list(materials) == colours
    assert [CLOTH in each for each in colours[:3]] == [True, True, False]
    set_finish(armature, Appearance(), "ghost")
    (ghost,) = set(materials)
    assert 0 < ghost.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value < 1
    assert ghost.diffuse_color[3] < 1
    set_finish(armature, Appearance(), "colour")
    assert list(materials) == colours


def test_a_heavy_one_in_a_skirt_walks_on_the_floor(scene):
    armature = linked(Appearance(height=1.6, build="heavy_woman", bottom="skirt", hair="long"))
    assert np.ptp(skin_of(armature)[:, 2]) == pytest.approx(1.6, abs=0.002)
    assert not walk(armature)
    assert np.abs(lowest_of(armature)).max() < 0.005
