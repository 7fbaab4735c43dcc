"""`Tagger.decode_scores`, against brute force."""

import itertools
import pickle
import random
import runpy
from collections import Counter
from fractions import Fraction
from math import exp, inf, log, nan

import oracle
import pytest
from pytest import approx
from support import DECODERS, ROOT, is_fast, peer, python, sweep
from test_entities import entities

from purecrf import ConstraintError, InputError, Model, Tagger

LABELS = ["O", "B-x", "I-x"]
TAGGER = Tagger(Model(LABELS, {}, [[0.5, 0, -2], [0, -1, 1], [0.25, 0, 0.5]]))


def possible_paths(model, rows, start=(0, 0, 0), end=(0, 0, 0)):
    """As `oracle.all_paths`, less those that meet a -inf."""
    banned, states = set(), [[0] * 3 for _ in rows]
    for t, row in [*enumerate(rows), (0, start), (len(rows) - 1, end)]:
        for y, score in enumerate(row):
            if score == -inf:
                banned.add((t, LABELS[y]))
            else:
                states[t][y] += Fraction(score) * Fraction(model.scale)
    paths = oracle.ranked(model, states, [model.transitions] * (len(rows) - 1))
    return [(labels, score) for labels, score in paths if banned.isdisjoint(enumerate(labels))]


def assert_agrees(result, model, paths, legal):
    chances = dict(zip((tuple(y) for y, _ in paths), oracle.probabilities(paths)))
    scores = {tuple(labels): float(score) for labels, score in legal}
    best = result.nbest(100)
    assert best[0].labels == result.labels
    assert sorted(tuple(path.labels) for path in best) == sorted(scores)
    assert [path.score for path in best] == approx(list(scores.values()), rel=1e-12, abs=1e-7)
    assert [p.probability for p in best] == approx([chances[(*p.labels,)] for p in best], abs=1e-7)
    assert result.marginals == [approx(row, abs=1e-7) for row in oracle.marginals(model, paths)]
    expected = Counter()
    for labels, chance in chances.items():
        expected.update(dict.fromkeys(entities(labels), chance))
    for path in best[:3]:
        found = {entity[:3]: entity.probability for entity in path.entities}
        assert found == approx({span: expected[span] for span in entities(path.labels)}, abs=1e-7)


