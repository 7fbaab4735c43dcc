"""Results as a table: a row for each sequence, with the input's columns and then ours.

Entities lose white space, commas and semicolons from their ends. The input's columns keep their
names: beside `Confidence`, the added one becomes `confidence_2`.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Optional

from ...errors import InputError, brief
from ...result import Result
from ..read.csv_header import name_key
from ..read.records import Example, Fields, Record
from .writer import BaseWriter

_Prepared = tuple[Record, Optional[list[str]]]  # a row, and its results unless it is a bare header


class TableWriter(BaseWriter):
    """Rows are prepared wherever they were tagged, and given their header here."""

    byte_order_mark = ""  # written if the input had one: without it, Excel misreads UTF-8
    _input_names: list[str] | None = None  # until the header has been written

    def row(self, cells: Sequence[str]) -> str:
        """One row, as this format spells it. The first is the header."""
        raise NotImplementedError

    def sequence(self, example: Example, result: Result) -> _Prepared:
        record, fields = example.record, example.fields
        added = {}
        if not record.fields:  # the input is not a table, so it has no text column
            added["text"] = example.text or " ".join(example.tokens())
        if self.options.source:
            added["file"] = record.source
        if added:
            names = _without_clashes([name for name, _ in fields], list(added))
            fields = [*fields, *zip(names[len(fields) :], added.values())]
        row = record._replace(lines=record.lines[:1], fields=fields)
        return row, self.summary.cells(example, result)

    def no_rows(self, example: Example, result: Result) -> _Prepared:
        return self.sequence(example, result)[0], None

    def text(self, prepared: _Prepared) -> str:
        record, results = prepared
        mark, rows = "", []
        try:
            if self._input_names is None:
                mark = self.byte_order_mark if record.has_bom else ""
                self._input_names = [name for name, _ in record.fields]
                rows.append(_without_clashes(self._input_names, self.summary.column_names))
            if results is not None:
                rows.append([*_aligned(record.fields, self._input_names), *results])
            return mark + "".join(map(self.row, rows))
        except InputError as error:
            raise record.error(error) from None


def _without_clashes(input_names: list[str], result_names: Sequence[str]) -> list[str]:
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
    return [i for i, known in enumerate(names) if name_key(known) == name_key(name)]


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
