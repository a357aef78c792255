"""The track of a character that has the set to itself."""

from ..motion.abilities import abilities_of
from ..plan import Route, Track
from ..shot import Character
from .course import course_of
from .cruise import cruise_of
from .pace import pace_of
from .stretch import stretch_of, track_of


def solo_track(character: Character, route: Route, fps: float) -> Track:
    """Pace a route at the character's speed, from a stand to a stand."""
    course = course_of(route)
    cruise = cruise_of(course, character, character.speed or abilities_of(character.body).walk)
    facing = course.heading[0] if character.heading is None else character.heading
    pace = pace_of(course, cruise, character, facing, max(character.delay, 0.3))
    stretch = stretch_of(pace, pace.solo, character, fps)
    return track_of([stretch], stretch.last + round(0.5 * fps))
