"""The files that are read along with one that the user names. No output may replace any of them."""

import glob
from collections.abc import Iterator
from pathlib import Path

CLIP_SUFFIXES = (".bvh", ".amc", ".fbx", ".glb", ".gltf", ".blend")
SIDECARS = {".gltf": "*.[bB][iI][nN]", ".amc": "*.[aA][sS][fF]"}
PICTURE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp"})


def sidecars(path: Path) -> list[Path]:
    """A model's materials, buffers or skeleton."""
    suffix = path.suffix.lower()
    if suffix == ".obj":
        return [path.with_suffix(".mtl")]
    return sorted(path.parent.glob(SIDECARS[suffix])) if suffix in SIDECARS else []


def clip_files(folder: Path) -> Iterator[Path]:
    """The clip files in a folder and in those under it, without the hidden ones that macOS adds."""
    files = (file for file in folder.rglob("*") if file.suffix.lower() in CLIP_SUFFIXES)
    return (file for file in files if not file.name.startswith(".") and file.is_file())


def footage_files(source: Path) -> list[Path]:
    """A video; or the pictures of a folder or a glob; or, without any, its OpenPose files."""
    if source.is_file():
        return [source]
    pattern = f"{glob.escape(str(source))}/*" if source.is_dir() else str(source)
    found = [Path(name) for name in glob.glob(pattern)]  # noqa: PTH207 (the pattern may be absolute)
    pictures = [path for path in found if path.suffix.lower() in PICTURE_SUFFIXES]
    return pictures or [path for path in found if path.suffix.lower() == ".json"]
