"""Whether a file is whole, judged by how its format ends.

Blender's and OpenCV's picture and video writers report no error when the disk fills up.
"""

import os
import re
import struct
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
FBX_END = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
BLEND_END_BYTES = 32
"""The longest header of a .blend's last block, ENDB."""


def is_whole(path: Path) -> bool:
    """Whether a file is there, and not cut short. Text has no end to check: its writer raises instead."""
    if not path.is_file():
        return False
    check = _CHECKS.get(path.suffix.lower())
    with path.open("rb") as stream:
        return check is None or check(stream)


def tail(stream: BinaryIO, count: int) -> bytes:
    """A file's last bytes."""
    stream.seek(max(0, _size(stream) - count))
    return stream.read()


def _size(stream: BinaryIO) -> int:
    return os.fstat(stream.fileno()).st_size


def _mp4_is_whole(stream: BinaryIO) -> bool:
    """Its boxes fill the file exactly, and one is the index, which is written last."""
    at, has_index = 0, False
    while at < _size(stream):
        stream.seek(at)
        size, kind, long_size = struct.unpack(">I4sQ", stream.read(16).ljust(16, b"\0"))
        if (size := long_size if size == 1 else size) < 8:
            return False
        at, has_index = at + size, has_index or kind == b"moov"
    return has_index and at == _size(stream)


def _bvh_is_whole(stream: BinaryIO) -> bool:
    """After the number of frames come a line for the frame time and one for each frame."""
    frames = next(filter(None, (re.match(rb"Frames:\s*(\d+)", line) for line in stream)), None)
    return frames is not None and sum(line.endswith(b"\n") for line in stream) > int(frames[1])


_CHECKS: dict[str, Callable[[BinaryIO], bool]] = {
    ".blend": lambda stream: b"ENDB" in tail(stream, BLEND_END_BYTES),
    ".bvh": _bvh_is_whole,
    ".fbx": lambda stream: tail(stream, len(FBX_END)) == FBX_END,
    ".glb": lambda stream: stream.read(12)[8:] == _size(stream).to_bytes(4, "little"),
    ".mp4": _mp4_is_whole,
    ".npz": zipfile.is_zipfile,
    ".png": lambda stream: tail(stream, len(PNG_END)) == PNG_END,
    ".zip": zipfile.is_zipfile,
}
