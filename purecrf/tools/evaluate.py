"""Accuracy against reference labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Optional

from ..decoding.entities import OUTSIDE, Part, Scheme, spans
from ..decoding.recognition import screened
from ..errors import InputError, brief
from ..tagger import Tagger, check_is_tagger

References = Sequence[Optional[str]]  # None: this item has no reference, and is not scored
Labelled = tuple[Iterable[object], References]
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


Chunk = tuple[str, int, int]  # type, start and end
_Counts = Counter[tuple[str, str]]  # (field of Tally, type) -> chunks


class _Marking(NamedTuple):
    """When a chunk opens with B and closes with E. S does both."""

    name: str
    opens: str = "freely"  # or "always", or "between": only to part two chunks of one type
    closes: str = "freely"

    def allows(self, parts: Sequence[Part], chunk: Chunk) -> bool:
        kind, start, end = chunk
        before = parts[start - 1] if start else OUTSIDE
        after = parts[end] if end < len(parts) else OUTSIDE
        edges = (
            (self.opens, parts[start].role in "BS", before),
            (self.closes, parts[end - 1].role in "ES", after),
        )
        return all(
            when == "freely" or is_marked == (when == "always" or beside[1:] == (kind, True))
            for when, is_marked, beside in edges
        )


_LENIENT = _Marking("any scheme")


def _markings(roles: Collection[str]) -> list[_Marking]:
    """The schemes that labels with these roles may follow, the usual one first."""
    if "B" in roles and "E" in roles:
        return [_Marking("BIOES", "always", "always")]
    if "B" in roles:
        return [_Marking("IOB2", opens="always"), _Marking("IOB1", opens="between")]
    if "E" in roles:
        return [_Marking("IOE2", closes="always"), _Marking("IOE1", closes="between")]
    return [_LENIENT]


def _chunks_in(parts: Sequence[Part], marking: _Marking = _LENIENT) -> set[Chunk]:
    chunks = ((parts[a].kind, a, b) for a, b in spans(parts) if parts[a].is_chunk)
    return {chunk for chunk in chunks if marking.allows(parts, chunk)}


class Evaluation:
    """Running counts of predictions against references.

    `labels` are the model's, which decide whether a label such as `S` marks a chunk, and `read_as`
    is the tagger's. With `strict`, a predicted chunk counts only if it is well formed in the
    references' scheme: IOB1, IOB2, IOE1, IOE2 or BIOES. An ill-formed reference is an error.

    That is seqeval's strict mode, but for its slips. In IOE1 it drops the valid E of O E I. In
    IOB1 it makes a chunk of the I in O B I, and drops the valid B-x of I-x B-x B-y.
    """

    _marking = _LENIENT
    # Labels cannot tell IOB2 from IOB1, or IOE2 from IOE1. Until a reference has a chunk, which
    # does tell, predictions are counted both ways.
    _alternative: Optional[tuple[_Marking, _Counts]] = None

    def __init__(
        self,
        labels: Collection[str] = _EVERY_SCHEME,
        *,
        read_as: Optional[Mapping[str, str]] = None,
        strict: bool = False,
    ) -> None:
        self._scheme = Scheme(labels, tuple((read_as or {}).items()))
        if strict:
            self._marking, *others = _markings({part.role for part in self._scheme.parts})
            self._alternative = (others[0], Counter()) if others else None
        self.sentences = 0
        self.correct_sentences = 0
        self.unscored_tokens = 0  # those with no reference
        self.pairs: Counter[tuple[str, str]] = Counter()  # (reference, predicted) -> tokens
        self._chunks: _Counts = Counter()

    def add(self, references: References, predicted: Sequence[str]) -> None:
        if len(references) != len(predicted):
            raise InputError(f"{len(references)} labels were given for {len(predicted)} items")
        if not all(ref is None or isinstance(ref, str) for ref in references):
            raise InputError(f"reference labels must be strings, not {brief(references)}")
        pairs = [(ref, label) for ref, label in zip(references, predicted) if ref is not None]
        self._add_chunks([ref for ref, _ in pairs], [label for _, label in pairs])
        self.unscored_tokens += len(predicted) - len(pairs)
        if pairs:
            self.sentences += 1
            self.correct_sentences += all(ref == label for ref, label in pairs)
            self.pairs.update(pairs)

    def _add_chunks(self, references: Sequence[str], predicted: Sequence[str]) -> None:
        truth, guess = (list(map(self._scheme.part, labels)) for labels in (references, predicted))
        expected = _chunks_in(truth)
        ways = [(self._marking, self._chunks), *filter(None, [self._alternative])]
        fitting = [way for way in ways if all(way[0].allows(truth, chunk) for chunk in expected)]
        if not fitting:
            start, end = min(chunk[1:] for chunk in expected - _chunks_in(truth, self._marking))
            if self._alternative:
                cause = f"and the sequence is not {self._alternative[0].name} either"
            else:
                cause = "the scheme of the model's labels and of any earlier references"
            raise InputError(
                f"the reference chunk {brief(' '.join(references[start:end]))} is ill formed in "
                f"{self._marking.name}, {cause}; correct it, or score without --strict"
            )
        self._marking, self._chunks = fitting[0]
        self._alternative = fitting[1] if fitting[1:] else None
        for marking, counts in fitting:
            found = _chunks_in(guess, marking)
            for field, chunks in zip(Tally._fields, (expected & found, found, expected)):
                counts.update((field, kind) for kind, _, _ in chunks)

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
    """Tag each (items, reference labels) pair, and count what was right.

    Items whose keys the model has never seen raise InputError.
    """
    check_is_tagger(tagger, "evaluate")
    if isinstance(tagger, Tagger):  # a vendored decoder will do too, but has no Model
        data = screened(tagger.model, data)
    return evaluate_unscreened(tagger, data, strict=strict)


def evaluate_unscreened(
    tagger: Tagger, data: Iterable[Labelled], *, strict: bool = False
) -> Evaluation:
    evaluation = Evaluation(tagger.labels, read_as=getattr(tagger, "read_as", None), strict=strict)
    for number, (items, references) in enumerate(data, 1):
        predicted = tagger.tag(items)
        try:
            evaluation.add(references, predicted)
        except InputError as error:
            raise InputError(f"sequence {number}: {error}") from None
    return evaluation


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
