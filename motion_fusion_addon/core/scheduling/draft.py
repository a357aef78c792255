"""A plan of the whole cast for one set of tasks: routed, forecast, and settled."""

import math
from dataclasses import dataclass, replace

from ..model.limits import check_length
from ..model.machine.facts import Fact
from ..model.report import Problem
from ..model.shot import Shot
from ..model.track import Track
from ..progress import Job, part
from .behaviour.pauses import first_pause, has_several_stands, may_pause, paused, with_idle_states
from .behaviour.sight import Onlookers, eyes_of
from .planning_pass import PlanningPass, plan_pass
from .ranking import settle
from .staging.facings import faces_what_moves, with_facings
from .staging.itinerary import Itineraries, itineraries_of
from .timing.solo_planner import SoloPlanner
from .timing.speed_profile import CHOSEN_HERE
from .tracks import shot_length, tracks_of

MOST_PAUSES = 8
"""For one character. Each takes a new plan."""


@dataclass(frozen=True, eq=False)
class Draft:
    """Everyone's moves and tracks, and the pauses that could not be made."""

    run: PlanningPass
    tracks: dict[str, Track]
    problems: tuple[Problem, ...] = ()


def draft_of(shot: Shot, alone: SoloPlanner) -> Job[Draft]:
    """Plan the cast, and again for as long as a machine asks for one more pause."""
    plans = yield from part(itineraries_of(shot, alone.routes), 0.0, 0.45)
    if faces_what_moves(shot):
        forecast = yield from part(_forecast(shot, plans, alone), 0.45, 0.45)
        shot = with_facings(shot, forecast, tracks_of(shot, forecast))
        plans = yield from part(itineraries_of(shot, alone.routes), 0.45, 0.45)
    draft = yield from part(_settled(shot, plans, alone), 0.45, 1.0)
    pausing, problems = [each.name for each in shot.characters if may_pause(each)], []
    for count in range(MOST_PAUSES + 1 if pausing else 0):
        onlookers = _onlookers(shot, draft.tracks, alone)
        pauses = {name: pause for name in pausing if (pause := first_pause(draft.run.moves[name], onlookers))}
        pauses = {name: pause for name, pause in pauses.items() if pause.start < (shot.seconds or math.inf)}
        for name, pause in list(pauses.items()):
            if math.isinf(pause.end) or count == MOST_PAUSES:
                what = "stand for ever" if math.isinf(pause.end) else f"stop more than {MOST_PAUSES} times"
                message = f"{name}'s state machine would have it {what}, so it walks on: change that rule."
                problems.append(Problem(message, name, round(pause.start * shot.fps)))
                pausing.remove(name)
                del pauses[name]
            else:
                check_length(len(shot.characters), shot.frames or math.ceil(pause.end * shot.fps))
                plans.legs[name] = yield from part(paused(plans.legs[name], pause, alone.routes), 1, 1)
        if not pauses:
            break
        draft = yield from part(_settled(shot, plans, alone), 1.0, 1.0)
    if choosing := [each.name for each in shot.characters if has_several_stands(each)]:
        onlookers = _onlookers(shot, draft.tracks, alone)
        for name in choosing:
            draft.tracks[name] = with_idle_states(draft.tracks[name], plans.legs[name][0], onlookers)
    return replace(draft, problems=tuple(problems))


def _forecast(shot: Shot, plans: Itineraries, alone: SoloPlanner) -> Job[PlanningPass]:
    """The pass in which nobody gives way."""
    forecast = yield from plan_pass(plans, list(plans.legs), alone, shot.seed)
    check_length(len(shot.characters), shot_length(shot, forecast))
    return forecast


def _settled(shot: Shot, plans: Itineraries, alone: SoloPlanner) -> Job[Draft]:
    forecast = yield from part(_forecast(shot, plans, alone), 0.0, 0.2)
    if any(Fact.NEAR in character.machine.facts_tested(CHOSEN_HERE) for character in shot.characters):
        alone = replace(alone, onlookers=_onlookers(shot, tracks_of(shot, forecast), alone))
    run = yield from part(settle(shot, plans, forecast, alone), 0.2, 1.0)
    return Draft(run, tracks_of(shot, run))


def _onlookers(shot: Shot, tracks: dict[str, Track], alone: SoloPlanner) -> Onlookers:
    eyes = {each.name: eyes_of(each, tracks[each.name].position) for each in shot.characters}
    return Onlookers(eyes, alone.routes.world.surface, shot.fps)
