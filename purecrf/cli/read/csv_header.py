"""Finding a table's header and its delimiter, below any title rows."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...errors import InputError, brief
from .. import console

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
