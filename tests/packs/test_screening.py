"""What gets into a pack: standing and travel, whatever the files are called, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest
from clips.recordings import gait, stand
from performers import made_motions, pack_in, pack_of, takes_in

from motion_fusion_addon.core.clips.analysis.analyse import analyse
from motion_fusion_addon.core.clips.packs import building
from motion_fusion_addon.core.clips.packs.database import database_of
from motion_fusion_addon.core.clips.packs.repertoire import lacking, repertoire_of
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.joints import ELBOWS, SHOULDERS, UPPER, WRISTS

OTHER_THINGS = ("Crawl", "Lie", "Skip", "Box", "Hop", "Leap", "Jump", "SwingArms", "ToCrouch", "A7_Crouch")


def unnamed(takes):
    return [replace(take, whole=replace(take.whole, name=f"{count:03}")) for count, take in enumerate(takes)]


def with_arms(motion, shoulder, elbow):
    """With both arms held forward by so many degrees."""
    rotations = motion.rotations.copy()
    for joints, degrees in ((SHOULDERS, shoulder), (ELBOWS, elbow), (WRISTS, elbow)):
        rotations[:, joints] = rot.about(rot.Y, -np.radians(degrees))
    return replace(motion, rotations=rotations)


def test_of_a_whole_series_only_standing_and_travel_get_in_with_no_names_to_go_by(data):
    takes = takes_in(data / "takes" / "male1")
    pack = pack_of(unnamed(takes.values()))
    kept = {list(takes)[int(name)] for name in pack.recordings}
    assert [name for name in kept if any(word in name for word in OTHER_THINGS)] == []
    walks = {name for name in takes if any(f"_B{number}_" in name for number in (*range(1, 17), 22, 23))}
    assert len(walks) == 18
    assert walks | {"Male1_A1_Stand", "Male1_C01_StandToRun", "Male1_C03_Run"} <= kept


def test_a_game_library_gives_its_cycles_and_turns_but_no_seat_door_or_talk(data):
    pack = pack_in(data / "takes" / "rocketbox")
    looped = {name for name, loops in zip(pack.recordings, pack.looped, strict=True) if loops}
    assert {"m_walk_neutral", "m_walk_bruised", "m_run_slow_01"} <= looped
    assert {"m_turn_left_180", "m_walk_start", "m_idle_neutral_01"} <= set(pack.recordings) - looped
    assert [
        name for name in pack.recordings if name.split("_")[1] not in ("idle", "walk", "run", "turn")
    ] == []


def test_a_wait_keeps_its_fidgets_but_not_touching_the_toes(data):
    pack = pack_in(data / "takes" / "gestures")
    assert set(pack.recordings) == {"Female1_D2_Wait"}
    assert pack.seconds > 28
    assert rot.rotate(pack.poses.upper[:, 3], rot.Z)[:, 2].min() > np.cos(np.radians(35))


def test_carrying_is_left_out_beside_a_walk_and_alone():
    box = analyse(with_arms(gait(strides=20), 20, 80), "01")
    assert box.used.mode is Mode.CARRY
    assert pack_of([box, analyse(made_motions()["straight"], "02")]).recordings == ("02",)
    assert pack_of([box]) is None


@pytest.mark.parametrize(("name", "shoulder", "elbow"), [("01", 5, 30), ("RunWithBox", None, None)])
def test_a_load_is_known_by_hands_that_hang_locked_together_or_by_its_name(name, shoulder, elbow):
    motion = with_arms(gait(strides=6), shoulder, elbow) if elbow else gait(Mode.RUN, strides=6)
    assert pack_of([analyse(motion, name), analyse(gait(strides=6), "02")]).recordings == ("02",)


def test_a_bent_back_is_the_performers_way_only_if_no_walk_is_upright():
    motion = gait(strides=6)
    rotations = motion.rotations.copy()
    rotations[:, 3:6] = rot.multiply(rot.about(rot.Y, np.radians(36)), rotations[:, 3:6])
    bent = analyse(replace(motion, rotations=rotations), "bent")
    assert pack_of([bent]).recordings == ("bent",)
    assert pack_of([bent, analyse(motion, "upright")]).recordings == ("upright",)


def test_a_stand_that_is_named_for_a_conversation_is_no_wait():
    assert pack_of([analyse(stand(150), name) for name in ("Idle_02", "Listening", "gest03")]).recordings == (
        "Idle_02",
    )


@pytest.mark.parametrize(("fps", "size"), [(24, 1.0), (120, 1.0), (60, 0.7)])
def test_neither_the_frame_rate_nor_the_performers_size_shows_in_a_pack(fps, size):
    usual, motion = pack_of([analyse(gait(strides=1), "walk")]), gait(strides=1, fps=fps)
    motion = replace(motion, body=motion.body.scaled(size), root=motion.root * size, fps=fps / np.sqrt(size))
    other = pack_of([analyse(motion, "walk", replace(analyse(gait(), "walk").used, frames=None, fps=None))])
    assert other.poses.upper.shape[1:] == (UPPER, 4)
    assert other.poses.speed.mean() == pytest.approx(usual.poses.speed.mean(), rel=0.04)
    assert np.ptp(other.poses.ankles, axis=0) == pytest.approx(np.ptp(usual.poses.ankles, axis=0), abs=0.02)


def test_what_a_pack_lacks_is_named(data):
    def lacks(pack):
        return lacking(repertoire_of(database_of((pack,))).max(0))

    takes = takes_in(data / "takes" / "male1")
    assert lacks(pack_in(data / "takes" / "male1")) == ()
    few = lacks(pack_of(takes[f"Male1_{name}"] for name in ("B1_StandToWalk", "B10_WalkTurnLeft45")))
    assert {"no run", "no side step", "no stop", "no turn on the spot"} <= set(few)
    assert 35 <= int(few[0].removeprefix("no turn sharper than ").removesuffix(" degrees")) <= 65


def test_a_pack_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(building, "MAX_PACK_MINUTES", 0.05)
    with pytest.raises(MotionFusionError, match="Use fewer of its files"):
        pack_of([analyse(gait(strides=6), "walk")])
