"""Input formats. A new one is one module and one row of INPUTS.

Each module has two functions. `records(lines, source)` cuts a file into the lines of each
sequence. `parse(record, tagger, labelled)` makes an Example of those, perhaps in another process.
With `labelled`, reference labels are required; without a tagger, only they are of use.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...parts import import_part
from ...tagger import Tagger
from .lines import read_lines
from .records import Example, Record


class InputFormat(NamedTuple):
    module: str
    output: str  # the output format that it gets by default
    suffix: str = ""  # a file named so is read in this format by default
    keeps_encoding: bool = False  # a C tool's format: answered in the encoding that it came in


INPUTS = {
    "text": InputFormat("cli.inputs.text", "columns"),
    "columns": InputFormat("cli.inputs.columns", "columns", keeps_encoding=True),
    "crfsuite": InputFormat("cli.inputs.crfsuite", "crfsuite", keeps_encoding=True),
    "jsonl": InputFormat("cli.inputs.jsonl", "jsonl", suffix=".jsonl"),
}


def default_format(path: str, tagger: Tagger | None, labelled: bool) -> str:
    for name, row in INPUTS.items():
        if row.suffix and path.lower().removesuffix(".gz").endswith(row.suffix):
            return name
    if tagger is not None and tagger.model.tokenizer:
        return "jsonl" if labelled else "text"
    return "columns" if tagger is None or tagger.model.templates else "crfsuite"


def read_records(path: str, name: str, encoding: str) -> Iterator[Record]:
    """Each record of a file, or of standard input for "-", as soon as it is complete."""
    source = "standard input" if path == "-" else path
    for line, lines in import_part(INPUTS[name].module).records(
        read_lines(path, source, encoding), source
    ):
        yield Record(name, source, line, lines)


def parse(record: Record, tagger: Tagger | None, labelled: bool = False) -> Example:
    example: Example = import_part(INPUTS[record.format].module).parse(record, tagger, labelled)
    return example
