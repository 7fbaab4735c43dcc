"""Against the NumPy decoder of ingredient-parser, live."""

import itertools
import random
from pathlib import Path

import pytest
from fixtures.make import as_features, sentences
from support import DECODERS, FIXTURES, json_lines, output, peer, sweep

import purecrf
from purecrf import Tagger

SAMPLE = json_lines(FIXTURES / "sample-2.10.0.jsonl.gz")


@pytest.fixture(scope="module")
def inference():
    return peer("ingredient_parser.inference")


@pytest.fixture(scope="module")
def model_path(inference):
    return Path(inference.__file__).parent / "en/data/model.en.json.gz"


def predict(reference, items, constrained):
    features = [reference._convert_features(item) for item in items]
    return reference.model.predict_sequence(features, constrain_transitions=constrained)


def assert_parity(reference, tagger, items, constrained):
    labels, confidences = predict(reference, items, constrained)
    result = tagger.decode(items)  # compare() would refuse random items that the model never saw
    assert result.labels == labels
    assert result.confidences == pytest.approx(confidences, abs=1e-5)
    return labels


@sweep(400, sample=60)
@DECODERS
def test_the_sample_and_random_features(inference, model_path, decoder, seeds):
    reference, model = inference.NumpyCRFInference(model_path), purecrf.load(model_path)
    free, ruled = (Tagger(model, c, decoder=decoder) for c in (None, "ingredient-2.10"))
    for row in SAMPLE:
        assert assert_parity(reference, free, row["items"], False) == row["unconstrained"]
        assert assert_parity(reference, ruled, row["items"], True) == row["labels"]
    rng = random.Random(0)
    entries = [entry for row in SAMPLE for item in row["items"] for entry in item.items()]
    # Items from within names, in a random order, break the rules often.
    pairs = [pair for row in SAMPLE for pair in zip(row["items"], row["labels"])]
    names = [item for item, label in pairs if "NAME" in label]
    changed = 0
    for _ in seeds:
        items = [dict(rng.sample(entries, rng.randint(0, 30))) for _ in range(rng.randint(1, 9))]
        items = [rng.choice([item, rng.choice(names)]) for item in items]
        unconstrained = assert_parity(reference, free, items, False)
        changed += assert_parity(reference, ruled, items, True) != unconstrained
    assert changed > len(seeds) / 8


def test_every_pair_of_labels_is_allowed_or_banned_as_it_is_there(inference, model_path, tmp_path):
    labels = purecrf.load(model_path).labels
    weights = {want: [50 * (y == want) - i for i, y in enumerate(labels)] for want in labels}
    model = purecrf.Model(labels, weights, [[1] * len(labels)] * len(labels))
    purecrf.save(model, tmp_path / "wishes.json.gz")
    reference = inference.NumpyCRFInference(tmp_path / "wishes.json.gz")
    tagger = Tagger(model, "ingredient-2.10")
    refused = 0
    for pair in itertools.product(labels, repeat=2):
        wanted = ["B_NAME_TOK", "PUNC", *pair]
        refused += assert_parity(reference, tagger, [{y: True} for y in wanted], True) != wanted
    assert refused >= 27


def test_it_opens_what_purecrf_saves(inference, model_path, tmp_path):
    model = purecrf.load(model_path)
    purecrf.save(model, tmp_path / "again.json.gz")
    reference, tagger = inference.NumpyCRFInference(tmp_path / "again.json.gz"), Tagger(model)
    for row in SAMPLE:
        assert assert_parity(reference, tagger, row["items"], False) == row["unconstrained"]


@pytest.mark.parametrize("flags", [[], ["--quantize=8"], ["--quantize=16"], ["--prune=0.2"]])
def test_it_opens_a_converted_crfsuite_model(inference, tmp_path, flags):
    path = tmp_path / "model.json.gz"
    output("convert", FIXTURES / "chunks.crfsuite", path, *flags)
    reference, tagger = inference.NumpyCRFInference(path), Tagger(purecrf.load(path))
    seen = set()
    for features in map(as_features, sentences(3, 100)):
        # That decoder knows neither nesting nor real values.
        items = [
            {"word": f["word"], "first": f["first"], "around:parts": f["around"]["parts"][-1]}
            for f in features
        ]
        seen.update(assert_parity(reference, tagger, items, False))
    assert len(seen) >= 4
