"""Lines of NDJSON sorted by patient in DuckDB, which spills to disk what memory cannot hold."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from operator import itemgetter

import duckdb

from modeling.errors import InputError

MEMORY_LIMIT = "500MB"

Line = tuple[str | None, int, int, str]  # patient, file, line number, text

# A line that is not JSON is filed under the patient that its text still names, so that the
# patient's chart is known to be damaged. So is one whose type is misspelt, where other types are
# dropped. `patient` is the reference in Immunization and DSTU2.
_ADD = r"""
INSERT INTO lines
WITH split AS (
    SELECT unnest(texts) AS text, $first + generate_subscripts(texts, 1) - 1 AS number
    FROM (SELECT string_split($block, chr(10)) AS texts)
), parsed AS (
    SELECT *, coalesce(
        try(json_extract_string(
            text, ['$.resourceType', '$.id', '$.subject.reference', '$.patient.reference'])),
        [nullif(regexp_extract(text, '"resourceType"\s*:\s*"(\w+)"', 1), ''),
         regexp_extract(text, '"id"\s*:\s*"([^"]+)"', 1),
         regexp_extract(text, '"(?:subject|patient)"\s*:\s*\{[^}]*"reference"\s*:\s*"([^"]+)"', 1),
         NULL, 'damaged']
    ) AS part
    FROM split WHERE NOT regexp_full_match(text, '\s*')
), keyed AS (
    SELECT *, part[1] AS type, coalesce(part[3], part[4]) AS reference FROM parsed
)
SELECT
    nullif(CASE
        WHEN type IN ('Patient', $piece) THEN part[2]
        WHEN starts_with(reference, 'urn:uuid:') THEN reference[10:]
        WHEN starts_with(reference, 'Patient/') AND NOT contains(reference, '/_history/')
            THEN reference[9:]
        ELSE regexp_extract(reference, '(?:^|(?:^|/)Patient/)([^/?#]+)(?:/_history/[^/]+)?$', 1)
    END, ''),
    $file, number, text, type
FROM keyed
WHERE CASE
    WHEN type IS NULL OR part[5] IS NOT NULL THEN true
    WHEN NOT list_contains($kept, type) THEN NOT regexp_full_match(type, '[A-Z][a-z][A-Za-z]+')
        OR list_min([damerau_levenshtein(type[:40], name) FOR name IN $kept]) <= 2
    WHEN reference IS NULL OR starts_with(reference, 'Patient/') THEN true
    ELSE NOT regexp_matches(reference, '(?:^|/)(?:Group|Device|Location)/')
END
"""

PIECE = "piece of a chart"  # the type of a line that holds part of a Bundle or hook request


class Grouping:
    def __init__(self, database: duckdb.DuckDBPyConnection, kept: Collection[str]) -> None:
        self._database = database
        self._kept = [*kept, PIECE]
        database.execute(
            "CREATE TABLE lines (patient TEXT, file INT, number BIGINT, text TEXT, type TEXT)"
        )

    def add(self, file: int, first: int, block: str) -> None:
        """Add a block of whole lines, the first of which has that number. Thread-safe."""
        values = {"file": file, "first": first, "block": block, "kept": self._kept, "piece": PIECE}
        with self._database.cursor() as cursor:
            cursor.execute(_ADD, values)

    def unassigned(self) -> Iterator[Line]:
        """The lines that name no patient. More may be added meanwhile."""
        with self._database.cursor() as cursor:
            yield from _rows(cursor, "patient IS NULL ORDER BY file, number")

    def contents(self) -> tuple[int, set[str]]:
        """The number of patients, and the resource types that they have."""
        query = "SELECT count(DISTINCT patient), list(DISTINCT type) FROM lines"
        [(patients, types)] = self._database.execute(f"{query} WHERE patient NOTNULL").fetchall()
        return patients, set(types or ())

    def by_patient(self) -> Iterator[list[Line]]:
        rows = _rows(self._database, "patient NOTNULL ORDER BY patient")
        return (list(lines) for _, lines in groupby(rows, itemgetter(0)))


def _rows(cursor: duckdb.DuckDBPyConnection, which: str) -> Iterator[Line]:
    cursor.execute(f"SELECT patient, file, number, text FROM lines WHERE {which}")
    return chain.from_iterable(iter(lambda: cursor.fetchmany(512), []))


@contextmanager
def grouping(kept: Collection[str]) -> Iterator[Grouping]:
    """Keeps the resource types named. What spills goes to a private folder, removed at the end."""
    with tempfile.TemporaryDirectory(prefix="covid-risk-") as scratch:
        settings = {
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": scratch,
            "preserve_insertion_order": "false",
            "autoinstall_known_extensions": "false",
        }
        try:
            with duckdb.connect(config=dict(settings)) as database:
                database.execute("SET enable_progress_bar = false")
                yield Grouping(database, kept)
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise InputError(
                f"There is no room in {tempfile.gettempdir()} to sort the export. "
                "Set TMPDIR to a folder with free space of twice the export's unzipped size."
            ) from error
