"""The plain settings of a character and of a shot. Lengths are metres, and times seconds from the start."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from .settings import DURATION, SPEED, Affects, Choice, Integer, Name, Number, Switch, setting
from .style import Styled

Planner: TypeAlias = Literal["shortest", "wavefront"]

_PLANNERS = (
    ("shortest", 0, "Short, smooth routes that keep clear of walls"),
    ("wavefront", 1, "Steepest descent on a grid; it can miss a thin wall"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class CharacterOptions(Styled):
    """What `[[character]]`, `add_character` and the Cast panel all hold."""

    speed: float | None = setting(
        SPEED,
        "Speed",
        "How fast it goes; a high speed runs. 0 is natural for its height",
        None,
        affects=Affects.ROUTES,
        panel="cast",
    )
    delay: float = setting(
        DURATION,
        "Delay",
        "How long it stands before it sets off",
        0.0,
        affects=Affects.NOTHING,
        panel="timing",
    )
    priority: int = setting(
        Integer(),
        "Priority",
        "Where two want the same place, the higher goes first",
        0,
        affects=Affects.NOTHING,
        panel="timing",
    )
    moving: bool = setting(
        Switch(),
        "Start Moving",
        "Be in mid-stride on the first frame",
        False,
        affects=Affects.NOTHING,
        panel="timing",
    )
    acted_until: int | None = setting(
        Integer(frame=True),
        "Own Keys Until",
        "Play the rig's own animation up to this frame, and go on from that pose and place. 0 plays none",
        None,
        affects=Affects.NOTHING,
        panel="timing",
    )
    greets: bool = setting(
        Switch(),
        "Greets",
        "May decide by itself to greet others who greet",
        False,
        affects=Affects.NOTHING,
        panel="behavior",
    )
    gazes: bool = setting(
        Switch(),
        "Gazes",
        "Look by itself at partners, at what it is about to use, at steps and at those who pass",
        True,
        affects=Affects.POSES,
        panel="behavior",
    )
    age: float | None = setting(
        Number(1, 120),
        "Age",
        "In years, for the gait of a child or of an old person. 0 goes by its height",
        None,
        affects=Affects.POSES,
        panel="style",
    )
    pack: str | None = setting(
        Name("pack"),
        "Own Pack",
        "The pack that its motion is matched from. Without one, all that are ticked",
        None,
        affects=Affects.NOTHING,
        panel="packs",
    )
    fidelity: float = setting(
        Number(0.1, 10),
        "Fidelity",
        "Higher stays nearer the clip's poses; lower bends further to meet pins and the set",
        1.0,
        affects=Affects.POSES,
        panel="behavior",
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class ShotOptions:
    """What a shot file's top and the Options panel both hold."""

    seed: int = setting(
        Integer(), "Seed", "Another seed gives another variation of the same blocking", 1, panel="options"
    )
    planner: Planner = setting(
        Choice(_PLANNERS),
        "Planner",
        "How routes are found",
        "shortest",
        affects=Affects.ROUTES,
        panel="options",
    )
