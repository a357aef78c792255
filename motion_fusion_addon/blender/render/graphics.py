"""Whether Workbench and EEVEE can run here. Without a driver they take the whole process down."""

import ctypes
import sys
from functools import cache

import bpy

EGL_PLATFORM_DEVICE = 0x313F
MAX_DEVICES = 16


@cache
def has_graphics() -> bool:
    """False on a Linux machine with no window open and no working EGL driver."""
    if sys.platform != "linux" or not bpy.app.background:
        return True
    try:
        return _egl_starts(ctypes.CDLL("libEGL.so.1"))
    except OSError:
        return False


def _egl_starts(egl: ctypes.CDLL) -> bool:
    pointer, integer = ctypes.c_void_p, ctypes.c_int
    egl.eglGetProcAddress.restype = pointer
    query_at = egl.eglGetProcAddress(b"eglQueryDevicesEXT")
    display_at = egl.eglGetProcAddress(b"eglGetPlatformDisplayEXT")
    if not query_at or not display_at:
        return False
    query = ctypes.CFUNCTYPE(integer, integer, pointer, pointer)(query_at)
    display_of = ctypes.CFUNCTYPE(pointer, integer, pointer, pointer)(display_at)

    devices, count = (pointer * MAX_DEVICES)(), integer()
    query(MAX_DEVICES, devices, ctypes.byref(count))
    displays = (display_of(EGL_PLATFORM_DEVICE, device, None) for device in devices[: count.value])
    return any(display and egl.eglInitialize(pointer(display), None, None) for display in displays)
