"""What matched motion looks like, on a made performer and on the real ones."""

import numpy as np
import pytest
from performers import FIELD, TILT, head_tilt, made_pack, pack_in, pack_of, takes_in
from staging import floor, fused, mannequin, obstacle

from motion_fusion_addon.core.animation.sources.matching.preferring import own_clips
from motion_fusion_addon.core.animation.validation.measures import lurches
from motion_fusion_addon.core.clips.library import Library
from motion_fusion_addon.core.io.summary import matching_summary
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.model.take import Fallback
from motion_fusion_addon.core.skeleton.joints import ANKLES, HIPS, KNEES, WRISTS, Joint


@pytest.fixture
def male1(data):
    return pack_in(data / "takes" / "male1")


@pytest.fixture
def rocketbox(data):
    return pack_in(data / "takes" / "rocketbox")


def matched(pack, boxes=FIELD, shot=None, **settings):
    """Ada's performance, which has no problem, and her track."""
    take = fused(boxes, mannequin(packs=(pack,), **settings), **shot or {})
    assert take.problems == ()
    return take.performances["Ada"], take.schedule.tracks["Ada"]


def used(performance, frames=slice(None)):
    return set(performance.matching.recordings[frames]) - {""}


def accelerations(motion, joints):
    return rot.norm(np.diff(motion.positions()[:, joints], 2, axis=0)) * motion.fps**2


def test_the_poses_are_the_performers_and_the_track_is_kept():
    ada, track = matched(made_pack(), via=[(5, 0, 0)], goal=(5, -5, 0), delay=1.0, heading=0.0)
    assert ada.matching.travel_share > 0.9
    assert np.median(np.abs(head_tilt(ada.motion))) == pytest.approx(TILT, abs=np.radians(4))
    assert rot.norm((ada.motion.root - track.position)[:, :2]).max() < 0.15
    assert ada.skate < 0.005


@pytest.mark.parametrize(("height", "fps"), [(1.1, 30), (2.2, 24), (1.75, 60)])
def test_any_size_and_frame_rate_has_its_feet_planted(male1, height, fps):
    ada, _ = matched(male1, height=height, via=[(4, 0, 0)], goal=(1, 3, 0), shot={"fps": fps})
    assert ada.matching.travel_share > 0.9
    assert ada.skate < 0.01
    assert np.abs(ada.motion.soles()[..., 2].min(2)[ada.contacts]).max() < 0.004


@pytest.mark.parametrize("slope", [0.2, -0.2])
def test_on_a_slope_the_soles_lie_on_the_ground(male1, slope):
    ramp = floor(-2, 12, half_width=3)
    ramp[..., 2] += slope * ramp[..., 0]
    ada, _ = matched(male1, [ramp], goal=(9, 1, 9 * slope))
    soles = ada.motion.soles()
    heights = soles[..., 2] - slope * soles[..., 0]
    assert ada.matching.travel_share > 0.9
    assert np.abs(heights.min(2)[ada.contacts]).max() < 0.006
    assert heights.min() > -0.012


@pytest.mark.parametrize(
    ("kind", "size"), [("stairs", 0.17), ("stoop", 1.4), ("jump", 0.8), ("step_over", 0.3)]
)
def test_other_modes_join_in_with_no_pop(male1, kind, size):
    boxes, top = obstacle(kind, size)
    ada, track = matched(
        male1, [floor(-9, -1.5), *boxes, floor(8, 16, top)], start=(-5, 0, 0), goal=(13, 0, top)
    )
    (_, left), (back, _) = curves.runs(ada.matching.recordings != "")
    own = np.flatnonzero(track.in_modes([Mode(kind)]))
    assert own[0] - 50 < left <= own[0] <= own[-1] < back < own[-1] + 50
    near = np.r_[left - 15 : left + 5, back - 5 : back + 15]
    assert accelerations(ada.motion, [Joint.PELVIS, Joint.HEAD])[near].max() < 12
    assert accelerations(ada.motion, [*WRISTS, *KNEES, *ANKLES])[near].max() < 55


