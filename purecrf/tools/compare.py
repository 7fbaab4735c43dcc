"""Parity: whether two taggers give the same labels and confidences."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from math import inf, isfinite
from numbers import Real
from typing import Any, NamedTuple, Optional, Union

from ..decoding.recognition import screened
from ..errors import Error, InputError, brief
from ..features.items import as_sequence, item_name
from ..result import Result
from ..tagger import Tagger, check_is_tagger

Other = Union[Tagger, Callable[[Any], Iterable[object]]]
MAX_GAP = 1e-5


class Answer(NamedTuple):
    """One side's labels for a sequence, and its confidence in each if it gave any."""

    labels: Sequence[str]
    confidences: Optional[Sequence[float]] = None


class Difference(NamedTuple):
    """A sequence on which the two sides disagree, and where: labels first, then confidences."""

    where: str
    positions: list[int]
    ours: Answer
    theirs: Answer
    tokens: Sequence[str] = ()


class Figure(NamedTuple):
    """Any other number that both sides give, such as a marginal."""

    name: str
    ours: float
    theirs: float
    position: Optional[int] = None
    is_score: bool = False

    @property
    def gap(self) -> float:
        """Scores have no bound, so their gap is relative, and at most 1 like any other."""
        gap = abs(self.ours - self.theirs)
        if not isfinite(gap):
            return inf  # NaN never passes
        return min(gap / max(abs(self.ours), 1), 1) if self.is_score else gap


