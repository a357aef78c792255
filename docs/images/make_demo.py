"""Remake demo.gif, the README's picture, beside this file. It needs Pillow.

python docs/images/make_demo.py
"""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from motion_fusion_addon.api.demo import write_demo
from motion_fusion_addon.blender.render.studio import studio_of
from motion_fusion_addon.blender.render.video import render_stills
from motion_fusion_addon.blender.scene.blendfile import open_file
from motion_fusion_addon.core.progress import drain

SIZE, STEP = (576, 324), 3
MAX_BYTES = 2_000_000


def save_gif(stills: list[Path], seconds_each: float, output: Path) -> None:
    """One palette and no dithering, so that only what moves is stored again."""
    pictures = [Image.open(still).convert("RGB") for still in stills]
    sample = Image.fromarray(np.concatenate(pictures[:: len(pictures) // 8]))
    palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    ticks = np.round(100 * seconds_each * np.arange(len(pictures) + 1))  # A GIF counts in hundredths.
    first.save(output, save_all=True, append_images=rest, duration=(10 * np.diff(ticks)).tolist(), loop=0)


def main() -> int:
    output = Path(__file__).with_name("demo.gif")
    with tempfile.TemporaryDirectory() as folder:
        problems = write_demo(Path(folder), video=False).problems
        scene = open_file(Path(folder) / "demo.blend")
        frames = range(scene.frame_start, scene.frame_end + 1, STEP)
        with studio_of(scene, SIZE, "workbench") as studio:
            save_gif(drain(render_stills(studio, frames, Path(folder))), STEP / scene.render.fps, output)
    print(*problems, f"{output}: {output.stat().st_size:,} bytes", sep="\n", flush=True)
    return int(bool(problems) or output.stat().st_size > MAX_BYTES)


if __name__ == "__main__":
    os._exit(main())  # bpy 4.5 can hang in a normal exit.
