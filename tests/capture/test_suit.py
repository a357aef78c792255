"""The suit tracker, on a short and small rendered take."""

import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from capture.filming import SMALL, errors_of
from footage_studio import film
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from videos import read_video, write_video

from motion_fusion_addon.core.capture import jobs
from motion_fusion_addon.core.capture.calibration.camera_files import read_calibration
from motion_fusion_addon.core.capture.requests import CaptureRequest, Sources
from motion_fusion_addon.core.capture.suit.design import DEFAULT_COLOURS, SUIT, read_colours
from motion_fusion_addon.core.capture.suit.palette import SuitColours
from motion_fusion_addon.core.capture.suit.spots import find_spots
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.model.report import Timings
from motion_fusion_addon.core.progress import drain
from motion_fusion_addon.core.skeleton.joints import Joint

PALETTE = SuitColours(DEFAULT_COLOURS).palette(np.zeros((0, 3), np.uint8))


def captured(studio, folder, change=None, suit=None):
    """Capture the take, after `change(picture, camera, frame)` if there is one."""
    videos = [studio / "a.mp4", studio / "b.mp4"]
    for camera, video in enumerate(videos if change else ()):
        pictures = [change(picture, camera, frame) for frame, picture in enumerate(read_video(video))]
        videos[camera] = write_video(folder / video.name, pictures)
    request = CaptureRequest(Sources(tuple(videos)), studio / "cameras.toml", "suit", suit=suit)
    return drain(jobs.capture(request, Timings()))


def test_joints_and_offset_come_from_the_videos_alone(studio, truth, tmp_path):
    take = captured(studio, tmp_path)
    errors = errors_of(take.performers[0], truth)
    assert take.problems == ()
    assert len(errors) >= 50
    assert errors.mean() <= 0.015
    assert np.quantile(errors, 0.95) <= 0.035
    assert errors.max() < 0.1, "two patches were swapped"
    assert take.views[1].offset * SMALL.fps == pytest.approx(SMALL.offset, abs=0.3)


def poor_light(picture, camera, frame):
    """One camera is hazy and warm; the other is dim and cold, and its exposure drifts."""
    gains = np.array([0.5, 0.6, 0.68]) if camera == 0 else np.array([0.55, 0.5, 0.44]) * (1 + frame / 150)
    return cv2.transform(picture, np.column_stack([np.diag(gains), np.full(3, 0 if camera else 55)]))


def test_low_contrast_and_poor_light(studio, truth, tmp_path):
    assert errors_of(captured(studio, tmp_path, poor_light).performers[0], truth).mean() < 0.022


def test_the_patches_are_found_again_after_both_cameras_were_covered(studio, truth, tmp_path):
    def covered(picture, camera, frame):
        return np.full_like(picture, 110) if 28 <= frame + 7 * camera < 34 else picture

    (take,) = captured(studio, tmp_path, covered).performers
    assert take.guessed[28 - take.first_frame : 34 - take.first_frame].all()
    assert errors_of(take, truth)[38 - take.first_frame :].mean() < 0.018


def test_a_patch_that_only_one_camera_ever_sees_is_followed(studio, truth, tmp_path):
    def without_wrist(picture, camera, frame):
        labels = PALETTE.labels(picture.reshape(-1, 3)).reshape(picture.shape[:2])
        wrist = cv2.dilate(np.uint8(labels == SUIT.names.index("left_wrist") + 1), None)
        picture[wrist * (1 - camera) > 0] = 25
        return picture

    take = captured(studio, tmp_path, without_wrist)
    assert take.problems == ()
    assert errors_of(take.performers[0], truth)[:, Joint.LEFT_WRIST].mean() < 0.05


def test_a_phone_that_is_panned_in_mid_take_is_allowed_for_and_named(studio, truth, tmp_path):
    lens = read_calibration(studio / "cameras.toml").cameras[1].matrix

    def panned(picture, camera, frame):
        turn = rot.to_matrix(rot.about(rot.Y, camera * np.radians(3) * np.clip((frame - 24) / 5, 0, 1)))
        return cv2.warpPerspective(
            picture, lens @ turn @ np.linalg.inv(lens), SMALL.size, borderMode=cv2.BORDER_REFLECT
        )

    take = captured(studio, tmp_path, panned)
    assert errors_of(take.performers[0], truth).mean() < 0.025
    assert re.match(
        r"The camera of b\.mp4 moved from its frame 25 on, by up to 3\.\d degrees", take.problems[0]
    )


def test_a_third_camera_sees_the_suit_while_the_second_is_covered(truth, tmp_path):
    cameras = film(truth, tmp_path, replace(SMALL, bearings=(-30, 35, 80), exposures=1))
    pictures = read_video(tmp_path / "b.mp4")
    pictures[20:32] = [np.full_like(pictures[0], 110)] * 12
    write_video(tmp_path / "b.mp4", pictures)
    sources = Sources(tuple(tmp_path / f"{camera.name}.mp4" for camera in cameras))
    take = drain(jobs.capture(CaptureRequest(sources, tmp_path / "cameras.toml", "suit"), Timings()))
    assert (take.problems, take.performers[0].guessed.any()) == ((), False)
    assert errors_of(take.performers[0], truth).mean() < 0.015


def test_a_suit_of_other_colours(studio, truth, tmp_path):
    colours = (DEFAULT_COLOURS[:, [2, 0, 1]] * 255).astype(np.uint8)
    lines = (f'{name} = "#{bytes(colour).hex()}"' for name, colour in zip(SUIT.names, colours, strict=True))
    (tmp_path / "suit.toml").write_text("\n".join(lines))
    take = captured(
        studio, tmp_path, lambda picture, *_: picture[..., [1, 2, 0]].copy(), tmp_path / "suit.toml"
    )
    assert errors_of(take.performers[0], truth).mean() < 0.022


def test_a_colour_is_picked_from_a_frame(tmp_path):
    picture = np.zeros((20, 30, 3))
    picture[4:7, 24:27] = 255, 51, 0
    (tmp_path / "suit.toml").write_text("format = 1\nhead = [25, 5]")
    assert read_colours(tmp_path / "suit.toml", picture)[0] == pytest.approx([1, 0.2, 0])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('left_kne = "#ff0000"', "Did you mean 'left_knee'"),
        ("head = [99, 5]", "inside the first 30x20 frame"),
        ('head = "#888888"', "head patch is too grey"),
        ('head = "#f21313"', "head and left_ankle patches have nearly the same colour"),
    ],
)
def test_bad_colours_are_refused(tmp_path, line, cause):
    (tmp_path / "suit.toml").write_text(line)
    with pytest.raises(MotionFusionError, match=cause):
        SuitColours(read_colours(tmp_path / "suit.toml", np.zeros((20, 30, 3))))


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1))
def test_spots_are_the_regions_that_scipy_finds(seed):
    kinds = np.random.default_rng(seed).integers(0, 3, (9, 300))
    picture = np.uint8(np.vstack([np.zeros(3), DEFAULT_COLOURS[2:4, ::-1]]) * 255)[kinds]
    spots, expected = find_spots(picture, np.arange(kinds.size), PALETTE), []
    for kind in (1, 2):
        regions = ndimage.value_indices(ndimage.label(kinds == kind)[0], ignore_value=0).values()
        expected += [(kind + 2, len(x), x.mean(), y.mean()) for y, x in regions if len(x) >= 4]
    found = np.column_stack([spots.label, spots.area, spots.centre])
    assert sorted(found.round(6).tolist()) == sorted(np.round(expected, 6).tolist())
