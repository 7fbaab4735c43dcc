"""The tokenizer that ingredient models name: clean the markup, cut tokens, make the columns.

`ingredient-1`, `ingredient-2` and `ingredient-3` all name it. A model of an earlier name just reads
fewer of its columns.
"""

from __future__ import annotations

from functools import lru_cache

from ..features.splitting import Span
from .columns import rows_for
from .lexer import cut
from .markup import Shown

# The tokens, their columns and the record each need the same line cleaned, one after another.
shown_of = lru_cache(maxsize=1)(Shown)


def tokenize(source: str) -> list[Span]:
    """The start and end of each token. Tags, emoji and invisible marks are no tokens."""
    shown = shown_of(source)
    return shown.to_source(cut(shown.text))


def rows(source: str, spans: list[Span]) -> list[tuple[str, ...]]:
    shown = shown_of(source)
    return rows_for(shown.text, shown.from_source(spans))