def test_a_matched_walk_bobs_and_bends_its_knees_about_as_smoothly_as_the_performer(male1, data):
    real = takes_in(data / "takes" / "male1")["Male1_B3_Walk"].whole.motion
    ada, _ = matched(male1, goal=(14, 0, 0), speed=1.25)
    assert np.ptp(ada.motion.root[60:-60, 2]) < 1.5 * np.ptp(real.root[:, 2])
    sharpest = [np.percentile(accelerations(motion, KNEES), 99) for motion in (ada.motion, real)]
    assert sharpest[0] < 1.8 * sharpest[1]


@pytest.mark.parametrize(("goal", "word"), [((0, 0.7, 0), "SideStep"), ((-0.7, 0, 0), "WalkBack")])
def test_side_and_back_steps_are_the_performers(male1, goal, word):
    ada, _ = matched(male1, goal=goal, heading=0.0, face=(9, goal[1], 0), delay=1.0)
    assert ada.matching.travel_share == 1
    assert any(word in name for name in used(ada, ada.matching.travels))


@pytest.mark.parametrize("speed", [2.6, 5.0])
def test_a_run_is_matched_from_runs(male1, speed):
    ada, track = matched(male1, start=(-15, 0, 0), goal=(-15 + 6 * speed, 0, 0), speed=speed)
    cruising = rot.norm(curves.velocity(track.position, 30)) > 0.95 * speed
    assert (ada.matching.recordings[cruising] != "").mean() > 0.8
    assert all("Run" in name for name in used(ada, cruising))
    assert lurches(ada.motion).max() < 19


def test_where_nothing_is_matched_the_stride_is_of_the_characters_own_style(male1, data):
    takes = takes_in(data / "takes" / "male1")
    ada = mannequin(goal=(14, 0, 0), speed=3.5, packs=(male1,))
    track = fused(FIELD, ada).schedule.tracks["Ada"]
    walk, run = own_clips(ada, track, Library(take.clip for take in takes.values() if take.used.mode), 1, 30)
    assert walk in male1.recordings
    assert run in ("Male1_C01_StandToRun", "Male1_C03_Run")


def test_arrive_holds_to_two_frames(male1):
    ada, track = matched(male1, goal=(7, 0, 0), arrive=8.0, delay=0.5)
    plain = fused(FIELD, mannequin(goal=(7, 0, 0), arrive=8.0, delay=0.5)).schedule.tracks["Ada"]
    assert np.array_equal(track.position, plain.position)
    assert rot.norm(ada.motion.root[238:243, :2] - (7, 0)).max() < 0.08


def test_a_library_of_cycles_keeps_one_style_for_each_and_uses_its_turns(rocketbox):
    def who(count):
        way = {"start": (0, 4 * count, 0), "via": [(6, 4 * count, 0)], "goal": (1, 4 * count, 0)}
        return mannequin(f"Extra {count}", packs=(rocketbox,), heading=0.0, **way)

    looped = {name for name, loops in zip(rocketbox.recordings, rocketbox.looped, strict=True) if loops}
    cast = fused(FIELD, *map(who, range(5))).performances.values()
    styles = [used(each) & looped for each in cast]
    assert [len(each) for each in styles] == [1] * 5
    assert len(set.union(*styles)) > 1
    assert all(any("turn" in name for name in used(each)) for each in cast)


def test_a_limp_survives_on_its_own_leg_and_sets_the_pace(rocketbox, data):
    def limp(motion):
        """Degrees by which the right knee bends further than the left."""
        bends = rot.angle_of(rot.multiply(rot.inverse(motion.rotations[:, HIPS]), motion.rotations[:, KNEES]))
        return float(np.degrees(np.diff(np.percentile(bends, 95, axis=0)))[0])

    take = takes_in(data / "takes" / "rocketbox")["m_walk_bruised"]
    assert limp(take.whole.motion) > 10
    for pack, clips in ((rocketbox, ("m_walk_bruised",)), (pack_of([take]), ())):
        ada, track = matched(pack, goal=(10, 0, 0), clips=clips, shot={"clips": (take.clip,)})
        assert (ada.matching.recordings[ada.matching.travels] == "m_walk_bruised").mean() > 0.75
        assert limp(ada.motion) > 4
        assert rot.norm(curves.velocity(track.position, 30)).max() == pytest.approx(0.8, abs=0.1)
    assert rot.norm(np.diff(matched(pack, speed=1.0)[1].position, axis=0)).max() * 30 == pytest.approx(
        1, 0.02
    )


