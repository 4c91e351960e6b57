"""Records on their way to the store. A call is answered only once its record is here."""

import fcntl
from collections.abc import Sequence
from pathlib import Path

import msgspec

from cds_hooks.audit.records import Call, Feedback, Record
from cds_hooks.audit.store import AuditStore
from cds_hooks.local import LocalDatabase

FILE = "spool.sqlite"
BATCH = 200

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS spool (place INTEGER PRIMARY KEY AUTOINCREMENT, records BLOB)
"""
_NULL = msgspec.Raw(b"null")


class _Spooled(Call, frozen=True, kw_only=True, tag=Call.__struct_config__.tag):
    """Its JSON passes to the store as text, since parsing it would hold up the next cards."""

    assessment: msgspec.Raw = _NULL  # type: ignore[assignment]
    card: msgspec.Raw = _NULL  # type: ignore[assignment]

    def __post_init__(self) -> None:
        for name in ("assessment", "card"):
            if getattr(self, name) == _NULL:
                msgspec.structs.force_setattr(self, name, None)


_DECODER = msgspec.json.Decoder(list[_Spooled | Feedback])


class Spool:
    def __init__(self, state: Path) -> None:
        self._database = LocalDatabase(state / FILE, _SCHEMA)
        self._turn = state / "spool.lock"

    def append(self, records: Sequence[Record]) -> int:
        """Gives their place in the queue."""
        insert = "INSERT INTO spool (records) VALUES (?)"
        return self._database.write(insert, [msgspec.json.encode(records)]).last_id

    def holds(self, place: int) -> bool:
        return bool(self._database.read("SELECT 1 FROM spool WHERE place = ?", [place]))

    def backlog(self) -> int:
        """The calls waiting. They leave in order, so there is no need to count them."""
        span = "SELECT (SELECT max(place) FROM spool) - (SELECT min(place) FROM spool) + 1"
        return int(self._database.read(span)[0][0] or 0)

    def drain(self, store: AuditStore) -> int:
        """Moves the oldest batch, and gives its size. One process at a time does this."""
        with self._turn.open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            rows = self._database.read("SELECT * FROM spool ORDER BY place LIMIT ?", [BATCH])
            if rows:
                store.add([record for _, records in rows for record in _DECODER.decode(records)])
                self._database.write("DELETE FROM spool WHERE place <= ?", [rows[-1][0]])
        return len(rows)

    def checkpoint(self) -> None:
        """Once the spool is empty, no trace of its records stays on the disk."""
        self._database.checkpoint(empty_log=not self.backlog())
