"""The kinds of task, one to a module. Importing a module registers its kind."""

from . import go, wait, play, handshake, wave, join  # noqa: F401, I001  (the order of the sidebar's menu)
from .registry import kind_of, kinds, register

__all__ = ["kind_of", "kinds", "register"]
