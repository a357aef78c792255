"""A real man on a beam: with and without a calibration, by one to three cameras, and with each fault."""

from dataclasses import replace

import numpy as np
import pytest
from beam_footage import (
    FPS,
    LIMBS,
    PAIRS,
    WOMAN,
    beam_cameras,
    beam_tracks,
    captured,
    cropped,
    distances,
    limbs_of,
    offset_trials,
    openpose_joints,
    taken_over,
    trimmed,
)

from motion_fusion_addon.core.capture.fitting.layout import ANATOMY
from motion_fusion_addon.core.clips.analysis.contacts import find_contacts, sole_speeds
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import PARENTS, UPPER

EITHER_WAY = pytest.mark.parametrize("is_calibrated", [True, False], ids=["calibrated", "no board"])


@pytest.fixture(scope="module")
def calibrated(single):
    return captured(*single, (0, 1), fps=FPS)


@pytest.fixture(scope="module")
def multi(data, model):
    """At half the rate, to save time."""
    return beam_cameras(data, "multi"), [
        beam_tracks(data, model, "multi", camera, step=2) for camera in range(3)
    ]


@pytest.fixture(scope="module")
def woman(data, model):
    """Her tracks in the first camera."""
    return beam_tracks(data, model, "multi", 0, WOMAN, step=2)


def refused(cameras, tracks, **options):
    with pytest.raises(MotionFusionError) as refusal:
        captured(cameras, tracks, fps=FPS, **options)
    return str(refusal.value)


def test_two_calibrated_cameras_agree_with_openpose(calibrated, data):
    joints, limbs, reference = calibrated.performers[0].joints, limbs_of(calibrated), openpose_joints(data)
    assert calibrated.problems == ()
    assert np.ptp(rot.norm(joints[:, 1:] - joints[:, PARENTS[1:]]), axis=0).max() < 1e-5
    errors, exchanged = distances(limbs, reference), distances(np.roll(limbs, 6, 1), reference)
    assert np.nanmean(errors) <= 0.060
    for group in (np.r_[0:3, 6:9], np.r_[3:6, 9:12]):
        assert not (np.nansum(errors[:, group], 1) > np.nansum(exchanged[:, group], 1)).any()


def test_with_no_board_the_result_is_the_calibrated_one(single, calibrated):
    take = captured(*single, (0, 1), fps=FPS, is_calibrated=False)
    assert (take.problems, take.scale, take.report()["height_m"]) == ((), "assumed", 1.72)
    assert distances(limbs_of(take), limbs_of(calibrated), aligned=True).mean() < 0.025
    for found, true in zip(take.cameras, calibrated.cameras, strict=True):
        assert found.centre[2] == pytest.approx(true.centre[2], abs=0.3)


def test_three_cameras_that_started_apart_are_placed_and_scaled_by_the_height(single, reference):
    cameras, tracks = single
    tracks = [tracks[0], trimmed(tracks[1], slice(14, None, 2)), trimmed(tracks[2], slice(8, None))]
    take = captured(cameras, tracks, fps=FPS, is_calibrated=False, heights=(1.5,))
    assert [view.offset * FPS for view in take.views] == pytest.approx([0, 14, 8], abs=1.5)
    assert distances(limbs_of(take) * 1.72 / 1.5, reference, aligned=True).mean() < 0.025


@pytest.mark.parametrize("camera", range(3))
def test_one_camera_gives_a_draft_with_planted_feet(single, calibrated, camera):
    take = captured(*single, [camera], fps=FPS, is_calibrated=False)
    motion = take.performers[0].motion
    assert take.report()["draft"]
    assert distances(limbs_of(take), limbs_of(calibrated), aligned=True, from_hips=True).mean() < 0.120
    planted = find_contacts(motion)
    assert planted.any(1).mean() > 0.7
    assert np.median(sole_speeds(motion)[planted]) < 0.03
    assert np.median(motion.soles()[..., 2].min((1, 2))) == pytest.approx(0, abs=0.01)


def test_a_wrist_that_facing_cameras_cannot_place_is_marked(single, reference):
    take = captured(*single, (0, 2), fps=FPS)
    errors, wrist = distances(limbs_of(take), reference), LIMBS.index("right_wrist")
    assert errors[~take.performers[0].guessed].max() < 0.12
    assert take.performers[0].guesses["No two cameras agree on the right wrist"][errors[:, wrist].argmax()]


def test_the_true_offset_lies_within_two_stated_doubts(single):
    errors, doubts = offset_trials(*single, 10).T
    assert (np.abs(errors) < 2 * doubts).sum() >= 9
    assert np.median(doubts) < 2 / FPS


