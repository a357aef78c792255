"""A pack's file, which a .blend holds too: NumPy's .npz, with a format number and no pickle."""

import io
import zipfile
import zlib
from dataclasses import replace

import numpy as np

from ...errors import MotionFusionError
from ...model.pack import Pack, PoseTable
from ...skeleton.joints import UPPER
from .database import BLOCK

PACK_FORMAT = 1
PACK_SUFFIX = ".npz"
MAX_PACK_BYTES = 100_000_000
"""Of the file, and of its arrays. The longest pack has under half as many."""
STEPS = {
    "travel": 1024,
    "upper": 32767,
    "pelvis": 8192,
    "ankles": 8192,
    "feet": 8192,
    "knees": 8192,
    "contacts": 1,
}
"""Every column is kept as 16-bit integers, with so many to its unit."""
SHAPES = {
    "travel": (3,),
    "pelvis": (3,),
    "upper": (UPPER, 4),
    "ankles": (2, 3),
    "feet": (2, 3),
    "knees": (2,),
    "contacts": (2,),
}


def pack_bytes(pack: Pack) -> bytes:
    """The content of a pack's file. The same pack always gives the same arrays, whatever its name."""
    columns = {
        name: np.round(values * STEPS[name]).clip(-(2**15), 2**15 - 1).astype(np.int16)
        for name, values in vars(pack.poses).items()
    }
    buffer = io.BytesIO()
    index = {"recordings": np.array(pack.recordings), "lengths": pack.lengths, "looped": pack.looped}
    np.savez(buffer, pack_format=np.array(PACK_FORMAT), **index, **columns)
    return buffer.getvalue()


def pack_from(content: bytes, name: str, origin: str) -> Pack:
    """The pack in a file's content. `origin` is for messages."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_pack_size(sum(member.file_size for member in archive.infolist()), origin)
        with np.load(io.BytesIO(content), allow_pickle=False) as stored:
            if "pack_format" not in stored:
                raise MotionFusionError(f"{origin} is no pack. Make one with 'motion-fusion pack'.")
            if stored["pack_format"] > PACK_FORMAT:
                raise MotionFusionError(f"{origin} was made by a newer Motion Fusion. Update the add-on.")
            return _checked(name, {key: stored[key] for key in (*SHAPES, "recordings", "lengths", "looped")})
    except (
        ValueError,
        TypeError,
        KeyError,
        EOFError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ):
        raise MotionFusionError(f"{origin} is truncated or damaged. Make the pack again.") from None


def check_pack_size(size: int, origin: str) -> None:
    """Refuse more bytes than any pack has."""
    if size > MAX_PACK_BYTES:
        raise MotionFusionError(f"{origin} holds over {MAX_PACK_BYTES / 1e6:.0f} MB, so it is no pack.")


def _checked(name: str, arrays: dict[str, np.ndarray]) -> Pack:
    """Raises ValueError unless the arrays fit each other."""
    lengths = arrays["lengths"].astype(int, casting="same_kind")
    fit = all(arrays[key].shape == (lengths.sum(), *shape) for key, shape in SHAPES.items())
    fit &= all(arrays[key].dtype == np.int16 for key in SHAPES)
    fit &= arrays["recordings"].shape == arrays["looped"].shape == (len(lengths),) == lengths.shape
    if not fit or lengths.min() < 2 * BLOCK:
        raise ValueError("the arrays do not fit")
    columns = {key: arrays[key] / np.float32(STEPS[key]) for key in SHAPES}
    poses = replace(PoseTable(**columns), contacts=arrays["contacts"] > 0)
    return Pack(name, tuple(map(str, arrays["recordings"])), lengths, arrays["looped"].astype(bool), poses)
