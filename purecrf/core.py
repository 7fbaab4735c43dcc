# SPDX-License-Identifier: MIT
# Copyright (c) 2026 The purecrf authors
"""A decoder for linear-chain CRFs. This file needs only the standard library: copy it anywhere.

`load("model.json.gz").tag([{"word": "the"}, {"word": "kettle"}])` gives a label for each item.
`purecrf vendor` copies this file, and writes your model beside it. The purecrf package is built
on this file. It is faster, opens other formats, and adds entities and n-best.

After `Decoder`, the functions follow the data: model, attributes, scores, best path, rules,
probabilities. Throughout, t is a position, y a label there, and p the label before it.
"""

# ruff: noqa: TRY004  (whatever is wrong with the data, the error is a ValueError)
from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import exp, inf, isfinite, log
from reprlib import Repr
from typing import Any, NamedTuple

__version__ = "0.3.0"

Scores = Sequence[float]  # one for each label
Pairs = Sequence[Scores]  # [previous label][label]
Entries = Sequence[tuple[int, int, float]]  # a sparse Pairs: (previous label, label, score)
Attributes = list[tuple[str, float]]  # (name, value) for each attribute of one item
Path = list[int]  # a label for each position

MAX_CELLS = 10_000  # pairs of rule state and label, at one position
MAX_NESTING = 32  # of dicts in a feature dict
MAX_PREFIX = 4096  # characters in the keys above a nested value, which each name repeats
REACH = 8  # how many rows away a template may look
LARGE_TOTAL = 10_000  # only differences between totals matter, and a larger one swallows them


def load(source: Any = None, search: str | None = None) -> Decoder:
    """Open a JSON model, gzipped or not: a path, its bytes, or by default the one beside this file.

    `search` is "exact", or "greedy" to track rules as ingredient-parser does. The model's own
    is the default.
    """
    import gzip  # here, so that the package can open other formats without these
    import json
    import zlib

    if source is None:  # the module's loader reads from a folder or a zip alike
        loader: Any = __spec__.loader
        data = loader.get_data(os.path.splitext(__file__)[0] + ".json.gz")
    elif isinstance(source, (str, os.PathLike)):
        with open(source, "rb") as file:
            data = file.read()
    else:
        data = checked(source, bytes, "a model that is not a path")
    try:
        document = json.loads(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)
    except (ValueError, EOFError, OSError, RecursionError, zlib.error) as error:
        raise ValueError(f"not a JSON model ({error}); `purecrf vendor` makes one") from None
    return Decoder(document, search)


