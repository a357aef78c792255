"""A take as text, so that a .blend can hold it: compressed NumPy arrays in Base64."""

import base64
import io
import zipfile
import zlib
from dataclasses import fields

import numpy as np

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...skeleton.body import Body
from ...skeleton.fingers import Fingers
from ...skeleton.motion import Motion

FORMAT = 1
TURN_STEPS = 32767
"""Quaternions are kept as 16-bit integers, which is within 0.004 degrees."""
BEND_STEPS = 4096
"""To the radian, for the 16-bit bends of fingers. A take without them has no such arrays."""
MEASURES = tuple(field.name for field in fields(Body) if field.name != "hands")
"""What is stored of the performer's body. Its hands touch nothing."""


def pack(motion: Motion) -> str:
    """The text that `unpack` reads."""
    arrays = {f"body_{name}": getattr(motion.body, name) for name in MEASURES}
    arrays |= {"format": FORMAT, "fps": motion.fps, "root": motion.root}
    arrays["rotations"] = np.round(motion.rotations * TURN_STEPS).astype(np.int16)
    if motion.grip is not None:
        arrays["grip"] = motion.grip
    if motion.fingers:
        arrays["finger_bends"] = np.round(motion.fingers.bends * BEND_STEPS).astype(np.int16)
        arrays["finger_weight"] = motion.fingers.weight
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return base64.b64encode(buffer.getvalue()).decode("ascii")


def unpack(text: str, name: str) -> Motion:
    """The take that `pack` stored. `name` is for messages."""
    try:
        with np.load(io.BytesIO(base64.b64decode(text)), allow_pickle=False) as stored:
            if stored["format"] > FORMAT:
                raise MotionFusionError(
                    f"Clip {name!r} was saved by a newer Motion Fusion. Update the add-on."
                )
            measures = {key: stored[f"body_{key}"] for key in MEASURES}
            body = Body(**{key: value if value.ndim else value.item() for key, value in measures.items()})
            rotations = rot.unit(stored["rotations"].astype(float))
            fingers = None
            if "finger_bends" in stored:
                fingers = Fingers(stored["finger_bends"] / BEND_STEPS, stored["finger_weight"])
            return Motion(body, float(stored["fps"]), stored["root"], rotations, stored.get("grip"), fingers)
    except (ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise MotionFusionError(
            f"Clip {name!r} is damaged in this file. Remove it and import it again."
        ) from error
