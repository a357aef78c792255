"""Read Acclaim motion (AMC) files, with the skeleton (ASF) that lies beside them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import MotionFusionError
from ...math import rotations as rot
from ...math.arrays import Floats
from .recording import AXES, Recording, check_size, clip_text, euler, numbers, rest_matrices, world_matrices

USUAL_FPS = 120.0
"""The format has no frame rate; this is that of nearly all of the CMU database."""

Lines = list[list[str]]
HEADER_LINES = 10
"""How many lines of an AMC file are searched for its unit of angle."""


@dataclass(frozen=True, eq=False)
class _AsfBone:
    """`vector` runs from the bone's head to its tail; `axes` is the frame in which it turns."""

    vector: Floats
    axes: Floats
    channels: tuple[str, ...]


def read_amc(path: Path) -> Recording:
    """The poses in an AMC file, on its skeleton."""
    lines = _lines(clip_text(path))
    skeleton = find_skeleton(path)
    sections = _sections(_lines(clip_text(skeleton)))
    for needed in ("root", "bonedata", "hierarchy"):
        if needed not in sections:
            raise MotionFusionError(
                f"{skeleton.name} is truncated or no ASF file: it has no :{needed} section."
            )
    in_radians = any(line[0] == "angle" and line[-1].startswith("rad") for line in sections.get("units", []))
    angle = 1.0 if in_radians else np.pi / 180
    bones = _bones(sections, angle, skeleton.name)
    names, parents = _tree(sections["hierarchy"], bones, skeleton.name)
    check_size(path.name, len(names), sum(len(line) == 1 for line in lines))
    frames, values = _channels(lines, bones, path.name, skeleton.name)
    if [":radians"] in lines[:HEADER_LINES] or [":degrees"] in lines[:HEADER_LINES]:
        angle = 1.0 if [":radians"] in lines[:HEADER_LINES] else np.pi / 180

    vectors = np.array([bones[name].vector for name in names])
    offsets = vectors[np.maximum(parents, 0)]
    places = np.tile(offsets, (frames, 1, 1))
    turns = np.tile(rot.IDENTITY, (frames, len(names), 1))
    for index, name in enumerate(names):
        if name in values:
            shift, turns[:, index] = _pose(bones[name], values[name], angle)
            places[:, index] += shift
    rest = rest_matrices(parents, offsets)
    matrices = world_matrices(parents, places, turns)
    return Recording(names, parents, rest, rest[:, :3, 3] + vectors, matrices, USUAL_FPS)


def find_skeleton(path: Path) -> Path:
    """The ASF whose name starts the AMC's, as 16.asf does 16_05.amc; or else the folder's only one."""
    beside = sorted(file for file in path.parent.iterdir() if file.suffix.lower() == ".asf")
    stem = path.stem.lower()
    named = [file for file in beside if re.match(re.escape(file.stem.lower()) + r"(?!\d)", stem)]
    if named:
        return max(named, key=lambda file: len(file.stem))
    if len(beside) == 1 and not (beside[0].stem.isdigit() and re.match(r"\d+_", stem)):
        return beside[0]
    wanted = f"{path.stem.split('_')[0]}.asf"
    raise MotionFusionError(f"{path.name} needs its ASF skeleton. Put {wanted} in {path.parent}{os.sep}.")


def _lines(text: str) -> Lines:
    """The words of each line, in lower case, without comments and blank lines."""
    lines = (line.partition("#")[0].split() for line in text.lower().splitlines())
    return [words for words in lines if words]


def _sections(lines: Lines) -> dict[str, Lines]:
    sections: dict[str, Lines] = {}
    current: Lines = []
    for words in lines:
        if words[0].startswith(":"):
            current = sections.setdefault(words[0][1:], [])
        else:
            current.append(words)
    return sections


