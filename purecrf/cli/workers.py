"""The worker processes of `--jobs`."""

from __future__ import annotations

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing import Pipe, parent_process
from multiprocessing.connection import Connection, wait
from threading import Event, Thread
from typing import Optional

from ..errors import Error
from .read.records import Record

Job = Callable[[Record], object]
Batch = tuple[list[Record], Optional[BaseException]]  # some records, and any error that follows
Results = tuple[list[object], Optional[BaseException]]

_BATCH_CHARACTERS = 2**16
_BATCH_RECORDS = 500
_BATCHES_AHEAD = 4  # per worker: how far the others may get past a slow one
_MOST_ON_WINDOWS = 61  # the pool refuses more


class Workers:
    def __init__(self, job: Job, count: int) -> None:
        self._count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
        self._theirs, self._stop = Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(self._count, None, _start, (job, self._theirs))

    def map(self, records: Iterable[Record]) -> Generator[object, None, None]:
        """What `map(job, records)` gives, including what comes before an error."""
        try:
            for future in self._submitted(records):
                results, error = future.result()
                yield from results
                if error:
                    raise error
        except BrokenExecutor:
            raise Error("a worker process died; if memory is short, try fewer --jobs") from None
        finally:
            with self._stop, self._theirs:
                self._stop.send(None)
                self._pool.shutdown()

    def _submitted(self, records: Iterable[Record]) -> Iterator[Future[Results]]:
        """In order, and only a few ahead. The pool's own `map` would read all the input first."""
        ahead: deque[Future[Results]] = deque()
        for batch in _batches(records):
            ahead.append(self._pool.submit(_work, batch))
            if len(ahead) >= _BATCHES_AHEAD * self._count:
                yield ahead.popleft()
        yield from ahead


def _batches(records: Iterable[Record]) -> Iterator[Batch]:
    batch: list[Record] = []
    size = 0
    try:
        for record in records:
            batch.append(record)
            size += sum(map(len, record.lines)) + sum(len(cell) for _, cell in record.fields)
            if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_RECORDS:
                yield batch, None
                batch, size = [], 0
    except (Error, OSError) as error:  # it takes its turn in the order
        yield batch, error
    else:
        yield batch, None


# The rest runs in a worker.

_job: Job
_stopping = Event()


def _start(job: Job, stop: Connection) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and stops us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a fork inherits the parent's handler
    Thread(target=_watch, args=(stop,), daemon=True).start()


def _watch(stop: Connection) -> None:
    """By itself, a pool finishes every batch before it stops, and outlives a killed parent."""
    parent = parent_process()
    assert parent is not None
    wait([stop, parent.sentinel])
    _stopping.set()
    parent.join(timeout=1)  # time for the pool to end us, unless a user's function is stuck
    os.kill(os.getpid(), signal.SIGTERM)


def _work(batch: Batch) -> Results:
    records, reading_error = batch
    results = []
    for record in records:
        if _stopping.is_set():
            break
        try:
            results.append(_job(record))
        except (Exception, SystemExit) as error:
            return results, error.with_traceback(None)  # which may hold all the memory
    return results, reading_error
