"""A line's labelled tokens, and the text that they cover."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from ..features.ingredients import LONGEST_WORD, spelling
from ..features.ingredients_2 import describe

NAME_LABELS = ("B_NAME_TOK", "I_NAME_TOK", "NAME_VAR", "NAME_MOD")
ANDS = ("and", "&")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "“": "”"}
_BLENDS = frozenset(f"{lean}/{100 - lean}" for lean in range(50, 100))  # as in "80/20 beef"


class Line:
    """For each token: its text as typed, its plain lower-case word, its kind and its label."""

    def __init__(self, text: str, spans: Sequence[tuple[int, int]], labels: Sequence[str]) -> None:
        self.text = text
        self.spans = list(spans)
        self.typed = [text[start:end][:LONGEST_WORD] for start, end in spans]
        described = list(map(_word_and_kind, self.typed))
        self.words = [word for word, _ in described]
        self.kinds = [kind for _, kind in described]
        self.labels = list(labels)
        self.has_each = False  # as in "1 tsp each salt and pepper"

    def word(self, i: int) -> str:
        return self.words[i] if 0 <= i < len(self.words) else ""

    def kind(self, i: int) -> str:
        return self.kinds[i] if 0 <= i < len(self.kinds) else ""

    def label(self, i: int) -> str:
        return self.labels[i] if 0 <= i < len(self.labels) else ""

    def is_numeric(self, i: int) -> bool:
        return self.kind(i) in ("digits", "number")

    def prepend(self, span: tuple[int, int], label: str) -> None:
        """Adds a token that the tokenizer skipped."""
        typed = self.text[span[0] : span[1]]
        word, kind = _word_and_kind(typed)
        self.spans.insert(0, span)
        self.typed.insert(0, typed)
        self.words.insert(0, word)
        self.kinds.insert(0, kind)
        self.labels.insert(0, label)

    def join(self, start: int, end: int, kind: str, label: str) -> None:
        """Makes one token of these."""
        span = self.spans[start][0], self.spans[end - 1][1]
        self.spans[start:end] = [span]
        self.typed[start:end] = [self.text[span[0] : span[1]][:LONGEST_WORD]]
        self.words[start:end] = ["".join(self.words[start:end])]
        self.kinds[start:end] = [kind]
        self.labels[start:end] = [label]

    def pieces(self, positions: Sequence[int]) -> list[str]:
        """The text of these tokens. Those with only punctuation between them are one piece."""
        runs: list[list[int]] = []
        after = 0
        for i in positions:
            if runs and (i == after or set(self.labels[after:i]) <= {"PUNC"}):
                runs[-1][1] = i
            else:
                runs.append([i, i])
            after = i + 1
        return [self._piece(first, last) for first, last in runs]

    def _piece(self, first: int, last: int) -> str:
        if first == last and len(self.typed[first]) < LONGEST_WORD:
            return self.typed[first]
        start, end = self.spans[first][0], self.spans[last][1]
        text = " ".join(self.text[start:end].split())
        if "PUNC" not in self.labels[first:last]:
            return text
        for opening, closing in _BRACKETS.items():  # a piece may begin or end inside brackets
            if 0 <= text.find(closing) < (text + opening).find(opening):
                text = opening + text
            if text.rfind(opening) > text.rfind(closing):
                text += closing
        return text


@lru_cache(maxsize=8192)
def _word_and_kind(token: str) -> tuple[str, str]:
    return spelling(token)[0], "percent" if token in _BLENDS else describe(token)[1]
