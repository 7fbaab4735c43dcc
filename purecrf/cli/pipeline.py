"""Tagging a stream of records, and writing the results."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial

from ..errors import Error
from . import console, loading, options
from .read import parse
from .read.records import Record
from .write.writer import BaseWriter


def prepare(writer: BaseWriter, labelled: bool, record: Record) -> object:
    """Everything between a record and `writer.text`. With --jobs, a worker process does this."""
    example = parse(record, writer.tagger, labelled)
    result = loading.decode(writer.tagger, example, writer.detail.given_rules)
    try:
        return (writer.sequence if record.lines else writer.no_rows)(example, result)
    except Error as error:
        raise record.error(error) from None


def write_results(
    args: options.Args,
    records: Iterable[Record],
    writer: BaseWriter,
    labelled: bool = False,
    encoding: str = "utf-8",
) -> None:
    """Tag the records one at a time, in this process or in several, and write the results."""
    paths = args.files or ["-"]
    # Whoever feeds a pipe or a terminal may be waiting for the answer to each sequence.
    live = not all(map(os.path.isfile, paths)) or sys.stdout.isatty()
    results_scroll = sys.stdout.isatty() and not (args.output or getattr(args, "quiet", False))
    is_typed = paths == ["-"] and os.isatty(0)
    results = _each(partial(prepare, writer, labelled), records, args.jobs)
    with console.output(args.output) as target, writer.container(target) as file, closing(results):
        file.write(console.encoded(writer.opening(), encoding))
        with console.Progress(args.command, not (results_scroll or is_typed)) as progress:
            for done, prepared in enumerate(results, 1):
                file.write(console.encoded(writer.text(prepared), encoding))
                if live:
                    file.flush()
                progress.count(done)
        file.write(console.encoded(writer.ending(), encoding))


def _each(
    job: Callable[[Record], object], records: Iterable[Record], processes: int
) -> Generator[object, None, None]:
    if processes > 1:
        try:
            from .workers import Workers

            return Workers(job, processes).map(records)
        except (ImportError, NotImplementedError, OSError):  # as on Lambda, with no semaphores
            console.warn("--jobs is ignored, since this system cannot run a pool of processes")
    return (job(record) for record in records)
