"""A weight such as -1e300 or -inf forbids a label or a pair, wherever the model comes from."""

import itertools
import math
import pickle
import random
import runpy
import struct
from types import SimpleNamespace

import pytest
from support import DECODERS, FIXTURES, peer, read_bytes, sweep

import purecrf
from purecrf import Model, ModelError, Tagger

made = SimpleNamespace(**runpy.run_path(str(FIXTURES / "released/make_masked.py")))
MASKS = [-1e200, -1e300, made.LOWEST, -math.inf]
STORED = sorted(path.name for kind in ("items", "columns") for path in made.FOLDER.glob(f"{kind}*"))


def unmasked_paths(weights, transitions, bigrams, words):
    """(labels, score, probability) of each labelling that meets no mask, best first."""
    scores = {}
    for path in itertools.product(range(3), repeat=len(words)):
        terms = [weights[f"U:{word}"][y] for word, y in zip(words, path)]
        for word, p, y in zip(words[1:], path, path[1:]):
            terms.append(transitions[p][y])
            if f"B:{word}" in bigrams:
                terms.append(bigrams[f"B:{word}"][p][y])
        if min(terms) > -1e200:
            scores[path] = sum(terms)
    total = sum(map(math.exp, scores.values()))
    ranked = sorted(scores, key=lambda path: (-scores[path], path[::-1]))
    return [([made.LABELS[y] for y in p], scores[p], math.exp(scores[p]) / total) for p in ranked]


def stored_paths(has_bigrams):
    bigrams = {"B:y": made.BIGRAM} if has_bigrams else {}
    return unmasked_paths(made.WEIGHTS, made.TRANSITIONS, bigrams, "xyxy")


def items_for(model, words):
    return [[word if model.templates else f"U:{word}"] for word in words]


def check(model, paths, words="xyxy", rules=None):
    for decoder in "packed", "plain":
        result = Tagger(model, rules, decoder=decoder).decode(items_for(model, words))
        if rules:
            result = result.given_rules()
        assert result.labels == paths[0][0]
        assert result.probability == pytest.approx(paths[0][2], abs=1e-8)
        best = result.nbest(len(paths) + 2)
        assert [one.labels for one in best[: len(paths)]] == [labels for labels, _, _ in paths]
        assert [one.score for one in best[: len(paths)]] == pytest.approx([p[1] for p in paths])
        assert not any(one.probability for one in best[len(paths) :])
        for t, marginals in enumerate(result.marginals):
            for label, found in marginals.items():
                expected = sum(share for labels, _, share in paths if labels[t] == label)
                assert found == pytest.approx(expected, abs=1e-8)


def check_with_copies(model, paths, folder, words="xyxy"):
    check(model, paths, words)
    for again in model.copy(), purecrf.prune(model, 1e-9), pickle.loads(pickle.dumps(model)):
        check(again, paths, words)
    suffixes = ["json", "crfpp" if model.templates else "crfsuite"]
    for suffix in suffixes[:1] if "b" in model.templates else suffixes:  # Wapiti's go in JSON only
        purecrf.save(model, folder / f"saved.{suffix}")
        check(purecrf.load(folder / f"saved.{suffix}"), paths, words)


def opened(name):
    data = read_bytes(made.FOLDER / name)
    return pickle.loads(data) if ".pickle" in name else purecrf.load(data)


@pytest.mark.parametrize("name", STORED)
def test_what_an_earlier_release_stored(name, tmp_path):
    thing = opened(name)
    model = getattr(thing, "model", thing)
    check_with_copies(model, stored_paths(name.startswith("columns")), tmp_path)
    assert model.copy() == model


def test_a_pickled_pycrfsuite_tagger_keeps_its_sequence():
    paths = stored_paths(False)
    tagger = opened("pycrfsuite.pickle.gz")
    for _ in "as pickled", "set again":
        assert tagger.tag() == paths[0][0]
        assert tagger.probability(paths[1][0]) == pytest.approx(paths[1][2])
        assert tagger.probability(list("BABA")) == 0
        expected = sum(share for labels, _, share in paths if labels[1] == "B")
        assert tagger.marginal("B", 1) == pytest.approx(expected)
        tagger.set(made.ITEMS)


def test_a_pickled_crfpp_tagger_keeps_its_sentence():
    labels, _, probability = stored_paths(True)[0]
    tagger = opened("crfpp.pickle.gz")
    assert [tagger.y2(i) for i in range(4)] == labels
    assert tagger.prob() == pytest.approx(probability)


@pytest.mark.parametrize("mask", [b"-1e+300", b"-inf"])
def test_crfpp_text(mask, tmp_path):
    model = purecrf.load(made.crfpp_text_file().replace(b"-1e+300", mask))
    check_with_copies(model, stored_paths(True), tmp_path)


def test_crfpp_binary(tmp_path):
    purecrf.save(opened("columns.json"), tmp_path / "m.crfpp")
    data, mask = read_bytes(tmp_path / "m.crfpp"), struct.pack("<f", -1e30)
    assert data.count(mask) == 4
    model = purecrf.load(data.replace(mask, struct.pack("<f", -math.inf)))
    check_with_copies(model, stored_paths(True), tmp_path)
    for weight in math.inf, math.nan:
        with pytest.raises(ModelError, match="not finite"):
            purecrf.load(data.replace(mask, struct.pack("<f", weight)))


