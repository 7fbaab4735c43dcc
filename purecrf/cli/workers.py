"""The worker processes of `--jobs`.

Each has a pipe to the parent, and shares no lock or queue, so a death only ends that pipe. A batch
goes only to an idle worker, so the two ends never both wait to write.
"""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe, Process, get_start_method, parent_process
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Optional

from ..errors import Error
from .read.records import Record

Job = Callable[[Record], object]
Batch = tuple[list[Record], Optional[BaseException]]  # some records, and any error that follows
Results = tuple[list[object], Optional[BaseException]]

_BATCH_CHARACTERS = 2**16
_BATCH_RECORDS = 500
_BATCHES_AHEAD = 4  # per worker: how far the others may get past a slow one
_MOST_ON_WINDOWS = 61  # it cannot wait on many more pipes
_SECONDS_TO_EXIT = 1  # for an idle worker, which may have to flush what a user's function printed


class Workers:
    """Up to `count` processes, which `map` starts as it needs them, and ends."""

    def __init__(self, job: Job, count: int) -> None:
        if sys.platform in ("emscripten", "wasi"):  # multiprocessing may import, but cannot work
            raise NotImplementedError("WebAssembly has no processes")
        self._job = job
        self._count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
        self._processes: dict[Connection, Process] = {}
        self._busy: dict[Connection, int] = {}  # the number of the batch that each one has

    def map(self, records: Iterable[Record]) -> Generator[object, None, None]:
        """What `map(job, records)` gives, including what comes before an error."""
        try:
            for results, error in self._in_order(_batches(records)):
                yield from results
                if error:
                    raise error
        finally:
            self._stop()

    def _in_order(self, batches: Iterator[Batch]) -> Iterator[Results]:
        finished: dict[int, Results] = {}
        sent = given = 0
        batch = next(batches, None)
        # Each batch numbered in range(given, sent) is with a busy worker, or in `finished`.
        while batch or given < sent:
            has_room = sent - given < _BATCHES_AHEAD * self._count
            if batch and has_room and len(self._busy) < self._count:
                self._send(sent, batch)
                sent += 1
                batch = next(batches, None)
            elif given in finished:
                yield finished.pop(given)
                given += 1
            else:
                finished.update(self._receive())

    def _send(self, number: int, batch: Batch) -> None:
        idle = [pipe for pipe in self._processes if pipe not in self._busy]
        pipe = idle[0] if idle else self._start()
        self._busy[pipe] = number
        with _noticing_death():
            pipe.send(batch)

    def _receive(self) -> dict[int, Results]:
        """Wait for some results. An idle worker's pipe is ready only if the worker has died."""
        ready = wait(list(self._processes))
        with _noticing_death():
            answers = {pipe: pipe.recv() for pipe in self._processes if pipe in ready}
        return {self._busy.pop(pipe): results for pipe, results in answers.items()}

    def _start(self) -> Connection:
        # Only a fork takes the job as an argument: a spawning `start` would wait for ever on a
        # worker that died while it read a large one.
        forks = get_start_method() == "fork"
        ours, theirs = Pipe()
        with theirs:  # the worker must hold the only copy, for its death to end the pipe
            process = Process(target=_serve, args=(theirs, self._job if forks else None))
            self._processes[ours] = process
            process.start()
        if not forks:
            with _noticing_death():
                ours.send(self._job)
        return ours

    def _stop(self) -> None:
        living = {pipe: process for pipe, process in self._processes.items() if process.is_alive()}
        for pipe, process in living.items():
            if pipe in self._busy:
                process.kill()
            else:
                with suppress(OSError):
                    pipe.send(None)
        for process in living.values():
            process.join(_SECONDS_TO_EXIT)
            process.kill()
            process.join()
        while self._processes:
            self._processes.popitem()[0].close()
        self._busy.clear()


@contextmanager
def _noticing_death() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise Error("a worker process died; if memory is short, try fewer --jobs") from None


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
        if batch:
            yield batch, None


# The rest runs in a worker.


def _serve(pipe: Connection, inherited: Job | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and stops us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a fork inherits the parent's handler
    Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError, MemoryError):  # the parent, if it lives, reports it
        job = inherited or pipe.recv()
        while batch := pipe.recv():
            try:
                pipe.send(_work(job, batch))
            except Exception as error:  # the results could not be pickled
                pipe.send(([], error))


def _exit_with_parent() -> None:
    """A killed parent cannot stop us, and a user's function may be stuck."""
    parent = parent_process()
    assert parent is not None
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _work(job: Job, batch: Batch) -> Results:
    records, reading_error = batch
    results = []
    for record in records:
        try:
            results.append(job(record))
        except (Exception, SystemExit) as error:
            return results, error.with_traceback(None)  # which may hold all the memory
    return results, reading_error
