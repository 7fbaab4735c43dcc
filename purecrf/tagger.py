"""The tagger: a model, its rules and a decoder, joined."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from .constraints.automata import over_ids
from .constraints.enforce import Enforcer
from .constraints.rules import compiled, unknown
from .errors import InputError, brief
from .features.items import as_sequence
from .model import LazyWeights, Model
from .result import Result, Token
from .rulesets import resolve
from .scoring.engine import Engine

if TYPE_CHECKING:
    from .decoding.lattice import Lattice, Path
    from .rulesets import Constraints

    Allowed = Mapping[int, Iterable[str]]

_ANY_LABEL: Mapping[int, frozenset[int]] = {}


class Tagger:
    """Labels sequences with one model. Immutable, and safe to share between threads.

    constraints  a preset's name, a rules dict, a path to a rules file, an Automaton, or a
                 list of these; "none" for no rules; None for those stored in the model
    search       "exact", or "greedy" to track rules as ingredient-parser does
    decoder      "packed" or "plain", which give the same answers; None for the faster one
    """

    def __init__(
        self,
        model: Model,
        constraints: Constraints = None,
        search: str | None = None,
        *,
        decoder: str | None = None,
    ) -> None:
        if not isinstance(model, Model):
            raise InputError(f"a Tagger needs a Model, as load() returns, not {brief(model)}")
        if search not in (None, "exact", "greedy"):
            raise InputError(f'search must be "exact" or "greedy", not {brief(search)}')
        if decoder not in (None, "packed", "plain"):
            raise InputError(f'decoder must be "packed" or "plain", not {brief(decoder)}')
        self.model = model = _snapshot(model)
        self.labels = tuple(model.labels)
        self._name = model.labels.copy().__getitem__
        self._ids = {label: i for i, label in enumerate(self.labels)}
        self._ruleset = ruleset = resolve(constraints, model)
        self.search = search or ruleset.default_search
        custom = [over_ids(rule, self.labels) for rule in ruleset.automata]
        self._enforcer = Enforcer([*compiled(ruleset.rules, self.labels), *custom])
        self._asked_decoder = decoder
        self._engine = Engine(model, decoder)
        self.decoder = self._engine.decoder

    def tag(self, items: Iterable[Any], allowed: Allowed | None = None) -> list[str]:
        """The best legal label for each item."""
        path = self._obey(*self._engine.decode(as_sequence(items)), allowed)[1]
        return list(map(self._name, path))

    def decode(self, items: Iterable[Any], allowed: Allowed | None = None) -> Result:
        """The best legal labelling, with its probabilities and runners-up.

        `allowed` maps positions to the labels they may take; other positions take any.
        """
        return Result(self, *self._obey(*self._engine.decode(as_sequence(items)), allowed))

    def tokenize(self, text: str) -> tuple[list[tuple[int, int]], list[tuple[str, ...]]]:
        """The (start, end) of each token in `text`, and the items to decode for them."""
        from .features.text import read_text

        return read_text(self.model.tokenizer, text)

    def tag_text(self, text: str) -> list[Token]:
        """Tokenize and label one line of text. The model must have a tokenizer."""
        spans, items = self.tokenize(text)
        pairs = zip(spans, self.tag(items))
        return [Token(text[start:end], start, end, label) for (start, end), label in pairs]

    def _obey(
        self, lattice: Lattice, path: Path, allowed: Allowed | None
    ) -> tuple[Lattice, Path, Mapping[int, frozenset[int]]]:
        enforcer = self._enforcer
        # The best of all paths, if it is legal, is the answer under either search.
        legal = not enforcer.rules or enforcer.allows(path)
        choices = _ANY_LABEL
        if allowed is not None:
            choices = self._choices(allowed, len(path))
            legal = legal and all(path[t] in labels for t, labels in choices.items())
        if not legal:
            path = enforcer.repair(lattice, path, choices, self.search == "greedy")
        return lattice, path, choices

    def _choices(self, allowed: Allowed, length: int) -> dict[int, frozenset[int]]:
        if not isinstance(allowed, Mapping):
            raise InputError(f"allowed must map positions to labels, not {brief(allowed)}")
        choices: dict[int, frozenset[int]] = {}
        for position, labels in allowed.items():
            if not hasattr(position, "__index__") or not -length <= position < length:
                raise InputError(f"allowed: no position {brief(position)} in {length} items")
            listed = [labels] if isinstance(labels, str) else labels
            ids = frozenset(self._label_ids(listed, f"allowed[{position}]"))
            choices[position % length] = ids & choices.get(position % length, ids)
        return choices

    def _label_ids(self, labels: Iterable[str], where: str) -> list[int]:
        if not isinstance(labels, Iterable):
            raise InputError(f"{where} must be a list of labels, not {brief(labels)}")
        names = list(labels)
        for name in names:
            if not isinstance(name, str) or name not in self._ids:
                raise InputError(f"{where}: {unknown('label', name, self.labels)}")
        return [self._ids[name] for name in names]

    def __reduce__(self) -> tuple[Any, ...]:
        rules = [self._ruleset.rules, *self._ruleset.automata]
        return _rebuild, (self.model, rules, self.search, self._asked_decoder)

    def __repr__(self) -> str:
        rules = len(self._enforcer.rules)
        return f"<purecrf.Tagger: {len(self.labels)} labels, {rules} rules, {self.search} search>"


def _rebuild(model: Model, rules: Constraints, search: str, decoder: str | None) -> Tagger:
    return Tagger(model, rules, search, decoder=decoder)


def _snapshot(model: Model) -> Model:
    """A checked copy, so that later edits cannot reach rows that are packed on first use."""
    model = model.replace()
    if not isinstance(model.weights, LazyWeights):
        model.weights = dict(zip(model.weights, map(list.copy, model.weights.values())))
    return model
