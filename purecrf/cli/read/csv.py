"""Reading tables such as CSV. Each row is a sequence, whose text is in the `--column` columns."""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from ...errors import InputError, brief
from .csv_header import LINES_SEARCHED, Candidate, find_header, name_key
from .records import ReadOptions, Record, line_error
from .text import parse as parse

_NO_DELIMITER = "\x1f"  # a table of one column has none, and its commas need no quotes


def records(lines: Iterator[str], file: Record, options: ReadOptions) -> Iterator[Record]:
    """A record's `fields` are its row. A table with no rows gives one record with no lines."""
    skipped = (options.header_line or 1) - 1
    first_lines = list(islice(lines, skipped, skipped + LINES_SEARCHED))
    try:
        header = find_header(first_lines, options.columns, options.header_line)
        names = [name.lstrip(" ") for name in header.cells] if header.is_spaced else header.cells
        text_at = [_column_index(names, column) for column in options.columns]
    except InputError as error:
        raise InputError(f"{file.source}: {error}") from None
    width = len(names)
    body = chain(first_lines[header.end - skipped :], lines)
    is_empty = True
    for line, cells in _rows_below(header, body, file.source):
        # In a table of one column, "" is an empty cell, and a blank line is an empty row.
        if not any(map(str.strip, cells)) and (width > 1 or cells != [""]):
            continue
        if any(map(str.strip, cells[width:])):
            cause = f"{len(cells)} cells, but the header has {width}"
            fix = f"put quotes around a cell that holds {header.delimiter!r}"
            fix += ", or name another header with --header-line"
            raise line_error(file.source, line, f"{cause}; {fix}")
        cells += [""] * (width - len(cells))
        text = " ".join(cells[at] for at in text_at if cells[at].strip())
        yield file._replace(line=line, lines=[text], fields=list(zip(names, cells)))
        is_empty = False
    if is_empty:
        yield file._replace(line=header.end, fields=[(name, "") for name in names])


def _rows_below(
    header: Candidate, lines: Iterator[str], source: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line that it starts on.

    Tables with tabs, or of one column, are often written with no quoting. In those, a row whose
    quotes do not enclose whole cells is one line, and its quotes are text.
    """
    width, number = len(header.cells), header.end + 1
    delimiter = header.delimiter if width > 1 else _NO_DELIMITER
    is_spaced = header.is_spaced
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


def _are_tabbed_rows(lines: list[str], header: Candidate) -> bool:
    """Whether lines that quotes would join are each a whole row without them."""
    if len(lines) < 2 or len(header.cells) < 2 or header.delimiter != "\t":
        return False
    return all(line.count("\t") == len(header.cells) - 1 for line in lines if line.strip())


def _too_long(line: int, line_count: int) -> str:
    cause = f"a cell is past the limit of {csv.field_size_limit():,} characters"
    advice = f"{cause}; put longer texts in JSON lines"
    if line_count == 1:
        return advice
    return f'{advice}. If the row should end before line {line + line_count - 1}, it lacks a "'


def _column_index(names: list[str], column: str) -> int:
    found = [i for i, name in enumerate(names) if name == column]
    found = found or [i for i, name in enumerate(names) if name_key(name) == name_key(column)]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {brief(column)}; rename one")
    return found[0]
