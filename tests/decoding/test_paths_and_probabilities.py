import copy
import decimal
import gc
import math
import pickle
import random
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import oracle
import pytest
from pytest import approx
from support import DECODERS, is_fast, slow, sweep

from purecrf import InputError, Model, Tagger, limits
from purecrf.fast.forward_backward import LONG

TWO = Model(["X", "Y"], {"a": [1.5, -0.5], "b": [-1.0, 0.75]}, [[0.25, 0.0], [0.5, -0.25]])


def assert_matches(model, result, paths):
    probabilities = oracle.probabilities(paths)
    assert result.labels == paths[0][0]
    assert result.score == approx(float(paths[0][1]), rel=1e-12, abs=1e-8)
    if abs(paths[0][1]) < 1e10:
        assert result.probability == approx(probabilities[0], abs=1e-8)
    else:
        with pytest.raises(InputError, match="floats cannot give this probability"):
            _ = result.probability
    assert result.marginals == [approx(row, abs=1e-8) for row in oracle.marginals(model, paths)]
    assert result.confidences == [row[y] for row, y in zip(result.marginals, result.labels)]


@sweep(120, sample=25)
@DECODERS
@pytest.mark.parametrize("kind", ["whole", "quarters", "real", "wide"])
def test_everything_matches_brute_force(decoder, kind, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        model = oracle.random_model(rng, kind=kind)
        items = oracle.random_items(rng, rng.randint(1, 4))
        paths = oracle.all_paths(model, items)
        result = Tagger(model, decoder=decoder).decode(items)
        if kind in ("real", "wide") and paths[1:] and paths[0][1] == paths[1][1]:
            continue  # the same floats added in two orders need not tie as floats
        assert_matches(model, result, paths)
        count = rng.choice([1, 3, 10, 1000])
        best = result.nbest(count)
        assert [p.score for p in best] == approx([float(s) for _, s in paths[:count]], abs=1e-8)
        assert [p.probability for p in best] == approx(
            oracle.probabilities(paths)[:count], abs=1e-8
        )
        exact = {tuple(labels): score for labels, score in paths}
        assert [exact.pop(tuple(p.labels)) for p in best] == [s for _, s in paths[:count]]
        if kind in ("whole", "quarters"):
            assert [p.labels for p in best] == [labels for labels, _ in paths[:count]]


@sweep(150, sample=50)
def test_packed_equals_plain_on_larger_models(seeds):
    packed_runs = rounded_runs = 0
    for seed in seeds:
        rng = random.Random(seed)
        model = oracle.random_model(rng, [f"L{i}" for i in range(rng.choice([2, 7, 30]))])
        packed, plain = Tagger(model, decoder="packed"), Tagger(model, decoder="plain")
        items = oracle.random_items(rng, rng.randint(1, 25))
        ours, theirs = packed.decode(items), plain.decode(items)
        packed_runs += is_fast(ours)
        rounded_runs += list(map(list, ours.lattice.states)) != theirs.lattice.states
        assert ours.labels == theirs.labels == ours.nbest(1)[0].labels
        assert ours.confidences == approx(theirs.confidences, abs=1e-8)
        assert ours.log_z == approx(theirs.log_z, abs=1e-7)
    # The comparison would be empty if the plain decoder always took over, or chose the labels.
    assert packed_runs > 0.9 * len(seeds) and rounded_runs > 0.3 * len(seeds)


@pytest.mark.parametrize("gap", [1e-7, 1e-11, 1e-15])
def test_rounding_to_lanes_never_decides_a_label(gap):
    model = Model(["X", "Z"], {"a": [1.0, 1.0 + gap], "b": [3, 0]}, [[0, 0], [0, 0]])
    assert Tagger(model, decoder="packed").tag([["a"], ["b"], ["a"]]) == ["Z", "X", "Z"]


UNIT = 2.0**-36


@DECODERS
@pytest.mark.parametrize("constraints", [None, {"not_first": ["C"]}, {"contiguous": ["C"]}])
@pytest.mark.parametrize(
    "items",
    [
        [["a"]] * 3000 + [["b"]],
        [["a"] * 3000, ["b"]],
        [{"k": {"in": ["a"] * 3000}}, ["b"]],
        [["a"] * 100] * 30 + [["b"]],
    ],
    ids=["long", "many attributes", "nested", "both"],
)
def test_rounding_that_adds_up_decides_no_label(items, constraints, decoder):
    """All A is ahead by 3000 * 0.45 - 1100 units. Rounded, it would be 1100 behind."""
    a = [0.45 * UNIT, 0, 0.01 if constraints else -1]
    weights = {"a": a, "k:in:a": a, "b": [0, 1100 * UNIT, 0]}
    model = Model("A B C".split(), weights, [[0, -99, -99], [-99, 0, -99], [-99, -99, 0]])
    allowed = {-1: ["A", "B"]} if constraints else None
    assert set(Tagger(model, constraints, decoder=decoder).tag(items, allowed)) == {"A"}


@DECODERS
def test_rounding_that_adds_up_in_columns(decoder):
    weights = {"U:a": [1 + 0.45 * UNIT, 1], "U:b": [0, 1100 * UNIT]}
    model = Model(["A", "B"], weights, [[0, -50], [-50, 0]], templates=["U:%x[0,0]"])
    assert set(Tagger(model, decoder=decoder).tag([["a"]] * 3000 + [["b"]])) == {"A"}


@DECODERS
def test_a_large_total_does_not_swallow_a_small_lead(decoder):
    model = Model(["A", "B"], {"a": [1000.1, 0], "b": [0, 1e-9]}, [[0, 0], [0, 0]])
    assert Tagger(model, decoder=decoder).tag([["a"]] * 30_000 + [["b"]])[-1] == "B"


@DECODERS
@pytest.mark.parametrize("search", ["exact", "greedy"])
def test_nor_does_it_in_nbest_or_under_rules(search, decoder):
    weights = {"a": [9e5, 9e5 - 1, 0], "b": [0, 1e-7, -5], "c": [0, 1e-7, 5], "d": [0, 0, 2e6]}
    model = Model(["A", "B", "C"], weights, [[0] * 3] * 3)
    result = Tagger(model, decoder=decoder).decode([["a"]] * 3000 + [["b"]])
    assert [path.labels[-1] for path in result.nbest(2)] == ["B", "A"]
    ruled = Tagger(model, {"contiguous": ["C"]}, search, decoder=decoder)
    assert ruled.tag([["d"]] + [["a"]] * 3000 + [["c"]])[-1] == "B"


def test_a_narrow_lead_in_a_long_sequence_stays_with_the_packed_decoder():
    model = Model(["A", "B"], {"a": [0.1, 0], "b": [0.1, 0.1 + 1e-8]}, [[0, 0], [0, 0]])
    result = Tagger(model, decoder="packed").decode([["a"]] * 5000 + [["b"]])
    assert (result.labels[-2:], result.lattice.margin > 1e-8) == (["A", "B"], True)


@DECODERS
def test_ties_go_to_the_lowest_label(decoder):
    flat = Model(["B", "A", "C"], {}, [[0.0] * 3] * 3)
    result = Tagger(flat, decoder=decoder).decode([[], ["unknown"]])
    assert [p.labels for p in result.nbest(4)] == [["B", "B"], ["A", "B"], ["C", "B"], ["B", "A"]]
    assert result.labels == ["B", "B"]


@DECODERS
@pytest.mark.parametrize("value", [1000, -1e5, 1e9, 1e-12])
def test_huge_and_tiny_values(decoder, value):
    unlinked = TWO.replace(transitions=[[0, 0], [0, 0]])
    for model in (TWO, unlinked):
        for items in ([{"a": value}, {"b": 1}], [{"b": 1}, {"b": value}, {"a": value, "b": 1}]):
            result = Tagger(model, decoder=decoder).decode(items)
            paths = oracle.all_paths(model, items)
            assert_matches(model, result, paths)
            found = [p.labels for p in result.nbest(9)]
            if abs(value) > 1:
                assert found == [labels for labels, _ in paths]
            else:  # runners-up that only the tiny value parts may come in either order
                scores = {tuple(labels): round(score, 10) for labels, score in paths}
                assert [scores[tuple(labels)] for labels in found] == list(scores.values())


@DECODERS
@pytest.mark.parametrize("size", [1e-200, 1e-15, 300, 5000, 1e12, 1e190])
def test_huge_and_tiny_weights(decoder, size):
    for seed in range(10):
        rng = random.Random(seed)
        model = oracle.random_model(rng, ["X", "Y", "Z"], "real")
        model.weights.update({a: [w * size for w in row] for a, row in model.weights.items()})
        model.transitions[:] = [[w * size for w in row] for row in model.transitions]
        items = [["a"], ["b", "c"], ["d"]]
        result = Tagger(model, decoder=decoder).decode(items)
        assert_matches(model, result, oracle.all_paths(model, items))


@DECODERS
@pytest.mark.parametrize("value", [1e300, -1e300, 1.7e308])
def test_a_score_too_large_for_floats_is_refused(value, decoder):
    with pytest.raises(InputError, match="item 1: its scores are too large"):
        Tagger(TWO, decoder=decoder).decode([{"b": 9}, {"a": value}])


@DECODERS
@pytest.mark.parametrize("value", [1e18, -1e18, 1e190])
def test_a_huge_score_leaves_labels_and_marginals(value, decoder):
    items = [{"a": value}, {"b": 1}]
    assert_matches(TWO, Tagger(TWO, decoder=decoder).decode(items), oracle.all_paths(TWO, items))


def test_more_terms_than_a_lane_can_sum():
    model = Model(["X", "Y"], {"a": [-1400.0, 1400.0]}, [[0, 0], [0, 0]])
    tagger = Tagger(model, decoder="packed")
    assert tagger.decode([["a"] * 100_000]).score == 1.4e8
    nested = Model(["X", "Y"], {"k:a": [-1400.0, 1400.0]}, model.transitions)
    assert Tagger(nested, decoder="packed").decode([{"k": ["a"] * 8000}]).score == 1.12e7


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["", "top:"])
def test_nested_values_cannot_wrap_a_lane_around(prefix):
    """These 2**18 terms of 2**46 units add up to 2**64, which a lane would read as 0."""
    keys = [f"k{i}" for i in range(64)]
    names = {"in": ["a"] * 4096} if prefix else ["a"] * 4096
    weights = {f"{prefix}{key}:{'in:' if prefix else ''}a": [1024, 0] for key in keys}
    item = dict.fromkeys(keys, names)
    tagger = Tagger(Model(["X", "Y"], weights, [[0, 0], [0, 0]]), decoder="packed")
    assert tagger.decode([{"top": item} if prefix else item]).score == 2**28


