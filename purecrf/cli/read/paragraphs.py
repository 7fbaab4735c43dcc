"""Plain text in which a blank line ends a sequence."""

from __future__ import annotations

from collections.abc import Iterator

from .records import ReadOptions, Record, each_block
from .text import parse as parse


def records(lines: Iterator[str], file: Record, options: ReadOptions) -> Iterator[Record]:
    # As in text, a line of any white space is blank, such as the form feed between pages.
    for block in each_block((line if line.strip() else "" for line in lines), file):
        yield file.at(block.line, ["".join(block.lines).rstrip("\r\n")])
