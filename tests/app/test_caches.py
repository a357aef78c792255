"""Caches save time and nothing else: keys never depend on what was fused before."""

import gc
import json
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from baked import curves_of, keys_of
from boxes import obj_text

from motion_fusion_addon import api
from motion_fusion_addon.blender.job import fuse_scene
from motion_fusion_addon.blender.mannequin import add_mannequin
from motion_fusion_addon.blender.rigs import read_rig
from motion_fusion_addon.blender.rigs import rig as rig_module
from motion_fusion_addon.blender.rigs.keying import ownership
from motion_fusion_addon.blender.scene.updates import note_untouched
from motion_fusion_addon.core import caches
from motion_fusion_addon.core.digest import content_digest

FRESH = """
import json, os, sys, bpy
from baked import keys_of
from motion_fusion_addon import api
bpy.ops.wm.read_factory_settings(use_empty=True)
api.load_shot(sys.argv[1])
api.fuse()
print("KEYS", json.dumps([keys_of(name) for name in ("Ada", "Bo")]), flush=True)
os._exit(0)
"""


def write_shot(path, heights, rig, pillar, more=""):
    boxes = [("Floor", (-4, -4, -0.2), (6, 4, 0)), ("Pillar", (pillar, -0.2, 0), (pillar + 0.4, 0.2, 2))]
    path.with_suffix(".obj").write_text(obj_text(boxes))
    path.write_text(
        f'set = "{path.stem}.obj"\n{more}\n'
        f'[[character]]\nname = "Ada"\nheight = {heights[0]}\nstart = [0, 0, 0]\ngoal = [3, 0, 0]\n'
        f'[[character]]\nname = "Bo"\nheight = {heights[1]}\nrig = {json.dumps(str(rig))}\n'
        f"start = [{pillar}, 2, 0]\ngoal = [3, 2, 0]\n"
    )
    return path


def empty_the_file():
    """Opening a file would reset the caches."""
    bpy.context.scene.motion_fusion.cast.clear()
    bpy.context.scene.motion_fusion_library.clips.clear()
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])


def fused_keys(shot=None):
    if shot:
        empty_the_file()
        api.load_shot(shot)
    api.fuse()
    return [keys_of(name) for name in ("Ada", "Bo")]


def test_keys_are_those_of_a_fresh_process_whatever_was_fused_before(scene, data, tmp_path):
    rig, clip = data / "rigs" / "human-male.glb", data / "clips" / "cmu" / "02_01.bvh"
    shot = write_shot(tmp_path / "shot.toml", (1.63, 1.8), rig, 1.2)
    others = [
        write_shot(tmp_path / "a.toml", (1.91, 1.55), rig, 1.5, f"[[clip]]\nfile = {json.dumps(str(clip))}"),
        write_shot(tmp_path / "b.toml", (1.2, 1.7), data / "rigs" / "Knight.glb", 1.2, "seed = 4"),
    ]
    roots = [str(Path(api.__file__).parents[2]), str(Path(__file__).parents[1])]
    script = f"import sys; sys.path[:0] = {roots!r}{FRESH}"
    said = subprocess.run([sys.executable, "-c", script, shot], capture_output=True, text=True, check=True)
    fresh = json.loads(said.stdout.rpartition("KEYS")[2])
    for order in (others, others[::-1]):
        caches.reset()
        assert all(fused_keys(other) != fresh for other in order)
        assert fused_keys(shot) == fresh
    api.clear()
    caches.reset()
    assert fused_keys() == fresh


def test_a_crowd_of_mannequins_takes_one_measurement_whichever_comes_first(scene):
    crowd = [add_mannequin("Extra", height) for height in (0.4, 1.63, 1.9, 175)]
    found = set()
    for order in (crowd, crowd[::-1]):
        caches.reset()
        (humanoid,) = {read_rig(obj).humanoid for obj in order}
        found.add(content_digest(humanoid.body))
    assert len(found) == 1


def test_the_stock_mannequin_measures_as_a_mannequin_in_the_scene_does(scene, monkeypatch):
    obj = add_mannequin("Ada", 1.7)
    stock = read_rig(obj)
    monkeypatch.setattr(rig_module, "as_stock", lambda *_: None)
    own = read_rig(obj)
    assert own.humanoid is not stock.humanoid
    for measure in ("height", "offsets", "heel", "ball", "tip", "palm", "radii"):
        assert getattr(stock.body, measure) == pytest.approx(getattr(own.body, measure), abs=1e-4)
    assert np.array_equal(stock.humanoid.armature.skin.bones[:, 0], own.humanoid.armature.skin.bones[:, 0])


