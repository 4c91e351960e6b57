"""A loaded model, with the site's calibration and bands: feature values in, an estimate out."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from itertools import compress
from math import nan
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from modeling.arrays import Floats, expit, logit
from modeling.assessment import BANDS, Anomaly, Driver, Estimate, ModelFacts
from modeling.bundle_files import read_bundle
from modeling.calibration import Calibration
from modeling.catalogue import Catalogue
from modeling.ensemble import Parts
from modeling.errors import InputError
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
            inputs=self.features,
            outcome=manifest.outcome,
            population=(calibration or manifest).population,
            recalibrated=manifest.local or calibration is not None,
        )
        self._seen = np.array([trained.seen for trained in manifest.features.values()]).T
        self._recorded = np.array([trained.recorded for trained in manifest.features.values()])
        self._members = weights.members.names
        self._typical_members = weights.members.parts(weights.members.inputs.typical[None]).members
        age_alone = weights.members.gaps.given(np.array(self.features) != "age")
        self._thin_variance = THIN_SHARE * age_alone.variance

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.weights.members, self.weights.blend)

    def log_odds(self, matrix: Floats) -> Floats:
        """For rows x features in the catalogue's units, with NaN for a gap."""
        return self._calibrated(self.weights.blend.log_odds(self.weights.members.parts(matrix)))

    def estimates(self, charts: Sequence[Values]) -> list[Estimate]:
        """Without drivers. Many at once cost a fraction of as many single calls."""
        members, blend, ranks = self.weights.members, self.weights.blend, self.weights.ranks
        matrix = self._matrix(charts)
        patterns = members.gaps.patterns(matrix)
        parts = members.parts(matrix, patterns)
        shipped, alone = blend.log_odds(parts), blend.each(parts)
        log_odds = self._calibrated(shipped)
        percentiles = np.interp(shipped, ranks.log_odds, ranks.percentiles).tolist()
        variance = np.empty(len(charts))
        missing: dict[int, tuple[str, ...]] = {}
        for given, rows in patterns:
            variance[rows] = given.variance
            missing |= dict.fromkeys(
                rows, self._names(given.by_importance(self._recorded).tolist())
            )
        margin = RANGE_Z * self.slope * np.sqrt(variance + blend.disagreement**2)
        risks = expit(np.array([log_odds, log_odds - margin, log_odds + margin])).T.tolist()
        by_member = expit(self._calibrated(alone)).tolist()
        outside = ((matrix < self._seen[0]) | (matrix > self._seen[1])).tolist()
        anomalies, tree = self._anomalies(matrix), self.manifest.tree
        return [
            Estimate(
                time=self._newest(values),
                probability=probability,
                log_odds=log_odds.item(row),
                low=low,
                high=high,
                band=BANDS[bisect_right(self.bands, probability)],
                percentile=percentiles[row],
                members=dict(zip(self._members, by_member[row], strict=True)),
                vote=self._vote(alone[row]),
                anomaly=anomalies[row],
                missing=missing[row],
                thin=variance.item(row) > self._thin_variance,
                outside=tuple(compress(self.features, outside[row])),
                path=follow(tree, numbers(values)) if tree else None,
            )
            for row, (values, (probability, low, high)) in enumerate(
                zip(charts, risks, strict=True)
            )
        ]

    def explained(self, estimate: Estimate, values: Values) -> Estimate:
        members = self.weights.members
        row = self._matrix([values])[0]
        given = members.gaps.given(np.isnan(row))
        reference = Parts(
            self._typical_members,
            given.log_odds(members.gaps.typical[None]),
            np.array([given.shrinkage]),
        )
        contributions = self.slope * self.explainer.contributions(row, given)
        sizes, typical = contributions.tolist(), members.inputs.typical.tolist()
        drivers = tuple(
            Driver(name, values[name].value, sizes[i], typical[i])
            for i in np.argsort(-np.abs(contributions), kind="stable").tolist()
            if (name := self.features[i]) in values
        )
        base = self._calibrated(self.weights.blend.log_odds(reference)).item()
        return replace(estimate, drivers=drivers, base_log_odds=base)

    def estimate(self, values: Values, explain: bool = True) -> Estimate:
        [estimate] = self.estimates([values])
        return self.explained(estimate, values) if explain else estimate

    def _matrix(self, charts: Sequence[Values]) -> Floats:
        rows = [[c[name].value if name in c else nan for name in self.features] for c in charts]
        return np.array(rows, dtype=float).reshape(len(charts), len(self.features))

    def _calibrated(self, log_odds: Floats) -> Floats:
        return self.intercept + self.slope * log_odds

    def _names(self, indices: Iterable[int]) -> tuple[str, ...]:
        return tuple([self.features[index] for index in indices])

    def _newest(self, values: Values) -> datetime | None:
        inputs = self.manifest.features
        return max(
            [v.time for name, v in values.items() if v.time and name in inputs], default=None
        )

    def _vote(self, alone: Floats) -> bool | None:
        if not (cuts := self.manifest.vote):
            return None
        risks = dict(zip(self._members, expit(alone).tolist(), strict=True))
        return 2 * sum(risks[name] >= cut for name, cut in cuts.items()) > len(cuts)

    def _anomalies(self, matrix: Floats) -> list[Anomaly]:
        autoencoder = self.weights.autoencoder
        errors = autoencoder.errors(self.weights.standardiser.scaled(matrix))
        worst = np.argsort(-errors, kind="stable")[:, :WORST_RECONSTRUCTED].tolist()
        threshold, scores = autoencoder.threshold.item(), errors.sum(axis=1).tolist()
        return [
            Anomaly(score, threshold, score >= threshold, self._names(i for i in top if own[i] > 0))
            for score, top, own in zip(scores, worst, errors, strict=True)
        ]
