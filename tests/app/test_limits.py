"""One step past each stated limit is refused, by a process that has too little memory to go on."""

import os
import subprocess
import sys
from contextlib import nullcontext

import bpy
import pytest
from app.typed import ENVIRONMENT, character

from motion_fusion_addon import api
from motion_fusion_addon.blender.scene.blendfile import save_copy
from motion_fusion_addon.blender.sets.files import MAX_SET_BYTES
from motion_fusion_addon.blender.shots.reading import read_shot
from motion_fusion_addon.core.model import limits
from motion_fusion_addon.core.navigation.build.world import MOST_TRIANGLES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
CAPPED = """if True:
    import os, resource, sys
    resource.setrlimit(resource.RLIMIT_DATA, (2_000_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60,) * 2)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    from motion_fusion_addon.cli import main
    print(*(main(["fuse", shot, "-o", "out.blend"]) for shot in sys.argv[1:]), flush=True)
    os._exit(0)
"""


def cast(count, more=""):
    return "".join(character(f"C{at}", f"0, {at / 4}, 0", f"1, {at / 4}, 0") for at in range(count)) + more


def write_dense_set(scene, path):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=250, y_subdivisions=200, size=10)
    for _ in range(MOST_TRIANGLES // 100_000 - 1):
        scene.collection.objects.link(bpy.context.object.copy())
    bpy.ops.mesh.primitive_circle_add(vertices=3, fill_type="NGON")
    api.add_character("Ada")
    return save_copy(path)


@pytest.mark.parametrize("frames", [limits.MAX_FRAMES - 200, limits.MAX_FRAMES + 1])
def test_a_scene_is_measured_by_its_waits_and_its_way(scene, ada, frames):
    ada.speed, ada.delay = 0.25, frames / 30 - 10
    with pytest.raises(api.MotionFusionError, match="Ada") if frames > limits.MAX_FRAMES else nullcontext():
        limits.check_shot(read_shot(scene))


def test_one_step_past_each_limit_is_refused(scene, write_shot, tmp_path):
    too_late = (limits.MAX_CHARACTER_FRAMES / limits.MAX_CHARACTERS + 1) / 30
    shots = {
        "the limit is 1,000": write_shot(cast(limits.MAX_CHARACTERS + 1), name="crowd"),
        "the limit is 54,000": write_shot(cast(1, f"arrive = {(limits.MAX_FRAMES + 1) / 30}"), name="long"),
        "1,000,000 character-frames": write_shot(
            cast(limits.MAX_CHARACTERS, f"arrive = {too_late}"), name="both"
        ),
        "2,000,000,000 bytes": write_shot(name="heavy"),
        "5,000,000 triangles": write_dense_set(scene, tmp_path / "dense.blend"),
    }
    os.truncate(tmp_path / "heavy.obj", MAX_SET_BYTES + 1)
    command = [sys.executable, "-c", CAPPED, *shots.values()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, cwd=tmp_path, env=ENVIRONMENT)
    (tmp_path / "heavy.obj").unlink()
    assert done.stdout.split() == ["2"] * len(shots), done.stderr
    for words, message in zip(shots, done.stderr.splitlines(), strict=True):
        assert words in message
    assert not (tmp_path / "out.blend").exists()
