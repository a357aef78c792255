"""Solve one character's motion along its track: the stages of the solving layer, in order."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..modes import LEAPS, Mode
from ..motion import curves
from ..motion.body import Body
from ..motion.clip import Motion
from ..motion.library import Library
from ..plan import Phase, Track
from ..shot import Character
from ..take import Performance
from ..world.surface import Surface
from . import flight, pins
from .arms import clear_torso, squeeze
from .climb import climb
from .constraints import Headroom, LegReach
from .dodging import dodge
from .feet import Feet, draw_feet
from .footsteps import plan_footsteps
from .gait import Repertoire, first_manner, gait_of
from .gaze import look
from .gestures import gesture_with
from .ground import Ground
from .hands import Grasp, reach_for, take_hold
from .hurdling import knees_out
from .leap import Leap, Site, move_body, move_feet, site_of
from .legs import pose_legs, push_off, straighten
from .optimiser import Constraint, displace
from .pose import Pose
from .stooping import GAP, room_above
from .style import lay_out
from .targets import path_of
from .verdict import at_risk, judge

STEP_VARIATION = 0.04
"""The most by which a character's steps are longer or shorter than the clip's, so that none march in time."""
SHORTER = 0.9
GRAZE = 0.018
"""Metres of a cut into the set from which other footsteps are tried."""


@dataclass(frozen=True, eq=False)
class Setting:
    """What every character of a shot is solved on. `eyes` holds (frames, 3) for each who is greeted."""

    surface: Surface
    library: Library
    fps: float
    seed: int
    eyes: Mapping[str, Floats]


def perform(character: Character, track: Track, setting: Setting) -> Performance:
    """Solve a track. Where the body grazes the set, try setting off on the other foot, and shorter steps."""
    variation, offset, foot = character.random(setting.seed, "manner").random(3)
    stretch, lead = 1 + STEP_VARIATION * (2 * variation - 1), int(foot < 0.5)
    risky, tried = at_risk(track, character, setting.fps), []
    for step, side in ((stretch, lead), (stretch, 1 - lead), (SHORTER * stretch, lead)):
        tried.append(_attempt(character, track, setting, risky, step, side, offset))
        if tried[-1].penetration < GRAZE:
            break
    return min(tried, key=lambda one: one.penetration)


def _attempt(
    character: Character,
    track: Track,
    setting: Setting,
    risky: Bools,
    stretch: float,
    lead: int,
    offset: float,
) -> Performance:
    """Plan the footprints, lay the clips along the track, and correct them to meet every constraint."""
    body, fps, surface = character.body, setting.fps, setting.surface
    repertoire = Repertoire(setting.library, body, character.clips)
    gait = gait_of(track, repertoire, fps, stretch)
    ground = Ground(surface, track)
    steps = plan_footsteps(track, gait, body, ground, fps, lead)
    feet = draw_feet(steps, track, gait, body, ground, fps)
    idle = repertoire.pick(first_manner(track, Mode.IDLE))
    pose = lay_out(track, gait, steps, feet, idle, body, fps, offset)
    straighten(pose, feet, (1 - gait.resting) * curves.ramp(gait.stooping, 0.1, 0.0), fps)
    narrow = squeeze(pose, track, fps)

    grasps: list[Grasp] = []
    for phase in track.phases:
        if phase.manner.mode in LEAPS:
            site = site_of(phase, track, steps, fps)
            leap = _leap(phase, site, body, surface, lead)
            move_feet(leap, site, feet, fps)
            move_body(leap, site, pose, repertoire.pick(phase.manner))
            grasps += leap.grasps
    clear_torso(pose, narrow, fps)
    if dodge(pose, surface, risky & ~track.in_modes([Mode.CLIMB]), fps):
        clear_torso(pose, narrow, fps)
    for gesture in track.gestures:
        # Both take the library's clip rather than their own, so that their hands shake as one.
        clip = setting.library.pick(
            gesture.mode, body, None, character.clips if gesture.mode is Mode.WAVE else ()
        )
        if grasp := gesture_with(gesture, pose, clip, track.facing, setting.eyes[gesture.partner], fps):
            grasps.append(grasp)
    grasps += pins.apply(character.pins, pose, feet, track, surface, fps)

    push_off(pose, feet, fps)
    displace(pose, _constraints(pose, feet, grasps, track), fps, character.fidelity)
    for target in character.looks:
        look(pose, path_of(target.target, len(track)), track.facing, target.start, target.end, fps)
    for grasp in grasps:
        take_hold(grasp, pose)
    rotations = pose_legs(pose, feet, knees_out(pose, feet, track, fps), fps)
    motion = Motion(body, fps, pose.root, rotations, pose.grip if pose.grip.any() else None)
    verdict = judge(motion, character, track, surface, risky)
    footprints = np.concatenate([np.column_stack([own.prints.place, own.prints.yaw]) for own in steps.feet])
    return Performance(
        motion, feet.free < 1e-9, footprints, verdict.skate, verdict.penetration, None, verdict.problems
    )


def _leap(phase: Phase, site: Site, body: Body, surface: Surface, lead: int) -> Leap:
    if phase.manner.mode is Mode.CLIMB:
        return climb(site, body, surface, lead)
    return flight.jump(site, body) if phase.manner.mode is Mode.JUMP else flight.drop(site, body)


def _constraints(pose: Pose, feet: Feet, grasps: list[Grasp], track: Track) -> list[Constraint]:
    constraints: list[Constraint] = [LegReach(pose, feet), *(reach_for(grasp, pose) for grasp in grasps)]
    room = room_above(track, pose.body)
    low = np.flatnonzero(room < 1.1 * pose.body.height)
    if len(low):
        constraints.append(Headroom(pose, track.position[:, 2] + room - 0.8 * GAP, low))
    return constraints
