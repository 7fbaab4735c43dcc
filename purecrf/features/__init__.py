"""Feature dicts, columns and text go in, and attribute names come out. Knows no weights."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..model import Model, parsed_templates
from .items import Attributes, sequence_attributes

if TYPE_CHECKING:
    from ..template import Template


class Features:
    """Names the attributes of items, the way that one model expects them."""

    def __init__(self, model: Model) -> None:
        self._width = model.columns
        self._has_templates = bool(model.templates)
        self.unigrams: list[Template] = []  # these give the attributes of an item
        self.bigrams: list[Template] = []  # and these, of the step from the item before
        for template in parsed_templates(model):
            if not template.is_bigram:
                self.unigrams.append(template)
            elif template.cells:  # one without macros is already part of model.transitions
                self.bigrams.append(template)

    def attributes(self, items: list[Any]) -> tuple[list[Attributes], list[tuple[str, ...]]]:
        """The (attribute, value) pairs of each item, and the attributes of each step."""
        if not self._has_templates:
            return sequence_attributes(items), [()] * (len(items) - 1)

        from .columns import expand, padded_columns

        columns = padded_columns(items, self._width)
        names = expand(self.unigrams, columns, len(items))
        steps = expand(self.bigrams, columns, len(items))[1:]
        return [[(name, 1.0) for name in row] for row in names], steps
