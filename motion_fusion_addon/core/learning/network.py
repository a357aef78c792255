"""A small multilayer perceptron, with backpropagation and the Adam optimiser."""

from itertools import pairwise

import numpy as np

from ..math.arrays import Floats

HIDDEN = (64, 64)
"""The widths of the hidden layers."""
Layers = list[Floats]
"""A weight matrix (inputs, outputs), then a bias, for each layer. All but the last end in tanh."""
BETA_1, BETA_2 = 0.9, 0.999
"""Adam's decay per step of its first and second moments."""
FIRST_MOMENT_RATE, SECOND_MOMENT_RATE = 0.1, 0.001
"""1 - `BETA_1` and 1 - `BETA_2`, without the rounding error of the subtraction."""
EPSILON = 1e-5
"""Added to Adam's denominator."""


def new_layers(inputs: int, outputs: int, last_gain: float, rng: np.random.Generator) -> Layers:
    """Orthogonal weights and zero biases."""
    gains = [np.sqrt(2)] * len(HIDDEN) + [last_gain]
    layers = []
    for gain, shape in zip(gains, pairwise((inputs, *HIDDEN, outputs)), strict=True):
        left, _, right = np.linalg.svd(rng.normal(size=shape), full_matrices=False)
        layers += [(gain * left @ right).astype(np.float32), np.zeros(shape[1], np.float32)]
    return layers


def forward(layers: Layers, inputs: Floats) -> list[Floats]:
    """The values (batch, width) going into each layer, and last of all the output."""
    values = [inputs]
    for weights, bias in zip(layers[:-2:2], layers[1:-2:2], strict=True):
        values.append(np.tanh(values[-1] @ weights + bias))
    return [*values, values[-1] @ layers[-2] + layers[-1]]


def backward(layers: Layers, values: list[Floats], slope: Floats) -> Layers:
    """A loss's gradient for each array in `layers`, from `forward`'s values and its slope at the output."""
    gradients: Layers = []
    for depth in reversed(range(len(layers) // 2)):
        gradients[:0] = values[depth].T @ slope, slope.sum(axis=0)
        if depth:
            slope = (slope @ layers[2 * depth].T) * (1 - values[depth] ** 2)
    return gradients


class Adam:
    """Adam with gradient-norm clipping. It changes the arrays that it is given in place."""

    def __init__(self, arrays: Layers, max_norm: float) -> None:
        self._arrays, self._max_norm = arrays, max_norm
        self._ends = np.cumsum([array.size for array in arrays])
        self._mean, self._square = np.zeros((2, self._ends[-1]), np.float32)
        self._steps = 0

    def descend(self, gradients: Layers, rate: float) -> None:
        """Take one step against the gradients, at a learning rate."""
        gradient = np.concatenate([part.ravel() for part in gradients])
        gradient *= min(1.0, self._max_norm / (float(np.linalg.norm(gradient)) + 1e-6))
        self._steps += 1
        self._mean += FIRST_MOMENT_RATE * (gradient - self._mean)
        self._square += SECOND_MOMENT_RATE * (gradient**2 - self._square)
        spread = np.sqrt(self._square / (1 - BETA_2**self._steps)) + EPSILON
        step = rate / (1 - BETA_1**self._steps) * self._mean / spread
        for array, end in zip(self._arrays, self._ends, strict=True):
            array -= step[end - array.size : end].reshape(array.shape)
