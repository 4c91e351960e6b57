"""A progress bar, where standard error is a terminal. Warnings appear above it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress


class Progress:
    def __init__(self, bar: "rich.progress.Progress | None") -> None:
        self._bar = bar

    def start(self, what: str, total: int) -> None:
        if self._bar:
            self._bar.add_task(what, total=total)

    def advance(self, count: int) -> None:
        if self._bar:
            self._bar.advance(self._bar.task_ids[-1], count)


@contextmanager
def progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress(None)
        return
    from rich import console, progress

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        yield Progress(bar)
