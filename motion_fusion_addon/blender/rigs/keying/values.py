"""Keep the values of an object's properties while other animation is played on it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import bpy

from ..structure.bones import bone_values
from .displaced import AT_REST

_CUSTOM_PROPERTY = re.compile(r'(?P<owner>.*)\["(?P<name>(?:[^"\\]|\\.)*)"\]', re.DOTALL)


@contextmanager
def values_kept(obj: bpy.types.Object, paths: Iterable[str] = ()) -> Iterator[None]:
    """After the block, put back an object's pose and the properties at some data paths."""
    with ExitStack() as undo:
        undo.callback(obj.update_tag)
        for prop, rest in AT_REST.items() if obj.pose else ():
            values = bone_values(obj.pose.bones, prop, len(rest))
            undo.callback(obj.pose.bones.foreach_set, prop, values.ravel().tolist())
        for path in paths:
            with suppress(ValueError):  # the curve of a bone or property that is gone
                value = obj.path_resolve(path)
                undo.callback(_setter(obj, path), value[:] if hasattr(value, "__len__") else value)
        yield


def _setter(obj: bpy.types.Object, path: str) -> Callable[[Any], None]:
    if custom := _CUSTOM_PROPERTY.fullmatch(path):
        owner = obj.path_resolve(custom["owner"]) if custom["owner"] else obj
        return partial(owner.__setitem__, bpy.utils.unescape_identifier(custom["name"]))
    owner_path, _, name = path.rpartition(".")
    return partial(setattr, obj.path_resolve(owner_path) if owner_path else obj, name)
