"""Moving a fused task in time, and changing its length, by the keys that say so."""

from ..blender.scene.units import clock_of
from ..blender.settings import CharacterSettings, TaskSettings
from ..blender.settings.labels import host_of, labelled, tasks_in
from ..blender.settings.task import fused_frames
from ..core.errors import MotionFusionError
from ..core.model.settings import declared
from ..core.model.task import Task
from ..core.tasks import kind_of, kinds
from ..core.tasks.sit import SITTING_DOWN, STANDING_UP, Sit

Timed = TaskSettings | CharacterSettings
"""A task; or a character, for its way to the goal."""


def can_move(owner: Timed) -> bool:
    """The way to a goal starts when the tasks end, if there are any."""
    return isinstance(owner, TaskSettings) or not (owner.tasks or owner.waypoints)


def can_stretch(owner: Timed) -> bool:
    """Whether any key says when it ends."""
    if not isinstance(owner, TaskSettings):
        return True
    return not {"seconds", "arrive"}.isdisjoint(declared(kinds().get(host_of(owner).do, Task)))


def move(owner: Timed, frames: int) -> None:
    """Have it start so many frames later than in the last Fuse. A join moves the task that it joins.

    One that waits for a cue keeps it, and gets another delay. Any other gets a time.
    """
    owner, clock = _leading(owner), clock_of(owner.id_data)
    start, end = _frames(owner)
    frames = max(frames, clock.first - start)
    if not isinstance(owner, TaskSettings):
        owner.delay = (owner.delay or clock.seconds(start, moment=True)) + frames / clock.fps
    elif owner.time:
        owner.time += frames / clock.fps
    elif cue := labelled(owner.id_data, owner.after):
        ready = (fused_frames(cue) or (start, start - 1))[1] + 1
        frames = max(frames, ready - start)
        owner.delay = (_cue_frame(owner) + frames - ready) / clock.fps
    else:
        owner.time, owner.delay = clock.seconds(_cue_frame(owner) + frames, moment=True), 0.0
    if getattr(owner, "do", "go") == "go" and owner.arrive:
        owner.arrive += frames / clock.fps
    _show_as(owner, start + frames, end + frames)


def stretch(owner: Timed, frames: int) -> None:
    """Have it end so many frames later than in the last Fuse: a walk by its arrival, else by its length."""
    owner, clock = _leading(owner), clock_of(owner.id_data)
    start, end = _frames(owner)
    frames = max(frames, start - end)
    keys = declared(kind_of(owner.do)) if isinstance(owner, TaskSettings) else {"arrive": None}
    if "arrive" in keys:
        owner.arrive = (owner.arrive or clock.seconds(end + 1, moment=True)) + frames / clock.fps
    elif "seconds" in keys:
        lasts = owner.seconds or (end + 1 - start) / clock.fps - (SITTING_DOWN + STANDING_UP) * (
            owner.do == Sit.do
        )
        owner.seconds, owner.until = max(lasts + frames / clock.fps, 1 / clock.fps), ""
    else:
        raise MotionFusionError(f"A '{owner.do}' takes the time that it needs: it has no length to set.")
    _show_as(owner, start, end + frames)


def _leading(owner: Timed) -> Timed:
    leading = host_of(owner) if isinstance(owner, TaskSettings) else owner
    member = next((member for member, task in tasks_in(owner.id_data) if task == leading), leading)
    if member.locked:
        raise MotionFusionError(f"{member.armature.name} is locked: unlock it first.")
    return leading


def _frames(owner: Timed) -> tuple[int, int]:
    if frames := fused_frames(owner):
        return frames
    raise MotionFusionError("That task has no frames yet: Fuse first.")


def _cue_frame(task: TaskSettings) -> float:
    """When its cue came. A walk shows from when it sets off, which is later by any turn before that."""
    scene, start = task.id_data, _frames(task)[0]
    member = next(member for member, each in tasks_in(scene) if each == task)
    if not kind_of(task.do).includes_walk or member.acted_until:
        return start
    before = [each for each in member.tasks[: list(member.tasks).index(task)] if each.part == "body"][-1:]
    ends = [
        frames[1] + 1
        for each in (*before, labelled(scene, task.after))
        if each and (frames := fused_frames(each))
    ]
    fps = clock_of(scene).fps
    return min(max([scene.frame_start + member.delay * fps, *ends]) + task.delay * fps, start)


def _show_as(owner: Timed, start: int, end: int) -> None:
    """Until the next Fuse, it and those who join it have the frames that were asked for."""
    guests = (task for _, task in tasks_in(owner.id_data) if host_of(task) == owner and fused_frames(task))
    for each in {owner, *guests}:
        each.fused_frames = start, end
