"""Tokenizers, by the names that models store."""

from __future__ import annotations

from .. import limits
from ..errors import InputError, ModelError, brief
from . import ingredients
from .items import too_long

Spans = list[tuple[int, int]]


def read_text(tokenizer: str | None, text: str) -> tuple[Spans, list[tuple[str, ...]]]:
    """The offsets of the tokens in `text`, and a row of columns for each."""
    if tokenizer is None:
        raise InputError("this model has no tokenizer, so it cannot tag text; give it items")
    if tokenizer != ingredients.NAME:
        raise ModelError(f"the model needs the unknown tokenizer {brief(tokenizer)}")
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {brief(text)}")
    spans = ingredients.tokenize(text)
    if len(spans) > limits.SEQUENCE_ITEMS:
        raise too_long()
    return spans, ingredients.rows(text, spans)
