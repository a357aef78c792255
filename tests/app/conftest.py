"""Small sets and shots, written as a user would write them."""

import bpy
import pytest
from app.typed import character
from boxes import obj_text

from motion_fusion_addon import api

FLOOR = ("Floor", (-8, -6, -0.2), (8, 6, 0))


@pytest.fixture
def ada(scene):
    """A character that walks 2.5 m along X, on a plane."""
    bpy.ops.mesh.primitive_plane_add(size=20)
    scene.frame_end = 2
    return api.add_character("Ada", start=(-1, 0, 0), goal=(1.5, 0, 0))


@pytest.fixture
def write_shot(tmp_path):
    """Write a shot file, and its set: a floor with boxes, each a name and two corners."""

    def write(text=None, boxes=(), name="shot"):
        (tmp_path / f"{name}.obj").write_text(obj_text((FLOOR, *boxes)))
        (tmp_path / f"{name}.toml").write_text(
            f'set = "{name}.obj"\n{character() if text is None else text}', encoding="utf-8"
        )
        return tmp_path / f"{name}.toml"

    return write
