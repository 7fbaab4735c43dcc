"""Two quick routes, against sums that are worked out here term by term."""

import gc
import math
import pickle
import random
import tracemalloc

import oracle
import pytest
from pytest import approx

import purecrf
from purecrf import Model, Tagger


@pytest.mark.parametrize("count", [1, 2, 3, 12, 100])
@pytest.mark.parametrize("size", [1e-4, 1, 300])
@pytest.mark.parametrize("bits", [None, 12])
def test_real_valued_features_score_their_weighted_sum(count, size, bits):
    rng = random.Random(count)
    weights = {f"in:v{i}": [rng.gauss(0, 0.1), 0, rng.gauss(0, 0.1)] for i in range(count)}
    model = Model(list("PQR"), {**weights, "word:a": [0, 1, 0]}, [[0] * 3] * 3)
    model = purecrf.quantize(model, bits) if bits else model
    tagger = Tagger(model)
    for _ in range(3):  # the same keys come again, with other values
        vectors = [{f"v{i}": rng.gauss(0, size) for i in range(count + 1)} for _ in range(3)]
        vectors[1]["v0"] = 0.0  # a whole number takes another route
        states = tagger.decode([{"word": "a", "in": vector} for vector in vectors]).lattice.states
        for vector, scores in zip(vectors, states):
            terms = [(1, "word:a"), *((value, f"in:{key}") for key, value in vector.items())]
            rows = [(value, model.weights.get(name, [0] * 3)) for value, name in terms]
            expected = [math.fsum(value * row[y] for value, row in rows) for y in range(3)]
            assert list(scores) == approx(expected, rel=0, abs=1e-10 * model.scale)


@pytest.mark.parametrize("spread", [1, 40, 400])
def test_probabilities_given_pair_rules_equal_brute_force(spread):
    """With a wide spread, the only legal way on may be a label that scores very poorly."""
    labels = ["O", "B-X", "I-X", "B-Y"]
    rules = {"forbid": {"O": ["I-X"], "B-Y": ["I-X"]}, "not_first": ["I-X"], "not_last": ["B-Y"]}
    for seed in range(25):
        rng = random.Random(seed)
        weights = {str(t): [rng.gauss(0, spread / 4) for _ in labels] for t in range(4)}
        model = Model(labels, weights, [[rng.gauss(0, 1) for _ in labels] for _ in labels])
        items, allowed = [[name] for name in weights], rng.choice([{}, {2: ["I-X", "O"]}])
        legal = [
            (path, score)
            for path, score in oracle.all_paths(model, items)
            if oracle.obeys(path, rules) and path[2] in allowed.get(2, labels)
        ]
        top = legal[0][1]
        total = math.fsum(math.exp(score - top) for _, score in legal)
        result = Tagger(model, rules).decode(items, allowed).given_rules()
        result = pickle.loads(pickle.dumps(result))
        assert result.log_z == approx(top + math.log(total), abs=1e-7)
        assert result.labelling(["I-X"] * 4).probability == 0
        for t, marginals in enumerate(result.marginals):
            for label, found in marginals.items():
                share = math.fsum(math.exp(s - top) for path, s in legal if path[t] == label)
                assert found == approx(share / total, abs=1e-7), (seed, t, label)


def sparse_model(rng, count):
    weights = {f"w{i}": [rng.gauss(0, 1) for _ in range(9)] for i in range(count)}
    return Model(list("ABCDEFGHI"), weights, [[0] * 9] * 9)


def test_real_valued_features_that_differ_from_item_to_item_take_no_memory():
    rng = random.Random(0)
    model = sparse_model(rng, 60)
    tagger, names = Tagger(model), list(model.weights)
    items = [{name: rng.random() for name in rng.sample(names, 15)} for _ in range(300)]
    tagger.tag(items[:50])
    tracemalloc.start()
    try:
        tagger.tag(items[50:])
        gc.collect()
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 50_000


def test_a_vector_scores_the_same_to_the_last_bit_however_often_it_has_been_seen():
    rng = random.Random(0)
    model = sparse_model(rng, 50)
    items = [{name: rng.gauss(0, 5) for name in model.weights} for _ in range(20)]
    together = Tagger(model).decode(items).lattice.states
    assert together == [Tagger(model).decode([item]).lattice.states[0] for item in items]


def test_numpy_values_score_as_python_floats_do():
    numpy = pytest.importorskip("numpy")
    rng = random.Random(0)
    model = sparse_model(rng, 50)
    items = [{name: numpy.float32(rng.gauss(0, 1)) for name in model.weights} for _ in range(3)]
    floats = [{name: float(value) for name, value in item.items()} for item in items]
    assert Tagger(model).decode(items).lattice.states == Tagger(model).decode(floats).lattice.states
