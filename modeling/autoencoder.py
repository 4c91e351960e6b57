"""The autoencoder, which learnt survivors' charts: a large reconstruction error is unlike them."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats, Mask

# One wild value should be able to raise the flag, but not to make the score meaningless.
FURTHEST = 8.0
# A mean over a handful of inputs would flag thin charts by chance.
LEAST_SHARE_OF_INPUTS = 1 / 3


@dataclass(frozen=True)
class Standardiser:
    """Unlike the members' columns these do not level off, since extremes are the point."""

    logged: Mask
    least: Floats  # a value of zero has no logarithm
    centre: Floats
    spread: Floats

    def scaled(self, matrix: Floats) -> Floats:
        values = np.maximum(matrix, self.least)
        np.log(values, out=values, where=self.logged)
        return np.minimum(np.maximum((values - self.centre) / self.spread, -FURTHEST), FURTHEST)


@dataclass(frozen=True)
class Autoencoder:
    encoder: Floats
    encoder_bias: Floats
    decoder: Floats
    decoder_bias: Floats
    threshold: Floats

    def reconstruct(self, scaled: Floats) -> Floats:
        code = np.tanh(np.where(np.isnan(scaled), 0, scaled) @ self.encoder + self.encoder_bias)
        result: Floats = code @ self.decoder + self.decoder_bias
        return result

    def errors(self, scaled: Floats) -> Floats:
        """Each input's share of the score; zero for a gap."""
        absent = np.isnan(scaled)
        squared = np.where(absent, 0, (self.reconstruct(scaled) - scaled) ** 2)
        inputs = scaled.shape[1]
        recorded = np.maximum(inputs - absent.sum(axis=1), inputs * LEAST_SHARE_OF_INPUTS)
        errors: Floats = squared / recorded[:, None]
        return errors
