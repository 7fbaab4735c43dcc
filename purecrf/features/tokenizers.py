"""From raw text to items, by a tokenizer and perhaps a feature function.

A new built-in tokenizer is a function and a row of TOKENIZERS.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

from .. import limits
from ..errors import InputError, ModelError, brief, unknown
from ..parts import import_part
from .items import as_sequence, too_long

Spans = list[tuple[int, int]]


class BuiltIn(NamedTuple):
    module: str
    function: str  # text -> the (start, end) of each token
    rows: str = ""  # (text, spans) -> each token's columns; by default, the token alone


TOKENIZERS = {
    "characters": BuiltIn("features.splitting", "characters"),
    "whitespace": BuiltIn("features.splitting", "whitespace"),
    "words": BuiltIn("features.splitting", "words"),
    "treebank": BuiltIn("features.splitting", "treebank"),
    "ingredient-1": BuiltIn("features.ingredients", "tokenize", "rows"),
    "ingredient-2": BuiltIn("features.ingredients_2", "tokenize", "rows"),
    "ingredient-3": BuiltIn("features.ingredients_3", "tokenize", "rows"),
}


def check_name(name: str) -> None:
    if name not in TOKENIZERS:
        raise InputError(unknown("tokenizer", name, list(TOKENIZERS)))


def read_text(
    tokenizer: str | Callable[[str], Any] | None,
    features: FeatureFunction | None,
    text: str,
) -> tuple[Spans, list[Any]]:
    """The offsets of the tokens in `text`, and an item for each."""
    if tokenizer is None:
        raise InputError(
            "this model has no tokenizer, so it cannot tag text; "
            "name one with --tokenizer or Tagger(model, tokenizer=...)"
        )
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {brief(text)}")
    rows = None
    if callable(tokenizer):
        spans, own_rows = _located(tokenizer(text), text)
        if own_rows:
            return spans, own_rows if features is None else features.items(own_rows)
    elif tokenizer in TOKENIZERS:
        built_in = TOKENIZERS[tokenizer]
        module = import_part(built_in.module)
        spans = _limited(getattr(module, built_in.function)(text))
        rows = getattr(module, built_in.rows, None)
    else:
        raise ModelError(f"the model needs the unknown tokenizer {brief(tokenizer)}")
    if features is not None:
        return spans, features.items([text[start:end] for start, end in spans])
    return spans, rows(text, spans) if rows else [(text[start:end],) for start, end in spans]


class FeatureFunction:
    """A user's function from tokens, or their rows, to items; with checks on what it does."""

    def __init__(self, function: Callable[[list[Any]], Any]) -> None:
        self._function = function
        self._takes_words = False  # until that has been checked

    def items(self, tokens: list[Any]) -> list[Any]:
        if not tokens:  # few feature functions expect that
            return []
        count = len(tokens)
        if not self._takes_words and isinstance(tokens[0], str) and max(map(len, tokens)) > 1:
            self.check_takes_words()
            self._takes_words = True
        items = self._function(tokens)
        if isinstance(items, (str, dict)) or not isinstance(items, Iterable):
            found = brief(items)
            raise InputError(f"the feature function must return a list of items, not {found}")
        items = as_sequence(items)
        if len(items) != count:
            raise InputError(f"the feature function gave {len(items)} items for {count} tokens")
        return items

    def check_takes_words(self) -> None:
        """One that was written for rows takes a word's letters for its columns, with no error.

        If it reads `row[1]`, it fails on one-letter words. If it reads only `row[0]`, it makes the
        same items of a word as of its first letter, though it can tell them apart in rows.
        """
        words = "kettle", "boils", "today"
        if (of_words := self._tried(list(words))) is None:
            return
        of_letters = self._tried([word[0] for word in words])
        if of_letters is None or (
            of_letters == of_words and self._tried([(w,) for w in words]) not in (None, of_words)
        ):
            raise InputError(
                "the feature function seems to be written for rows such as ('London', 'NNP'), "
                "and would read each word's letters as columns; give it rows, from a tokenizer "
                "that returns them or with --whole-rows. If it is for words, make it read "
                "whole words, and cope with those of one letter"
            )

    def _tried(self, tokens: list[Any]) -> str | None:
        try:
            return repr(as_sequence(self._function(tokens)))
        except Exception:  # if it fails on real input too, that is reported then
            return None


def _limited(values: Iterable[Any]) -> list[Any]:
    listed = list(islice(values, limits.SEQUENCE_ITEMS + 1))
    if len(listed) > limits.SEQUENCE_ITEMS:
        raise too_long()
    return listed


def _located(tokens: Any, text: str) -> tuple[Spans, list[tuple[str, ...]]]:
    """The offsets of what a user's tokenizer returned, and its rows if it returned rows."""
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise InputError(f"the tokenizer must return a list, not {brief(tokens)}")
    spans, rows = [], []
    start = end = 0
    for token in _limited(tokens):
        if _is_row(token):
            rows.append(tuple(token))
            token = token[0]
        if isinstance(token, str):
            start = text.find(token, end)
            if start < 0:
                raise InputError(
                    f"the tokenizer gave {brief(token)}, which is not in the rest of the text; "
                    "return tokens as typed, and change them in the feature function"
                )
            end = start + len(token)
        elif _is_pair(token) and start <= token[0] <= token[1] <= len(text):
            start, end = map(int, token)
        else:
            raise InputError(
                f"the tokenizer gave {brief(token)}; a token is a string, a row of strings, "
                "or (start, end) within the text, in order"
            )
        spans.append((start, end))
    if 0 < len(rows) < len(spans):
        raise InputError("the tokenizer gave rows for only some tokens; give one for each")
    return spans, rows


def _is_row(token: Any) -> bool:
    is_sequence = isinstance(token, (tuple, list))
    return is_sequence and len(token) > 0 and all(isinstance(cell, str) for cell in token)


def _is_pair(token: Any) -> bool:
    is_sequence = isinstance(token, (tuple, list))
    return is_sequence and len(token) == 2 and all(hasattr(x, "__index__") for x in token)
