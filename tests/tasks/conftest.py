"""An open floor, for characters who are given tasks through the api."""

import bpy
import pytest


@pytest.fixture(autouse=True)
def stage(scene):
    bpy.ops.mesh.primitive_plane_add(size=60)
    return scene
