"""A line's labelled tokens, and the text that they cover."""

from __future__ import annotations

from collections.abc import Sequence

from ..features.ingredients import LONGEST_WORD, spelling
from ..features.ingredients_2 import describe

NAME_LABELS = ("B_NAME_TOK", "I_NAME_TOK", "NAME_VAR", "NAME_MOD")
OwnUnits = dict[tuple[int, int], tuple[str, int]]  # first token's span -> unit, number of tokens
ANDS = ("and", "&")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "“": "”"}
_BLENDS = frozenset(f"{lean}/{100 - lean}" for lean in range(50, 100))  # as in "80/20 beef"


class Line:
    """For each token: its text as typed, its plain lower-case word, its kind and its label."""

    def __init__(self, text: str, spans: Sequence[tuple[int, int]], labels: Sequence[str]) -> None:
        self.text = text
        self.spans = list(spans)
        self.own_units: OwnUnits = {}
        self.typed = [text[start:end][:LONGEST_WORD] for start, end in spans]
        self.words = [spelling(token)[0] for token in self.typed]
        self.kinds = [_kind(token) for token in self.typed]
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
        self.spans.insert(0, span)
        self.typed.insert(0, typed)
        self.words.insert(0, spelling(typed)[0])
        self.kinds.insert(0, _kind(typed))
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


def _kind(token: str) -> str:
    return "percent" if token in _BLENDS else describe(token)[1]
