"""Packed scoring of columns, with one chain of lookups for all the n-grams of a column.

`U1:%x[-1,0]/%x[0,0]` and `U2:%x[0,0]/%x[1,0]` have one *shape*: both read two neighbours in
column 0. So each pair of neighbours is looked up once, and gives a strip of rows: what it adds
to the first position that sees it, to the next, and so on. The lookup goes cell by cell through
a tree of tables, and gathers on its way the shorter shapes, such as that of `U0:%x[0,0]`.

A shape that occurs at one distance only gains nothing by that. `CellLookup` scores those.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import islice, repeat
from operator import add, itemgetter
from typing import Any, NamedTuple

from ..core.templates import MAX_OFFSET
from ..decoding.plain import CHARACTER_BYTES, ENTRY_BYTES, Budget
from ..features.columns import AnyTemplate, Columns, TemplateFeatures
from ..model import Model
from ..weights import LazyWeights, SparseRows
from .lanes import MAX_TERMS, Lanes, Strips, UnpackableError
from .lattice import ConstantLattice, PackedChain, PackedLattice

_lookup = dict.__getitem__
_Pack = Callable[[Any], int]  # packs a row, in whichever form the model keeps it


class ColumnScorer:
    def __init__(
        self, model: Model, chain: PackedChain, features: TemplateFeatures, budget: Budget
    ) -> None:
        if len(model.templates) >= MAX_TERMS - 1 or features.cell_prefixes:
            raise UnpackableError
        if features.bigrams and chain.masks:
            raise UnpackableError
        self._chain = chain
        self._features = features
        self._terms = len(features.unigrams) + 2 * len(features.bigrams)
        templates, lanes = features.unigrams, chain.lanes
        if features.bigrams:
            from .steps import StepScorer  # few models need it, and start-up is shorter

            self._steps = StepScorer(model, features.bigrams, chain, budget)
        weights: Mapping[str, Any] = model.weights
        pack: _Pack = lanes.pack
        if isinstance(weights, SparseRows):
            weights, pack = weights.rows, lanes.pack_sparse
        constants = (weights.get(template.pattern) for template in templates if not template.cells)
        self._constant = sum(map(pack, filter(None, constants)))
        names = (isinstance(weights, LazyWeights) and weights.prefixes()) or Prefixes(weights)
        trees, single, sample = [], [], sample_names(weights)
        for family in _families(templates):
            if len({template.cells[0][0] for template in family}) > 1:
                trees.append(_ShapeTree(family, names, pack, lanes, budget))
            else:
                for template in family:
                    seen = sample.get(template.literals[0], [])
                    single.append(CellLookup(template, seen, weights, pack, lanes, budget))
        # Many templates read the same cell, whose values are sliced out of its column once.
        places = {cell: i for i, cell in enumerate({c for one in single for c in one.cells})}
        self._cells = [(MAX_OFFSET + row, column) for row, column in places]
        self._lookups = [
            (one.root.__getitem__, places[one.cells[0]], [places[cell] for cell in one.cells[1:]])
            for one in single
        ]
        # An addition costs as much as its longer operand, so short strips come first.
        self._trees = sorted(trees, key=lambda tree: tree.span)
        self._strips = Strips(lanes, max([tree.span for tree in trees], default=0))
        if self._trees:
            self._trees[-1].root.strip = self._strips.base

    def lattice(self, items: list[Any]) -> PackedLattice:
        columns, length = self._features.columns(items), len(items)
        states = self._states(columns, length)
        if not self._features.bigrams:
            return ConstantLattice(self._chain, states, self._terms)
        return self._steps.lattice(states, self._terms, columns)

    def _states(self, columns: Columns, length: int) -> list[int]:
        cells = [columns[column][start : start + length] for start, column in self._cells]
        terms: list[Iterable[int]] = []
        for lookup, first, later in self._lookups:
            found = map(lookup, cells[first])
            for cell in later:
                found = map(_lookup, found, cells[cell])
            terms.append(found)
        constant = self._constant
        if self._trees:
            lead = self._strips.span
            strips = [
                itertools.chain(repeat(0, lead - tree.span), tree.strips(columns, length))
                for tree in self._trees
            ]
            terms.append(self._strips.overlay(_added(strips)))
            constant -= self._strips.bias
        return list(_added([repeat(constant, length), *terms]))


def _added(terms: Sequence[Iterable[int]]) -> Iterable[int]:
    """Several streams of ints added position by position, with no needless copy of the first."""
    first, *others = terms
    if len(others) > 1:
        return map(sum, zip(*others), first)
    return map(add, first, others[0]) if others else first


def _relative(template: AnyTemplate) -> list[tuple[int, Any]]:
    return [(row - template.cells[0][0], column) for row, column in template.cells]


def _families(templates: Sequence[AnyTemplate]) -> list[list[AnyTemplate]]:
    """Templates that can share a tree. Each family's first has the most cells."""
    families: dict[frozenset[Hashable], list[list[AnyTemplate]]] = {}  # by the columns read
    for template in sorted(templates, key=lambda template: -len(template.cells)):
        if not template.cells:
            break
        cells, start = _relative(template), template.cells[0][0]
        candidates = families.setdefault(frozenset(column for _, column in cells), [])
        for family in candidates:
            longest = _relative(family[0])
            if longest[: len(cells)] == cells and all(
                abs(start + r) <= MAX_OFFSET for r, _ in longest
            ):
                family.append(template)
                break
        else:
            candidates.append([template])
    return [family for candidates in families.values() for family in candidates]


