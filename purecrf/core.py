# SPDX-License-Identifier: MIT
# Copyright (c) 2026 The purecrf authors
"""A decoder for linear-chain CRFs. This file needs only the standard library: copy it anywhere.

`load("model.crfsuite").tag([{"word": "the"}, {"word": "kettle"}])` gives a label for each item.
A labelling's score adds up the weights of each item's attributes for its label, and those of the
transitions between neighbouring labels. Tagging finds the labelling that scores highest.

After `Decoder`, the functions follow the data: file, weights, scores, best path, probabilities,
and last the optional rules. Throughout, t is a position, y a label there, and p the one before.
"""

# ruff: noqa: TRY004  (whatever is wrong with the data, the error is a ValueError)
from __future__ import annotations

import os
import re
import struct
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import repeat
from math import exp, hypot, inf, isfinite, log
from operator import add, sub
from reprlib import Repr
from typing import Any, NamedTuple

__version__ = "0.4.0"

Scores = Sequence[float]  # one for each label
Pairs = Sequence[Scores]  # [previous label][label]
Row = list[tuple[int, float]]  # one attribute's (label, weight), for the weights that are not 0
RowOf = Callable[[str], "Row | None"]  # finds an attribute's row, if the model has one
Entries = Sequence[tuple[int, int, float]]  # a sparse Pairs: (previous label, label, weight)
Matrices = Sequence["Matrix"]  # the transitions from each position to the next
Path = list[int]  # a label for each position
TEXT, NESTED = (str, bytes), (dict, list, set)

MAX_LABELS = 2048
MAX_CELLS = 100_000  # pairs of rule state and label, at one position
MAX_PREFIX = 4096  # characters in the keys above a nested value, which each name repeats
MAX_OFFSET = 8  # how many rows away a template may look
MAX_SCORE = 1e200  # so that no sum of scores overflows
LARGE_TOTAL = 10_000  # above this, the top total is subtracted from all, to keep their precision


def load(source: Any = None, search: str | None = None) -> Decoder:
    """Open a CRFsuite or JSON model, given its path or its bytes. It may be gzipped.

    With no source, it is the one that `purecrf vendor -m` wrote beside this file.
    `search` overrides the model's: "exact", or "greedy" to track rules as ingredient-parser does.
    """
    import gzip  # here, so that the purecrf package can start without these
    import zlib

    if source is None:
        source = os.path.splitext(__file__)[0] + ".json.gz"
        loader: Any = __spec__ and __spec__.loader  # it can read from a zip; a script has none
        source = loader.get_data(source) if loader else source
    if isinstance(source, (str, os.PathLike)):
        with open(source, "rb") as file:
            source = file.read()
    data = checked(source, bytes, "a model that is not a path")
    try:
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError(f"the model's gzip data is damaged: {error}") from None
    return Decoder(read_crfsuite(data) if data.startswith(b"lCRF") else read_json(data), search)


class Stored(NamedTuple):
    """What a model file holds."""

    labels: list[str]  # a label's id is its place in this list
    weights: dict[str, Row]  # by attribute
    transitions: Pairs
    bigrams: dict[str, Entries]  # what an attribute adds to `transitions` where it occurs
    scale: float  # stored weight = real weight * scale; 1 unless the model is quantized
    options: dict[str, Any]  # such as "templates" and "rules"


