"""Input. A file is read as lines, the lines are cut into Records, and each becomes an Example.

To add an input format, write its module and give it a row in ../formats.py. The module has two
functions, as text.py shows:

    records(lines, file, options)     cuts a file's lines into Records, made with `file.at`
    parse(record, tagger, labelled)   makes an Example of one, perhaps in a worker process

With `labelled`, reference labels are required. With no tagger, only they are of use.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from ...errors import InputError
from ...tagger import Tagger
from ...weights import keeps_ascii
from ..formats import FORMATS, INPUTS, named_by, suffix_of
from .lines import read_lines
from .records import Example, ReadOptions, Record
from .screening import screened


class Inputs:
    """The files that a command was given to read. "-" is standard input."""

    def __init__(self, paths: Sequence[str], tagger: Tagger | None, options: ReadOptions) -> None:
        self.paths = paths
        self.tagger = tagger
        self.options = options

    @property
    def are_files(self) -> bool:
        """If not, whoever feeds a pipe or a terminal may be waiting for each answer."""
        return all(map(os.path.isfile, self.paths))

    def format_of(self, path: str) -> str:
        if self.options.format:
            return self.options.format
        tagger, labelled = self.tagger, self.options.labelled
        named = [name for name in named_by(path) if name in INPUTS]
        if tagger is not None and tagger.tokenizer and suffix_of(path) == ".tsv":
            named = ["csv"]
        if named and not (labelled and named == ["csv"]):  # tables have no reference labels
            return named[0]
        if tagger is not None and tagger.tokenizer:
            return "jsonl" if labelled else "text"
        if tagger is None or tagger.model.templates or tagger.features:
            return "columns"
        return "crfsuite"

    @property
    def answer_encoding(self) -> str:
        """The C tools answer in the encoding that they were given. All other output is UTF-8."""
        encoding = self.options.encoding
        in_kind = FORMATS[self.format_of(self.paths[0])].is_c_layout and keeps_ascii(encoding)
        return encoding.removesuffix("-sig") if in_kind else "utf-8"

    def records(self, screen: bool = True) -> Iterator[Record]:
        records = (record for path in self.paths for record in self._records_of(path))
        if self.tagger is None or not screen:
            return records
        return screened(records, self.tagger, self.options, self.are_files, parse)

    def examples(self, screen: bool = True) -> Iterator[Example]:
        labelled, has_references = self.options.labelled, False
        for record in self.records(screen):
            example = parse(record, self.tagger, labelled)
            has_references = has_references or any(example.references or ())
            yield example
        if labelled and not has_references:
            raise InputError(f"{', '.join(self.paths)}: no labelled sequences")

    def _records_of(self, path: str) -> Iterator[Record]:
        name = self.format_of(path)
        source = "standard input" if path == "-" else path
        keep_ends = FORMATS[name].keeps_line_ends
        lines = read_lines(path, source, self.options.encoding, name == "columns", keep_ends)
        file = Record(name, source, whole_rows=self.options.whole_rows)
        yield from reader(name).records(lines, file, self.options)


@cache
def reader(name: str) -> Any:
    """A format's module. It is imported on first use, to keep start-up short."""
    return import_module(f".{FORMATS[name].read}", __package__)


def parse(record: Record, tagger: Tagger | None, labelled: bool = False) -> Example:
    try:
        example: Example = reader(record.format).parse(record, tagger, labelled)
    except InputError as error:
        raise record.error(error) from None
    return example
