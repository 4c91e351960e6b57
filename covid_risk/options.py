"""Options that the commands for a site's own data share."""

from datetime import UTC, datetime, tzinfo
from typing import Any

import click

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
            time = datetime.fromisoformat(value)
        except ValueError:
            time = None
        if time is None or not 1900 <= time.year < 3000:
            self.fail("write it like 2024-03-31, 2024-03-31T14:30 or 2024-03-31T14:30+01:00.")
        return time


def instant(time: datetime | None, zone: tzinfo) -> datetime:
    """A time with no offset is in the site's zone, as in a chart. No time at all is now."""
    if time is None:
        return datetime.now(UTC)
    return time if time.tzinfo else time.replace(tzinfo=zone)
