"""What the workers of one host share: small SQLite files in the state folder."""

import os
import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from cds_hooks.logs import log_failure
from modeling.errors import InputError

FORMAT = 1
LOG_PAGES = 4000  # 16 MB


def private_file(path: Path) -> Path:
    """Readable by its owner alone. SQLite gives its side files the same mode."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.chmod(0o600)
    return path


class Written(NamedTuple):
    rows: int
    last_id: int


class LocalDatabase:
    """Each statement is a transaction, and is with the kernel by the time that it returns."""

    def __init__(self, path: Path, schema: str) -> None:
        self.path = path
        self._connections: dict[int, sqlite3.Connection] = {}  # by process: none may cross a fork
        self._lock = threading.Lock()
        try:
            private_file(path)
            with closing(self._connect()) as connection:
                if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                    raise InputError(f"{path} was written by a later release. Run that release.")
                connection.executescript(
                    f"PRAGMA journal_mode = WAL; {schema}; PRAGMA user_version = {FORMAT}"
                )
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"Cannot use {path}: {error}. Set 'state' to a writable folder on a local disk."
            ) from error

    def _connect(self, timeout: float = 2) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=timeout, isolation_level=None, check_same_thread=False
        )
        # Waiting for the disk is left to `checkpoint`, off the clinician's path.
        connection.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0; PRAGMA secure_delete = ON"
        )
        return connection

    def _connection(self) -> sqlite3.Connection:
        process = os.getpid()
        if process not in self._connections:
            self._connections[process] = self._connect()
        return self._connections[process]

    def read(self, query: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._lock:
            return self._connection().execute(query, values).fetchall()

    def write(self, statement: str, values: Sequence[Any] = ()) -> Written:
        """No RETURNING: it keeps other workers locked out until this thread's next turn to run."""
        with self._lock, closing(self._connection().execute(statement, values)) as cursor:
            return Written(cursor.rowcount, cursor.lastrowid or 0)

    def checkpoint(self, *, empty_log: bool = False) -> None:
        """Emptying the log holds writers up, so it waits for a quiet moment or a long log."""
        with closing(self._connect(timeout=0.05)) as connection:
            _, pages, _ = connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            if pages > (0 if empty_log else LOG_PAGES):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Chore:
    """A job that each worker repeats in the background, and does once more when it stops."""

    def __init__(self, job: Callable[[], None], seconds: float) -> None:
        self._job = job
        self._seconds = seconds
        self._due = threading.Event()
        self._stopping = False
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        self._thread = threading.Thread(target=self._repeat, daemon=True)
        self._thread.start()

    def hurry(self) -> None:
        self._due.set()

    def stop(self) -> None:
        if self._thread:  # gunicorn also calls from its master, for a worker that has gone
            self._stopping = True
            self.hurry()
            self._thread.join(timeout=3)

    def _repeat(self) -> None:
        last = False
        while not last:
            last = self._stopping
            try:
                self._job()
            except Exception:
                log_failure("chore-failed")
            if not self._stopping:
                self._due.wait(self._seconds)
                self._due.clear()
