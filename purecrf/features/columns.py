"""Rows of columns, and the attributes that templates make of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from ..errors import InputError, brief
from ..template import REACH, Template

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


def checked_row(position: int, row: Any, width: int, whole: bool = False) -> list[str]:
    if isinstance(row, (str, bytes, dict, set)) or not isinstance(row, Iterable):
        raise InputError(
            f"item {position}: this model has templates, so an item is a list of "
            f"{width} column strings, not {brief(row)}"
        )
    cells = list(row if whole else islice(row, width))
    if len(cells) < width:
        raise InputError(f"item {position}: {len(cells)} columns, but the model needs {width}")
    for column, cell in enumerate(cells):
        if not isinstance(cell, str):
            raise InputError(f"item {position}: column {column} is {brief(cell)}, not a string")
    return list(map(str.__str__, cells))  # a subclass, such as an enum, may print as other text


def expand(templates: Sequence[Template], columns: Columns, length: int) -> list[tuple[str, ...]]:
    """Per position, the attribute that each template gives."""
    by_template = []
    for template in templates:
        cells = [columns[col][REACH + row : REACH + row + length] for row, col in template.cells]
        values = zip(*cells) if cells else [()] * length
        by_template.append(map(template.pattern.__mod__, values))
    return list(zip(*by_template)) or [()] * length
