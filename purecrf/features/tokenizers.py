"""The tokenizers that a model file can name. A new one is a module and a row of this table."""

from __future__ import annotations

from .. import limits
from ..errors import InputError, ModelError, brief
from ..parts import import_part
from .items import too_long

Spans = list[tuple[int, int]]

# Each module has tokenize(text), which gives spans, and rows(text, spans), which gives columns.
TOKENIZERS = {"ingredient-1": "features.ingredients"}


def read_text(tokenizer: str | None, text: str) -> tuple[Spans, list[tuple[str, ...]]]:
    """The offsets of the tokens in `text`, and a row of columns for each."""
    if tokenizer is None:
        raise InputError("this model has no tokenizer, so it cannot tag text; give it items")
    if tokenizer not in TOKENIZERS:
        raise ModelError(f"the model needs the unknown tokenizer {brief(tokenizer)}")
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {brief(text)}")
    module = import_part(TOKENIZERS[tokenizer])
    spans = module.tokenize(text)
    if len(spans) > limits.SEQUENCE_ITEMS:
        raise too_long()
    return spans, module.rows(text, spans)
