"""Boxes, each given by two opposite corners, as triangles and as the text of an OBJ file."""

from itertools import product

import numpy as np

FACES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def corners_of(low, high):
    return np.array(list(product(*zip(low, high, strict=True))), float)


def triangles_of(low, high):
    return corners_of(low, high)[np.concatenate([FACES[:, :3], FACES[:, [0, 2, 3]]])]


def obj_text(boxes):
    """From a name and two corners for each. The format has Y up."""
    lines = []
    for count, (name, low, high) in enumerate(boxes):
        lines += [f"o {name}", *(f"v {x} {z} {-y}" for x, y, z in corners_of(low, high))]
        lines += ["f " + " ".join(map(str, face)) for face in FACES + 8 * count + 1]
    return "\n".join(lines) + "\n"