@pytest.mark.parametrize("mask", [(-1e300).hex(), "-1.000000e+300", "-inf"])
def test_wapiti(mask, tmp_path):
    data = made.wapiti_file().replace((-1e300).hex().encode(), mask.encode())
    check_with_copies(purecrf.load(data), stored_paths(True), tmp_path)


def test_minus_infinity_in_json_and_crfsuite():
    text = read_bytes(made.FOLDER / "items.json"), b"-1e+300", b"-Infinity"
    doubles = [struct.pack("<d", weight) for weight in (-1e300, -math.inf)]
    for data, old, new in text, (read_bytes(made.FOLDER / "items.crfsuite"), *doubles):
        assert old in data
        check(purecrf.load(data.replace(old, new)), stored_paths(False))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_arrays(dtype):
    numpy = peer("numpy")
    rows = [[w if w > -1e200 else -math.inf for w in row] for row in made.TRANSITIONS]
    check(Model(made.LABELS, made.WEIGHTS, numpy.array(rows, dtype)), stored_paths(False))


@pytest.mark.parametrize("mask", MASKS)
@pytest.mark.parametrize("scale", [1, 0.25, 512])
def test_adjust(mask, scale, tmp_path):
    def tame(row):
        return [scale * (weight if weight > -1e200 else 9) for weight in row]

    weights = {name: tame(row) for name, row in made.WEIGHTS.items()}
    model = Model(made.LABELS, weights, list(map(tame, made.TRANSITIONS)), scale=scale)
    model = purecrf.adjust(model, {"U:x": {"C": mask}}, {"A": {"B": mask}, "B": {"A": mask}})
    check_with_copies(model, stored_paths(False), tmp_path)


@pytest.mark.parametrize("weight", [1e300, math.inf, math.nan, "-inf", None])
def test_nothing_else_is_a_mask(weight):
    with pytest.raises(ModelError, match="not a finite number"):
        Model(["A"], {}, [[weight]])
    with pytest.raises(ModelError, match="not a finite number"):
        purecrf.adjust(Model(["A"], {}, [[0]]), {"a": {"A": weight}})


@sweep(1500, 40)
def test_random_models_against_brute_force(seeds, tmp_path):
    for seed in seeds:
        rng = random.Random(seed)

        def rows(count, rng=rng):
            odds = rng.choice([0, 0.3])
            cells = [rng.randint(-200, 200) / 64 for _ in range(3 * count)]  # exact in float32
            cells = [rng.choice(MASKS) if rng.random() < odds else cell for cell in cells]
            return [cells[i : i + 3] for i in range(0, len(cells), 3)]

        weights, transitions = dict(zip(["U:x", "U:y"], rows(2))), rows(3)
        bigrams = {"B:y": rows(3)} if seed % 2 else {}
        words = rng.choices("xy", k=rng.randint(1, 4))
        templates = made.TEMPLATES if bigrams else []
        model = Model(made.LABELS, weights, transitions, templates=templates, bigrams=bigrams)
        paths = unmasked_paths(weights, transitions, bigrams, words)
        if paths:
            (folder := tmp_path / str(seed)).mkdir()
            check_with_copies(model, paths, folder, words)
        legal = [one for one in paths if "C" in one[0] and "AA" not in "".join(one[0])]
        if legal:
            total = sum(share for _, _, share in legal)
            legal = [(labels, score, share / total) for labels, score, share in legal]
            check(model, legal, words, {"at_least_one": [["C"]], "forbid": {"A": ["A"]}})


@DECODERS
def test_a_rule_can_force_a_mask(decoder):
    tagger = Tagger(opened("items.json"), {"at_least_one": [["C"]]}, decoder=decoder)
    result = tagger.decode([["U:x"]])
    assert (result.labels, result.probability) == (["C"], 0)


@pytest.mark.parametrize("name", ["items.json", "columns.json", "columns-wapiti.json"])
def test_quantizing_keeps_the_masks_and_the_other_weights(name, tmp_path):
    model = purecrf.quantize(opened(name), 8)
    assert model.scale == 127 / 3
    assert [w for row in model.transitions for w in row if w > -1e9] == [21, 5, 32, 0, 42, -21, 3]
    assert purecrf.quantize(model, 8) == model
    purecrf.save(model, tmp_path / "m.json")
    result = Tagger(purecrf.load(tmp_path / "m.json")).decode(items_for(model, "xyxy"))
    paths = stored_paths(name.startswith("columns"))
    assert result.labels == paths[0][0]
    possible = [one.labels for one in result.nbest(81) if one.probability]
    assert sorted(possible) == sorted(labels for labels, _, _ in paths)


def test_quantizing_keeps_a_milder_mask():
    model = purecrf.quantize(Model(["A", "B"], {"a": [1, -0.25]}, [[0, -1e9], [0, 0]]), 8)
    assert (model.weights["a"], model.transitions[0]) == ([127, -32], [0, -127e9])


def test_a_mask_survives_quantizing_saving_and_quantizing_again(tmp_path):
    for top in range(1, 200, 2):
        model = purecrf.Model(["A", "B"], {"a": [top / 7, -1e9], "b": [0.3, 0]}, [[0, 0], [0, 0]])
        purecrf.save(purecrf.quantize(model, 16), tmp_path / "m.crfsuite")
        assert purecrf.quantize(purecrf.load(tmp_path / "m.crfsuite"), 8).weights["b"][0] > 0
