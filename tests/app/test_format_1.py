"""Files of the first release, with every kind of setting, still mean what they meant. Never remake them."""

import math
from pathlib import Path

import pytest
from baked import path_of
from staging import tasks_of, via_of

from motion_fusion_addon import api
from motion_fusion_addon.blender import rigs
from motion_fusion_addon.blender.scene.blendfile import open_file
from motion_fusion_addon.blender.settings import marked
from motion_fusion_addon.blender.shots.reading import read_shot
from motion_fusion_addon.core.model.machine.conditions import leaves

FOLDER = Path(__file__).parent / "format1"


def check_settings(scene):
    shot = read_shot(scene)
    ada, bo, di = shot.characters
    stop, wait, wave = (tasks_of(ada, do)[0] for do in ("go", "wait", "wave"))
    assert (shot.fps, shot.seed, shot.planner, scene.frame_start) == (20, 7, "wavefront", 11)
    assert (ada.priority, ada.greets, ada.clips, ada.pins[0].limb) == (3, True, ("stroll",), "left_hand")
    assert (*ada.start, *via_of(ada)[0], *ada.tasks[-1].face_point) == pytest.approx(
        (-4, 0, 0, -2, 0, 0, 6, 3, 0), abs=1e-4
    )
    numbers = ada.heading, ada.speed, ada.delay, stop.arrive, wait.seconds, bo.tasks[-1].arrive, di.fidelity
    assert numbers == pytest.approx((math.pi / 6, 1.2, 0.5, 3, 1, 18, 2), abs=1e-4)
    assert (ada.pins[0].start, ada.looks[0].end, *ada.looks[0].target[0]) == (3.25, 1.45, -3, 6, 2)
    assert (di.curve[1].tolist(), di.carry.name, di.carry.shape) == ([-2, -4.5, 0], "Parcel", "box")
    assert (di.carry.mass, Path(di.carry.policy)) == (1.5, FOLDER / "policy.npz")
    assert (tasks_of(bo, "join")[0].task, wave.time, shot.resources[0].only) == (wave.label, 12, ("Ada",))
    assert [(clip.name, clip.mode) for clip in shot.clips] == [("stroll", "walk")]
    assert [obj.name for kind in ("IGNORE", "NO_FLOOR") for obj in marked(scene, kind)] == ["Door", "Table"]
    assert rigs.corrections(scene.objects["Ada"]) == {"left_knee": "shin.L"}

    first = ada.machine.transitions[0]
    terms = {getattr(term, "fact", None) or term.name for term in leaves(first.condition)}
    sneak = next(state for state in ada.machine.states if state.id == first.target)
    assert (terms, sneak.mode, sneak.max_speed, sneak.cost) == (
        {"Low", "slope", "headroom"},
        "stoop",
        0.75,
        1.25,
    )


@pytest.mark.parametrize("name", ["shot.blend", "shot.toml"])
def test_a_file_of_format_1_opens_and_fuses(scene, name):
    scene = (open_file if name.endswith(".blend") else api.load_shot)(FOLDER / name)
    check_settings(scene)
    cy = scene.objects["Cy"]
    played = path_of("Cy", "head", frames=(15, 40))
    assert (rigs.take_names([cy]), rigs.has_polish_layer(cy)) == (["First"], True)

    report = api.fuse().report
    assert "stoop" in [row["mode"] for row in report["characters"]["Ada"]["modes"]]
    assert [meeting["action"] for meeting in report["meetings"]] == ["wave"]
    assert path_of("Ada", "hips", frames=[scene.frame_end])[0, 0, :2] == pytest.approx((6, 0), abs=0.15)
    assert path_of("Cy", "head", frames=(15, 40)) == pytest.approx(played, abs=1e-5)


def test_the_capture_panel_of_format_1_keeps_its_settings():
    settings = open_file(FOLDER / "shot.blend").motion_fusion_capture
    assert (settings.tracker, settings.method, settings.take_a) == ("suit", "POINTS", "//left.mp4")
