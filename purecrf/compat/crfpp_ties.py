"""N-best with ties in CRF++'s order, so that output can be compared with crf_test's as it is.

A phrase that occurs twice in a sentence makes paths of exactly equal score. CRF++ lists them
as its A* search happens to pop them from a binary heap, and `heapq` sifts as that heap does.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Any

from .. import limits
from ..decoding import Pairs, Path
from ..decoding.lattice import Lattice, each_once
from ..result import Labelling, Result
from ..rules import RuleSet

# Scores become whole multiples of 1 / _GRID, so that ties survive any order of adding.
_GRID = 2**32
_MOST_CANDIDATES = 300_000  # that search is exponential where most paths tie


class _Candidate(int):
    """A path from the end back to some position. It compares as its estimate, and nothing else."""

    step: tuple[int, int, float, Any]  # position, label, score so far, the step after


def nbest_as_crfpp(result: Result, count: int, rules: RuleSet) -> list[Labelling]:
    """`result.nbest(count)`, but for the order of tied paths. Rules keep purecrf's own order."""
    paths = result.nbest(min(count + 1, limits.NBEST))
    tied = any(a.score - b.score < 1 / _GRID for a, b in zip(paths, paths[1:]))
    if tied and not rules.each and abs(result.score) < 1e9:
        found = _a_star(result.lattice, min(count, len(paths)))
        if found:
            return [result.labelling(rules.labels[y] for y in path) for path in found]
    return paths[:count]


def _a_star(given: Lattice, count: int) -> list[Path] | None:
    def on_grid(rows: Pairs) -> Pairs:
        return [[round(max(given.real(x), -1e30) * _GRID) for x in row] for row in rows]

    if len(given.states) * len(given.states[0]) > _MOST_CANDIDATES:
        return None
    states, transitions = on_grid(given.states), each_once(on_grid, given.transitions)
    arriving = Lattice(states, transitions, _GRID).arriving()
    heap: list[_Candidate] = []

    def offer(t: int, label: int, score: float, after: Any) -> None:
        score += states[t][label]
        candidate = _Candidate(-score - arriving[t][label])
        candidate.step = t, label, score, after
        heappush(heap, candidate)

    labels = range(len(states[0]))
    for label in labels:
        offer(len(states) - 1, label, 0, None)
    found: list[Path] = []
    for _ in range(_MOST_CANDIDATES // len(labels)):
        t, label, score, _after = step = heappop(heap).step
        for previous in labels if t else ():
            offer(t - 1, previous, score + transitions[t - 1][previous][label], step)
        if not t:
            found.append([])
            while step:
                _, label, _, step = step
                found[-1].append(label)
            if len(found) == count:
                return found
    return None
