"""Reading labels as chunks: B-PER I-PER is one PER. Entities and `eval` both read them here."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

# A label begins a chunk (B), is inside one (I), ends one (E) or is one by itself (S).
# BILOU and BMES are other spellings of BIOES.
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_LATER_LETTERS = ("B2", "B3")  # some word segmenters have labels for a second and third character


def chunk_role(label: str) -> tuple[str, str]:
    """(B, I, E or S, the chunk's type) if the label is spelt like a chunk label, or ("O", "")."""
    if label[:1] in _ROLES and label[1:2] in ("", "-", "_"):
        return _ROLES[label[0]], label[2:]
    return "O", ""


class Part(NamedTuple):
    """The part that a label plays in an entity."""

    role: str  # B, I, E or S; O for no entity
    kind: str  # the entity's label
    is_chunk: bool  # False for an ordinary label, whose runs are its entities

    def is_continued_by(self, after: Part) -> bool:
        """As in conlleval, an I or E that does not continue an entity begins one."""
        return self.role in "BI" and after.role in "IE" and self[1:] == after[1:]


OUTSIDE = Part("O", "", False)


class Scheme:
    """How one model's labels are read. Spelling is not enough: `S` may be a part of speech."""

    def __init__(self, labels: Collection[str]) -> None:
        self._has_typed_chunks = any(label[:2] in ("B-", "B_", "I-", "I_") for label in labels)
        # In GROBID's models, I-<date> begins an entity and <date> continues it.
        starts = {label[:3] for label in labels}
        self.is_grobid = "I-<" in starts and "B-<" not in starts
        # Bare letters are chunk labels only if the model has no other kind, and can open a chunk.
        others = [y for y in labels if chunk_role(y)[0] == "O" and y not in ("O", *_LATER_LETTERS)]
        letters = {label for label in labels if len(label) == 1}
        can_open = "B" in letters or letters >= {"I", "E"} or letters == {"I", "O"}
        self._has_bare_chunks = can_open and not others
        self.parts = list(map(self.part, labels))  # by label id

    def part(self, label: str) -> Part:
        if label == "O":
            return OUTSIDE
        if self.is_grobid and label.removeprefix("I-").startswith("<"):
            return Part("B" if label[0] == "I" else "I", label.removeprefix("I-"), True)
        role, kind = ("I", "") if label in _LATER_LETTERS else chunk_role(label)
        if role != "O" and (self._has_typed_chunks if kind else self._has_bare_chunks):
            return Part(role, kind, True)
        return Part("I", label, False)

    def kinds(self) -> list[str]:
        """The labels that entities can have."""
        return list(dict.fromkeys(part.kind for part in self.parts if part is not OUTSIDE))


@lru_cache(maxsize=16)
def scheme_of(labels: tuple[str, ...]) -> Scheme:
    return Scheme(labels)


def spans(parts: Sequence[Part]) -> Iterator[tuple[int, int]]:
    """The start and end of each entity, the end excluded."""
    start = 0
    for end, (part, after) in enumerate(zip(parts, [*parts[1:], OUTSIDE]), 1):
        if not part.is_continued_by(after):
            if part is not OUTSIDE:
                yield start, end
            start = end
