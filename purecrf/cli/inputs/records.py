"""One sequence of input: as the lines that were read, and as items to tag."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Optional

from ... import limits
from ...errors import InputError
from ...features.items import attributes, too_long

Fields = Sequence[tuple[str, Any]]  # the user's own columns or keys, which the output carries along


class LineError(InputError):
    """An error that already says where in the input it is."""

    has_traceback = False


class Record(NamedTuple):
    format: str
    source: str
    line: int  # the number of the first line
    lines: list[str]
    fields: Fields = ()  # of a table's row
    is_one_line: bool = True  # False where each line is an item
    delimiter: str = ","  # of a table
    whole_rows: bool = False  # of columns: whether a feature function gets more than the token

    @property
    def place(self) -> str:
        return f"{self.source}, line {self.line}"

    def error(self, cause: object, offset: int = 0) -> InputError:
        return line_error(self.source, self.line + offset, cause)


class Reading(NamedTuple):
    """How one file is to be read."""

    format: str
    source: str
    column: Optional[str] = None  # of a table
    keeps_blank_lines: bool = False  # of text
    header_line: Optional[int] = None  # of a table
    whole_rows: bool = False  # of columns

    def record(
        self, line: int, lines: list[str], fields: Fields = (), delimiter: str = ","
    ) -> Record:
        return Record(self.format, self.source, line, lines, fields, delimiter=delimiter)


class Example(NamedTuple):
    """One sequence to tag, with what the output formats may want to repeat."""

    record: Record
    items: list[Any]
    cells: Sequence[Sequence[str]]  # per item: its token or its columns, if it has any
    references: Optional[Sequence[Optional[str]]] = None
    text: Optional[str] = None
    spans: Sequence[tuple[int, int]] = ()
    last_cell_is_reference: bool = False
    fields: Fields = ()

    def text_of(self, start: int, end: int) -> str:
        """The text of some items: as it was typed, or else their tokens put together."""
        if self.text is not None:
            return self.text[self.spans[start][0] : self.spans[end - 1][1]]
        tokens = self._replace(items=self.items[start:end], cells=self.cells[start:end]).tokens()
        # Characters take no spaces. Words can be one letter long too, so look at their neighbours.
        around = [row[0] for row in self.cells[max(start - 10, 0) : end + 10] if row]
        return ("" if all(len(token) == 1 for token in tokens + around) else " ").join(tokens)

    def located(self, start: int, end: int, trim: bool) -> tuple[str, int, int]:
        """An entity's text, start and end. They count characters if the input is text."""
        whole = self.text_of(start, end)
        unwanted = ",;" + "".join(filter(str.isspace, whole)) if trim else ""
        text, lead = whole.strip(unwanted), len(whole) - len(whole.lstrip(unwanted))
        if self.text is not None:
            start = self.spans[start][0] + lead
            end = start + len(text)
        return text, start, end

    def tokens(self) -> list[str]:
        """Something to call each item by: its token, or else its first attribute."""

        def name(item: Any) -> str:
            names = (name for name, value in attributes(0, item) if value and name[:4] != "bias")
            return next(names, "?")

        return [cells[0] if cells else name(item) for item, cells in zip(self.items, self.cells)]


def line_error(source: str, line: int, cause: object) -> InputError:
    if isinstance(cause, LineError):
        return cause
    error = LineError(f"{source}, line {line}: {cause}")
    error.has_traceback = getattr(cause, "has_traceback", False)
    return error


def each_line(lines: Iterable[str], reading: Reading) -> Iterator[Record]:
    """For formats in which a line is a sequence."""
    for number, line in enumerate(lines, 1):
        if line.strip() or reading.keeps_blank_lines:
            yield reading.record(number, [line])


def each_block(lines: Iterable[str], reading: Reading) -> Iterator[Record]:
    """For formats in which a blank line ends a sequence."""
    name, source = reading.format, reading.source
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
            yield Record(name, source, number - len(block), block, is_one_line=False)
            block = []
    if block:
        yield Record(name, source, number + 1 - len(block), block, is_one_line=False)
