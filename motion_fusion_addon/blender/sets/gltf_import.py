"""Keep Blender's glTF importer from taking a time that grows with the square of the number of meshes.

It makes and removes one temporary object for each mesh, and each removal looks through the whole file.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import bpy

_MESH_IMPORTER = "io_scene_gltf2.blender.imp.mesh"


class _Overlay:
    """An object with some of its attributes replaced."""

    def __init__(self, base: Any, **replaced: Any) -> None:
        vars(self).update(replaced, _base=base)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._base, name)


@contextmanager
def removals_batched() -> Iterator[None]:
    """Put off the importer's removals to the end of the block. Another version of it is left as it is."""
    with suppress(ImportError):
        import_module(_MESH_IMPORTER)
    importer: Any = sys.modules.get(_MESH_IMPORTER)
    if not hasattr(importer, "bpy"):
        yield
        return
    spent: list[bpy.types.Object] = []
    importer.bpy = _Overlay(
        bpy, data=_Overlay(bpy.data, objects=_Overlay(bpy.data.objects, remove=spent.append))
    )
    try:
        yield
    finally:
        importer.bpy = bpy
        bpy.data.batch_remove(spent)
