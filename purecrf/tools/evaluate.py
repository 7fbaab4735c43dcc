"""Accuracy against reference labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Optional

from ..decoding.entities import Scheme, spans
from ..errors import InputError, brief
from ..tagger import Tagger, check_is_tagger

References = Sequence[Optional[str]]  # None: this item has no reference, and is not scored
Labelled = tuple[Iterable[Any], References]
_EVERY_SCHEME = ("B", "B-X")  # labels under which all that is spelt like a chunk label is one


class Tally(NamedTuple):
    """Counts for one label or chunk type."""

    correct: int
    predicted: int
    expected: int

    @property
    def precision(self) -> float:
        return _share(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return _share(self.correct, self.expected)

    @property
    def f1(self) -> float:
        return _share(2 * self.correct, self.predicted + self.expected)

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **self._asdict()}


class Evaluation:
    """Running counts of predictions against references.

    `labels` are the model's, which decide whether a label such as `S` marks a chunk, and `read_as`
    is the tagger's. With `strict`, a chunk counts only if it opens with B, where the labels have
    a B, and closes with E, where they have an E. S does both.
    """

    _may_open = _may_close = "BIES"  # the roles of a chunk's first and last label

    def __init__(
        self,
        labels: Collection[str] = _EVERY_SCHEME,
        *,
        read_as: Optional[Mapping[str, str]] = None,
        strict: bool = False,
    ) -> None:
        self._scheme = Scheme(labels, tuple((read_as or {}).items()))
        roles = {part.role for part in self._scheme.parts if strict}
        if "B" in roles:
            self._may_open = "BS"
        if "E" in roles:
            self._may_close = "ES"
        self.sentences = 0
        self.correct_sentences = 0
        self.unscored_tokens = 0  # those with no reference
        self.pairs: Counter[tuple[str, str]] = Counter()  # (reference, predicted) -> tokens
        self._chunks: Counter[tuple[str, str]] = Counter()  # (field of Tally, type) -> chunks

    def add(self, references: References, predicted: Sequence[str]) -> None:
        if len(references) != len(predicted):
            raise InputError(f"{len(references)} labels were given for {len(predicted)} items")
        if not all(ref is None or isinstance(ref, str) for ref in references):
            raise InputError(f"reference labels must be strings, not {brief(references)}")
        pairs = [(ref, label) for ref, label in zip(references, predicted) if ref is not None]
        self.unscored_tokens += len(predicted) - len(pairs)
        if not pairs:
            return
        self.sentences += 1
        self.correct_sentences += all(ref == label for ref, label in pairs)
        self.pairs.update(pairs)
        expected, found = (self._chunks_in(labels) for labels in zip(*pairs))
        for field, chunks in zip(Tally._fields, (expected & found, found, expected)):
            self._chunks.update((field, kind) for kind, _, _ in chunks)

    def _chunks_in(self, labels: Sequence[str]) -> set[tuple[str, int, int]]:
        parts = list(map(self._scheme.part, labels))
        return {
            (parts[a].kind, a, b)
            for a, b in spans(parts)
            if parts[a].is_chunk
            and parts[a].role in self._may_open
            and parts[b - 1].role in self._may_close
        }

    @property
    def tokens(self) -> int:
        return sum(self.pairs.values())

    @property
    def correct_tokens(self) -> int:
        return sum(count for (ref, label), count in self.pairs.items() if ref == label)

    @property
    def token_accuracy(self) -> float:
        return _share(self.correct_tokens, self.tokens)

    @property
    def sentence_accuracy(self) -> float:
        return _share(self.correct_sentences, self.sentences)

    @property
    def labels(self) -> dict[str, Tally]:
        expected: Counter[str] = Counter()
        predicted: Counter[str] = Counter()
        for (reference, label), count in self.pairs.items():
            expected[reference] += count
            predicted[label] += count
        return {
            label: Tally(self.pairs[label, label], predicted[label], expected[label])
            for label in sorted(expected | predicted)
        }

    @property
    def confusions(self) -> list[tuple[str, str, int]]:
        """(reference, predicted, tokens) for each kind of mistake, commonest first."""
        wrong = [(ref, label, count) for (ref, label), count in self.pairs.items() if ref != label]
        return sorted(wrong, key=lambda row: (-row[2], row))

    @property
    def chunk_types(self) -> dict[str, Tally]:
        """Empty unless the labels mark chunks."""
        return {
            kind: Tally(*(self._chunks[field, kind] for field in Tally._fields))
            for kind in sorted({kind for _, kind in self._chunks})
        }

    @property
    def chunks(self) -> Optional[Tally]:
        """Chunks of all types together, as conlleval counts them."""
        tallies = self.chunk_types.values()
        return Tally(*map(sum, zip(*tallies))) if tallies else None

    @property
    def chunk_f1(self) -> Optional[float]:
        return self.chunks.f1 if self.chunks else None

    def as_dict(self) -> dict[str, Any]:
        total = self.chunks
        by_type = {kind: tally.as_dict() for kind, tally in self.chunk_types.items()}
        return {
            "tokens": self.tokens,
            "unscored_tokens": self.unscored_tokens,
            "token_accuracy": self.token_accuracy,
            "sentences": self.sentences,
            "sentence_accuracy": self.sentence_accuracy,
            "labels": {label: tally.as_dict() for label, tally in self.labels.items()},
            "confusions": [
                {"reference": reference, "predicted": label, "count": count}
                for reference, label, count in self.confusions
            ],
            "chunks": total and {**total.as_dict(), "types": by_type},
        }


def evaluate(tagger: Tagger, data: Iterable[Labelled], *, strict: bool = False) -> Evaluation:
    """Tag each (items, reference labels) pair, and count what was right."""
    check_is_tagger(tagger, "evaluate")
    evaluation = Evaluation(tagger.labels, read_as=getattr(tagger, "read_as", None), strict=strict)
    for items, references in data:
        evaluation.add(references, tagger.tag(items))
    return evaluation


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
