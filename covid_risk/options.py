"""Options that the commands for a site's own data share."""

from datetime import UTC, datetime, tzinfo
from typing import Any

import click

from fhir_mapping.times import in_zone, typed_time

scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Work through FHIR files on this Dask cluster, not on this machine's cores.",
)


class Time(click.ParamType):  # type: ignore[type-arg]
    name = "time"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> datetime:
        try:
            return typed_time(value)
        except ValueError as error:
            self.fail(str(error))


def instant(time: datetime | None, zone: tzinfo) -> datetime:
    """No time at all is now."""
    return in_zone(time, zone) if time else datetime.now(UTC)
