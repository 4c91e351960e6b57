"""A fixed sample of coalitions, and the linear map from their worths to Shapley values.

This is KernelSHAP with each coalition paired with its complement, which is exact for effects of
one or two inputs. The sample depends only on the number of players, so the same chart always
gives the same drivers.
"""

from functools import cache
from math import comb

import numpy as np

from modeling.arrays import Floats, Mask

PAIRS_PER_PLAYER = 6
LEAST_PAIRS = 128


@cache
def design(players: int) -> tuple[Mask, Floats]:
    """Coalitions x players, from the empty to the full one; and the map, players x coalitions."""
    pairs = max(LEAST_PAIRS, PAIRS_PER_PLAYER * players)
    if 2**players <= 2 * pairs:
        inner = (np.arange(1, 2**players - 1)[:, None] >> np.arange(players)) & 1 > 0
        weight = np.array([1 / (comb(players, n) * n * (players - n)) for n in inner.sum(axis=1)])
    else:
        inner, weight = sampled(players, pairs)

    # Weighted least squares, held to values that add up to the full coalition's gain.
    share = inner.mean(axis=1)
    root = np.sqrt(weight)
    solve = np.linalg.pinv((inner - share[:, None]) * root[:, None], rcond=1e-10) * root
    of_full = 1 / players - solve @ share
    of_empty = -of_full - solve.sum(axis=1)
    everyone = np.ones((1, players), dtype=bool)
    return np.vstack((~everyone, inner, everyone)), np.column_stack((of_empty, solve, of_full))


def sampled(players: int, pairs: int) -> tuple[Mask, Floats]:
    """Every player alone, then larger coalitions with sizes spread as the Shapley kernel's."""
    sizes = np.arange(1, players)
    mass = 1 / (sizes * (players - sizes))
    drawn = pairs - players
    inner_mass = mass[1:-1].cumsum()
    positions = (np.arange(drawn) + 0.5) / drawn * inner_mass[-1] / 2
    drawn_sizes = sizes[1:-1][np.searchsorted(inner_mass, positions)]
    # RandomState's stream is frozen, so drivers do not move with NumPy's version.
    ranks = np.random.RandomState(players).random_sample((drawn, players)).argsort(axis=1)
    half = np.vstack((np.eye(players, dtype=bool), ranks < drawn_sizes[:, None]))
    weight = np.repeat([mass[0] / players, inner_mass[-1] / 2 / drawn], [players, drawn])
    return np.vstack((half, ~half)), np.tile(weight, 2)