@DECODERS
def test_a_result_neither_keeps_nor_rereads_its_items(decoder):
    class Item(dict):
        pass

    items = [Item(a=0.1), Item(a=0.1)]
    watcher = weakref.ref(items[0])
    result = Tagger(TWO, decoder=decoder).decode(items)
    del items
    gc.collect()
    assert watcher() is None
    assert len(result.nbest(4)) == 4


def test_broken_rules_are_named():
    ruled = Tagger(TWO, {"not_first": ["X"]})
    assert ruled.tag([["a"], ["b"]]) == ["Y", "Y"]
    assert (ruled.broken_rules("XY"), ruled.broken_rules("YY")) == (["not_first(X)"], [])


@DECODERS
def test_a_long_lattice_has_lists_like_a_short_one(decoder):
    states = Tagger(TWO, decoder=decoder).decode([["a"]] * LONG).lattice.states
    assert states == [TWO.weights["a"]] * LONG


def test_a_long_sequence_keeps_its_precision():
    rng = random.Random(0)
    model = oracle.random_model(rng, ["X", "Y", "Z"], "real")
    items = [rng.sample(oracle.ATTRIBUTES, 3) for _ in range(5000)]
    ours, theirs = (Tagger(model, decoder=d).decode(items) for d in ("packed", "plain"))
    assert ours.labels == theirs.labels
    assert ours.confidences == approx(theirs.confidences, abs=1e-8)
    assert ours.nbest(2)[0].labels == ours.labels