class Decoder:
    """One model. An item is a feature dict, a list of attributes or, with templates, a row."""

    def __init__(self, model: Stored, search: str | None = None) -> None:
        self.labels, self.weights, transitions, self.bigrams, self.scale, options = model
        self.search = options.get("search", "exact") if search is None else search
        if self.search not in ("exact", "greedy"):
            raise ValueError(f'search must be "exact" or "greedy", not {brief(self.search)}')
        texts = checked(options.get("templates", []), list, "templates")
        self.templates = [Template(checked(text, str, "a template")) for text in texts]
        needed = [template.columns for template in self.templates]
        self.columns = max([checked(options.get("columns", 0), int, "columns"), *needed])
        self.rules = read_rules(options.get("rules", {}), self.labels)
        self.transitions = Matrix(transitions)
        banned = {min(rule.labels): rule.others for rule in self.rules if rule.kind == "forbid"}
        self.legal = Matrix([without(row, banned.get(p, ())) for p, row in enumerate(transitions)])

    def tag(self, items: Iterable[object]) -> list[str]:
        """The best label for each item, among the labellings that obey the model's rules."""
        states, steps = self.scores(items)
        path = viterbi(states, transition_scores(self.transitions, steps))
        if not all(rule.allows(path) for rule in self.rules):
            path = legal_path(states, transition_scores(self.legal, steps), self.rules, self.search)
        return [self.labels[y] for y in path]

    def marginals(self, items: Iterable[object]) -> list[dict[str, float]]:
        """The probability of every label, for each item. Rules do not change them."""
        states, steps = self.scores(items)
        steps = [[(p, y, weight / self.scale) for p, y, weight in step] for step in steps]
        transitions = transition_scores(Matrix(divided(self.transitions, self.scale)), steps)
        alpha, beta, _ = forward_backward(divided(states, self.scale), transitions)
        return [dict(zip(self.labels, softmax(list(map(add, a, b))))) for a, b in zip(alpha, beta)]

    def scores(self, items: Iterable[object]) -> tuple[list[Scores], Sequence[Entries]]:
        """Each label's score at each position, and what each step adds to the transitions."""
        if isinstance(items, (str, bytes, dict)) or not isinstance(items, Iterable):
            raise ValueError(f"a sequence is a list of items, not {brief(items)}")
        if not self.templates:
            states = state_scores(self.weights.get, items, len(self.labels))
            return states, [()] * (len(states) - 1)
        rows = [row_cells(t, row, self.columns) for t, row in enumerate(items)]
        columns = [BEFORE + column + AFTER for column in zip(*rows)] or [()] * self.columns
        unigrams = expand([one for one in self.templates if one.is_unigram], columns, len(rows))
        # A B template without cells is already part of self.transitions.
        varying = [one for one in self.templates if one.is_bigram and one.cells]
        bigrams = expand(varying, columns, len(rows))[1:]
        steps = [[one for name in step for one in self.bigrams.get(name, ())] for step in bigrams]
        return state_scores(self.weights.get, unigrams, len(self.labels)), steps


# ---- Files to weights


def read_crfsuite(data: bytes, encoding: str = "utf-8") -> Stored:
    """CRFsuite's binary model. Its indexes are not needed: the names and weights lie in order."""

    def chunk(start: int, tag: bytes) -> bytes:
        size = int.from_bytes(data[start + 4 : start + 8], "little")
        if not data.startswith(tag, start) or start + size > len(data):
            raise ValueError(f"no whole {tag.decode()} chunk at offset {start}")
        return data[start : start + size]

    def names(table: bytes, count: int) -> Iterator[str]:
        end = 2072  # of the table's header. Each record is an id, a length, a name and a NUL.
        for expected in range(count):
            number, length = struct.unpack_from("<II", table, end)
            start, end = end + 8, end + 8 + length
            if number != expected or not length or table[end - 1]:
                raise ValueError(f"name {expected} of {count:,} is broken")
            yield table[start : end - 1].decode(encoding, "surrogateescape")

    try:
        size, form, label_count, attribute_count = struct.unpack_from("<4xI8s4xII", data)
        features_at, labels_at, names_at = struct.unpack_from("<III", data, 28)
        if size > len(data):
            raise ValueError(f"it is cut short: expected {size} bytes, found {len(data)}")
        if form != b"FOMCd\0\0\0":  # a first-order chain, in version 100 of the format
            raise ValueError(f"its type and version are unknown: {form!r}")
        labels = list(names(chunk(labels_at, b"CQDB"), label_count))
        weights: dict[str, Row] = {a: [] for a in names(chunk(names_at, b"CQDB"), attribute_count)}
        features = chunk(features_at, b"FEAT")
        counts = len(set(labels)), len(weights), (len(features) - 12) / 20
        if counts != (label_count, attribute_count, *struct.unpack_from("<I", features, 8)):
            raise ValueError("a name is listed twice, or the weights are miscounted")
        followers: list[Row] = [[] for _ in labels]
        rows = list(weights.values()), followers
        for kind, source, y, weight in struct.iter_unpack("<IIId", features[12:]):
            if kind < 2:  # 0 is an attribute's weight, and 1 a transition. CRFsuite ignores others.
                if y >= label_count or not -MAX_SCORE < weight < MAX_SCORE:
                    raise ValueError(f"name {source} has the unusable weight {weight} for id {y}")
                rows[kind][source].append((y, weight))
    except (struct.error, IndexError):
        raise ValueError("damaged CRFsuite model: it is cut short, or points astray") from None
    except ValueError as error:
        raise ValueError(f"damaged CRFsuite model: {error}") from None
    return Stored(labels, weights, list(dense(followers, label_count)), {}, 1.0, {})


