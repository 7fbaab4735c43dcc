"""Finding a table's header and its delimiter, below any title rows."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import InputError, brief
from .. import console

_DELIMITERS = ",;\t"


class Row(NamedTuple):
    cells: list[str]
    end: int  # how many lines of the file it takes, with those above it
    delimiter: str

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def listed(self) -> str:
        names = ", ".join(brief(cell.strip()) for cell in self.cells[:50] if cell.strip())
        return f"line {self.end} has {names}"


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spaces or quotes."""
    return " ".join(name.strip(' "').split()).casefold()


def find_header(lines: list[str], column: str, source: str) -> Row:
    """The first row that has the column, under whichever delimiter gives it the most cells."""
    readings = {delimiter: list(_rows(lines, delimiter)) for delimiter in _DELIMITERS}
    rows = [row for reading in readings.values() for row in reading]
    if not rows:
        raise InputError(f"{source}: the table is empty, so it has no column {brief(column)}")
    matches = [row for row in rows if name_key(column) in map(name_key, row.cells)]
    if not matches:
        raise InputError(f"{source}: no column {brief(column)}; {_likeliest(readings).listed}")
    header, *later = sorted(matches, key=lambda row: (row.end, -row.filled))
    if header.filled == 1:  # either a table of one column, or a title that is the column's name
        header = next((row for row in later if _heads_columns(row, readings)), header)
    above = [row for row in readings[header.delimiter] if row.end < header.end]
    full = [row for row in above if row.filled >= header.filled]
    is_set_apart = len(above) == 1 and above[0].end + 1 < header.end  # one line, then a blank one
    if full and not is_set_apart:
        console.warn(
            f"{source}: line {header.end} was taken as the header, and the lines above it as "
            f"titles; if they are part of the table, name another column: {full[0].listed}"
        )
    return header


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Those that are not empty."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(cells, reader.line_num, delimiter)
    except csv.Error:  # the wrong delimiter can make a cell endless
        return


def _heads_columns(header: Row, readings: dict[str, list[Row]]) -> bool:
    """Whether it has several cells, and so do most rows below it."""
    below = [row for row in readings[header.delimiter] if row.end > header.end]
    return header.filled > 1 and 2 * len(_parted(below)) > len(below)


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
