"""Whatever its bones are called, a character's BVH export can be read again."""

from dataclasses import replace

import bpy
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rigs.figures import ROOTED, figure
from rigs.staging import build, key

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.core.clips.formats.bvh import joint_names, read_bvh

WRITTEN_AS = {
    "{a}": "_a_",
    "}": "_",
    "x y": "x_y_",
    "x\u00a0y": "x_y__",
    "x_y": "x_y",
    'say "hi"': "say__hi_",
    "back\\slash": "back_slash",
    "two\nlines\u2028\x1c": "two_lines__",
    "End Site": "End_Site",
    "End": "End_",
    "MOTION": "MOTION_",
    "Xrotation": "Xrotation_",
    "MOTION Frames: 3 ": "MOTION_Frames:_3_",
    "#1": "_1",
    "骨.L": "骨.L",
}


def test_odd_bone_names_are_read_back_by_us_and_by_blender(scene, tmp_path):
    plain = figure(ROOTED)
    obj = build(replace(plain, names=("root", *WRITTEN_AS, *plain.names[1 + len(WRITTEN_AS) :])))
    scene.frame_end = 3
    key(api.add_character(obj).armature, frames=3)
    baked = rigs.sample_poses([obj], [1, 2, 3])[0][..., :3, 3]
    (path,) = api.export(tmp_path, format="bvh")

    read = read_bvh(path)
    for name, written in WRITTEN_AS.items():
        x, y, z = read.matrices[:, read.names.index(written), :3, 3].T
        np.testing.assert_allclose(np.c_[x, -z, y], baked[:, obj.data.bones.find(name)], atol=1e-3)
    bpy.ops.import_anim.bvh(filepath=str(path))
    assert set(bpy.context.object.data.bones.keys()) == set(read.names)


@given(st.lists(st.text(st.sampled_from('a_ {}"\t\x85'), min_size=1, max_size=3), min_size=1, unique=True))
def test_names_become_distinct_words_and_plain_ones_stay(names):
    words = joint_names(names)
    assert len(set(words)) == len(names) and set("".join(words)) <= set("a_")
    assert all(word == name for word, name in zip(words, names, strict=True) if set(name) <= set("a_"))
