"""Members with one hidden layer: the MLP, and the SVM on random Fourier features."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from modeling.arrays import Floats


@dataclass(frozen=True)
class Network:
    activation: ClassVar[np.ufunc]

    kernel: Floats  # columns x units
    bias: Floats
    output: Floats  # by unit
    intercept: Floats

    def log_odds(self, columns: Floats) -> Floats:
        hidden = columns @ self.kernel
        hidden += self.bias
        result: Floats = self.activation(hidden, out=hidden) @ self.output + self.intercept
        return result


class Perceptron(Network):
    activation = np.tanh


class FourierMachine(Network):
    """An RBF-kernel SVM that needs no support vectors, which would be patients' rows."""

    activation = np.cos