def test_a_step_that_the_pack_lacks_is_named_and_costs_no_more_than_itself(rocketbox):
    take = fused(FIELD, mannequin(goal=(0, 0.7, 0), heading=0.0, delay=6.0, packs=(rocketbox,)))
    matching = take.performances["Ada"].matching
    assert matching_summary(take) == "; 0% of travel matched (no side step)"
    assert (matching.recordings[:130] != "").all()


def test_a_turn_that_the_pack_lacks_is_named_by_its_side(data):
    takes = takes_in(data / "takes" / "male1")
    pack = pack_of(
        takes[f"Male1_{name}"] for name in ("B1_StandToWalk", "B2_WalkToStand", "B9_WalkToTurnLeft90")
    )
    ada, _ = matched(pack, via=[(5, 0, 0)], goal=(1, -3, 0))
    (lack,) = (each for each in ada.matching.lacks if "turn" in each)
    assert lack.startswith("no turn to the right sharper than ")
    assert 80 <= int(lack.split()[-2]) <= 100


def test_a_long_wait_plays_through_the_recorded_one_and_a_short_stop_stays_calm(male1, data):
    packs = (male1, pack_in(data / "takes" / "gestures"))
    waiting, pausing = (
        fused(FIELD, mannequin(goal=(2, 0, 0), delay=delay, packs=packs)).performances["Ada"]
        for delay in (70, 2)
    )
    assert (waiting.matching.recordings == "Female1_D2_Wait").sum() > 24 * 30
    assert {"Male1_A2_Sway", "Male1_A4_LookAround"} <= used(waiting)
    highest = [each.motion.positions()[:, WRISTS, 2].max() for each in (waiting, pausing)]
    assert highest[0] > 1.2 > 1.05 > highest[1]


def test_a_style_is_laid_on_matched_motion():
    def measures(**style):
        ada, _ = matched(made_pack(), goal=(8, 0, 0), speed=1.3, **style)
        joints = (ada.motion.positions() - ada.motion.root[:, None])[60:-60]
        assert ada.matching.travel_share > 0.9
        width = np.diff(joints[:, ANKLES[::-1], 1]).mean()
        return np.array([joints[:, Joint.HEAD, 0].mean(), joints[:, WRISTS, 0].std(0).mean(), width])

    ahead, swing, width = measures(posture=-1.0, arm_swing=-1.0, stance=1.0) - measures()
    assert (ahead > 0.05, swing < -0.03, width > 0.06) == (True, True, True)


def test_a_fidget_that_would_touch_a_neighbour_is_left_out(data):
    packs = (pack_in(data / "takes" / "gestures"),)
    cast = [
        mannequin(name, start=(0, y, 0), goal=(3, 4 * y, 0), heading=0.0, delay=30.0, packs=packs)
        for name, y in (("Ada", 0.38), ("Bo", -0.38))
    ]
    take = fused(FIELD, *cast)
    assert take.problems == ()
    assert any(Fallback.FLAWED in each.matching.fallbacks for each in take.performances.values())
    assert all(len(each.matching.recordings.nonzero()[0]) > 15 * 30 for each in take.performances.values())


def test_one_characters_match_does_not_depend_on_the_others():
    ada, bo = (
        mannequin(name, start=(0, y, 0), goal=(6, y, 0), packs=(made_pack(),))
        for name, y in (("Ada", 0), ("Bo", 9))
    )
    alone, together = (fused(FIELD, *cast, seconds=7.0).performances["Ada"] for cast in ([ada], [bo, ada]))
    assert np.array_equal(alone.motion.rotations, together.motion.rotations)
