"""Keep packs in the scene, and give each character its own."""

import base64
import hashlib
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...core import caches
from ...core.clips.packs.storage import check_pack_size, pack_from
from ...core.errors import MotionFusionError
from ...core.io.files import readable
from ...core.model.pack import Pack
from ...core.wording import listed
from ..scene.texts import free_name
from .settings import PackSettings

LISTED_PACKS = 10

_packs = caches.shared("packs", size=8)
"""By digest and name."""


@dataclass(frozen=True)
class PackEntry:
    """A pack that is ready to be stored: its file's `content`, and the folder, zip or file that it is from.

    It is `overridden` if reading that again would not give it, without the user's choices.
    """

    pack: Pack
    content: bytes
    digest: str
    file: Path
    overridden: bool


def pack_entry(name: str, content: bytes, file: Path, *, overridden: bool = False) -> PackEntry:
    """Check a pack's content, and refuse it if it is damaged. Nothing is stored yet."""
    digest = hashlib.sha1(content, usedforsecurity=False).hexdigest()
    pack = _packs.recall((digest, name), lambda: pack_from(content, name, file.name))
    return PackEntry(pack, content, digest, file.resolve(), overridden)


def read_pack_file(path: Path, name: str | None) -> PackEntry:
    """A pack's file, checked."""
    path = readable(path, "pack")
    check_pack_size(path.stat().st_size, path.name)
    return pack_entry(name or path.stem, path.read_bytes(), path)


def store_pack(scene: bpy.types.Scene, entry: PackEntry, *, named: bool) -> PackSettings:
    """Add a pack and select it. It replaces one from the same file; if it is `named`, only of that name."""
    library, seconds = scene.motion_fusion_library, entry.pack.seconds
    same = (each for each in library.packs if each.file == str(entry.file))
    stored = next((each for each in same if not named or each.name == entry.pack.name), None)
    if stored is None:
        name = free_name(entry.pack.name, set(library.packs.keys()))
        stored = library.packs.add()
        stored.name = name
    stored.content, stored.digest = base64.b64encode(entry.content).decode("ascii"), entry.digest
    stored.file, stored.seconds, stored.overridden = str(entry.file), seconds, entry.overridden
    library.active_pack = library.packs.find(stored.name)
    return stored


def find_pack(scene: bpy.types.Scene, name: str) -> PackSettings:
    """The pack of a name."""
    packs = scene.motion_fusion_library.packs
    if name not in packs:
        held = listed(packs.keys(), LISTED_PACKS) or "none"
        raise MotionFusionError(f"There is no pack {name!r}; the library has {held}.")
    return packs[name]


def pack_of(stored: PackSettings) -> Pack:
    """A stored pack. It is the same object until it is replaced or renamed."""

    def read() -> Pack:
        return pack_from(
            base64.b64decode(stored.content), stored.name, f"The pack {stored.name!r} in this file"
        )

    return _packs.recall((stored.digest, stored.name), read)


def packs_for(scene: bpy.types.Scene, own: str | None) -> tuple[Pack, ...]:
    """The pack that a character names as its `own`, or else all that are in use."""
    packs = scene.motion_fusion_library.packs
    return tuple(map(pack_of, [find_pack(scene, own)] if own else [each for each in packs if each.use]))
