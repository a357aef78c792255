"""A small fully connected network, its gradients, and the optimiser that follows them."""

from itertools import pairwise

import numpy as np

from ..math.arrays import Floats

HIDDEN = (64, 64)
Layers = list[Floats]
"""A weight matrix (inputs, outputs), then a bias, for each layer. All but the last end in tanh."""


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
    """Adam, with the gradient's length capped. It changes the arrays that it is given in place."""

    def __init__(self, arrays: Layers, max_norm: float) -> None:
        self._arrays, self._max_norm = arrays, max_norm
        self._ends = np.cumsum([array.size for array in arrays])
        self._mean, self._square = np.zeros((2, self._ends[-1]), np.float32)
        self._steps = 0

    def descend(self, gradients: Layers, rate: float) -> None:
        """Take one step down."""
        gradient = np.concatenate([part.ravel() for part in gradients])
        gradient *= min(1.0, self._max_norm / (float(np.linalg.norm(gradient)) + 1e-6))
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient**2 - self._square)
        spread = np.sqrt(self._square / (1 - 0.999**self._steps)) + 1e-5
        step = rate / (1 - 0.9**self._steps) * self._mean / spread
        for array, end in zip(self._arrays, self._ends, strict=True):
            array -= step[end - array.size : end].reshape(array.shape)
