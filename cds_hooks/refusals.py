"""Calls that get an error status."""

from typing import Any


class Refusal(Exception):
    """`code` is a FHIR issue type. The message goes to the caller only, never to the log."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code

    def operation_outcome(self) -> dict[str, Any]:
        issue = {"severity": "error", "code": self.code, "diagnostics": str(self)}
        return {"resourceType": "OperationOutcome", "issue": [issue]}


class Untrusted(Exception):
    """The message is a fixed word for the log and the metrics. The caller gets a bare 401."""
