"""One sequence of input: as the lines that were read, and as items to tag."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Optional

from ... import limits
from ...errors import InputError
from ...features.items import attributes, too_long


class Record(NamedTuple):
    format: str
    source: str
    line: int  # the number of the first line
    lines: list[str]

    def error(self, cause: object, offset: int = 0) -> InputError:
        return line_error(self.source, self.line + offset, cause)


class Example(NamedTuple):
    """One sequence to tag, with what the output formats may want to repeat."""

    record: Record
    items: list[Any]
    cells: Sequence[Sequence[str]]  # per item: its token or its columns, if it has any
    references: Optional[Sequence[Optional[str]]] = None
    text: Optional[str] = None
    spans: Sequence[tuple[int, int]] = ()
    last_cell_is_reference: bool = False

    def tokens(self) -> list[str]:
        """Something to call each item by: its token, or else its first attribute."""

        def name(item: Any) -> str:
            names = (name for name, value in attributes(item) if value and name[:4] != "bias")
            return next(names, "?")

        return [cells[0] if cells else name(item) for item, cells in zip(self.items, self.cells)]


def line_error(source: str, line: int, cause: object) -> InputError:
    return InputError(f"{source}, line {line}: {cause}")


def each_line(lines: Iterable[str], source: str) -> Iterator[tuple[int, list[str]]]:
    """For formats in which a line is a sequence: (its number, [the line])."""
    return ((number, [line]) for number, line in enumerate(lines, 1) if line.strip())


def each_block(lines: Iterable[str], source: str) -> Iterator[tuple[int, list[str]]]:
    """For formats in which a blank line ends a sequence: (the first line's number, the lines)."""
    block: list[str] = []
    number = size = 0
    for number, line in enumerate(lines, 1):
        if line.strip(" \t"):  # other white space, such as U+3000, can be a token
            size = size + len(line) if block else len(line)
            block.append(line)
            if size > limits.SEQUENCE_LENGTH:
                cause = f"the sequence is past the limit of {limits.SEQUENCE_LENGTH >> 20} MiB"
                raise line_error(source, number, f"{cause}; a blank line ends a sequence")
            if len(block) > limits.SEQUENCE_ITEMS:
                raise line_error(source, number, f"{too_long()}; a blank line ends a sequence")
        elif block:
            yield number - len(block), block
            block = []
    if block:
        yield number + 1 - len(block), block
