"""Parity tests to copy into your own project. Keep the one for the tool that you are replacing.

Point it at your model and at a few hundred of your own sequences, and run it with pytest. The
other tool is then needed in CI only. Both sides read the same file, so a ruined model passes:
docs/tools.md shows how a committed output guards against that.
"""

import gzip
import importlib.resources
import json
from pathlib import Path

import purecrf

DATA = Path(__file__).resolve().parent.parent / "tests/fixtures"


def test_python_crfsuite():
    import pycrfsuite

    path = DATA / "chunks.crfsuite"
    lines = (DATA / "items.jsonl").read_text("utf-8").splitlines()
    original = pycrfsuite.Tagger()
    original.open(str(path))
    assert "purecrf" not in str(type(original).__mro__), "that is purecrf's own stand-in"

    def theirs(items):
        return [(label, original.marginal(label, t)) for t, label in enumerate(original.tag(items))]

    tagger = purecrf.Tagger(purecrf.load(path))
    purecrf.compare(tagger, theirs, [json.loads(line)["items"] for line in lines]).check()


def test_crfpp():
    import CRFPP

    path = DATA / "constant.crfpp"
    blocks = (DATA / "columns.txt").read_text("utf-8").strip().split("\n\n")
    original = CRFPP.Tagger(f"-m {path} -v1")  # without -v1 it gives no probabilities
    assert "purecrf" not in str(type(original).__mro__), "that is purecrf's own stand-in"

    def theirs(rows):
        original.clear()
        for row in rows:
            original.add(" ".join(row))
        original.parse()
        return [(original.y2(t), original.prob(t)) for t in range(original.size())]

    sequences = [[line.split() for line in block.split("\n")] for block in blocks]
    purecrf.compare(purecrf.Tagger(purecrf.load(path)), theirs, sequences).check()


def test_ingredient_parsers_numpy_decoder():
    from ingredient_parser.inference import NumpyCRFInference

    path = importlib.resources.files("ingredient_parser") / "en/data/model.en.json.gz"
    with gzip.open(DATA / "sample-2.10.0.jsonl.gz") as lines:
        sequences = [json.loads(line)["items"] for line in lines]
    original = NumpyCRFInference(path)

    def theirs(items):  # not tag_from_features, which goes on to relabel some names
        features = [original._convert_features(item) for item in items]
        return zip(*original.model.predict_sequence(features, constrain_transitions=True))

    tagger = purecrf.Tagger(purecrf.load(path), "ingredient-2.10")
    purecrf.compare(tagger, theirs, sequences).check()
