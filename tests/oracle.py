"""Brute force over all paths in exact arithmetic, sharing no code with the decoders."""

import itertools
import math
from fractions import Fraction

from purecrf import Model

ATTRIBUTES = "abcdef"


def random_model(rng, labels=None, kind=None):
    """Small whole weights tie often; quarters tie too, without being whole."""
    labels = labels or [f"L{i}" for i in range(rng.randint(1, 4))]
    kind = kind or rng.choice(["whole", "quarters", "real", "wide"])
    draw = {
        "whole": lambda: rng.randint(-2, 2),
        "quarters": lambda: rng.randint(-3, 3) / 4,
        "real": lambda: rng.gauss(0, 2),
        "wide": lambda: rng.gauss(0, 30),
    }[kind]

    def row():
        return [draw() for _ in labels]

    scale = rng.choice([1.0, 0.3, 52.9]) if kind == "whole" else 1.0
    return Model(labels, {a: row() for a in ATTRIBUTES}, [row() for _ in labels], scale=scale)


def random_items(rng, length):
    def item():
        names = rng.sample(ATTRIBUTES + "z", rng.randint(0, 3))
        if rng.random() < 0.5:
            return names
        return {name: rng.choice([True, False, 2, -1, 0.5, 1.25]) for name in names}

    return [item() for _ in range(length)]


def all_paths(model, items):
    """(labels, exact real score) of every path, best first; ties by the last label, and back."""
    ids = range(len(model.labels))
    states = []
    for item in items:
        pairs = item.items() if isinstance(item, dict) else [(name, 1) for name in item]
        known = [(model.weights[name], value) for name, value in pairs if name in model.weights]
        states.append([sum(Fraction(r[y]) * Fraction(v) for r, v in known) for y in ids])
    return ranked(model, states, [model.transitions] * (len(items) - 1))


def ranked(model, states, steps):
    # Adding whole numbers of a common unit is as exact as adding fractions, and much quicker.
    rows = itertools.chain(states, *steps)
    unit = Fraction(1, math.lcm(*(Fraction(x).denominator for row in rows for x in row)))

    def in_units(matrix):
        return [[int(Fraction(x) / unit) for x in row] for row in matrix]

    states, steps = in_units(states), list(map(in_units, steps))

    def score(path):
        total = sum(state[y] for state, y in zip(states, path))
        return total + sum(matrix[p][y] for matrix, p, y in zip(steps, path, path[1:]))

    worth = unit / Fraction(model.scale)
    paths = itertools.product(range(len(model.labels)), repeat=len(states))
    scored = sorted((-score(path), path[::-1]) for path in paths)
    return [([model.labels[y] for y in path[::-1]], -loss * worth) for loss, path in scored]


def assert_ranks(found, paths):
    """`found` is the first of `paths`. Huge scores that are one float may come in either order."""
    scores = {tuple(labels): score for labels, score in paths}
    for labels, (expected, score) in zip(found, paths):
        own = scores.pop(tuple(labels))
        assert labels == expected or (abs(score) > 1e8 and math.isclose(own, score, rel_tol=1e-15))


def probabilities(paths):
    weights = [math.exp(max(score - paths[0][1], -2000)) for _, score in paths]
    total = math.fsum(weights)
    return [weight / total for weight in weights]


def marginals(model, paths):
    table = [dict.fromkeys(model.labels, 0.0) for _ in paths[0][0]]
    for (labels, _), probability in zip(paths, probabilities(paths)):
        for row, label in zip(table, labels):
            row[label] += probability
    return table


def obeys(labels, rules):
    """The rule language, by its definitions rather than by automata."""
    positions = range(len(labels))

    def licensed(t, rule):
        return any(
            labels[s] in rule["after"] and not set(labels[s + 1 : t]) & set(rule.get("reset", []))
            for s in range(t)
        )

    runs = [label for label, _ in itertools.groupby(labels)]
    return (
        not any(b in rules.get("forbid", {}).get(a, []) for a, b in zip(labels, labels[1:]))
        and labels[0] not in rules.get("not_first", [])
        and labels[-1] not in rules.get("not_last", [])
        and all(
            licensed(t, rule)
            for rule in rules.get("history", [])
            for t in positions
            if labels[t] == rule["label"]
        )
        and all(
            set(labels[t + 1 :]) & set(rule["followed_by"])
            for rule in rules.get("obligation", [])
            for t in positions
            if labels[t] == rule["label"]
        )
        and all(set(group) & set(labels) for group in rules.get("at_least_one", []))
        and all(runs.count(label) <= 1 for label in rules.get("contiguous", []))
    )


def random_rules(rng, labels):
    def some(least=0):
        return rng.sample(labels, rng.randint(least, min(2, len(labels))))

    rules = {
        "forbid": {label: some() for label in some()},
        "not_first": some(),
        "not_last": some(),
        "history": [{"label": label, "after": some(1), "reset": some()} for label in some()],
        "obligation": [{"label": label, "followed_by": some(1)} for label in some()],
        "at_least_one": [some(1) for _ in some()],
        "contiguous": rng.choice([labels, some()]),
    }
    return {key: value for key, value in rules.items() if rng.random() < 0.45}
