"""The demo shows what the README says that it does."""

import bpy

from motion_fusion_addon.api.demo import write_demo


def test_the_demo_has_a_low_gate_a_sill_stairs_a_wait_and_a_handshake(scene, tmp_path):
    result = write_demo(tmp_path / "new folder", video=False)
    assert result.problems == ()
    assert [path.name for path in (tmp_path / "new folder").iterdir()] == ["demo.blend"]
    assert bpy.context.scene.camera

    cast = [[span["mode"] for span in one["modes"]] for one in result.report["characters"].values()]
    assert len(cast) == 4
    assert {mode for modes in cast for mode in modes} >= {"stoop", "step_over", "stairs", "handshake"}
    assert any("idle" in modes[1 : modes.index("stoop")] for modes in cast if "stoop" in modes), "one waits"
