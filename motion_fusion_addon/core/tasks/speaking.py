"""The keys with which each who takes part in a talk is directed."""

from dataclasses import dataclass

from ..model.clip import Clip
from ..model.settings import Name, Sound, Times, setting
from ..model.speech import Stretches, Voice
from ..model.task import Errand

TALK_PANEL = "talk"
"""The sidebar shows the keys of this panel only for one who talks."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Speaking(Errand):
    """The base of `talk` and `join`."""

    speaks: Stretches | None = setting(
        Times(),
        "Speaks",
        "When it speaks, from the talk's start: 0-2.5, 4-6 in seconds, or 0-60f in frames",
        None,
        panel=TALK_PANEL,
    )
    sound: Voice | None = setting(
        Sound(),
        "Sound",
        "Its lines, from the talk's start. It speaks where they are loud",
        None,
        panel=TALK_PANEL,
    )
    clip: Clip | None = setting(
        Name("clip"), "Clip", "A recording to draw its gestures from", None, panel=TALK_PANEL
    )

    @property
    def speech_ends(self) -> float:
        """Seconds from the talk's start until it has said all that it is given; 0 if it is given nothing."""
        return self.speaks[-1][1] if self.speaks else self.sound.seconds if self.sound else 0.0

    def fault(self) -> str | None:
        return "give 'speaks' or 'sound', not both" if self.speaks and self.sound else None
