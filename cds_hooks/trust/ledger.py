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
        return self._enter("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?)", issuer, jti, expires)

    def within_rate(self, caller: str, calls_per_second: int) -> bool:
        """Counts this call, if this second has room for it."""
        return self._enter(
            """INSERT INTO rates VALUES (?, ?, 1) ON CONFLICT (caller) DO UPDATE
               SET calls = iif(second = excluded.second, calls + 1, 1), second = excluded.second
               WHERE second != excluded.second OR calls < ?""",
            caller,
            int(time.time()),
            calls_per_second,
        )

    def _enter(self, statement: str, *values: Any) -> bool:
        try:
            return self._database.write(statement, values).rows > 0
        except sqlite3.Error:
            # A full disk must not take every card away: an EHR shows a refusal as all clear.
            FAULTS.labels("ledger").inc()
            log_failure("ledger-unwritable")
            return True

    def _tidy(self) -> None:
        now = time.time()
        if now - self._swept > 60:
            self._swept = now
            self._database.write("DELETE FROM tokens WHERE expires < ?", [now - 60])
        self._database.checkpoint()
