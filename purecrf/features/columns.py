"""Rows of columns, and the attributes that templates make of them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

from ..core import REACH, row_cells
from ..errors import InputError, raised_as
from ..template import Template

_BEFORE = tuple(f"_B-{k}" for k in range(REACH, 0, -1))
_AFTER = tuple(f"_B+{k}" for k in range(1, REACH + 1))
_PLAIN_ROWS = frozenset((list, tuple))
_PLAIN_CELLS = frozenset((str,))

Columns = Any  # columns[key] is a tuple of strings; a key is a number, or one of Wapiti's views


def padded_columns(rows: Sequence[Any], width: int) -> list[tuple[str, ...]]:
    """The first `width` columns of the rows, with REACH boundary markers at each end."""
    return [_BEFORE + column + _AFTER for column in checked_columns(rows, width)]


def checked_columns(rows: Sequence[Any], width: int) -> list[tuple[str, ...]]:
    columns = _string_columns(rows, width) if _PLAIN_ROWS.issuperset(map(type, rows)) else []
    if len(columns) < width:
        rows = [checked_row(position, row, width) for position, row in enumerate(rows)]
        columns = _string_columns(rows, width) or [()] * width
    return columns


def _string_columns(rows: Sequence[Any], width: int) -> list[tuple[str, ...]]:
    columns = list(islice(zip(*rows), width))
    return columns if _PLAIN_CELLS.issuperset(map(type, chain.from_iterable(columns))) else []


def checked_row(position: int, row: Any, width: int) -> list[str]:
    with raised_as(InputError):
        return row_cells(position, row, width)


def expand(templates: Sequence[Template], columns: Columns, length: int) -> list[tuple[str, ...]]:
    """Per position, the attribute that each template makes of padded columns, or of views."""
    by_template = []
    for template in templates:
        cells = [columns[col][REACH + row : REACH + row + length] for row, col in template.cells]
        values = zip(*cells) if cells else [()] * length
        by_template.append(map(template.pattern.__mod__, values))
    return list(zip(*by_template)) or [()] * length
