"""Loading Blender as a Python module, with a plain message where the machine lacks something."""

import re

from ..core.errors import MotionFusionError

DEBIAN_PACKAGES = {
    "libGL": "libgl1",
    "libGLX": "libglx0",
    "libOpenGL": "libopengl0",
    "libX11": "libx11-6",
    "libXext": "libxext6",
    "libXfixes": "libxfixes3",
    "libXi": "libxi6",
    "libXrender": "libxrender1",
    "libXt": "libxt6",
    "libXxf86vm": "libxxf86vm1",
    "libxkbcommon": "libxkbcommon0",
    "libSM": "libsm6",
    "libICE": "libice6",
}
"""The system libraries that the bpy wheels link to, and the packages that hold them."""


def load_blender() -> None:
    """Import `bpy`."""
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        raise MotionFusionError(explain_import(error)) from None


def explain_import(error: ImportError) -> str:
    """What to install, given how importing `bpy` failed."""
    missing = re.match(r"(lib[\w+-]+)\.so[.\d]*(?=: cannot open)", str(error))
    if not missing:
        return f"Blender's Python module did not load ({error}).\nOn Python 3.11 or 3.13: pip install bpy"
    package = DEBIAN_PACKAGES.get(missing[1])
    source = f", from the package {package}" if package else ""
    return (
        f"Blender needs the system library {missing[0]}{source}. On Debian or Ubuntu, run:\n"
        f"sudo apt-get install {' '.join(DEBIAN_PACKAGES.values())}"
    )
