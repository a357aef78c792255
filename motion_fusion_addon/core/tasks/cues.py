"""Who waits for whom: labels, and the order that `after`, `until` and `join` put on the tasks of a cast."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import count, pairwise
from typing import Literal, TypeAlias

from ..errors import MotionFusionError
from ..model.shot import Character
from ..model.task import Task
from ..wording import listed, nearest

TaskKey: TypeAlias = tuple[str, int]
"""A character's name, and an index into its tasks."""
_Event: TypeAlias = tuple[TaskKey, Literal["reach", "start", "end"]]
"""A task is reached once its character is free for it. Its cue then starts it."""
_Waits: TypeAlias = dict[_Event, dict[_Event, TaskKey | None]]
"""For each event, those that come before it, each with the task whose cue says so, if one does."""


@dataclass(frozen=True)
class Cues:
    """The cues of a cast, checked.

    Attributes:
        labels: The task of each label.
        parties: Every task once, with those that join it after it. Each comes after all that it waits for.
    """

    labels: dict[str, TaskKey]
    parties: list[tuple[TaskKey, ...]]


def cues_of(tasks: Mapping[str, Sequence[Task]]) -> Cues:
    """Check the tasks of each character, by name. Refuses an unknown label, a bad join and a circle."""
    every = {(name, index): task for name, own in tasks.items() for index, task in enumerate(own)}
    labels = _labels(every)
    parties = _parties(every, labels)
    host = {key: party[0] for party in parties.values() for key in party}
    waits: _Waits = {}
    for key, task in every.items():
        own = host[key]
        reach = waits.setdefault((own, "reach"), {})
        start = waits.setdefault((own, "start"), {(own, "reach"): None})
        end = waits.setdefault((own, "end"), {(own, "start"): None})
        if key[1]:
            before = key[0], key[1] - 1
            reach[host[before], "end" if every[before].holds else "reach"] = None
        for event, label in ((start, task.after), (end, task.ends_with)):
            if label:
                event[host[labels[label]], "end"] = key
    try:
        order = list(TopologicalSorter(waits).static_order())
    except CycleError as error:
        raise _circle(error.args[1], waits, every, parties) from None
    return Cues(labels, [parties[key] for key, event in order if event == "reach"])


def name_of(key: TaskKey, task: Task) -> str:
    """For messages: "Ada's play 'speech'"."""
    if not task.number:
        return f"{key[0]}'s {task.do}"
    return f"{key[0]}'s {task.do} " + (f"'{task.own_label}'" if task.own_label else f"(task {task.number})")


def labelled(who: Character, index: int) -> tuple[Character, str]:
    """A character whose task of some index has a label, if only an implied one; and that label."""
    taken = {task.label for task in who.tasks}
    implied = (f"\0{who.name} {number}" for number in count())  # No text of a user's holds this character.
    label = who.tasks[index].label or next(each for each in implied if each not in taken)
    tasks = (*who.tasks[:index], replace(who.tasks[index], label=label), *who.tasks[index + 1 :])
    return replace(who, tasks=tasks), label


def _labels(every: dict[TaskKey, Task]) -> dict[str, TaskKey]:
    labels: dict[str, TaskKey] = {}
    for key, task in every.items():
        if fault := task.fault():
            raise MotionFusionError(f"{name_of(key, task)}: {fault}.")
        if task.label and (other := labels.setdefault(task.label, key)) != key:
            raise MotionFusionError(
                f"{other[0]}'s task {every[other].number} and {key[0]}'s task {task.number} are both "
                f"labelled '{task.label}': rename one."
            )
    for key, task in every.items():
        for label in task.awaited_labels:
            if label not in labels:
                known = [name for name, at in labels.items() if every[at].number]
                hint = f"The nearest is '{nearest(label, known)}'." if known else "Give a task that label."
                raise MotionFusionError(
                    f"{name_of(key, task)} waits for '{label}', and no task has that label. {hint}"
                )
    return labels


def _parties(every: dict[TaskKey, Task], labels: dict[str, TaskKey]) -> dict[TaskKey, tuple[TaskKey, ...]]:
    parties: dict[TaskKey, tuple[TaskKey, ...]] = {
        key: (key,) for key, task in every.items() if not task.joins
    }
    for key, task in every.items():
        if task.joins:
            host = labels[task.joins]
            if not every[host].most_guests or host[0] == key[0]:
                why = "which is its own" if host[0] == key[0] else "which nobody can join"
                raise MotionFusionError(f"{key[0]} joins {name_of(host, every[host])}, {why}.")
            parties[host] += (key,)
    for host, (_, *guests) in parties.items():
        _check_guests(name_of(host, every[host]), every[host], [name for name, _ in guests])
    return parties


def _check_guests(what: str, task: Task, names: list[str]) -> None:
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise MotionFusionError(f"{twice} joins {what} twice: remove one of the two.")
    if len(names) < task.guests:
        have = f"only {listed(names, 6)} do" if names else "nobody does"
        raise MotionFusionError(
            f"{what} needs {task.guests} other to join it, and {have}: give it a label, and another "
            "character a 'join' with that label."
        )
    if len(names) > task.most_guests:
        raise MotionFusionError(
            f"{listed(names, 8)} all join {what}, which has room for {task.most_guests}: "
            f"remove {len(names) - task.most_guests} of those tasks."
        )


def _circle(
    events: list[_Event],
    waits: _Waits,
    every: dict[TaskKey, Task],
    parties: dict[TaskKey, tuple[TaskKey, ...]],
) -> MotionFusionError:
    """The refusal of events of which each comes before the next, and the last is the first."""
    links = []
    for earlier, later in pairwise(events):
        awaited = name_of(earlier[0], every[earlier[0]])
        if cued := waits[later][earlier]:
            links.append(f"{name_of(cued, every[cued])} waits for {awaited}")
        elif earlier[0] != later[0] and len(party := parties[later[0]]) > 1:
            late = next(name for name, _ in party if name in dict(parties[earlier[0]]))
            others = " and ".join(name for name, _ in party if name != late)
            shared = name_of(later[0], every[later[0]])
            links.append(f"{others} waits for {late} at {shared}, which {late} comes to after {awaited}")
    return MotionFusionError(
        f"These cues go round in a circle: {'; '.join(reversed(links))}. Remove one, or change the order."
    )
