"""Drivers of the whole blend. Shapley values are linear, so each member uses its fastest method."""

import numpy as np

from modeling.arrays import Floats, Mask
from modeling.ensemble import Blend, Members
from modeling.gaps import Unmeasured
from modeling.members.networks import Network
from modeling.members.trees import Trees
from modeling.shapley.coalitions import design
from modeling.shapley.trees import TreeExplainer


class Explainer:
    def __init__(self, members: Members, blend: Blend):
        self.members = members
        inputs = members.inputs
        own = np.arange(len(inputs.typical))
        # The two inputs that each column depends on; the same one twice but for a ratio.
        self.first = np.concatenate((own, inputs.numerators))
        self.second = np.concatenate((own, inputs.denominators))
        group_first, group_second = self.first.copy(), self.second.copy()
        group_first[inputs.denominators] = inputs.numerators
        group_second[inputs.numerators] = inputs.denominators
        is_second = np.isin(own, inputs.denominators)
        self.from_patient = np.array([own < 0, is_second, ~is_second, own >= 0])

        self.additive_weight, *weights = (blend.slopes * blend.weights).tolist()
        weighted = list(zip(weights, members.others.values(), strict=True))
        self.networks = [(w, member) for w, member in weighted if isinstance(member, Network)]
        trees = [(w, member) for w, member in weighted if isinstance(member, Trees)]
        self.trees = TreeExplainer(trees, group_first, group_second)

    def contributions(self, row: Floats, given: Unmeasured) -> Floats:
        """By input, in log-odds. A gap is the same in patient and reference, so it gets zero."""
        inputs = self.members.inputs
        corners = inputs.columns(np.where(self.from_patient, row, inputs.typical))
        effects = self.members.additive.effects(corners[::3])
        change = effects[1] - effects[0]
        result = self.additive_weight * change + self.trees.contributions(corners, len(row))

        players = np.flatnonzero(inputs.filled(row) != inputs.typical)
        if len(players):
            sample, to_values = design(len(players))
            joined = np.zeros((len(row), len(sample)), dtype=bool)
            joined[players] = sample.T
            worth = given.log_odds(effects[0] + joined.T * change)
            columns = self._columns(corners, joined[:, 1:-1])
            for weight, network in self.networks:
                worth[1:-1] += weight * network.log_odds(columns)
                # The two ends keep full precision, so that the drivers add up exactly.
                worth[:: len(worth) - 1] += weight * network.log_odds(corners[::3])
            result[players] += to_values @ worth
        contributions = np.zeros(len(row))
        contributions[players] = result[players] * given.shrinkage
        return contributions

    def _columns(self, corners: Floats, joined: Mask) -> Floats:
        """Coalitions x columns, in single precision, which is several times faster."""
        corner = joined[self.first].view(np.uint8) * 2 + joined[self.second]
        cell = corner + np.arange(0, corners.size, 4)[:, None]
        columns: Floats = corners.T.astype(np.float32).take(cell)
        return columns.T
