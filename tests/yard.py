"""A set built in the open scene, as an animator would: a wall with a door, then stairs to a terrace."""

from itertools import product

import bpy
from boxes import FACES

TERRACE = 0.68
"""Its height. It runs from x = 4.4 to 8."""


def add_box(name, x, y, z):
    """A mesh object that spans these three ranges."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(list(product(x, y, z)), [], FACES.tolist())
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def add_floor():
    return add_box("Floor", (-7, 8), (-4, 4), (-0.2, 0))


def add_wall(door_top=2.1, end=4):
    """Across the floor at x = 0, as far as y = `end`, with a doorway in the middle."""
    add_box("Wall", (-0.1, 0.1), (-4, -0.55), (0, 2.5))
    add_box("Wall", (-0.1, 0.1), (0.55, end), (0, 2.5))
    add_box("Lintel", (-0.1, 0.1), (-0.55, 0.55), (door_top, 2.5))


def add_door():
    return add_box("Door", (-0.03, 0.03), (-0.55, 0.55), (0, 2.1))


def add_terrace():
    """The stairs between two walls are the only way up."""
    for step in range(3):
        add_box("Stair", (3.5 + 0.3 * step, 3.8 + 0.3 * step), (-1, 1), (0, TERRACE * (step + 1) / 4))
    add_box("Terrace", (4.4, 8), (-4, 4), (0, TERRACE))
    for side in ((-4, -1), (1, 4)):
        add_box("Parapet", (4.3, 4.4), side, (0, TERRACE + 0.9))