class Decoder:
    """One model. An item is a feature dict, a list of attributes or, with templates, a row.

    labels       the labels' names; a label's id is its place in this list
    weights      attribute -> a list with one weight for each label
    transitions  the weight of each pair of labels: [previous label][label]
    bigrams      attribute -> what it adds to `transitions` where it occurs
    scale        stored weight = real weight * scale; 1 unless the model is quantized
    """

    def __init__(self, document: Any, search: str | None = None) -> None:
        extras = checked(checked(document, dict, "the model").get("purecrf", {}), dict, "purecrf")
        for key, value in extras.items():
            known = "bigrams columns encoding read_as rules search templates tokenizer".split()
            if key not in known and (key != "version" or value not in (1, 2, 3)):
                raise ValueError(
                    f"the model has {brief(key)}: {brief(value)}, which is unknown here"
                )
        search = extras.get("search", "exact") if search is None else search
        if search not in ("exact", "greedy"):
            raise ValueError(f'search must be "exact" or "greedy", not {brief(search)}')
        self.greedy = search == "greedy"
        self.labels = labels = in_id_order(document.get("labels"), "labels")
        names = in_id_order(document.get("attributes"), "attributes")
        if not 0 < (len(names) + len(labels)) * len(labels) <= 10**8:
            raise ValueError("a model needs labels, and may have up to 100 million weights")
        self.weights = read_rows(document.get("state_features"), names, labels, "state_features")
        pairs = read_rows(document.get("transitions"), labels, labels, "transitions")
        self.transitions = list(pairs.values())
        self.bigrams: dict[str, Entries] = {}
        for name, table in checked(extras.get("bigrams", {}), dict, "bigrams").items():
            rows = enumerate(read_rows(table, labels, labels, f"bigram {brief(name)}").values())
            self.bigrams[name] = [(p, y, w) for p, row in rows for y, w in enumerate(row) if w]
        # "quantization_zero_offset" moves every path's score alike, so it changes no answer.
        self.scale: Any = document.get("quantization_scale")
        if not is_finite(self.scale) or self.scale <= 0:
            raise ValueError(f"quantization_scale is {brief(self.scale)}, not a positive number")
        weights = [w for row in self.transitions for w in row]
        weights += [w for entries in self.bigrams.values() for _, _, w in entries]
        if max(map(abs, weights)) / min(self.scale, 1) > 1e200:
            raise ValueError("the transitions, over quantization_scale, are too large for floats")
        texts = checked(extras.get("templates", []), list, "templates")
        self.templates = [Template(checked(text, str, "a template")) for text in texts]
        needed = [template.columns for template in self.templates]
        self.columns = max([checked(extras.get("columns", 0), int, "columns"), *needed])
        self.rules = Tracker(read_rules(extras.get("rules", {}), labels))

    def tag(self, items: Iterable[Any]) -> list[str]:
        """The best label for each item, among the labellings that obey the model's rules."""
        states, transitions = self.scores(items)
        path = viterbi(states, transitions)
        if path and not self.rules.allows(path):
            path = tracked_viterbi(states, transitions, self.rules, self.greedy)
            if not path and self.greedy:  # it ran into a dead end, which exact tracking avoids
                path = tracked_viterbi(states, transitions, self.rules, greedy=False)
            if not path:
                raise ValueError(f"no labelling of these {len(states)} items obeys the rules")
        return [self.labels[y] for y in path]

    def marginals(self, items: Iterable[Any]) -> list[dict[str, float]]:
        """The probability of every label, for each item. Rules do not change them."""
        states, transitions = self.scores(items)
        shared = divided(self.transitions, self.scale)
        real = [shared if m is self.transitions else divided(m, self.scale) for m in transitions]
        alpha, beta, _ = forward_backward(divided(states, self.scale), real)
        logs = [[a + b for a, b in zip(before, after)] for before, after in zip(alpha, beta)]
        return [dict(zip(self.labels, softmax(row))) for row in logs]

    def scores(self, items: Iterable[Any]) -> tuple[list[Scores], list[Pairs]]:
        """states[t][y] and transitions[t][p][y], which are all that the algorithms read."""
        if isinstance(items, (str, bytes, dict)) or not isinstance(items, Iterable):
            raise ValueError(f"a sequence is a list of items, not {brief(items)}")
        if self.templates:
            rows = [row_cells(t, row, self.columns) for t, row in enumerate(items)]
            unigrams = [one for one in self.templates if one.is_unigram]
            # A B template without cells is already part of self.transitions.
            bigrams = [one for one in self.templates if one.is_bigram and one.cells]
            named = [[(one.expand(rows, t), 1.0) for one in unigrams] for t in range(len(rows))]
            steps = [[one.expand(rows, t) for one in bigrams] for t in range(1, len(rows))]
        else:
            named = [attributes(t, item) for t, item in enumerate(items)]
            steps = [[] for _ in named[1:]]
        states = state_scores(self.weights, named, len(self.labels))
        for t, row in enumerate(states):
            if not isfinite(sum(row) / self.scale):
                raise ValueError(f"item {t}: its scores are too large for floats")
        return states, transition_scores(self.transitions, self.bigrams, steps)


# ---- JSON to weights


def in_id_order(table: Any, where: str) -> list[str]:
    """The names in a table of {name: id}."""
    names = {str(i): name for name, i in checked(table, dict, where).items()}
    if names.keys() != set(map(str, range(len(table)))):
        raise ValueError(f"the ids in {where} must run from 0 to {len(table) - 1}, each used once")
    return [names[str(i)] for i in range(len(table))]


def read_rows(table: Any, names: list[str], labels: list[str], where: str) -> dict[str, Any]:
    """Turn {name + separator + label: weight} into a list of weights for each of `names`."""
    ids = {label: y for y, label in enumerate(labels)}
    rows = {name: [0] * len(labels) for name in names}
    separator = separator_in(checked(table, dict, where), ids)
    for key, weight in table.items():
        name, found, label = key.rpartition(separator)
        if type(weight) not in (int, float) or not is_finite(weight):
            raise ValueError(f"{brief(key)} in {where} is {brief(weight)}, not a finite number")
        if not found or label not in ids or (row := rows.get(name)) is None:
            unknown = f"label {brief(label)}" if label not in ids else f"name {brief(name)}"
            cause = f"has the unknown {unknown}" if found else f"lacks the separator {separator!r}"
            raise ValueError(f"the key {brief(key)} in {where} {cause}")
        row[ids[label]] = weight
    return rows


