"""What decoding a sequence gives."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple, Optional, Union

from . import limits
from .decoding import Path
from .decoding.entities import entity_probability, scheme_of, spans
from .decoding.lattice import Lattice, Posterior
from .errors import InputError, brief
from .rules import Choices, RuleSet


class Token(NamedTuple):
    """A labelled piece of text: `text == source[start:end]`."""

    text: str
    start: int
    end: int
    label: str


class Entity(NamedTuple):
    """A run of items that form one thing, such as a name. `end` is excluded.

    From `Tagger.extract`, `start` and `end` count characters, and `text` is what lies between.
    From `Result.entities`, they count items, and `text` is None.
    `probability` is that of all the labellings with this same label, start and end.
    """

    label: str
    start: int
    end: int
    probability: float
    text: Union[str, Any] = None  # not Optional, or users of `extract` would have to test for None


class Labelling:
    """One label for each item. Probabilities ignore rules, except after `Result.given_rules`.

    labels     the labels' names
    label_ids  their places in the model's list of labels
    lattice    the scores of the whole sequence; read-only, and rounded by the packed decoder
    """

    _confidences: Optional[list[float]] = None
    _read_as: tuple[tuple[str, str], ...] = ()
    _given_rules: Optional[Posterior] = None

    def __init__(
        self, lattice: Lattice, path: Path, names: tuple[str, ...], score: Optional[float] = None
    ) -> None:
        self.labels = [names[label] for label in path]
        self.label_ids = path
        self.lattice = lattice
        self._names = names
        self._score = score

    def _posterior(self) -> Posterior:
        return self._given_rules or self.lattice.posterior()

    def _stored_score(self) -> float:
        if self._score is None:
            self._score = self.lattice.score(self.label_ids)
        return self._score

    @property
    def score(self) -> float:
        """The sum of the real weights along the path."""
        return self.lattice.real(self._stored_score())

    @property
    def probability(self) -> float:
        """The probability of this whole labelling."""
        if not self._posterior().allows(self.label_ids):
            return 0.0
        return self._posterior().probability(self.label_ids, self._stored_score())

    @property
    def confidences(self) -> list[float]:
        """The marginal probability of each of these labels."""
        if self._confidences is None:
            self._confidences = self._posterior().confidences(self.label_ids)
        return self._confidences

    @property
    def entity_spans(self) -> list[tuple[str, int, int]]:
        """(label, start, end) of each entity. Unlike `entities`, it needs no probabilities."""
        by_id = scheme_of(self._names, self._read_as).parts
        parts = [by_id[label] for label in self.label_ids]
        return [(parts[start].kind, start, end) for start, end in spans(parts)]

    @property
    def entities(self) -> list[Entity]:
        """The entities in these labels, with positions counted in items."""
        parts, length = scheme_of(self._names, self._read_as).parts, len(self.labels)
        return [
            Entity(*span, entity_probability(self._posterior(), parts, *span, length))
            for span in self.entity_spans
        ]

    def __repr__(self) -> str:
        return f"<Labelling {self.labels} score={self.score:.6g}>"


class Result(Labelling):
    """The best legal labelling of a sequence. All but its labels is computed on first use."""

    _marginals: Optional[list[dict[str, float]]] = None

    def __init__(self, lattice: Lattice, path: Path, rules: RuleSet, choices: Choices) -> None:
        Labelling.__init__(self, lattice, path, rules.labels)
        self._rules = rules
        self._choices = choices
        self._read_as = rules.read_as

    def given_rules(self) -> Result:
        """The same result, with every probability over the labellings that obey the rules and
        `allowed`. An illegal labelling then has the probability 0."""
        if self._given_rules or not (self._rules.each or self._choices):
            return self
        result = Result(self.lattice, self.label_ids, self._rules, self._choices)
        result._given_rules = self._rules.posterior(self.lattice, self._choices)
        return result

    def _other(self, path: Path, score: Optional[float] = None) -> Labelling:
        other = Labelling(self.lattice, path, self._names, score)
        other._read_as, other._given_rules = self._read_as, self._given_rules
        return other

    @property
    def log_z(self) -> float:
        """The log of the sum of exp(score) over all labellings, or those given the rules."""
        return self._posterior().log_z

    @property
    def marginals(self) -> list[dict[str, float]]:
        """Per position, the probability of every label."""
        if self._marginals is None:
            rows = map(self._posterior().marginals, range(len(self.labels)))
            self._marginals = [dict(zip(self._names, row)) for row in rows]
        return self._marginals

    def labelling(self, labels: Iterable[str]) -> Labelling:
        """The score and probabilities of any labels for this sequence, legal or not."""
        path = self._rules.label_ids(labels, "labels")
        if len(path) != len(self.labels):
            raise InputError(f"{len(path)} labels were given for {len(self.labels)} items")
        return self._other(path)

    def nbest(self, count: int) -> list[Labelling]:
        """The `count` best legal labellings, or all if there are fewer. The search is exact.

        So under greedy search, the first may score higher than this result. Runners-up that are
        closer than the packed decoder's rounding may come in either order.
        """
        if not hasattr(count, "__index__") or not 0 <= count <= limits.NBEST:
            raise InputError(f"n-best takes 0 to {limits.NBEST:,} paths, not {brief(count)}")
        if not count or not self.labels:
            return [self._other([])][:count]
        lattice = self.lattice.for_ranking(self._rules.banned)
        found = self._rules.nbest(lattice, self._choices, int(count))
        first = lattice.score(found[0][0])
        return [self._other(path, first - loss) for path, loss in found]

    def __repr__(self) -> str:
        return f"<Result {self.labels}>"
