"""Packs of whole recordings, from which standing, walking and running are matched."""

from dataclasses import dataclass

import bpy

from ..blender.clips.importing import read_pack
from ..blender.clips.packs import find_pack, store_pack
from ..blender.shots.inputs import output_path
from ..core.clips.packs.database import database_of
from ..core.clips.packs.repertoire import lacking, repertoire_of
from ..core.clips.packs.storage import PACK_SUFFIX
from ..core.io.files import AnyPath, as_path, atomic, writable
from ..core.model.pack import Pack
from ..core.progress import Watch, drain


@dataclass(frozen=True)
class PackResult:
    """A pack that was added or written.

    Attributes:
        summary: One line, such as "4.4 minutes of standing and travel from 48 recordings".
        lacks: What shots commonly ask for, and it does not hold.
        problems: A line for each file that was skipped.
    """

    name: str
    summary: str
    lacks: tuple[str, ...]
    problems: tuple[str, ...]


def add_pack(
    source: AnyPath, *, name: str | None = None, use: bool = True, scene: bpy.types.Scene | None = None
) -> PackResult:
    """Add a folder, a zip or a pack's file as a pack alone, where `add_clip` also adds each file as a clip.

    Args:
        use: Whether it is for the whole cast. Otherwise it is for those who name it as their `pack`.
    """
    entry, problems = drain(read_pack(as_path(source), name))
    stored = store_pack(scene or bpy.context.scene, entry, named=bool(name))
    stored.use = use
    return PackResult(stored.name, summary_of(entry.pack), lacks_of(entry.pack), problems)


def write_pack(source: AnyPath, output: AnyPath, *, watch: Watch = None) -> PackResult:
    """Analyse a folder or a zip once, into a .npz that loads quickly. The scene stays as it is."""
    output = output_path(writable(output, PACK_SUFFIX, inputs=[as_path(source)]))
    entry, problems = drain(read_pack(as_path(source), None), watch)
    with atomic(output) as scratch:
        scratch.write_bytes(entry.content)
    return PackResult(output.stem, summary_of(entry.pack), lacks_of(entry.pack), problems)


def remove_pack(name: str, *, scene: bpy.types.Scene | None = None) -> None:
    """Take a pack out of the library. Those who named it go back to the cast's packs."""
    scene = scene or bpy.context.scene
    library = scene.motion_fusion_library
    library.packs.remove(library.packs.find(find_pack(scene, name).name))
    library.active_pack = min(library.active_pack, len(library.packs) - 1)
    for member in scene.motion_fusion.cast:
        if member.pack == name:
            member.pack = ""


def summary_of(pack: Pack) -> str:
    """How much it holds."""
    length = f"{pack.seconds / 60:.1f} minutes" if pack.seconds >= 60 else f"{pack.seconds:.0f} s"
    count = len(set(pack.recordings))
    return f"{length} of standing and travel from {count} recording{'s' * (count != 1)}"


def lacks_of(pack: Pack) -> tuple[str, ...]:
    """What shots commonly ask for, and it does not hold."""
    return lacking(repertoire_of(database_of((pack,))).max(0))
