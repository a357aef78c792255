"""Seconds and frames, as a scene counts them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clock:
    """A frame rate, and the frame at which time is 0.

    A `moment` is a time in the shot, whose frame has the scene's number. Any other time is a duration.
    """

    fps: float
    first: int

    def seconds(self, frames: float, *, moment: bool) -> float:
        return (frames - self.first * moment) / self.fps

    def frames(self, seconds: float, *, moment: bool) -> int:
        """To the nearest."""
        return round(seconds * self.fps) + self.first * moment
