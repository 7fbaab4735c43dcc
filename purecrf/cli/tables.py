"""Reading tables such as CSV. Each row is a sequence, whose text is in the `--column` column."""

from __future__ import annotations

import csv
from argparse import Namespace as Args
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from ..errors import InputError, brief
from . import console
from .records import Record, line_error

_NO_DELIMITER = "\x1f"  # a table of one column has none, and its commas need no quotes
_LINES_SEARCHED = 100  # for the header


def records(lines: Iterator[str], file: Record, args: Args) -> Iterator[Record]:
    """A record's `fields` are its row. A table with no rows gives one record with no lines."""
    if args.column is None:
        raise _no_column_named(list(islice(lines, _LINES_SEARCHED)), file.source)
    skipped = (args.header_line or 1) - 1
    first_lines = list(islice(lines, skipped, skipped + _LINES_SEARCHED))
    if args.header_line:
        header = _header_at(args.header_line, first_lines, args.column, file.source)
    else:
        header = _find_header(first_lines, args.column, file.source)
    names, width = header.cells, len(header.cells)
    is_spaced = width > 1 and all(name.startswith(" ") for name in names[1:])  # as in "a, b, c"
    names = [name.lstrip(" ") for name in names] if is_spaced else names
    text_at = _column_index(names, args.column, file.source)
    body = chain(first_lines[header.end - skipped :], lines)
    is_empty = True
    for line, cells in _rows_below(header, body, is_spaced, file.source):
        # In a table of one column, "" is an empty cell, and a blank line is an empty row.
        if not any(map(str.strip, cells)) and (width > 1 or cells != [""]):
            continue
        if any(map(str.strip, cells[width:])):
            cause = f"{len(cells)} cells, but the header has {width}"
            fix = f"put quotes around a cell that holds {header.delimiter!r}"
            raise line_error(file.source, line, f"{cause}; {fix}")
        cells += [""] * (width - len(cells))
        yield file._replace(line=line, lines=[cells[text_at]], fields=list(zip(names, cells)))
        is_empty = False
    if is_empty:
        yield file._replace(line=header.end, fields=[(name, "") for name in names])


def _no_column_named(lines: list[str], source: str) -> InputError:
    readings = _readings(lines)
    columns = _likeliest(readings).listed if any(readings.values()) else "the table is empty"
    return InputError(
        f"{source}: say which column holds the text, with --column; {columns}. "
        "If this is not a table, name its format, as in --input-format text"
    )


