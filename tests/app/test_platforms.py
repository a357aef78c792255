"""What the zips promise for systems that are not tested here, and the names that `api` lists."""

import sys
import tomllib

import pytest
from pip._vendor.packaging.tags import mac_platforms

import build
from motion_fusion_addon import api
from motion_fusion_addon.core.learning.physics import load_mujoco


@pytest.mark.parametrize(("system", "advised"), [("win32", True), ("linux", False)])
def test_a_mujoco_that_fails_to_load_shows_its_error(tmp_path, monkeypatch, system, advised):
    (tmp_path / "mujoco.py").write_text(
        "raise OSError('[WinError 1114] A DLL initialization routine failed')"
    )
    monkeypatch.delitem(sys.modules, "mujoco", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    with (
        monkeypatch.context() as patch,
        pytest.raises(api.MotionFusionError, match="WinError 1114") as caught,
    ):
        patch.setattr(sys, "platform", system)
        load_mujoco()
    assert ("5.2 should work" in str(caught.value), "not installed" in str(caught.value)) == (advised, False)


@pytest.mark.parametrize(("platform", "machine"), [("macos-arm64", "arm64"), ("macos-x64", "x86_64")])
def test_the_mac_zips_ask_for_wheels_that_run_on_macos_13(platform, machine):
    assert set(build.PLATFORMS[platform]) <= set(mac_platforms((13, 0), machine))


def test_the_manifest_credits_the_model_in_the_form_that_blender_asks_for():
    holders = tomllib.loads(build.MANIFEST.read_text(encoding="utf-8"))["copyright"]
    assert all(holder.split()[0].isdigit() for holder in holders)
    assert any("MediaPipe" in holder for holder in holders)


def test_every_public_name_exists():
    assert [name for name in api.__all__ if not hasattr(api, name)] == []
