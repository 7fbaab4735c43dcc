"""Input. A file is read as lines, the lines are cut into Records, and each becomes an Example.

To add an input format, write its module and give it a row in ../formats.py. The module has two
functions, as text.py shows:

    records(lines, file, options)     cuts a file's lines into Records, made with `file.at`
    parse(record, tagger, labelled)   makes an Example of one, perhaps in a worker process

With `labelled`, reference labels are required. With no tagger, only they are of use.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from ...errors import InputError
from ...tagger import Tagger
from ...weights import keeps_ascii
from ..formats import FORMATS, INPUTS, chosen
from .lines import Lines, first_filled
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
        if tagger is not None and tagger.tokenizer:
            default = "jsonl" if labelled else "text"
        elif tagger is None or tagger.model.templates or tagger.features:
            default = "columns"
        else:
            default = "crfsuite"
        # A table has no place for reference labels.
        usable = [name for name in INPUTS if not (labelled and FORMATS[name].is_table)]
        return chosen(path, usable, default)

    @property
    def answer_encoding(self) -> str:
        """The C tools answer in the encoding that they were given. All other output is UTF-8."""
        encoding = self.options.encoding
        in_kind = FORMATS[self.format_of(self.paths[0])].is_c_layout and keeps_ascii(encoding)
        return encoding.removesuffix("-sig") if in_kind else "utf-8"

    def examples(self, screen: bool = True) -> Iterator[Example]:
        for one in self.stream(screen):
            yield self._parse(one) if isinstance(one, Record) else one

    def labelled_examples(self, screen: bool = True) -> Iterator[Example]:
        """The same, but it is an error if none has a reference label."""
        has_references = False
        for example in self.examples(screen):
            has_references = has_references or any(example.references or ())
            yield example
        if not has_references:
            raise InputError(f"{', '.join(self.paths)}: no labelled sequences")

    def stream(self, screen: bool = True) -> Iterator[Example | Record]:
        """Each sequence: parsed if screening had to look at it, and otherwise as it was read.

        None may be parsed twice, since a user's function may remember what it has seen.
        """
        for path in self.paths:
            records = self._records_of(path)
            if screen:
                yield from self._screened(path, records)
            yield from records

    def _screened(self, path: str, records: Iterator[Record]) -> Iterable[Example]:
        if self.tagger is None:
            return ()
        return screened(
            records,
            self._parse,
            self.tagger,
            is_named=bool(self.options.format or self.options.whole_rows),
            can_wait=os.path.isfile(path),
        )

    def _parse(self, record: Record) -> Example:
        return parse(record, self.tagger, self.options.labelled)

    def _records_of(self, path: str) -> Iterator[Record]:
        name = self.format_of(path)
        lines = Lines(path, self.options.encoding, name == "columns", FORMATS[name].keeps_line_ends)
        unread = iter(lines)
        if self.options.labelled and not self.options.format:
            first, unread = first_filled(unread)
            name = _as_tag_printed(
                name, first, self.tagger.labels if self.tagger else (), lines.source
            )
        file = Record(name, lines.source, whole_rows=self.options.whole_rows)
        for record in reader(name).records(unread, file, self.options):
            yield record._replace(has_bom=True) if lines.has_bom else record


def _as_tag_printed(name: str, first: str, labels: Sequence[str], source: str) -> str:
    """`tag` prints JSON lines or columns under any file name, so the first line decides."""
    if first.startswith('{"') and first.endswith("}"):
        return "jsonl"
    if FORMATS[name].read != "jsonl" or first.startswith(("{", "[")) or not first:
        return name
    if "\t" in first or first.startswith(("# 0", "# 1.")) or first.split()[-1] in labels:
        return "columns"
    raise InputError(
        f'{source}: plain text has no reference labels; give JSON lines with "text" and "spans" '
        'or "labels", or a token and its label on each line, as tag prints them'
    )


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