class Comparison:
    """Running counts of how two sides differ. `compare` describes the arguments.

    `names` is what the report calls the two sides.
    """

    names = "ours", "theirs"

    def __init__(self, max_differing: int = 0, max_gap: float = MAX_GAP, show: int = 5) -> None:
        for name, value in ("max_differing", max_differing), ("max_gap", max_gap), ("show", show):
            if not isinstance(value, Real) or not value >= 0:
                raise InputError(f"{name} must be a number, 0 or more, not {brief(value)}")
        self.max_differing, self.max_gap, self._show = max_differing, max_gap, show
        self.sequences = self.differing = 0
        self.tokens = self.differing_tokens = 0
        self.uneven = 0  # sequences for which the two sides gave different numbers of labels
        self.has_confidences = False
        self.largest_gap = 0.0
        self.differences: list[Difference] = []
        # Where, and the figure furthest apart, for sequences that differ in nothing else.
        self._figures: tuple[tuple[str, Figure], ...] = ()
        self.report_lines = 0  # that were checked, of `crfsuite tag -t` reports
        self._wrong_lines: tuple[tuple[str, str, str], ...] = ()  # where, ours and theirs

    def add(
        self,
        ours: Answer,
        theirs: Answer,
        where: str,
        tokens: Sequence[str] = (),
        figures: Iterable[Figure] = (),
    ) -> None:
        pairs = list(zip_longest(ours.labels, theirs.labels))
        positions = [t for t, (own, other) in enumerate(pairs) if own != other]
        self.sequences += 1
        self.tokens += len(pairs)
        has_other_labels = bool(positions)
        self.differing += has_other_labels
        self.differing_tokens += len(positions)
        self.uneven += len(ours.labels) != len(theirs.labels)
        if ours.confidences and theirs.confidences:
            self.has_confidences = True
            both = zip(ours.confidences, theirs.confidences)
            gaps = [abs(a - b) if isfinite(a - b) else inf for a, b in both]  # NaN never passes
            self.largest_gap = max(self.largest_gap, *gaps)
            wide = (t for t, gap in enumerate(gaps) if gap > self.max_gap)
            positions = list(dict.fromkeys([*positions, *wide]))
        worst = max(figures, key=lambda figure: figure.gap, default=None)
        if worst:
            self.has_confidences = True
            self.largest_gap = max(self.largest_gap, worst.gap)
        if positions:  # differences in labels go before those in confidence alone
            rank = self.differing - 1 if has_other_labels else len(self.differences)
            self.differences.insert(rank, Difference(where, positions, ours, theirs, tokens))
        elif worst and worst.gap > self.max_gap:
            if worst.position is not None:
                worst = worst._replace(name=f"{_position(worst.position, tokens)}, {worst.name}")
            self._figures += ((where, worst),)
        if len(self.differences) + len(self._figures) > self._show:
            if self._figures:
                self._figures = self._figures[:-1]
            else:
                self.differences.pop()

    def add_report(self, lines: Sequence[tuple[str, str, str]]) -> None:
        """Each line of an accuracy report: where it is, what it should say, and what it says."""
        self.report_lines += len(lines)
        self._wrong_lines += tuple(line for line in lines if line[1] != line[2])

    def _wrong_lines_shown(self) -> list[tuple[str, str, str]]:
        return [line for i, line in enumerate(self._wrong_lines) if i < self._show]

    @property
    def failures(self) -> list[str]:
        """Why the comparison fails. Empty if it passes."""
        failures = []
        if not (self.tokens or self.report_lines):
            failures.append("nothing was compared")
        if self.uneven:
            failures.append(f"the number of labels differs in {self.uneven:,} sequences")
        if self.differing > self.max_differing:
            failures.append(f"labels differ in more than {self.max_differing:,} sequences")
        if self._wrong_lines:
            failures.append("the accuracy report's figures differ")
        if self.largest_gap > self.max_gap:
            failures.append(f"confidences differ by more than {self.max_gap:g}")
        return failures

    def check(self) -> None:
        """Raise AssertionError, with the whole report, if the comparison fails."""
        if self.failures:
            raise AssertionError(str(self))

    def as_dict(self) -> dict[str, Any]:
        """For JSON, which has no NaN or infinity: they become None."""

        def finite(number: float) -> float | None:
            return number if isfinite(number) else None

        def side(answer: Answer) -> dict[str, object]:
            confidences = list(map(finite, answer.confidences)) if answer.confidences else None
            return {"labels": answer.labels, "confidences": confidences}

        figures = [
            {"where": where, "name": name, "ours": finite(ours), "theirs": finite(theirs)}
            for where, (name, ours, theirs, _, _) in self._figures
        ]
        report = {
            "lines": self.report_lines,
            "differing": len(self._wrong_lines),
            "differences": [
                {"where": where, "ours": ours, "theirs": theirs}
                for where, ours, theirs in self._wrong_lines_shown()
            ],
        }
        counts = "sequences", "differing", "tokens", "differing_tokens"
        return {
            "passed": not self.failures,
            "failures": self.failures,
            **{key: getattr(self, key) for key in counts},
            "largest_gap": finite(self.largest_gap) if self.has_confidences else None,
            "differences": [
                {**found._asdict(), "ours": side(found.ours), "theirs": side(found.theirs)}
                for found in self.differences
            ],
            **({"figures": figures} if figures else {}),
            **({"report": report} if self.report_lines else {}),
        }

    def __str__(self) -> str:
        gap = f"{self.largest_gap:.2g}" if self.has_confidences else "not compared"
        lines = [
            f"Sequences that differ: {self.differing:,} of {self.sequences:,}",
            f"Tokens that differ: {self.differing_tokens:,} of {self.tokens:,}",
            f"Largest gap in confidence: {gap}",
        ]
        if self.report_lines:
            if not self.sequences:
                lines = ["Labels and confidences: not compared, since the output has none"]
            wrong = f"{len(self._wrong_lines):,} of {self.report_lines:,}"
            lines.append(f"Lines of the accuracy report that differ: {wrong}")
        for difference in self.differences:
            lines += ["", *_described(difference, self.names)]
        for where, (name, ours, theirs, _, _) in self._figures:
            lines += [
                "",
                where,
                f"  {name}: {self.names[0]} {ours:.6f}, {self.names[1]} {theirs:.6f}",
            ]
        for where, expected, printed in self._wrong_lines_shown():
            lines += ["", where, f"  ours   {expected}", f"  theirs {printed}"]
        verdict = f"FAILED: {'; '.join(self.failures)}" if self.failures else "Passed"
        return "\n".join([*lines, "", verdict])


