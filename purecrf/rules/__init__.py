"""Rules: which labellings are legal, and how to find the best one that is.

language.py finds the rules that a `constraints` argument names.
Greedy tracking is core's, search.py is the exact search that scales, and legal.py sums over
legal paths. Those three are imported when needed, so a model without rules starts without them.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from math import inf
from typing import Any, Optional, Union

from ..core.legal_path import tracked_viterbi, without
from ..core.rules import read_rules
from ..core.viterbi import Matrix
from ..decoding import Choices as Choices
from ..decoding import Pairs, Path
from ..decoding.entities import ReadAs
from ..decoding.lattice import Lattice, Posterior, each_once
from ..errors import InputError, brief, raised_as, unknown
from ..model import Model
from ..weights import checked_readings
from .automata import AnyRule, Automaton, Checker, CustomRule, banned_by

Constraint = Union[str, os.PathLike[str], dict[str, Any], Automaton]
Constraints = Union[Constraint, Sequence[Constraint], None]
Allowed = Mapping[int, Iterable[str]]  # position -> the labels that it may take


class RuleSet:
    """The rules of one tagger. With none, it still finds and ranks paths.

    rules    a rules dict, as `language.as_dict` returns it
    custom   the user's own automata
    search   "exact" or "greedy"
    read_as  how some of the labels are read, by presets and as entities
    """

    def __init__(
        self,
        labels: Sequence[str],
        rules: dict[str, Any],
        custom: list[Automaton],
        search: str,
        read_as: ReadAs = (),
    ) -> None:
        self.labels = tuple(labels)
        self.rules = rules
        self.custom = custom
        self.search = search
        self.read_as = read_as
        self._ids = {label: i for i, label in enumerate(labels)}
        self.each: list[AnyRule] = [*read_rules(rules, labels)]
        self.each += [CustomRule(automaton, self.labels) for automaton in custom]
        self.banned = banned_by(self.each)
        self.is_pairwise = not custom and rules.keys() <= {"forbid", "not_first", "not_last"}
        self.checker = Checker(self.each)

    @classmethod
    def of(
        cls,
        model: Model,
        constraints: Constraints,
        search: Optional[str] = None,
        read_as: Optional[Mapping[str, str]] = None,
    ) -> RuleSet:
        """The rules that `constraints` names. None names those stored in the model."""
        if search not in (None, "exact", "greedy"):
            raise InputError(f'search must be "exact" or "greedy", not {brief(search)}')
        with raised_as(InputError):
            read_as = model.read_as if read_as is None else checked_readings(read_as, model.labels)
        readings = tuple(read_as.items())
        if constraints in (None, "stored", ["stored"]):  # other rules bring their own search
            search = search or model.search
        if constraints is None and not model.rules:
            return cls(model.labels, {}, [], search or "exact", readings)
        from .language import gather

        rules, custom, default_search = gather(constraints, model, readings)
        return cls(model.labels, rules, custom, search or default_search, readings)

    def best_path(self, lattice: Lattice, choices: Choices) -> Path:
        """The best of all paths is usually legal, and then needs no search."""
        path = lattice.best_path()
        return path if self.allows(path, choices) else self.legal_path(lattice, choices, path)[0]

    def names(self, rules: Iterable[AnyRule]) -> list[str]:
        from .language import name_of

        return [name_of(rule, self.labels) for rule in rules]

    def allows(self, path: Path, choices: Choices) -> bool:
        if self.each and not self.checker.allows(path):
            return False
        return not choices or all(path[t] in labels for t, labels in choices.items())

    def legal_path(self, lattice: Lattice, choices: Choices, illegal: Path) -> tuple[Path, float]:
        """The best legal path, and the least by which the search knows it to lead any other.

        `illegal` is a path that has failed. The search starts with the rules that it breaks.
        """
        if self.is_pairwise:
            narrowed = self._with_ends(choices, lattice.length)
            illegal = path = lattice.best_path_avoiding(self.banned, narrowed)
            if self.allows(path, choices):
                return path, inf
        if self.search == "greedy" and (path := self._greedy_path(lattice, choices)):
            return path, 0  # if it ran into a dead end, exact search avoids that

        from .search import ExactSearch

        search = ExactSearch(
            lattice, self.checker, self.names, choices, self.checker.broken_by(illegal)
        )
        ((path, _),) = search.best_paths(1)
        return path, search.lead

    def _with_ends(self, choices: Choices, length: int) -> Choices:
        """Pairwise rules need no automata: they are the banned pairs, and these choices."""
        narrowed = dict(choices)
        for t, key in (0, "not_first"), (length - 1, "not_last"):
            if key in self.rules:
                labels = narrowed.get(t, frozenset(self._ids.values()))
                narrowed[t] = labels.difference(self.label_ids(self.rules[key], key))
        return narrowed

    def _greedy_path(self, lattice: Lattice, choices: Choices) -> Path:
        states = list(lattice.states)
        for t, labels in choices.items():
            states[t] = [score if y in labels else -inf for y, score in enumerate(states[t])]

        def legal(matrix: Pairs) -> Matrix:
            return Matrix([without(row, self.banned.get(p, ())) for p, row in enumerate(matrix)])

        tracked = [rule for rule in self.each if rule.kind != "forbid"]
        return tracked_viterbi(states, each_once(legal, lattice.transitions), tracked, greedy=True)

    def nbest(self, lattice: Lattice, choices: Choices, count: int) -> list[tuple[Path, float]]:
        """Up to `count` legal paths, best first, each with how far it trails the first."""
        from .search import ExactSearch

        return ExactSearch(lattice, self.checker, self.names, choices, []).best_paths(count)

    def posterior(self, lattice: Lattice, choices: Choices) -> Posterior:
        """Probabilities over the legal paths alone."""
        if self.is_pairwise:
            narrowed = self._with_ends(choices, lattice.length)
            allows = partial(self.allows, choices=choices)
            if quick := lattice.posterior_avoiding(self.banned, narrowed, allows):
                return quick
        from .legal import LegalPosterior

        return LegalPosterior(lattice, self.each, choices)

    def choices(self, allowed: Allowed, length: int) -> Choices:
        """Check `allowed` against a sequence of this length."""
        if not isinstance(allowed, Mapping):
            raise InputError(f"allowed must map positions to labels, not {brief(allowed)}")
        choices: dict[int, frozenset[int]] = {}
        for position, labels in allowed.items():
            if not hasattr(position, "__index__") or not -length <= position < length:
                raise InputError(f"allowed: no position {brief(position)} in {length} items")
            listed = [labels] if isinstance(labels, str) else labels
            ids = frozenset(self.label_ids(listed, f"allowed[{position}]"))
            # A position can be named twice, once from each end. Then both must hold.
            choices[position % length] = ids & choices.get(position % length, ids)
        return choices

    def label_ids(self, labels: Iterable[str], where: str) -> Path:
        if not isinstance(labels, Iterable):
            raise InputError(f"{where} must be a list of labels, not {brief(labels)}")
        names = list(labels)
        for name in names:
            if not isinstance(name, str) or name not in self._ids:
                raise InputError(f"{where}: {unknown('label', name, self.labels)}")
        return [self._ids[name] for name in names]

    def __reduce__(self) -> tuple[object, ...]:
        return RuleSet, (self.labels, self.rules, self.custom, self.search, self.read_as)
