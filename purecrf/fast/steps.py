"""Transitions that vary by position: each step adds a few matrices to the constant one.

A sparse model has dense matrices only for its commonest attributes, such as "not a number". Those
come in few combinations, so each combination is summed once. The sparse rest are never summed
whole: Viterbi needs only the rows of the labels that are still contenders.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import filterfalse
from math import exp, floor, isnan
from operator import attrgetter
from typing import Optional, Union

from ..core.json_model import Entries
from ..core.templates import MAX_OFFSET, transition_scores
from ..core.viterbi import Matrix
from ..decoding import Pairs, Path, Scores
from ..decoding.lattice import Posterior
from ..decoding.plain import CHARACTER_BYTES, ENTRY_BYTES, Budget
from ..features.columns import AnyTemplate, Columns
from ..model import Model
from ..weights import entries_of
from .forward_backward import VaryingPosterior
from .lanes import TERM, Lanes, UnpackableError
from .lattice import NOTICED, PackedChain, PackedLattice
from .viterbi import Contenders, walk_back

_USES_BEFORE_SUMMING = 12  # a combination that is met less often would not repay the work
_WIDEST_SPREAD = 200  # of a step's real weights; any wider, and probabilities need log space
_LARGEST_SUM = 2**49  # in units, of a step's weights; with it, contenders read exactly
_is_dense = attrgetter("is_dense")


class PackedMatrix:
    """A matrix as packed rows, and again as packed columns."""

    def __init__(self, rows: list[int], columns: list[int], lanes: Lanes, budget: Budget) -> None:
        self.rows, self.columns = rows, columns
        self.reach: list[Optional[int]] = [None] * len(rows)
        self._lanes, self._spend = lanes, budget.spend
        lines = 2 * len(rows) - rows.count(0) - columns.count(0)
        budget.spend(4 * ENTRY_BYTES + 24 * len(rows) + lines * lanes.row_bytes)

    def new_reach(self, best: int) -> int:
        """Lane p is max over y of (M[p][y] - M[best][y]). `MaxPlus.advance` explains the max."""
        lanes = self._lanes
        ones, guards, per_unit = lanes.ones, lanes.guards, 1 / lanes.unit
        pairs = zip(self.columns, lanes.unpack(self.rows[best]))
        leads = [c - floor(own * per_unit) * ones if own else c for c, own in pairs if c]
        reach = leads.pop() if len(leads) == len(self.columns) else 0  # an empty column gives 0
        for lead in leads:
            gain = guards + lead - reach
            if wins := gain & guards:
                reach += gain & (wins - (wins >> 63))
        self.reach[best] = reach
        self._spend(lanes.row_bytes)
        return reach


class _Bigram(PackedMatrix):
    """One of the model's matrices. It keeps the unrounded weights too."""

    def __init__(self, entries: Entries, limit: float, lanes: Lanes, budget: Budget) -> None:
        count = lanes.count
        self.places = array("l", [previous * count + label for previous, label, _ in entries])
        self.weights = weights = array("d", [weight for _, _, weight in entries])
        self.is_dense = 4 * len(entries) >= count * count
        lowest, highest = min(weights, default=0), max(weights, default=0)
        self.spread = max(highest, 0) - min(lowest, 0)
        if max(highest, -lowest) >= limit or isnan(sum(weights)):
            raise UnpackableError
        if len(entries) > 10 * count:  # packing whole lines is then the quicker way
            matrix = [[0.0] * count for _ in range(count)]
            for previous, label, weight in entries:
                matrix[previous][label] = weight
            rows, columns = list(map(lanes.pack, matrix)), list(map(lanes.pack, zip(*matrix)))
        else:
            rows, columns, per_unit = [0] * count, [0] * count, 1 / lanes.unit
            for previous, label, weight in entries:
                units = round(weight * per_unit)
                rows[previous] += units << 64 * label
                columns[label] += units << 64 * previous
            if not lanes.rounded and any([weight % 1 for weight in weights]):
                lanes.rounded = True
        super().__init__(rows, columns, lanes, budget)
        self._factors: Scores = ()
        budget.spend(3 * ENTRY_BYTES + 24 * len(entries))

    def multiply(self, factors: list[float], scale: float) -> None:
        """Multiplies a matrix, given row after row, by exp(this one's real weights)."""
        if not self._factors:
            self._factors = array("d", [exp(weight / scale) for weight in self.weights])
        for place, factor in zip(self.places, self._factors):
            factors[place] *= factor

    def entries(self) -> Entries:
        count = len(self.rows)
        return [(i // count, i % count, weight) for i, weight in zip(self.places, self.weights)]


class _Combination:
    """The constant matrix, and the dense ones that some step adds to it."""

    def __init__(self, parts: tuple[_Bigram, ...], chain: PackedChain, budget: Budget) -> None:
        self._parts, self._chain, self._budget = parts, chain, budget
        self._uses = 0
        self.sum: tuple[PackedMatrix, ...] = ()

    def packed(self) -> tuple[PackedMatrix, ...]:
        """The parts, or in time their sum. Whole numbers add exactly, so the two score alike."""
        self._uses += 1
        if self._uses < _USES_BEFORE_SUMMING:
            return self._parts
        rows = list(map(sum, zip(*[part.rows for part in self._parts])))
        columns = list(map(sum, zip(*[part.columns for part in self._parts])))
        self.sum = (PackedMatrix(rows, columns, self._chain.lanes, self._budget),)
        return self.sum

    @cached_property
    def scaled(self) -> tuple[list[float], float, float]:
        """exp(real weight - the highest), row after row; that highest; and the real spread."""
        total = [0.0] * len(self._chain.transitions) ** 2
        for part in self._parts:
            for place, weight in zip(part.places, part.weights):
                total[place] += weight
        top, scale = max(total), self._chain.scale
        self._budget.spend(2 * ENTRY_BYTES + 32 * len(total))
        factors = [exp((weight - top) / scale) for weight in total]
        return factors, top / scale, (top - min(total)) / scale


class _Matrices(dict[Union[str, tuple[str, ...]], Optional[_Bigram]]):
    """The values of one template's cells -> its matrix, or None if the model has none."""

    def __init__(
        self, pattern: str, model: Model, pack: Callable[[Entries], _Bigram], budget: Budget
    ) -> None:
        self._pattern, self._bigrams, self._pack = pattern, model.bigrams, pack
        self._spend, self._key_bytes = budget.spend, ENTRY_BYTES * pattern.count("%s")
        budget.tables.append(self)

    def __missing__(self, values: str | tuple[str, ...]) -> Optional[_Bigram]:
        name = self._pattern % values
        entries = entries_of(self._bigrams, name)
        found = self[values] = self._pack(entries) if entries else None
        self._spend(self._key_bytes + CHARACTER_BYTES * len(name))
        return found


class StepScorer(dict[tuple[_Bigram, ...], _Combination]):
    """Finds the matrices of each step. As a table, it holds the combinations of dense ones."""

    def __init__(
        self, model: Model, templates: Sequence[AnyTemplate], chain: PackedChain, budget: Budget
    ) -> None:
        self._chain, self._budget = chain, budget
        rows = enumerate(chain.transitions)
        entries = [(p, y, weight) for p, row in rows for y, weight in enumerate(row) if weight]
        limit = min(TERM // 4, _LARGEST_SUM // (len(templates) + 1)) * chain.lanes.unit
        pack = partial(_Bigram, limit=limit, lanes=chain.lanes, budget=budget)
        self._constant = pack(entries)
        self._lookups = [
            (
                _Matrices(template.pattern, model, pack, budget).__getitem__,
                [(MAX_OFFSET + row, column) for row, column in template.cells],
            )
            for template in templates
        ]
        budget.tables.append(self)

    def __missing__(self, dense: tuple[_Bigram, ...]) -> _Combination:
        found = self[dense] = _Combination((self._constant, *dense), self._chain, self._budget)
        self._budget.spend(3 * ENTRY_BYTES + 16 * len(dense))
        return found

    def lattice(self, states: Sequence[int], terms: int, columns: Columns) -> VaryingLattice:
        length = len(states)
        found = []
        for lookup, cells in self._lookups:
            if len(cells) == 1:
                ((start, column),) = cells
                values = columns[column][start + 1 : start + length]
            else:
                values = zip(*[columns[c][start + 1 : start + length] for start, c in cells])
            found.append(map(lookup, values))
        steps = [tuple(filter(None, step)) for step in zip(*found)]
        return VaryingLattice(self._chain, states, terms, steps, self)


class VaryingLattice(PackedLattice):
    """Viterbi and probabilities are fast. All else runs on plain matrices, made when needed."""

    def __init__(
        self,
        chain: PackedChain,
        packed: Sequence[int],
        terms: int,
        steps: Sequence[tuple[_Bigram, ...]],
        combinations: StepScorer,
    ) -> None:
        super().__init__(chain, packed, terms)
        self._steps, self._combinations = steps, combinations

    @cached_property
    def transitions(self) -> Sequence[Pairs]:  # type: ignore[override]
        distinct = {matrix for step in self._steps for matrix in step}
        entries = {matrix: matrix.entries() for matrix in distinct}
        steps = ([entry for matrix in step for entry in entries[matrix]] for step in self._steps)
        return transition_scores(Matrix(self._chain.transitions), steps)

    def _viterbi(self, states: Sequence[int]) -> tuple[Path, float]:
        """As `MaxPlus.sweep`. The reach under a sum is at most the sum of its parts' reaches."""
        lanes, combinations = self._chain.lanes, self._combinations
        read, size, ones, guards = lanes.read, lanes.size, lanes.ones, lanes.guards
        bias, zero, per_unit = lanes.bias, lanes.zero, 1 / lanes.unit
        low, high = self._chain.forward.exact_range
        guard_of, offset = self._chain.forward.guard_of, guards + NOTICED * ones - bias
        guarded_bias = guards + bias
        steps = []
        for found in self._steps:
            if combination := combinations.get(found):  # all are dense
                steps.append(combination.sum or combination.packed())
            else:
                combination = combinations[tuple(filter(_is_dense, found))]
                dense = combination.sum or combination.packed()
                steps.append((*dense, *filterfalse(_is_dense, found)))
        history: list[Contenders] = []
        arriving = bias
        for state, step in zip(states, [*steps, ()]):
            packed = arriving + state
            scores = read(packed.to_bytes(size, "little"))
            top = max(scores)
            if not low < top < high:
                raise UnpackableError
            if not step:
                break
            best = scores.index(top)
            arriving = bias
            rivals = packed + floor((zero - top) * per_unit) * ones + offset
            for matrix in step:
                if row := matrix.rows[best]:  # adding 0 would still copy a long int
                    arriving += row
                reach = matrix.reach[best]
                rivals += matrix.new_reach(best) if reach is None else reach
            rivals = rivals & guards ^ guard_of[best]  # the best's own guard bit is always set
            if not rivals:
                history.append(best)
                continue
            contenders = [(best, 0.0)]
            while rivals:
                label = (rivals.bit_length() - 1) >> 6
                rivals ^= guard_of[label]
                gap = scores[label] - top
                contenders.append((label, gap))
                gain = guarded_bias + floor(gap * per_unit) * ones - arriving
                for matrix in step:
                    if row := matrix.rows[label]:
                        gain += row
                if wins := gain & guards:
                    arriving += gain & (wins - (wins >> 63))
            history.append(contenders)

        def ways_in(t: int, label: int) -> tuple[Contenders, Scores]:
            if isinstance(history[t], int):
                return history[t], ()
            column = bias
            for matrix in steps[t]:
                column += matrix.columns[label]
            return history[t], read(column.to_bytes(size, "little"))

        return walk_back(history, scores, (), ways_in)

    def _new_posterior(self) -> Posterior:
        scale, matrices, tops = self.scale, [], []
        for step in self._steps:
            factors, top, spread = self._combinations[tuple(filter(_is_dense, step))].scaled
            sparse = list(filterfalse(_is_dense, step))
            if spread + sum([part.spread for part in sparse]) / scale > _WIDEST_SPREAD:
                return super()._new_posterior()
            if sparse:
                factors = factors.copy()
            for part in sparse:
                part.multiply(factors, scale)
            matrices.append(factors)
            tops.append(top)
        states = list(map(self._chain.lanes.unpack, self.packed))
        return VaryingPosterior(states, matrices, tops, scale)