@sweep(60, sample=12)
@DECODERS
@pytest.mark.parametrize("odd", [0, -inf, -1e4, -1e9, 3e5, -1e17, -3.4e38, 1e190])
def test_against_brute_force(odd, decoder, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        model = oracle.random_model(rng, LABELS)  # some have a scale
        if seed % 3 == 0:
            model.transitions[0][2] = -10_000
        size = 3 * (rng.randint(1, 4) + 2)
        numbers = [odd if rng.random() < 0.2 else rng.gauss(0, 2) for _ in range(size)]
        start, end, *rows = (numbers[i : i + 3] for i in range(0, size, 3))
        rules = oracle.random_rules(rng, LABELS) if seed % 2 else {}
        allowed = {0: rng.sample(LABELS, 2 if seed % 5 == 0 else 3)}
        paths = possible_paths(model, rows, start, end)
        legal = [(y, s) for y, s in paths if oracle.obeys(y, rules) and y[0] in allowed[0]]
        tagger = Tagger(model, rules, decoder=decoder)
        if legal and abs(odd) > 1e8 and max(abs(paths[0][1]), abs(legal[0][1])) > 1e8:
            # The best path has a huge term, which swallows the last digits of the others.
            result = tagger.decode_scores(rows, start, end, allowed)
            oracle.assert_ranks([result.labels], legal)
            assert [sum(row.values()) for row in result.marginals] == approx([1] * len(rows))
            if abs(paths[0][1]) > 1e11:
                with pytest.raises(InputError, match="floats cannot"):
                    _ = result.probability
            if abs(legal[0][1]) > 1e11:
                with pytest.raises(InputError, match="floats cannot"):
                    result.given_rules()
        elif legal:
            result = tagger.decode_scores(rows, start, end, allowed)
            assert {tuple(y): s for y, s in legal}[tuple(result.labels)] == legal[0][1]
            assert_agrees(result, model, paths, legal)
        else:
            with pytest.raises(ConstraintError):
                tagger.decode_scores(rows, start, end, allowed)


@DECODERS
@pytest.mark.parametrize("mask", [-1e4, -1e9, -3.4028234663852886e38])
def test_rows_that_are_all_masks_swallow_no_probability(mask, decoder):
    rows = [[0.3, 1.1, 0], [mask] * 3, [mask] * 3, [0.7, 0, 0.2]]
    paths = possible_paths(TAGGER.model, rows)
    legal = [path for path in paths if path[0][0] != "O"]
    result = Tagger(TAGGER.model, {"not_first": "O"}, decoder=decoder).decode_scores(rows)
    assert result.marginals == [approx(r, abs=1e-8) for r in oracle.marginals(TAGGER.model, paths)]
    if mask > -1e10:
        assert_agrees(result, TAGGER.model, paths, legal)
        assert_agrees(result.given_rules(), TAGGER.model, legal, legal)


@DECODERS
def test_huge_scores_that_cancel_give_no_probability(decoder):
    result = Tagger(TAGGER.model, "bio", decoder=decoder).decode_scores([[1e17] * 3, [-1e17] * 3])
    for ask in (lambda: result.probability, result.given_rules):
        with pytest.raises(InputError, match="floats cannot"):
            ask()


def test_the_flair_example():
    names = runpy.run_path(str(ROOT / "examples/flair_layer.py"))
    for seed in range(20):
        rng = random.Random(seed)
        tags = rng.sample([*LABELS, "<START>", "<STOP>"], 5)
        first, last = tags.index("<START>"), tags.index("<STOP>")
        numbers = [[rng.gauss(0, 2) for _ in tags] for _ in range(5 + rng.randint(1, 3))]
        matrix, rows = numbers[:5], numbers[5:]
        for y in range(5):  # as flair sets them; its matrix is [to][from]
            matrix[first][y] = matrix[y][last] = -10_000
        scores = {}
        for path in itertools.product(range(5), repeat=len(rows)):
            steps = zip((first, *path), (*path, last))
            score = sum(matrix[y][p] for p, y in steps) + sum(r[y] for r, y in zip(rows, path))
            scores[tuple(tags[y] for y in path)] = score
        result = names["from_flair"](tags, matrix)(rows)
        assert tuple(result.labels) == max(scores, key=scores.get)
        assert result.score == approx(max(scores.values()))
        assert result.log_z == approx(log(sum(map(exp, scores.values()))))


def test_ordinary_scores_are_packed():
    result = Tagger(TAGGER.model, decoder="packed").decode_scores([[1, 0.1, 0], [0, 0.5, 3]])
    assert 0 < abs(result.lattice.states[0][1] - 0.1) < 2**-36  # as packing rounds it
    assert result.labels == ["B-x", "I-x"]


@pytest.mark.parametrize("other", [1, 1e9])
def test_a_forbidden_labelling_has_no_probability(other):
    result = pickle.loads(pickle.dumps(TAGGER.decode_scores([[-inf, 0, 0], [other, 0, -inf]])))
    forbidden = result.labelling(["O", "I-x"])
    assert (forbidden.probability, forbidden.confidences) == (0, [0, 0])
    assert forbidden.score < -1e308


def test_greedy_search_obeys_minus_infinity():
    tagger = Tagger(TAGGER.model, "bio", "greedy")
    assert tagger.decode_scores([[5, 0, 9], [-inf, -inf, 0]]).labels == ["B-x", "I-x"]


@pytest.mark.parametrize("kind", ["float16", "float32", "float64", "int64"])
def test_numpy_arrays(kind):
    numpy = peer("numpy")
    rows = (numpy.random.default_rng(0).normal(size=(5, 3)) * 3).astype(kind)
    model = Model(LABELS, {}, rows[:3])
    paths = possible_paths(model, rows[2:].tolist(), rows[0].tolist(), rows[1].tolist())
    for form in rows[2:], list(rows[2:]), map(tuple, rows[2:]):
        result = Tagger(model).decode_scores(form, rows[0], rows[1])
        assert_agrees(result, model, paths, paths)
        assert type(result.score) is float
    with pytest.raises(InputError, match=r"row 0 .* batch"):
        Tagger(model).decode_scores(rows[None])


def test_numpy_is_not_imported():
    code = "import purecrf as p, sys; p.Tagger(p.Model(['P'], {}, [[0]])).decode_scores([[1]])"
    assert python(f"{code}; print('numpy' in sys.modules)") == "False\n"


def test_no_rows_and_the_callers_rows():
    assert TAGGER.decode_scores([], [0, 0, 0]).labels == []
    rows = [[1.0, 0.0, 0.0]]
    result = TAGGER.decode_scores(rows, [1, 0, 0], [1, 0, 0])
    assert rows == [[1, 0, 0]]
    rows[0][0] = 9.0
    assert result.score == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[[0, 0, 0], [0, nan, 0]]], "row 1 has nan for 'B-x'"),
        ([[[0, 0, inf]]], "row 0 has inf for 'I-x'"),
        ([[[0, -1.7e308, 0]]], "row 0 has .* for 'B-x'; a score is -inf, or a number within"),
        ([[[0, "1", 0]]], "row 0 has '1' for 'B-x'"),
        ([[[None, 0, 0]]], "row 0 has None for 'O'"),
        ([[[10**400, 0, 0]]], "row 0 has .* for 'O'"),
        ([[[0, 0, 0], [0, 0]]], "row 1 must have 3 scores, one per label, but it has 2"),
        ([[0, 0, 0]], "row 0 must have 3 scores, one per label, but it is 0"),
        ([[[[0, 0, 0]] * 3]], "row 0 .* batch"),
        ([[b"abc"]], "row 0 must have 3 scores"),
        ([[[0, 0, 0]], [0, 0]], "start must have 3 scores"),
        ([[[0, 0, 0]], None, [0, 0, nan]], "end has nan for 'I-x'"),
        ([None], "a row of scores for each token"),
        (["abc"], "a row of scores for each token"),
    ],
)
def test_errors_say_where(arguments, message):
    with pytest.raises(InputError, match=message):
        TAGGER.decode_scores(*arguments)


