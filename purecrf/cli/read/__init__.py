"""Input formats. A new one is a function that parses a Record, and a row of INPUTS, at the end.

A file is read as lines, the lines are cut into Records, and each is parsed into an Example.
"""

from __future__ import annotations

from argparse import Namespace as Args
from collections.abc import Callable, Iterator
from typing import NamedTuple, Optional

from ...errors import InputError
from ...tagger import Tagger
from .columns import _parse_columns
from .crfsuite import (
    _parse_crfsuite,
)
from .lines import (
    read_lines,
)
from .paragraphs import _paragraphs
from .records import Example, Record, each_block, each_line, every_line
from .text import _parse_text

# The formats. Those in modules of their own are imported on first use, to keep start-up short.


def _parse_jsonl(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    from .jsonl import parse_json

    return parse_json(record, tagger, labelled)


def _table_rows(lines: Iterator[str], file: Record, args: Args) -> Iterator[Record]:
    from .csv import records

    return records(lines, file, args)


class InputFormat(NamedTuple):
    # Cuts a file's lines into records, given a record that names the file, and the flags.
    records: Callable[[Iterator[str], Record, Args], Iterator[Record]]
    # Makes an Example of one, perhaps in another process. If the last argument is true,
    # reference labels are required; without a tagger, only they are of use.
    parse: Callable[[Record, Optional[Tagger], bool], Example]
    output: str  # the output format that it gets by default
    suffix: str = ""  # a file named so is read in this format by default
    keeps_encoding: bool = False  # a C tool's format: answered in the encoding that it came in
    has_blank_sequences: bool = False  # whether a blank line can stand for an empty sequence
    keeps_line_ends: bool = False  # whether they can be part of a text


INPUTS = {
    "text": InputFormat(each_line, _parse_text, "columns", has_blank_sequences=True),
    "paragraphs": InputFormat(_paragraphs, _parse_text, "columns", keeps_line_ends=True),
    "columns": InputFormat(each_block, _parse_columns, "columns", keeps_encoding=True),
    "crfsuite": InputFormat(each_block, _parse_crfsuite, "crfsuite", keeps_encoding=True),
    "jsonl": InputFormat(each_line, _parse_jsonl, "jsonl", suffix=".jsonl"),
    "csv": InputFormat(_table_rows, _parse_text, "csv", keeps_line_ends=True),
}


def default_format(path: str, tagger: Tagger | None, labelled: bool) -> str:
    path = path.lower().removesuffix(".gz")
    for name, row in INPUTS.items():
        if row.suffix and path.endswith(row.suffix):
            return name
    # A .tsv file may hold token columns instead, and tables have no reference labels.
    tables = (".csv", ".tsv") if tagger is not None and tagger.tokenizer else (".csv",)
    if path.endswith(tables) and not labelled:
        return "csv"
    if tagger is not None and tagger.tokenizer:
        return "jsonl" if labelled else "text"
    return "columns" if tagger is None or tagger.model.templates or tagger.features else "crfsuite"


def read_records(
    path: str, name: str, args: Args, whole_rows: bool, blank_lines: bool
) -> Iterator[Record]:
    """Each record of a file, or of standard input for "-", as soon as it is complete."""
    source = "standard input" if path == "-" else path
    row = INPUTS[name]
    records = every_line if blank_lines and row.has_blank_sequences else row.records
    lines = read_lines(
        path, source, args.encoding, bom_is_token=name == "columns", keep_ends=row.keeps_line_ends
    )
    return records(lines, Record(name, source, whole_rows=whole_rows), args)


def parse(record: Record, tagger: Tagger | None, labelled: bool = False) -> Example:
    try:
        return INPUTS[record.format].parse(record, tagger, labelled)
    except InputError as error:
        raise record.error(error) from None
