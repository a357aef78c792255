"""Tells our own earlier outputs from other people's files, by their contents.

An output whose name we derive, as against one that the user typed, may land on a file of theirs.
"""

import json
import mmap
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import MotionFusionError
from .files import readable
from .truncation import PNG_END, tail

_TEXT = b"tEXtSoftware\0Motion Fusion"
PNG_MARK = struct.pack(">I", len(_TEXT) - 4) + _TEXT + struct.pack(">I", zlib.crc32(_TEXT)) + PNG_END
MP4_MARK = struct.pack(">I", 21) + b"freeMotion Fusion"
"""The ends of our previews: a text chunk, and a box that players skip."""
USD_MARK = b"\nMotion Fusion\n"
"""The end of our .usd files. A reader goes by their table of contents, and so never gets there."""
BLEND_STARTS = (b"BLENDER", b"\x28\xb5\x2f\xfd", b"\x1f\x8b")
"""Plain, and compressed with Zstandard or gzip."""
_OUR_BVH = re.compile(
    rb"HIERARCHY\nROOT \S+\n\{\n\tOFFSET( -?\d+\.\d{6}){3}\n"
    rb"\tCHANNELS 6 Xposition Yposition Zposition Yrotation Xrotation Zrotation\n"
)
MAX_NAME_BYTES = 512


def not_ours(path: Path, advice: str) -> MotionFusionError:
    """The refusal to replace a file."""
    return MotionFusionError(f"{path} would be overwritten, and Motion Fusion did not write it: {advice}.")


def mark_preview(path: Path) -> None:
    """Mark a whole .png or .mp4 as ours."""
    is_picture = path.suffix.lower() == ".png"
    with path.open("r+b") as stream:
        stream.seek(-len(PNG_END) if is_picture else 0, 2)
        stream.write(PNG_MARK if is_picture else MP4_MARK)


def mark_usd(path: Path) -> None:
    """Mark a whole, binary .usd as ours."""
    with path.open("ab") as stream:
        stream.write(USD_MARK)


def is_own_preview(path: Path) -> bool:
    """Whether a file is a sheet or a video of ours, and has not been saved by another program since."""
    with path.open("rb") as stream:
        return tail(stream, len(PNG_MARK)).endswith((PNG_MARK, MP4_MARK))


def is_other_video(path: Path) -> bool:
    """Whether a file holds anything but a preview of ours."""
    return holds_anything(path) and not is_own_preview(path)


def holds_anything(path: Path) -> bool:
    """Whether there is a file that is not empty."""
    return path.is_file() and path.stat().st_size > 0


def is_blend(path: Path) -> bool:
    """Whether a file starts as a .blend does."""
    with _contents(path) as data:
        return data[:7].startswith(BLEND_STARTS)


def is_saved_scene(path: Path) -> bool:
    """Whether a .blend holds our settings, and was written as a library.

    Once Blender's own Save has written it, it starts with a REND block instead.
    """
    with _contents(path) as data:
        is_library = re.match(rb"BLENDER[-\w]{5,10}GLOB", data[:32])
        return bool(is_library) and data.find(b"motion_fusion\0") >= 0


def is_own_report(path: Path) -> bool:
    """Whether a file has the keys that all our reports and summaries have."""
    try:
        report = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(report, dict) and report.keys() >= {"format", "problems", "timings"}


def is_other_model(path: Path) -> bool:
    """Whether a file holds anything but an FBX, a glb, a USD or a BVH that Export wrote.

    Ours come from Blender's exporters, with a take named after the file; a BVH, with our order of axes.
    """
    with _contents(path) as data:
        start = data[:1024]
        if start.startswith(b"PXR-USDC"):
            return data[-len(USD_MARK) :] != USD_MARK
        if start.startswith(b"glTF"):
            takes = _glb_takes(data)
        elif start.startswith((b"Kaydara FBX", b"; FBX")):
            takes = _fbx_takes(data)
        else:
            return bool(start) and not _OUR_BVH.match(start)
    return not {_letters(path.stem), "armature"} & set(map(_letters, takes))


def _glb_takes(data: bytes | mmap.mmap) -> list[str]:
    try:
        document = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
        is_blenders = "Blender" in document["asset"]["generator"]
        return [str(document["animations"][0]["name"])] if is_blenders else []
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def _fbx_takes(data: bytes | mmap.mmap) -> list[str]:
    end = data.find(b"\0\x01AnimStack")
    if end < 0 or data.find(b"Blender (stable FBX IO)") < 0:
        return []
    return [data[max(0, end - MAX_NAME_BYTES) : end].rpartition(b"\0")[2].decode(errors="replace")]


def _letters(name: str) -> str:
    """What a name keeps through Blender's numbering, and through being made a file's name."""
    return re.sub(r"(\.\d{3,})+$|[\W_]", "", name).casefold()


@contextmanager
def _contents(path: Path) -> Iterator[bytes | mmap.mmap]:
    """Nothing, where there is no file."""
    if not holds_anything(path):
        yield b""
        return
    with (
        readable(path, "output").open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        yield data
