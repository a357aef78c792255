"""Finding the file of BlazePose's landmark model. Nothing is ever downloaded."""

import zipfile
from pathlib import Path

from ..errors import MotionFusionError

FILE_NAME = "pose_landmark_full.tflite"
BUNDLED = Path(__file__).parents[2] / "models" / FILE_NAME
_IN_WHEEL = f"mediapipe/modules/pose_landmark/{FILE_NAME}"
_MAX_BYTES = 64 * 2**20
HOW_TO_GET = (
    "Run 'pip download --no-deps --only-binary=:all: --python-version=3.11 mediapipe==0.10.21' and give "
    "the wheel as --model, or as Pose Model in the add-on's preferences."
)


def read_model(path: Path | None) -> bytes:
    """The model from a .tflite file, from its makers' wheel, or by default from the add-on's zip."""
    if path is None and not BUNDLED.is_file():
        raise MotionFusionError(f"The markerless tracker needs the pose model {FILE_NAME}.\n{HOW_TO_GET}")
    path = path or BUNDLED
    try:
        if path.suffix.lower() == ".whl":
            with zipfile.ZipFile(path) as wheel, wheel.open(_IN_WHEEL) as member:
                weights = member.read(_MAX_BYTES)
        else:
            with path.open("rb") as file:
                weights = file.read(_MAX_BYTES)
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise MotionFusionError(f"Can't read the pose model from {path}.\n{HOW_TO_GET}") from error
    if weights[4:8] != b"TFL3":
        raise MotionFusionError(f"{path.name} is not the pose model {FILE_NAME}.\n{HOW_TO_GET}")
    return weights
