"""A line's labelled tokens, and the text that they cover."""

from __future__ import annotations

from collections.abc import Sequence

from ..features.ingredients import LONGEST_WORD, spelling
from ..features.ingredients_3 import cleaned, describe

NAME_LABELS = ("B_NAME_TOK", "I_NAME_TOK", "NAME_VAR", "NAME_MOD")
OwnUnits = dict[tuple[int, int], tuple[str, int]]  # first token's span -> unit, number of tokens
ANDS = ("and", "&")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "“": "”"}


class Line:
    """For each token: its text as typed, its plain lower-case word, its kind and its label."""

    def __init__(self, text: str, spans: Sequence[tuple[int, int]], labels: Sequence[str]) -> None:
        self.text = cleaned(text)
        self.spans = list(spans)
        self.own_units: OwnUnits = {}
        self.typed = [text[start:end][:LONGEST_WORD] for start, end in spans]
        self.words = [spelling(token)[0] for token in self.typed]
        self.kinds = [describe(token)[1] for token in self.typed]
        self.labels = list(labels)

    def word(self, i: int) -> str:
        return self.words[i] if 0 <= i < len(self.words) else ""

    def kind(self, i: int) -> str:
        return self.kinds[i] if 0 <= i < len(self.kinds) else ""

    def label(self, i: int) -> str:
        return self.labels[i] if 0 <= i < len(self.labels) else ""

    def is_numeric(self, i: int) -> bool:
        return self.kind(i) in ("digits", "number")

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
