"""The full vendored file's paths and probabilities, against brute force."""

import math
import random

import oracle
import pytest
from lone_copy import EVERY_KEY, PLAIN, alone, as_json, assert_close
from support import ROOT, output

import purecrf
from purecrf import Model


def respelled(rng, rules):
    """The same rules, in any of the other ways that a rules file may put them."""

    def names(labels):
        return rng.choice([labels, labels * 2, *(labels if len(labels) == 1 else [])])

    def record(rule):
        spelled = {key: names([v] if key == "label" else v) for key, v in rule.items()}
        return {key: value for key, value in spelled.items() if value or rng.random() < 0.5}

    def spelled(key, value):
        if key == "forbid":
            return {label: names(banned) for label, banned in value.items()}
        if key in ("history", "obligation"):
            return list(map(record, value))
        if key == "at_least_one":
            if len(value) == 1 and rng.random() < 0.5:
                return value[0]
            return [names(group) if i else group for i, group in enumerate(value)]
        return names(value)

    extras = rng.choice([{}, {"version": 1}, {"comment": "any words"}])
    return {**extras, **{key: spelled(key, value) for key, value in rules.items()}}


def random_case(seed):
    """A model with rules, a sequence, and its paths, best first. Floats add these exactly."""
    rng = random.Random(seed)
    labels = ["P", "Q", "PQ", "R"][: rng.randint(1, 4)]  # "PQ" is a label, and not a list of two
    model = oracle.random_model(rng, labels, rng.choice(["whole", "whole", "quarters"]))
    items, rules = oracle.random_items(rng, rng.randint(1, 4)), oracle.random_rules(rng, labels)
    paths = oracle.all_paths(model, items)
    legal = [(path, score) for path, score in paths if oracle.obeys(path, rules)]
    return as_json(model, rules=respelled(rng, rules)), items, paths, legal


def test_exact_rules_equal_brute_force(tmp_path):
    cases = list(map(random_case, range(600)))
    answers = alone(tmp_path, [(model, None, [items]) for model, items, _, _ in cases])
    changed = tied = impossible = 0
    for seed, ((_, _, paths, legal), [(labels, message)]) in enumerate(zip(cases, answers)):
        if legal:
            assert labels == legal[0][0], seed
            changed += labels != paths[0][0]
            tied += len(legal) > 1 and legal[0][1] == legal[1][1]
        else:
            assert labels is None and "rules" in message, seed
            impossible += 1
    assert min(changed, tied, impossible) > 20


def test_greedy_rules_give_a_legal_labelling_whenever_there_is_one(crf):
    worse = 0
    for seed in range(400):
        model, items, _, legal = random_case(seed)
        decoder = crf.load(model, search="greedy")
        if legal:
            labels = decoder.tag(items)
            assert labels in [path for path, _ in legal], seed
            assert labels == purecrf.Tagger(purecrf.load(model), search="greedy").tag(items), seed
            worse += labels != legal[0][0]
        else:
            with pytest.raises(ValueError, match="rules"):
                decoder.tag(items)
    assert worse


@pytest.mark.parametrize("kind", ["history", "obligation"])
def test_one_rule_may_govern_several_labels(crf, kind):
    for seed in range(40):
        rng = random.Random(seed)
        model, items = oracle.random_model(rng, list("PQR"), "whole"), oracle.random_items(rng, 4)
        subjects, other = rng.sample(model.labels, 2), [rng.choice(model.labels)]
        rest = {"after": other, "reset": ["Q"]} if kind == "history" else {"followed_by": other}
        apart = {kind: [{"label": label, **rest} for label in subjects]}
        best = next(p for p, _ in oracle.all_paths(model, items) if oracle.obeys(p, apart))
        together = {kind: [{"label": subjects, **rest}]}
        assert crf.load(as_json(model, rules=together)).tag(items) == best, seed


def test_labels_and_marginals_without_rules_equal_brute_force(crf):
    for seed in range(150):
        rng = random.Random(seed)
        model, items = oracle.random_model(rng), oracle.random_items(rng, rng.randint(1, 4))
        decoder, paths = crf.load(as_json(model)), oracle.all_paths(model, items)
        assert decoder.labels == model.labels
        assert decoder.tag(items) == paths[0][0], seed
        assert_close(decoder.marginals(items), oracle.marginals(model, paths), 1e-9)


def textbook_viterbi(states, transitions):
    """Every pair of labels is tried. `max` keeps the first of a tie, which is the lowest label."""
    labels = range(len(states[0]))
    best, paths = states[0], [[y] for y in labels]
    for matrix, scores in zip(transitions, states[1:]):
        ways = [[best[p] + matrix[p][y] for p in labels] for y in labels]
        paths = [[*paths[way.index(max(way))], y] for y, way in enumerate(ways)]
        best = [max(way) + score for way, score in zip(ways, scores)]
    return paths[best.index(max(best))], max(best)


