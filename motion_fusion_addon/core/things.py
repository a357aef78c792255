"""The things of a solved shot: the movement of each prop and each leaf, and how well they were handled."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from .animation.validation.contacts import Contact, body_cuts, door_contact, prop_contacts, seat_contacts
from .geometry.surface import Surface
from .model.schedule import Schedule
from .model.shot import Shot
from .model.take import Performance
from .model.things import Movement, joined
from .skeleton.motion import Motion
from .tasks.handling import spans_of
from .tasks.open_door import HoldDoor


def with_things(
    shot: Shot, plan: Schedule, solved: dict[str, Performance], surface: Surface
) -> tuple[dict[str, Performance], tuple[Movement, ...]]:
    """The performances with the figures and problems of their contacts, and every movement over the whole
    shot.
    """
    motions = {name: one.motion for name, one in solved.items()}
    frames, pieces = len(next(iter(motions.values()))), defaultdict(list)
    for each in (*plan.swings, *(each for one in solved.values() for each in one.moved)):
        pieces[each.name].append(each)
    moved = {name: joined(own, frames) for name, own in pieces.items()}
    grips = [taking.grip for track in plan.tracks.values() for _, taking, _ in spans_of(track.timeline)]
    props, balanced = (
        {grip.thing.name: grip.thing for grip in grips},
        {grip.thing.name for grip in grips if grip.balances},
    )
    contacts: list[Contact] = []
    for name, motion in motions.items():
        contacts += seat_contacts(name, motion, plan.tracks[name], surface)
    for name in sorted((props.keys() & moved.keys()) - balanced):
        contacts += body_cuts(moved[name], props[name].triangles, motions, name)
        contacts += prop_contacts(moved[name], props[name].triangles, motions, surface)
    for door in shot.doors:
        for part in (part for part in door.parts if part.name in moved):
            contacts += body_cuts(moved[part.name], part.triangles, motions, door.name)
    contacts += _door_contacts(plan, moved, motions)
    measured = {
        name: _with_contacts(one, [each for each in contacts if each.character == name])
        for name, one in solved.items()
    }
    return measured, tuple(moved.values())


def _door_contacts(
    plan: Schedule, moved: dict[str, Movement], motions: dict[str, Motion]
) -> Iterator[Contact]:
    """For each opening of a door, the gap to the leaf that the hand is nearest to."""
    for name, track in plan.tracks.items():
        for timed in track.timeline:
            if isinstance(act := timed.act, HoldDoor) and act.opens is not None:
                frame = timed.start + act.opens
                gaps = (
                    door_contact(
                        moved[leaf.parts[0]], leaf.triangles, frame, name, motions[name], act.doorway.name
                    )
                    for leaf in act.doorway.leaves
                    if frame < len(motions[name])
                )
                yield from sorted(gaps, key=lambda each: each.metres)[:1]


def _with_contacts(performance: Performance, contacts: list[Contact]) -> Performance:
    if not contacts:
        return performance
    contacts = sorted(contacts, key=lambda each: each.metres)
    problems = filter(None, (each.problem() for each in {each.fault: each for each in contacts}.values()))
    worst = {each.measure: each.metres for each in contacts}
    return replace(performance, handling=worst, problems=(*performance.problems, *problems))
