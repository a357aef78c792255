"""A task: one thing that a character does. The stages know tasks only by the classes in this module."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ..math.arrays import Bools, Floats, Point, point_of
from .company import Escort, Guideline
from .segment import Segment, TimedSegment
from .settings import DURATION, MOMENT, SPEED, Aim, Name, Place, setting
from .style import Styled
from .target import BodyPoint, Target

if TYPE_CHECKING:
    from ..animation.layer import AnimationContext, Layer
    from ..geometry.surface import Surface
    from ..navigation.query.router import Router
    from .shot import Character, Prop, Shot

TWO_ENDS = "give 'seconds' or 'until', not both"
"""The fault of a task that has both."""

BETWEEN_STANDS = 0.3
"""Metres that a meeting leaves between its bodies and one who stands by."""
TO_THE_GOAL = "its goal"
"""The `what` of the walk that a character's goal implies."""


@dataclass(frozen=True, eq=False)
class BodyState:
    """A character between two tasks.

    Attributes:
        position: On the floor under its pelvis.
        facing: Radians from +X.
        opening: The task begins on the shot's first frame.
        coming_from: Before a shared task, a point that it passes shortly before the meeting point.
        load, busy_hands: As its task has them.
    """

    character: Character
    position: Point
    facing: float
    opening: bool = False
    coming_from: Point | None = None
    load: Prop | None = None
    busy_hands: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class WorldState:
    """What a task is planned in.

    Attributes:
        party: All who take part: its owner, and then those who join. Empty before the shot is staged.
        halfway: Where one at the first of some places meets those at the others.
        seconds: Where the shot is cut, if it is.
        stands: Where others end up, as far as that is known, each with its radius. So do those of the
            party, if one of it may stay behind.
    """

    party: tuple[BodyState, ...]
    surface: Surface
    router: Callable[[Character], Router]
    halfway: Callable[[Character, Sequence[Point]], Point]
    fps: float
    seconds: float | None
    stands: tuple[tuple[Point, float], ...] = ()

    def is_left_free(self, places: Floats, radius: float) -> Bools:
        """(...,), whether a body on each of some places (..., 3) would keep clear of the `stands`."""
        centres, radii = np.reshape([at for at, _ in self.stands], (-1, 3)), [own for _, own in self.stands]
        gaps = np.linalg.norm(places[..., None, :] - centres, axis=-1) - radii
        return (gaps > radius + BETWEEN_STANDS).all(-1)


