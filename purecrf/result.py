"""What decoding a sequence gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from . import limits
from .errors import InputError, brief

if TYPE_CHECKING:
    from .decoding.lattice import Lattice, Path, Posterior
    from .tagger import Tagger


class Token(NamedTuple):
    """A labelled piece of text: `text == source[start:end]`."""

    text: str
    start: int
    end: int
    label: str


class Labelling:
    """One label for each item. Probabilities are the model's own; rules do not change them."""

    def __init__(self, result: Result, path: Path, stored_score: float) -> None:
        self.labels = [result._names[label] for label in path]
        self._result = result
        self._path = path
        self._stored_score = stored_score

    @property
    def score(self) -> float:
        """The sum of the path's real weights."""
        return self._result._lattice.real(self._stored_score)

    @property
    def probability(self) -> float:
        return self._result._probabilities().probability(self._stored_score)

    @property
    def confidences(self) -> list[float]:
        """The marginal probability of each of these labels."""
        return self._result._probabilities().confidences(self._path)

    def __repr__(self) -> str:
        return f"<Labelling {self.labels} score={self.score:.6g}>"


class Result:
    """The best labelling of a sequence. All but `labels` is computed on first use."""

    def __init__(
        self, tagger: Tagger, lattice: Lattice, path: Path, allowed: Mapping[int, frozenset[int]]
    ) -> None:
        self._names = names = tagger.labels
        self.labels = [names[label] for label in path]
        self._tagger = tagger
        self._lattice = lattice
        self._path = path
        self._allowed = allowed
        self._posterior: Posterior | None = None
        self._confidences: list[float] | None = None
        self._marginals: list[dict[str, float]] | None = None

    def _probabilities(self) -> Posterior:
        if self._posterior is None:
            self._posterior = self._lattice.posterior()
        return self._posterior

    @property
    def score(self) -> float:
        """The sum of the path's real weights."""
        return self._lattice.real(self._lattice.score(self._path))

    @property
    def probability(self) -> float:
        return self._probabilities().probability(self._lattice.score(self._path))

    @property
    def log_z(self) -> float:
        """The log of the sum of exp(score) over all labellings."""
        return self._probabilities().log_z

    @property
    def confidences(self) -> list[float]:
        """The marginal probability of each chosen label."""
        if self._confidences is None:
            self._confidences = self._probabilities().confidences(self._path)
        return self._confidences

    @property
    def marginals(self) -> list[dict[str, float]]:
        """Per position, the probability of every label."""
        if self._marginals is None:
            rows = map(self._probabilities().marginals, range(len(self._path)))
            self._marginals = [dict(zip(self._names, row)) for row in rows]
        return self._marginals

    def labelling(self, labels: Iterable[str]) -> Labelling:
        """The score and probabilities of any labels for this sequence, legal or not."""
        path = self._tagger._label_ids(labels, "labels")
        if len(path) != len(self._path):
            raise InputError(f"{len(path)} labels were given for {len(self._path)} items")
        return Labelling(self, path, self._lattice.score(path))

    def nbest(self, count: int) -> list[Labelling]:
        """The `count` best legal labellings, or all if there are fewer. Always exact."""
        if not hasattr(count, "__index__") or not 0 <= count <= limits.NBEST:
            raise InputError(f"n-best takes 0 to {limits.NBEST:,} paths, not {brief(count)}")
        if not count or not self._path:
            return [Labelling(self, [], 0)][:count]
        found = self._tagger._enforcer.best(self._lattice, int(count), self._allowed)
        first = self._lattice.score(found[0][0])
        return [Labelling(self, path, first - loss) for path, loss in found]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_posterior": None}

    def __repr__(self) -> str:
        return f"<Result {self.labels}>"
