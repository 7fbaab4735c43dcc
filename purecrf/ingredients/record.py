"""Ingredient lines to records, by way of the bundled model's labels."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import Any
from weakref import finalize

from ..errors import InputError, brief
from ..features.tokenizers import FOR_RECIPES
from ..formats.bundled import read_ingredient_model
from ..model import Model
from ..result import Result
from ..tagger import Tagger
from .amounts import label_amounts, read_amounts
from .lexicon import FILLERS
from .model_file import quickly_opened
from .own_units import find_units, pins_for, spellings_of
from .words import NAME_LABELS, Line, OwnUnits, read_names, read_names_relation

_FIELDS = "text names names_relation amounts size preparation comment purpose confidence".split()
_WORD = re.compile(r"\w+")
TEXT_LABELS = {"size": "SIZE", "preparation": "PREP", "comment": "COMMENT", "purpose": "PURPOSE"}
# Where the model is this sure of a caller's unit, a pin would change the other probabilities by
# about 1% at most, so a second decode and its sum are spared.
_SURE = 0.99
_TAGGERS: dict[int, Tagger] = {}  # by the id of their model, for as long as that lives


class Ingredient:
    """One line of a recipe. `parse` makes it, from the tokens' offsets and their labels."""

    def __init__(
        self,
        text: str,
        spans: Sequence[tuple[int, int]],
        result: Result,
        own_units: OwnUnits | None = None,
    ) -> None:
        line = Line(text, spans, result.labels)
        line.own_units = own_units or {}
        self.text = text
        self.amounts, taken = ([], []) if line.is_heading else read_amounts(line)
        label_amounts(line, taken)
        self.names = read_names(line)
        self.names_relation = read_names_relation(line) if len(self.names) > 1 else None
        self.size = _field(line, "SIZE")
        self.preparation = _field(line, "PREP")
        self.comment = _field(line, "COMMENT")
        self.purpose = _field(line, "PURPOSE")
        self._line, self._result, self._taken = line, result, taken

    @cached_property
    def confidence(self) -> float:
        """The model's probability for all the line's labels together, computed on first use."""
        return 1.0 if self._line.is_heading else self._result.probability

    @cached_property
    def confidences(self) -> dict[str, Any]:
        """For each field, the mean of its tokens' confidences, computed on first use.

        A word that two names repeat counts in both.
        """
        line, of_tokens = self._line, list(self._result.confidences)
        settled = range(len(of_tokens)) if line.is_heading else pins_for(line, line.own_units)
        for i in settled:
            of_tokens[i] = 1.0

        def mean(positions: list[int]) -> float:
            values = [of_tokens[i] for i in positions]
            return sum(values) / len(values) if values else self.confidence

        found = {field: list(map(mean, self._positions[field])) for field in ("names", "amounts")}
        texts = {f: mean(self._positions[f]) if getattr(self, f) else None for f in TEXT_LABELS}
        return {**found, **texts}

    @cached_property
    def _positions(self) -> dict[str, Any]:
        """Of the tokens behind each field, laid out as `confidences` is."""
        line = self._line
        found: dict[str, Any] = {"names": [_tokens(line, name, NAME_LABELS) for name in self.names]}
        found["amounts"] = self._taken
        for field, label in TEXT_LABELS.items():
            text = getattr(self, field)
            found[field] = _tokens(line, text, [label]) if text else []
        return found

    def as_dict(self) -> dict[str, Any]:
        """The record as JSON can hold it: quantities become ints or floats."""
        amounts = [{k: _plain(v) for k, v in amount._asdict().items()} for amount in self.amounts]
        return {**self._values(), "amounts": amounts, "confidences": self.confidences}

    def _values(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in _FIELDS}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ingredient) and self._values() == other._values()

    def __getstate__(self) -> dict[str, object]:
        """The confidences, and not the lattice that they come from."""
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {**public, "confidence": self.confidence, "confidences": self.confidences}

    def __repr__(self) -> str:
        return f"Ingredient({', '.join(f'{k}={v!r}' for k, v in self._values().items())})"


def parse(
    line: str, units: Mapping[str, str] | None = None, *, model: Model | None = None
) -> Ingredient:
    """The record for one line. Any string gives one.

    `units` maps your spellings to your units, whose tokens then have a confidence of 1. `model`
    is one that came from the bundled model, as by `teach`. Like a tagger, this takes a snapshot
    of it, so edit it first.
    """
    if not isinstance(line, str):
        raise InputError(f"an ingredient line is a string, not {brief(line)}")
    spellings = {} if units is None else spellings_of(units)
    tagger = ingredient_tagger(model)
    try:
        spans, items = tagger.tokenize(line)
    except InputError:  # more tokens than a sequence may have
        record = Ingredient(line, [], tagger.decode([]))
        record.comment, record.confidence = line, 0.0
        return record
    result = tagger.decode(items)
    if not spellings:
        return Ingredient(line, spans, result)
    first = Line(line, spans, result.labels)
    found = {} if first.is_heading else find_units(first, spellings)
    pins = pins_for(first, found)
    if not all(result.labels[i] == y and result.confidences[i] > _SURE for i, y in pins.items()):
        result = _pinned(tagger, items, pins)
    return Ingredient(line, spans, result, found)


def _pinned(tagger: Tagger, items: list[Any], pins: dict[int, str]) -> Result:
    """Its probabilities are given the pins. Like every record's, they ignore the model's rules."""
    allowed = {i: [label] for i, label in pins.items()}
    result = tagger.decode(items, allowed)
    choices = tagger.rules.choices(allowed, len(items))
    return Result(result.lattice.penalized({}, choices), result.label_ids, tagger.rules, choices)


def sources_of(record: Ingredient) -> tuple[Line, dict[str, Any]]:
    """The labelled line that a fresh record was read from, and each field's positions in it."""
    return record._line, record._positions


def ingredient_tagger(model: Model | None = None) -> Tagger:
    if model is None:
        return _bundled_tagger()
    if (tagger := _TAGGERS.get(id(model))) is None:
        tagger = Tagger(model)
        if model.tokenizer not in FOR_RECIPES or "QTY" not in model.labels:
            raise InputError("records need a model that came from the bundled one, as by `teach`")
        _TAGGERS[id(model)] = tagger
        finalize(model, _TAGGERS.pop, id(model), None)
    return tagger


@cache
def _bundled_tagger() -> Tagger:
    return Tagger(quickly_opened(read_ingredient_model()))


def _field(line: Line, label: str) -> str | None:
    if label not in line.labels:
        return None
    pieces = line.pieces([i for i, own in enumerate(line.labels) if own == label])
    return ", ".join([piece for piece in pieces if not _is_filler(piece)]) or None


def _is_filler(piece: str) -> bool:
    return FILLERS.issuperset(piece.lower().split())


def _tokens(line: Line, text: str, labels: Sequence[str]) -> list[int]:
    """The tokens with these labels whose words are in this text."""
    words = set(_WORD.findall(text))
    own = [i for i, label in enumerate(line.labels) if label in labels]
    typed = line.typed
    return [i for i in own if typed[i] in words or words.issuperset(_WORD.findall(typed[i]))]


def _plain(value: object) -> object:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return value
