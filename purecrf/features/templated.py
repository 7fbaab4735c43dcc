"""Naming attributes by a model's templates."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..core import Attributes
from ..model import Model, parsed_templates
from ..parts import import_part
from ..template import EVERY_CELL, Template
from .columns import checked_columns, checked_row, expand, padded_columns
from .items import Features
from .tokenizers import up_to_date


class TemplateFeatures(Features):
    """For a model with templates, whose items are rows of columns."""

    def __init__(self, model: Model) -> None:
        self._width = model.columns
        self._tokenizer = model.tokenizer
        self.unigrams: list[Template] = []  # these give the attributes of an item
        self.bigrams: list[Template] = []  # and these, of the step from the item before
        self.cell_prefixes: list[str] = []  # for a Wapiti model whose attributes are the cells
        for text, template in zip(model.templates, parsed_templates(model)):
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
            self._views = import_part("features.wapiti").Views(views, model.encoding or "utf-8")

    def attributes(self, items: list[Any]) -> tuple[list[Attributes], list[tuple[str, ...]]]:
        columns = self.columns(items)
        names = expand(self.unigrams, columns, len(items))
        steps = expand(self.bigrams, columns, len(items))
        for prefix in self.cell_prefixes:
            for t, row in enumerate(items):
                width = sum(1 for _ in row) if isinstance(row, Iterable) else 0
                cells = tuple(prefix + cell for cell in checked_row(t, row, width))
                names[t] += cells
                steps[t] += cells
        return [[(name, 1.0) for name in row] for row in names], steps[1:]

    def columns(self, items: list[Any]) -> Any:
        """Every column that the templates read, with markers for the rows beyond each end."""
        if self._tokenizer:
            items = up_to_date(self._tokenizer, items)
        if not self._views:
            return padded_columns(items, self._width)
        columns: dict[Any, Any] = self._views.made(checked_columns(items, self._width))
        if not self._only_views:
            columns.update(enumerate(padded_columns(items, self._width)))
        return columns
