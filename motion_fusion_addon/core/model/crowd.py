"""A crowd as the animator asks for it, and the camera that it is seen by."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..math.arrays import Floats, Point
from ..skeleton.body import Body
from .pack import Pack
from .settings import Choice, Integer, Number, setting
from .things import Thing

Activity: TypeAlias = Literal["walk", "stand", "talk", "sit"]
Detail: TypeAlias = Literal["full", "instanced", "auto"]
Finish: TypeAlias = Literal["colour", "white", "ghost"]

_DETAILS = (
    ("full", 0, "Everyone has an armature, and keys of its own"),
    ("instanced", 1, "Everyone is an instance of a few dozen looping figures"),
    ("auto", 2, "Those who are large in the camera's picture are full, and the others instanced"),
)
_FINISHES = (
    ("colour", 0, "Varied skin, hair and clothes"),
    ("white", 1, "Plain white, as in an architect's model"),
    ("ghost", 2, "White, and seen through"),
)
_SHARE = Number(0, 100)


@dataclass(frozen=True, eq=False, kw_only=True)
class CrowdOptions:
    """What `[[crowd]]`, `add_crowd` and the Crowds panel all hold. Shares are relative."""

    count: int = setting(Integer(), "Count", "How many people there are", 40, panel="crowd")
    seed: int = setting(Integer(), "Seed", "Another seed draws other people", 1, panel="crowd")
    detail: Detail = setting(Choice(_DETAILS), "Detail", "How the people are animated", "full", panel="crowd")
    finish: Finish = setting(Choice(_FINISHES), "Finish", "How mannequins look", "colour", panel="looks")
    walking: float = setting(_SHARE, "Walking", "The share who walk alone", 35.0, panel="shares")
    in_groups: float = setting(
        _SHARE, "In Groups", "The share who walk in twos and threes", 25.0, panel="shares"
    )
    talking: float = setting(_SHARE, "Talking", "The share who stand and talk", 20.0, panel="shares")
    standing: float = setting(_SHARE, "Standing", "The share who stand alone", 8.0, panel="shares")
    sitting: float = setting(_SHARE, "Sitting", "The share who sit, if there are seats", 12.0, panel="shares")
    key_tolerance: float = setting(
        Number(0, 0.1, "metres"),
        "Key Tolerance",
        "How far a joint may stray from where it was solved. 0 keys every frame",
        0.01,
        panel="looks",
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Crowd(CrowdOptions):
    """One crowd, with its objects read. Its extras are numbered from 1.

    Attributes:
        id: Stable through renaming; with the seed, it decides what is drawn.
        area: The object whose floor they use; None for the largest floor of the set.
        rigs: The bodies of the user's characters that they are drawn from; none for mannequins.
        removed: The extras that were deleted or promoted. They keep their places, so that nobody else moves.
        promoted: The names that those of them may have in the cast.
        redrawn: An extra's number for each time that it was drawn again, in order.
        in_full: Those who are never instanced.
    """

    name: str
    id: int = 0
    area: Thing | None = None
    seats: tuple[Thing, ...] = ()
    entrances: tuple[Point, ...] = ()
    rigs: tuple[Body, ...] = ()
    packs: tuple[Pack, ...] = ()
    removed: frozenset[int] = frozenset()
    promoted: frozenset[str] = frozenset()
    redrawn: tuple[int, ...] = ()
    in_full: frozenset[int] = frozenset()

    @property
    def steady(self) -> bool:
        """Whether those who walk keep one speed throughout, as a loop does."""
        return self.detail != "full"

    def name_of(self, number: int) -> str:
        """An extra's name, which is also its armature's."""
        return f"{self.name} {number}"

    def stream(self, purpose: str, *numbers: int) -> list[int]:
        """The seed of random numbers that depend on nothing but this crowd, a purpose and some numbers."""
        return [self.id % 2**32, self.seed % 2**32, *numbers, *purpose.encode()]


@dataclass(frozen=True, eq=False)
class Camera:
    """The scene's camera on each frame; the last holds on.

    Attributes:
        places: (frames, 3).
        projections: (frames, 4, 4), from the world in metres to clip space, where the picture is -1 to 1.
    """

    places: Floats
    projections: Floats