@DECODERS
@pytest.mark.parametrize("length", [30, 3000, *slow(100_002)])
def test_log_z_does_not_drift_with_length(length, decoder):
    """The best path takes the lowest transition every time. The oracle has 40 digits."""
    weights = {"a": [40, 0, 0], "b": [0, 40, 0], "c": [0, 0, 40]}
    model = Model(list("ABC"), weights, [[7, -7, 0], [0, 7, -7], [-7, 0, 7]])
    result = Tagger(model, decoder=decoder).decode([["a"], ["b"], ["c"]] * (length // 3))
    with decimal.localcontext(decimal.Context(40, Emax=10**9)):
        steps = [[decimal.Decimal(w).exp() for w in row] for row in model.transitions]
        boost = decimal.Decimal(40).exp()
        sums = [boost, 1, 1]
        for t in range(1, length):
            sums = [sum(sums[p] * steps[p][y] for p in range(3)) for y in range(3)]
            sums[t % 3] *= boost
        log_z = sum(sums).ln()
        probability = (40 * length - 7 * (length - 1) - log_z).exp()
    assert result.log_z == approx(float(log_z), abs=1e-8)
    assert result.probability == approx(float(probability), abs=1e-8)


@DECODERS
def test_an_empty_sequence(decoder):
    result = Tagger(TWO, {"at_least_one": ["X"]}, decoder=decoder).decode([])
    assert (result.labels, result.confidences, result.marginals) == ([], [], [])
    assert (result.score, result.probability, result.log_z) == (0, 1, 0)
    assert [path.labels for path in result.nbest(3)] == [[]]


def test_any_labelling_can_be_scored():
    items = [["a"], ["b"]]
    result, paths = Tagger(TWO).decode(items), oracle.all_paths(TWO, items)
    for (labels, score), probability in zip(paths, oracle.probabilities(paths)):
        path = result.labelling(labels)
        assert (path.score, path.probability) == approx((score, probability))
    assert result.log_z == approx(math.log(sum(math.exp(score) for _, score in paths)))
    with pytest.raises(InputError, match="1 labels were given for 2 items"):
        result.labelling(["X"])


def summary(tagger, items):
    result = tagger.decode(items)
    return result.labels, result.score, result.marginals, [p.labels for p in result.nbest(3)]


@pytest.mark.parametrize("kind", ["real", *slow("whole")])
@pytest.mark.parametrize("table_bytes", [limits.TABLE_BYTES, 1500])
def test_results_do_not_depend_on_order_or_threads(kind, table_bytes, monkeypatch):
    rng = random.Random(3)
    model = oracle.random_model(rng, list("PQRST"), kind)
    work = [oracle.random_items(rng, rng.randint(1, 8)) for _ in range(150)]
    expected = [summary(Tagger(model, "contiguous"), items) for items in work]
    monkeypatch.setattr(limits, "TABLE_BYTES", table_bytes)  # the small one is always emptying
    shared = Tagger(model, "contiguous")
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda items: summary(shared, items), work)) == expected
    finally:
        sys.setswitchinterval(interval)
    assert [summary(shared, items) for items in work[::-1]] == expected[::-1]