@pytest.mark.parametrize("pair", PAIRS, ids=str)
def test_each_pair_keeps_the_man_beside_the_woman_or_marks_its_doubts(multi, reference, pair):
    take = captured(*multi, pair, fps=FPS)
    errors, guessed = distances(limbs_of(take), reference), take.performers[0].guessed
    assert len(errors) >= 95
    assert errors[:, [LIMBS.index("left_hip"), LIMBS.index("right_hip")]].mean(1).max() < 0.15
    assert not guessed.all() and errors[~guessed].max() < 0.3


def test_a_third_camera_outvotes_what_the_woman_hides(multi, reference):
    take = captured(*multi, fps=FPS)
    assert take.problems == ()
    assert distances(limbs_of(take), reference).max() < 0.2


def test_a_view_whose_box_is_taken_late_is_outvoted_or_doubted(multi, woman, reference):
    cameras, tracks = multi
    tracks = [taken_over(tracks[0], woman, slice(35, None)), *tracks[1:]]
    take = captured(cameras, tracks, fps=FPS)
    assert take.performers[0].astray[0, 70:].all()
    assert distances(limbs_of(take), reference)[70:].mean() < 0.08
    take = captured(cameras, tracks, (0, 2), fps=FPS)
    assert take.performers[0].guessed[72:].all()
    assert any("disagree about the performer" in line or "different people" in line for line in take.problems)


def test_a_box_that_is_taken_early_is_named_with_its_frame(multi, woman):
    cameras, tracks = multi
    message = refused(cameras[:2], [taken_over(tracks[0], woman, slice(17, None)), tracks[1]])
    assert "agree only until frame 17 of A" in message


@EITHER_WAY
def test_two_different_people_are_named(multi, woman, is_calibrated):
    cameras, tracks = multi
    assert "two different people" in refused(cameras[:2], [woman, tracks[1]], is_calibrated=is_calibrated)


@pytest.mark.parametrize(
    ("is_calibrated", "cause"), [(True, "B is mirrored"), (False, "A and B is mirrored")]
)
def test_a_mirrored_video_is_named(single, is_calibrated, cause):
    cameras, tracks = single
    mirrored = tracks[1].mirrored(cameras[1].size[0], ANATOMY.twins)
    assert cause in refused(cameras[:2], [tracks[0], mirrored], is_calibrated=is_calibrated)


def test_a_view_that_the_model_took_for_the_back_is_not_called_mirrored(single, reference):
    cameras, tracks = single
    twins = ANATOMY.twins
    back = replace(
        tracks[1], pixels=tracks[1].pixels[:, twins], lifted=tracks[1].lifted[:, twins] * (1, 1, -1)
    )
    take = captured(cameras[:2], [tracks[0], back], fps=FPS)
    assert distances(limbs_of(take), reference).mean() < 0.03


def test_a_view_that_matches_no_other_is_left_out_even_if_it_is_the_first(single, reference):
    cameras, tracks = single
    take = captured(cameras, [cropped(tracks[0], cameras[0], 1.25), *tracks[1:]], fps=FPS)
    assert take.problems[0].startswith("A was left out. A is cropped or zoomed about 1.25 times")
    assert distances(limbs_of(take), reference).mean() < 0.03


@pytest.mark.parametrize(("factor", "heights", "said"), [(1.25, (), "2.1"), (1.1, (1.72,), "m, not 1.72 m")])
def test_cropped_footage_shows_in_the_height(single, factor, heights, said):
    cameras, tracks = single
    tracks = [cropped(*view, factor) for view in zip(tracks[:2], cameras, strict=False)]
    (problem,) = captured(cameras, tracks, fps=FPS, heights=heights).problems
    assert said in problem and "cropped" in problem


def test_a_camera_on_its_side_is_named(single):
    cameras, tracks = single
    middle = cameras[1].matrix[:2, 2]
    turned = replace(tracks[1], pixels=(tracks[1].pixels - middle) @ [[0, 1], [-1, 0]] + middle)
    assert "B is on its side" in refused(cameras[:2], [tracks[0], turned])


def test_hidden_legs_are_named(single):
    cameras, tracks = single
    upper = tracks[1].only(
        np.broadcast_to(ANATOMY.joints < UPPER, tracks[1].sigma.shape)
        | np.isin(np.arange(len(ANATOMY)), ANATOMY.pair("hip"))
    )
    assert "legs are hidden in B" in captured(cameras, [tracks[0], upper], fps=FPS).problems[0]


def test_the_wrong_cameras_are_named(single):
    (first, second, third), tracks = single
    assert "B fits 'cam02'" in refused((first, third), tracks[:2], spare=(second,))
    assert "not from where the calibration has the cameras" in refused((first, third), tracks[:2])


@EITHER_WAY
def test_only_videos_of_different_moments_have_no_overlap_in_time(single, is_calibrated):
    cameras, tracks = single
    tracks = trimmed(tracks[0], slice(45)), trimmed(tracks[1], slice(55, None))
    assert "no overlap in time" in refused(cameras, tracks, is_calibrated=is_calibrated)
