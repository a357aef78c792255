"""Tell whether plain data has changed, so that work done on it can be kept."""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from operator import itemgetter

import numpy as np


def content_digest(value: object) -> str:
    """A hash of nested dataclasses, containers and arrays, by their content."""
    total = hashlib.sha1(usedforsecurity=False)
    for piece in _pieces(value):
        total.update(piece)
    return total.hexdigest()


def _pieces(value: object) -> Iterator[bytes]:
    if isinstance(value, np.ndarray):
        yield repr(value.shape).encode()
        yield value.tobytes()
    elif isinstance(value, tuple | list):
        yield b"("
        for item in value:
            yield from _pieces(item)
        yield b")"
    elif isinstance(value, dict | frozenset):
        yield from _pieces(
            sorted(value.items(), key=itemgetter(0)) if isinstance(value, dict) else sorted(value)
        )
    elif is_dataclass(value):
        yield from _pieces([getattr(value, part.name) for part in fields(value)])
    else:
        yield f"{value!r},".encode()
