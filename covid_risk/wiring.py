"""Loads what every command scores with: the site's terminology and its models."""

from dataclasses import dataclass
from pathlib import Path

from covid_risk.shipped import CONFIG, MODELS
from covid_risk.site import Site
from fhir_mapping.terminology import Terminology, load_terminology
from modeling.assess import Models, load_models
from modeling.presentation import Setting


@dataclass(frozen=True)
class Engine:
    terminology: Terminology
    models: Models


def load_engine(site: Site) -> Engine:
    folders: dict[Setting, Path] = {
        "hospital": site.models.hospital or MODELS / "hospital",
        "community": site.models.community or MODELS / "community",
    }
    models = load_models(CONFIG, folders, site.models.calibrations, site.cards.bands)
    return Engine(load_terminology(CONFIG, models.catalogue, site.terminology), models)
