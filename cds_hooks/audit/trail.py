"""The audit store as a call sees it: never slow, and never the reason that a card is missing."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from cds_hooks.audit.records import Dismissal, Record
from cds_hooks.audit.spool import BATCH, Spool
from cds_hooks.audit.store import StoreDown, open_store
from cds_hooks.local import Chore
from cds_hooks.logs import log, log_failure
from cds_hooks.metrics import FAULTS
from cds_hooks.settings import AuditSettings
from cds_hooks.turns import give_way

DRAIN_SECONDS = 0.5
SILENCE_SECONDS = 3  # a store that has not answered for this long is down
LOOKUP_SECONDS = 0.3
FLUSH_SECONDS = 1
EXPIRY_SECONDS = 3600


class Trail:
    def __init__(self, settings: AuditSettings, state: Path) -> None:
        self.spool = Spool(state)
        self.chores = [Chore(self._drain, DRAIN_SECONDS), Chore(self.spool.checkpoint, seconds=1)]
        self._store = open_store(settings, state)
        self._retention = settings.retention
        # A server can hang; a file's readers never wait.
        self._remote = settings.database is not None
        self._lookups = ThreadPoolExecutor(4)
        self._answered: float | None = None  # when the store last did; None after a failure
        self._reported_down = False
        self._next_expiry = self._unwritable_until = 0.0
        try:
            self._store.migrate()  # a store from a later release stops start-up; an outage does not
            self._answered = time.monotonic()
        except StoreDown:
            pass
        self._store.engine.dispose()  # no connection may cross the fork

    @property
    def store_up(self) -> bool:
        answered = self._answered
        return answered is not None and time.monotonic() - answered < SILENCE_SECONDS

    @property
    def spool_up(self) -> bool:
        return time.monotonic() >= self._unwritable_until

    def record(self, records: Sequence[Record], *, flush: bool = False) -> bool:
        """With `flush`, waits a moment for them to reach the store, where every replica looks."""
        try:
            place = self.spool.append(records)
            give_up = time.monotonic() + FLUSH_SECONDS
            while flush and self.store_up and self.spool.holds(place):
                if time.monotonic() > give_up:
                    break
                self.chores[0].hurry()
                give_way()
                time.sleep(0.005)
        except Exception:  # whatever the cause, the clinician still gets the card
            self._unwritable_until = time.monotonic() + 30
            FAULTS.labels("record-lost").inc()
            log_failure("spool-unwritable")
            return False
        return True

    def dismissals(
        self, client: str, user: str, patient: str, lasting: timedelta
    ) -> list[Dismissal]:
        """None while the store is down: a card seen twice does less harm than one not seen."""
        if not self.store_up:
            return []
        since = datetime.now(UTC) - lasting
        lookup = partial(self._store.dismissals, client, user, patient, since)
        try:
            return self._in_time(lookup) if self._remote else lookup()
        except (StoreDown, TimeoutError):
            self._answered = None
            return []

    def _in_time(self, lookup: Callable[[], list[Dismissal]]) -> list[Dismissal]:
        pending = self._lookups.submit(lookup)
        try:
            return pending.result(LOOKUP_SECONDS)
        finally:
            pending.cancel()

    def _drain(self) -> None:
        try:
            if self._answered is None:
                self._store.migrate()
            while (moved := self.spool.drain(self._store)) == BATCH:
                self._answered = time.monotonic()
            if not moved:
                self._store.ping()
            self._answered = time.monotonic()
            expired = datetime.now(UTC) - self._retention
            if time.monotonic() >= self._next_expiry and not self._store.expire(expired):
                self._next_expiry = time.monotonic() + EXPIRY_SECONDS
        except StoreDown as error:
            self._answered = None
            self._store.engine.dispose()
            if not self._reported_down:
                cause = type(getattr(error.__cause__, "orig", error.__cause__)).__name__
                log("audit-store-down", logging.ERROR, error=cause)
            self._reported_down = True
        else:
            if self._reported_down:
                log("audit-store-up")
            self._reported_down = False
