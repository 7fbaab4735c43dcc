"""A table as comma-separated values."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .table import TableWriter

# Each sign has a full-width form, which spreadsheets in East Asia treat alike.
_FORMULA = re.compile(r"\s*[-+=@\uff0d\uff0b\uff1d\uff20]\s*\S|[\t\r]")
_NUMBER = re.compile(r"\s*[-+\uff0d\uff0b]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?%?\s*")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')


class Writer(TableWriter):
    def row(self, cells: Sequence[str]) -> str:
        if not self.options.raw_cells:
            cells = [f"'{cell}" if _is_formula(cell) else cell for cell in cells]
        return ",".join(map(_quoted, cells)) + "\n"


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
