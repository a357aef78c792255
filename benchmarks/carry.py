"""Blending against constant blends, against PPO on every joint, and against Stable-Baselines3.

    python -m benchmarks.carry [--figures docs/images] [--keep DIR]

Each figure is the median of three seeds, with 200 fresh episodes each. It takes a quarter of an hour.
"""

import argparse
import importlib.util
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from motion_fusion_addon.core.learning.episodes import CarryTask, Episodes, Score, evaluate
from motion_fusion_addon.core.learning.policy import Policy, load_policy, save_policy
from motion_fusion_addon.core.learning.training import Trainer
from motion_fusion_addon.core.progress import drain

from .common import row

SEEDS = (1, 2, 3)
EARLY, STEPS = 100_000, 500_000
BLENDING, FULL_RANGE = "Blending", "Every joint, full range"
TASKS = {
    BLENDING: CarryTask(),
    FULL_RANGE: CarryTask(control="joints"),
    "Every joint, within 20°": CarryTask(control="joints-near"),
    "Blending, seeing the pose alone": CarryTask(senses="pose"),
}


@dataclass(frozen=True)
class Run:
    policy: Policy
    curve: list[tuple[int, float]]
    seconds: float
    early: Score
    final: Score
    peer: tuple[float, float] | None
    """Stable-Baselines3's seconds and drop rate, taken straight after ours."""


def train(name: str, seed: int) -> Run:
    task, started = TASKS[name], time.process_time()
    trainer = Trainer(task, STEPS, seed)
    job = trainer.run()
    early = next(trainer.policy() for _ in job if trainer.steps >= EARLY)
    final = drain(job)
    seconds, peer = time.process_time() - started, None
    if name == BLENDING and importlib.util.find_spec("stable_baselines3"):
        from .carry_peer import train_peer

        peer = train_peer(task, STEPS, seed)
    first, last = (drain(evaluate(task, policy.act, seed)) for policy in (early, final))
    return Run(final, trainer.curve, seconds, first, last, peer)


def kept_run(name: str, seed: int, folder: Path | None) -> Run:
    """A run from the folder, where it is put first if it is missing."""
    if folder is None:
        return train(name, seed)
    figures = folder / f"{TASKS[name].control}_{TASKS[name].senses}_{seed}.json"
    if not figures.exists():
        run = train(name, seed)
        save_policy(run.policy, figures.with_suffix(".npz"))
        figures.write_text(json.dumps(vars(run) | {"policy": None}, default=asdict))
    kept = json.loads(figures.read_text())
    scores = {key: Score(**kept[key]) for key in ("early", "final")}
    return Run(**kept | scores | {"policy": load_policy(figures.with_suffix(".npz"))})


def constant_drop_rate(action: np.ndarray, seed: int) -> float:
    return drain(evaluate(CarryTask(), lambda seen: np.tile(action, (len(seen), 1)), seed)).drop_rate


def best_constant(candidates: int = 48, walks: int = 8, rounds: int = 6) -> np.ndarray:
    """The cross-entropy method over the six actions, for the fewest drops in five seconds."""
    rng, task = np.random.default_rng(0), CarryTask()
    mean, spread = np.zeros(task.actions), np.full(task.actions, 0.6)
    for _ in range(rounds):
        tried = rng.normal(mean, spread, (candidates, task.actions)).clip(-1, 1)
        episodes, actions = Episodes(task, candidates * walks, rng), tried.repeat(walks, axis=0)
        drops = np.sum([episodes.step(actions)[0].dropped for _ in range(150)], axis=0)
        best = tried[np.argsort(drops.reshape(candidates, walks).sum(axis=1))[: candidates // 6]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.02
    return mean


def percent(shares) -> float:
    return 100 * float(np.median(list(shares)))


def compare_with_peer(ours: list[Run]) -> None:
    seconds, drops = zip(*(run.peer for run in ours), strict=True)
    own_seconds = np.median([run.seconds for run in ours])
    row("Carry: 500,000 steps, beside Stable-Baselines3", own_seconds, np.median(seconds), "s", at_most=1)
    held = 100 - percent(run.final.drop_rate for run in ours)
    row("Carry: episodes held, beside Stable-Baselines3", held, 100 - percent(drops), "%", at_least=0.97)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figures", type=Path, metavar="DIR", help="draw the reward curves and the poses")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each run here, and reuse it")
    args = parser.parse_args()

    for name, action in (("uniform", np.zeros(CarryTask().actions)), ("best constant", best_constant())):
        drops = percent(constant_drop_rate(action, seed) for seed in SEEDS)
        row(f"Carry: drops with the {name} blend", drops, 90, "%", at_least=1)

    runs = {name: [kept_run(name, seed, args.keep) for seed in SEEDS] for name in TASKS}
    for name, group in runs.items():
        most, least = ({"at_most": 1}, {"at_least": 1}) if name == BLENDING else ({}, {})
        row(f"Carry, {name}: drops at 100,000", percent(run.early.drop_rate for run in group), 100, "%")
        row(f"Carry, {name}: drops at 500,000", percent(run.final.drop_rate for run in group), 5, "%", **most)
        row(f"Carry, {name}: in place", percent(run.final.in_place for run in group), 95, "%", **least)
        row(f"Carry, {name}: at the limit", percent(run.final.at_limit for run in group), 5, "%", **most)
    ours, theirs = (percent(run.early.drop_rate for run in runs[name]) for name in (BLENDING, FULL_RANGE))
    row("Carry: blending's lead over full-range PPO at 100,000", theirs - ours, 40, "points", at_least=1)

    if args.figures:
        from .carry_figures import draw_curves, draw_poses

        draw_curves({name: [run.curve for run in group] for name, group in runs.items()}, args.figures)
        draw_poses({name: runs[name][0].policy for name in list(TASKS)[:3]}, args.figures)
    if all(run.peer for run in runs[BLENDING]):
        compare_with_peer(runs[BLENDING])
    else:
        print("To compare with Stable-Baselines3: pip install stable-baselines3")


if __name__ == "__main__":
    main()
