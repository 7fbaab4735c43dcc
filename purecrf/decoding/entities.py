"""Reading labels as chunks: B-PER I-PER is one PER. Entities, `eval` and presets read them here.

The model's whole label set decides the reading, so S among parts of speech is an ordinary label.

B-LOC E-LOC S-LOC           two entities; L also means E, U means S, and M means I
S-PER S-PER                 two, even if the model has no B or I
B I B                       two, with an empty label, as in word segmenters
I-<date> <date> I-<date>    two, because in GROBID's labels I- begins an entity
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .lattice import Posterior

# A label begins a chunk (B), is inside one (I), ends one (E) or is one by itself (S).
# BILOU and BMES are other spellings of BIOES. Segmenters may number the letters after the first.
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_ROLE = "(?P<role>[BIM][1-9]|[BIMELSU])"
_USUAL = f"(?s){_ROLE}(?:[-_](?P<kind>.*))?"
_OTHER_SPELLINGS = (  # b-per, PER-B and per-b
    "(?s)(?P<role>[bim][1-9]|[bimelsu])(?:[-_](?P<kind>.+))?",
    f"(?s)(?P<kind>.+)[-_]{_ROLE}",
    "(?s)(?P<kind>.+)[-_](?P<role>[bim][1-9]|[bimelsu])",
)
# What neural taggers put on padding and at the ends of a sequence: [CLS], <pad>, @@UNKNOWN@@.
# They are read so only beside chunk labels: elsewhere PAD may be a disease, and <s> a sentence.
_BOOKKEEPING = (
    r"(?i)pad|start|stop|(?:[\[<]|_+|@@)"
    r"(?:pad|padding|cls|sep|unk|unknown|mask|start|stop|end|bos|eos|sos|/?s)(?:[\]>]|_*|@@)"
)

ReadAs = tuple[tuple[str, str], ...]  # (label, its reading in the usual spelling)


class Part(NamedTuple):
    """The part that a label plays in an entity."""

    role: str  # B, I, E or S; O for no entity
    kind: str  # the entity's label
    is_chunk: bool  # False for an ordinary label, whose runs are its entities

    def spelt(self) -> str:
        """The usual spelling, as `read_as` takes it."""
        if not self.is_chunk:
            return self.kind if self.role == "I" else "O"
        return f"{self.role}-{self.kind}" if self.kind else self.role

    def is_continued_by(self, after: Part) -> bool:
        """As in conlleval, an I or E that does not continue an entity begins one."""
        return self.role in "BI" and after.role in "IE" and self[1:] == after[1:]


OUTSIDE = Part("O", "", False)


class Scheme:
    """How one model's labels are read. Spelling is not enough: `S` may be a part of speech."""

    def __init__(self, labels: Collection[str], read_as: ReadAs = ()) -> None:
        self._read_as = dict(read_as)
        names = [self._read_as.get(label, label) for label in labels]
        # In GROBID's models, I-<date> begins an entity and <date> continues it.
        starts = {name[:3] for name in names}
        self.is_grobid = "I-<" in starts and "B-<" not in starts
        self._spelling = _spelling_of([y for y in labels if y not in self._read_as])

        tags = [y for y in labels if not (self._is_o(y) or self._looks_like_bookkeeping(y))]
        split = list(map(self._split, tags))
        typed = {role for role, kind in split if kind}
        bare = {role for role, kind in split if role and not kind}
        self._opens_with_b1 = "B" not in typed | bare and {"B1", "E"} <= typed | bare
        self._has_typed_chunks = (
            bool(typed & {"B", "I"}) or self._opens_with_b1 or _are_one_item_chunks(split)
        )
        # Bare letters are chunk labels only if the model has no other kind, and can open a chunk.
        is_io = bare == {"I"} and len(tags) < len(labels)
        can_open = "B" in bare or bare >= {"I", "E"} or is_io or self._opens_with_b1
        self._has_bare_chunks = can_open and all(role for role, _ in split)

        self._has_chunks = any(self._part_of_tag(tag).is_chunk for tag in tags)
        self.parts = list(map(self.part, labels))  # by label id

    def _split(self, label: str) -> tuple[str, str]:
        """(the role as it is spelt, the chunk's type) of what looks like a chunk label."""
        if label in self._read_as:
            return _split(_USUAL, self._read_as[label])
        # A reference may be spelt B-X where the model, which lacks the type X, has X-B.
        return _split(_USUAL if label[:2] in ("B-", "I-") else self._spelling, label)

    def _is_o(self, label: str) -> bool:
        name = self._read_as.get(label, label)
        return name == "O" or (name == "o" and self._spelling != _USUAL)

    def _looks_like_bookkeeping(self, label: str) -> bool:
        if self.is_grobid or label in self._read_as:
            return False
        return bool(re.fullmatch(_BOOKKEEPING, label))

    def part(self, label: str) -> Part:
        if self._is_o(label) or (self._has_chunks and self._looks_like_bookkeeping(label)):
            return OUTSIDE
        return self._part_of_tag(label)

    def _part_of_tag(self, label: str) -> Part:
        """The part of a label that is in some entity."""
        name = self._read_as.get(label, label)
        if self.is_grobid and name.removeprefix("I-").startswith("<"):
            return Part("B" if name[0] == "I" else "I", name.removeprefix("I-"), True)
        role, kind = self._split(label)
        is_believed = self._has_typed_chunks if kind else self._has_bare_chunks
        if not role or not (is_believed or label in self._read_as):
            return Part("I", name, False)
        if role == "B1" and self._opens_with_b1:
            role = "B"
        return Part(_ROLES.get(role, "I"), kind, True)

    def kinds(self) -> list[str]:
        """The labels that entities can have."""
        return list(dict.fromkeys(part.kind for part in self.parts if part is not OUTSIDE))


