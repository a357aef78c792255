"""The one way in, for the sidebar, the command line and scripts. Only `__all__` is public.

Importing it registers the settings that a .blend stores, so a script needs no enabled add-on.
"""

from ..blender import registry
from ..core.errors import MotionFusionError

__all__ = [
    "MotionFusionError",
]

registry.register()