def separator_in(table: dict[str, Any], labels: Collection[str]) -> str:
    """ingredient-parser 2.7 joins its keys with "|", and later releases with U+001F."""
    _, found, last = next(iter(table), "").rpartition("\x1f")
    return "\x1f" if found and (last in labels or "|" not in last) else "|"


def checked(value: Any, kind: type, where: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{where} must be of type {kind.__name__}, not {brief(value)}")
    return value


def is_finite(value: Any) -> bool:
    try:
        return isfinite(value)
    except (TypeError, ValueError, OverflowError):
        return False


def brief(value: object) -> str:
    """Quote untrusted data for a one-line message, however large or deep it is."""
    quoter = Repr()
    quoter.maxstring, quoter.maxother, quoter.maxlevel = 80, 80, 2
    try:
        return quoter.repr(value)
    except ValueError:  # an int with more digits than Python will print
        return "a huge number"


# ---- Items to attributes


def attributes(t: int, item: Any, prefix: str = "", depth: int = 1) -> Attributes:
    """A list of names or a feature dict, read as python-crfsuite reads it. Repeats add up."""
    if depth > MAX_NESTING:
        raise ValueError(f"item {t}: features nest deeper than the limit of {MAX_NESTING}")
    if len(prefix) > MAX_PREFIX:
        raise ValueError(f"item {t}: nested keys are past the limit of {MAX_PREFIX:,} characters")
    if isinstance(item, (str, bytes)) or not isinstance(item, Iterable):
        expected = "a feature dict or a list of attribute names, as the model was trained on"
        raise ValueError(f"item {t}: expected {expected}, not {brief(item)}")
    pairs: Attributes = []
    entries = item.items() if isinstance(item, dict) else [(name, 1) for name in item]
    for key, value in entries:
        if not isinstance(key, (str, bytes, bytearray)):
            raise ValueError(f"item {t}: an attribute name must be a string, not {brief(key)}")
        name = prefix + as_text(key)
        if isinstance(value, (dict, list, set)):  # {"next": ["a"]} is next:a
            pairs += attributes(t, value, name + ":", depth + 1)
        elif isinstance(value, (str, bytes)):  # {"word": "the"} is word:the
            pairs.append((name + ":" + as_text(value), 1.0))
        elif is_finite(value) and not isinstance(value, Sequence):  # a number, and not its text
            pairs.append((name, float(value)))
        else:
            cause = f"item {t}: feature {brief(name)} has the value {brief(value)}"
            raise ValueError(f"{cause}; use a string, a bool, a finite number, a dict or a list")
    return [(name.partition("\0")[0], value) for name, value in pairs]  # in C, NUL ends a string


def as_text(name: str | bytes | bytearray) -> str:
    # Not str(name): a subclass, such as an enum, may print as other text.
    return str.__str__(name) if isinstance(name, str) else name.decode("utf-8", "surrogateescape")


class Template:
    """A CRF++ template, such as `U05:%x[-1,0]/%x[0,0]`, which makes attributes of nearby cells."""

    def __init__(self, text: str) -> None:
        if not text.startswith(("U", "B")):
            raise ValueError(f"{brief(text)} is no CRF++ template; Wapiti's need the whole package")
        self.is_unigram = text[0] == "U"  # it scores one label
        self.is_bigram = text[0] == "B"  # it scores a pair of labels
        # CRF++ lets the end of the template close a macro. A Java port of it writes +1 for a row.
        parts = re.split(r"%x\[([-+]?[0-9]{0,9})(?:,([0-9]{0,9})(?:\]|\Z)|\Z)", text)
        self.literals: list[str] = parts[::3]
        self.pattern = "%s".join(self.literals)  # U05:%s/%s
        self.cells: list[tuple[int, Any]] = [  # the (row, column) of each %s
            (int(row) if row.strip("-+") else 0, int(column or 0))
            for row, column in zip(parts[1::3], parts[2::3])
        ]
        self.columns: int = max((column + 1 for _, column in self.cells), default=0)
        if "%" in "".join(self.literals):
            raise ValueError(f"template {brief(text)} has a % that is not %x[row,col]")
        if any(abs(row) > REACH for row, _ in self.cells):
            raise ValueError(f"template {brief(text)} looks more than {REACH} rows away")

    def expand(self, rows: Sequence[Sequence[str]], t: int) -> str:
        """The attribute at position t. Rows beyond the ends read _B-1, _B-2... and _B+1, _B+2..."""
        values = []
        for row, column in self.cells:
            at, last = t + row, len(rows) - 1
            beyond = f"_B{at}" if at < 0 else f"_B+{at - last}"
            values.append(rows[at][column] if 0 <= at <= last else beyond)
        return self.pattern % tuple(values)


def row_cells(t: int, row: Any, width: int) -> list[str]:
    """The first `width` strings of a row."""
    if isinstance(row, (str, bytes, dict, set)) or not isinstance(row, Iterable):
        expected = f"this model has templates, so an item is a list of {width} column strings"
        raise ValueError(f"item {t}: {expected}, not {brief(row)}")
    cells = [cell for _, cell in zip(range(width), row)]
    if len(cells) < width:
        raise ValueError(f"item {t}: {len(cells)} columns, but the model needs {width}")
    for column, cell in enumerate(cells):
        if not isinstance(cell, str):
            raise ValueError(f"item {t}: column {column} is {brief(cell)}, not a string")
    return [as_text(cell) for cell in cells]


# ---- Attributes to scores


def state_scores(
    weights: Mapping[str, Scores], items: Sequence[Attributes], label_count: int
) -> list[Scores]:
    """The score of each label at each position."""
    states: list[Scores] = []
    # states[t][y] = sum over the attributes a of item t of value(a) * weights[a][y]
    for item in items:
        scores = [0.0] * label_count
        for attribute, value in item:
            row = weights.get(attribute)
            if row is None:  # the model never saw this attribute
                continue
            for y in range(label_count):
                scores[y] += value * row[y]
        states.append(scores)
    return states


def transition_scores(
    base: Pairs, bigrams: Mapping[str, Entries], steps: Sequence[Sequence[str]]
) -> list[Pairs]:
    """The score of each pair of labels, for each step from one position to the next."""
    # transitions[t][p][y] = base[p][y] + sum over the attributes a of step t of bigrams[a][p][y]
    transitions = []
    for step in steps:
        entries = [entry for attribute in step for entry in bigrams.get(attribute, ())]
        matrix: Any = [list(row) for row in base] if entries else base  # most models share one
        for p, y, weight in entries:
            matrix[p][y] += weight
        transitions.append(matrix)
    return transitions


# ---- Scores to the best path


def viterbi(states: Sequence[Scores], transitions: Sequence[Pairs]) -> Path:
    """The best path. A tie goes to the lowest label, at the last position and then backwards."""
    if not states:
        return []
    labels = range(len(states[0]))

    # best[t][y] is the score of the best path that ends with label y at position t:
    #   best[0][y] = states[0][y]
    #   best[t][y] = max over p of (best[t - 1][p] + transitions[t - 1][p][y]) + states[t][y]
    # back[t][y] is the p that gave that maximum.
    best = [list(states[0])]
    back: list[list[int]] = [[]]
    for t in range(1, len(states)):
        before, matrix = lowered(best[t - 1]), transitions[t - 1]
        scores, pointers = [], []
        for y in labels:
            winner, highest = 0, before[0] + matrix[0][y]
            for p in labels:
                score = before[p] + matrix[p][y]
                if score > highest:
                    winner, highest = p, score
            scores.append(highest + states[t][y])
            pointers.append(winner)
        best.append(scores)
        back.append(pointers)

    # Walk back from the best last label.
    path = [best[-1].index(max(best[-1]))]
    for t in range(len(states) - 1, 0, -1):
        path.append(back[t][path[-1]])
    return path[::-1]


def lowered(totals: list[float]) -> list[float]:
    """The same differences between totals, brought near zero if the highest has grown large."""
    top = max(totals, default=0)
    return [total - top for total in totals] if abs(top) > LARGE_TOTAL else totals


# ---- Rules


class Rule(NamedTuple):
    """One rule, which reads a path label by label. Its state starts at 0, or False."""

    kind: str
    labels: frozenset[int]  # those that the rule is about
    others: frozenset[int] = frozenset()  # those that are banned, or needed before or after
    reset: frozenset[int] = frozenset()

    def step(self, state: int, y: int) -> int | None:
        """The state after label y, or None if y is illegal here."""
        kind, labels, others, reset = self
        if kind == "forbid":  # 1: the label before was one of `labels`
            return None if state and y in others else y in labels
        if kind == "not_first":  # 1: the first label is behind us
            return None if not state and y in labels else 1
        if kind == "not_last":  # 1: the latest label may not be the last
            return y in labels
        if kind == "history":  # 1: one of `others` has come since the last of `reset`
            if y in labels and not state:
                return None
            return y in others or (state and y not in reset)
        if kind == "obligation":  # 1: one of `labels` still waits for one of `others`
            return y in labels or (state and y not in others)
        if kind == "at_least_one":  # 1: one of `labels` has come
            return state or y in labels
        # "contiguous". 1: in the label's one run; 2: that run is over
        if y in labels:
            return None if state == 2 else 1
        return 2 if state else 0

    def may_end(self, state: int) -> bool:
        if self.kind == "at_least_one":
            return state == 1
        return state == 0 or self.kind not in ("not_last", "obligation")


def read_rules(rules: Any, labels: Sequence[str]) -> list[Rule]:
    """The rule language: a dict from each kind of rule to the rules of that kind."""
    ids = {label: y for y, label in enumerate(labels)}
    fields = {"history": ("label", "after", "reset"), "obligation": ("label", "followed_by")}
    found = []

    def group(value: Any, where: str, may_be_empty: bool = True) -> frozenset[int]:
        """The ids of a label, or of a list of them."""
        names = [value] if isinstance(value, str) else checked(value, list, where)
        are_known = all(isinstance(name, str) and name in ids for name in names)
        if not are_known or not (names or may_be_empty):
            raise ValueError(f"the rule {where} has {brief(value)}, not labels of the model")
        return frozenset(ids[name] for name in names)

    for kind, value in checked(rules, dict, '"rules"').items():
        if kind == "forbid":
            for label, banned in checked(value, dict, kind).items():
                found.append(Rule(kind, group(label, kind), group(banned, kind)))
        elif kind in ("not_first", "not_last"):
            found.append(Rule(kind, group(value, kind)))
        elif kind in fields:
            for record in checked(value, list, kind):
                if unknown := checked(record, dict, kind).keys() - fields[kind]:
                    raise ValueError(f"the rule {kind} has the unknown key {brief(min(unknown))}")
                sets = [group(record.get(k, []), f"{kind}.{k}", k == "reset") for k in fields[kind]]
                found.append(Rule(kind, *sets))
        elif kind == "at_least_one":  # a list of groups, or just one group
            is_one = checked(value, list, kind) and all(isinstance(one, str) for one in value)
            found += [Rule(kind, group(one, kind, False)) for one in ([value] if is_one else value)]
        elif kind == "contiguous":
            listed = [value] if isinstance(value, str) else checked(value, list, kind)
            found += [Rule(kind, group([label], kind)) for label in listed]
        elif kind != "comment" and (kind, value) != ("version", 1):
            raise ValueError(f"the rules have {brief(kind)}: {brief(value)}, which is unknown here")
    return found


class Tracker:
    """Any number of rules, followed as one. Its state is a tuple of theirs."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self.start: Any = (0,) * len(rules)
        self.moves: dict[Any, Any] = {}  # the same few come up at every position

    def step(self, state: Any, y: int) -> Any:
        after = self.moves.get((state, y))
        if after is None:
            after = tuple(rule.step(own, y) for rule, own in zip(self.rules, state))
            if len(self.moves) < MAX_CELLS:
                self.moves[state, y] = after
        return None if None in after else after

    def may_end(self, state: Any) -> bool:
        return all(map(Rule.may_end, self.rules, state))

    def allows(self, path: Path) -> bool:
        state = self.start
        for y in path:
            if (state := self.step(state, y)) is None:
                return False
        return self.may_end(state)


class Cell(NamedTuple):
    """The end of a legal path."""

    label: int
    back: int  # the place of the path's previous cell, in the list for t - 1
    score: float
    state: Any  # of the rules


def tracked_viterbi(
    states: Sequence[Scores], transitions: Sequence[Pairs], rules: Tracker, greedy: bool
) -> Path:
    """Viterbi over the legal paths; empty if it finds none. To rule a label out, score it -inf.

    Exact tracking keeps a cell for each rule state and label, and finds the best legal path.
    Greedy tracking keeps one for each label, so it can drop a path that would have ended better.
    """
    # As in Viterbi, but over only those cells c at t - 1 after which the rules allow y:
    #   score = max over such c of (c.score + transitions[t - 1][c.label][y]) + states[t][y]
    table = []
    cells = [Cell(0, 0, 0, rules.start)]  # before the first position, there is the empty path
    for t in range(len(states)):
        before = lowered([cell.score for cell in cells])
        best: dict[Any, Cell] = {}
        for y in range(len(states[t])):
            for back, cell in enumerate(cells):
                after = rules.step(cell.state, y)
                if after is None or states[t][y] == -inf:
                    continue
                score = before[back] + transitions[t - 1][cell.label][y] if t > 0 else 0
                key = y if greedy else (y, after)
                if key not in best or score > best[key].score:
                    best[key] = Cell(y, back, score, after)
            if len(best) > MAX_CELLS:
                raise ValueError(f"the rules need over {MAX_CELLS} cells; use the purecrf package")
        # Sorted by label and then by `back`, so that ties go as they do in Viterbi.
        cells = [Cell(y, back, s + states[t][y], q) for y, back, s, q in sorted(best.values())]
        table.append(cells)

    # Walk back from the best cell that may end the sequence.
    endings = {i: cell.score for i, cell in enumerate(cells) if rules.may_end(cell.state)}
    if not endings:
        return []
    path, back = [], max(endings, key=lambda i: endings[i])
    for cells in reversed(table):
        path.append(cells[back].label)
        back = cells[back].back
    return path[::-1]


# ---- Scores to probabilities


def forward_backward(
    states: Sequence[Scores], transitions: Sequence[Pairs]
) -> tuple[list[Scores], list[Scores], list[float]]:
    """alpha, beta and shifts. Label y at t has the probability exp(alpha[t][y] + beta[t][y]).

    Each row of alpha is shifted so that its exponentials add up to 1, and beta takes the same
    shifts. That keeps the numbers small in a long sequence, and the shifts add up to log Z.
    """
    labels = range(len(states[0]) if states else 0)

    # alpha[t][y] sums the paths from the start that end with label y at position t:
    #   alpha[t][y] = log(sum over p of exp(alpha[t-1][p] + transitions[t-1][p][y])) + states[t][y]
    alpha: list[Scores] = []
    shifts = []
    for t in range(len(states)):
        row = list(states[t])
        if t > 0:
            before, matrix = alpha[t - 1], transitions[t - 1]
            for y in labels:
                row[y] += log_sum_exp([before[p] + matrix[p][y] for p in labels])
        shifts.append(log_sum_exp(row))
        alpha.append([score - shifts[t] for score in row])

    # beta[t][p] sums the ways to go on to the end, after label p at position t:
    #   beta[t][p] = log(sum over y of exp(transitions[t][p][y] + states[t+1][y] + beta[t+1][y]))
    beta: list[Scores] = [[0.0] * len(labels)] * len(states)
    for t in range(len(states) - 2, -1, -1):
        after = [states[t + 1][y] + beta[t + 1][y] - shifts[t + 1] for y in labels]
        matrix = transitions[t]
        beta[t] = [log_sum_exp([matrix[p][y] + after[y] for y in labels]) for p in labels]
    return alpha, beta, shifts


def log_sum_exp(scores: Scores) -> float:
    """log(sum(exp(score))). Taking the highest score out first keeps exp from overflowing."""
    highest = max(scores)
    total = 0.0
    for score in scores:
        total += exp(score - highest)
    return highest + log(total)


def softmax(scores: Scores) -> list[float]:
    """exp(score) for each score, scaled so that they add up to 1."""
    highest = max(scores)
    weights = [exp(score - highest) for score in scores]
    total = sum(weights)
    return [weight / total for weight in weights]


def divided(rows: Pairs, scale: float) -> Pairs:
    return [[score / scale for score in row] for row in rows]
