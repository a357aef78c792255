"""A clip of one stride, as game libraries hold them and as people cut them from a longer take."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from clips.recordings import gait, write_bvh

from motion_fusion_addon import api
from motion_fusion_addon.blender.clips import scene_clips
from motion_fusion_addon.blender.clips.sources import sources_in
from motion_fusion_addon.blender.scene.blendfile import new_file
from motion_fusion_addon.core.clips.analysis.analyse import analyse
from motion_fusion_addon.core.clips.overrides import Overrides
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.edits import cut, moved


def one_stride(mode, start, frames):
    """Frames of a gait in place whose stride takes 30."""
    take = gait(mode, fps=30 / starter_clip(mode).cycle.period, travels=False)
    return replace(cut(take, slice(start, start + frames)), fps=30.0)


@pytest.mark.parametrize("mode", [Mode.WALK, Mode.RUN])
@pytest.mark.parametrize("frames", [28, 30, 31, 33])
def test_a_stride_cut_short_or_long_has_its_true_length_from_any_phase(mode, frames):
    for start in (0, 7, 11, 19):
        clip = analyse(one_stride(mode, start, frames), "take", Overrides(mode=mode)).clip
        assert clip.cycle.period == pytest.approx(1.0, abs=0.01 if frames >= 30 else 0.04)
        assert clip.cycle.stride == pytest.approx(starter_clip(mode).cycle.stride, rel=0.06)


@pytest.mark.parametrize(("suffix", "frames"), [("bvh", 29), ("fbx", 30), ("glb", 31)])
def test_a_single_stride_is_read_from_any_format(scene, tmp_path, suffix, frames):
    path = write_bvh(tmp_path / "cycle.bvh", one_stride(Mode.WALK, 9, frames))
    if suffix != "bvh":
        scene.render.fps, scene.frame_end = 30, frames
        bpy.ops.import_anim.bvh(filepath=str(path), global_scale=0.01, axis_forward="Y", axis_up="Z")
        path = path.with_suffix(f".{suffix}")
        (bpy.ops.export_scene.fbx if suffix == "fbx" else bpy.ops.export_scene.gltf)(filepath=str(path))
        scene = new_file()
    assert api.add_clip(path).problems == ()
    (clip,) = scene_clips(scene)
    assert (clip.mode, clip.cycle.period) == (Mode.WALK, pytest.approx(1.0, abs=0.01))


@pytest.mark.parametrize(
    ("name", "mode", "frames", "speed"),
    [("Male1_B3_Walk", Mode.WALK, 33, 1.29), ("Male1_C03_Run", Mode.RUN, 19, 4.9)],
)
def test_a_captured_stride_whose_ends_only_nearly_meet_is_a_gait(data, name, mode, frames, speed):
    with sources_in(data / "takes/male1" / f"{name}.bvh") as (source,):
        take = source.read()
    for start in len(take) // 3 + np.arange(0, 12, 2):
        for length in (frames - 1, frames, frames + 1):
            piece = cut(take, slice(start, start + length))
            piece = moved(piece, -np.linspace(piece.root[0], piece.root[-1], length) * [1, 0, 1])
            clip = analyse(piece, "take").clip
            assert (start, length, clip.mode) == (start, length, mode)
            assert clip.cycle.speed == pytest.approx(speed, rel=0.15)