def test_a_tagger_ignores_later_edits():
    model = TWO.copy()
    before = Tagger(model)
    model.weights["a"][1] = 9
    assert (before.tag([["a"]]), Tagger(model).tag([["a"]])) == (["X"], ["Y"])


def test_a_result_ignores_later_edits_to_its_items():
    items = [{"a": 1}]
    result = Tagger(TWO).decode(items)
    items[0]["b"] = 50
    assert result.score == 1.5
    items = [{"a": 0.1}, {"a": 0.1}]
    result = Tagger(TWO.replace(transitions=[[0, 0], [0, 0]])).decode(items)
    items[0] = {"b": 50}
    assert [path.score for path in result.nbest(3)] == approx([0.3, 0.1, 0.1])


def test_a_result_pickles():
    result = Tagger(TWO).decode([["a"], ["b"]])
    twin = pickle.loads(pickle.dumps(result))
    assert (twin.labels, twin.probability) == (result.labels, approx(result.probability))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_taggers_pickle_without_their_tables(clone):
    tagger = Tagger(TWO, {"not_first": ["X"]}, "greedy")
    size = len(pickle.dumps(tagger))
    for i in range(500):
        tagger.tag([[f"new{i}"]])
    assert len(pickle.dumps(tagger)) == size
    twin = clone(tagger)
    assert (twin.model, twin.search) == (TWO, "greedy")
    assert twin.tag([["a"], ["a"]]) == ["Y", "X"]
