"""The one error that users are meant to see."""


class MotionFusionError(Exception):
    """Bad input or an impossible request, in a line or two: who, where and what to change."""