def _rows_below(
    header: Row, lines: Iterator[str], is_spaced: bool, source: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line that it starts on.

    Tables with tabs, or of one column, are often written with no quoting. In those, a row whose
    quotes do not enclose whole cells is one line, and its quotes are text.
    """
    width, number = len(header.cells), header.end + 1
    delimiter = header.delimiter if width > 1 else _NO_DELIMITER
    taken: list[str] = []  # the lines of this row
    put_back: deque[str] = deque()

    def take() -> str:
        taken.append(put_back.popleft() if put_back else next(lines, ""))
        return taken[-1]

    while True:
        taken.clear()
        rows = csv.reader(
            iter(take, ""), delimiter=delimiter, skipinitialspace=is_spaced, strict=True
        )
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error) and not _are_tabbed_rows(taken, header):
                raise line_error(source, number, _too_long(number, len(taken))) from None
            if delimiter in ",;":
                cause = f'cannot read this row ({error}); is a " unclosed, or not doubled'
                raise line_error(source, number, f"{cause} inside quotes?") from None
            put_back.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].rstrip("\r\n").split(delimiter)
        if _are_tabbed_rows(taken, header):
            cause = f'a " here and one on line {number + len(taken) - 1} could enclose one cell'
            fix = "save the table with commas, or remove them"
            raise line_error(source, number, f"{cause}, or be text in separate rows; {fix}")
        yield number, cells
        number += len(taken)


def _are_tabbed_rows(lines: list[str], header: Row) -> bool:
    """Whether lines that quotes would join are each a whole row without them."""
    if len(lines) < 2 or header.delimiter != "\t":
        return False
    return all(line.count("\t") == len(header.cells) - 1 for line in lines if line.strip())


def _too_long(line: int, line_count: int) -> str:
    cause = f"a cell is past the limit of {csv.field_size_limit():,} characters"
    advice = f"{cause}; put longer texts in JSON lines"
    if line_count == 1:
        return advice
    return f'{advice}. If the row should end before line {line + line_count - 1}, it lacks a "'


def _column_index(names: list[str], column: str, source: str) -> int:
    found = [i for i, name in enumerate(names) if name == column]
    found = found or [i for i, name in enumerate(names) if name_key(name) == name_key(column)]
    if len(found) > 1:
        raise InputError(f"{source}: {len(found)} columns are named {brief(column)}; rename one")
    return found[0]


# Finding the header and the delimiter, below any title rows

_DELIMITERS = ",;\t"


class Row(NamedTuple):
    cells: list[str]
    line: int  # the number of its first line
    end: int  # and of its last
    delimiter: str

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def is_numbered(self) -> bool:
        return self.cells[0].strip().isdigit()

    @property
    def listed(self) -> str:
        names = ", ".join(brief(cell.strip()) for cell in self.cells[:50] if cell.strip())
        return f"line {self.line} has {names}"


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spaces or quotes."""
    return " ".join(name.strip(' "').split()).casefold()


def _find_header(lines: list[str], column: str, source: str) -> Row:
    """The row that has the column. Of two, the first must plainly be a title."""
    readings = _readings(lines)
    rows = [row for reading in readings.values() for row in reading]
    if not rows:
        raise InputError(f"{source}: the table is empty, so it has no column {brief(column)}")
    matches = _with_column(rows, column)
    if not matches:
        raise InputError(f"{source}: no column {brief(column)}; {_likeliest(readings).listed}")
    header = matches[0]
    for rival in matches:
        if not _is_rival(rival, header, readings, column):
            continue
        if not _is_title(header, rival, lines):
            raise InputError(
                f"{source}: line {header.line} or line {rival.line} could be the header, since "
                f"both have {brief(column)}; say which with --header-line"
            )
        header = rival
    _warn_of_rows_above(header, readings[header.delimiter], source)
    return header


def _header_at(line: int, lines: list[str], column: str, source: str) -> Row:
    """The header that starts on this line, which is the first of `lines`."""
    readings = (_rows(lines, delimiter, line - 1) for delimiter in _DELIMITERS)
    rows = [row for reading in readings for row in islice(reading, 1) if row.line == line]
    if not rows:
        state = "is empty" if lines else "is past the end"
        raise InputError(f"{source}: --header-line is {line}, but that line {state}")
    matches = _with_column(rows, column)
    if not matches:
        fullest = max(rows, key=lambda row: row.filled)
        raise InputError(f"{source}: no column {brief(column)}; {fullest.listed}")
    return matches[0]


def _readings(lines: list[str]) -> dict[str, list[Row]]:
    return {delimiter: list(_rows(lines, delimiter)) for delimiter in _DELIMITERS}


def _rows(lines: list[str], delimiter: str, skipped: int = 0) -> Iterator[Row]:
    """Those that are not empty."""
    reader = csv.reader(lines, delimiter=delimiter)
    end = skipped
    try:
        for cells in reader:
            line, end = end + 1, skipped + reader.line_num
            if any(map(str.strip, cells)):
                yield Row(cells, line, end, delimiter)
    except csv.Error:  # the wrong delimiter can make a cell endless
        return


def _with_column(rows: list[Row], column: str) -> list[Row]:
    """In the file's order. Of one line's readings, that with the most cells comes first."""
    matches = [row for row in rows if name_key(column) in map(name_key, row.cells)]
    return sorted(matches, key=lambda row: (row.line, -row.filled, -len(row.cells)))


def _is_rival(row: Row, header: Row, readings: dict[str, list[Row]], column: str) -> bool:
    """Whether a row that also has the column's name could be the header instead."""
    later = [other for other in readings[header.delimiter] if other.line > header.end]
    if all(other.line != row.line for other in later):
        return False  # it is inside a cell
    if row.cells == header.cells or row.is_numbered:
        return False  # the header again, or a numbered row
    if header.filled >= row.filled and _is_among_values(row, later, column):
        return False
    below = [other for other in readings[row.delimiter] if other.end > row.end]
    return len(row.cells) == 1 or 2 * len(_parted(below)) > len(below)


def _is_among_values(row: Row, body: list[Row], column: str) -> bool:
    """Whether the name is just a value: other rows have it there, or the table is under way."""
    at = list(map(name_key, row.cells)).index(name_key(column))
    alike = [other for other in body if other.filled == row.filled and not other.is_numbered]
    value = row.cells[at : at + 1]
    if any(other.cells != row.cells and other.cells[at : at + 1] == value for other in alike):
        return True  # as in a column of kinds
    above = [other for other in body if other.line < row.line]
    # Titles such as "Date,March" look like rows too, but a blank line ends them.
    is_set_apart = bool(above) and above[-1].end + 1 < row.line
    return sum(other.filled >= row.filled for other in above) > 1 and not is_set_apart


def _is_title(title: Row, header: Row, lines: list[str]) -> bool:
    """Whether `header` plainly heads a table, and is no row of one that `title` heads."""
    between = [line.rstrip("\r\n") for line in lines[title.end : header.line - 1]]
    if title.filled > 1 or any(
        line not in ("", header.delimiter * (len(title.cells) - 1)) for line in between
    ):
        return False
    if any(cell[:1] == " " for cell in header.cells):
        return False  # as in the sentence "Call, text, or write"
    # A program that writes one column quotes its commas, but not its semicolons or tabs.
    return bool(between) or (header.delimiter == "," and len(title.cells) == 1 < len(header.cells))


def _warn_of_rows_above(header: Row, rows: list[Row], source: str) -> None:
    above = [row for row in rows if row.end < header.line]
    # A column of row numbers often has no name.
    full = [row for row in above if row.filled + (not row.cells[0].strip()) >= header.filled]
    is_set_apart = len(above) == 1 and above[0].end + 1 < header.line  # by a blank line
    if full and not is_set_apart:
        console.warn(
            f"{source}: line {header.line} was taken as the header, and the lines above it as "
            "titles; confirm that with --header-line, or if they are part of the table, "
            f"name another column: {full[0].listed}"
        )


def _parted(rows: list[Row]) -> list[Row]:
    return [row for row in rows if len(row.cells) > 1]


def _likeliest(readings: dict[str, list[Row]]) -> Row:
    """The row that looks most like a header: the first full one of the usual width."""
    rows = max(readings.values(), key=lambda rows: (len(_parted(rows)), len(rows)))
    parted = _parted(rows)
    if len(parted) < 2 or 2 * len(parted) < len(rows):
        return rows[0]
    width = Counter(len(row.cells) for row in reversed(parted)).most_common(1)[0][0]
    # A column of row numbers often has no name, so the first cell does not count.
    usual = [row for row in parted if len(row.cells) == width]
    return max(usual, key=lambda row: row.filled - bool(row.cells[0].strip()))
