"""Records on their way to the store. A call is answered only once its record is here."""

import fcntl
from collections.abc import Sequence
from pathlib import Path

import msgspec

from cds_hooks.audit.records import Record
from cds_hooks.audit.store import AuditStore
from cds_hooks.local import LocalDatabase

FILE = "spool.sqlite"
BATCH = 200

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS spool (place INTEGER PRIMARY KEY AUTOINCREMENT, records BLOB)
"""
_DECODER = msgspec.json.Decoder(list[Record])


class Spool:
    def __init__(self, state: Path) -> None:
        self._database = LocalDatabase(state / FILE, _SCHEMA)
        self._turn = state / "spool.lock"

    def append(self, records: Sequence[Record]) -> int:
        """Gives their place in the queue."""
        insert = "INSERT INTO spool (records) VALUES (?) RETURNING place"
        return int(self._database.run(insert, [msgspec.json.encode(records)])[0][0])

    def holds(self, place: int) -> bool:
        return bool(self._database.run("SELECT 1 FROM spool WHERE place = ?", [place]))

    def backlog(self) -> int:
        """The calls waiting. They leave in order, so there is no need to count them."""
        span = "SELECT (SELECT max(place) FROM spool) - (SELECT min(place) FROM spool) + 1"
        return int(self._database.run(span)[0][0] or 0)

    def drain(self, store: AuditStore) -> int:
        """Moves the oldest batch, and gives its size. One process at a time does this."""
        with self._turn.open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            rows = self._database.run("SELECT * FROM spool ORDER BY place LIMIT ?", [BATCH])
            if rows:
                store.add([record for _, records in rows for record in _DECODER.decode(records)])
                self._database.run("DELETE FROM spool WHERE place <= ?", [rows[-1][0]])
        return len(rows)

    def checkpoint(self) -> None:
        """Once the spool is empty, no trace of its records stays on the disk."""
        self._database.checkpoint(empty_log=not self.backlog())
