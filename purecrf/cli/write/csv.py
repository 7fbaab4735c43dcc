"""A table as comma-separated values."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .table import TableWriter

# Each sign has a full-width form, which spreadsheets in East Asia treat alike.
_FORMULA = re.compile(r"\s*[-+=@\uff0d\uff0b\uff1d\uff20]\s*\S|[\t\r]")
_NUMBER = re.compile(r"\s*[-+\uff0d\uff0b]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?%?\s*")
_NEEDS_QUOTES = re.compile(r'["\r\n]')


class Writer(TableWriter):
    delimiter = ","
    byte_order_mark = "\ufeff"

    def row(self, cells: Sequence[str]) -> str:
        if not self.options.raw_cells:
            cells = [f"'{cell}" if _is_formula(cell) else cell for cell in cells]
        return self.delimiter.join(map(self._quoted, cells)) + "\n"

    def _quoted(self, cell: str) -> str:
        if self.delimiter in cell or _NEEDS_QUOTES.search(cell):
            return '"' + cell.replace('"', '""') + '"'
        return cell


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)
