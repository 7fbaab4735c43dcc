"""From raw text to items, by a tokenizer and perhaps a feature function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from .. import limits
from ..errors import InputError, ModelError, brief, unknown
from . import splitting
from .items import too_long
from .splitting import Span

_T = TypeVar("_T")
_Splitter = Callable[..., Iterable[Span]]  # of a text; ingredient-3 also takes `known`
_RowMaker = Callable[[str, list[Span]], list[tuple[str, ...]]]

_GENERAL: dict[str, _Splitter] = {
    "characters": splitting.characters,
    "whitespace": splitting.whitespace,
    "words": splitting.words,
    "treebank": splitting.treebank,
}
TOKENIZERS = (*_GENERAL, "ingredient-1", "ingredient-2", "ingredient-3")


@cache
def _built_in(name: str) -> tuple[_Splitter, _RowMaker]:
    """The ingredient tokenizers are imported on first use: their patterns are slow to compile."""
    if name == "ingredient-1":
        from .ingredient_lines import phrases

        return phrases.tokenize, phrases.rows
    if name == "ingredient-2":
        from .ingredient_lines import kinds

        return kinds.tokenize, kinds.rows
    if name == "ingredient-3":
        from .ingredient_lines import recipe_sites

        return recipe_sites.tokenize, recipe_sites.rows
    return _GENERAL[name], _one_column


def check_name(name: str) -> None:
    if name not in TOKENIZERS:
        raise InputError(unknown("tokenizer", name, list(TOKENIZERS)))


def read_text(
    tokenizer: str | Callable[[str], object] | None,
    features: Callable[[list[Any]], list[Any]] | None,
    text: str,
    known: Callable[[list[tuple[str, ...]]], set[str]] | None = None,
) -> tuple[list[Span], list[Any]]:
    """The offsets of the tokens in `text`, and an item for each.

    `known` gives the attributes of some rows that the model has weights for.
    """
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
        asks_model = tokenizer == "ingredient-3" and features is None
        spans = _limited(split(text, known) if asks_model else split(text))
    else:
        raise ModelError(f"the model needs the unknown tokenizer {brief(tokenizer)}")
    if features is not None:
        return spans, features([text[start:end] for start, end in spans])
    return spans, make_rows(text, spans)


def rows_of(tokens: list[Any], tokenizer: object) -> list[tuple[str, ...]]:
    """Rows as they are, or the rows that a tokenizer makes of words with spaces between them."""
    if all(isinstance(token, (tuple, list)) for token in tokens):
        return list(map(tuple, tokens))
    if not all(isinstance(token, str) and token for token in tokens):
        raise InputError(f"tokens must be all words or all rows, not {brief(tokens)}")
    text = " ".join(tokens)
    make_rows = _built_in(tokenizer)[1] if tokenizer in TOKENIZERS else _one_column
    return make_rows(text, _located(tokens, text)[0])


def reads_spacing(tokenizer: object) -> bool:
    """Whether its rows say which tokens touch."""
    return tokenizer in TOKENIZERS and tokenizer not in _GENERAL


def spaced_rows(tokens: list[str], tokenizer: str) -> Iterator[list[tuple[str, ...]]]:
    """The rows that such a tokenizer may have made of these tokens, the likeliest first."""
    from ..ingredients.spacing import spacings

    for text, spans in spacings(tokens):
        yield _built_in(tokenizer)[1](text, spans)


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
