"""The clip library: choosing the clip that gives a mode its style."""

import math
from collections.abc import Collection, Iterable

from ..model.clip import Clip
from ..model.modes import Mode
from ..skeleton.body import Body
from .adapting import style_of
from .starter import starter_clip


class Library:
    """The user's clips, starter clips for the modes that they leave out, and whole recordings by name."""

    def __init__(self, clips: Iterable[Clip] = (), recordings: Iterable[Clip] = ()) -> None:
        self._clips = tuple(clips)
        self._by_name = {clip.name: clip for clip in (*self._clips, *recordings)}

    def named(self, name: str) -> Clip | None:
        """The clip of a name, whatever its mode."""
        return self._by_name.get(name)

    def pick(self, mode: Mode, body: Body, speed: float | None = None, prefer: Collection[str] = ()) -> Clip:
        """The clip nearest a speed in m/s, from those named in `prefer` if any of them has the mode.

        Without a speed, or for a mode without a cycle, it is the first one.
        """
        clips = [clip for clip in self._clips if clip.mode is mode]
        clips = [clip for clip in clips if clip.name in prefer] or clips
        if not clips:
            return starter_clip(mode)
        if speed is None:
            return style_of(clips[0])
        return style_of(min(clips, key=lambda clip: abs(speed_on(clip, body) - speed)))


def speed_on(clip: Clip, body: Body) -> float:
    """A clip's speed in m/s on another body, at the same Froude number; 0 if it has no cycle."""
    if clip.cycle is None:
        return 0.0
    return clip.cycle.speed * math.sqrt(body.hip_height / clip.cycle.motion.body.hip_height)
