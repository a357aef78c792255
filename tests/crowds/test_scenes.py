"""Crowds in a scene: beside the cast, changed one extra at a time, instanced, stored and cancelled."""

import bpy
import numpy as np
import pytest
from baked import curves_of, keys_of, state_of_file
from crowds.squares import write_square
from mathutils import Vector

from motion_fusion_addon import api
from motion_fusion_addon.api.fusing import populate_job
from motion_fusion_addon.blender.crowds.instancing import instanced_paths
from motion_fusion_addon.blender.memory import last_take
from motion_fusion_addon.blender.scene.blendfile import new_file, open_file, save_copy
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import Joint

HERO = '[[character]]\nname = "Ada"\nstart = [2, 2, 0]\ngoal = [12, 8, 0]\nmoving = true\n'


@pytest.fixture
def square(scene, tmp_path):
    def load(seconds=1.5, count=9, **keys):
        return api.load_shot(write_square(tmp_path, 14, 12, seconds, fps=12, count=count, **keys))

    return load


def extras(scene):
    return {
        record.armature.name: keys_of(record.armature.name) for record in scene.motion_fusion.crowds[0].extras
    }


def rows(result):
    return {f"People {row['number']}": row for row in result.report["crowds"][0]["extras"]}


def first_who(result, activity, alone=True):
    return next(
        n
        for n, row in rows(result).items()
        if row["activity"] == activity and (len(row["party"]) == 1) == alone
    )


def add_camera(scene, at, aim):
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location = at
    scene.camera.rotation_euler = (Vector(aim) - Vector(at)).to_track_quat("-Z", "Y").to_euler()


def test_the_crowd_gives_way_and_never_changes_the_keys_of_the_cast(square):
    scene = square(seconds=8, count=12, more=HERO)
    result = api.fuse()
    assert result.summary.startswith("1 character and 12 extras over 96 frames")
    assert result.problems == ()
    take, with_crowd = last_take(scene), keys_of("Ada")
    hero = take.performances["Ada"].motion.root
    assert min(rot.norm(each.performance.motion.root - hero).min() for each in take.crowds[0].extras) > 0.75
    api.remove_crowd("People")
    assert [obj.name for obj in scene.objects if obj.type == "ARMATURE"] == ["Ada"]
    assert len(bpy.data.actions) == 1
    api.clear()
    api.fuse()
    assert keys_of("Ada") == with_crowd


def test_those_who_sit_are_seated_from_the_first_frame_with_their_backs_to_the_backrest(square):
    scene = square(count=4, walking=0, in_groups=0, talking=0, standing=0)
    assert api.fuse().problems == ()
    for extra in last_take(scene).crowds[0].extras:
        motion = extra.performance.motion
        assert (motion.root[:, 2] < 0.65).all()
        assert np.abs(rot.heading_of(motion.rotations[:, Joint.UPPER_CHEST]) + np.pi / 2).max() < np.radians(
            20
        )


def test_deleting_redrawing_and_promoting_leave_the_others_as_they_are(square):
    scene = square(count=12)
    result, before = api.fuse(), extras(scene)
    talker, mate = (first_who(result, activity, alone=False) for activity in ("talk", "walk"))
    walker, sitter = first_who(result, "walk"), first_who(result, "sit")
    deleted = next(name for name in before if name not in (talker, mate, walker, sitter))
    looks = {record.number: record.appearance for record in scene.motion_fusion.crowds[0].extras}

    bpy.data.objects.remove(bpy.data.objects[f"{deleted} body"])
    api.remove_extra(talker)
    api.redraw_extra(bpy.data.objects[f"{walker} body"])
    promoted = [api.promote_extra(name).armature.name for name in (mate, sitter)]
    again = api.fuse()

    assert again.problems == ()
    assert not {deleted, talker} & set(bpy.data.objects.keys())
    assert rows(again)[walker]["start"] != rows(result)[walker]["start"]
    changed = [
        each.number for each in scene.motion_fusion.crowds[0].extras if each.appearance != looks[each.number]
    ]
    assert changed == [rows(result)[walker]["number"]]
    stayed = before.keys() - {deleted, talker, walker}
    assert [name for name in stayed if keys_of(name) != before[name]] == []
    assert [(each.armature.name, each.tasks[0].do) for each in scene.motion_fusion.cast] == [
        (mate, "go"),
        (sitter, "sit"),
    ]

    for member in scene.motion_fusion.cast:
        member.locked = False
    directed = api.fuse()
    assert directed.problems == ()
    assert set(promoted) < directed.report["characters"].keys()


def test_redrawing_one_after_another_beside_a_locked_character_changes_nobody_else(square):
    scene = square(seconds=6, count=14, more=HERO)
    result = api.fuse()
    scene.motion_fusion.cast[0].locked = True
    api.fuse()
    for name in (first_who(result, "walk"), first_who(result, "stand"), first_who(result, "walk")):
        before = extras(scene)
        api.redraw_extra(name)
        api.fuse()
        assert [each for each, keys in extras(scene).items() if keys != before[each]] == [name]


