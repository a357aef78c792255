"""The Capture panel's buttons, and marks in the clip editor."""

from itertools import product

import bpy
import numpy as np
import pytest
from baked import state_of_file
from bpy_extras.object_utils import world_to_camera_view
from capture.filming import flag_quarter_turn
from mathutils import Vector
from videos import read_video, write_video

from motion_fusion_addon.api.capturing import capture_job
from motion_fusion_addon.blender.capture import marks
from motion_fusion_addon.blender.capture.reading import capture_request
from motion_fusion_addon.core.capture.calibration.camera_files import read_calibration
from motion_fusion_addon.core.capture.footage import open_footage

buttons = bpy.ops.motion_fusion


@pytest.fixture
def panel(scene, interface, studio):
    """The panel's settings, filled in for the suit take."""
    settings = scene.motion_fusion_capture
    settings.take_a = settings.calibration_a = str(studio / "a.mp4")
    settings.take_b = settings.calibration_b = str(studio / "b.mp4")
    settings.cameras, settings.tracker = str(studio / "cameras.toml"), "suit"
    return settings


def test_points_clicked_in_the_clip_editor_calibrate_the_cameras(panel, scene, studio, tmp_path):
    cameras = read_calibration(studio / "cameras.toml").cameras
    places = np.array(list(product((0, 1.2, 2), (-0.7, 0.7), (0.1, 1.5))))
    for index, camera in enumerate(cameras):
        buttons.open_footage(stage="calibration", camera=index)
        tracks = bpy.data.movieclips[f"{camera.name}.mp4"].tracking.tracks
        for place, (x, y) in zip(places, (camera.project(places) + 0.5) / camera.size, strict=True):
            tracks.new(name=", ".join(map(str, place)), frame=1).markers[0].co = x, 1 - y
    panel.method = "POINTS"
    assert buttons.calibrate(filepath=str(tmp_path / "own")) == {"FINISHED"}
    assert (panel.cameras, "px" in panel.calibration_note) == (str(tmp_path / "own.toml"), True)
    for letter, camera in zip("AB", cameras, strict=True):
        assert scene.objects[f"Capture Camera {letter}"].location[:] == pytest.approx(camera.centre, abs=0.08)


def test_a_shown_camera_sees_what_the_real_one_saw(panel, scene, studio):
    scene.unit_settings.scale_length = 0.01
    buttons.show_cameras()
    buttons.show_cameras()
    assert len(bpy.data.cameras) == 2
    camera, point = read_calibration(studio / "cameras.toml").cameras[1], np.array([1.2, 0.2, 1.0])
    scene.render.resolution_x, scene.render.resolution_y = camera.size
    x, y, _ = world_to_camera_view(scene, scene.objects["Capture Camera B"], Vector(point * 100))
    assert np.multiply((x, 1 - y), camera.size) - 0.5 == pytest.approx(camera.project(point), abs=0.2)


def test_a_drawn_box_is_read_in_pixels(panel, scene):
    panel.tracker = "markerless"
    buttons.open_footage(camera=1)
    marks.set_box(bpy.data.movieclips["b.mp4"], np.array([0.25, 0.9]), np.array([0.5, 0.2]))
    assert capture_request(scene, "").boxes == ({}, {0: pytest.approx((160, 36, 160, 252), abs=0.01)})


def test_boxes_on_later_frames_and_round_a_second_performer_are_kept_until_cleared(panel, scene):
    panel.tracker = "markerless"
    buttons.open_footage(camera=0)
    clip, corner = bpy.data.movieclips["a.mp4"], np.array([0.0, 1.0])
    for frame, performer, x in ((20, 0, 0.9), (0, 0, 0.25), (20, 0, 0.5), (5, 1, 0.75)):
        marks.set_box(clip, corner, np.array([x, 0.0]), frame=frame, performer=performer)
    widths = [
        {frame: round(box[2]) for frame, box in own.items()} for own in capture_request(scene, "").boxes
    ]
    assert widths == [{0: 160, 20: 320}, {}, {5: 480}, {}]
    marks.clear_boxes(clip)
    assert capture_request(scene, "").boxes == ({}, {})


def test_one_to_eight_cameras_are_read_from_the_panel(panel, scene, studio):
    panel.cameras, panel.take_b, panel.height = "", "", 1.6
    request = capture_request(scene, "")
    assert (request.sources.count, request.cameras, request.heights) == (1, None, (1.6,))
    assert buttons.capture.poll()
    while buttons.add_capture_camera.poll():
        buttons.add_capture_camera()
    assert len(panel.more_takes) == 6
    buttons.remove_capture_camera()
    panel.has_offset, panel.more_takes[4].path, panel.more_takes[4].offset = True, str(studio / "b.mp4"), 3
    sources = capture_request(scene, "").sources
    assert ([path.name for path in sources.paths], sources.offsets) == (["a.mp4", "b.mp4"], (3,))


def test_a_box_on_an_upright_phones_video(scene, studio, tmp_path):
    flag_quarter_turn(write_video(tmp_path / "a.mp4", read_video(studio / "a.mp4")[:2]))
    footage = open_footage(tmp_path / "a.mp4")
    marks.set_box(marks.open_clip(footage), np.array([0.0, 1.0]), np.array([0.5, 0.5]))
    assert marks.read_boxes(footage)[0] == pytest.approx((0, 0, 180, 320), abs=0.01)


def test_capture_adds_an_action_and_a_clip_and_marks_its_guesses(panel, scene, studio, tmp_path):
    pictures = read_video(studio / "a.mp4")
    pictures[30:34] = [np.zeros_like(pictures[0])] * 4
    panel.take_a = str(write_video(tmp_path / "a.mp4", pictures))
    panel.has_offset, panel.offset = True, 7.4
    buttons.own_suit_colours()
    assert buttons.capture() == {"FINISHED"}
    assert "offset 7.40 frames" in panel.take_note
    assert list(scene.motion_fusion_library.clips.keys()) == ["Capture"]
    markers = scene.objects["Capture"].animation_data.action.pose_markers
    assert any(marker.name.startswith("Guessed") and 21 <= marker.frame <= 24 for marker in markers)


def test_a_cancelled_or_refused_capture_changes_nothing(panel, scene):
    before = state_of_file()
    job = capture_job(capture_request(scene, ""), scene)
    while next(job).done < 0.1:
        pass
    job.close()
    panel.take_b = panel.take_a
    with pytest.raises(RuntimeError, match="the same footage"):
        buttons.capture()
    assert state_of_file() == before
