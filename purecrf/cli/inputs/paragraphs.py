"""Plain text in which a sequence runs to the next blank line, as in a wrapped document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from . import text
from .records import Reading, Record, each_block

parse = text.parse


def records(lines: Iterable[str], reading: Reading) -> Iterator[Record]:
    # As in text, a line of any white space is blank, such as the form feed between pages.
    for block in each_block((line if line.strip() else "" for line in lines), reading):
        yield reading.record(block.line, ["\n".join(block.lines)])
