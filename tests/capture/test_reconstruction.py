"""From tracks to a take: the offset, left and right, outliers, gaps, the floor, and pairs that don't fit."""

from dataclasses import replace

import numpy as np
import pytest
from beam_footage import captured
from capture.filming import cameras_for, errors_of, tracks_of
from footage_studio import Shoot, place_cameras

from motion_fusion_addon.core.capture.camera import nudged, scaled
from motion_fusion_addon.core.capture.fitting.articulation import RANGE, SHAPE_RANGE, Figure
from motion_fusion_addon.core.capture.fitting.first_pose import first_pose
from motion_fusion_addon.core.capture.fitting.fit import fit_figure
from motion_fusion_addon.core.capture.fitting.floor import find_level
from motion_fusion_addon.core.capture.fitting.grounding import grounded
from motion_fusion_addon.core.capture.fitting.layout import ANATOMY
from motion_fusion_addon.core.capture.fitting.triangulation import Rays
from motion_fusion_addon.core.clips.analysis.contacts import find_contacts, sole_speeds
from motion_fusion_addon.core.clips.starter import starter_clip
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.skeleton.edits import moved, turned
from motion_fusion_addon.core.skeleton.joints import KNEES, Joint

TIMES = np.arange(58) / 30


@pytest.fixture(scope="module")
def cameras(truth):
    return cameras_for(truth)


@pytest.fixture
def tracks(truth, cameras):
    return tuple(tracks_of(truth, camera, TIMES) for camera in cameras)


@pytest.mark.parametrize("late", [7.4, -4.7])
def test_the_offset_is_found_between_uneven_and_differing_rates(truth, cameras, late):
    uneven = np.cumsum([0, *np.random.default_rng(0).uniform(1 / 55, 1 / 40, 65)])
    starts = max(0, -late) / 30, max(0, late) / 30
    views = zip(cameras, (starts[0] + TIMES[:50], starts[1] + uneven), strict=True)
    sync = captured(cameras, tuple(tracks_of(truth, *view) for view in views)).views[1].sync
    assert abs(sync.offset - late / 30) < min(0.3 / 30, 3 * sync.sigma)


def test_a_given_offset_is_kept(cameras, tracks):
    assert captured(cameras, tracks, offsets=[0.01]).views[1].offset == 0.01


def test_a_still_performer_leaves_the_offset_in_doubt(truth, cameras):
    still = replace(truth, root=truth.root[[0] * len(truth)], rotations=truth.rotations[[0] * len(truth)])
    tracks = tracks_of(still, cameras[0], TIMES), tracks_of(still, cameras[1], TIMES[1:])
    assert "Set it yourself" in captured(cameras, tracks).problems[0]


def test_outliers_and_exchanged_sides_leave_no_trace_and_the_filter_no_lag(truth, cameras, tracks):
    first, second = tracks
    first.pixels[np.random.default_rng(0).random(first.sigma.shape) < 0.04] += 60
    legs = np.flatnonzero(ANATOMY.joints >= Joint.LEFT_HIP)
    first.pixels[5:9, legs] = first.pixels[5:9, ANATOMY.twins[legs]]
    second.pixels[20:40] = second.pixels[20:40, ANATOMY.twins]
    (take,) = captured(cameras, tracks).performers
    assert errors_of(take, truth).mean() < 0.015
    assert errors_of(take, truth)[:, KNEES].max() < 0.04
    assert errors_of(replace(take, first_frame=-0.25), truth).mean() > errors_of(take, truth).mean()
    assert errors_of(replace(take, first_frame=0.25), truth).mean() > errors_of(take, truth).mean()


def test_a_short_gap_is_filled_and_marked_and_a_long_one_is_a_problem(truth, cameras, tracks):
    for view in tracks:
        view.pixels[10:14, ANATOMY.names.index("left_knee")] = np.nan
        view.pixels[30:50, ANATOMY.names.index("right_wrist")] = np.nan
    take = captured(cameras, tracks)
    assert take.report()["guessed"] == [[9, 14], [29, 50]]
    assert {"what": "No camera saw the left knee", "frames": [10, 13]} in take.report()["guesses"]
    assert errors_of(take.performers[0], truth)[10:14, Joint.LEFT_KNEE].max() < 0.03
    assert take.problems == (
        "No camera saw the right wrist in frames 30 to 49: the motion there is a guess.",
    )


def test_a_world_at_the_first_camera_is_levelled_and_the_feet_planted(cameras, tracks):
    own = tuple(camera.in_world(cameras[0].rotation, cameras[0].translation) for camera in cameras)
    take = captured(own, tracks, may_be_level=False)
    assert [c.centre[2] for c in take.cameras] == pytest.approx([c.centre[2] for c in cameras], abs=0.12)
    motion = take.performers[0].motion
    assert np.median(sole_speeds(motion)[find_contacts(motion)]) < 0.03
    assert motion.soles()[..., 2].min() == pytest.approx(0, abs=0.005)