class _Shape(NamedTuple):
    """Templates that differ only in prefix and distance."""

    literals: tuple[str, ...]  # the text after each cell
    shifts: list[int]  # where each template's row goes in a strip


class _ShapeTree:
    def __init__(
        self, family: list[AnyTemplate], names: Prefixes, pack: _Pack, lanes: Lanes, budget: Budget
    ) -> None:
        rows = [template.cells[0][0] for template in family]
        self.span: int = max(rows) - min(rows)
        self.cells = [
            (MAX_OFFSET + min(rows) + row, column) for row, column in _relative(family[0])
        ]
        self.names = names
        self.pack = pack
        self.spend = budget.spend
        self.strip_bytes = lanes.row_bytes * (self.span + 1)
        alike: dict[tuple[str, ...], list[AnyTemplate]] = {}
        for template in family:
            alike.setdefault(tuple(template.literals[1:]), []).append(template)
        pending = [
            (
                _Shape(literals, [Strips.shift(lanes, max(rows) - t.cells[0][0]) for t in group]),
                names.begin([template.literals[0] for template in group]),
            )
            for literals, group in alike.items()
        ]
        self.root = _Node(self, 0, 0, pending)
        budget.tables.append(self.root)

    def strips(self, columns: Columns, length: int) -> Iterable[Any]:
        """The strips that start at positions -span to length - 1."""
        length += self.span
        found: Iterable[Any] = repeat(self.root)
        for start, column in self.cells:
            found = map(_lookup, found, columns[column][start : start + length])
        return found


class _Node(dict[str, Any]):
    """The next cell's value -> the next node, or after the last cell, the strip."""

    __slots__ = ("_depth", "_pending", "_tree", "strip")

    def __init__(
        self, tree: _ShapeTree, depth: int, strip: int, pending: list[tuple[_Shape, Places]]
    ):
        self._tree = tree
        self._depth = depth  # cells read so far
        self.strip = strip  # of the shapes that those cells completed
        self._pending = pending  # the longer shapes that the model may still have a name for

    def __missing__(self, value: str) -> Any:
        tree, depth, strip = self._tree, self._depth + 1, self.strip
        size = ENTRY_BYTES + CHARACTER_BYTES * len(value)
        pending = []
        for shape, places in self._pending:
            literals, shifts = shape
            text = value + literals[depth - 1]
            if depth == len(literals):
                for template, row in tree.names.rows(places, text):
                    strip += tree.pack(row) << shifts[template]
            elif places := tree.names.extend(places, text):
                pending.append((shape, places))
                size += len(places) * (ENTRY_BYTES + CHARACTER_BYTES * len(text))
        if strip is not self.strip:
            size += tree.strip_bytes
        found: Any = strip
        if depth < len(tree.cells):
            found = _Node(tree, depth, strip, pending)
            size += 2 * ENTRY_BYTES
        self[value] = found
        tree.spend(size)
        return found