def nudge_a_vertex(body):
    body.data.vertices[7].co.z += 1e-6


def paint_a_weight(body):
    body.vertex_groups[-1].add([7], 0.5, "REPLACE")


def thicken(body):
    body.modifiers["Solidify"].thickness = 0.05


def stop_a_bone_deforming(body):
    body.parent.data.bones["head"].use_deform = False


@pytest.mark.parametrize("edit", [nudge_a_vertex, paint_a_weight, thicken, stop_a_bone_deforming])
def test_an_edited_rig_measures_as_it_would_with_nothing_cached(scene, edit):
    obj = add_mannequin("Ada")
    obj.children[0].modifiers.new("Solidify", "SOLIDIFY")
    before = read_rig(obj).humanoid
    bpy.context.view_layer.update()
    assert read_rig(obj).humanoid is before
    edit(obj.children[0])
    bpy.context.view_layer.update()
    after = content_digest(read_rig(obj).humanoid.armature)
    caches.reset()
    assert content_digest(before.armature) != after == content_digest(read_rig(obj).humanoid.armature)


def test_opening_a_file_empties_every_cache(scene):
    read_rig(add_mannequin("Ada"))
    assert any(caches.entries().values())
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not any(caches.entries().values())


def move_a_key(keys):
    keys[5].co.y += 0.1


def hold_every_key(keys):
    keys.foreach_set("interpolation", np.zeros(len(keys), np.int32))


def remove_a_key(keys):
    keys.remove(keys[5], fast=True)


@pytest.fixture
def walked(scene, request):
    """The animation data of a fused walk, and the keys of one of its curves.

    Without a viewport, keys are watched from the second Fuse on.
    """
    bpy.ops.mesh.primitive_plane_add(size=10)
    api.add_character("Ada", start=(0, 0, 0), goal=(1, 0, 0))
    for _ in range(getattr(request, "param", 2)):
        api.fuse()
    data = bpy.data.objects["Ada"].animation_data
    return data, next(
        each.keyframe_points for each in curves_of(data.action) if len(each.keyframe_points) > 6
    )


@pytest.mark.parametrize("walked", [1, 2], indirect=True, ids=["fused once", "twice"])
@pytest.mark.parametrize("then", ["nothing", "update", "frame", "hide"])
@pytest.mark.parametrize("edit", [move_a_key, hold_every_key, remove_a_key])
def test_the_next_fuse_finds_an_edit_however_the_scene_was_evaluated_since(scene, walked, edit, then):
    data, keys = walked
    edited = data.action
    if then == "hide":
        for obj in (data.id_data, *data.id_data.children):
            obj.hide_viewport = True
        bpy.context.view_layer.update()
    edit(keys)
    if then == "update":
        bpy.context.view_layer.update()
    elif then == "frame":
        scene.frame_set(7)
    api.fuse()
    assert [track.strips[0].action for track in data.nla_tracks] == [edited] != [data.action]


def test_untouched_keys_are_not_read_again(scene, walked, monkeypatch):
    data, action = walked[0], walked[0].action
    monkeypatch.setattr(ownership, "digest", lambda _: pytest.fail("The keys were read."))
    scene.frame_set(7)
    api.fuse()
    assert data.action == action


def test_a_fuse_that_changes_nothing_has_no_rig_evaluated_again(scene, walked):
    updated = []

    def note(_, depsgraph):
        updated.extend(each.id.name for each in depsgraph.updates if isinstance(each.id, bpy.types.Object))

    bpy.context.view_layer.update()
    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        api.fuse()
        bpy.context.view_layer.update()
        assert updated == []
        scene.motion_fusion.cast[0].goal.location.y += 1
        api.fuse()
        assert scene.motion_fusion.cast[0].armature.name in updated
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)


def test_a_cancelled_fuse_leaves_garbage_collection_as_it_was(scene, walked):
    before, job = gc.get_threshold(), fuse_scene(scene)
    next(job), next(job)
    assert gc.get_threshold() != before
    job.close()
    assert gc.get_threshold() == before


def test_an_edit_that_was_never_reported_is_not_lost(scene, walked):
    data, keys = walked
    edited = data.action
    move_a_key(keys)
    note_untouched([edited])
    api.fuse()
    assert data.action == edited
    scene.motion_fusion.cast[0].goal.location.y += 1
    api.fuse()
    assert [track.strips[0].action for track in data.nla_tracks] == [edited] != [data.action]
