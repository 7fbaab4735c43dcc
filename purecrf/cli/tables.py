"""Tables such as CSV, in and out.

Each row of input is a sequence, whose text is in the `--column` column. A row of output has the
input's columns, then the results'.
"""

from __future__ import annotations

import csv
import json
import re
from argparse import Namespace as Args
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, Optional

from ..compat.layouts import Detail
from ..errors import InputError, brief
from ..result import Result
from ..tagger import Tagger
from . import console
from .records import Example, Fields, Record, line_error
from .writer import BaseWriter

_NO_DELIMITER = "\x1f"  # a table of one column has none, and its commas need no quotes
_LINES_SEARCHED = 100  # for the header


def records(lines: Iterator[str], file: Record, args: Args) -> Iterator[Record]:
    """A record's `fields` are its row. A table with no rows gives one record with no lines."""
    if args.column is None:
        raise InputError(f"{file.source}: say which column holds the text, with --column")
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
    rows = csv.reader(
        (f"{line}\n" for line in chain(first_lines[header.end - skipped :], lines)),
        delimiter=header.delimiter if width > 1 else _NO_DELIMITER,
        skipinitialspace=is_spaced,
        strict=True,
    )
    file, is_empty = file._replace(delimiter=header.delimiter), True
    for line, cells in _numbered(rows, header.end, file.source):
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
    found = found or [i for i, name in enumerate(names) if _name_key(name) == _name_key(column)]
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
    def listed(self) -> str:
        names = ", ".join(brief(cell.strip()) for cell in self.cells[:50] if cell.strip())
        return f"line {self.line} has {names}"


def _name_key(name: str) -> str:
    """Equal for names that differ only in case, spaces or quotes."""
    return " ".join(name.strip(' "').split()).casefold()


def _find_header(lines: list[str], column: str, source: str) -> Row:
    """The first row that has the column, unless that is plainly a title."""
    readings = {delimiter: list(_rows(lines, delimiter)) for delimiter in _DELIMITERS}
    rows = [row for reading in readings.values() for row in reading]
    if not rows:
        raise InputError(f"{source}: the table is empty, so it has no column {brief(column)}")
    matches = _with_column(rows, column)
    if not matches:
        raise InputError(f"{source}: no column {brief(column)}; {_likeliest(readings).listed}")
    header = matches[0]
    if header.filled == 1 and header.cells[0].strip():  # the name alone, where a title would be
        later = (row for row in matches if row.line > header.end)
        rival = next((row for row in later if _heads_columns(row, readings)), None)
        if rival and not _is_title(header, rival, lines):
            raise InputError(
                f"{source}: line {header.line} or line {rival.line} could be the header, since "
                f"both have {brief(column)}; say which with --header-line"
            )
        header = rival or header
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


def _rows(lines: list[str], delimiter: str, skipped: int = 0) -> Iterator[Row]:
    """Those that are not empty."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter)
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
    matches = [row for row in rows if _name_key(column) in map(_name_key, row.cells)]
    return sorted(matches, key=lambda row: (row.line, -row.filled, -len(row.cells)))


def _is_title(title: Row, header: Row, lines: list[str]) -> bool:
    """Whether `header` plainly heads a table, and is no row of one that `title` heads."""
    between = lines[title.end : header.line - 1]
    if any(line not in ("", header.delimiter * (len(title.cells) - 1)) for line in between):
        return False
    if any(cell[:1] == " " for cell in header.cells):
        return False  # as in the sentence "Call, text, or write"
    # A program that writes one column quotes its commas, but not its semicolons or tabs.
    return bool(between) or (header.delimiter == "," and len(title.cells) == 1)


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


def _heads_columns(header: Row, readings: dict[str, list[Row]]) -> bool:
    """Whether it has several cells, and so do most rows below it."""
    below = [row for row in readings[header.delimiter] if row.end > header.end]
    has_row_numbers = not header.cells[0].strip()  # a column that often has no name
    return header.filled + has_row_numbers > 1 and 2 * len(_parted(below)) > len(below)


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


# Output

_FORMULA = re.compile(r"\s*[-+=@]\s*\S|[\t\r]")
_NUMBER = re.compile(r"\s*[-+]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?%?\s*")
_NEEDS_QUOTES = re.compile(r'["\r\n]')
_Prepared = tuple[Record, Optional[list[str]]]  # a row, and its results unless it is a bare header


class Number(str):
    """A number of ours, whose decimal mark may be changed. The user's cells never are."""