# ---- Packed scoring of a template that shares its shape with no other.
#
# Its cells lead through nested tables to a packed row. The cell with the fewest different values
# goes first. That makes a few large tables, which stay in the processor's cache, and not a tiny
# one for every word.

_SAMPLED_NAMES = 1000


def sample_names(weights: Mapping[str, Any]) -> dict[str, list[list[str]]]:
    """Some names of the usual form `prefix:cell/cell`, cut up. They affect only the speed."""
    sample: dict[str, list[list[str]]] = {}
    if isinstance(weights, LazyWeights):
        names: Iterable[str] = weights.some_names
    else:
        names = islice(weights, 0, None, len(weights) // _SAMPLED_NAMES + 1)
    for name in names:
        prefix, colon, values = name.partition(":")
        sample.setdefault(prefix + colon, []).append(values.split("/"))
    return sample


class CellLookup:
    """`root[a][b]` is the packed row where the template's `cells` have the values a and b."""

    def __init__(
        self,
        template: AnyTemplate,
        seen: Sequence[Sequence[str]],
        weights: Mapping[str, Any],
        pack: _Pack,
        lanes: Lanes,
        budget: Budget,
    ) -> None:
        places = range(len(template.cells))
        variety = [
            len({values[i] for values in seen if len(values) == len(places)}) for i in places
        ]
        order = sorted(places, key=variety.__getitem__)
        self.cells = [template.cells[i] for i in order]
        self.pattern = template.pattern
        self.in_template_order = itemgetter(*map(order.index, places))
        self.row = weights.get
        self.pack = pack
        self.row_bytes = lanes.row_bytes
        self.spend = budget.spend
        self.root = _CellTable(self, ())
        budget.tables.append(self.root)


class _CellTable(dict[str, Any]):
    __slots__ = ("_lookup", "_values")

    def __init__(self, lookup: CellLookup, values: tuple[str, ...]) -> None:
        self._lookup = lookup
        self._values = values  # of the cells that led here

    def __missing__(self, value: str) -> Any:
        lookup, values = self._lookup, (*self._values, value)
        size = ENTRY_BYTES + CHARACTER_BYTES * len(value)
        found: Any = 0
        if len(values) < len(lookup.cells):
            found = _CellTable(lookup, values)
            size += 2 * ENTRY_BYTES
        elif row := lookup.row(lookup.pattern % lookup.in_template_order(values)):
            found = lookup.pack(row)
            size += lookup.row_bytes
        self[value] = found
        lookup.spend(size)
        return found


# ---- Looking an attribute up piece by piece, as its cells arrive.
#
# Many attributes begin alike, and a model that keeps its names in a trie need not walk that
# beginning twice. Such weights have a `prefixes()` method that gives an object like the one here.

Places = list[tuple[int, Any]]  # (which prefix a lookup began with, how far it has got)


class Prefixes:
    """The version for any mapping: how far a lookup has got is simply the text so far."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self._get = weights.get

    def begin(self, prefixes: Sequence[str]) -> Places:
        return list(enumerate(prefixes))

    def extend(self, places: Places, text: str) -> Places:
        """The places after more text. Those that lead to no name may be left out."""
        return [(index, name + text) for index, name in places]

    def rows(self, places: Places, text: str) -> list[tuple[int, Any]]:
        """(index, row) for each place where `text` completes a name. Rows may hold NaN."""
        found = []
        for index, name in places:
            if row := self._get(name + text):
                found.append((index, row))
        return found
