"""Tokens used and calls made, as all of a host's workers see them."""

import sqlite3
import time
from pathlib import Path
from typing import Any

from cds_hooks.local import Chore, LocalDatabase
from cds_hooks.logs import log_failure
from cds_hooks.metrics import FAULTS

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS tokens (
        issuer TEXT, jti TEXT, expires REAL, PRIMARY KEY (issuer, jti)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS rates (
        caller TEXT PRIMARY KEY, second INTEGER, calls INTEGER
    ) WITHOUT ROWID
"""


class Ledger:
    def __init__(self, state: Path) -> None:
        self._database = LocalDatabase(state / "ledger.sqlite", _SCHEMA)
        self._swept = 0.0
        self.chore = Chore(self._tidy, seconds=2)

    def first_use(self, issuer: str, jti: str, expires: float) -> bool:
        added = self._write(
            "INSERT OR IGNORE INTO tokens VALUES (?, ?, ?) RETURNING 1", issuer, jti, expires
        )
        return bool(added)

    def calls_this_second(self, caller: str) -> int:
        """Counts this call too."""
        counted = self._write(
            """INSERT INTO rates VALUES (?, ?, 1) ON CONFLICT (caller) DO UPDATE
               SET calls = iif(second = excluded.second, calls + 1, 1), second = excluded.second
               RETURNING calls""",
            caller,
            int(time.time()),
        )
        return int(counted[0][0])

    def _write(self, statement: str, *values: Any) -> list[Any]:
        try:
            return self._database.run(statement, values)
        except sqlite3.Error:
            # A full disk must not take every card away: an EHR shows a refusal as all clear.
            FAULTS.labels("ledger").inc()
            log_failure("ledger-unwritable")
            return [(1,)]

    def _tidy(self) -> None:
        now = time.time()
        if now - self._swept > 60:
            self._swept = now
            self._database.run("DELETE FROM tokens WHERE expires < ?", [now - 60])
        self._database.checkpoint()
