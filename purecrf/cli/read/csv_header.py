"""Finding a table's header, and with it the delimiter.

The header is the first row that has the named columns and is not just a title. If a row above it
fills as many cells, or a later row looks more like the header, `--header-line N` must say which.
"""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...errors import InputError, brief

LINES_SEARCHED = 100


class Candidate(NamedTuple):
    """A row that might be the header, as one delimiter cuts it."""

    cells: list[str]
    delimiter: str
    line: int  # the number of its first line
    end: int  # and of its last
    follows_blank: bool

    @property
    def is_spaced(self) -> bool:
        """As in "a, b, c"."""
        return len(self.cells) > 1 and all(cell.startswith(" ") for cell in self.cells[1:])

    def filled(self, is_spaced: bool = False) -> int:
        """How many cells it fills. The first always counts, since row numbers often have no name.

        Unless the table is spaced, "Visits, 2024" is one phrase, and counts once.
        """
        others = [cell for cell in self.cells[1:] if cell.strip()]
        return 1 + sum(is_spaced or not cell.startswith(" ") for cell in others)

    def lacks(self, columns: Sequence[str]) -> list[str]:
        keys = set(map(name_key, self.cells))
        return [column for column in columns if name_key(column) not in keys]


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spaces or quotes."""
    return " ".join(name.strip(' "').split()).casefold()


def find_header(lines: list[str], columns: Sequence[str], line: int | None) -> Candidate:
    """If the header's line is given, `lines` start there."""
    readings = [list(_rows(lines, delimiter, (line or 1) - 1)) for delimiter in ",;\t"]
    if line:
        readings = [[row for row in rows if row.line == line] for rows in readings]
        if not any(readings):
            state = "is empty" if lines else "is past the end"
            raise InputError(f"--header-line is {line}, but that line {state}")
    having = [rows for rows in readings if any(not row.lacks(columns) for row in rows)]
    having.sort(key=lambda rows: min((r.line, -len(r.cells)) for r in rows if not r.lacks(columns)))
    # The delimiter is that which cuts the most rows, or in a tie finds the columns first.
    rows = max(having or readings, key=lambda rows: sum(len(row.cells) > 1 for row in rows))
    if not columns or not having:
        raise _no_header(rows, columns, searched_all=bool(line) or len(lines) < LINES_SEARCHED)

    header, *later = [row for row in rows if not row.lacks(columns)]
    if later and later[0] is _below(header, rows) and _is_name_above(header, later[0]):
        header = later.pop(0)
    # Every reading counts here, or a name inside a cell could pass for a header below titles.
    above = [row for reading in readings for row in reading if row.line < header.line]
    exact = [row for row in [header, *later] if set(columns) <= set(map(str.strip, row.cells))]
    rivals = [row for row in above if not _is_title(row, header, rows)]
    for row in later:
        is_fuller = row.filled(row.is_spaced) > header.filled(header.is_spaced)
        if (is_fuller or row.follows_blank or exact == [row]) and _is_new_table(row, header, rows):
            rivals.append(row)
    if rivals:
        first, second = sorted([header, rivals[0]], key=lambda row: row.line)
        raise InputError(
            f"line {first.line} or line {second.line} could be the header; say which with "
            f"--header-line, or check --column: {_listed(first)}"
        )
    return header


def _rows(lines: list[str], delimiter: str, skipped: int = 0) -> Iterator[Candidate]:
    """Those that are not blank."""
    reader = csv.reader(lines, delimiter=delimiter)
    end, follows_blank = skipped, False
    try:
        for cells in reader:
            line, end = end + 1, skipped + reader.line_num
            is_blank = not any(map(str.strip, cells))
            if not is_blank:
                yield Candidate(cells, delimiter, line, end, follows_blank)
            follows_blank = is_blank
    except csv.Error:  # the wrong delimiter can make a cell endless
        return


def _below(row: Candidate, rows: list[Candidate]) -> Candidate | None:
    return next((other for other in rows if other.line > row.end), None)


def _is_name_above(title: Candidate, header: Candidate) -> bool:
    """Whether a row is a title that is just the column's name, and the next row the header."""
    if sum(bool(cell.strip()) for cell in title.cells) > 1 or header.is_spaced:
        return False
    # A program that writes one column quotes its commas, but not its semicolons or tabs.
    is_too_narrow = header.delimiter == "," and len(title.cells) == 1 < len(header.cells)
    return header.follows_blank or is_too_narrow


def _is_title(row: Candidate, header: Candidate, rows: list[Candidate]) -> bool:
    """It fills fewer cells than the header, or is a lone cell at the top or above a blank line."""
    is_set_apart = any(other.follows_blank for other in rows if row.end < other.line <= header.line)
    is_cut_alike = (row.delimiter, len(row.cells)) == (header.delimiter, len(header.cells))
    filled = row.filled(header.is_spaced or (is_cut_alike and not is_set_apart))
    is_lone = filled == 1 and (row.line == rows[0].line or is_set_apart)
    return is_lone or filled < header.filled(header.is_spaced)


def _is_new_table(row: Candidate, header: Candidate, rows: list[Candidate]) -> bool:
    """Not if the row repeats the header, or is a stray line with a comma."""
    below = _below(row, rows)
    is_stray = below is None or len(below.cells) == 1
    return len(row.cells) == 1 or not (is_stray or row.cells == header.cells)


def _no_header(rows: list[Candidate], columns: Sequence[str], searched_all: bool) -> InputError:
    best = min(rows, key=lambda row: (len(row.lacks(columns)), -row.filled()), default=None)
    found = _listed(best) if best else "the table is empty"
    if not columns:
        return InputError(
            f"say which column holds the text, with --column; {found}. "
            "If this is not a table, name its format, as in --input-format text"
        )
    if not searched_all:
        found += f". If the header is past line {LINES_SEARCHED}, say where with --header-line"
    return InputError(f"no column {brief((best.lacks(columns) if best else columns)[0])}; {found}")


def _listed(row: Candidate) -> str:
    names = ", ".join(brief(cell.strip()) for cell in row.cells[:50] if cell.strip())
    return f"line {row.line} has {names}"
