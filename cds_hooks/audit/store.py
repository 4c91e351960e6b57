"""The audit database: the same statements on SQLite and on PostgreSQL."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa

from cds_hooks.audit import tables
from cds_hooks.audit.records import Call, Dismissal, Feedback, Record
from cds_hooks.local import private_file
from cds_hooks.settings import AuditSettings
from modeling.errors import InputError

BATCH = 2000  # rows: a statement can take only so many values, and holds its locks meanwhile
REVISION = "1"  # of the newest migration

# Replicas start together, and only one may migrate.
_MIGRATION_LOCK = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": "SELECT pg_advisory_xact_lock(hashtext('covid-risk'))",
}
# A server that has gone without a word is given up on in seconds, not TCP's quarter of an hour.
_POSTGRESQL = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 10}

_calls, _feedback, _erasures = tables.calls.c, tables.feedback.c, tables.erasures.c
_DISMISSALS = sa.select(_calls.topic, _calls.risk, _calls.news2, _calls.unusual).where(
    _calls.patient == sa.bindparam("patient"),
    _calls.user == sa.bindparam("user"),
    _calls.client == sa.bindparam("client"),
    _calls.outcome == "shown",
    sa.exists().where(
        _feedback.card == _calls.id,
        _feedback.client == _calls.client,
        _feedback.outcome == "overridden",
        _feedback.time > sa.bindparam("since"),
    ),
)


class StoreDown(InputError):
    pass


def _digest(client: str | None, name: str) -> str:
    return sha256(msgspec.json.encode([client, name])).hexdigest()


class AuditStore:
    def __init__(self, engine: sa.Engine, file: Path | None) -> None:
        self.engine = engine
        self._file = file
        insert = import_module(f"sqlalchemy.dialects.{engine.name}").insert
        self._inserts = {
            Call: insert(tables.calls).on_conflict_do_nothing(),
            Feedback: insert(tables.feedback).on_conflict_do_nothing(),
        }
        compiled = _DISMISSALS.compile(engine)
        self._dismissals, self._constants = compiled.string, compiled.params
        self._as_stored: Any = _feedback.time.type.dialect_impl(engine.dialect).bind_processor(
            engine.dialect
        )

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        with self._reaching(), self.engine.begin() as connection:
            yield connection

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        driver_error = self.engine.dialect.loaded_dbapi.Error
        try:
            yield
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, driver_error) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StoreDown(
                f"Cannot use the audit store {self._file or 'in PostgreSQL'}: {cause}. "
                "Check 'audit.database' and 'state' in the site file, and that the service has run."
            ) from error

    def migrate(self) -> None:
        if self._file:
            try:
                private_file(self._file)
            except OSError as error:
                raise StoreDown(f"Cannot use {self._file}: {error.strerror}.") from error
        with self._transaction() as connection:
            connection.exec_driver_sql(_MIGRATION_LOCK[self.engine.name])
            versioned = sa.inspect(connection).has_table("alembic_version")
            if not versioned or self._revision(connection) != REVISION:
                _upgrade(connection)

    @staticmethod
    def _revision(connection: sa.Connection) -> str | None:
        return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

    def ping(self) -> None:
        with self._transaction() as connection:
            self._revision(connection)

    def add(self, records: Sequence[Record]) -> None:
        """Adding a record again changes nothing, so a batch that was cut short can be repeated."""
        with self._transaction() as connection:
            for kind, insert in self._inserts.items():
                if rows := [msgspec.structs.asdict(r) for r in records if isinstance(r, kind)]:
                    connection.execute(insert, rows)
        # Only after the commit: an erasure under way then either sees these rows or is seen here.
        with self._transaction() as connection:
            for start in range(0, len(records), BATCH):
                self._erase_latecomers(connection, records[start : start + BATCH])

    def _erase_latecomers(self, connection: sa.Connection, records: Sequence[Record]) -> None:
        digests = [
            _digest(None, record.card)
            if isinstance(record, Feedback)
            else _digest(client, record.patient)
            for record in records
            for client in (record.client, None)
        ]
        found = sa.select(_erasures.digest, sa.func.max(_erasures.time)).group_by(_erasures.digest)
        erased = dict(connection.execute(found.where(_erasures.digest.in_(set(digests)))).all())
        for place, digest in enumerate(digests):
            if digest in erased:
                record = records[place // 2]
                if isinstance(record, Feedback):
                    connection.execute(tables.feedback.delete().where(_feedback.id == record.id))
                elif record.time <= erased[digest]:
                    self._delete_calls(connection, _calls.id == record.id)

    def erase(self, patient: str, client: str | None = None) -> int:
        """Deletes a patient's calls and their feedback, and gives the number of calls."""
        theirs = _calls.patient == patient
        if client:
            theirs &= _calls.client == client
        with self._transaction() as connection:
            clients = connection.scalars(sa.select(_calls.client).where(theirs).distinct()).all()
            if len(clients) > 1:
                raise InputError(
                    "Several clients have a patient with this id, who may be different people. "
                    f"Name one with --client: {', '.join(map(repr, sorted(clients)))}."
                )
            erasure = {"digest": _digest(client, patient), "time": datetime.now(UTC)}
            connection.execute(tables.erasures.insert(), erasure)
        with self._transaction() as connection:
            erased = self._delete_calls(connection, theirs)
        if self._file:  # SQLite's log still holds the pages as they were
            with self._transaction() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return erased

    @staticmethod
    def _delete_calls(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
        cards = sa.select(_calls.id).where(which)
        connection.execute(tables.feedback.delete().where(_feedback.card.in_(cards)))
        deleted = connection.scalars(tables.calls.delete().where(which).returning(_calls.id)).all()
        now = datetime.now(UTC)
        if marks := [{"digest": _digest(None, card), "time": now} for card in deleted]:
            connection.execute(tables.erasures.insert(), marks)
        return len(deleted)

    def expire(self, before: datetime) -> int:
        """Deletes one batch of older rows, and gives their number."""
        deleted = 0
        with self._transaction() as connection:
            for table in (tables.calls, tables.feedback, tables.erasures):
                key, old = table.c[0], table.c.time < before
                batch = sa.select(key).where(old).limit(BATCH).correlate(None)
                deleted += connection.execute(table.delete().where(key.in_(batch), old)).rowcount
        return deleted

    def dismissals(self, client: str, user: str, patient: str, since: datetime) -> list[Dismissal]:
        """Straight to the driver: each card waits for this, and SQLAlchemy would triple it."""
        asked = {"client": client, "user": user, "patient": patient}
        asked |= {"since": self._as_stored(since)}
        with self._reaching(), closing(self.engine.raw_connection()) as connection:
            cursor = connection.cursor()
            cursor.execute(self._dismissals, self._constants | asked)
            return [Dismissal(*row) for row in cursor.fetchall()]

    def calls(
        self, start: datetime | None = None, end: datetime | None = None, patient: str | None = None
    ) -> Iterator[Call]:
        """From `start` up to `end`, oldest first."""
        which = _calls.patient == patient if patient else sa.true()
        return (Call(**row) for row in self._rows(tables.calls, start, end, which))

    def feedback(
        self, start: datetime | None = None, end: datetime | None = None, patient: str | None = None
    ) -> Iterator[Feedback]:
        cards = sa.select(_calls.id).where(_calls.patient == patient)
        which = _feedback.card.in_(cards) if patient else sa.true()
        return (Feedback(**row) for row in self._rows(tables.feedback, start, end, which))

    def _rows(
        self,
        table: sa.Table,
        start: datetime | None,
        end: datetime | None,
        which: sa.ColumnElement[bool],
    ) -> Iterator[dict[str, Any]]:
        query = table.select().where(which).order_by(table.c.time)
        if start:
            query = query.where(table.c.time >= start)
        if end:
            query = query.where(table.c.time < end)
        with self._transaction() as connection:
            for row in connection.execute(query.execution_options(yield_per=500)):
                yield row._asdict()


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command, config, util  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    settings.set_main_option("script_location", folder.replace("%", "%%"))
    try:
        command.upgrade(settings, "head")
    except util.CommandError as error:
        raise InputError(
            f"The audit store was written by a later release, or by another program ({error}). "
            "Run that release, or name a database of this service's own."
        ) from error


def _prepare_sqlite(connection: Any, _: Any) -> None:
    # FULL, since the spool forgets a record as soon as it is committed here.
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
    )


def open_store(settings: AuditSettings, state: Path) -> AuditStore:
    """Connects at first use. Only `migrate` creates anything."""
    file = None
    if settings.database:
        try:
            url = sa.make_url(settings.database.get_secret_value())
        except (sa.exc.ArgumentError, ValueError):
            raise InputError("Write audit.database as postgresql://USER@HOST:PORT/NAME.") from None
        defaults = {name: str(value) for name, value in _POSTGRESQL.items()}
        url = url.set(drivername="postgresql+psycopg", query={**defaults, **url.query})
    else:
        file = state / "audit.sqlite"
        url = sa.URL.create("sqlite", database=file.as_uri(), query={"mode": "rw", "uri": "true"})
    engine = sa.create_engine(
        url,
        hide_parameters=True,
        paramstyle="named" if file else "pyformat",
        json_serializer=lambda value: msgspec.json.encode(value).decode(),
        json_deserializer=msgspec.json.decode,
    )
    if file:
        sa.event.listen(engine, "connect", _prepare_sqlite)
    return AuditStore(engine, file)
