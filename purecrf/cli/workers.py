"""Running a job on several processes, in input order and bounded memory.

Bare pipes rather than a pool: they need no semaphores, which Lambda lacks, and a dead
worker shows as the end of its own pipe instead of as a queue that never answers.
"""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from ..errors import Error
from .inputs import Record

_Result = TypeVar("_Result")
_BATCH_CHARACTERS = 2**16
_BATCH_RECORDS = 500
_BATCHES_AHEAD = 4  # per worker: how far the others may get past a slow one
_OUT_OF_MEMORY = 12  # a worker's exit code


def in_parallel(
    job: Callable[[Record], _Result], records: Iterable[Record], processes: int
) -> Iterator[_Result]:
    """What `map(job, records)` gives, including what comes before an error."""
    try:
        from multiprocessing import Pipe, Process
        from multiprocessing.connection import wait
    except ImportError:
        raise Error("--jobs needs multiprocessing, which this Python lacks") from None

    workers: dict[Any, Process] = {}
    try:
        for _ in range(processes):
            ours, theirs = Pipe()
            worker = Process(target=_work, args=(job, theirs, [*workers, ours]), daemon=True)
            worker.start()
            workers[ours] = worker
            theirs.close()
        yield from _dispatch(_batches(records), workers, wait)
    finally:
        for pipe, worker in workers.items():
            worker.kill()
            worker.join()
            pipe.close()


def _dispatch(batches: Iterator[Any], workers: dict[Any, Any], wait: Any) -> Iterator[Any]:
    idle = list(workers)
    busy: dict[Any, int] = {}  # pipe -> the number of its batch
    done: dict[int, tuple[list[Any], Exception | None]] = {}
    sent = due = 0
    batch = next(batches, None)
    while batch is not None or due < sent:
        pipe = None
        try:
            if isinstance(batch, Exception):  # from reading: it takes its turn in the order
                done[sent], sent, batch = ([], batch), sent + 1, None
            elif batch is not None and idle and sent - due < _BATCHES_AHEAD * len(workers):
                pipe = idle.pop()
                pipe.send(batch)
                busy[pipe], sent, batch = sent, sent + 1, next(batches, None)
            elif due not in done:
                for pipe in wait(list(busy)):
                    done[busy.pop(pipe)] = pipe.recv()
                    idle.append(pipe)
        except (EOFError, OSError):
            workers[pipe].join(5)
            if workers[pipe].exitcode == _OUT_OF_MEMORY:
                raise MemoryError from None
            raise Error(f"a worker process died (exit code {workers[pipe].exitcode})") from None
        while due in done:
            results, error = done.pop(due)
            due += 1
            yield from results
            if error:
                raise error


def _batches(records: Iterable[Record]) -> Iterator[list[Record] | Exception]:
    batch: list[Record] = []
    size = 0
    try:
        for record in records:
            batch.append(record)
            size += sum(map(len, record.lines)) + sum(len(cell) for _, cell in record.fields)
            if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_RECORDS:
                yield batch
                batch, size = [], 0
    except (Error, OSError) as error:
        yield from (batch, error)
    else:
        yield batch


def _work(job: Callable[[Record], Any], pipe: Any, parent_pipes: list[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and ends us
    for inherited in parent_pipes:  # left open, they would hide the parent's death
        inherited.close()
    try:
        while True:
            pipe.send(_results(job, pipe.recv()))
    except (EOFError, OSError):
        pass
    except MemoryError:  # too little is left to send or receive a batch
        sys.exit(_OUT_OF_MEMORY)


def _results(
    job: Callable[[Record], Any], batch: list[Record]
) -> tuple[list[Any], Exception | None]:
    results = []
    for record in batch:
        try:
            results.append(job(record))
        except Error as error:
            return results, error
        except MemoryError:
            return results, MemoryError()  # a new one, whose traceback holds nothing
        except Exception as error:
            return results, record.error(f"a worker failed: {error!r}")
    return results, None
