"""Finds a user's FHIR files and reads their text, gzipped or not, within stated limits."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from modeling.errors import InputError

MAX_DOCUMENT = 256_000_000  # characters of one JSON file
MAX_LINE = 32_000_000  # and of one NDJSON line
BLOCK = 4_000_000

_FHIR_FILE = re.compile(r".*\.(json|ndjson|jsonl)(\.gz)?", re.IGNORECASE)
_NDJSON_FILE = re.compile(r".*\.(ndjson|jsonl)(\.gz)?", re.IGNORECASE)
_TWO_OBJECTS = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\{")
_ONE_DOCUMENT = re.compile(r"\s*(\[\s*\{|\{\s*\n)")  # a list, or indented JSON
_CLIENT_FILES = {"log.ndjson", "manifest.json"}  # which Bulk FHIR clients leave beside an export


def find_files(paths: Sequence[Path], wanted: re.Pattern[str] = _FHIR_FILE) -> list[Path]:
    """The files named, and the wanted ones at any depth of the folders named; each once."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        files += [
            file
            for file in sorted(path.rglob("*"))
            if wanted.fullmatch(file.name)
            and file.name not in _CLIENT_FILES
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and not file.is_dir()
        ]
    return list({file.resolve(): file for file in files}.values())


def unzipped_size(files: Sequence[Path]) -> int:
    """Roughly: FHIR zips to a tenth."""
    sizes = ((file.stat().st_size, file.suffix.lower()) for file in files if file.exists())
    return sum(size * 10 if suffix == ".gz" else size for size, suffix in sizes)


def is_ndjson(path: Path) -> bool:
    """Some servers name an export's files .json, so the first lines count as well as the name."""
    named = bool(_NDJSON_FILE.fullmatch(path.name))
    if not path.is_file():  # a pipe can be read only once
        return named
    with _text(path) as text:
        top = text.read(100_000)
    return not _ONE_DOCUMENT.match(top) if named else bool(_TWO_OBJECTS.match(top))


def read_document(path: Path) -> str:
    with _text(path) as text:
        document = ""
        while block := text.read(BLOCK):
            document += block
            if len(document) > MAX_DOCUMENT:
                raise InputError(
                    f"{path} is over {MAX_DOCUMENT // 10**6} MB. "
                    "Export it as NDJSON, which has no limit."
                )
    return document


def read_blocks(path: Path) -> Iterator[tuple[int, str]]:
    """Blocks of whole lines, each with the number of its first. An overlong line is cut short."""
    first = 1
    with _text(path) as text:
        while block := text.read(BLOCK):
            block += (rest := text.readline(MAX_LINE))
            while rest and not rest.endswith("\n"):
                rest = text.readline(BLOCK)
            yield first, block
            first += block.count("\n") + (not block.endswith("\n"))


@contextmanager
def _text(path: Path) -> Iterator[TextIO]:
    # A name saved in another encoding costs no resource; a spoilt unit is reported as unknown.
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as text:
            yield text
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is not a whole gzip file. Download it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
