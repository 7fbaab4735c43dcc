"""From raw text to items, by a tokenizer and perhaps a feature function."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from .. import limits
from ..errors import InputError, ModelError, brief, unknown
from . import splitting
from .items import too_long
from .splitting import Span

_T = TypeVar("_T")
_Splitter = Callable[[str], Iterable[Span]]
_RowMaker = Callable[[str, list[Span]], list[tuple[str, ...]]]

_GENERAL: dict[str, _Splitter] = {
    "characters": splitting.characters,
    "whitespace": splitting.whitespace,
    "words": splitting.words,
    "treebank": splitting.treebank,
}
FOR_RECIPES = ("ingredient-1", "ingredient-2", "ingredient-3")  # three names for one tokenizer
TOKENIZERS = (*_GENERAL, *FOR_RECIPES)


@cache
def _built_in(name: str) -> tuple[_Splitter, _RowMaker]:
    if name in FOR_RECIPES:
        from ..ingredients import tokenizer  # on first use: its patterns are slow to compile

        return tokenizer.tokenize, tokenizer.rows
    return _GENERAL[name], _one_column


def check_name(name: str) -> None:
    if name not in TOKENIZERS:
        raise InputError(unknown("tokenizer", name, list(TOKENIZERS)))


def read_text(
    tokenizer: str | Callable[[str], object] | None,
    features: Callable[[list[Any]], list[Any]] | None,
    text: str,
) -> tuple[list[Span], list[Any]]:
    """The offsets of the tokens in `text`, and an item for each."""
    if tokenizer is None:
        raise InputError(
            "this model has no tokenizer, so it cannot tag text; "
            "name one with --tokenizer or Tagger(model, tokenizer=...)"
        )
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {brief(text)}")
    if callable(tokenizer):
        spans, rows = _located(tokenizer(text), text)
        if rows:
            return spans, rows if features is None else features(rows)
        make_rows: _RowMaker = _one_column
    elif tokenizer in TOKENIZERS:
        split, make_rows = _built_in(tokenizer)
        spans = _limited(split(text))
    else:
        raise ModelError(f"the model needs the unknown tokenizer {brief(tokenizer)}")
    if features is not None:
        return spans, features([text[start:end] for start, end in spans])
    return spans, make_rows(text, spans)


def rows_of(tokens: list[Any], tokenizer: object) -> list[tuple[str, ...]]:
    """Rows as they are, or the rows that a tokenizer makes of words."""
    if all(isinstance(token, (tuple, list)) for token in tokens):
        return list(map(tuple, tokens))
    if not all(isinstance(token, str) and token for token in tokens):
        raise InputError(f"tokens must be all words or all rows, not {brief(tokens)}")
    if tokenizer not in FOR_RECIPES:
        return [(token,) for token in tokens]
    from ..ingredients.spacing import usual_line

    return _built_in(tokenizer)[1](*usual_line(tokens))


def _one_column(text: str, spans: list[Span]) -> list[tuple[str, ...]]:
    return [(text[start:end],) for start, end in spans]


def _limited(values: Iterable[_T]) -> list[_T]:
    listed = list(islice(values, limits.SEQUENCE_ITEMS + 1))
    if len(listed) > limits.SEQUENCE_ITEMS:
        raise too_long()
    return listed


def _located(tokens: object, text: str) -> tuple[list[Span], list[tuple[str, ...]]]:
    """The offsets of what a user's tokenizer returned, and its rows if it returned rows."""
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise InputError(f"the tokenizer must return a list, not {brief(tokens)}")
    spans, rows = [], []
    start = end = 0
    for token in _limited(tokens):
        cells = token if isinstance(token, (tuple, list)) else ()
        if cells and all(isinstance(cell, str) for cell in cells):
            rows.append(tuple(cells))
            token = cells[0]
        is_pair = len(cells) == 2 and all(hasattr(cell, "__index__") for cell in cells)
        if isinstance(token, str):
            start = text.find(token, end)
            if start < 0:
                raise InputError(
                    f"the tokenizer gave {brief(token)}, which is not in the rest of the text; "
                    "return tokens as typed, and change them in the feature function"
                )
            end = start + len(token)
        elif is_pair and start <= cells[0] <= cells[1] <= len(text):
            start, end = map(int, cells)
        else:
            raise InputError(
                f"the tokenizer gave {brief(token)}; a token is a string, a row of strings, "
                "or (start, end) within the text, in order"
            )
        spans.append((start, end))
    if 0 < len(rows) < len(spans):
        raise InputError("the tokenizer gave rows for only some tokens; give one for each")
    return spans, rows
