"""Every format that a command reads or writes, and the file names that stand for it.

A new input format is a module in read/ and a row here. A new output format is a module in write/
and a row here. Each folder's __init__.py says what its modules hold.
"""

from __future__ import annotations

import os
from typing import NamedTuple


class Format(NamedTuple):
    suffixes: str = ""  # of the files that hold it, parted by spaces
    read: str = ""  # its module in read/, if it can be input
    write: str = ""  # its module in write/, if it can be tagged output
    answer: str = "columns"  # the output format that this input gets by default
    is_c_layout: bool = False  # a C tool's plain text, which is answered in the input's encoding
    keeps_line_ends: bool = False  # whether the reader gets them, since they can be part of a text


FORMATS = {
    "text": Format(read="text"),
    "paragraphs": Format(read="paragraphs", keeps_line_ends=True),
    "columns": Format(read="columns", write="columns", is_c_layout=True),
    "crfsuite": Format(read="crfsuite", write="crfsuite", answer="crfsuite", is_c_layout=True),
    "jsonl": Format(".jsonl", read="jsonl", write="jsonl", answer="jsonl"),
    "csv": Format(".csv", read="csv", write="csv", answer="csv", keeps_line_ends=True),
    "xlsx": Format(".xlsx", write="xlsx"),
    "html": Format(".html", write="html"),
    "words": Format(write="words"),
}
INPUTS = [name for name, row in FORMATS.items() if row.read]
OUTPUTS = [name for name, row in FORMATS.items() if row.write]


def suffix_of(path: str) -> str:
    """In lower case, and not counting a last .gz."""
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def named_by(path: str) -> list[str]:
    """The formats that a file of this name may hold; none, if the name promises nothing."""
    suffix = suffix_of(path)
    return [name for name, row in FORMATS.items() if suffix in row.suffixes.split()]