def read_json(data: bytes) -> Stored:
    """ingredient-parser's schema, with options under the key "purecrf"."""
    import json

    try:
        document = checked(json.loads(data), dict, "the model")
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"no CRFsuite model, and malformed JSON: {error}") from None
    options = checked(document.get("purecrf", {}), dict, '"purecrf"')
    if (version := options.get("version", 1)) not in (1, 2, 3):
        raise ValueError(f"the model has format version {brief(version)}; upgrade purecrf")
    used = {"bigrams", "columns", "rules", "search", "templates", "version"}
    for key in options.keys() - used - {"encoding", "read_as", "tokenizer"}:  # for the package
        raise ValueError(f'"purecrf" has the unknown key {brief(key)}')
    labels = in_id_order(document.get("labels"), '"labels"')
    names = in_id_order(document.get("attributes"), '"attributes"')
    weights = read_rows(document.get("state_features"), names, labels, '"state_features"')
    followers = read_rows(document.get("transitions"), labels, labels, '"transitions"')
    transitions = list(dense(followers.values(), len(labels)))
    bigrams: dict[str, Entries] = {}
    for name, table in checked(options.pop("bigrams", {}), dict, '"bigrams"').items():
        rows = read_rows(table, labels, labels, f"bigram {brief(name)}").values()
        bigrams[name] = [(p, y, weight) for p, row in enumerate(rows) for y, weight in row]
    # "quantization_zero_offset" moves every path's score alike, so it changes no answer.
    scale = document.get("quantization_scale")
    if type(scale) not in (int, float) or not 1e-100 < scale < MAX_SCORE:
        raise ValueError(f'"quantization_scale" is {brief(scale)}, not a usable positive number')
    return Stored(labels, weights, transitions, bigrams, scale, options)


def in_id_order(table: Any, where: str) -> list[str]:
    """The names in a table of {name: id}."""
    if list(checked(table, dict, where).values()) == list(range(len(table))):
        return list(table)
    names = {str(i): name for name, i in table.items()}
    if names.keys() != set(map(str, range(len(table)))):
        raise ValueError(f"the ids in {where} must run from 0 to {len(table) - 1}, each used once")
    return [names[str(i)] for i in range(len(table))]


def read_rows(table: Any, names: list[str], labels: list[str], where: str) -> dict[str, Row]:
    """Turn {name + separator + label: weight} into a row for each of `names`."""
    ids = {label: y for y, label in enumerate(labels)}
    rows: dict[str, Row] = {name: [] for name in names}
    # ingredient-parser 2.7 joins its keys with "|", and later releases with U+001F.
    _, found, last = next(iter(checked(table, dict, where)), "").rpartition("\x1f")
    separator = "\x1f" if found and (last in ids or "|" not in last) else "|"
    for key, weight in table.items():
        name, found, label = key.rpartition(separator)
        if type(weight) not in (int, float) or not abs(weight) < MAX_SCORE:
            raise ValueError(f"{brief(key)} in {where} is {brief(weight)}, not a usable number")
        if not found or label not in ids or (row := rows.get(name)) is None:
            unknown = f"label {brief(label)}" if label not in ids else f"name {brief(name)}"
            cause = f"has the unknown {unknown}" if found else f"lacks the separator {separator!r}"
            raise ValueError(f"the key {brief(key)} in {where} {cause}")
        row.append((ids[label], weight))
    return rows


def dense(rows: Iterable[Row], label_count: int) -> Iterator[list[float]]:
    """Each row as a list with a weight for every label."""
    if not 0 < label_count <= MAX_LABELS:
        raise ValueError(f"the model has {label_count or 'no'} labels; the limit is {MAX_LABELS:,}")
    for row in rows:
        weights: list[float] = [0] * label_count
        for y, weight in row:
            weights[y] += weight
        yield weights


