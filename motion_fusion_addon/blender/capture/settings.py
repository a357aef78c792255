"""What the Capture panel stores with the scene, at `scene.motion_fusion_capture`."""

import bpy
from bpy.props import CollectionProperty, FloatProperty, FloatVectorProperty, PointerProperty, StringProperty

from ..settings.fields import choice, file_path, switch

_FOOTAGE = "A video, a folder of pictures, or a pattern such as left*.jpg"


class PatchColour(bpy.types.PropertyGroup):
    """One patch of the user's own suit. Its name is the patch's."""

    colour: FloatVectorProperty(
        name="Colour",
        description="Pick it with the eyedropper from a frame in the clip editor",
        subtype="COLOR_GAMMA",
        min=0.0,
        max=1.0,
        options=set(),
    )


class FurtherTake(bpy.types.PropertyGroup):
    """The footage of a camera after the second."""

    path: file_path("Camera", _FOOTAGE)
    offset: FloatProperty(name="Offset", description="Frames of A by which it started later", options=set())


class CaptureSettings(bpy.types.PropertyGroup):
    """The footage and the options of a calibration and of a take, and how the last of each went."""

    side_by_side: switch("Side by Side", "One video holds both cameras' pictures, A on the left")
    cameras: file_path(
        "Cameras",
        "Optional: a calibration from Calibrate, Save Cameras, Pose2Sim, Anipose, Caliscope or OpenCV",
    )

    method: choice(
        "From",
        "What the cameras are calibrated from",
        ("BOARD", "Board", "Footage of a printed board that both cameras see", 0),
        ("POINTS", "Known Points", "Points of known place, marked in the clip editor", 1),
    )
    board: StringProperty(
        name="Board",
        description="charuco:5x7:0.038 (squares, and their side in metres) or chess:9x6:0.025 (corners)",
        default="charuco:5x7:0.038",
    )
    calibration_a: file_path("Camera A", _FOOTAGE)
    calibration_b: file_path("Camera B", _FOOTAGE)
    lenses: file_path("Lenses", "Optional: an earlier calibration of the same two lenses")
    calibration_note: StringProperty()

    take_a: file_path("Camera A", _FOOTAGE)
    take_b: file_path("Camera B", _FOOTAGE)
    more_takes: CollectionProperty(type=FurtherTake)
    height: FloatProperty(
        name="Height",
        description="The performer's, in metres. It gives the scale without a calibration, and checks one",
        min=0.0,
        max=2.5,
        options=set(),
    )
    names: StringProperty(
        name="Names",
        description="Which of the calibration's cameras filmed A, B and so on, with commas between them",
    )
    overlay: file_path("Overlay", "Optional: an .mp4 to write, with the tracking drawn over the footage")
    found_cameras: StringProperty()  # the last capture's calibration, as its file would hold it
    tracker: choice(
        "Tracker",
        "How the performer is followed",
        ("markerless", "Markerless", "Ordinary clothes, or folders of OpenPose files", 0),
        ("suit", "Suit", "A black suit with 16 coloured bands", 1),
    )
    patches: CollectionProperty(type=PatchColour)
    has_offset: switch("Set Offset", "Give the time between the videos, instead of having it found")
    offset: FloatProperty(name="Offset", description="Frames of A by which B started later", options=set())
    fps: FloatProperty(
        name="Picture Rate",
        description="Frames a second of pictures or OpenPose files",
        default=30,
        min=1,
        max=1000,
        options=set(),
    )
    rescale: switch("Rescale", "Scale the calibration to footage that was resized, not cropped")
    take_note: StringProperty()


CLASSES = (PatchColour, FurtherTake, CaptureSettings)


def register() -> None:
    """Add the settings to every scene."""
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.motion_fusion_capture = PointerProperty(type=CaptureSettings)


def unregister() -> None:
    """Take them away."""
    del bpy.types.Scene.motion_fusion_capture
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
