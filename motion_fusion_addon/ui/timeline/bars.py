"""A row of bars for each character, and the links between them, in frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...blender.scene.units import frame_rate
from ...blender.settings import in_scene
from ...blender.settings.labels import host_of, labelled
from ...blender.settings.task import fused_frames
from ...core.tasks import kinds
from ..task_status import summary_of

GOAL = -1
"""In place of a task's index: the way to the goal."""
UNFUSED_SECONDS = 1.5
"""How long a bar is drawn that has no frames yet."""


@dataclass(frozen=True)
class Bar:
    """A task from frame `start` up to `end`, by the indices of its character and of itself.

    Attributes:
        do: The kind of task, or of the one that it joins.
        plays_over: It goes on during the tasks that follow.
    """

    character: int
    task: int
    start: float
    end: float
    text: str
    do: str
    is_fused: bool
    plays_over: bool = False


@dataclass(frozen=True)
class Link:
    """A cue, from a frame of one character's row to a frame of another's."""

    source: int
    source_frame: float
    target: int
    target_frame: float


def settings_at(scene: Any, character: int, task: int) -> Any:
    """The settings that a bar stands for."""
    member = scene.motion_fusion.cast[character]
    return member if task == GOAL else member.tasks[task]


def bars_of(scene: Any, character: int) -> Iterator[Bar]:
    """Those that have no frames yet follow the bar before them."""
    member, last = scene.motion_fusion.cast[character], float(scene.frame_start)
    has_goal = in_scene(scene, member.goal) or in_scene(scene, member.curve)
    for index, owner in (*enumerate(member.tasks), *[(GOAL, member)] * has_goal):
        frames = fused_frames(owner)
        start, end = (
            (frames[0], frames[1] + 1) if frames else (last, last + UNFUSED_SECONDS * frame_rate(scene))
        )
        if index == GOAL:
            yield Bar(character, index, start, end, "Goal", "go", bool(frames))
        elif owner.do in kinds():
            over = owner.do == "play" and owner.part != "body"
            yield Bar(character, index, start, end, summary_of(owner), host_of(owner).do, bool(frames), over)
            last = last if over else end


def links_of(scene: Any, bars: list[Bar]) -> Iterator[Link]:
    """`after` leads from an end to a start, `until` from end to end, and a join from start to start."""
    by_task = {settings_at(scene, bar.character, bar.task): bar for bar in bars if bar.task != GOAL}
    for task, bar in by_task.items():
        has = kinds()[task.do].__dataclass_fields__
        cues = (("after", "end", bar.start), ("until", "end", bar.end), ("task", "start", bar.start))
        for key, edge, frame in cues:
            if key in has and (source := by_task.get(labelled(scene, getattr(task, key)))):
                yield Link(source.character, getattr(source, edge), bar.character, frame)
