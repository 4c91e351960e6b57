"""The one way from a presentation to an assessment. Every interface calls it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from modeling.assessment import Assessment
from modeling.bedside.scores import BedsideTables, bedside_scores, load_bedside
from modeling.bundle import Bundle
from modeling.calibration import Calibration, load_calibration
from modeling.catalogue import Catalogue, load_catalogue
from modeling.errors import InputError
from modeling.manifest import BandCuts
from modeling.presentation import Presentation, Setting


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
    if presentation.eligibility == "not-eligible":
        return Assessment(
            presentation=presentation, status="not-eligible", reason=presentation.reason
        )
    bedside = bedside_scores(presentation, models.bedside)
    bundle = models.bundles.get(presentation.setting) if presentation.setting else None
    if presentation.eligibility != "eligible":
        reason = presentation.reason
    elif bundle is None:
        reason = f"No model is installed for {presentation.setting} patients."
    elif "age" not in presentation.at_index:
        reason = "The patient's age is needed."
    else:
        latest = presentation.latest
        # Newer values of features that this model does not read are not a second estimate.
        if latest and all(latest.get(n) == presentation.at_index.get(n) for n in bundle.features):
            latest = None
        return Assessment(
            presentation=presentation,
            status="scored",
            model=bundle.facts,
            at_index=bundle.estimate(presentation.at_index, explain),
            latest=bundle.estimate(latest, explain) if latest else None,
            bedside=bedside,
        )
    return Assessment(
        presentation=presentation, status="insufficient-data", reason=reason, bedside=bedside
    )
