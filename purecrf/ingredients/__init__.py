"""Ingredient lines to records, by way of the bundled model's labels. This folder can be deleted."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any, Union

from .. import formats
from ..errors import InputError, brief
from ..formats.bundled import read_ingredient_model
from ..result import Result
from ..tagger import Tagger
from .amounts import Amount, read_amounts
from .joins import join_tokens
from .names import read_names
from .repairs import label_amounts, repair_labels
from .words import Line

__all__ = ["Amount", "Ingredient", "parse"]

_FIELDS = ("text", "names", "amounts", "size", "preparation", "comment", "purpose", "confidence")
_FILLERS = {"of", "a", "an", "of a", "of an", "x", "×"}  # as in "a pinch of salt"


class Ingredient:
    """One line of a recipe. `parse` makes it, from the tokens' offsets and their labels."""

    def __init__(self, text: str, spans: Sequence[tuple[int, int]], result: Result) -> None:
        line = Line(text, spans, result.labels)
        self.text = text
        join_tokens(line)
        repair_labels(line)
        self.amounts, taken = read_amounts(line)
        label_amounts(line, taken)
        self.names = read_names(line)
        self.size = _field(line, "SIZE")
        self.preparation = _field(line, "PREP")
        self.comment = _field(line, "COMMENT")
        self.purpose = _field(line, "PURPOSE")
        self._confidence: Union[Result, float] = result

    @property
    def confidence(self) -> float:
        """The model's probability for all the line's labels together, computed on first use."""
        known = self._confidence
        self._confidence = known = known.probability if isinstance(known, Result) else known
        return known

    def as_dict(self) -> dict[str, Any]:
        """The record as JSON can hold it: quantities become ints or floats."""
        amounts = [
            {**{k: _plain(v) for k, v in amount._asdict().items()}, "relation": amount.relation}
            for amount in self.amounts
        ]
        return {**self._values(), "amounts": amounts}

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIELDS}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ingredient) and self._values() == other._values()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_confidence": self.confidence}

    def __repr__(self) -> str:
        return f"Ingredient({', '.join(f'{k}={v!r}' for k, v in self._values().items())})"


def parse(line: str) -> Ingredient:
    """The record for one ingredient line. Any string at all gives one."""
    if not isinstance(line, str):
        raise InputError(f"an ingredient line is a string, not {brief(line)}")
    tagger = ingredient_tagger()
    try:
        spans, items = tagger.tokenize(line)
    except InputError:  # more tokens than a sequence may have
        record = Ingredient(line, [], tagger.decode([]))
        record.comment, record._confidence = line, 0.0
        return record
    return Ingredient(line, spans, tagger.decode(items))


@cache
def ingredient_tagger() -> Tagger:
    return Tagger(formats.load(read_ingredient_model()))


def _field(line: Line, label: str) -> str | None:
    if label not in line.labels:
        return None
    pieces = line.pieces([i for i, own in enumerate(line.labels) if own == label])
    return ", ".join([piece for piece in pieces if piece.lower() not in _FILLERS]) or None


def _plain(value: Any) -> Any:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return value
