"""Tagging a command's input, in this process or in several, and writing the results."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

from ..errors import Error
from . import console
from .read import Inputs, parse
from .read.records import Example, Record
from .write.writer import BaseWriter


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
            file.write(console.encoded(writer.ending(), encoding))

    def _results(self, processes: int) -> Generator[object, None, None]:
        if processes > 1:
            try:
                from .workers import Workers

                return Workers(self.work, processes).map(self.inputs.records())
            except (ImportError, NotImplementedError):  # as in a browser
                console.warn("--jobs is ignored, since this system cannot start processes")
        return (self._prepared(example) for example in self.inputs.examples())

    def work(self, record: Record) -> object:
        """Everything between a record and `writer.text`. With --jobs, a worker does this."""
        return self._prepared(parse(record, self.writer.tagger, self.inputs.options.labelled))

    def _prepared(self, example: Example) -> object:
        writer, record = self.writer, example.record
        result = example.decoded(writer.tagger, self.given_rules)
        try:
            return (writer.sequence if record.lines else writer.no_rows)(example, result)
        except Error as error:
            raise record.error(error) from None
