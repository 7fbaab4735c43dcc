"""Forward-backward over the legal paths alone, for `Result.given_rules`.

Forbidden pairs and `allowed` only mask the lattice. Any other rule needs memory, so the sums run
over nodes: a node is the state that those rules are in, and the latest label.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import comb, exp, fsum
from typing import Any

from .. import limits
from ..core.marginals import log_sum_exp
from ..decoding import Choices, Path
from ..decoding.lattice import LARGEST_SCORE, Lattice, Posterior, too_large_for_probabilities
from ..errors import ConstraintError
from .automata import AnyRule, Product, banned_by

Node = tuple[int, int]  # (the number of a rule state, a label)
LogSum = float  # the log of the sum of exp(real score) over some paths


class LegalPosterior(Posterior):
    def __init__(self, lattice: Lattice, rules: Sequence[AnyRule], choices: Choices) -> None:
        _refuse_many_runs(rules, lattice.length - len(choices))
        self._lattice, tops = lattice.levelled(choices)
        self._choices = choices
        self._banned = banned_by(rules)
        self._moves: dict[Node, int] = {}  # (state, next label) -> next state, where legal
        self._endings: set[int] = set()  # the states in which a sequence may end
        self._before = self._forward([rule for rule in rules if rule.kind != "forbid"])
        self._after = self._backward()
        ways = [self._through(0, node) for node in self._after[0]] if self._after else [0.0]
        self._total = log_sum_exp(ways)  # log Z of the levelled scores
        self.log_z = fsum([self._total, *tops])
        if max(map(abs, [self._total, *tops])) > LARGEST_SCORE:
            raise too_large_for_probabilities()

    def _forward(self, rules: Sequence[AnyRule]) -> list[dict[Node, LogSum]]:
        """The paths from the start to each node, with the node's own score."""
        states, transitions = self._lattice.states, self._lattice.transitions
        known = [Product(rules).start]
        numbers = {known[0]: 0}
        table: list[dict[Node, LogSum]] = []
        column: dict[Node, LogSum] = {(0, -1): 0.0}  # the empty path
        states_in_all = 0
        # before[t][q[y], y] = log of the sum over the (q, p) that y may follow of
        #                      exp(before[t - 1][q, p] + transitions[t - 1][p][y] + states[t][y])
        for t, scores in enumerate(states):
            terms: dict[Node, list[LogSum]] = {}
            alive = set()
            labels = sorted(self._choices.get(t, range(len(scores))))
            for (q, p), before in column.items():
                banned, row = self._banned.get(p, ()), transitions[t - 1][p] if t else None
                for y in labels:
                    if y in banned or (after := known[q][y]) is None:
                        continue
                    if after not in numbers:
                        numbers[after] = len(known)
                        known.append(after)
                    self._moves[q, y] = number = numbers[after]
                    alive.add(number)
                    score = before + (row[y] if row else 0) + scores[y]
                    terms.setdefault((number, y), []).append(score)
                if len(alive) > limits.RULE_STATES:
                    raise _too_many(f"{limits.RULE_STATES:,} rule states at one position")
            states_in_all += max(len(alive) - limits.RULE_STATES_UNCOUNTED, 0)
            if states_in_all > limits.RULE_STATES_IN_ALL:
                raise _too_many(f"{limits.RULE_STATES_IN_ALL:,} rule states in all")
            table.append(column := {node: log_sum_exp(sums) for node, sums in terms.items()})
        self._endings = {q for q, _ in column if known[q].accepting}
        return table

    def _backward(self) -> list[dict[Node, LogSum]]:
        """The ways from each node to the end. A node that has none is left out."""
        table: list[dict[Node, LogSum]] = [{} for _ in self._before]
        if table:
            table[-1] = {node: 0.0 for node in self._before[-1] if node[0] in self._endings}
        self._after = table
        labels = range(len(self._lattice.states[0]) if table else 0)
        # after[t][q, p] = log of the sum over the y that may follow of
        #                  exp(transitions[t][p][y] + states[t + 1][y] + after[t + 1][q[y], y])
        for t in range(len(table) - 2, -1, -1):
            for node in self._before[t]:
                if ways := [way for _, way in self._onward(t, node, labels)]:
                    table[t][node] = log_sum_exp(ways)
        return table

    def _onward(self, t: int, node: Node, labels: Sequence[int]) -> Iterator[tuple[Node, LogSum]]:
        """Each node with one of these labels that may come next, and the ways on through it."""
        (q, p), later = node, self._after[t + 1]
        banned, row = self._banned.get(p, ()), self._lattice.transitions[t][p]
        scores = self._lattice.states[t + 1]
        for y in labels:
            following = self._moves.get((q, y), -1), y
            if y not in banned and following in later:
                yield following, row[y] + scores[y] + later[following]

    def _through(self, t: int, node: Node) -> LogSum:
        return self._before[t][node] + self._after[t][node]

    def allows(self, path: Path) -> bool:
        node = 0, -1
        for t, y in enumerate(path):
            if y in self._banned.get(node[1], ()):
                return False
            node = self._moves.get((node[0], y), -1), y
            if node not in self._after[t]:
                return False
        return True

    def probability(self, path: Path, stored_score: float) -> float:
        return _share(self._lattice.score(path), self._total)

    def marginals(self, t: int) -> list[float]:
        row = [0.0] * len(self._lattice.states[t])
        for node in self._after[t]:
            row[node[1]] += _share(self._through(t, node), self._total)
        return [min(probability, 1.0) for probability in row]

    def shares(self, t: int, labels: Sequence[int]) -> dict[Any, float]:
        nodes = [node for node in self._after[t] if node[1] in labels]
        return {node: _share(self._through(t, node), self._total) for node in nodes}

    def continued(
        self, t: int, shares: dict[Any, float], followers: Mapping[int, Sequence[int]]
    ) -> dict[Any, float]:
        onward: dict[Node, float] = {}
        for node, share in shares.items():
            for following, ways in self._onward(t, node, followers[node[1]]):
                chance = _share(ways, self._after[t][node])
                onward[following] = onward.get(following, 0.0) + share * chance
        return onward


def _share(part: LogSum, whole: LogSum) -> float:
    return exp(min(part - whole, 0.0))


def _refuse_many_runs(rules: Sequence[AnyRule], length: int) -> None:
    """Count the states of `contiguous` now, where reaching their limit would take seconds."""
    if any(rule.kind == "custom" for rule in rules):  # it may rule most of them out
        return
    free = {y for rule in rules if rule.kind == "contiguous" for y in rule.labels}
    free -= {y for rule in rules if rule.kind != "contiguous" for y in rule.labels}
    # A state is the k labels that have had their run, and which of them is still running.
    states = sum(comb(len(free), k) * k for k in range(1, min(length, len(free)) + 1))
    if states > limits.RULE_STATES:
        raise _too_many(f"{limits.RULE_STATES:,} rule states at one position")


def _too_many(what: str) -> ConstraintError:
    return ConstraintError(
        f"probabilities given these rules need more than {what}. Use the ordinary ones, which "
        "count forbidden labellings too; or to estimate these, divide each probability in "
        "nbest(100) by their sum; or make fewer labels contiguous"
    )
