"""Input formats. A new one is one module and one row of INPUTS.

Each module has two functions. `records(lines, reading)` cuts a file into the lines of each
sequence. `parse(record, tagger, labelled)` makes an Example of those, perhaps in another process.
With `labelled`, reference labels are required; without a tagger, only they are of use.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...parts import import_part
from ...tagger import Tagger
from .lines import read_lines
from .records import Example, Reading, Record


class InputFormat(NamedTuple):
    module: str
    output: str  # the output format that it gets by default
    suffix: str = ""  # a file named so is read in this format by default
    keeps_encoding: bool = False  # a C tool's format: answered in the encoding that it came in
    has_blank_sequences: bool = False  # whether a blank line can stand for an empty sequence


INPUTS = {
    "text": InputFormat("cli.inputs.text", "columns", has_blank_sequences=True),
    "paragraphs": InputFormat("cli.inputs.paragraphs", "columns"),
    "columns": InputFormat("cli.inputs.columns", "columns", keeps_encoding=True),
    "crfsuite": InputFormat("cli.inputs.crfsuite", "crfsuite", keeps_encoding=True),
    "jsonl": InputFormat("cli.inputs.jsonl", "jsonl", suffix=".jsonl"),
    "csv": InputFormat("cli.inputs.table", "csv"),
}


def default_format(path: str, tagger: Tagger | None, labelled: bool) -> str:
    for name, row in INPUTS.items():
        if row.suffix and path.lower().removesuffix(".gz").endswith(row.suffix):
            return name
    if tagger is not None and tagger.tokenizer:
        return "jsonl" if labelled else "text"
    return "columns" if tagger is None or tagger.model.templates or tagger.features else "crfsuite"


def read_records(
    path: str,
    name: str,
    encoding: str,
    column: str | None = None,
    blank_lines: bool = False,
    header_line: int | None = None,
    whole_rows: bool = False,
) -> Iterator[Record]:
    """Each record of a file, or of standard input for "-", as soon as it is complete."""
    source = "standard input" if path == "-" else path
    row = INPUTS[name]
    blank_lines = blank_lines and row.has_blank_sequences
    reading = Reading(name, source, column, blank_lines, header_line, whole_rows)
    lines = read_lines(path, source, encoding, bom_is_token=name == "columns")
    yield from import_part(row.module).records(lines, reading)


def parse(record: Record, tagger: Tagger | None, labelled: bool = False) -> Example:
    example: Example = import_part(INPUTS[record.format].module).parse(record, tagger, labelled)
    return example
