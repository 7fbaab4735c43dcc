"""The options that a converted model stores."""

import json
import shlex

import pytest
from support import (
    FIXTURES,
    output,
)

import purecrf
from purecrf import core

CHUNKS, CRFPP = FIXTURES / "chunks.crfsuite", FIXTURES / "constant.crfpp"


def test_the_command_that_sweep_recommends_writes_the_model_that_it_tested(folder):
    (folder / "my rules.json").write_text('{"not_first": ["I-NP"]}')
    flags = ["--constraints", "my rules.json", "--search", "greedy", "--read-as", "O=B-X"]
    flags += ["--model-encoding", "latin-1", "--bits", "8", "--thresholds", "0.1"]
    line = output("sweep", "-m", CRFPP, "columns.txt", *flags).decode().splitlines()[-1]
    output(*[CRFPP if word == "MODEL" else word for word in shlex.split(line)[1:]])
    saved = purecrf.load("OUT.json.gz")
    assert (saved.search, saved.read_as) == ("greedy", {"O": "B-X"})
    assert saved.rules == {"not_first": ["I-NP"]}
    assert set(saved.weights) <= set(purecrf.load(CRFPP, encoding="latin-1").weights)


def test_a_greedy_search_is_stored(folder):
    labels = purecrf.load().labels
    b, i, qty = (labels.index(label) for label in ("B_NAME_TOK", "I_NAME_TOK", "QTY"))
    weights = {name: [0] * len(labels) for name in "123"}
    weights["1"][qty], weights["1"][b], weights["2"][qty], weights["3"][i] = 2, 1, 5, 9
    model = purecrf.Model(labels, weights, [[0] * len(labels)] * len(labels))
    items = [["1"], ["2"], ["3"]]
    greedy = purecrf.Tagger(model, "ingredient-2.10").tag(items)
    exact = purecrf.Tagger(model, "ingredient-2.10", "exact").tag(items)
    assert greedy != exact
    purecrf.save(model, "m.json")
    output("convert", "m.json", "c.json", "--constraints", "ingredient-2.10")
    output("vendor", "-m", "m.json", "-o", "_crf.py", "--constraints", "ingredient-2.10")
    output("bundle", "-m", "m.json", "-o", "x.pyz", "--constraints", "ingredient-2.10")
    for name in "c.json", "_crf.json.gz", "x.pyz":
        assert purecrf.Tagger(purecrf.load(name)).tag(items) == greedy
        assert purecrf.Tagger(purecrf.load(name), search="exact").tag(items) == exact
    assert core.load("_crf.json.gz").tag(items) == greedy
    assert core.load("_crf.json.gz", "exact").tag(items) == exact


@pytest.mark.parametrize(("flags", "version"), [("--constraints bio", 1), ("--read-as O=B-X", 3)])
def test_readings_are_stored_under_a_version_of_their_own(flags, version, folder):
    output("convert", CHUNKS, "c.json", *flags.split())
    assert json.loads((folder / "c.json").read_text())["purecrf"]["version"] == version
    assert ("X" in purecrf.Tagger(purecrf.load("c.json")).entity_labels) == (version == 3)
    assert core.load("c.json").labels == purecrf.load(CHUNKS).labels