def checked(value: object, kind: type, where: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{where} must be of type {kind.__name__}, not {brief(value)}")
    return value


def brief(value: object) -> str:
    """Quote untrusted data for a one-line message, however large or deep it is."""
    quoter = Repr()
    quoter.maxstring, quoter.maxother, quoter.maxlevel = 80, 80, 2
    try:
        return quoter.repr(value)
    except ValueError:  # an int with more digits than Python will print
        return "a huge number"


# ---- Items to scores


def state_scores(row_of: RowOf, items: Iterable[object], label_count: int) -> list[Scores]:
    """states[t][y] = sum over the attributes a of item t of value(a) * weight(a, y)"""
    states: list[Scores] = []
    for t, item in enumerate(items):
        if type(item) is not dict and (isinstance(item, TEXT) or not isinstance(item, Iterable)):
            raise ValueError(f"item {t}: expected a feature dict or a list, not {brief(item)}")
        scores = [0.0] * label_count
        try:
            add_weights(scores, row_of, item, "")
        except (TypeError, RecursionError) as error:
            raise ValueError(f"item {t}: {error}") from None
        if not hypot(*scores) < MAX_SCORE:
            raise ValueError(f"item {t}: its scores are too large for floats")
        states.append(scores)
    return states


def add_weights(scores: Any, row_of: RowOf, item: Any, prefix: str) -> None:
    """Add the weights of a feature dict or a list of names, read as python-crfsuite reads it."""
    for key, value in item.items() if isinstance(item, dict) else zip(item, repeat(True)):
        if value is False:
            continue
        if type(key) is not str:
            key = as_text(key)
        if value is True:  # {"first": True} is first
            name = prefix + key
        elif type(value) is str:  # {"word": "the"} is word:the
            name = f"{prefix}{key}:{value}"
        elif isinstance(value, NESTED):  # {"next": ["a"]} is next:a
            if len(prefix) + len(key) >= MAX_PREFIX:
                raise TypeError(f"nested keys are past the limit of {MAX_PREFIX:,} characters")
            add_weights(scores, row_of, value, f"{prefix}{key}:")
            continue
        elif isinstance(value, TEXT):
            name = f"{prefix}{key}:{as_text(value)}"
        else:  # {"length": 3} is length, with three times its weights
            factor = as_number(prefix + key, value)
            row = row_of((prefix + key).partition("\0")[0])
            for y, weight in row if row and factor else ():
                scores[y] = scores[y] + weight * factor
            continue
        row = row_of(name)
        if row is None and "\0" in name:  # in C, that ends a string
            row = row_of(name.partition("\0")[0])
        for y, weight in row or ():
            scores[y] = scores[y] + weight  # most of the time goes here, and += is slower


def as_number(name: str, value: Any) -> float:
    try:
        if isfinite(value) and not hasattr(value, "split"):  # a number, and not its text
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise TypeError(f"feature {brief(name)} has the value {brief(value)}, not text or a number")


def as_text(name: object) -> str:
    if not isinstance(name, TEXT):
        raise TypeError(f"an attribute name must be a string, not {brief(name)}")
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
        if any(abs(row) > MAX_OFFSET for row, _ in self.cells):
            raise ValueError(f"template {brief(text)} looks more than {MAX_OFFSET} rows away")


BEFORE = tuple(f"_B-{k}" for k in range(MAX_OFFSET, 0, -1))  # what rows beyond the ends read
AFTER = tuple(f"_B+{k}" for k in range(1, MAX_OFFSET + 1))


def expand(templates: Sequence[Template], columns: Any, length: int) -> list[tuple[str, ...]]:
    """Per position, each template's attribute. A column is BEFORE, its cells, and AFTER."""
    by_template = []
    for template in templates:
        cells = [columns[c][MAX_OFFSET + r : MAX_OFFSET + r + length] for r, c in template.cells]
        values = zip(*cells) if cells else [()] * length
        by_template.append([template.pattern % filling for filling in values])
    return list(zip(*by_template)) or [()] * length


def row_cells(t: int, row: Any, width: int) -> list[str]:
    """The first `width` strings of a row."""
    is_row = isinstance(row, Iterable) and not isinstance(row, (str, bytes, dict, set))
    cells = list(row)[:width] if is_row else []
    if not is_row or len(cells) < width or not all(isinstance(cell, str) for cell in cells):
        expected = f"this model has templates, so an item is a list of {width} column strings"
        raise ValueError(f"item {t}: {expected}, not {brief(cells or row)}")
    return [as_text(cell) for cell in cells]


class Matrix(list[list[float]]):
    """The transitions, as matrix[p][y]. A row of `reach` is worked out when it is first needed."""

    def __init__(self, rows: Pairs) -> None:
        super().__init__(list(map(float, row)) for row in rows)  # ints among floats are slower
        self.reaches: dict[int, Scores] = {}

    def reach(self, best: int) -> Scores:
        """For each label p, the most that it can gain on the label `best` in one transition."""
        # reach[p] = max over the y that may follow p of (matrix[p][y] - matrix[best][y])
        if best not in self.reaches:
            own = [max(weight, -1e300) for weight in self[best]]  # since -inf - -inf is NaN
            self.reaches[best] = [max(map(sub, row, own)) + 1e-9 for row in self]  # for rounding
        return self.reaches[best]


def transition_scores(base: Matrix, steps: Iterable[Entries]) -> list[Matrix]:
    """transitions[t][p][y] = base[p][y] + what the step from position t to t + 1 adds to it"""
    transitions = []
    for step in steps:
        matrix = Matrix(base) if step else base  # in most models, no step adds anything
        for p, y, weight in step:
            matrix[p][y] += weight
        transitions.append(matrix)
    return transitions


# ---- Scores to the best path


def viterbi(states: Sequence[Scores], transitions: Matrices) -> Path:
    """The best path. A tie goes to the lowest label, at the last position and then backwards."""
    if not states:
        return []
    labels = range(len(states[0]))

    # best[y] is the score of the best path that ends with label y at position t:
    #   best[y] = max over p of (before[p] + matrix[p][y]) + states[t][y]
    # where `before` is `best` at t - 1. back[t - 1][y] is the p that gave that maximum.
    best, back = states[0], []
    for matrix, scores in zip(transitions, states[1:]):
        before, top = lowered(best)
        leader = before.index(top)
        # Extend the leader's path first. Then skip each p that is too far behind to catch up.
        highest, winners = [top + weight for weight in matrix[leader]], [leader] * len(labels)
        reach = matrix.reach(leader)
        for p in labels:
            if before[p] + reach[p] >= top and p != leader:
                total, row = before[p], matrix[p]
                for y in labels:
                    if total + row[y] < highest[y]:
                        continue
                    if total + row[y] > highest[y] or p < winners[y]:
                        highest[y], winners[y] = total + row[y], p
        best = list(map(add, highest, scores))
        back.append(winners)

    # Walk back from the best last label.
    path = [best.index(max(best))]
    for winners in reversed(back):
        path.append(winners[path[-1]])
    return path[::-1]


def lowered(totals: Scores) -> tuple[Scores, float]:
    """The totals and their highest, all brought down to 0 if that has grown large."""
    top = max(totals)
    return ([total - top for total in totals], 0) if LARGE_TOTAL < abs(top) < inf else (totals, top)


# ---- Scores to probabilities


def forward_backward(states: Pairs, transitions: Sequence[Pairs]) -> tuple[Pairs, Pairs, Scores]:
    """alpha, beta and shifts. Label y at t has the probability exp(alpha[t][y] + beta[t][y]).

    Each row of alpha is shifted so that its exponentials add up to 1, and beta takes the same
    shifts. That keeps the numbers small in a long sequence, and the shifts add up to log Z.
    """
    # alpha[t][y] sums the paths from the start that end with label y at position t:
    #   alpha[t][y] = log(sum over p of exp(alpha[t-1][p] + transitions[t-1][p][y])) + states[t][y]
    alpha: list[Scores] = []
    shifts = []
    for t, scores in enumerate(states):
        if t > 0:
            ways = [list(map(add, alpha[t - 1], column)) for column in zip(*transitions[t - 1])]
            scores = list(map(add, map(log_sum_exp, ways), scores))
        shifts.append(log_sum_exp(scores))
        alpha.append([score - shifts[t] for score in scores])

    # beta[t][p] sums the ways to go on to the end, after label p at position t:
    #   beta[t][p] = log(sum over y of exp(transitions[t][p][y] + states[t+1][y] + beta[t+1][y]))
    beta: list[Scores] = [[0.0] * len(scores) for scores in states]
    for t in range(len(states) - 2, -1, -1):
        after = [score - shifts[t + 1] + rest for score, rest in zip(states[t + 1], beta[t + 1])]
        beta[t] = [log_sum_exp(list(map(add, row, after))) for row in transitions[t]]
    return alpha, beta, shifts


def log_sum_exp(scores: Scores) -> float:
    """log(sum(exp(score))). Taking the highest score out first keeps exp from overflowing."""
    top = max(scores)
    return top + log(sum([exp(score - top) for score in scores]))


def softmax(scores: Scores) -> list[float]:
    """exp(score) for each score, scaled so that they add up to 1."""
    scores, _ = lowered(scores)
    log_total = log_sum_exp(scores)
    return [exp(score - log_total) for score in scores]


def divided(rows: Pairs, scale: float) -> Pairs:
    return [[score / scale for score in row] for row in rows]


# ---- Rules, which only a JSON model can store


class Rule(NamedTuple):
    """One rule, which reads a path label by label. Its state starts at 0."""

    kind: str
    labels: frozenset[int]  # those that the rule is about
    others: frozenset[int] = frozenset()  # those that are banned, or needed before or after
    reset: frozenset[int] = frozenset()

    def step(self, state: int, y: int) -> int | None:
        """The state after label y, or None if y is illegal here."""
        kind, is_subject = self.kind, y in self.labels
        if kind == "contiguous":  # 1: in the label's one run; 2: that run is over
            if is_subject:
                return None if state == 2 else 1
            return 2 if state else 0
        if kind == "forbid":  # 1: the label before was one of `labels`
            return None if state and y in self.others else is_subject
        if kind == "not_first":  # 1: the first label is behind us
            return None if not state and is_subject else 1
        if kind == "not_last":  # 1: the latest label may not be the last
            return is_subject
        if kind == "history":  # 1: one of `others` has come since the last of `reset`
            if is_subject and not state:
                return None
            return y in self.others or (state and y not in self.reset)
        if kind == "obligation":  # 1: one of `labels` still waits for one of `others`
            return is_subject or (state and y not in self.others)
        return state or is_subject  # "at_least_one". 1: one of `labels` has come

    def may_end(self, state: int) -> bool:
        if self.kind == "at_least_one":
            return bool(state)
        return not state or self.kind not in ("not_last", "obligation")

    def allows(self, path: Path) -> bool:
        state: Any = 0
        for y in path:
            if (state := self.step(state, y)) is None:
                return False
        return not path or self.may_end(state)


def read_rules(rules: object, labels: Sequence[str]) -> list[Rule]:
    """The rule language: a dict from each kind of rule to the rules of that kind."""
    ids = {label: y for y, label in enumerate(labels)}
    fields = {"history": ("label", "after", "reset"), "obligation": ("label", "followed_by")}
    found = []

    def listed(value: object, where: str) -> list[Any]:
        return [value] if isinstance(value, str) else checked(value, list, f"the rule {where}")

    def group(value: object, where: str, may_be_empty: bool = True) -> frozenset[int]:
        """The ids of a label, or of a list of them."""
        for name in listed(value, where):
            if not isinstance(name, str) or name not in ids:
                raise ValueError(f"the rule {where} has the unknown label {brief(name)}")
        if not (value or may_be_empty):
            raise ValueError(f"the rule {where} needs at least one label")
        return frozenset(ids[name] for name in listed(value, where))

    for kind, value in checked(rules, dict, "the rules").items():
        if kind == "forbid":
            for label, banned in checked(value, dict, "the rule forbid").items():
                found.append(Rule(kind, group(label, kind), group(banned, kind)))
        elif kind in ("not_first", "not_last"):
            found.append(Rule(kind, group(value, kind)))
        elif keys := fields.get(kind):
            for record in listed(value, kind):
                for key in checked(record, dict, f"each rule in {kind}").keys() - keys:
                    raise ValueError(f"the rule {kind} has the unknown key {brief(key)}")
                groups = [group(record.get(k, []), f"{kind}.{k}", k == "reset") for k in keys]
                found.append(Rule(kind, *groups))
        elif kind == "at_least_one":  # a list of groups, or just one group
            is_one = value and all(isinstance(one, str) for one in listed(value, kind))
            for one in [value] if is_one else listed(value, kind):
                found.append(Rule(kind, group(one, kind, may_be_empty=False)))
        elif kind == "contiguous":
            found += [Rule(kind, frozenset([y])) for y in sorted(group(value, kind))]
        elif kind != "comment" and (kind, value) != ("version", 1):
            raise ValueError(f"the rules have {brief(kind)}: {brief(value)}, which is unknown here")
    return found


def without(scores: Scores, labels: Container[int]) -> Scores:
    return [-inf if y in labels else score for y, score in enumerate(scores)]


def legal_path(states: list[Scores], transitions: Matrices, rules: list[Rule], search: str) -> Path:
    """The best path that obeys the rules. Pairs that they forbid must already score -inf."""
    for rule in rules:
        if rule.kind in ("not_first", "not_last"):
            t = 0 if rule.kind == "not_first" else -1
            states[t] = without(states[t], rule.labels)
    if search == "greedy":
        tracked = [rule for rule in rules if rule.kind != "forbid"]
        if path := tracked_viterbi(states, transitions, tracked, greedy=True):
            return path  # or else it ran into a dead end, which exact tracking avoids

    # Each tracked rule multiplies the work, so track only those that some answer has broken.
    path, tracked = viterbi(states, transitions), []
    while broken := [rule for rule in rules if not rule.allows(path)]:
        tracked += broken
        if not (path := tracked_viterbi(states, transitions, tracked, greedy=False)):
            raise ValueError(f"no labelling of these {len(states)} items obeys the rules")
    return path


def tracked_viterbi(states: Pairs, transitions: Matrices, rules: list[Any], greedy: bool) -> Path:
    """Viterbi over the legal paths; empty if it finds none. To rule a label out, score it -inf.

    Exact tracking keeps a cell for each label and state of the rules, and finds the best path.
    Greedy tracking keeps one for each label, so it can drop a path that would have ended better.
    """
    labels = range(len(states[0]))

    @cache
    def moves(q: Any) -> list[tuple[int, Any]]:
        """Each label that is legal when the rules are in the states q, and their next states."""
        steps = [tuple([rule.step(own, y) for rule, own in zip(rules, q)]) for y in labels]
        return [(y, after) for y, after in enumerate(steps) if None not in after]

    # A cell ends a legal path. It is (label, place of the cell before it, rule states, score).
    # As in Viterbi, but over only those cells c at t - 1 after which the rules allow y:
    #   score = max over such c of (c's score + matrix[c's label][y]) + states[t][y]
    table = [[(0, 0, (0,) * len(rules), 0.0)]]  # before the first position: the empty path
    for matrix, scores in zip([Matrix([[0.0] * len(labels)]), *transitions], states):
        before, _ = lowered([score for *_, score in table[-1]] or [0])
        cells = [(total, p, q) for total, (p, _, q, _) in zip(before, table[-1])]
        leaders = {q: (total, p) for total, p, q in sorted(cells, key=lambda cell: cell[0])}
        best: dict[Any, Any] = {}
        for back, (total, p, q) in enumerate(cells):
            top, leader = leaders[q]  # the best cell after which the same labels are legal
            for y, after in moves(q) if total + matrix.reach(leader)[p] >= top else ():
                score, key = total + matrix[p][y], y if greedy else (y, after)
                if key not in best or score > best[key][-1]:
                    best[key] = y, back, after, score
            if len(best) > MAX_CELLS:
                raise ValueError(f"the rules need over {MAX_CELLS} cells; use the purecrf package")
        # Sorted by label and then by `back`, so that ties go as they do in Viterbi.
        ended = [(y, back, q, score + scores[y]) for y, back, q, score in sorted(best.values())]
        table.append([cell for cell in ended if cell[-1] > -inf])

    # Walk back from the best cell that may end the sequence.
    endings = {
        place: score
        for place, (_, _, q, score) in enumerate(table[-1])
        if all(rule.may_end(own) for rule, own in zip(rules, q))
    }
    path, back = [], max(endings, key=endings.__getitem__, default=0)
    while endings and len(table) > 1:
        y, back, _, _ = table.pop()[back]
        path.append(y)
    return path[::-1]
