"""Tell whether plain data has changed, so that work done on it can be kept."""

import hashlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

_SCALARS = frozenset({int, float, bool, str, type(None)})


class DigestedOnce:
    """A base for large frozen dataclasses that go into many keys. Nothing in one may change in place."""

    @cached_property
    def _digest(self) -> bytes:
        return content_digest(_fields_of(self)).encode()


def content_digest(value: object) -> str:
    """A hash of nested dataclasses, containers and arrays, by their content."""
    total = hashlib.sha1(usedforsecurity=False)
    _feed(value, total.update)
    return total.hexdigest()


def _feed(value: Any, update: Callable[[bytes], None]) -> None:
    if type(value) in _SCALARS:
        update(f"{value!r},".encode())
    elif isinstance(value, tuple | list):
        if _SCALARS.issuperset(map(type, value)):
            update(repr(tuple(value)).encode())
            return
        update(b"(")
        for item in value:
            _feed(item, update)
        update(b")")
    elif isinstance(value, np.ndarray):
        update(f"{value.dtype.char}{value.shape}".encode())
        update(value.tobytes("F" if value.ndim == 3 else "C"))  # as rotations lie
    elif isinstance(value, Enum):
        update(f"{value._name_},".encode())
    elif isinstance(value, DigestedOnce):
        update(value._digest)
    elif isinstance(value, dict):
        _feed(sorted(value.items(), key=itemgetter(0)), update)
    elif isinstance(value, frozenset):
        _feed(sorted(value), update)
    elif is_dataclass(value):
        _feed(_fields_of(value), update)
    else:
        update(f"{value!r},".encode())


def _fields_of(value: Any) -> list[Any]:
    return [type(value).__name__, *[getattr(value, part.name) for part in fields(value)]]
