"""Motion Fusion: directed blocking for rigged characters, baked to editable keyframes.

Importing this package imports no `bpy`, so that `core` can be used without Blender.
"""

__version__ = "0.1.0"


def register() -> None:
    """Called by Blender when the add-on is enabled."""
    from . import cli, ui
    from .blender import registry

    registry.register()
    ui.register()
    cli.register()


def unregister() -> None:
    """Called by Blender when the add-on is disabled."""
    from . import cli, ui
    from .blender import registry

    cli.unregister()
    ui.unregister()
    registry.unregister()