class TableWriter(BaseWriter):
    """Rows are prepared wherever they were tagged, and given their header here."""

    def __init__(self, tagger: Tagger, detail: Detail) -> None:
        super().__init__(tagger, detail)
        self._input_names: list[str] | None = None
        self._delimiter = ","

    def result_names(self) -> list[str]:
        raise NotImplementedError

    def result_cells(self, example: Example, result: Result) -> list[str]:
        raise NotImplementedError

    def sequence(self, example: Example, result: Result) -> _Prepared:
        record, fields = example.record, example.fields
        added = {}
        if not record.fields:  # the input is not a table, so it has no text column
            added["text"] = example.text or " ".join(example.tokens())
        if self.detail.source:
            added["file"] = record.source
        if added:
            names = _without_clashes([name for name, _ in fields], list(added))
            fields = [*fields, *zip(names[len(fields) :], added.values())]
        row = record._replace(lines=record.lines[:1], fields=fields)
        return row, self.result_cells(example, result)

    def no_rows(self, example: Example, result: Result) -> _Prepared:
        return self.sequence(example, result)[0], None

    def text(self, prepared: _Prepared) -> str:
        record, results = prepared
        header = ""
        if self._input_names is None:
            self._input_names = [name for name, _ in record.fields]
            self._delimiter = record.delimiter if self.detail.excel else ","
            header = self._row(_without_clashes(self._input_names, self.result_names()))
            header = f"\ufeff{header}" if self.detail.excel else header
        if results is None:
            return header
        try:
            return header + self._row([*_aligned(record.fields, self._input_names), *results])
        except InputError as error:
            raise record.error(error) from None

    def _row(self, cells: Sequence[str]) -> str:
        if self._delimiter == ";":
            cells = [cell.replace(".", ",") if isinstance(cell, Number) else cell for cell in cells]
        if not self.detail.raw_cells:
            cells = [f"'{cell}" if _is_formula(cell) else cell for cell in cells]
        return self._delimiter.join(_quoted(cell, self._delimiter) for cell in cells) + "\n"


class CsvWriter(TableWriter):
    """A column for each entity label, and the probability that the whole row is right."""

    def __init__(self, tagger: Tagger, detail: Detail) -> None:
        super().__init__(tagger, detail)
        self._kinds = tagger.entity_labels

    def result_names(self) -> list[str]:
        return [*(kind or "entity" for kind in self._kinds), "confidence"]

    def result_cells(self, example: Example, result: Result) -> list[str]:
        texts: dict[str, list[str]] = {}
        for kind, start, end in result.entity_spans:
            if text := example.located(start, end, self.detail.trim)[0]:
                texts.setdefault(kind, []).append(text)
        confidence = Number(f"{result.probability:.4f}") if result.labels else ""
        return [*("; ".join(texts.get(kind, ())) for kind in self._kinds), confidence]


def _without_clashes(input_names: list[str], result_names: list[str]) -> list[str]:
    """The user's columns keep their names. One of ours that would repeat a name gets a number."""
    names = list(input_names)
    taken = {name.strip().casefold() for name in names}
    for name in result_names:
        free, number = name, 1
        while free.casefold() in taken:
            number += 1
            free = f"{name}_{number}"
        names.append(free)
        taken.add(free.casefold())
    return names


def _aligned(fields: Fields, names: list[str]) -> list[str]:
    """The values in the header's order. Another file or JSON object may have them in its own."""
    if [name for name, _ in fields] == names:
        return [_as_cell(value) for _, value in fields]
    cells: list[str | None] = [None] * len(names)
    for name, value in fields:
        free = [i for i, known in enumerate(names) if known == name and cells[i] is None]
        free = free or [i for i in _alike(name, names) if cells[i] is None]
        if not free:
            raise InputError(
                f"{brief(name)} has no column, since the first row lacked it; "
                "tag such input separately, or use --output-format jsonl"
            )
        cells[free[0]] = _as_cell(value)
    return [cell or "" for cell in cells]


def _alike(name: str, names: list[str]) -> list[int]:
    return [i for i, known in enumerate(names) if _name_key(known) == _name_key(name)]


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def _quoted(cell: str, delimiter: str) -> str:
    needs_quotes = delimiter in cell or _NEEDS_QUOTES.search(cell)
    return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell
