"""Recognising HDR video, which OpenCV decodes as if it were ordinary video."""

import os
import re
import struct
from pathlib import Path

_TRANSFERS = {16: "PQ", 18: "HLG"}  # by their numbers in ITU-T H.273
_COLOUR_BOX = re.compile(rb"colrncl[xc]..(..)", re.DOTALL)  # its primaries, then its transfer function
_MOST_BYTES = 32 * 2**20  # of a movie's header that are searched


def hdr_transfer(path: Path) -> str | None:
    """The HDR transfer function that an MP4 or QuickTime file declares, if any."""
    with path.open("rb") as file:
        while len(header := file.read(16)) == 16:
            size, kind, long_size = struct.unpack(">I4sQ", header)
            size = long_size if size == 1 else size
            if kind == b"moov":
                found = _COLOUR_BOX.search(file.read(min(size, _MOST_BYTES)))
                return _TRANSFERS.get(int.from_bytes(found[1])) if found else None
            if not 8 <= size <= path.stat().st_size:
                break
            file.seek(size - len(header), os.SEEK_CUR)
    return None
