"""The site file: one validated YAML file, which environment variables override."""

import os
from contextlib import chdir
from pathlib import Path
from typing import Literal

import click
from pydantic import Field, ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from cds_hooks.settings import ServiceSettings, SiteFile, SitePath
from fhir_mapping.terminology import SiteTerminology
from modeling.datafiles import Strict, describe, read_yaml
from modeling.errors import InputError

PREFIX = "COVID_RISK_"

config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar=f"{PREFIX}CONFIG",
    show_envvar=True,
    metavar="SITE.yaml",
    help="The site file: local codes, models, calibrations and the service's settings.",
)


class ModelSettings(Strict):
    hospital: SitePath | None = None  # a bundle's folder, in place of the shipped one
    community: SitePath | None = None
    calibrations: tuple[SiteFile, ...] = ()


class Site(BaseSettings, ServiceSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_nested_delimiter="__", frozen=True)

    version: Literal[1] = 1
    terminology: SiteTerminology = Field(default_factory=SiteTerminology)
    models: ModelSettings = ModelSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_site(path: Path | None) -> Site:
    """With no file, the defaults and the environment."""
    written = (read_yaml(path) if path else None) or {}
    if not isinstance(written, dict):
        raise InputError(f"{path} must hold settings as 'name: value'. See docs/configuration.md.")
    variables = [name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)]
    where = " or ".join([str(path)] * bool(path) + [f"the {PREFIX} variables"] * bool(variables))
    # pydantic-settings passes over a misspelt section. Names without one are left alone,
    # since Kubernetes sets COVID_RISK_PORT and the like for a Service named covid-risk.
    named = [name.partition("__")[0].lower() for name in variables if "__" in name]
    if unknown := [str(name) for name in [*written, *named] if name not in Site.model_fields]:
        raise InputError(
            f"Correct {where}. Unknown setting: {', '.join(unknown)}. "
            f"The settings are {', '.join(sorted(Site.model_fields))}."
        )
    # A section whose entries are all commented out reads as null.
    sections = {name: section for name, section in written.items() if section is not None}
    try:
        with chdir(path.parent if path else Path()):
            return Site(**sections)
    except ValidationError as error:
        raise InputError(f"Correct {where}. {describe(error)}") from None
    except SettingsError as error:
        raise InputError(f"Give a list or a whole section as JSON in {PREFIX}: {error}") from None