def test_a_row_with_no_possible_label():
    with pytest.raises(ConstraintError, match="row 1"):
        TAGGER.decode_scores([[0, 0, 0], [0, -inf, -inf]], end=[-inf, 0, 0])


MASKS = [-10_000.0, -1e9, -3.4028234663852886e38, -inf]


def masked_case(rng):
    """A layer and its rows, with masks on some scores and perhaps on some transitions."""
    labels = rng.choice(["O B-x I-x", "O B-x I-x B-y I-y"]).split()
    spread, mask = rng.choice([1, 1, 8, 150]), rng.choice(MASKS)

    def row(chance, mask):
        return [mask if rng.random() < chance else rng.gauss(0, spread) for _ in labels]

    chance = rng.choice([0, 0.3, 0.6])
    model = Model(labels, {}, [row(chance, max(mask, MASKS[2])) for _ in labels])
    return model, [
        row(rng.choice([0, 0.3]), mask) for _ in range(rng.randint(1, 7 - len(labels) // 2 * 2 + 1))
    ]


@sweep(300, sample=50)
@DECODERS
def test_masks_change_no_answer_and_stay_on_the_fast_path(decoder, seeds):
    fast = 0
    for seed in seeds:
        rng = random.Random(seed)
        model, rows = masked_case(rng)
        rules = rng.choice([{}, oracle.random_rules(rng, model.labels)])
        finite = [[max(score, -1e300) for score in row] for row in rows]
        paths = oracle.ranked(model, finite, [model.transitions] * (len(rows) - 1))
        paths = [(path, score) for path, score in paths if score > -1e299]
        legal = [path for path in paths if oracle.obeys(path[0], rules)]
        if not legal:
            with pytest.raises(ConstraintError):
                Tagger(model, rules, decoder=decoder).decode_scores(rows)
            continue
        result = Tagger(model, rules, decoder=decoder).decode_scores(rows)
        fast += is_fast(result) and min(map(min, [*rows, *model.transitions])) <= MASKS[0]
        best = result.nbest(30)
        oracle.assert_ranks([result.labels], legal)
        oracle.assert_ranks([path.labels for path in best], legal)
        assert result.score == approx(float(legal[0][1]))
        assert [path.score for path in best] == approx([float(score) for _, score in legal[:30]])
        twin = pickle.loads(pickle.dumps(result))
        assert_right_or_refused(lambda one=result: one, model, paths)
        assert_right_or_refused(lambda one=twin: one, model, paths)
        assert_right_or_refused(result.given_rules, model, legal)
    assert fast > 0.4 * len(seeds) or decoder == "plain"


def assert_right_or_refused(get_result, model, paths):
    if paths[0][1] < -1e11:
        with pytest.raises(InputError, match="floats cannot"):
            _ = get_result().probability
        return
    result = get_result()
    if paths[0][1] < -1e8:  # every path pays -1e9, beside which a float has only seven decimals
        return
    chances = dict(zip((tuple(y) for y, _ in paths), oracle.probabilities(paths)))
    assert result.probability == approx(chances[tuple(result.labels)], abs=1e-8)
    assert result.marginals == [approx(row, abs=1e-8) for row in oracle.marginals(model, paths)]
    for entity in result.entities:
        having = [c for labels, c in chances.items() if c and entity[:3] in entities(labels)]
        assert entity.probability == approx(sum(having), abs=1e-8)


@pytest.mark.parametrize("gain", [100, 900])
def test_a_mask_can_be_outweighed(gain):
    """Twenty tokens each prefer Y by `gain`, and the only way to Y costs 10,000."""
    model = Model(["X", "Y"], {"y": [0, gain]}, [[0, -10_000], [0, 0]])
    expected = ["X", *["Y" if gain == 900 else "X"] * 20]
    result = Tagger(model).decode_scores([[0, -inf], *[[0, gain]] * 20])
    assert (result.labels, result.confidences) == (expected, approx([1] * 21))
    assert Tagger(model).tag([[], *[["y"]] * 20], {0: "X"}) == expected


def test_masked_transitions_under_items():
    for seed in range(60):
        rng = random.Random(seed)
        model = oracle.random_model(rng, list("PQR"))
        masked = [
            [rng.choice([w, w, -1e4 * model.scale]) for w in row] for row in model.transitions
        ]
        model, items = model.replace(transitions=masked), oracle.random_items(rng, 4)
        paths, result = oracle.all_paths(model, items), Tagger(model).decode(items)
        assert [path.labels for path in (result, *result.nbest(1))] == [paths[0][0]] * 2
        assert result.marginals == [approx(row, abs=1e-8) for row in oracle.marginals(model, paths)]


@DECODERS
def test_a_pickled_result_still_tells_masked_paths_apart(decoder):
    tagger = Tagger(Model(["A", "B"], {}, [[0, 0], [0, 0]]), decoder=decoder)
    result = tagger.decode_scores([[0, -1e9], [0, 1.5]])
    assert result.score == 1.5
    for one in (result, pickle.loads(pickle.dumps(result))):
        assert ["".join(path.labels) for path in one.nbest(4)] == ["AB", "AA", "BB", "BA"]
        assert (one.score, one.probability) == (1.5, approx(1 / (1 + exp(-1.5))))


@DECODERS
@pytest.mark.parametrize(("scale", "start"), [(100, 0), (1, -9e199)])
def test_a_finite_mask_never_overflows_into_a_ban(scale, start, decoder):
    tagger = Tagger(Model(["A", "B"], {}, [[0, 0], [0, 0]], scale=scale), decoder=decoder)
    result = tagger.decode_scores([[0, -9e199], [0, 1]], start=[0, start], allowed={1: "A"})
    assert result.given_rules().marginals == [{"A": 1, "B": 0}] * 2
    assert [path.score > -inf for path in result.nbest(4)] == [True, True]


def test_the_error_blames_minus_infinity_only_if_there_is_one():
    tagger = Tagger(Model(["O", "B-X", "I-X"], {}, [[0] * 3] * 3), "bio")
    with pytest.raises(ConstraintError, match=r"`allowed`$"):
        tagger.decode_scores([[0, 1, 0]], allowed={0: ["I-X"]})
    with pytest.raises(ConstraintError, match="scores of -inf"):
        tagger.decode_scores([[-inf, -inf, 0]])
