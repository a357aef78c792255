"""Build the extension zips in dist/, one for each platform, with all that they need inside.

Needs only Python with pip. Downloads are kept in .cache/. This file shadows `python -m build`:
make the Python wheel with `uv build` or `pip wheel .`.
"""

import argparse
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pose_model
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.io.files import atomic
from motion_fusion_addon.core.io.toml import table_text

ROOT = Path(__file__).parent
PACKAGE = ROOT / "motion_fusion_addon"
MANIFEST = PACKAGE / "blender_manifest.toml"
CACHE = ROOT / ".cache"
PYTHONS = ("3.11", "3.13")
PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "macos-arm64": ("macosx_13_0_arm64",),
    "macos-x64": ("macosx_13_0_x86_64",),
}
"""Blender's name for each platform, and pip's. OpenCV needs macOS 13; a later tag gets SciPy for 14."""
IN_BLENDER = ("bpy", "numpy", "charset-normalizer")
MAY_LACK = {"macos-x64": "mujoco-core"}
"""A package that has no wheel for a platform. Everything but carrying works without this one."""


def requirements() -> list[str]:
    """The project's dependencies that Blender does not bring, without the markers that test this machine."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [line.partition(";")[0] for line in project["dependencies"] if not line.startswith(IN_BLENDER)]


def wheels_for(platform: str) -> list[Path]:
    """Download a platform's wheels, for the Python of each supported Blender."""
    wanted = [line for line in requirements() if not line.startswith(MAY_LACK.get(platform, "\0"))]
    folder = CACHE / "wheels" / PLATFORMS[platform][0] / "+".join(wanted)
    tags = [f"--platform={tag}" for tag in PLATFORMS[platform]]
    for python in PYTHONS:
        options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--python-version={python}", *tags]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, "-d", folder, *wanted], check=True)
    return sorted(folder.glob("*.whl"))


def build(platform: str, output: Path) -> Path:
    """Write one platform's zip."""
    wheels = {f"wheels/{wheel.name}": wheel for wheel in wheels_for(platform)}
    models = pose_model.fetch(CACHE / "models").parent
    files = {"LICENSE": ROOT / "LICENSE"} | {f"models/{path.name}": path for path in models.iterdir()}
    for path in PACKAGE.rglob("*"):
        if path.is_file() and path != MANIFEST and "__pycache__" not in path.parts:
            files[path.relative_to(PACKAGE).as_posix()] = path

    text = MANIFEST.read_text(encoding="utf-8")
    added = table_text({"platforms": [platform], "wheels": [f"./{name}" for name in wheels]}) + "\n"
    manifest = tomllib.loads(text)
    target = output / f"{manifest['id']}-{manifest['version']}-{platform.replace('-', '_')}.zip"
    with atomic(target) as scratch, zipfile.ZipFile(scratch, "w", strict_timestamps=False) as archive:
        archive.writestr(MANIFEST.name, text.replace("\n[permissions]", f"{added}\n[permissions]"))
        for name, path in sorted((files | wheels).items()):
            archive.write(path, name, zipfile.ZIP_STORED if name in wheels else zipfile.ZIP_DEFLATED)
    return target


def main() -> None:
    """Build the platforms asked for, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, action="append", help="default: all")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR")
    args = parser.parse_args()
    for platform in args.platform or PLATFORMS:
        try:
            target = build(platform, args.output)
        except subprocess.CalledProcessError:
            sys.exit(f"pip could not download the wheels for {platform}: its message is above.")
        except MotionFusionError as error:
            sys.exit(str(error))
        print(f"{target} ({target.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
