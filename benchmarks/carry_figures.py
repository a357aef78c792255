"""The figures of docs/carry.md: reward against steps, and the poses that each kind of policy learns."""

from pathlib import Path

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from motion_fusion_addon.core.learning.balance import Balance
from motion_fusion_addon.core.learning.episodes import BALL, Episodes
from motion_fusion_addon.core.learning.policy import Policy
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.joints import ELBOWS, REFERENCE, SHOULDERS, WRISTS, joint_positions
from motion_fusion_addon.core.skeleton.mannequin.bones import BONES
from motion_fusion_addon.core.skeleton.mannequin.figure import mannequin_skin
from motion_fusion_addon.core.skeleton.mannequin.measures import JOINT_OF_BONE

COLOURS = ("#2673c9", "#d1442e", "#e09b1a", "#888888")
CLOTHES = np.array(
    [(0.25, 0.55, 0.88), (0.3, 0.33, 0.42), (0.9, 0.77, 0.65), (0.9, 0.9, 0.9), (0.3, 0.2, 0.2)]
)
MOMENTS = (60, 120, 180, 240)
VIEWS = np.radians([-90, -20])


def draw_curves(curves: dict[str, list], folder: Path) -> None:
    """The median of the seeds as a line, and their range as a band."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for (name, runs), colour in zip(curves.items(), COLOURS, strict=True):
        steps = np.array(runs[0])[:, 0]
        rewards = np.array([np.interp(steps, *np.transpose(run)) for run in runs])
        axes.plot(steps / 1000, np.median(rewards, axis=0), color=colour, label=name)
        axes.fill_between(
            steps / 1000, rewards.min(axis=0), rewards.max(axis=0), color=colour, alpha=0.15, lw=0
        )
    axes.set(xlabel="Thousands of steps", ylabel="Mean reward of an episode", xlim=(0, 500), ylim=(0, 300))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(folder / "carry_reward.png", dpi=110)


def draw_poses(policies: dict[str, Policy], folder: Path) -> None:
    """A row for each policy: the same moments of the same walk, from the side and from the front."""
    figure = Figure(figsize=(10, 1.75 * len(policies)), layout="constrained")
    for strip, (name, policy) in zip(figure.subfigures(len(policies)), policies.items(), strict=True):
        strip.suptitle(name, x=0.01, ha="left", fontsize=10)
        panels = strip.subplots(1, len(VIEWS) * len(MOMENTS)).reshape(len(VIEWS), -1)
        episodes = Episodes(policy.task, 1, np.random.default_rng(0))
        for frame in range(max(MOMENTS) + 1):
            episodes.step(policy.act(episodes.observe()))
            if frame in MOMENTS:
                for axes, azimuth in zip(panels[:, MOMENTS.index(frame)], VIEWS, strict=True):
                    _draw_carrier(axes, episodes.balance, azimuth)
    figure.savefig(folder / "carry_poses.png", dpi=110)


def _posed_skin(balance: Balance) -> np.ndarray:
    """The mannequin's points in the carrier's frame."""
    skin, body, pose = mannequin_skin(), balance.arms.body, balance.arms.pose(balance.angles[0])
    turns = REFERENCE.copy()
    turns[SHOULDERS], turns[ELBOWS], turns[WRISTS] = pose.upper, pose.forearm, pose.hand
    joints = joint_positions(body.offsets, body.offsets[0] - balance.arms.middle, turns)[JOINT_OF_BONE]
    heads = np.array([BONES[joint].head for joint in JOINT_OF_BONE])
    moved = joints + rot.rotate(turns[JOINT_OF_BONE], (skin.points[:, None] - heads) / 100)
    return np.einsum("pb,pbi->pi", skin.weights, moved)


def _draw_carrier(axes, balance: Balance, azimuth: float) -> None:
    around, up = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(-np.pi / 2, np.pi / 2, 13))
    grid = np.stack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)], axis=-1)
    ball = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2).reshape(-1, 4, 3)
    skin = mannequin_skin()
    quads = np.concatenate([_posed_skin(balance)[skin.quads], balance.offsets()[0] + ball * BALL.size[0] / 2])
    colours = np.concatenate([CLOTHES[skin.materials], np.tile((0.95, 0.5, 0.2), (len(ball), 1))])

    quads = rot.rotate(rot.multiply(rot.about(rot.Y, 0.15), rot.about(rot.Z, -azimuth)), quads)
    normals = rot.unit(rot.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1]))
    colours = colours * (0.65 + 0.35 * normals @ (0.7, -0.3, 0.64))[:, None]
    order = np.argsort(quads[..., 0].mean(axis=1))
    order = order[normals[order, 0] > 0]
    axes.add_collection(PolyCollection(quads[order, :, 1:], color=colours[order], linewidths=0.2))
    centre = -0.17 * np.sin(azimuth)
    axes.set(xlim=(centre - 0.42, centre + 0.42), ylim=(-0.6, 0.4), aspect="equal")
    axes.axis("off")
