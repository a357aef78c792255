"""Turned, moved and resized copies of a shot, and a command that fuses and judges them.

python tests/judging.py ../shared/shots/yard.toml --turn 37 --move 100 -50 3 --scale 1.1
"""

import argparse
import math
import os
import tempfile
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import bpy  # noqa: F401  (it makes mathutils importable)
from mathutils import Matrix, Vector
from refereeing import verdict_on
from rigs.staging import generate_rigify

from motion_fusion_addon.api.fusing import fuse_file
from motion_fusion_addon.blender.scene.blendfile import new_file, save_copy
from motion_fusion_addon.blender.sets.files import scene_with_set
from motion_fusion_addon.core.errors import MotionFusionError
from motion_fusion_addon.core.io.shotfile.schema import ClipEntry
from motion_fusion_addon.core.io.shotfile.text import read_shot_file, write_shot_file
from motion_fusion_addon.core.skeleton.mannequin.bones import MANNEQUIN_HEIGHT

POINTS, LISTS = ("start", "goal", "face", "at", "to", "look"), ("via", "curve")
LENGTHS, TIMES = ("height", "radius", "distance"), ("speed", "delay", "arrive", "time", "wait", "seconds")


def changed_copy(shot: Path, folder: Path, turn=0.0, move=(0.0, 0.0, 0.0), scale=1.0, rig=None) -> Path:
    """Write a shot that is turned by degrees about Z, resized with its cast, and then moved.

    Speeds and times grow with the root of the size, as a walker's do. A `rig` is a file for the whole cast,
    or "rigify" for one that is generated. This replaces the open file.
    """
    matrix = Matrix.Translation(move) @ Matrix.Rotation(math.radians(turn), 4, "Z") @ Matrix.Scale(scale, 4)
    source = read_shot_file(shot)
    if rig == "rigify":
        new_file()
        generate_rigify()
        rig = save_copy(folder / "rigify.blend")
    scene = scene_with_set(source.set, new_file())
    for obj in scene.objects:
        if obj.parent is None:
            obj.matrix_world = matrix @ obj.matrix_world
    stage = save_copy(folder / f"{shot.stem}_set.blend")

    def changed(entry):
        values = {}
        for name in (item.name for item in fields(entry)):
            value = getattr(entry, name)
            if name == "height" and not entry.rig:
                value = value or MANNEQUIN_HEIGHT
            if value is not None and name != "clip":
                values[name] = changed_value(name, value)
        return replace(entry, **values)

    def changed_value(name, value):
        if name == "task" and isinstance(value, tuple):
            return tuple({key: changed_value(key, each) for key, each in task.items()} for task in value)
        if name in POINTS and value and isinstance(value[0], float):
            return tuple(round(part, 4) for part in matrix @ Vector(value))
        if name in LISTS:
            return tuple(changed_value("at", point) for point in value)
        if name in LENGTHS + TIMES:
            return value * (scale if name in LENGTHS else math.sqrt(scale))
        if isinstance(value, tuple) and value and is_dataclass(value[0]):
            return tuple(map(changed, value))
        return value + turn if name == "heading" else value

    notes = dict(source.notes or {})
    for name in notes.keys() & {"seconds", "airborne_s"}:
        notes[name] = changed_value("time", notes[name])
    notes["through"] = {who: changed_value("via", way) for who, way in notes.get("through", {}).items()}
    notes["facing"] = {
        name: list(matrix.to_quaternion() @ Vector(way)) for name, way in notes.get("facing", {}).items()
    }
    if rig:
        cast = (
            replace(each, rig=Path(rig).resolve(), height=each.height or MANNEQUIN_HEIGHT)
            for each in source.character
        )
        source = replace(source, character=tuple(cast))
    copy = replace(changed(source), set=stage, fps=source.fps or 30, notes=notes)
    write_shot_file(copy, folder / shot.name)
    return folder / shot.name


def copy_with_clip(shot: Path, folder: Path, clip: Path) -> Path:
    """Write a shot with one more `[[clip]]`, such as a folder or a pack."""
    source, copy = read_shot_file(shot), folder / "with_clip" / shot.name
    write_shot_file(replace(source, clip=(*source.clip, ClipEntry(file=clip.resolve()))), copy)
    return copy


def judge(shot: Path, folder: Path, clip: Path | None = None, **change) -> list[str]:
    """Fuse a shot, or a changed copy of it, print the figures, and return its problems and faults."""
    shot = changed_copy(shot, folder, **change) if change else shot
    shot = copy_with_clip(shot, folder, clip) if clip else shot
    blend = folder / f"{shot.stem}.blend"
    try:
        result = fuse_file(shot, blend)
    except MotionFusionError as error:
        return [f"refused: {error}"]
    verdict = verdict_on(blend, shot)
    rows = verdict["characters"].values()
    worst = {name: max(row.get(name, 0) for row in rows) for row in rows for name in row}
    shown = (f"{name} {value:.1f}" for name, value in worst.items() if not name.endswith("_frame"))
    print(f"{shot.stem}: {result.summary}; worst {', '.join(shown)}")
    return [f"problem: {line}" for line in result.problems] + [f"fault: {line}" for line in verdict["faults"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shots", type=Path, nargs="+")
    parser.add_argument("--turn", type=float, metavar="DEGREES")
    parser.add_argument("--move", type=float, nargs=3, metavar=("X", "Y", "Z"))
    parser.add_argument("--scale", type=float)
    parser.add_argument("--rig", metavar="FILE", help="for the whole cast; or 'rigify'")
    parser.add_argument("--clip", type=Path, metavar="PACK", help="add a clip, a folder or a pack")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the fused files here")
    args = parser.parse_args()
    change = {name: getattr(args, name) for name in ("turn", "move", "scale", "rig") if getattr(args, name)}
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for shot in args.shots:
            lines = judge(shot, (args.keep or Path(scratch)).resolve(), args.clip, **change)
            print(*(f"{shot.stem}: {line}" for line in lines or ["clean"]), sep="\n", flush=True)
            failed |= bool(lines)
    return int(failed)


if __name__ == "__main__":
    os._exit(main())  # bpy 4.5 can hang in a normal exit.