def random_lattice(rng):
    count, length = rng.choice([1, 2, 3, 5, 12, 30]), rng.randint(1, 8)
    spread, banned = rng.choice([0, 1, 3, 40]), rng.choice([0, 0, 0.3, 0.7])
    is_real = rng.random() < 0.3

    def row(banned):
        draw = rng.uniform if is_real else rng.randint  # whole numbers tie
        return [-math.inf if rng.random() < banned else draw(-spread, spread) for _ in range(count)]

    matrices = [[row(banned) for _ in range(count)] for _ in range(rng.choice([1, 3]))]
    return [row(banned / 4) for _ in range(length)], matrices


def test_the_pruned_viterbi_equals_the_textbooks(crf):
    compared = 0
    for seed in range(1000):
        rng = random.Random(seed)
        states, matrices = random_lattice(rng)
        transitions = rng.choices(list(map(crf.Matrix, matrices)), k=len(states) - 1)
        expected, score = textbook_viterbi(states, transitions)
        path = crf.viterbi(states, transitions)
        if score > -math.inf:  # or else no path is better than another
            assert path == expected, seed
            compared += 1
    assert compared > 800


def test_pruning_keeps_a_tie_that_rounding_hides(crf):
    # Both ways into label 0 score 0.7, and yet 0.0 + (0.7 - 0.3) is less than 0.4.
    states, transitions = [[0.0, 0.4], [1.0, 0.0]], [crf.Matrix([[0.7, 0.4], [0.3, 0.8]])]
    assert crf.viterbi(states, transitions) == textbook_viterbi(states, transitions)[0] == [0, 0]


def test_bioes_with_73_labels_equals_the_package(crf, tmp_path):
    rng = random.Random(0)
    labels = ["O", *(f"{role}-{kind}" for kind in range(18) for role in "BIES")]
    model, ruled = oracle.random_model(rng, labels, "real"), tmp_path / "ruled.json"
    purecrf.save(model, tmp_path / "free.json")
    output("convert", tmp_path / "free.json", ruled, "--constraints=bioes")
    sequences = [oracle.random_items(rng, rng.randint(1, 15)) for _ in range(30)]
    expected = list(map(purecrf.Tagger(model, "bioes").tag, sequences))
    assert list(map(crf.load(ruled).tag, sequences)) == expected
    assert list(map(purecrf.Tagger(model).tag, sequences)) != expected


def test_a_long_sequence_with_large_weights_does_not_overflow(crf):
    model = Model(["P", "Q"], {"p": [900, 0], "even": [900, 900 + math.log(3)]}, [[0, 0], [0, 0]])
    decoder, items = crf.load(as_json(model)), [["p"], ["even"]] * 1000
    assert decoder.tag(items) == ["P", "Q"] * 1000
    assert_close(decoder.marginals(items), [{"P": 1, "Q": 0}, {"P": 0.25, "Q": 0.75}] * 1000, 1e-6)


@pytest.mark.parametrize("model", [EVERY_KEY, as_json(PLAIN)], ids=["rules", "none"])
def test_an_empty_sequence_is_always_legal(crf, model):
    assert crf.load(model).tag([]) == crf.load(model).marginals([]) == []


def test_the_bundled_models_rules_fit(crf):
    tagger = purecrf.Tagger(purecrf.load())
    decoder = crf.load(ROOT / "purecrf/data/ingredients-en.json.gz")
    for line in (ROOT / "examples/input.txt").read_text("utf-8").splitlines()[:20]:
        rows = tagger.tokenize(line)[1]
        assert decoder.tag(rows) == tagger.tag(rows)


def test_the_bundled_models_rules_never_count_towards_the_cell_limit(crf, monkeypatch):
    monkeypatch.setattr(crf, "MAX_CELLS", 0)  # so it holds for any length
    model = purecrf.load()
    labels, rng = model.labels, random.Random(0)
    weights = {y: [int(y == other) for other in labels] for y in labels}
    flat = Model(labels, weights, [[0] * len(labels) for _ in labels])
    items = [[y] for y in rng.choices(labels, k=300)] + [["NAME_VAR"], ["PUNC"]]
    answer = crf.load(as_json(flat, rules=model.rules)).tag(items)
    assert answer == purecrf.Tagger(flat, model.rules).tag(items)


def test_past_the_cell_limit_the_error_points_to_the_package(crf, monkeypatch):
    monkeypatch.setattr(crf, "MAX_CELLS", 1000)
    labels = [f"L{i}" for i in range(24)]
    weights = {y: [int(y == other) for other in labels] for y in labels}
    model = as_json(Model(labels, weights, [[0] * 24] * 24), rules={"contiguous": labels})
    items = [[y] for y in labels[:12] * 2]
    with pytest.raises(ValueError, match=r"(?s)(?=.*\d.* cells)(?=.*purecrf)"):
        crf.load(model).tag(items)
    assert oracle.obeys(crf.load(model, search="greedy").tag(items), {"contiguous": labels})