def compare(
    tagger: Tagger,
    other: Other,
    sequences: Iterable[Iterable[object]],
    *,
    max_differing: int = 0,
    max_gap: float = MAX_GAP,
    show: int = 5,
) -> Comparison:
    """Tag each sequence, a list of items or a line of text, with both sides.

    other          a Tagger, or a function of the items that returns labels or (label, confidence)
    max_differing  how many sequences may have a different label, and the comparison still pass
    max_gap        how far apart the two confidences for a token may be
    show           how many differences to keep; those in labels come first

    Each side's confidence is in its own label. A function must give confidences for every
    sequence or for none. Comparing no sequences is a failure.

    For text, the other Tagger uses its own tokenizer and features. If it has only features, they
    get the first tagger's tokens; if it has neither, it gets the first tagger's items.
    """
    check_is_tagger(tagger, "compare")
    if not (isinstance(other, Tagger) or callable(other)):
        raise InputError(f"the other side must be a Tagger or a function, not {brief(other)}")
    if isinstance(sequences, str):
        raise InputError("sequences must be a list of sequences or of lines, not one string")
    comparison = Comparison(max_differing, max_gap, show)
    has_confidences = set()
    for items, (where, text) in screened(tagger.model, _read(tagger, sequences)):
        with _placed(where):
            ours = answer_of(tagger.decode(items))
            tokens = text.tokens if text else _names(tagger, items)
            theirs = _their_answer(other, items, text)
            if theirs.labels:
                has_confidences.add(theirs.confidences is not None)
            if len(has_confidences) > 1:  # the labels alone would pass for a full comparison
                raise InputError("the function must return confidences for all sequences or none")
        comparison.add(ours, theirs, where, tokens)
    return comparison


class _Text(NamedTuple):
    line: str
    tokens: list[str]


def _read(
    tagger: Tagger, sequences: Iterable[Iterable[object]]
) -> Iterator[tuple[list[Any], tuple[str, _Text | None]]]:
    """Each sequence's items, with its place, and its text if it was given as text."""
    for number, given in enumerate(sequences, 1):
        where, text = f"sequence {number}", None
        with _placed(where):
            if isinstance(given, str):
                spans, items = tagger.tokenize(given)
                text = _Text(given, [given[start:end] for start, end in spans])
            else:
                items = as_sequence(given)
        yield items, (where, text)


def _names(tagger: Tagger, items: list[Any]) -> list[str]:
    """Something to call each item by."""
    has_rows = bool(tagger.model.templates)
    return [str(next(iter(item), "?")) if has_rows else item_name(item) for item in items]


def _their_answer(other: Other, items: list[Any], text: _Text | None) -> Answer:
    if not isinstance(other, Tagger):
        return _returned(other(items)) if items else Answer([])
    if text and other.tokenizer:
        items = other.tokenize(text.line)[1]
    elif text and other.features:
        items = other.items(text.tokens)
    return answer_of(other.decode(items))


@contextmanager
def _placed(where: str) -> Iterator[None]:
    """Make an error say where it arose. It stays the same object, which callers may catch."""
    try:
        yield
    except Error as error:
        error.args = (f"{where}: {error}",)
        raise
    except Exception as error:
        if hasattr(error, "add_note"):  # from Python 3.11
            error.add_note(f"while comparing {where}")
        raise


def answer_of(result: Result) -> Answer:
    return Answer(result.labels, result.confidences)


def _returned(value: object) -> Answer:
    if isinstance(value, Iterable) and not isinstance(value, str):
        entries = list(value)
        if all(isinstance(entry, str) for entry in entries):
            return Answer(entries)
        if all(map(_is_label_and_confidence, entries)):
            return Answer([label for label, _ in entries], [float(p) for _, p in entries])
    raise InputError(
        f"the function must return labels or (label, confidence) pairs, not {brief(value)}"
    )


def _is_label_and_confidence(entry: Any) -> bool:
    is_pair = isinstance(entry, (tuple, list)) and len(entry) == 2
    return is_pair and isinstance(entry[0], str) and isinstance(entry[1], Real)


def _position(t: int, tokens: Sequence[str]) -> str:
    return f"position {t} {brief(tokens[t])}" if t < len(tokens) else f"position {t}"


def _described(difference: Difference, names: tuple[str, str]) -> Iterator[str]:
    def at(answer: Answer, t: int) -> str:
        if t >= len(answer.labels):
            return "nothing"
        return answer.labels[t] + (f" ({answer.confidences[t]:.6f})" if answer.confidences else "")

    where, positions, ours, theirs, tokens = difference
    yield where
    for t in positions[:5]:
        yield f"  {_position(t, tokens)}: {names[0]} {at(ours, t)}, {names[1]} {at(theirs, t)}"
    if positions[5:]:
        yield f"  and {len(positions) - 5:,} more"
