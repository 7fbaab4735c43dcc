"""Tagging a command's input, in this process or in several, and writing the results."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from ..errors import Error
from . import console
from .read import Inputs, parse
from .read.records import Example, Record
from .read.screening import refuse_function_for_rows
from .write.writer import BaseWriter

_BLANK = Record("", "")


class Pipeline(NamedTuple):
    inputs: Inputs
    writer: BaseWriter
    given_rules: bool = False

    def run(
        self, output: str | None, processes: int, encoding: str = "utf-8", quiet: bool = False
    ) -> None:
        writer = self.writer
        is_live = not self.inputs.are_files or sys.stdout.isatty()
        results_scroll = sys.stdout.isatty() and not (output or quiet)
        is_typed = self.inputs.paths == ["-"] and os.isatty(0)
        results = self._results(processes)
        with console.output(output) as target, writer.container(target) as file, closing(results):
            file.write(console.encoded(writer.opening(), encoding))
            with console.Progress("tag", not (results_scroll or is_typed)) as progress:
                for done, prepared in enumerate(results, 1):
                    file.write(console.encoded(writer.text(prepared), encoding))
                    if is_live:
                        file.flush()
                    progress.count(done)
            refuse_function_for_rows(writer.tagger)
            file.write(console.encoded(writer.ending(), encoding))

    def _results(self, processes: int) -> Generator[object, None, None]:
        if processes > 1:
            try:
                from .workers import Workers

                return self._shared(Workers(self.work, processes).map)
            except (ImportError, NotImplementedError):  # as in a browser
                console.warn("--jobs is ignored, since this system cannot start processes")
        return (self._prepared(example) for example in self.inputs.examples())

    def _shared(
        self, map_in_workers: Callable[[Iterator[Record]], Generator[object, None, None]]
    ) -> Generator[object, None, None]:
        """What screening has parsed is finished here, and a blank record keeps its place."""
        finished: deque[object] = deque()

        def records() -> Iterator[Record]:
            for one in self.inputs.stream():
                if isinstance(one, Example):
                    finished.append(self._prepared(one))
                yield one if isinstance(one, Record) else _BLANK

        with closing(map_in_workers(records())) as results:
            for result in results:
                yield finished.popleft() if result is None else result

    def work(self, record: Record) -> object:
        """Everything between a record and `writer.text`. With --jobs, a worker does this."""
        if record == _BLANK:
            return None
        return self._prepared(parse(record, self.writer.tagger, self.inputs.options.labelled))

    def _prepared(self, example: Example) -> object:
        writer, record = self.writer, example.record
        result = example.decoded(writer.tagger, self.given_rules)
        try:
            return (writer.sequence if record.lines else writer.no_rows)(example, result)
        except Error as error:
            raise record.error(error) from None
