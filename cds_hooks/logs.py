"""One JSON object a line. Fields are fixed words and numbers, never text from a request."""

import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

_logger = logging.getLogger("covid_risk")

# gunicorn's messages that go on to quote the request.
_QUOTING = ("Invalid request", "Error handling request")


def log(event: str, level: int = logging.INFO, **fields: Any) -> None:
    _logger.log(level, event, extra={"fields": fields})


def log_failure(event: str) -> None:
    """For the exception being handled."""
    _logger.exception(event)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Other libraries' arguments hold URLs and SQL values, so only their templates are kept.
        message = record.getMessage() if record.name == "gunicorn.error" else str(record.msg)
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "process": record.process,
            "event": next((start for start in _QUOTING if message.startswith(start)), message),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's text can quote the chart; its type and place cannot.
            line["error"] = type(error).__name__
            line["stack"] = [
                f"{'/'.join(Path(frame.f_code.co_filename).parts[-2:])}:{number}"
                for frame, number in traceback.walk_tb(error.__traceback__)
            ][-20:]
        return msgspec.json.encode(line).decode()


LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": JsonLines}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"level": "WARNING", "handlers": ["stderr"]},
    "loggers": {
        "covid_risk": {"level": "INFO"},
        "gunicorn.error": {"level": "INFO", "handlers": [], "propagate": True},
    },
}
