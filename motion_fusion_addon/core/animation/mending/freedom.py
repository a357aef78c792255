"""What mending may move: not a planted foot, a hand that holds on, or a body that a task has posed.

An elbow may always swivel, as that leaves the hand where it is. A seat leaves the arms free, and a prop or a
door the whole body.
"""

import numpy as np

from ...math import curves
from ...math.arrays import Bools, Floats
from ...model.modes import Mode
from ...model.shot import Character
from ...model.track import Track
from ...skeleton.joints import WRISTS
from ..ik.pins import FADE, side_of
from ..layer import Layer
from .remedies import Freedom

RELEASE = 0.1
"""Seconds, the sigma over which a body comes free after a task."""
LETTING_GO = 0.015
"""Metres that a hand cuts into the set, from which it need not stay on a rail."""
LIFTED = 0.5
"""The root of a foot's swing weight, from which it is wholly free."""


def freedom_of(layer: Layer, character: Character, track: Track, cuts: Floats, fps: float) -> Freedom:
    """For the layer of a whole track, with a `Verdict`'s cuts."""
    assert layer.legs is not None
    posed, held = track.scripted | track.seated, np.zeros((len(track), 2))
    loaded = np.full(len(track), character.carry is not None)
    for timed in track.timeline:
        posed[timed.start : timed.end] |= timed.act.acts and not timed.segment.gesture
        loaded[timed.start : timed.end] |= bool(timed.task.load)
        if timed.segment.seated is not None and (way := timed.segment.trajectory) and way.walked is not None:
            steps = posed[timed.start : timed.start + len(way.walked)]  # to a seat, or away from it
            steps &= ~way.walked[: len(steps)]
    using, pinned = np.zeros((2, len(track)), bool)
    for thing in layer.things:
        using[thing.movement.frames] = True
    for pin in character.pins:
        pinned[curves.frame_span(pin.start - FADE, pin.end + FADE, len(track), fps)] = True
        if "hand" in pin.limb:
            weight = curves.window(np.arange(len(track)) / fps, pin.start, pin.end, FADE)
            held[:, side_of(pin)] = np.maximum(held[:, side_of(pin)], weight)
    stairs = track.in_modes([Mode.STAIRS])
    for grasp in layer.grasps:
        on_rail = grasp.direct and stairs[grasp.frames].all()
        if on_rail and cuts[grasp.frames, WRISTS[grasp.side]].max(initial=0) > LETTING_GO:
            continue
        binding = grasp.weight if grasp.binding is None else grasp.binding
        held[grasp.frames, grasp.side] = np.maximum(held[grasp.frames, grasp.side], binding)
    carrying = curves.envelope((loaded & ~using).astype(float), RELEASE * fps)
    posed &= track.seated | ~using
    body, arms = _outside(posed | pinned, fps), _outside(posed & ~track.seated, fps)
    hands = (1 - np.maximum(held, carrying[:, None])) * arms[:, None]
    return Freedom(body, hands, curves.ramp(np.sqrt(layer.legs.feet.swing_weight), 0.0, LIFTED))


def _outside(frames: Bools, fps: float) -> Floats:
    """(frames,), 0 on some frames, and eased to 1 round them."""
    return (1 - curves.envelope(frames.astype(float), RELEASE * fps)) * ~frames
