"""Training a carry policy."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, get_args

import bpy

from ..blender.clips.store import analysis_of, find_clip
from ..blender.props import read_prop
from ..core.errors import MotionFusionError
from ..core.io.files import AnyPath, writable
from ..core.model.report import REPORT_FORMAT, Timings
from ..core.model.shot import Prop
from ..core.progress import Job, Watch, drain, part
from ..core.wording import check_word

if TYPE_CHECKING:
    from ..core.learning.episodes import CarryTask

Curve = list[tuple[int, float]]

STEPS, MAX_STEPS = 500_000, 100_000_000
GOOD_DROP_RATE = 0.05
TRAINED = 0.95
"""The share of the job that is done when testing starts."""


@dataclass(frozen=True)
class TrainResult:
    """What a training run gave.

    Attributes:
        summary: One line about it.
        drop_rate: The share of 200 fresh walks on which the policy dropped the prop.
        problems: A line if that is over 5%.
        report: All that `motion-fusion train --report` writes, as plain data.
    """

    summary: str
    drop_rate: float
    problems: tuple[str, ...]
    report: dict[str, Any]


def train(
    output: AnyPath,
    *,
    prop: bpy.types.Object | None = None,
    shape: str = "sphere",
    size: tuple[float, float, float] | None = None,
    mass: float = 1.0,
    clips: Iterable[str] = (),
    steps: int = STEPS,
    seed: int = 1,
    control: str = "blend",
    senses: str = "full",
    watch: Watch = None,
) -> TrainResult:
    """Train a policy that carries a prop while walking, test it, and write it to `output` (.npz).

    Args:
        prop: An object to take the size from. Else `size`, in metres; by default 0.22 each way.
        shape: "sphere" or "box".
        mass: In kilograms. A `prop` that is a rigid body has its own.
        clips: Clips of the scene's library, whose arm poses are blended. The first is the carry pose.
        control: "blend"; or, for comparison, "joints" or "joints-near".
        senses: "full", or "pose" for the prop's position and rotation alone.
    """
    task = carry_task(
        prop=prop, shape=shape, size=size, mass=mass, clips=clips, control=control, senses=senses
    )
    return drain(train_job(task, output, steps=steps, seed=seed), watch)


def carry_task(
    *,
    prop: bpy.types.Object | None = None,
    shape: str = "sphere",
    size: tuple[float, float, float] | None = None,
    mass: float = 1.0,
    clips: Iterable[str] = (),
    control: Any = "blend",
    senses: Any = "full",
) -> "CarryTask":
    """What to learn, from the arguments of `train`."""
    from ..core.learning.balance import Control, Senses, check_prop
    from ..core.learning.episodes import BALL, CarryTask
    from ..core.learning.references import references_from

    check_word("'shape'", shape, ("sphere", "box"))
    check_word("'control'", control, get_args(Control))
    check_word("'senses'", senses, get_args(Senses))
    scene = bpy.context.scene
    if prop is not None:
        load = read_prop(scene, prop, shape, mass)
    elif shape == "box":
        load = Prop("Box", "box", size or BALL.size, mass)
    else:
        load = Prop(BALL.name, "sphere", (max(size or BALL.size),) * 3, mass)
    check_prop(load)
    return CarryTask(
        load, references_from([analysis_of(find_clip(scene, n)).clip for n in clips]), control, senses
    )


def train_job(
    task: "CarryTask", output: AnyPath, *, steps: int = STEPS, seed: int = 1, curve: Curve | None = None
) -> Job[TrainResult]:
    """`train` in steps. Closing it early writes nothing. The reward curve grows in `curve` as it runs."""
    from ..core.learning.episodes import evaluate
    from ..core.learning.policy import save_policy
    from ..core.learning.training import Trainer

    output = writable(output, ".npz")
    if not 1 <= steps <= MAX_STEPS:
        raise MotionFusionError(f"Can't train for {steps:,} steps: give 1 to {MAX_STEPS:,}.")
    curve, timings = [] if curve is None else curve, Timings()
    with timings.stage("total"):
        with timings.stage("train"):
            policy = yield from part(Trainer(task, steps, seed, curve).run(), 0.0, TRAINED)
        with timings.stage("test"):
            score = yield from part(evaluate(task, policy.act, seed), TRAINED, 1.0)
        save_policy(policy, output)

    summary = f"after {policy.steps:,} steps, it drops '{task.prop.name}' on {score.drop_rate:.1%} of walks"
    advice = f"The policy is not ready: {summary}. Train for more steps, or with other clips."
    problems = (advice,) if score.drop_rate > GOOD_DROP_RATE else ()
    report = {"format": REPORT_FORMAT, "problems": list(problems), "timings": dict(timings), **asdict(score)}
    report |= {"steps": policy.steps, "seed": seed, "reward_curve": [list(point) for point in curve]}
    return TrainResult(summary, score.drop_rate, problems, report)
