"""The one way from a presentation to an assessment. Every interface calls it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from modeling.assessment import Assessment
from modeling.bedside.scores import BedsideTables, bedside_scores, load_bedside
from modeling.bundle import Bundle
from modeling.calibration import Calibration, load_calibration
from modeling.catalogue import Catalogue, load_catalogue
from modeling.errors import InputError
from modeling.manifest import BandCuts
from modeling.presentation import Presentation, Setting, Values


@dataclass(frozen=True)
class Models:
    catalogue: Catalogue
    bundles: dict[Setting, Bundle]
    bedside: BedsideTables


def load_models(
    config: Path,
    folders: Mapping[Setting, Path],
    calibrations: Sequence[Path] = (),
    bands: Mapping[Setting, BandCuts] = {},
) -> Models:
    catalogue = load_catalogue(config)
    fitted: dict[Setting, Calibration] = {}
    for path in calibrations:
        calibration = load_calibration(path)
        if calibration.model in fitted:
            raise InputError(f"{path} is a second {calibration.model} calibration. Name only one.")
        fitted[calibration.model] = calibration
    bundles = {}
    for setting, folder in folders.items():
        bundle = Bundle(folder, catalogue, fitted.get(setting), bands.get(setting))
        if bundle.facts.name != setting:
            raise InputError(
                f"{folder} holds a {bundle.facts.name} model but is named as the {setting} one. "
                "Correct `models` in the site file."
            )
        bundles[setting] = bundle
    return Models(catalogue, bundles, load_bedside(config, catalogue))


def assess(presentation: Presentation, models: Models, *, explain: bool = True) -> Assessment:
    return assess_many([presentation], models, explain=explain)[0]


def assess_many(
    presentations: Sequence[Presentation], models: Models, *, explain: bool = True
) -> list[Assessment]:
    """Each model scores all its patients in one pass."""
    assessments = [_unscored(presentation, models) for presentation in presentations]
    for setting, bundle in models.bundles.items():
        charts = {
            position: _charts(presentation, bundle)
            for position, presentation in enumerate(presentations)
            if presentation.setting == setting
            and presentation.eligibility == "eligible"
            and "age" in presentation.at_index
        }
        if not charts:
            continue
        estimates = iter(bundle.estimates([chart for own in charts.values() for chart in own]))
        for position, own in charts.items():
            scored = replace(
                assessments[position],
                status="scored",
                reason=None,
                model=bundle.facts,
                at_index=next(estimates),
                latest=next(estimates) if len(own) > 1 else None,
            )
            assessments[position] = _explained(scored, bundle) if explain else scored
    return assessments


def _unscored(presentation: Presentation, models: Models) -> Assessment:
    """What stands if no model scores the patient."""
    reason = presentation.reason
    if presentation.eligibility == "not-eligible":
        return Assessment(presentation=presentation, status="not-eligible", reason=reason)
    if presentation.eligibility == "eligible":
        reason = "The patient's age is needed."
        if presentation.setting not in models.bundles:
            reason = f"No model is installed for {presentation.setting} patients."
    bedside = bedside_scores(presentation, models.bedside)
    return Assessment(
        presentation=presentation, status="insufficient-data", reason=reason, bedside=bedside
    )


def _charts(presentation: Presentation, bundle: Bundle) -> list[Values]:
    """Newer values of features that this model does not read are not a second estimate."""
    at_index, latest = presentation.at_index, presentation.latest
    if latest and any(latest.get(name) != at_index.get(name) for name in bundle.features):
        return [at_index, latest]
    return [at_index]


def _explained(scored: Assessment, bundle: Bundle) -> Assessment:
    if scored.worse is None:
        return scored
    which = "latest" if scored.worse is scored.latest else "at_index"
    return replace(scored, **{which: bundle.explained(scored.worse, scored.worse_values)})
