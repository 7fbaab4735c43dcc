"""A table, such as CSV: each row is a sequence, whose text is in the `--column` column."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from ...errors import InputError, brief
from ...tagger import Tagger
from .records import Example, Reading, Record, line_error
from .text import from_text

_DELIMITERS = ",;\t"
_NO_DELIMITER = "\x1f"  # a table of one column has none, and its commas need no quotes
_LINES_SEARCHED = 100  # for the header


class _Header(NamedTuple):
    names: list[str]
    end: int  # how many lines of the file it takes, with those above it
    delimiter: str

    def named_columns(self) -> int:
        return sum(bool(name.strip()) for name in self.names)


def records(lines: Iterator[str], reading: Reading) -> Iterator[Record]:
    """A record's `fields` are its row. A table with no rows gives one record with no lines."""
    if reading.column is None:
        raise InputError(f"{reading.source}: say which column holds the text, with --column")
    first_lines = list(islice(lines, _LINES_SEARCHED))
    header = _find_header(first_lines, reading.column, reading.source)
    names, width = header.names, len(header.names)
    is_spaced = width > 1 and all(name.startswith(" ") for name in names[1:])  # as in "a, b, c"
    names = [name.lstrip(" ") for name in names] if is_spaced else names
    text_at = _column_index(names, reading.column, reading.source)
    rows = csv.reader(
        (f"{line}\n" for line in chain(first_lines[header.end :], lines)),
        delimiter=header.delimiter if width > 1 else _NO_DELIMITER,
        skipinitialspace=is_spaced,
        strict=True,
    )
    is_empty = True
    for line, cells in _numbered(rows, header.end, reading.source):
        # In a table of one column, "" is an empty cell, and a blank line is an empty row.
        if not any(map(str.strip, cells)) and (width > 1 or cells != [""]):
            continue
        if any(map(str.strip, cells[width:])):
            cause = f"{len(cells)} cells, but the header has {width}"
            fix = f"put quotes around a cell that holds {header.delimiter!r}"
            raise line_error(reading.source, line, f"{cause}; {fix}")
        cells += [""] * (width - len(cells))
        yield reading.record(line, [cells[text_at]], list(zip(names, cells)))
        is_empty = False
    if is_empty:
        yield reading.record(header.end, [], [(name, "") for name in names])


def parse(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    if labelled:
        raise record.error("a table has no reference labels; use jsonl with text and spans")
    return from_text(record, tagger, "".join(record.lines))._replace(fields=record.fields)


def _numbered(rows: Any, lines_before: int, source: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line that it starts on."""
    line = lines_before + 1
    try:
        for cells in rows:
            yield line, cells
            line = lines_before + rows.line_num + 1
    except csv.Error as error:
        cause = f'cannot read this row ({error}); is a " unclosed, or not doubled inside quotes?'
        raise line_error(source, line, cause) from None


def _find_header(lines: list[str], column: str, source: str) -> _Header:
    """The first row that has the column, under whichever delimiter gives it the most cells."""
    rows = [row for delimiter in _DELIMITERS for row in _rows(lines, delimiter)]
    rows.sort(key=lambda row: (row.end, -row.named_columns()))
    matches = [row for row in rows if _key(column) in map(_key, row.names)]
    if matches:  # a title above the header may be the column's name, but it stands alone
        return next((row for row in matches if row.named_columns() > 1), matches[0])
    if not any(row.named_columns() for row in rows):
        raise InputError(f"{source}: the table is empty, so it has no column {brief(column)}")
    likeliest = next((row for row in rows if row.named_columns() > 1), None)
    first = next(row for row in rows if row.named_columns())
    if likeliest is None or not _is_common_width(likeliest, rows):
        likeliest = first
    listed = ", ".join(brief(name.strip()) for name in likeliest.names[:50] if name.strip())
    raise InputError(f"{source}: no column {brief(column)}; line {likeliest.end} has {listed}")


def _is_common_width(header: _Header, rows: list[_Header]) -> bool:
    below = [r for r in rows if r.end > header.end and r.delimiter == header.delimiter and r.names]
    return all(len(row.names) == len(header.names) for row in below[:5])


def _rows(lines: list[str], delimiter: str) -> Iterator[_Header]:
    rows = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter)
    try:
        for cells in rows:
            yield _Header(cells, rows.line_num, delimiter)
    except csv.Error:  # the wrong delimiter can make a cell endless
        return


def _column_index(names: list[str], column: str, source: str) -> int:
    found = [i for i, name in enumerate(names) if name == column]
    found = found or [i for i, name in enumerate(names) if _key(name) == _key(column)]
    if len(found) > 1:
        raise InputError(f"{source}: {len(found)} columns are named {brief(column)}; rename one")
    return found[0]


def _key(name: str) -> str:
    return " ".join(name.strip(' "').split()).casefold()
