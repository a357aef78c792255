"""The kinds of task, one to a module. Importing a module registers its kind."""

from . import go, follow, wait, play, sit, pick_up, put_down, give, talk, handshake, wave, join  # noqa: F401, I001  (the menu's order)
from .registry import kind_of, kinds, register

__all__ = ["kind_of", "kinds", "register"]
