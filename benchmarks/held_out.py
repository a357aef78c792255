"""Leave one take out: how near matched motion comes to a real take that its library lacks.

The performer's body is sent along the take's route at the take's speed, once with a pack of all the other
takes, and once with only their single strides. `python -m benchmarks.held_out FOLDER` tries other takes.
"""

import sys
from pathlib import Path

import numpy as np
from performers import takes_in
from staging import floor, fused, mannequin

from motion_fusion_addon.core.clips.packs.building import build_pack, screened
from motion_fusion_addon.core.math import curves
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.math.arrays import Floats
from motion_fusion_addon.core.math.polylines import distances_along
from motion_fusion_addon.core.model.modes import Mode
from motion_fusion_addon.core.skeleton.edits import facing
from motion_fusion_addon.core.skeleton.motion import Motion

from .common import data_folder, leave, row

UNDER_WAY, BACKWARDS = 0.4, -0.3
"""m/s ahead. No route asks for walking backwards, so such takes are not left out."""
RUN_IN_SECONDS, WAYPOINT_GAP, PAUSE = 3.0, 1.0, 4.0
"""s of route added where a take begins or ends under way; metres between waypoints; s of standing first."""
PLACE_WEIGHT = 0.1
"""In aligning only: the cost of a metre between the two pelvises, beside one between the poses."""


def route_of(take: Motion) -> dict:
    """The keys of a character who goes the way that a take does."""
    path = curves.smooth(take.root * (1, 1, 0), 0.2 * take.fps)
    speed, along = rot.norm(curves.velocity(path, take.fps)), distances_along(path)
    cruise, edge = float(np.median(speed[speed > 0.75 * speed.max()])), round(0.5 * take.fps)
    marks = np.linspace(0, along[-1], round(along[-1] / WAYPOINT_GAP) + 1)
    points = list(curves.sample(path, np.interp(marks, along, np.arange(len(path)))))
    if speed[:edge].mean() > UNDER_WAY:
        points.insert(0, points[0] + RUN_IN_SECONDS * cruise * rot.unit(points[0] - points[1]))
    if speed[-edge:].mean() > UNDER_WAY:
        points.append(points[-1] + RUN_IN_SECONDS * cruise * rot.unit(points[-1] - points[-2]))
    start, *via, goal = map(tuple, points)
    return {
        "start": start,
        "via": via,
        "goal": goal,
        "speed": cruise,
        "heading": facing(take)[0],
        "delay": PAUSE,
    }


def distance(take: Motion, ours: Motion) -> float:
    """Metres between the joints, from the floor under the pelvis, after dynamic time warping.

    The take may begin and end anywhere in ours. Each of its frames goes on by up to two of ours.
    """

    def poses(motion: Motion) -> Floats:
        return motion.positions() - motion.root[:, None] * (1, 1, 0)

    own = poses(ours)
    apart = np.array([rot.norm(own - pose).mean(1) for pose in poses(take)])
    costs = apart + PLACE_WEIGHT * rot.norm(take.root[:, None] - ours.root)
    totals, sums, columns = costs[0], apart[0], np.arange(len(ours))
    before = (columns - np.arange(3)[:, None]).clip(0)
    for cost, gap in zip(costs[1:], apart[1:], strict=True):
        best = before[totals[before].argmin(0), columns]
        totals, sums = totals[best] + cost, sums[best] + gap
    return float(sums[totals.argmin()] / len(take))


def distances(folder: Path) -> dict[str, tuple[Mode, float, float]]:
    """By each plain take of forward travel: its mode, and its distance from matching and from the stride."""
    takes = takes_in(folder)
    recordings = {name: each for name, take in takes.items() if (each := screened(take))}
    found = {}
    for name, own in recordings.items():
        take, mode = takes[name].whole.motion, takes[name].used.mode
        plain = (own.grounded & own.unoccupied).all() and own.poses.travel[:, 0].min() > BACKWARDS
        if mode in (Mode.WALK, Mode.RUN) and plain:
            pack = build_pack("Others", [each for each in recordings.values() if each is not own])
            clips = tuple(each.clip for other, each in takes.items() if other != name and each.used.mode)
            results = (
                fused(
                    [floor(-40, 40, half_width=40)],
                    mannequin(body=take.body, packs=packs, **route_of(take)),
                    clips=clips,
                    fps=take.fps,
                )
                for packs in ((pack,), ())
            )
            found[name] = mode, *(distance(take, each.performances["Ada"].motion) for each in results)
    return found


def main() -> None:
    found = distances(Path(sys.argv[1]) if sys.argv[1:] else data_folder() / "takes" / "male1")
    for name, (_, matched, stride) in found.items():
        print(f"{name}: {100 * matched:.1f} cm matched, {100 * stride:.1f} cm from the single stride")
    for mode in (Mode.WALK, Mode.RUN):
        if pairs := [(100 * ours, 100 * peer) for own, ours, peer in found.values() if own is mode]:
            nearer = sum(ours < peer for ours, peer in pairs)
            what = f"Joints from {len(pairs)} held-out {mode}s (nearer in {nearer}), beside one stride"
            row(what, *np.mean(pairs, axis=0), "cm", at_most=1)


if __name__ == "__main__":
    main()
    leave()
