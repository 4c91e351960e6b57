"""Fits a model's level of risk on a site's earlier patients, and checks it on the later ones."""

from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from modeling.arrays import expit
from modeling.bundle import Bundle
from modeling.calibration import Calibration
from modeling.errors import InputError
from modeling.evaluation import metrics
from modeling.evaluation.comparators import table_log_odds
from modeling.evaluation.evaluate import Performance, performance, too_few_deaths
from modeling.evaluation.metrics import Measure

EARLIER_SHARE = 0.7


@dataclass(frozen=True)
class Recalibration:
    calibration: Calibration
    intercept: Measure
    slope: Measure | None
    earlier: Performance
    before: Performance  # on the later patients
    after: Performance

    @property
    def warnings(self) -> list[str]:
        found = [
            f"{which}: {caution}"
            for which, part in (("Earlier patients", self.earlier), ("Later patients", self.after))
            if (caution := too_few_deaths(part.patients, part.deaths))
        ]
        ratio = self.after.observed_over_expected
        if ratio and not ratio.low <= 1 <= ratio.high:
            found.append(
                f"The recalibrated risks are too {'low' if ratio.low > 1 else 'high'} for the "
                "later patients. Mortality is still moving: fit on more recent patients only."
            )
        return found


def recalibrate(
    patients: pd.DataFrame,
    bundle: Bundle,
    *,
    with_slope: bool,
    check_from: datetime | None,
    population: str | None,
) -> Recalibration:
    """`bundle` has no calibration of its own, since the new one replaces it."""
    later = _later(patients, check_from).to_numpy(bool)
    if later.all() or not later.any():
        raise InputError(
            "The patients do not divide into earlier ones to fit on and later ones to check on. "
            "Give patients from a longer time, or another --check-from date."
        )
    died, shipped = patients["died"].to_numpy(bool), table_log_odds(patients, bundle)
    intercept, slope = _fit(died[~later], shipped[~later], with_slope)
    calibration = Calibration(
        model=bundle.facts.name,
        model_version=bundle.facts.version,
        intercept=round(intercept.value, 4),
        slope=round(slope.value, 4) if slope else 1,
        population=population or _population(patients[~later]),
    )
    risk = expit(calibration.intercept + calibration.slope * shipped)
    return Recalibration(
        calibration,
        intercept,
        slope,
        earlier=performance(died[~later], risk[~later]),
        before=performance(died[later], expit(shipped[later])),
        after=performance(died[later], risk[later]),
    )


def _fit(
    died: metrics.Array, shipped: metrics.Array, with_slope: bool
) -> tuple[Measure, Measure | None]:
    if with_slope and (line := metrics.calibration_line(died, shipped)):
        if line[1].low <= 0:
            raise InputError(
                "The model's risk is not shown to rise with death in the earlier patients, so no "
                "slope can be fitted. Check the outcome's coding with `covid-risk evaluate`."
            )
        return line
    if not with_slope and (intercept := metrics.calibration_intercept(died, shipped)):
        return intercept, None
    raise InputError(
        f"Too few deaths or survivors to fit: {died.sum()} of the {len(died)} earlier patients "
        "died. Gather more patients: a calibration needs about 100 deaths."
    )


def _later(patients: pd.DataFrame, check_from: datetime | None) -> pd.Series:
    if "admitted" in patients and patients["admitted"].notna().all():
        admitted = patients["admitted"]
        return admitted >= (check_from or admitted.quantile(EARLIER_SHARE, interpolation="higher"))
    # Tables stripped of their dates often keep the wave or the year.
    labels = patients.get("period", pd.Series([""])).astype(str)
    waves = labels.str.extract(r"^\D*(\d+)\D*$", expand=False).astype(float)
    if check_from or waves.isna().any():
        raise InputError(
            "Earlier and later patients cannot be told apart. Give every row an `admitted` date "
            "or, without --check-from, a `period` such as 'Wave 3', whose last is checked on."
        )
    return waves == waves.max()


def _population(earlier: pd.DataFrame) -> str:
    if "admitted" not in earlier or earlier["admitted"].isna().any():
        return "this site's patients"
    first, last = earlier["admitted"].min(), earlier["admitted"].max()
    return f"this site's patients, {first:%b %Y} to {last:%b %Y}"
