"""The source that walks: footsteps planned along a track, with gait cycles and leaps laid over them."""

from dataclasses import dataclass, replace

import numpy as np

from ....clips.library import Library
from ....clips.starter import starter_clip
from ....geometry.surface import Surface
from ....math import curves
from ....math.arrays import Bools, Floats, Ints
from ....model.clip import Clip
from ....model.modes import LEAPS, Mode
from ....model.route import Manner
from ....model.shot import Character
from ....model.track import Phase, Track
from ....skeleton.body import Body
from ...feet.foot_shifts import with_shifts
from ...feet.footsteps import Footsteps, StrideEntry, plan_footsteps
from ...feet.ground import Ground
from ...feet.paths import FootPaths, plan_foot_paths
from ...ik.arm_avoidance import tuck_arms
from ...ik.arm_clearance import TUCKED_SPREAD, clear_torso, fit_through_gaps
from ...ik.handrail import rail_grasps
from ...ik.hands import Grasp
from ...ik.legs import raise_pelvis
from ...layer import Layer, LowerBody
from ...style.arm_rests import rest_arms
from ...style.traits import directed_traits, drifting_traits, personal_traits
from ...style.waiting import Waiting, busy_frames, shift_weight, waiting_of
from ...validation.verdict import STAND_INTERVAL
from ..leaps import flight
from ..leaps.climb import climb
from ..leaps.leap import Leap, LeapSite, apply_to_feet, apply_to_pose, site_of
from .gait_blend import ClipSelector, blend_gaits
from .layout import sample_gaits
from .run_up import run_up_of

SHALLOW_STOOP = 0.1
"""The depth, from 0 to 1, from which a stoop's bent legs are left as they are."""
BRUSHING = 0.3
"""Seconds before and after a touch of another body for which a walker makes itself narrow."""


@dataclass(frozen=True, eq=False)
class Variation:
    """What makes one walk differ from another along the same track.

    Attributes:
        stretch: (frames,), a factor on the step length.
        lead: (frames,), the foot that sets off when nothing else decides it.
        offset: From 0 to 1, the share of its idle clip, and of any stride under way, at which it starts.
        seed: The shot's.
        shifts_feet: Whether one who waits moves its feet. A recorded wait could not be laid over that.
        touches: Frames on which it touched another body. It draws in there, and its arms hang in those waits.
    """

    stretch: Floats
    lead: Ints
    offset: float
    seed: int
    shifts_feet: bool = True
    touches: tuple[int, ...] = ()


def walk_layer(
    character: Character,
    track: Track,
    library: Library,
    surface: Surface,
    fps: float,
    risky: Bools,
    variation: Variation,
) -> tuple[Layer, Floats]:
    """The whole body along a track, and its footprints (steps, 4). Arms avoid the set on `risky` frames."""
    body, seed = character.body, variation.seed
    traits = directed_traits(character, track, fps) + drifting_traits(
        character, seed, np.arange(len(track)) / fps
    )
    if ClipSelector(library, body, character.clips).pick(Manner(Mode.WALK)) is starter_clip(Mode.WALK):
        traits += personal_traits(character, seed)
    waiting = (
        waiting_of(character, track, seed, fps)
        if idle_clip(character, library) is starter_clip(Mode.IDLE)
        else None
    )
    layer, footprints = _walked(character, track, library, surface, fps, risky, variation, traits, waiting)
    if waiting:
        assert layer.legs is not None
        shift_weight(layer.pose, layer.legs.feet, track.facing, waiting)
        roomy = waiting.free & ~curves.widened(risky, STAND_INTERVAL)
        for start, end in curves.runs(roomy):
            roomy[start:end] = not any(start <= frame < end for frame in variation.touches)
        rest_arms(layer.pose, roomy, character.random(seed, "arms"), fps)
    rails = rail_grasps(layer.pose, track, ~busy_frames(character, track, fps), surface, fps)
    return replace(layer, grasps=(*layer.grasps, *rails)), footprints


