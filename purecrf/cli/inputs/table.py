"""A table, such as CSV: each row is a sequence, whose text is in the `--column` column."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ...errors import InputError, brief
from ...tagger import Tagger
from .records import Example, Reading, Record, line_error
from .table_header import find_header, header_at, name_key
from .text import from_text

_NO_DELIMITER = "\x1f"  # a table of one column has none, and its commas need no quotes
_LINES_SEARCHED = 100  # for the header


def records(lines: Iterator[str], reading: Reading) -> Iterator[Record]:
    """A record's `fields` are its row. A table with no rows gives one record with no lines."""
    if reading.column is None:
        raise InputError(f"{reading.source}: say which column holds the text, with --column")
    skipped = (reading.header_line or 1) - 1
    first_lines = list(islice(lines, skipped, skipped + _LINES_SEARCHED))
    if reading.header_line:
        header = header_at(reading.header_line, first_lines, reading.column, reading.source)
    else:
        header = find_header(first_lines, reading.column, reading.source)
    names, width = header.cells, len(header.cells)
    is_spaced = width > 1 and all(name.startswith(" ") for name in names[1:])  # as in "a, b, c"
    names = [name.lstrip(" ") for name in names] if is_spaced else names
    text_at = _column_index(names, reading.column, reading.source)
    rows = csv.reader(
        (f"{line}\n" for line in chain(first_lines[header.end - skipped :], lines)),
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
        yield reading.record(line, [cells[text_at]], list(zip(names, cells)), header.delimiter)
        is_empty = False
    if is_empty:
        yield reading.record(header.end, [], [(name, "") for name in names], header.delimiter)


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


def _column_index(names: list[str], column: str, source: str) -> int:
    found = [i for i, name in enumerate(names) if name == column]
    found = found or [i for i, name in enumerate(names) if name_key(name) == name_key(column)]
    if len(found) > 1:
        raise InputError(f"{source}: {len(found)} columns are named {brief(column)}; rename one")
    return found[0]
