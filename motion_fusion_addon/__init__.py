"""Motion Fusion: directed blocking for rigged characters, baked to editable keyframes.

Importing this package imports no `bpy`, so that `core` can be used without Blender.
"""

__version__ = "0.1.0"


def register() -> None:
    """Called by Blender when the add-on is enabled."""
    import numpy

    if numpy.lib.NumpyVersion(numpy.__version__) < "1.26.0":
        raise RuntimeError(f"Motion Fusion needs Blender 4.5 or later: NumPy {numpy.__version__} is too old.")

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
