"""Showing a calibration's cameras and a captured take in the scene."""

import bpy
import numpy as np
from mathutils import Matrix

from ...core.capture.calibration.camera_files import Calibration
from ...core.capture.camera import Camera, Cameras
from ...core.capture.requests import LETTERS
from ...core.capture.result import Capture, Performer
from ...core.clips.analysis.contacts import find_contacts
from ...core.clips.planting import retargeted
from ...core.math.curves import runs
from ...core.model.clip import Clip
from ...core.model.modes import Mode
from ...core.skeleton.mannequin import mannequin_body
from ..clips import store_motion
from ..mannequin import add_mannequin
from ..rigs import fused_action, prepare_keys, read_rig, write_keys
from ..scene.changes import new_data_removed_on_failure, object_mode
from ..scene.scenes import in_context
from ..scene.texts import free_name
from ..scene.units import frame_rate, metres_per_unit

CAMERA_MARK = "motion_fusion_capture_camera"
GUESS_MARKER, DRAFT_MARKER = "Guessed", "Draft: one camera"
_FROM_OPENCV = np.diag([1.0, -1.0, -1.0])  # a Blender camera looks down its -Z, with Y up
_LOOKING_AHEAD = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # from OpenCV's axes, to face +Y with Z up
_TRIPOD = np.array([0.0, 0.0, 1.2])  # metres


def show_calibration(scene: bpy.types.Scene, calibration: Calibration) -> None:
    """Show its cameras. Until a take has shown where the floor is, the first stands level on a tripod."""
    cameras = calibration.cameras
    if not calibration.may_be_level:
        turn, centre = _LOOKING_AHEAD @ cameras[0].rotation, cameras[0].centre
        cameras = tuple(camera.in_world(turn, _TRIPOD - turn @ centre) for camera in cameras)
    _show_cameras(scene, cameras)


def add_take(
    scene: bpy.types.Scene, take: Capture, name: str
) -> tuple[tuple[bpy.types.Object, ...], list[str]]:
    """Add the cameras, and a mannequin and a clip for each performer; return armatures and clip names."""
    earliest, armatures, last = min(each.first_frame for each in take.performers), [], scene.frame_end
    with new_data_removed_on_failure(), object_mode(), in_context(scene):
        for performer in take.performers:
            start = scene.frame_start + round(
                (performer.first_frame - earliest) * frame_rate(scene) / take.fps
            )
            own = free_name(name, {*scene.motion_fusion_library.clips.keys(), *bpy.data.objects.keys()})
            armature, frames = _add_performer(scene, performer, own, start, take.is_draft)
            armatures.append(armature)
            last = max(last, start + frames - 1)
        pairs = zip(take.performers, armatures, strict=True)
        clips = [store_motion(scene, performer.motion, armature.name).name for performer, armature in pairs]
    _show_cameras(scene, take.cameras)
    scene.frame_end = last
    return tuple(armatures), clips


def _add_performer(
    scene: bpy.types.Scene, performer: Performer, name: str, start: int, is_draft: bool
) -> tuple[bpy.types.Object, int]:
    """A mannequin that plays a performer's motion from a frame on, and how many frames that takes."""
    captured = performer.motion
    height = captured.body.leg_length / mannequin_body(1.0).leg_length  # so that footprints stay put
    armature = add_mannequin(name, height / metres_per_unit(scene), collection=scene.collection)
    rig = read_rig(armature)
    motion = retargeted(Clip(name, Mode.IDLE, captured, find_contacts(captured)), rig.body, frame_rate(scene))
    write_keys([prepare_keys(rig, motion, start)])
    if action := fused_action(armature):
        action.name = name
        rate = frame_rate(scene) / captured.fps
        for begin, end in runs(performer.guessed):
            first, last = (start + round(frame * rate) for frame in (begin, end - 1))
            action.pose_markers.new(f"{GUESS_MARKER} {first}-{last}").frame = first
        if is_draft:
            action.pose_markers.new(DRAFT_MARKER).frame = start
    return armature, len(motion)


def _show_cameras(scene: bpy.types.Scene, cameras: Cameras) -> None:
    """Place the scene's capture cameras, which are made the first time."""
    for letter, camera in zip(LETTERS, cameras, strict=False):
        obj = next((o for o in scene.objects if o.get(CAMERA_MARK) == letter and o.type == "CAMERA"), None)
        if obj is None:
            obj = bpy.data.objects.new(
                f"Capture Camera {letter}", bpy.data.cameras.new(f"Capture Camera {letter}")
            )
            obj[CAMERA_MARK], obj.show_name = letter, True
            scene.collection.objects.link(obj)
        unit = metres_per_unit(scene)
        obj.matrix_world = (
            Matrix.Translation(camera.centre / unit) @ Matrix(camera.rotation.T @ _FROM_OPENCV).to_4x4()
        )
        obj.data.display_size = 0.3 / unit
        _set_lens(obj.data, camera)


def _set_lens(lens: bpy.types.Camera, camera: Camera) -> None:
    principal = camera.matrix[:2, 2] + 0.5
    size = np.array(camera.size or 2 * principal)
    lens.lens = camera.focal / size.max() * lens.sensor_width
    lens.shift_x, lens.shift_y = (size / 2 - principal) * (1, -1) / size.max()
