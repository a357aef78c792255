"""The built-in character: its bones, its skin, and the `Body` that they measure up to."""

from .measures import mannequin_body

__all__ = ["mannequin_body"]
