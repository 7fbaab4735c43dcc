"""Records in, output out: one sequence at a time, in this process or in several."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Any

from ..errors import Error
from . import console
from .inputs import parse
from .inputs.records import Record
from .options import Args
from .outputs import BaseWriter


class Job:
    """Everything between a record and its output. Worker processes get a copy."""

    def __init__(self, writer: BaseWriter, labelled: bool = False) -> None:
        self.writer = writer
        self._labelled = labelled

    def __call__(self, record: Record) -> Any:
        tagger = self.writer.tagger
        example = parse(record, tagger, self._labelled)
        try:
            result = tagger.decode(example.items)
            if self.writer.detail.given_rules:
                result = result.given_rules()
            return self.writer.sequence(example, result)
        except Error as error:
            raise record.error(error) from None


def run(
    command: str, args: Args, records: Iterable[Record], job: Job, encoding: str = "utf-8"
) -> None:
    paths, writer = args.files or ["-"], job.writer
    # Whoever feeds a pipe or a terminal may be waiting for the answer to each sequence.
    live = not all(map(os.path.isfile, paths)) or sys.stdout.isatty()
    results_scroll = sys.stdout.isatty() and not (args.output or getattr(args, "quiet", False))
    is_typed = paths == ["-"] and os.isatty(0)
    results = _each(job, records, args.jobs)
    with console.output(args.output) as file, closing(results):
        file.write(console.encoded(writer.opening(), encoding))
        with console.Progress(command, not (results_scroll or is_typed)) as progress:
            for done, prepared in enumerate(results, 1):
                file.write(console.encoded(writer.text(prepared), encoding))
                if live:
                    file.flush()
                progress.count(done)
        file.write(console.encoded(writer.ending(), encoding))


def _each(job: Job, records: Iterable[Record], processes: int) -> Generator[Any, None, None]:
    if processes == 1:
        yield from map(job, records)
    else:
        from .workers import in_parallel

        yield from in_parallel(job, records, processes)
