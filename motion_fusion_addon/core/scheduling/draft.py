"""A draft schedule: all characters routed, forecast without avoidance, then planned round each other."""

import math
from dataclasses import dataclass, replace

from ..model.limits import check_length
from ..model.machine.facts import Fact
from ..model.report import Problem
from ..model.shot import Shot
from ..model.track import Track
from ..progress import Job, part
from .behaviour.pauses import first_pause, has_several_idle_states, may_pause, paused, with_idle_states
from .behaviour.sight import Onlookers, eyes_of
from .planning_pass import PlanningPass, plan_pass
from .ranking import settle
from .staging.facings import faces_what_moves, with_facings
from .staging.itinerary import Itineraries, itineraries_of
from .timing.solo_planner import SoloPlanner
from .timing.speed_profile import CHOSEN_HERE
from .tracks import shot_length, tracks_of

MOST_PAUSES = 8
"""The most pauses for one character. Each costs a new plan of the whole cast."""


@dataclass(frozen=True, eq=False)
class Draft:
    """A planning pass, the tracks made from it, and a problem for each pause that could not be made."""

    planning_pass: PlanningPass
    tracks: dict[str, Track]
    problems: tuple[Problem, ...] = ()


def draft_of(shot: Shot, solo: SoloPlanner) -> Job[Draft]:
    """Plan every character, then plan again for as long as a state machine asks for one more pause."""
    itineraries = yield from part(itineraries_of(shot, solo.routes), 0.0, 0.45)
    if faces_what_moves(shot):
        forecast = yield from part(_forecast(shot, itineraries, solo), 0.45, 0.45)
        shot = with_facings(shot, forecast, tracks_of(shot, forecast))
        itineraries = yield from part(itineraries_of(shot, solo.routes), 0.45, 0.45)
    draft = yield from part(_settled(shot, itineraries, solo), 0.45, 1.0)
    pausing, problems = [each.name for each in shot.characters if may_pause(each)], []
    for count in range(MOST_PAUSES + 1 if pausing else 0):
        onlookers = _onlookers(shot, draft.tracks, solo)
        pauses = {
            name: pause
            for name in pausing
            if (pause := first_pause(draft.planning_pass.moves[name], onlookers))
        }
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
                itineraries.legs[name] = yield from part(
                    paused(itineraries.legs[name], pause, solo.routes), 1, 1
                )
        if not pauses:
            break
        draft = yield from part(_settled(shot, itineraries, solo), 1.0, 1.0)
    if choosing := [each.name for each in shot.characters if has_several_idle_states(each)]:
        onlookers = _onlookers(shot, draft.tracks, solo)
        for name in choosing:
            draft.tracks[name] = with_idle_states(draft.tracks[name], itineraries.legs[name][0], onlookers)
    return replace(draft, problems=tuple(problems))


def _forecast(shot: Shot, itineraries: Itineraries, solo: SoloPlanner) -> Job[PlanningPass]:
    """A planning pass without collision avoidance. Refuses a shot that would be too long."""
    forecast = yield from plan_pass(itineraries, list(itineraries.legs), solo, shot.seed)
    check_length(len(shot.characters), shot_length(shot, forecast))
    return forecast


def _settled(shot: Shot, itineraries: Itineraries, solo: SoloPlanner) -> Job[Draft]:
    """Forecast the itineraries, then plan them with collision avoidance."""
    forecast = yield from part(_forecast(shot, itineraries, solo), 0.0, 0.2)
    if any(Fact.NEAR in character.machine.facts_tested(CHOSEN_HERE) for character in shot.characters):
        solo = replace(solo, onlookers=_onlookers(shot, tracks_of(shot, forecast), solo))
    planning_pass = yield from part(settle(shot, itineraries, forecast, solo), 0.2, 1.0)
    return Draft(planning_pass, tracks_of(shot, planning_pass))


def _onlookers(shot: Shot, tracks: dict[str, Track], solo: SoloPlanner) -> Onlookers:
    eyes = {each.name: eyes_of(each, tracks[each.name].position) for each in shot.characters}
    return Onlookers(eyes, solo.routes.world.surface, shot.fps)
