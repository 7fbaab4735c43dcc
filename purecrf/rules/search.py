"""Exact search for the best legal paths.

Viterbi over every rule's state at once would be exact, but its table can be enormous. Four
shortcuts keep it small, and none changes the answer. Each has one method of `ExactSearch`:

  active rules  Track only the rules that some answer has broken. If the best paths under those
                obey all the rules, they are the best under all.
  beam          Drop each cell that cannot be on a path near an upper bound on the best score.
                Trust only the paths found that near it, and widen the beam if they are too few.
  penalties     When the beam gets wide, lower the bound by penalizing forbidden pairs.
  multipliers   When `contiguous` makes too many states, lower it with Lagrange multipliers.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress, groupby, islice, repeat
from math import inf
from operator import add, ge

from .. import limits
from ..core.viterbi import LARGE_TOTAL
from ..decoding import Banned, Choices, Pairs, Path, Scores
from ..decoding.lattice import Lattice, each_once
from ..decoding.nbest import TableColumn, ranked_paths
from ..errors import ConstraintError
from .automata import AnyRule, Checker, JointState, Parts, Product, banned_by

# How far below the upper bound to look, in real units. None looks everywhere.
_BEAM_WIDTHS = (2, 4, 6, 9, 13, 18, 25, 35, 50, 70, None)
_PENALTIES_FROM_WIDTH = 13  # from here, working out penalties costs less than a wider beam
_MULTIPLIERS_FROM_STATES = 200  # at one position; from here, they save more than they cost

Found = list[tuple[Path, float]]  # paths, best first, each with how far it trails the first


class ExactSearch:
    """One search of one lattice. `active` are the rules to track from the start."""

    def __init__(
        self,
        lattice: Lattice,
        checker: Checker,
        names: Callable[[Sequence[AnyRule]], list[str]],
        choices: Choices,
        active: Sequence[AnyRule],
    ) -> None:
        self._lattice = lattice
        self._checker = checker
        self._names_of = names
        self._choices = choices
        self._bound = UpperBound(lattice, choices)
        self._most_states = limits.RULE_STATES
        self._active: list[AnyRule] = []
        self._activate(active)
        # How far the best path is ahead of the second best; infinite if the beam held no second.
        self.lead: float = inf

    def best_paths(self, count: int) -> Found:
        """The `count` best legal paths, or all of them if there are fewer."""
        try:
            found = self._with_multipliers_if_crowded(count)
        except TooManyStatesError as error:
            raise ConstraintError(f"{error}, under {self._names()}") from None
        if not found:
            raise ConstraintError(f"no labelling obeys {self._names()}")
        return found

    def _with_multipliers_if_crowded(self, count: int) -> Found:
        runs = {min(r.labels): r for r in self._checker.rules if r.kind == "contiguous"}
        if runs:
            self._most_states = _MULTIPLIERS_FROM_STATES
            try:
                return self._widening_the_beam(count)
            except TooManyStatesError:
                self._most_states = limits.RULE_STATES
                self._bound.add_multipliers(runs)
                self._activate([runs[label] for label in self._bound.multipliers])
        return self._widening_the_beam(count)

    def _widening_the_beam(self, count: int) -> Found:
        for width in _BEAM_WIDTHS:
            found = self._activating_broken_rules(width, count)
            if len(found) == count or width is None:
                break
            if width >= _PENALTIES_FROM_WIDTH and self._add_penalties():
                return self._widening_the_beam(count)  # from the narrowest, below the new bound
        return found

    def _add_penalties(self) -> bool:
        """Returns False if that is done already, or if no active rule forbids a pair."""
        if self._bound.has_penalties or not banned_by(self._active):
            return False
        self._bound.add_penalties(banned_by(self._checker.rules))
        return True

    def _activating_broken_rules(self, width: int | None, count: int) -> Found:
        while True:
            found = self._paths_in_beam(width, count)
            illegal = [path for path, _ in found if not self._checker.allows(path)]
            if not illegal:
                return found
            self._activate([rule for path in illegal for rule in self._checker.broken_by(path)])

    def _activate(self, rules: Sequence[AnyRule]) -> None:
        self._active = list(dict.fromkeys([*self._active, *rules]))
        self._product = Product(self._active, self._bound.refunds(self._active))

    def _paths_in_beam(self, width: int | None, count: int) -> Found:
        """The best paths that obey the active rules and are within `width` of the bound."""
        lattice = self._lattice
        floor = None if width is None else self._bound.best - width * lattice.scale
        thresholds = None if floor is None else self._bound.thresholds(floor)
        start = self._product.start
        table = legal_table(lattice, start, self._choices, thresholds, self._most_states)
        ranked = list(islice(ranked_paths(lattice, table), max(count, 2)))
        self.lead = ranked[1][1] if len(ranked) > 1 else inf
        if floor is not None and ranked:
            first = lattice.score(ranked[0][0])
            ranked = [(path, loss) for path, loss in ranked if first - loss >= floor]
        return ranked[:count]

    def _names(self) -> str:
        names = self._names_of(self._active)
        if any(-inf in self._lattice.states[t] for t in self._choices):
            names.append("`allowed` or scores of -inf")
        elif self._choices:
            names.append("`allowed`")
        return ", ".join(names)


# ---- Viterbi's table over pairs of (rule state, label), so that no legal path is lost.


class TooManyStatesError(Exception):
    """More rule states are alive than a limit allows."""


def legal_table(
    lattice: Lattice,
    start: JointState,
    choices: Mapping[int, Collection[int]],
    thresholds: Iterable[Scores] | None,
    most_states: int,
) -> list[TableColumn]:
    """The best score of each cell that a legal path reaches. Empty if no path gets through.

    Only the differences between the scores at one position mean anything.

    With `thresholds`, a cell is dropped if the score arriving at it, plus its state's refund, is
    below thresholds[t][y]. A state's refund must never be higher than that of the one before.
    """
    labels = range(len(lattice.states[0]))
    table: list[TableColumn] = []
    column: TableColumn = {start: {}}
    states_in_all = 0
    taken: float = 0  # from every cell so far, to keep the totals small
    # With q a rule state, and q[y] the state after label y:
    #   table[t][q[y]][y] = max over (q, p) of table[t - 1][q][p] + T[p][y] + states[t][y]
    for t, (scores, least) in enumerate(zip(lattice.states, thresholds or repeat(()))):
        following: TableColumn = {}
        permitted = choices.get(t)
        if taken:
            least = [threshold - taken for threshold in least]
        for state, cells in column.items():
            arriving = _arriving(cells, lattice.transitions[t - 1]) if t else [0] * len(scores)
            refunded = map(add, arriving, repeat(state.refund)) if state.refund else arriving
            for label in compress(labels, map(ge, refunded, least)) if least else labels:
                after = state[label] if permitted is None or label in permitted else None
                if after is None or (least and arriving[label] + after.refund < least[label]):
                    continue
                score = arriving[label] + scores[label]
                known = following.setdefault(after, {})
                if label not in known or score > known[label]:
                    known[label] = score
            if len(following) > most_states:
                raise TooManyStatesError(
                    f"more than {most_states:,} rule states are alive at one position"
                )
        states_in_all += max(len(following) - limits.RULE_STATES_UNCOUNTED, 0)
        if states_in_all > limits.RULE_STATES_IN_ALL:
            raise TooManyStatesError(
                f"more than {limits.RULE_STATES_IN_ALL:,} rule states are needed in all"
            )
        if not following:
            return []
        taken += _lower_if_large(following)
        table.append(column := following)
    return table


def _arriving(cells: dict[int, float], matrix: Pairs) -> Scores:
    """For each label y, the highest of cells[p] + matrix[p][y]."""
    rows = [map(add, repeat(score), matrix[p]) for p, score in cells.items()]
    return list(map(max, *rows) if len(rows) > 1 else rows[0])


def _lower_if_large(column: TableColumn) -> float:
    """As in Viterbi, take the top score from every cell if it is large. Returns what was taken."""
    top = max([max(cells.values()) for cells in column.values()])
    if abs(top) <= LARGE_TOTAL:
        return 0
    for cells in column.values():
        for label in cells:
            cells[label] -= top
    return top


# ---- Upper bounds on the scores of legal paths. They affect only the search's speed.
#
# The simplest bound is the best score under no rules. For input that breaks its rules many times
# over, that is far too high. A lower one comes from a lattice in which illegal paths lose score
# and legal ones do not.

_ROUNDS = 60


class UpperBound:
    """`best` is a score that no legal path exceeds."""

    def __init__(self, lattice: Lattice, choices: Choices) -> None:
        self._lattice = lattice.penalized({}, choices) if choices else lattice
        self.has_penalties = False
        self.multipliers: dict[int, float] = {}  # label -> what a run of it costs
        self._update()

    def add_penalties(self, banned: Banned) -> None:
        """Put a penalty on each forbidden pair of labels. No legal path pays it."""
        self._lattice = self._lattice.penalized(banned, {})
        self.has_penalties = True
        self._update()

    def add_multipliers(self, labels: Collection[int]) -> None:
        """A Lagrangian relaxation of `contiguous`, for these labels.

        Each run of a label costs that label's multiplier, and every path is refunded each
        multiplier once. A legal path has at most one run of the label, so it loses nothing.
        """
        found = find_multipliers(self._lattice, labels)
        self.multipliers = {label: cost for label, cost in found.items() if cost}
        self._update()

    def _update(self) -> None:
        costs = self.multipliers
        bounding = _with_run_costs(self._lattice, costs) if costs else self._lattice
        self._remaining = bounding.remaining()
        first = map(add, self._lattice.states[0], self._remaining[0])
        self.best = max(score - costs.get(y, 0) for y, score in enumerate(first))
        self.best += sum(costs.values())

    def thresholds(self, floor: float) -> Iterator[Scores]:
        """The score with which a path must arrive at each cell, to finish above `floor`."""
        floor -= self._lattice.scale / 64  # room for rounding
        for own, rest in zip(self._lattice.states, self._remaining):
            yield [floor - a - b for a, b in zip(own, rest)]

    def refunds(self, rules: Sequence[AnyRule]) -> Callable[[Parts], float]:
        """A function from a joint state to the multipliers of the labels whose run is to come."""
        owed = [
            (i, self.multipliers[min(rule.labels)])
            for i, rule in enumerate(rules)
            if rule.kind == "contiguous" and min(rule.labels) in self.multipliers
        ]
        return lambda parts: sum([cost for i, cost in owed if parts[i] == 0])


def find_multipliers(lattice: Lattice, labels: Collection[int]) -> dict[int, float]:
    """Subgradient descent: raise a label's cost while the best path has several runs of it, and
    lower it while the path has none."""
    costs = dict.fromkeys(labels, 0.0)
    steps = dict.fromkeys(labels, float(lattice.scale))
    last_excess = dict.fromkeys(labels, 0)
    lowest_bound, best_costs = float("inf"), costs
    for _ in range(_ROUNDS):
        charged = _with_run_costs(lattice, costs)
        first = [score - costs.get(y, 0.0) for y, score in enumerate(lattice.states[0])]
        charged.states = [first, *lattice.states[1:]]
        path = charged.best_path()
        bound = charged.score(path) + sum(costs.values())
        if bound < lowest_bound:
            lowest_bound, best_costs = bound, costs.copy()
        runs = Counter(label for label, _ in groupby(path))
        for label in labels:
            excess = min(runs[label] - 1, 1)
            if excess > 0 or (excess < 0 and costs[label]):
                steps[label] *= 1.2 if excess == last_excess[label] else 0.75
                costs[label] = max(costs[label] + excess * steps[label], 0.0)
                last_excess[label] = excess
    return best_costs


def _with_run_costs(lattice: Lattice, costs: dict[int, float]) -> Lattice:
    """The lattice with a label's cost taken wherever a run of it starts, after position 0."""

    def charged(matrix: Pairs) -> Pairs:
        return [
            [w if y == p else w - costs.get(y, 0.0) for y, w in enumerate(row)]
            for p, row in enumerate(matrix)
        ]

    return Lattice(lattice.states, each_once(charged, lattice.transitions), lattice.scale)
