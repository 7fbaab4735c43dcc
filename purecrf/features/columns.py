"""Items that are rows of columns, and the templates that make attributes of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any, Union

from ..core.templates import AFTER, BEFORE, Template, expand, row_cells
from ..errors import InputError, ModelError, brief, raised_as
from . import Column
from .items import Features, Steps

# ---- Feature templates, such as CRF++'s `U05:%x[-1,0]/%x[0,0]` or Wapiti's `*:cap=%t[0,0,"^\u"]`.
#
# The first letter tells the dialect: U or B is CRF++, and u, b or * is Wapiti. Both are parsed into
# the same form, which is pieces of literal text with a cell of some column between each two.

EVERY_CELL = ("%c", "u%c")  # not a template: each cell of a row is an attribute, perhaps after a u


class AnyTemplate(Template):
    """CRF++'s or Wapiti's. `pattern % values` is the attribute, given the values of `cells`.

    cells    (row, column) of each. A Wapiti column is a view: one that is made from the input's.
    columns  how many columns the input needs
    """

    def __init__(self, text: str) -> None:
        self.is_wapiti = is_wapiti(text)
        if self.is_wapiti:
            from .wapiti import parse  # not at the top: it slows the start for every other model

            self.is_bigram = text.startswith(("b", "*"))
            self.is_unigram = not text.startswith("b")
            prefix = text.removesuffix("%c")
            parsed = ([prefix], [], 0) if text in EVERY_CELL else parse(text)
            self.literals, self.cells, self.columns = parsed
            self.pattern = "%s".join(self.literals)
        elif text.startswith(("U", "B")):
            with raised_as(ModelError):
                super().__init__(text)
        else:
            raise ModelError(
                f"template {brief(text)} must start with U or B, or Wapiti's u, b or *"
            )


def is_wapiti(text: str) -> bool:
    return text.startswith(("u", "b", "*")) or text in EVERY_CELL


# ---- Rows of columns, and the attributes that templates make of them.

_PLAIN_ROWS = frozenset((list, tuple))
_PLAIN_CELLS = frozenset((str,))

Columns = Union[Sequence[Column], Mapping[Any, Column]]  # by number, or by one of Wapiti's views


def padded_columns(rows: Sequence[object], width: int) -> list[Column]:
    """The first `width` columns of the rows, with MAX_OFFSET boundary markers at each end."""
    return [BEFORE + column + AFTER for column in checked_columns(rows, width)]


def checked_columns(rows: Sequence[object], width: int) -> list[Column]:
    columns = _string_columns(rows, width) if _PLAIN_ROWS.issuperset(map(type, rows)) else []
    if len(columns) < width:
        rows = [checked_row(position, row, width) for position, row in enumerate(rows)]
        columns = _string_columns(rows, width) or [()] * width
    return columns


def _string_columns(rows: Sequence[Any], width: int) -> list[Column]:
    columns = list(islice(zip(*rows), width))
    return columns if _PLAIN_CELLS.issuperset(map(type, chain.from_iterable(columns))) else []


def checked_row(position: int, row: object, width: int) -> list[str]:
    with raised_as(InputError):
        return row_cells(position, row, width)


# ---- Naming attributes by a model's templates.


class TemplateFeatures(Features):
    """For a model with templates, whose items are rows of columns."""

    def __init__(self, templates: Sequence[str], width: int, encoding: str | None) -> None:
        self._width = width
        self.unigrams: list[AnyTemplate] = []  # these give the attributes of an item
        self.bigrams: list[AnyTemplate] = []  # and these, of the step from the item before
        self.cell_prefixes: list[str] = []  # for a Wapiti model whose attributes are the cells
        for text, template in zip(templates, map(AnyTemplate, templates)):
            if text in EVERY_CELL:
                self.cell_prefixes.append(template.pattern)
                continue
            if template.is_unigram:
                self.unigrams.append(template)
            # One without cells is already part of model.transitions.
            if template.is_bigram and template.cells:
                self.bigrams.append(template)
        keys = {key for template in self.unigrams + self.bigrams for _, key in template.cells}
        views = [key for key in keys if not isinstance(key, int)]
        self._only_views = len(views) == len(keys)
        self._views = None
        if views:
            from .wapiti import Views

            self._views = Views(views, encoding or "utf-8")

    def named(self, items: list[object]) -> tuple[Sequence[object], Steps]:
        columns = self.columns(items)
        names = expand(self.unigrams, columns, len(items))
        steps = expand(self.bigrams, columns, len(items))
        for prefix in self.cell_prefixes:
            for t, row in enumerate(items):
                width = sum(1 for _ in row) if isinstance(row, Iterable) else 0
                cells = tuple(prefix + cell for cell in checked_row(t, row, width))
                names[t] += cells
                steps[t] += cells
        return names, steps[1:]

    def columns(self, items: list[object]) -> Columns:
        """Every column that the templates read, with markers for the rows beyond each end."""
        if not self._views:
            return padded_columns(items, self._width)
        columns: dict[Any, Column] = self._views.made(checked_columns(items, self._width))
        if not self._only_views:
            columns.update(enumerate(padded_columns(items, self._width)))
        return columns