def _walked(
    character: Character,
    track: Track,
    library: Library,
    surface: Surface,
    fps: float,
    risky: Bools,
    variation: Variation,
    traits: Floats,
    waiting: Waiting | None,
) -> tuple[Layer, Floats]:
    """The steps, cycles and leaps. A track that begins in mid-stride is walked from a run-up."""
    run_up = run_up_of(track, fps)
    shift, rows = (run_up.shift, run_up.rows) if run_up else (0, np.arange(len(track)))
    track, risky = run_up.before(track) if run_up else track, risky[rows]
    body, ground = character.body, Ground(surface, track)
    selector = ClipSelector(library, body, character.clips)
    gait = blend_gaits(
        track, selector, fps, variation.stretch[rows], (traits + waiting.traits if waiting else traits)[rows]
    )

    def stepped(entry: StrideEntry | None) -> tuple[Footsteps, FootPaths]:
        steps = plan_footsteps(track, gait, body, ground, fps, variation.lead[rows], entry)
        if waiting and variation.shifts_feet:
            steps = with_shifts(
                steps, waiting.shifts.later(shift), waiting.free[rows], track, gait, body, ground, fps
            )
        return steps, plan_foot_paths(steps, track, gait, body, ground, fps)

    entry = run_up.entry(variation.offset, lambda at: stepped(at)[1].ankles(body)) if run_up else None
    steps, feet = stepped(entry)
    pose = sample_gaits(track, gait, steps, feet, idle_clip(character, library), body, fps, variation.offset)
    raise_pelvis(pose, feet, (1 - gait.resting) * curves.ramp(gait.stooping, SHALLOW_STOOP, 0.0), fps)
    touching = np.isin(rows, variation.touches) & ~track.in_modes([Mode.IDLE])
    narrow = fit_through_gaps(pose, track, fps, curves.widened(touching, BRUSHING * fps))
    grasps: list[Grasp] = []
    for phase in track.phases:
        if phase.manner.mode in LEAPS:
            site = site_of(phase, track, steps, fps)
            leap = _leap(phase, site, body, surface, int(variation.lead[rows[phase.start]]))
            apply_to_feet(leap, site, feet, fps)
            apply_to_pose(leap, site, pose, selector.pick(phase.manner))
            frames = slice(site.frames.start - shift, site.frames.stop - shift)
            grasps += [replace(grasp, frames=frames) for grasp in leap.grasps]
    clear_torso(pose, narrow, gait.drift, fps)
    if tuck_arms(pose, surface, risky & ~track.in_modes([Mode.CLIMB]), fps):
        clear_torso(pose, narrow, gait.drift, fps, TUCKED_SPREAD)
    prints = [foot.prints[foot.lift >= (run_up.frames if run_up else 0)] for foot in steps.feet]
    footprints = np.concatenate([np.column_stack([each.place, each.yaw]) for each in prints])
    if run_up:
        shown = np.arange(shift, len(track)).clip(0)
        pose, feet = pose.part(shown), feet[shown]
    return Layer(0, pose, np.ones(len(pose.root)), legs=LowerBody(feet), grasps=tuple(grasps)), footprints


def idle_clip(character: Character, library: Library) -> Clip:
    """The clip of the first idle state in a character's state machine."""
    state = character.machine.state_of(Mode.IDLE)
    return ClipSelector(library, character.body, character.clips).pick(
        Manner(Mode.IDLE, clip=state.clip if state else "")
    )


def _leap(phase: Phase, site: LeapSite, body: Body, surface: Surface, lead: int) -> Leap:
    """The paths of a phase's jump, drop or climb."""
    if phase.manner.mode is Mode.CLIMB:
        return climb(site, body, surface, lead)
    return flight.jump(site, body) if phase.manner.mode is Mode.JUMP else flight.drop(site, body)
