"""Records in, output out: one sequence at a time, in this process or in several."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from typing import Any

from ..errors import Error
from . import console
from .inputs import Record, parse
from .options import Args
from .outputs import BaseWriter


def prepare(writer: BaseWriter, labelled: bool, record: Record) -> Any:
    """Everything between a record and `writer.text`. With --jobs, a worker process does this."""
    example = parse(record, writer.tagger, labelled)
    try:
        result = writer.tagger.decode(example.items)
        if writer.detail.given_rules:
            result = result.given_rules()
        return (writer.sequence if record.lines else writer.no_rows)(example, result)
    except Error as error:
        raise record.error(error) from None


def run(
    command: str,
    args: Args,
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
    with console.output(args.output) as file, closing(results):
        file.write(console.encoded(writer.opening(), encoding))
        with console.Progress(command, not (results_scroll or is_typed)) as progress:
            for done, prepared in enumerate(results, 1):
                file.write(console.encoded(writer.text(prepared), encoding))
                if live:
                    file.flush()
                progress.count(done)
        file.write(console.encoded(writer.ending(), encoding))


def _each(
    job: Callable[[Record], Any], records: Iterable[Record], processes: int
) -> Generator[Any, None, None]:
    if processes == 1:
        yield from map(job, records)
    else:
        from .workers import in_parallel

        yield from in_parallel(job, records, processes)
