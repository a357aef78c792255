"""Each stored time in its other unit. These properties store nothing: they read and set the stored one."""

from collections.abc import Callable
from typing import Any, TypeVar

from bpy.props import FloatProperty, IntProperty

from ..scene.units import clock_of

Group = TypeVar("Group", bound=type)

IN_FRAMES, IN_SECONDS = "_in_frames", "_in_seconds"
"""After the name of a stored time."""
DERIVED = {"SKIP_SAVE"}
"""The options of a property that stores nothing."""
MOST_FRAMES = 2**31 - 1


def in_frames(name: str, title: str, tooltip: str, *, moment: bool) -> dict[str, Any]:
    """For a time that is stored in seconds. A `moment` of 0 is left open, in either unit."""

    def read(owner: Any) -> int:
        seconds = getattr(owner, name)
        return min(clock_of(owner.id_data).frames(seconds, moment=moment), MOST_FRAMES) if seconds else 0

    def write(owner: Any, frames: int) -> None:
        clock = clock_of(owner.id_data)
        setattr(owner, name, max(clock.seconds(frames, moment=moment), 1 / clock.fps) if frames else 0.0)

    made = IntProperty(name=title, description=tooltip, min=0, get=read, set=write, options=DERIVED)
    return {name + IN_FRAMES: made}


def in_seconds(name: str, title: str, tooltip: str, *, optional: bool) -> dict[str, Any]:
    """For a moment that is stored as a frame. If it is `optional`, 0 is none in either unit."""

    def read(owner: Any) -> float:
        frame = getattr(owner, name)
        return 0.0 if optional and not frame else clock_of(owner.id_data).seconds(frame, moment=True)

    def write(owner: Any, seconds: float) -> None:
        frame = min(clock_of(owner.id_data).frames(seconds, moment=True), MOST_FRAMES)
        setattr(owner, name, 0 if optional and not seconds else frame)

    made = FloatProperty(
        name=title, description=tooltip, unit="TIME_ABSOLUTE", min=0, get=read, set=write, options=DERIVED
    )
    return {name + IN_SECONDS: made}


def with_times(
    *, moments: tuple[str, ...] = (), durations: tuple[str, ...] = (), frames: tuple[str, ...] = ()
) -> Callable[[Group], Group]:
    """A class decorator for a property group: it names those of its times that are no declared settings."""

    def decorate(group: Group) -> Group:
        for name in (*moments, *durations, *frames):
            words = group.__annotations__[name].keywords
            given = name, words["name"], words["description"]
            group.__annotations__.update(
                in_seconds(*given, optional=False)
                if name in frames
                else in_frames(*given, moment=name in moments)
            )
        return group

    return decorate