@dataclass(frozen=True)
class Anchor:
    """Where a task begins, and what is faced there. With no `at`, that is where the character stands.

    Attributes:
        keep_clear: A centre and a radius that the ways there and onward stay out of, if they can.
    """

    at: Point | None = None
    face: Point | None = None
    keep_clear: tuple[Point, float] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Task(Styled):
    """The base of every kind. A kind's docstring is its tooltip, and its `setting` fields are its keys.

    Attributes:
        number: Its place in the list that the animator wrote, from 1; 0 for one that is implied.
        what: For messages, such as "its goal"; by default its kind and its label or number.
        lead_in: Seconds by which it begins before its `time`.
        improvised: The character decided on it.
        seated: The character does it in its seat.
        load: What the character has in its hands on the way to it, and `busy_hands` which, 0 for the left.
        balancing: That is balanced, and not gripped.
        keep_clear: Centres and radii that the way to it stays out of.
        planned_after: The labels of tasks whose times have to be known before the way to it is planned.
        companions: The names of those with whom it walks there, or of the one whom it follows.
        guideline, escort: The line that the walk to it keeps to, and whom it keeps up with on that.
    """

    do: ClassVar[str]
    """The kind's name in a shot file."""
    icon: ClassVar[str] = "DOT"
    guests: ClassVar[int] = 0
    """How many others have to join it."""
    most_guests: ClassVar[int] = 0
    """How many may."""
    directs_gaze: ClassVar[bool] = False
    """Its own layers turn the head, so the character does not look about by itself."""
    joins_hands: ClassVar[bool] = False
    """Its party's hands may touch while it lasts."""
    includes_walk: ClassVar[bool] = False
    """Its cue starts the walk or the turn to its anchor. Otherwise the character goes there beforehand."""
    starts_with_it: ClassVar[bool] = False
    """It is timed from the start of the task that it `ends_with`, at the soonest."""
    place_key: ClassVar[str | None] = None
    """The setting that says where it happens."""

    label: str | None = setting(
        Name("own label"), "Label", "A name by which other tasks wait for this one", None
    )
    after: str | None = setting(
        Name("task"), "After", "Start no sooner than the task of this label ends", None
    )
    time: float | None = setting(
        MOMENT, "Start At", "When to start, from the first frame. 0 leaves it open", None
    )
    delay: float = setting(DURATION, "Delay", "Start this much later than its cue", 0.0)
    look: Target | None = setting(Aim(), "Look At", "A character or an object that the head follows", None)

    number: int = 0
    what: str = ""
    lead_in: float = 0.0
    improvised: bool = False
    seated: bool = False
    load: Prop | None = None
    busy_hands: tuple[int, ...] = ()
    balancing: bool = False
    keep_clear: tuple[tuple[Point, float], ...] = ()
    planned_after: tuple[str, ...] = ()
    companions: tuple[str, ...] = ()
    guideline: Guideline | None = None
    escort: Escort | None = None

    @staticmethod
    def arranged(shot: Shot, world: WorldState) -> Shot:
        """The shot with what all the tasks of this kind imply for each other, and for the tasks round them.

        Kinds that share this function have it called once.
        """
        return shot

    @property
    def own_label(self) -> str | None:
        """Its label, unless that is an implied one."""
        return None if self.label is None or self.label.startswith("\0") else self.label

    @property
    def place(self) -> Point | None:
        """Where it happens, if it says so."""
        return getattr(self, self.place_key) if self.place_key else None

    @property
    def site(self) -> Point | None:
        """Where the thing is that it uses, if it stands beside that and not on it."""
        return None

    @property
    def way(self) -> tuple[Point, ...]:
        """The places that it is known to lead through, in order."""
        return (self.place,) if self.place else ()

    @property
    def due(self) -> float | None:
        """When the character has to arrive at its anchor."""
        return None

    @property
    def holds(self) -> bool:
        """False if it plays over the tasks that follow, which wait neither for its cue nor for its end."""
        return True

    @property
    def acts(self) -> bool:
        """Whether it has motion of its own. If not, the character fidgets while it stands."""
        return type(self).animate is not Task.animate

    @property
    def needs_feet(self) -> bool:
        """Whether one who sits has to stand up for it."""
        return bool(self.way) or (self.holds and self.acts)

    @property
    def joins(self) -> str | None:
        """The label of another's task that this one takes part in."""
        return None

    @property
    def ends_with(self) -> str | None:
        """The label of a task that has to end before this one can."""
        return None

    @property
    def awaited_labels(self) -> tuple[str, ...]:
        """The labels of all the tasks that it waits for or takes part in."""
        return tuple(filter(None, (self.after, self.ends_with, self.joins)))

    @property
    def own_speed(self) -> float | None:
        """The speed in m/s of the walk to its anchor, if it gives one."""
        return None

    @property
    def least_seconds(self) -> float:
        """How long it is known to last before anything is planned."""
        return 0.0

    def moved_to(self, place: Point) -> Self:
        """The same task at another place."""
        assert self.place_key
        return replace(self, **{self.place_key: place})  # type: ignore[arg-type]

    def describe(self, party: Sequence[str]) -> str:
        """For a message about one of the characters who take part."""
        which = f"'{self.own_label}'" if self.own_label else f"(task {self.number})"
        return self.what or f"its {self.do} {which}"

    def fault(self) -> str | None:
        """What is wrong with its keys, taken together."""
        return None

    def fault_with_load(self) -> str | None:
        """Why it can't be done with what is in the hands."""
        return None

    def meeting_point(self, world: WorldState) -> Point | None:
        """For a shared task, the point whose approaches `BodyState.coming_from` is to give."""
        return None

    def approach(self, body: BodyState, world: WorldState) -> Anchor:
        """Where, and facing how, one of the party begins it. Going there is implied."""
        return Anchor(self.place)

    def plan(self, body: BodyState, world: WorldState) -> Segment:
        """What it takes in time and space for one of the party, all of whom are at their anchors."""
        return Segment()

    def animate(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        """The motion to lay over that of a character who walks or stands along its track."""
        return ()

    def handle(self, timed: TimedSegment, context: AnimationContext) -> Sequence[Layer]:
        """The same for what the hands hold, over the motion that all tasks have given the body."""
        return ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Errand(Task):
    """A task whose walk to its place can be directed."""

    via: tuple[Point, ...] = setting(Place(several=True), "Via", "Places to pass on the way, in order", ())
    speed: float | None = setting(
        SPEED, "Speed", "How fast it goes there. 0 is the character's own speed", None
    )

    @property
    def way(self) -> tuple[Point, ...]:
        return (*self.via, *super().way)

    @property
    def own_speed(self) -> float | None:
        return self.speed


@dataclass(frozen=True, eq=False, kw_only=True)
class FacingTask(Task):
    """A task at whose anchor the character turns to face something."""

    faces_its_look: ClassVar[bool] = False
    """With no `face`, the body turns towards its `look` where the neck alone would not do."""

    face: Target | None = setting(Aim(), "Face", "A character or an object to turn to", None)

    @property
    def face_point(self) -> Point | None:
        """What is faced, unless that moves. Scheduling puts a point in place of what does."""
        if self.face is None or isinstance(self.face, BodyPoint) or np.size(self.face) != 3:
            return None
        return point_of(np.ravel(self.face))

    def approach(self, body: BodyState, world: WorldState) -> Anchor:
        return Anchor(self.place, self.face_point)


def length_setting() -> Any:
    """The key `seconds`, as the kinds that have one share it."""
    return setting(DURATION, "Length", "How long it lasts. 0 leaves that open, or to its clip", None)


def until_setting() -> Any:
    """The key `until`, as the kinds that have one share it."""
    return setting(Name("task"), "Until", "Go on until the task of this label ends", None)


def place_setting() -> Any:
    """The key `at`, as the kinds that have one share it."""
    return setting(Place(), "At", "Where it happens. Without one, where the character is by then", None)