def _bones(sections: dict[str, Lines], angle: float, file: str) -> dict[str, _AsfBone]:
    root = {words[0]: words[1:] for words in sections["root"]}
    blocks = [
        {
            "name": ["root"],
            "direction": ["0"] * 3,
            "length": ["0"],
            "axis": root.get("orientation", ["0"] * 3) + root.get("axis", []),
            "dof": root.get("order", []),
        }
    ]
    for words in sections["bonedata"]:
        if words[0] == "begin":
            blocks.append({})
        else:
            blocks[-1][words[0]] = words[1:]
    return {" ".join(block.get("name", [])): _bone(block, angle, file) for block in blocks}


def _bone(block: dict[str, list[str]], angle: float, file: str) -> _AsfBone:
    where = f"{file}, bone {' '.join(block.get('name', ['without a name']))}"
    for key, count in (("direction", 3), ("length", 1), ("axis", 3)):
        if len(block.get(key, [])) < count:
            raise MotionFusionError(f"{where}: its {key} is missing. The file is damaged.")
    vector = np.array(numbers(block["direction"][:3], where)) * numbers(block["length"][:1], where)
    order = "".join(block["axis"][3:]) or "xyz"
    if sorted(order) != list("xyz"):
        raise MotionFusionError(f"{where}: {order!r} is no order of axes. The file is damaged.")
    angles = dict(zip("xyz", numbers(block["axis"][:3], where), strict=True))
    axes = euler(order[::-1], angle * np.array([angles[axis] for axis in order[::-1]]))
    return _AsfBone(vector, axes, tuple(block.get("dof", [])))


def _tree(lines: Lines, bones: dict[str, _AsfBone], file: str) -> tuple[tuple[str, ...], np.ndarray]:
    """The bones that hang from the root, parents first, and the index of each one's parent."""
    if ["end"] not in lines:
        raise MotionFusionError(f"{file} is truncated: its hierarchy has no end. Download it again.")
    children: dict[str, list[str]] = {}
    for parent, *below in lines:
        children.setdefault(parent, []).extend(below)
    names, parents = ["root"], [-1]
    for index, name in enumerate(names):
        for child in children.pop(name, []):
            if child not in bones:
                raise MotionFusionError(f"{file}: its hierarchy names {child!r}, which is not in its bones.")
            names.append(child)
            parents.append(index)
    return tuple(names), np.array(parents)


def _channels(lines: Lines, bones: dict[str, _AsfBone], file: str, asf: str) -> tuple[int, dict[str, Floats]]:
    """The number of frames, and the values (frames, channels) of each bone that moves."""
    rows: dict[str, list[list[float]]] = {}
    frames = 0
    for line in lines:
        name, *words = line
        if name.isdigit() and not words:
            frames += 1
        elif frames:
            where = f"{file}, frame {frames}"
            if name not in bones or len(words) != len(bones[name].channels):
                cause = "the file is truncated" if line is lines[-1] else f"it does not match {asf}"
                raise MotionFusionError(f"{where}: can't read the bone {name[:30]!r}; {cause}.")
            rows.setdefault(name, []).append(numbers(words, where))
    if not rows:
        raise MotionFusionError(f"{file} has no frames: it is truncated or no AMC file.")
    for name, values in rows.items():
        if len(values) != frames:
            raise MotionFusionError(
                f"{file} is truncated or damaged: {name} has {len(values)} frames of {frames}."
            )
    return frames, {name: np.array(values) for name, values in rows.items()}


def _pose(bone: _AsfBone, values: Floats, angle: float) -> tuple[Floats, Floats]:
    """A bone's shift and rotation in its parent. The first rotation channel is applied first."""
    columns = {channel: index for index, channel in enumerate(bone.channels)}
    shift = np.zeros((len(values), 3))
    for axis, direction in AXES.items():
        if f"t{axis}" in columns:
            shift += np.outer(values[:, columns[f"t{axis}"]], direction)
    axes = [channel[1] for channel in reversed(bone.channels) if channel in ("rx", "ry", "rz")]
    turned = euler(axes, angle * values[:, [columns[f"r{axis}"] for axis in axes]])
    return shift, rot.multiply(bone.axes, rot.multiply(turned, rot.inverse(bone.axes)))
