"""What a glTF file says that Blender's importer does not keep."""

import json
from pathlib import Path
from typing import Any

from mathutils import Matrix, Quaternion

USUAL_FPS = 30


def read_document(path: Path) -> dict[str, Any]:
    """The JSON of a .gltf or a .glb."""
    with path.open("rb") as file:
        head = file.read(20)
        is_binary = head.startswith(b"glTF")
        return json.loads(
            file.read(int.from_bytes(head[12:16], "little")) if is_binary else head + file.read()
        )


def key_rate(document: dict[str, Any]) -> int:
    """The rate of the densest keys. The format counts in seconds and has no frames."""
    samplers = (sampler for animation in document.get("animations", []) for sampler in animation["samplers"])
    times = [document["accessors"][sampler["input"]] for sampler in samplers]
    spans = [(keys["count"] - 1, keys["max"][0] - keys["min"][0]) for keys in times if "max" in keys]
    rate = max((round(steps / seconds) for steps, seconds in spans if steps > 2 and seconds > 0), default=0)
    return rate if 20 <= rate <= 240 else USUAL_FPS


def node_rests(document: dict[str, Any]) -> dict[str, Matrix]:
    """By name, each node's transform in its parent while nothing animates it, with Z up.

    A node that is given as a matrix is left out: the format lets nothing animate it.
    """
    rests = {}
    for index, node in enumerate(document.get("nodes", [])):
        if "matrix" not in node:
            x, y, z = node.get("translation", (0, 0, 0))
            i, j, k, w = node.get("rotation", (0, 0, 0, 1))
            wide, high, deep = node.get("scale", (1, 1, 1))
            rest = Matrix.LocRotScale((x, -z, y), Quaternion((w, i, -k, j)), (wide, deep, high))
            rests[node.get("name") or f"Node_{index}"] = rest
    return rests
