"""Plain text in which a blank line ends a sequence."""

from __future__ import annotations

from argparse import Namespace as Args
from collections.abc import Iterable, Iterator

from .records import Record, each_block


def _paragraphs(lines: Iterable[str], file: Record, args: Args) -> Iterator[Record]:
    # As in text, a line of any white space is blank, such as the form feed between pages.
    for block in each_block((line if line.strip() else "" for line in lines), file):
        yield file.at(block.line, ["".join(block.lines).rstrip("\r\n")])