def test_a_saved_shot_and_a_saved_file_give_the_same_crowd(square, tmp_path):
    scene = square(count=6, entrances=[[1, 1, 0], [13, 9, 0]], seed=4, finish="white")
    api.redraw_extra("People 1")
    api.remove_extra("People 3")
    scene.motion_fusion.crowds[0].name = "Folk"
    api.fuse()
    before, blend = extras(scene), save_copy(tmp_path / "crowd.blend")
    assert sorted(before) == [f"Folk {number}" for number in (1, 2, 4, 5, 6)]
    assert api.save_shot(tmp_path / "saved.toml") == []
    new_file()
    scene = api.load_shot(tmp_path / "saved.toml")
    api.fuse()
    assert extras(scene) == before
    scene = open_file(blend)
    assert scene.motion_fusion.format == 4
    objects = set(scene.objects)
    api.fuse()
    assert (extras(scene), set(scene.objects)) == (before, objects)


def test_another_seed_replaces_all_but_spares_keys_of_the_user(square):
    scene = square(count=3)
    api.fuse()
    before, crowd = extras(scene), scene.motion_fusion.crowds[0]
    blocks = len(bpy.data.objects), len(bpy.data.actions)
    crowd.seed = 2
    api.fuse()
    assert extras(scene).keys() == before.keys()
    assert extras(scene) != before
    assert (len(bpy.data.objects), len(bpy.data.actions)) == blocks
    assert "People 2 body" in scene.objects
    curves_of(bpy.data.objects["People 2"].animation_data.action)[0].keyframe_points[0].co.y += 0.1
    crowd.seed, state = 3, extras(scene)
    with pytest.raises(api.MotionFusionError, match="People 2 has keys of yours"):
        api.fuse()
    assert (extras(scene), len(bpy.data.objects)) == (state, blocks[0])


def test_a_new_finish_or_name_keeps_the_people(square):
    scene = square(count=2)
    api.fuse()
    crowd, body = scene.motion_fusion.crowds[0], bpy.data.objects["People 1 body"]
    keys = keys_of("People 1")
    crowd.finish, crowd.name = "white", "Folk"
    api.fuse()
    assert body.name == "Folk 1 body"
    assert keys_of("Folk 1") == keys
    assert len({tuple(material.diffuse_color) for material in body.data.materials}) == 1


@pytest.mark.parametrize("detail", ["full", "instanced"])
def test_a_cancelled_populate_leaves_nothing(square, detail):
    scene = square()
    api.remove_crowd("People")
    before, objects = state_of_file(), len(bpy.data.objects)
    job = populate_job(scene, area="Square", count=3, detail=detail)
    while len(bpy.data.objects) < objects + 3:
        next(job)
    job.close()
    assert (state_of_file(), len(bpy.data.objects)) == (before, objects)
    assert not scene.motion_fusion.crowds


def test_copies_of_the_users_characters_share_their_meshes(square, data, tmp_path):
    scene = square(count=5, rigs=[str(data / "rigs" / "human-male.glb")], sitting=0)
    assert not [obj for obj in scene.objects if obj.type == "ARMATURE"]
    meshes = len(bpy.data.meshes)
    assert api.fuse().problems == ()
    assert len(bpy.data.meshes) == meshes
    before = extras(scene)
    assert len(before) == 5
    scene = open_file(save_copy(tmp_path / "crowd.blend"))
    api.fuse()
    assert extras(scene) == before
    api.save_shot(tmp_path / "saved.toml")
    assert "human-male.glb" in (tmp_path / "saved.toml").read_text()


def test_instances_are_no_part_of_the_set_and_one_can_be_deleted_or_promoted(square):
    scene = square(count=6, detail="instanced")
    assert {row["detail"] for row in rows(api.fuse()).values()} == {"instanced"}
    crowd = scene.motion_fusion.crowds[0]
    instancer, paths = crowd.instancer, instanced_paths(crowd.instancer)
    assert not [obj for obj in scene.objects if obj.type == "ARMATURE"]
    api.fuse()
    assert crowd.instancer == instancer
    api.remove_extra("People 1")
    assert api.promote_extra("People 6").armature.name == "People 6"
    api.fuse()
    assert np.array_equal(instanced_paths(crowd.instancer), paths[1:5])
    assert crowd.instancer.name == "People"


def test_auto_goes_by_the_size_in_the_picture(square):
    scene = square(count=8, detail="auto")
    with pytest.raises(api.MotionFusionError, match="add a camera"):
        api.fuse()
    add_camera(scene, (7, -4, 1.6), (7, 6, 1))
    scene.camera.data.lens = 17
    by_detail = {"full": [], "instanced": []}
    for row in rows(api.fuse()).values():
        by_detail[row["detail"]].append(row["start"][1])
    assert np.mean(by_detail["full"]) + 1 < np.mean(by_detail["instanced"])


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"count": 0}, "'count' must be 1 or more"),
        ({"count": 10**6}, "the limit is 10,000"),
        ({"detail": "some"}, "one of full, instanced, auto"),
        ({"area": "Sqare"}, "Square"),
        ({"name": "People"}, "already"),
        ({"name": "P" * 49}, "up to 48 bytes"),
    ],
)
def test_add_crowd_refuses_and_adds_nothing(square, keys, said):
    scene = square()
    with pytest.raises(api.MotionFusionError, match=said):
        api.add_crowd(**{"name": "Others"} | keys)
    assert len(scene.motion_fusion.crowds) == 1


def test_extras_are_exported_and_cleared(square, tmp_path):
    square(count=2)
    api.fuse()
    assert [path.name for path in api.export(tmp_path / "out", format="bvh")] == [
        "People 1.bvh",
        "People 2.bvh",
    ]
    api.clear()
    assert not bpy.data.actions
