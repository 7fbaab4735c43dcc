"""Results as a table: a row for each sequence, with the input's columns and then ours."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import IO, Optional, Protocol

from ...compat.layouts import Detail
from ...errors import InputError, brief
from ...result import Result
from ...tagger import Tagger
from ..read.csv_header import name_key
from ..read.records import Example, Fields, Record
from .csv import Csv
from .writer import BaseWriter, Number

_Prepared = tuple[Record, Optional[list[str]]]  # a row, and its results unless it is a bare header


class Spelling(Protocol):
    """How a table's rows are written down."""

    def container(self, file: IO[bytes]) -> AbstractContextManager[IO[bytes]]: ...

    def row(self, cells: Sequence[str]) -> str: ...


class TableWriter(BaseWriter):
    """Rows are prepared wherever they were tagged, and given their header here."""

    def __init__(self, tagger: Tagger, detail: Detail, spelling: Spelling) -> None:
        super().__init__(tagger, detail)
        self._spelling = spelling
        self._input_names: list[str] | None = None

    @classmethod
    def csv(cls, tagger: Tagger, detail: Detail) -> TableWriter:
        return cls(tagger, detail, Csv(detail.raw_cells))

    @classmethod
    def xlsx(cls, tagger: Tagger, detail: Detail) -> TableWriter:
        from .xlsx import Sheet

        return cls(tagger, detail, Sheet())

    def container(self, file: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
        return self._spelling.container(file)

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
        rows = []
        try:
            if self._input_names is None:
                self._input_names = [name for name, _ in record.fields]
                rows.append(_without_clashes(self._input_names, self.result_names()))
            if results is not None:
                rows.append([*_aligned(record.fields, self._input_names), *results])
            return "".join(map(self._spelling.row, rows))
        except InputError as error:
            raise record.error(error) from None


class EntityTable(TableWriter):
    """A column for each entity label, and the probability that the whole row is right."""

    def __init__(self, tagger: Tagger, detail: Detail, spelling: Spelling) -> None:
        super().__init__(tagger, detail, spelling)
        self._kinds = tagger.entity_labels

    def result_names(self) -> list[str]:
        return [*(kind or "entity" for kind in self._kinds), "confidence"]

    def result_cells(self, example: Example, result: Result) -> list[str]:
        texts: dict[str, list[str]] = {}
        for kind, start, end in result.entity_spans:
            if text := example.located(start, end, trim=True)[0]:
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
    return [i for i, known in enumerate(names) if name_key(known) == name_key(name)]


def _as_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
