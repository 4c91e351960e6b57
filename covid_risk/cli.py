"""The `covid-risk` command. A subcommand is imported only when it runs, so that help is quick."""

from importlib import import_module
from typing import Any

import click

from modeling.errors import InputError

COMMANDS = {
    "serve": "Run the CDS Hooks service.",
    "score": "Score and rank the patients in FHIR files or on a FHIR server.",
    "examples": "Write synthetic hook requests and Bundles dated today.",
    "prefetch": "Print the prefetch templates and scopes to enter in an EHR.",
    "check": "Report how well a FHIR export maps to the features.",
    "evaluate": "Measure a model on a site's own patients.",
    "calibrate": "Fit a model's level of risk to a site's own patients.",
    "monitor": "Report use, overrides and drift from the audit store.",
    "audit": "Export, erase or expire the audit store's records.",
    "train": "Train model bundles from the public cohorts or a site's patients.",
    "reproduce": "Run the method of one of the four published studies.",
}

# The optional extra that brings each library.
EXTRAS = {
    "analysis": {"pandas", "scipy", "sklearn", "matplotlib", "pyarrow", "python_calamine"},
    "train": {"tensorflow", "keras", "xgboost", "lightgbm", "imblearn", "shap", "py7zr"},
    "dask": {"dask", "distributed"},
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"covid_risk.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            library = (error.name or "").partition(".")[0]
            extra = next((name for name, brings in EXTRAS.items() if library in brings), None)
            if extra is None:
                raise
            if ctx.invoked_subcommand in {"train", "reproduce"} and extra == "analysis":
                extra = "train"  # which includes it
            raise click.ClickException(
                f"This needs the '{extra}' extra ({library} is not installed). "
                f"In the project's folder, run: pip install -c constraints.txt '.[{extra}]'"
            ) from error


@click.group(cls=Commands)
@click.version_option(package_name="covid-risk-cds")
def main() -> None:
    """Explained COVID-19 mortality risk from FHIR data, as a CDS Hooks service."""
