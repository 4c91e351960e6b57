"""Results that are written whole or not at all, and text that stays text where it is shown."""

import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from modeling.errors import InputError

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# A spreadsheet set to another list separator starts a new cell after a semicolon too.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


@contextmanager
def whole(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that appears, readable by its owner only, once the block has ended without error.

    With no path the result goes to standard output, and likewise only at the end.
    """
    if path is None:
        with tempfile.SpooledTemporaryFile(max_size=2**24) as held:
            yield held
            held.seek(0)
            shutil.copyfileobj(held, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_whole(path: Path | None, content: bytes) -> None:
    with whole(path) as file:
        file.write(content)


def tidy_up_when_terminated() -> None:
    """Treat a scheduler's SIGTERM as Ctrl-C, so that drafts and patients' scratch data go."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def plain(text: str) -> str:
    """Without the control characters through which a chart's text could drive a terminal."""
    return _CONTROLS.sub(" ", text)


def spreadsheet_safe(text: str) -> str:
    return _FORMULA.sub(r"\1'", plain(text))


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr)
