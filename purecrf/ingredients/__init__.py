"""Ingredient lines to records, by way of the bundled model's labels. This folder can be deleted."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, Optional

from .. import formats
from ..errors import InputError, brief
from ..formats.bundled import read_ingredient_model
from ..result import Result
from ..tagger import Tagger
from .amounts import Amount, read_amounts
from .names import read_names
from .words import Line

__all__ = ["Amount", "Ingredient", "parse"]

_FIELDS = ("SIZE", "PREP", "COMMENT", "PURPOSE")
_FILLERS = {"of", "a", "an", "of a", "of an", "x"}  # as in "a pinch of salt"


class Ingredient(NamedTuple):
    """One line of a recipe. `confidence` is the model's probability for all its labels together."""

    text: str
    names: list[str]
    amounts: list[Amount]
    size: Optional[str] = None
    preparation: Optional[str] = None
    comment: Optional[str] = None
    purpose: Optional[str] = None
    confidence: float = 0.0

    def as_dict(self) -> dict[str, Any]:
        """The record as JSON can hold it: quantities become ints or floats."""
        amounts = [{k: _plain(v) for k, v in amount._asdict().items()} for amount in self.amounts]
        return {**self._asdict(), "amounts": amounts}


def parse(line: str) -> Ingredient:
    """The record for one ingredient line. Any string at all gives one."""
    if not isinstance(line, str):
        raise InputError(f"an ingredient line is a string, not {brief(line)}")
    tagger = ingredient_tagger()
    try:
        spans, items = tagger.tokenize(line)
    except InputError:  # more tokens than a sequence may have
        return Ingredient(line, [], [], comment=line)
    return from_labels(line, spans, tagger.decode(items))


@cache
def ingredient_tagger() -> Tagger:
    return Tagger(formats.load(read_ingredient_model()))


def from_labels(text: str, spans: Sequence[tuple[int, int]], result: Result) -> Ingredient:
    line = Line(text, spans, result.labels)
    amounts = read_amounts(line)  # first, since it takes words such as "a" from the comment
    size, preparation, comment, purpose = (_field(line, label) for label in _FIELDS)
    names = read_names(line)
    return Ingredient(text, names, amounts, size, preparation, comment, purpose, result.probability)


def _field(line: Line, label: str) -> str | None:
    if label not in line.labels:
        return None
    pieces = line.pieces([i for i, own in enumerate(line.labels) if own == label])
    return ", ".join([piece for piece in pieces if piece.lower() not in _FILLERS]) or None


def _plain(value: Any) -> Any:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return value
