"""Where batches of work run: in this process, on every core, or on a Dask cluster."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar
from uuid import UUID, uuid4

from threadpoolctl import threadpool_limits

from covid_risk.site import Site
from covid_risk.wiring import Engine, load_engine
from modeling.errors import InputError

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Batch = TypeVar("Batch")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    executor: Executor | None = None
    count: int = 1

    def map(self, work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
        """In order. Unlike `Executor.map`, it reads only a few batches ahead."""
        if self.executor is None:
            yield from map(work, batches)
            return
        running: deque[Future[Result]] = deque()
        for batch in batches:
            running.append(self.executor.submit(work, batch))
            if len(running) > 2 * self.count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def local_workers() -> Iterator[Workers]:
    pool = ProcessPoolExecutor(CORES, initializer=_prepare)
    try:
        pool.submit(int).result()  # forks now, before DuckDB has threads and memory
        yield Workers(pool, CORES)
    except BrokenProcessPool as error:
        raise InputError(
            "A worker process was killed, so nothing was written. Free some memory and run again."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    from distributed import Client

    try:
        client = Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler with a worker answers at {address}. "
            "Start `dask scheduler` and `dask worker`, or leave out --scheduler."
        ) from error
    with client:
        yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))


def _prepare() -> None:
    # The models live on, and a batch's results until it ends: do not search them for garbage.
    gc.freeze()
    gc.set_threshold(20_000)
    threadpool_limits(1)  # each core has its own process already
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@dataclass(frozen=True)
class Recipe:
    """What a worker needs to load the engine, once for each run. It holds none of the secrets."""

    run: UUID
    site: Site = field(compare=False)

    @classmethod
    def of(cls, site: Site) -> "Recipe":
        needed = Site.model_construct(
            terminology=site.terminology, models=site.models, cards=site.cards
        )
        return cls(uuid4(), needed)


@lru_cache(maxsize=2)
def engine_of(recipe: Recipe) -> Engine:
    return load_engine(recipe.site)