def test_up_is_found_for_someone_who_stoops():
    tipped = rot.from_rotvec(np.array([1.0, 0.4, -2.0]))
    turn, _ = find_level(turned(starter_clip(Mode.STOOP).motion, tipped), may_be_level=True)
    assert rot.rotate(rot.multiply(turn, tipped), rot.Z)[2] > np.cos(np.radians(4))


def test_a_calibration_in_centimetres_is_noticed(truth, cameras, tracks):
    take = captured(scaled(cameras, 100), tracks)
    assert errors_of(take.performers[0], truth).mean() < 0.015
    assert "multiplied by 0.01" in take.problems[0]


def test_a_camera_that_was_tipped_is_allowed_for(truth, cameras, tracks):
    take = captured(nudged(cameras, np.radians(1.5)), tracks)
    assert errors_of(take.performers[0], truth).mean() < 0.015
    assert "tipped by about 1.5 degrees" in take.problems[0]


def test_of_eight_cameras_one_that_strays_is_outvoted(truth):
    cameras = place_cameras(truth, Shoot(bearings=tuple(range(-30, 300, 45))))
    tracks = [tracks_of(truth, camera, TIMES[late:]) for late, camera in enumerate(cameras)]
    tracks[0].pixels[30:45] += 150
    take = captured(cameras, tracks)
    assert [view.offset * 30 for view in take.views] == pytest.approx(range(8), abs=0.3)
    assert (take.problems, take.report()["cameras"][0]["astray"]) == ((), [[30, 44]])
    assert errors_of(take.performers[0], truth).max() < 0.04


def test_two_performers_whom_one_camera_takes_for_each_other_keep_their_identity(truth, cameras):
    other = moved(turned(truth, rot.about(rot.Z, np.pi)), np.array([2.6, 0.8, 0]))
    tracks = [tuple(tracks_of(motion, camera, TIMES) for motion in (truth, other)) for camera in cameras]
    one, two = (view.pixels[28:40] for view in tracks[1])
    one[:], two[:] = two.copy(), one.copy()
    take = captured(cameras, tracks)
    for performer, motion in zip(take.performers, (truth, other), strict=True):
        assert errors_of(performer, motion).mean() < 0.015


def test_one_cameras_wavering_distance_is_steadied_by_the_feet(truth, cameras, tracks):
    rays, eye = Rays.through(cameras, tracks), cameras[0].centre
    figure = drain(fit_figure(first_pose(rays.crossings(), ANATOMY, 30), rays, 30))
    pose = figure.pose.copy()
    pose[:, :3] += rot.unit(pose[:, :3] - eye) * 0.2 * np.sin(TIMES * 9)[:, None]
    steadied = grounded(replace(figure, pose=pose), eye, 30)
    assert rot.norm(steadied.pose[:, :3] - figure.pose[:, :3]).mean() < 0.04  # it was 0.13


def test_views_of_different_moments_are_refused(truth, cameras):
    tracks = tracks_of(truth, cameras[0], TIMES[:22]), tracks_of(truth, cameras[1], TIMES[30:])
    with pytest.raises(MotionFusionError, match="no overlap in time"):
        captured(cameras, tracks)


def test_triangulation_believes_the_surer_ray_and_says_how_well_it_knows():
    origins, point = np.array([[-2.0, 0, 0], [0, -2, 0]]), np.zeros((1, 1, 3))
    directions = rot.unit(np.array([[2, 0, 0.0], [0, 2, 0.01]]))[:, None, None]
    rays = Rays(origins, directions, np.array([0.001, 0.003]).reshape(2, 1, 1), np.full((2, 1, 1), np.nan))
    found, precision = rays.triangulate(point, np.ones((2, 1, 1)))
    assert found[0, 0] == pytest.approx([0, 0, 0.001], abs=1e-4)
    assert np.sqrt(np.diag(np.linalg.inv(precision[0, 0]))) == pytest.approx([0.006, 0.002, 0.0019], rel=0.01)


def test_the_jacobians_match_finite_differences():
    rng = np.random.default_rng(0)
    shape, pose = 1 + rng.normal(0, 0.1, len(SHAPE_RANGE)), rng.normal(0, 0.5, (2, 3 + len(RANGE)))
    figure = Figure(ANATOMY, shape, rot.unit(rng.normal(size=(2, 4))), pose)
    for name, jacobian in (("pose", figure.pose_jacobian()), ("shape", figure.shape_jacobian())):
        step = rng.normal(0, 1e-7, jacobian.shape[-1])
        moved = replace(figure, **{name: getattr(figure, name) + step}).landmarks - figure.landmarks
        assert moved == pytest.approx(jacobian @ step, abs=1e-11)
