"""What moves by its own keys: animated objects, armatures that a Fuse does not drive, locked characters."""

from .finding import moving_objects
from .reading import following

__all__ = ["following", "moving_objects"]
