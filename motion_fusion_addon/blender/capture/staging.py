"""Showing a calibration's cameras and a captured take in the scene."""

import bpy
import numpy as np
from mathutils import Matrix

from ...core.capture.calibration.camera_files import Calibration
from ...core.capture.camera import Camera, Cameras
from ...core.capture.result import Capture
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
GUESS_MARKER = "Guessed"
_FROM_OPENCV = np.diag([1.0, -1.0, -1.0])  # a Blender camera looks down its -Z, with Y up
_LOOKING_AHEAD = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # from OpenCV's axes, to face +Y with Z up
_TRIPOD = np.array([0.0, 0.0, 1.2])  # metres


def show_calibration(scene: bpy.types.Scene, calibration: Calibration) -> None:
    """Show two cameras. Until a take has shown where the floor is, the first stands level on a tripod."""
    first, second = calibration.cameras
    if not calibration.may_be_level:
        turn = _LOOKING_AHEAD @ first.rotation
        first, second = (camera.in_world(turn, _TRIPOD - turn @ first.centre) for camera in (first, second))
    _show_cameras(scene, (first, second))


def add_take(scene: bpy.types.Scene, take: Capture, name: str) -> tuple[bpy.types.Object, str]:
    """Add the cameras, a mannequin that plays a take, and a clip; return the armature and clip's name."""
    name = free_name(name, {*scene.motion_fusion_library.clips.keys(), *bpy.data.objects.keys()})
    height = take.motion.body.leg_length / mannequin_body(1.0).leg_length  # so that footprints stay put
    with new_data_removed_on_failure(), object_mode(), in_context(scene):
        armature = add_mannequin(name, height / metres_per_unit(scene), collection=scene.collection)
        rig = read_rig(armature)
        motion = retargeted(
            Clip(name, Mode.IDLE, take.motion, find_contacts(take.motion)), rig.body, frame_rate(scene)
        )
        write_keys([prepare_keys(rig, motion, scene.frame_start)])
        if action := fused_action(armature):
            action.name = name
            _mark_guesses(action, take, scene)
        clip = store_motion(scene, take.motion, name)
    _show_cameras(scene, take.cameras)
    scene.frame_end = max(scene.frame_end, scene.frame_start + len(motion) - 1)
    return armature, clip.name


def _mark_guesses(action: bpy.types.Action, take: Capture, scene: bpy.types.Scene) -> None:
    rate = frame_rate(scene) / take.motion.fps
    for start, end in runs(take.guessed):
        first, last = (scene.frame_start + round(frame * rate) for frame in (start, end - 1))
        action.pose_markers.new(f"{GUESS_MARKER} {first}-{last}").frame = first


def _show_cameras(scene: bpy.types.Scene, cameras: Cameras) -> None:
    """Place the scene's two capture cameras, which are made the first time."""
    for letter, camera in zip("AB", cameras, strict=True):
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
