"""A line's labelled tokens, corrected where their spelling leaves no doubt."""

from __future__ import annotations

from collections.abc import Sequence

from ..features.ingredients import LONGEST_WORD, spelling
from ..features.ingredients_2 import describe

NAME_LABELS = ("B_NAME_TOK", "I_NAME_TOK", "NAME_VAR", "NAME_MOD")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "“": "”"}


class Line:
    """For each token: its text as typed, its plain lower-case word, its kind and its label."""

    def __init__(self, text: str, spans: Sequence[tuple[int, int]], labels: Sequence[str]) -> None:
        self.text = text
        self.spans = spans
        self.typed = [text[start : min(end, start + LONGEST_WORD)] for start, end in spans]
        self.words = [spelling(token)[0] for token in self.typed]
        self.kinds = [describe(token)[1] for token in self.typed]
        self.labels = list(labels)
        self.has_each = False  # as in "1 tsp each salt and pepper"
        for i in range(len(labels)):
            self.labels[i] = self._corrected(i)

    def word(self, i: int) -> str:
        return self.words[i] if 0 <= i < len(self.words) else ""

    def label(self, i: int) -> str:
        return self.labels[i] if 0 <= i < len(self.labels) else ""

    def _corrected(self, i: int) -> str:
        kind, label, before = self.kinds[i], self.labels[i], self.label(i - 1)
        if kind == "price":
            return "COMMENT"
        if kind == "times":
            return "QTY"
        if kind == "percent" and label in ("QTY", "UNIT"):
            return "B_NAME_TOK" if self.label(i + 1) in NAME_LABELS else "COMMENT"
        if kind == "measure" and before == "QTY" and self.word(i + 1) != "-":
            return "UNIT"
        if self.words[i] == "each" and self.label(i - 1 - (self.word(i - 1) == ".")) in (
            "QTY",
            "UNIT",
        ):
            self.has_each = self.has_each or not set(self.labels[:i]) & set(NAME_LABELS)
            return "COMMENT"
        return label

    def pieces(self, positions: Sequence[int]) -> list[str]:
        """The text of these tokens. Those with only punctuation between them are one piece."""
        runs: list[list[int]] = []
        for i in positions:
            if runs and all(label == "PUNC" for label in self.labels[runs[-1][1] + 1 : i]):
                runs[-1][1] = i
            else:
                runs.append([i, i])
        return [self._piece(first, last) for first, last in runs]

    def _piece(self, first: int, last: int) -> str:
        start, end = self.spans[first][0], self.spans[last][1]
        text = " ".join(self.text[start:end].split())
        for opening, closing in _BRACKETS.items():  # a piece may begin or end inside brackets
            if 0 <= text.find(closing) < (text + opening).find(opening):
                text = opening + text
            if text.rfind(opening) > text.rfind(closing):
                text += closing
        return text
