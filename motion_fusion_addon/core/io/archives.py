"""A zip as it was downloaded, unpacked into a scratch folder that nothing in it can leave."""

import errno
import lzma
import os
import zipfile
import zlib
from pathlib import Path

from ..errors import MotionFusionError
from ..progress import Job, Progress

MAX_UNPACKED_BYTES, MAX_MEMBERS = 2_000_000_000, 20_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)


def unzip(path: Path, folder: Path) -> Job[list[str]]:
    """Unpack a zip, and give a line for each file that could not be. One that is too large is refused first.

    `zipfile` drops drives and ".." from names, makes no links, and writes no more than the stated sizes.
    Each file is written beside `folder`, and moved into it once its checksum is right.
    """
    try:
        archive = zipfile.ZipFile(path)
    except (*_DAMAGE, NotImplementedError):
        raise MotionFusionError(f"{path.name} is truncated, or is no zip. Download it again.") from None
    problems, unfinished = [], folder.with_name(f"{folder.name}.part")
    with archive:
        members = archive.infolist()
        if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise MotionFusionError(
                f"{path.name} unpacks to over {MAX_UNPACKED_BYTES / 1e9:g} GB or {MAX_MEMBERS:,} files. "
                "Unpack it yourself, and import the folder of one performer."
            )
        for count, member in enumerate(members):
            yield Progress(f"unpacking {path.name}", count / len(members))
            member.filename = member.filename.replace("\\", "/")  # as some Windows programs write them
            try:
                if not member.is_dir():
                    whole = Path(archive.extract(member, unfinished))
                    os.renames(whole, folder / whole.relative_to(unfinished))
            except RuntimeError:
                cause = "needs a password, or is compressed in an unusual way. Unpack the zip yourself"
                problems.append(f"{member.filename} in {path.name} {cause}.")
            except (*_DAMAGE, OSError) as error:
                if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                    raise
                problems.append(
                    f"{member.filename} in {path.name} is damaged, or has a name that no file can have."
                )
    return problems
