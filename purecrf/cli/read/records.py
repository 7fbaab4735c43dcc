"""Input on its way: a Record is a sequence as it was read, and an Example is ready to tag."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Optional

from ... import limits
from ...errors import Error, InputError
from ...features.items import item_name, too_long
from ...features.tokenizers import FOR_RECIPES, read_text
from ...result import Result
from ...tagger import Tagger

Fields = Sequence[tuple[str, Any]]  # the user's own columns or keys, which the output carries along


class ReadOptions(NamedTuple):
    format: Optional[str] = None  # None: by the file's name and the model
    encoding: str = "utf-8"
    labelled: bool = False  # whether reference labels are required
    whole_rows: bool = False  # of columns: whether a feature function gets more than the token
    blank_lines: bool = False  # of text: whether each is an empty sequence
    columns: tuple[str, ...] = ()  # of a table: those that hold the text
    header_line: Optional[int] = None


class LineError(InputError):
    """An error that already says where in the input it is."""

    has_traceback = False


class Record(NamedTuple):
    """One sequence as it was read. Only the header of a table with no rows has no lines."""

    format: str
    source: str
    line: int = 0  # the number of the first line
    lines: Sequence[str] = ()
    fields: Fields = ()  # of a table's row
    whole_rows: bool = False  # as in ReadOptions
    has_bom: bool = False  # whether its file starts with a byte order mark

    @property
    def place(self) -> str:
        return f"{self.source}, line {self.line}"

    def at(self, line: int, lines: Sequence[str]) -> Record:
        """Another record of the same file."""
        return self._replace(line=line, lines=lines)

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
    last_cell_is_reference: bool = False  # if so, `tag -r` does not print it a second time
    fields: Fields = ()

    def decoded(self, tagger: Tagger, given_rules: bool = False) -> Result:
        """What the tagger makes of it. An error names its line."""
        try:
            result = tagger.decode(self.items)
            return result.given_rules() if given_rules else result
        except Error as error:
            raise self.record.error(error) from None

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
        """Something to call each item by: its token, or else one of its attributes."""
        return [row[0] if row else item_name(item) for item, row in zip(self.items, self.cells)]


def line_error(source: str, line: int, cause: object) -> InputError:
    if isinstance(cause, LineError):
        return cause
    error = LineError(f"{source}, line {line}: {cause}")
    error.has_traceback = getattr(cause, "has_traceback", False)
    return error


def each_line(lines: Iterable[str], file: Record) -> Iterator[Record]:
    """For formats in which a line is a sequence, unless it is blank."""
    return (file.at(number, [line]) for number, line in enumerate(lines, 1) if line.strip())


def each_block(lines: Iterable[str], file: Record) -> Iterator[Record]:
    """For formats in which a blank line ends a sequence."""
    source = file.source
    block: list[str] = []
    number = size = 0
    for number, line in enumerate(lines, 1):
        if line.strip(" \t"):  # other white space, such as U+3000, can be a token
            size += len(line)
            block.append(line)
            if size > limits.SEQUENCE_LENGTH:
                cause = f"the sequence is past the limit of {limits.SEQUENCE_LENGTH >> 20} MiB"
                raise line_error(source, number, f"{cause}; a blank line ends a sequence")
            if len(block) > limits.SEQUENCE_ITEMS:
                raise line_error(source, number, f"{too_long()}; a blank line ends a sequence")
        elif block:
            yield file.at(number - len(block), block)
            block, size = [], 0
    if block:
        yield file.at(number + 1 - len(block), block)


def from_text(record: Record, tagger: Tagger | None, text: str) -> Example:
    spans, items = tagger.tokenize(text) if tagger else read_text(FOR_RECIPES[-1], None, text)
    cells = [(text[start:end],) for start, end in spans]
    return Example(record, items, cells, text=text, spans=spans, fields=record.fields)