def _split(spelling: str, label: str) -> tuple[str, str]:
    found = re.fullmatch(spelling, label)
    return (found["role"].upper(), found["kind"] or "") if found else ("", "")


def _are_one_item_chunks(split: Collection[tuple[str, str]]) -> bool:
    """S-PER and S-LOC are all that a model learns if every entity was one item long."""
    roles = {role if kind else "" for role, kind in split}
    return roles in ({"S"}, {"U"}) or (roles == {"E"} and len(split) > 1)  # not E-MAIL alone


def _spelling_of(labels: list[str]) -> str:
    """The usual one, unless the labels show another: e-mail and N-S alone do not."""
    if any(label[:2] in ("B-", "B_", "I-", "I_") for label in labels):
        return _USUAL
    tags = [y for y in labels if y not in ("O", "o") and not re.fullmatch(_BOOKKEEPING, y)]
    for spelling in _OTHER_SPELLINGS:
        split = {_split(spelling, label) for label in tags}
        begun = {kind for role, kind in split if role == "B" and kind}
        has_pair = any(role in ("I", "M", "E") and kind in begun for role, kind in split)
        roles = {role for role, _ in split}
        is_whole = "" not in roles and ("U" in roles) == ("L" in roles)  # b, i and u may be styles
        if has_pair or (is_whole and roles & {"B", "I", "B1"}):
            return spelling
        if len(split) > 1 and _are_one_item_chunks(split):
            return spelling
    return _USUAL


@lru_cache(maxsize=16)
def scheme_of(labels: tuple[str, ...], read_as: ReadAs = ()) -> Scheme:
    return Scheme(labels, read_as)


def spans(parts: Sequence[Part]) -> Iterator[tuple[int, int]]:
    """The start and end of each entity, the end excluded."""
    start = 0
    for end, (part, after) in enumerate(zip(parts, [*parts[1:], OUTSIDE]), 1):
        if not part.is_continued_by(after):
            if part is not OUTSIDE:
                yield start, end
            start = end


# ---- The exact probability of an entity: that of all the labellings which contain it.
#
# Multiplying marginals would be wrong. Neighbouring labels depend on each other, the entity must
# also stop where it does, and there may be several ways to spell it (B I, or a stray I and I).


def entity_probability(
    posterior: Posterior, parts: Sequence[Part], kind: str, start: int, end: int, length: int
) -> float:
    """`parts` is what each label id means, and `length` is that of the whole sequence."""
    members = [y for y, part in enumerate(parts) if part.kind == kind and part is not OUTSIDE]
    followers = {p: [y for y in members if parts[p].is_continued_by(parts[y])] for p in members}

    # shares[t][y] = P(label y at t, in an entity of this kind that began at `start`):
    #   shares[start][y] = P(y at start) - P(y at start, continuing an entity from before)
    #   shares[t + 1][y] = sum over the p that y continues of shares[t][p] * P(y at t + 1 | p at t)
    shares = posterior.shares(start, members)
    if start > 0:
        earlier = posterior.shares(start - 1, members)
        for y, share in posterior.continued(start - 1, earlier, followers).items():
            shares[y] -= share
    for t in range(start, end - 1):
        shares = posterior.continued(t, shares, followers)
    total = sum(shares.values())
    if end < length:  # less the entities that run on past the end
        total -= sum(posterior.continued(end - 1, shares, followers).values())
    return min(max(total, 0.0), 1.0)
