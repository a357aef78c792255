"""A mesh's arrays."""

import bpy
import numpy as np

from ...core.math.arrays import Floats, Ints


def vertices_of(mesh: bpy.types.Mesh) -> Floats:
    """(n, 3), in the mesh's own space."""
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    if len(vertices):
        mesh.attributes["position"].data.foreach_get("vector", vertices.ravel())
    return vertices


def triangles_of(mesh: bpy.types.Mesh) -> Ints:
    """(m, 3), the vertices of each triangle."""
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    return triangles


def transformed(points: Floats, matrix: Floats) -> Floats:
    """Points (n, 3) under a matrix of 3 or 4 rows and 4 columns."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]
