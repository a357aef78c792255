"""A trained policy, and its file: a NumPy .npz of plain numbers and text."""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ..errors import MotionFusionError
from ..io.files import AnyPath, atomic, readable
from ..math.arrays import Floats
from ..model.shot import Prop
from .balance import Control
from .episodes import CarryTask
from .network import HIDDEN, Layers, forward
from .references import References

FORMAT = 1
SHIPPED = {"sphere": Path(__file__).with_name("ball.npz"), "box": Path(__file__).with_name("box.npz")}
MAX_BYTES = 2**20
"""Of a policy file, unpacked. Ours take about 30 kB."""
MAX_DEVIATIONS = 10.0
"""Standard deviations at which a normalised observation is clipped."""


def normalised(observations: Floats, mean: Floats, spread: Floats) -> Floats:
    """Observations as the network takes them, in standard deviations from their mean in training."""
    return ((observations - mean) / spread).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Policy:
    """A network, with the task that it learned, for how many steps, and from which seed."""

    task: CarryTask
    layers: Layers
    mean: Floats
    spread: Floats
    steps: int
    seed: int

    def act(self, observations: Floats) -> Floats:
        """The likeliest actions (carriers, actions)."""
        return forward(self.layers, normalised(observations, self.mean, self.spread))[-1]


def save_policy(policy: Policy, path: AnyPath) -> None:
    """Write a policy, whole or not at all."""
    task, prop = policy.task, policy.task.prop
    thing = {"name": prop.name, "shape": prop.shape, "size": prop.size, "mass": prop.mass}
    about = {"control": task.control, "senses": task.senses, "steps": policy.steps, "seed": policy.seed}
    arrays: dict[str, Any] = {f"layer_{index}": layer for index, layer in enumerate(policy.layers)}
    arrays |= vars(task.references) | {"mean": policy.mean, "spread": policy.spread}
    with atomic(path) as scratch, scratch.open("wb") as stream:
        np.savez(stream, format=FORMAT, about=json.dumps({**about, "prop": thing}), **arrays)


def load_policy(path: AnyPath) -> Policy:
    """Read a policy. Nothing in the file is run."""
    path = readable(path, "policy")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError("too large")
        with np.load(path, allow_pickle=False) as stored:
            if (version := int(stored["format"])) > FORMAT:
                raise MotionFusionError(
                    f"The policy {path} has format {version}, and this version reads up to format "
                    f"{FORMAT}: update Motion Fusion."
                )
            return _checked(_unpacked(stored))
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        MemoryError,
        RuntimeError,
        TypeError,
        ValueError,
    ):
        raise MotionFusionError(
            f"{path} is no carry policy, or is damaged: make one with 'motion-fusion train carry'."
        ) from None


def _unpacked(stored: Any) -> Policy:
    def numbers(name: str) -> Floats:
        return np.asarray_chkfinite(stored[name], float)

    about = json.loads(str(stored["about"]))
    references = References(numbers("pads"), numbers("hands"), numbers("guides"))
    task = CarryTask(Prop(**about["prop"]), references, about["control"], about["senses"])
    layers = [numbers(f"layer_{index}").astype(np.float32) for index in range(2 * len(HIDDEN) + 2)]
    return Policy(task, layers, numbers("mean"), numbers("spread"), about["steps"], about["seed"])


def _checked(policy: Policy) -> Policy:
    task, references = policy.task, policy.task.references
    count = len(references.pads)
    found = [array.shape for array in (*vars(references).values(), policy.mean, policy.spread)]
    wanted = [(count, 2, 3), (count, 2, 4), (count, 2, 4), (task.observations,), (task.observations,)]
    if found != wanted or not count or task.control not in get_args(Control) or policy.spread.min() <= 0:
        raise ValueError("its parts do not fit together")
    if policy.act(policy.mean[None]).shape != (1, task.actions):
        raise ValueError("its network does not fit its task")
    return policy
