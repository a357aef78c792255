"""The Carry panel's buttons and its chart."""

import bpy
import pytest

from motion_fusion_addon import api
from motion_fusion_addon.core.learning.policy import load_policy
from motion_fusion_addon.ui.common import chart


@pytest.fixture
def member(interface):
    return api.add_character("Ada")


def test_train_measures_the_prop_and_gives_the_character_the_policy(scene, member, tmp_path):
    assert not bpy.ops.motion_fusion.train.poll()
    api.add_prop(member, kind="box", size=0.3)
    member.carry_mass, scene.motion_fusion_training.steps = 2.5, 20_000
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    (tmp_path / "Ada_box_1.npz").write_text("an earlier run")
    bpy.ops.motion_fusion.train()
    assert member.carry_policy == "//Ada_box_2.npz"
    prop = load_policy(tmp_path / "Ada_box_2.npz").task.prop
    assert (prop.shape, prop.mass, prop.size) == ("box", 2.5, pytest.approx([0.3] * 3))


def test_training_on_clips_needs_a_carry_clip(scene, member):
    bpy.ops.motion_fusion.add_ball()
    scene.motion_fusion_training.use_clips = True
    with pytest.raises(RuntimeError, match="no clip in the mode Carry"):
        bpy.ops.motion_fusion.train()


def test_the_chart_is_filled_under_the_curve_as_far_as_it_goes():
    pixels = chart.paint([(0, 0), (50, 50)], (100, 100))
    assert pixels[20, 60] == pytest.approx(chart.FILL)
    assert pixels[60, 60] == pytest.approx(chart.LINE)
    assert pixels[100, 60] == pytest.approx(chart.PAPER)
    assert pixels[20, 120] == pytest.approx(chart.PAPER)
