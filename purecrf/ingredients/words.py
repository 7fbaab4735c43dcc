"""A line's labelled tokens, and the text and names that they spell."""

from __future__ import annotations

from collections.abc import Sequence

from .columns import LONGEST_WORD, describe
from .lexicon import NAME_LINKS
from .tokenizer import shown_of

NAME_LABELS = ("B_NAME_TOK", "I_NAME_TOK", "NAME_VAR", "NAME_MOD")
OwnUnits = dict[int, tuple[str, int]]  # first token's position -> unit, number of tokens
_BREAKS = (",", ";", "/", "&", "+")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "“": "”"}


class Line:
    """For each token: its text as typed, its plain lower-case word, its kind and its label."""

    def __init__(self, text: str, spans: Sequence[tuple[int, int]], labels: Sequence[str]) -> None:
        shown = shown_of(text)
        text, spans = shown.text, shown.from_source(spans)
        self.text = text
        self.spans = list(spans)
        self.own_units: OwnUnits = {}
        self.typed = [text[start:end][:LONGEST_WORD] for start, end in spans]
        described = list(map(describe, self.typed))
        self.words = [token.plain for token in described]
        self.kinds = [token.kind for token in described]
        self.is_heading = shown.is_heading
        self.labels = list(labels)
        if self.is_heading:  # whatever the model makes of its words; a last colon is no text
            self.labels = ["COMMENT"] * len(labels)
            if self.words[-1:] == [":"]:
                self.labels[-1] = "PUNC"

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
        if positions and positions[-1] - positions[0] == len(positions) - 1:  # most are one run
            return [self.piece(positions[0], positions[-1])]
        runs: list[list[int]] = []
        after = 0
        for i in positions:
            if runs and (i == after or set(self.labels[after:i]) <= {"PUNC"}):
                runs[-1][1] = i
            else:
                runs.append([i, i])
            after = i + 1
        return [self.piece(first, last) for first, last in runs]

    def piece(self, first: int, last: int) -> str:
        """The text from one token to another."""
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


def read_names(line: Line) -> list[str]:
    """Whole names: "fresh lime or lemon juice" is two.

    A NAME_MOD goes before every later name, and each NAME_VAR before the next one.
    """
    names: list[str] = []
    shared: list[str] = []
    variants: list[str] = []
    previous, end = "", 0
    for label, positions in _runs(line):
        text = " ".join(line.pieces(positions))
        if label == "NAME_MOD":
            shared = [text] if previous == "B_NAME_TOK" else [*shared, text]
        elif label == "NAME_VAR":
            variants.append(text)
        elif not (shared or variants):
            names.append(text)
        else:
            words = [text]
            if previous == "NAME_VAR" and "NAME_SEP" in line.labels[end : positions[0]]:
                # In "red or | green pepper", the last variant was labelled as part of the name.
                last, *words = text.split(" ", 1)
                variants.append(last)
            # In "dark chocolate or milk chocolate", the variant has its noun already.
            noun = " " + text.rpartition(" ")[2]
            whole = [v if v.endswith(noun) else " ".join([v, *words]) for v in variants]
            for name in whole or [text]:
                # "ground beef or ground turkey" has said the shared word again.
                names.append(" ".join([*(w for w in shared if not name.startswith(w + " ")), name]))
            variants = []
        previous, end = label, positions[-1]
    return list(dict.fromkeys(names))


def read_names_relation(line: Line) -> str | None:
    """The word that joins several names, if they all have the same one. "and/or" is "or"."""
    found = set()
    runs = _runs(line)
    for (_, before), (_, after) in zip(runs, runs[1:]):
        gap = range(before[-1] + 1, after[0])
        links = [i for i in gap if line.labels[i] == "NAME_SEP" and line.words[i] in NAME_LINKS]
        if not links:  # the model missed it, so take one that leads straight to the name's amount
            links = [i for i in gap if line.labels[i] not in ("QTY", "UNIT", "SIZE")][-1:]
        found |= {NAME_LINKS.get(line.words[i]) for i in links[-1:]}
    found.discard(None)
    return found.pop() if len(found) == 1 else None


def _runs(line: Line) -> list[tuple[str, list[int]]]:
    """The tokens of each name, variant and modifier. A name's label is B_NAME_TOK."""
    runs: list[tuple[str, list[int]]] = []
    is_list = "NAME_SEP" in line.labels
    is_parted = must_part = False  # from the last run: by anything, and by a word such as "or"
    for i, label in enumerate(line.labels):
        if label == "NAME_SEP":
            must_part = True
        elif label not in NAME_LABELS:
            is_parted = is_parted or label != "PUNC" or line.words[i] in _BREAKS
        else:
            own = "B_NAME_TOK" if label == "I_NAME_TOK" else label
            # With no "or" or "and", "boneless, skinless" is a description and not a list.
            may_part = label == "B_NAME_TOK" or (label == "NAME_VAR" and is_list)
            if not runs or runs[-1][0] != own or must_part or (is_parted and may_part):
                runs.append((own, []))
            runs[-1][1].append(i)
            is_parted = must_part = False
    return runs
