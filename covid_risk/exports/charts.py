"""Runs a job over every patient's chart in any mix of NDJSON, Bundles and hook requests."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from covid_risk.exports import files
from covid_risk.exports.grouping import Grouping, Line, grouping
from covid_risk.exports.pieces import FROM_DOCUMENT, Filed, assemble, pieces_of
from covid_risk.exports.progress import Progress, progress
from covid_risk.exports.workers import CORES, Workers, cluster_workers, local_workers
from covid_risk.output import warn
from fhir_mapping.envelopes import searches_for
from fhir_mapping.searches import RESOURCE_TYPES
from modeling.errors import InputError

BATCH = 2_000_000  # characters
WORTH_A_POOL = 4_000_000  # bytes

Result = TypeVar("Result")


@dataclass
class Losses:
    """What could not be read. Each is also reported on standard error when it is found."""

    files: list[str] = field(default_factory=list)  # a message for each
    lines: int = 0  # that name no patient, so that any chart may lack them

    def add(self, message: str) -> None:
        self.files.append(message)
        warn(message)

    def notes(self) -> list[str]:
        lost = (
            f"Lines that could not be read and name no patient: {self.lines:,}. "
            "A patient or a result may be missing."
        )
        return self.files + [lost] * bool(self.lines)


def each_batch(
    paths: Sequence[Path],
    job: Callable[[Iterable[Filed]], Result],
    losses: Losses,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """The job's result for each batch of charts, in order of patient id. It must be picklable."""
    found = files.find_files(paths)
    if not found:
        raise InputError(
            f"There is no .json or .ndjson file, gzipped or not, in {', '.join(map(str, paths))}."
        )
    names = [str(path) for path in found]
    with (
        _workers(found, scheduler) as workers,
        grouping([*RESOURCE_TYPES, "Bundle"]) as lines,
        progress() as shown,
    ):
        _load(found, lines, workers, losses, shown)
        _sort_out_unassigned(names, lines, losses)
        patients, types = lines.contents()
        if not patients:
            raise InputError(
                "No patient could be read. Give FHIR R4 as UTF-8 JSON: Bundles, hook requests, "
                "or NDJSON with one resource on each line."
            )
        shown.start("Patients", patients)
        run = partial(_run, job, names, frozenset(types))
        for count, faults, result in workers.map(run, _batches(lines.by_patient())):
            for fault in faults:
                warn(fault)
            shown.advance(count)
            yield result


def _workers(found: Sequence[Path], scheduler: str | None) -> AbstractContextManager[Workers]:
    if scheduler:
        return cluster_workers(scheduler)
    if CORES > 1 and files.unzipped_size(found) > WORTH_A_POOL:
        return local_workers()
    return nullcontext(Workers())


def _load(
    found: Sequence[Path], lines: Grouping, workers: Workers, losses: Losses, shown: Progress
) -> None:
    streamed = {path for path in found if files.is_ndjson(path)}

    def documents() -> Iterator[tuple[str, str]]:
        for path in found:
            if path not in streamed:
                try:
                    yield str(path), files.read_document(path)
                except InputError as error:
                    losses.add(str(error))
                shown.advance(1)

    def pieces() -> Iterator[str]:
        for results in workers.map(_split, _chunks(documents(), lambda each: len(each[1]))):
            for result in results:
                if isinstance(result, InputError):
                    losses.add(str(result))
                else:
                    yield from result

    def blocks() -> Iterator[tuple[int, int, str]]:
        for number, path in enumerate(found):
            if path in streamed:
                yield from ((number, first, text) for first, text in files.read_blocks(path))
                shown.advance(1)
        yield from ((FROM_DOCUMENT, 1, "\n".join(chunk)) for chunk in _chunks(pieces(), len))

    shown.start("Files", len(found))
    with ThreadPoolExecutor(CORES) as threads:  # DuckDB lets go of the interpreter's lock
        for _ in Workers(threads, CORES).map(lambda block: lines.add(*block), blocks()):
            pass


def _split(documents: list[tuple[str, str]]) -> list[list[str] | InputError]:
    results: list[list[str] | InputError] = []
    for name, text in documents:
        try:
            results.append(pieces_of(text))
        except InputError as error:
            results.append(InputError(f"{name}: {error}"))
    return results


def _sort_out_unassigned(names: Sequence[str], lines: Grouping, losses: Losses) -> None:
    """A line that names no patient is a whole Bundle or hook request, or else it is lost."""

    def pieces() -> Iterator[str]:
        for _, file, number, text in lines.unassigned():
            try:
                yield from pieces_of(text, line=True)
            except InputError as error:
                losses.lines += 1
                warn(f"{names[file]}, line {number}: {error}")

    for chunk in _chunks(pieces(), len):
        lines.add(FROM_DOCUMENT, 1, "\n".join(chunk))


def _batches(patients: Iterable[list[Line]]) -> Iterator[list[list[Line]]]:
    return _chunks(patients, lambda lines: sum([len(line[3]) for line in lines]))


def _chunks(items: Iterable[Result], size_of: Callable[[Result], int]) -> Iterator[list[Result]]:
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        if (size := size + size_of(item)) >= BATCH:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _run(
    job: Callable[[Iterable[Filed]], Result],
    names: Sequence[str],
    types: frozenset[str],
    batch: list[list[Line]],
) -> tuple[int, list[str], Result]:
    searches = searches_for(set(types))
    faults: list[str] = []

    def charts() -> Iterator[Filed]:
        """One at a time: parsed JSON is large, and is read faster while it is in the cache."""
        for lines in batch:
            filed = assemble(lines, names, searches)
            faults.extend(f"{each.source}: {each.reason}" for each in filed.unreadable)
            yield filed

    return len(batch), faults, job(charts())
