"""A line's labelled tokens, corrected where their spelling leaves no doubt."""

from __future__ import annotations

from collections.abc import Sequence

from ..features.ingredients import LONGEST_WORD, spelling
from ..features.ingredients_2 import describe
from ..features.ingredients_2_words import UNITS

NAME_LABELS = ("B_NAME_TOK", "I_NAME_TOK", "NAME_VAR", "NAME_MOD")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "“": "”"}
_BLENDS = frozenset(f"{lean}/{100 - lean}" for lean in range(50, 100))  # as in "80/20 beef"


class Line:
    """For each token: its text as typed, its plain lower-case word, its kind and its label."""

    def __init__(self, text: str, spans: Sequence[tuple[int, int]], labels: Sequence[str]) -> None:
        self.text = text
        self.spans = spans
        self.typed = [text[start:end][:LONGEST_WORD] for start, end in spans]
        self.words = [spelling(token)[0] for token in self.typed]
        self.kinds = [describe(token)[1] for token in self.typed]
        self.labels = list(labels)
        self.has_each = False  # as in "1 tsp each salt and pepper"
        for i, kind in enumerate(self.kinds):
            if (
                kind in ("price", "times", "percent", ".")
                or self.words[i] == "each"
                or self.typed[i] in _BLENDS
            ):
                self.labels[i] = self._corrected(i)

    def word(self, i: int) -> str:
        return self.words[i] if 0 <= i < len(self.words) else ""

    def kind(self, i: int) -> str:
        return self.kinds[i] if 0 <= i < len(self.kinds) else ""

    def label(self, i: int) -> str:
        return self.labels[i] if 0 <= i < len(self.labels) else ""

    def _corrected(self, i: int) -> str:
        kind, label = self.kinds[i], self.labels[i]
        if kind == "price":
            return "COMMENT"
        if kind == "times":
            return "QTY"
        if (kind == "percent" or self.typed[i] in _BLENDS) and label in ("QTY", "UNIT"):
            return "B_NAME_TOK" if self.label(i + 1) in NAME_LABELS else "COMMENT"
        if self.words[i] == "." and self.word(i - 1) in UNITS:  # as in "tsp."
            return "PUNC"
        if self.words[i] == "each" and self.label(i - 1 - (self.word(i - 1) == ".")) in (
            "QTY",
            "UNIT",
        ):
            self.has_each = self.has_each or self.label(i + 1) in (*NAME_LABELS, "PREP")
            return "COMMENT"
        return label

    def pieces(self, positions: Sequence[int]) -> list[str]:
        """The text of these tokens. Those with only punctuation between them are one piece."""
        runs: list[list[int]] = []
        for i in positions:
            if runs and set(self.labels[runs[-1][1] + 1 : i]) <= {"PUNC"}:
                runs[-1][1] = i
            else:
                runs.append([i, i])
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
