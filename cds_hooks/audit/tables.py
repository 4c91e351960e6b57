"""The store's tables, as the newest migration leaves them."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


class Instant(TypeDecorator[datetime]):
    """UTC both ways, since SQLite keeps no time zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


metadata = MetaData()

calls = Table(
    "calls",
    metadata,
    Column("id", Text, primary_key=True),
    Column("time", Instant, nullable=False, index=True),
    Column("client", Text, nullable=False),
    Column("hook", Text, nullable=False),
    Column("hook_instance", Text),
    Column("user", Text),
    Column("patient", Text, nullable=False, index=True),
    Column("encounter", Text),
    Column("outcome", Text, nullable=False),
    Column("topic", Text),
    Column("indicator", Text),
    Column("risk", Double),
    Column("news2", Integer),
    Column("unusual", Boolean),
    Column("assessment", JSON(none_as_null=True)),
    Column("card", JSON(none_as_null=True)),
)

# No foreign key: feedback can arrive while its card's record is in another replica's spool.
feedback = Table(
    "feedback",
    metadata,
    Column("id", Text, primary_key=True),
    Column("time", Instant, nullable=False, index=True),
    Column("client", Text, nullable=False),
    Column("card", Text, nullable=False, index=True),
    Column("outcome", Text, nullable=False),
    Column("acted", Instant),
    Column("reason", Text),
    Column("comment", Text),
)

# Digests of erased patients' and cards' ids, by which records that arrive late are erased too.
erasures = Table(
    "erasures",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("time", Instant, primary_key=True),
)
