"""Read BioVision hierarchy files, and name joints so that they can be written to one.

Blender's importer is not used: it fails on a byte order mark, on names with spaces and on braces
that share a line, and it reports a truncated file as an internal error.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...errors import MotionFusionError
from ...math.arrays import Floats
from .recording import (
    LARGEST_NUMBER,
    Recording,
    check_size,
    clip_text,
    euler,
    numbers,
    rest_matrices,
    world_matrices,
)

MOTION = re.compile(r"\bmotion\s+frames\s*:?\s*(\d{1,12})\s+(?:frame\s*time\s*:?[ \t]*(\S*))?", re.IGNORECASE)
CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
KEYWORD = re.compile(
    rf"hierarchy|root|joint|end|site|offset|channels|motion|frames?:?|time:?|{CHANNEL.pattern}", re.IGNORECASE
)
SYNTAX = re.compile(r"""[\s{}"'\\\x00-\x1f\x7f-\x9f\ufeff]|^#|^/(?=/)""")
"""What some reader takes for the end of a name, or for the start of a block, a string or a comment."""
RATE_ROUNDING = 5e-4
"""The share by which a frame rate may miss a whole number and still be taken as that number."""
HEADER_CHARACTERS = 10_000
"""How far into a file its first keyword is sought."""
BRACE_WORDS = 20
"""How many words after a joint's keyword its opening brace is sought."""


@dataclass
class _BvhJoint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    end: list[float] | None = None
    columns: dict[str, int] = field(default_factory=dict)


def read_bvh(path: Path) -> Recording:
    """The skeleton and poses in a BVH file."""
    text = clip_text(path)
    if not re.search(r"\b(hierarchy|root)\b", text[:HEADER_CHARACTERS], re.IGNORECASE):
        raise MotionFusionError(f"{path.name} is not a BVH file: it has no HIERARCHY. Export it again.")
    motion = MOTION.search(text)
    if motion is None:
        raise MotionFusionError(
            f"{path.name} is truncated: it has no MOTION section with a frame count. Export it again."
        )
    joints = _hierarchy(text[: motion.start()], path.name)
    frames = int(motion[1])
    check_size(path.name, len(joints), frames)
    values = _table(text[motion.end() :], frames, sum(len(joint.columns) for joint in joints), path.name)
    check_size(path.name, len(joints), len(values))
    seconds = numbers([motion[2] or "0"], f"{path.name}, Frame Time")[0]
    return _recording(joints, values, _rate(seconds))


def joint_names(names: Sequence[str]) -> list[str]:
    """Names as single words, no two alike. Those that are such already stay as they are.

    The root may keep a keyword as its name, since "root" is what game engines look for.
    """
    words = [SYNTAX.sub("_", name) for name in names]
    words[1:] = [word + "_" * bool(KEYWORD.fullmatch(word)) for word in words[1:]]
    taken = {word for word, name in zip(words, names, strict=True) if word == name}
    for at, name in enumerate(names):
        if words[at] != name:
            while words[at] in taken:
                words[at] += "_"
            taken.add(words[at])
    return words


def _rate(seconds: float) -> float | None:
    """Frames a second, with the file's rounding of the frame time undone."""
    if seconds < 1e-9:
        return None
    rate = 1 / seconds
    return float(round(rate)) if abs(rate - round(rate)) < RATE_ROUNDING * rate else rate


def _hierarchy(text: str, name: str) -> list[_BvhJoint]:
    words = re.findall(r"[{}]|[^\s{}]+", re.sub(r"(?m)^[ \t]*(#|//).*", "", text))
    joints: list[_BvhJoint] = []
    inside = [-1]  # The open joints; an End Site repeats its joint.
    at = width = 0
    while at < len(words):
        word, at = words[at].lower(), at + 1
        if word in ("root", "joint", "end") and "{" in words[at : at + BRACE_WORDS]:
            brace = words.index("{", at)
            if word != "end":
                joints.append(_BvhJoint(" ".join(words[at:brace]), inside[-1]))
            inside.append(inside[-1] if word == "end" else len(joints) - 1)
            at = brace + 1
        elif word == "}" and len(inside) > 1:
            inside.pop()
        elif word == "offset" and inside[-1] >= 0:
            joint = joints[inside[-1]]
            offset = numbers([*words[at : at + 3], "", "", ""][:3], f"{name}, OFFSET of {joint.name}")
            setattr(joint, "end" if inside[-1] == inside[-2] else "offset", offset)
            at += 3
        elif CHANNEL.fullmatch(word) and inside[-1] >= 0:
            joints[inside[-1]].columns[word] = width
            width += 1
    if len(inside) > 1 or not width or width != sum(len(joint.columns) for joint in joints):
        raise MotionFusionError(
            f"{name}: its HIERARCHY is damaged (unmatched braces or wrong CHANNELS). Export it again."
        )
    return joints


def _table(text: str, frames: int, width: int, name: str) -> Floats:
    """(frames, width), the channel values. Rows past the stated count are kept."""
    rows = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    try:
        values = np.concatenate([np.array(row.split(), float) for row in rows] or [np.empty(0)])
    except ValueError:
        values = np.array([np.nan])
    if not (np.abs(values) < LARGEST_NUMBER).all():
        values = np.concatenate(
            [numbers(row.split(), f"{name}, frame {i + 1}") for i, row in enumerate(rows)]
        )
    if not len(values) and not frames:
        raise MotionFusionError(f"{name} has a skeleton but no frames. Export it again with its animation.")
    has_long_rows = len(rows) == frames and len(values) > frames * width
    if len(values) % width or len(values) < frames * width or has_long_rows:
        for index, row in enumerate(rows if has_long_rows else rows[:-1]):
            if len(row.split()) != width:
                raise MotionFusionError(
                    f"{name}, frame {index + 1}: {len(row.split())} values for {width} channels. "
                    "The file is damaged."
                )
        raise MotionFusionError(
            f"{name} is truncated: it holds {len(values) // width} whole frames of {frames}. "
            "Export or download it again."
        )
    return values.reshape(-1, width)


def _recording(joints: list[_BvhJoint], values: Floats, fps: float | None) -> Recording:
    """Position channels replace a joint's offset, as they do in Blender and MotionBuilder."""
    parents = np.array([joint.parent for joint in joints])
    offsets = np.array([joint.offset for joint in joints])
    places = np.tile(offsets, (len(values), 1, 1))
    turns = np.empty((len(values), len(joints), 4))
    for index, joint in enumerate(joints):
        angles = {channel[0]: column for channel, column in joint.columns.items() if "rotation" in channel}
        turns[:, index] = euler(list(angles), np.radians(values[:, list(angles.values())]))
        for axis, letter in enumerate("xyz"):
            if (column := joint.columns.get(f"{letter}position")) is not None:
                places[:, index, axis] = values[:, column]
        if not places[:, index].any():  # Some exporters write zeros for a joint that never slides.
            places[:, index] = joint.offset
    rest = rest_matrices(parents, offsets)
    tails = rest[:, :3, 3].copy()
    for index, joint in enumerate(joints):
        children = offsets[parents == index]
        tails[index] += children.mean(0) if len(children) else joint.end or 0.0
    names = tuple(joint.name for joint in joints)
    return Recording(names, parents, rest, tails, world_matrices(parents, places, turns), fps)
