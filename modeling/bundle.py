"""A loaded model, with the site's calibration and bands: feature values in, an estimate out."""

from bisect import bisect_right
from functools import cached_property
from math import hypot, nan, sqrt
from pathlib import Path

import numpy as np

from modeling.arrays import Floats, expit, logit
from modeling.assessment import BANDS, Anomaly, Driver, Estimate, ModelFacts
from modeling.bundle_files import read_bundle
from modeling.calibration import Calibration
from modeling.catalogue import Catalogue
from modeling.errors import InputError
from modeling.gaps import Unmeasured
from modeling.manifest import BandCuts
from modeling.presentation import Values, numbers
from modeling.readable_tree import follow
from modeling.shapley.explainer import Explainer

RANGE_Z = 1.2816  # the range is an 80% interval
# A chart is thin when it leaves open this share of what a chart with age alone leaves open.
THIN_SHARE = 0.6
WORST_RECONSTRUCTED = 3


class Bundle:
    def __init__(
        self,
        folder: Path,
        catalogue: Catalogue,
        calibration: Calibration | None = None,
        bands: BandCuts | None = None,
    ):
        self.folder = folder
        self.manifest, self.weights = manifest, weights = read_bundle(folder, catalogue)
        self.features = tuple(manifest.features)
        if calibration and calibration.model_version != manifest.version:
            raise InputError(
                f"The {manifest.name} calibration was fitted to model version "
                f"{calibration.model_version}, but {folder} holds {manifest.version}. "
                "Run `covid-risk calibrate` again for this version."
            )
        self.intercept = calibration.intercept if calibration else 0.0
        self.slope = calibration.slope if calibration else 1.0
        # Unless the site sets its own, the cut-offs move with the calibration: same patients.
        moved = expit(self._calibrated(logit(np.array(manifest.bands)))).tolist()
        self.bands: BandCuts = bands or (tuple(moved) if calibration else manifest.bands)
        self.facts = ModelFacts(
            name=manifest.name,
            version=manifest.version,
            outcome=manifest.outcome,
            population=(calibration or manifest).population,
            recalibrated=manifest.local or calibration is not None,
        )
        self._seen = np.array([trained.seen for trained in manifest.features.values()]).T
        self._recorded = np.array([trained.recorded for trained in manifest.features.values()])
        age_alone = weights.members.gaps.given(np.array(self.features) != "age")
        self._thin_variance = THIN_SHARE * age_alone.variance

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.weights.members, self.weights.blend)

    def log_odds(self, matrix: Floats) -> Floats:
        """For rows x features in the catalogue's units, with NaN for a gap."""
        return self._calibrated(self.weights.blend.log_odds(self.weights.members.parts(matrix)))

    def anomaly_scores(self, matrix: Floats) -> Floats:
        scores: Floats = self._errors(matrix).sum(axis=1)
        return scores

    def estimate(self, values: Values, explain: bool = True) -> Estimate:
        members, blend, ranks = self.weights.members, self.weights.blend, self.weights.ranks
        row = np.array([values[name].value if name in values else nan for name in self.features])
        given = members.gaps.given(np.isnan(row))
        parts = members.parts_given(np.array([row, members.inputs.typical]), given)
        shipped, alone = blend.log_odds(parts), blend.each(parts)[0]
        log_odds, base = self._calibrated(shipped).tolist()
        margin = RANGE_Z * self.slope * hypot(sqrt(given.variance), blend.disagreement.item())
        probability, low, high = expit(log_odds + np.array([0, -margin, margin])).tolist()
        times = [time for name in self.features if name in values and (time := values[name].time)]
        tree = self.manifest.tree
        return Estimate(
            time=max(times, default=None),
            probability=probability,
            log_odds=log_odds,
            low=low,
            high=high,
            band=BANDS[bisect_right(self.bands, probability)],
            percentile=float(np.interp(shipped[0], ranks.log_odds, ranks.percentiles)),
            members=self._by_member(self._calibrated(alone)),
            vote=self._vote(alone),
            base_log_odds=base,
            drivers=self._drivers(row, given) if explain else (),
            anomaly=self._anomaly(row),
            missing=self._names(given.by_importance(self._recorded)),
            thin=given.variance > self._thin_variance,
            outside=self._names(np.flatnonzero((row < self._seen[0]) | (row > self._seen[1]))),
            path=follow(tree, numbers(values)) if tree else None,
        )

    def _calibrated(self, log_odds: Floats) -> Floats:
        return self.intercept + self.slope * log_odds

    def _names(self, indices: np.ndarray) -> tuple[str, ...]:
        return tuple(self.features[index] for index in indices.tolist())

    def _by_member(self, log_odds: Floats) -> dict[str, float]:
        return dict(zip(self.weights.members.by_name, expit(log_odds).tolist(), strict=True))

    def _vote(self, alone: Floats) -> bool | None:
        if not (cuts := self.manifest.vote):
            return None
        risks = self._by_member(alone)
        return 2 * sum(risks[name] >= cut for name, cut in cuts.items()) > len(cuts)

    def _drivers(self, row: Floats, given: Unmeasured) -> tuple[Driver, ...]:
        contributions = self.slope * self.explainer.contributions(row, given)
        order = np.argsort(-np.abs(contributions), kind="stable").tolist()
        values, sizes = row.tolist(), contributions.tolist()
        typical, absent = self.weights.members.inputs.typical.tolist(), set(given.missing.tolist())
        return tuple(
            Driver(self.features[i], values[i], sizes[i], typical[i])
            for i in order
            if i not in absent
        )

    def _errors(self, matrix: Floats) -> Floats:
        return self.weights.autoencoder.errors(self.weights.standardiser.scaled(matrix))

    def _anomaly(self, row: Floats) -> Anomaly:
        errors = self._errors(row[None])[0]
        score, threshold = float(errors.sum()), self.weights.autoencoder.threshold.item()
        worst = np.argsort(-errors, kind="stable")[:WORST_RECONSTRUCTED]
        return Anomaly(score, threshold, score >= threshold, self._names(worst[errors[worst] > 0]))
