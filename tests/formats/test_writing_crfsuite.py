"""The CRFsuite files that purecrf writes, against those of python-crfsuite and run by it."""

import random

import pytest
from pytest import approx
from support import FIXTURES, failure, output, peer

import purecrf
from purecrf import Model, ModelError

CHUNKS = FIXTURES / "chunks.crfsuite"


@pytest.mark.parametrize("source", ["fixture", "usaddress"])
def test_a_real_file_comes_back_byte_for_byte(source, tmp_path):
    path = CHUNKS if source == "fixture" else peer("usaddress").MODEL_PATH
    output("convert", path, tmp_path / "copy.crfsuite")
    with open(path, "rb") as original:
        assert (tmp_path / "copy.crfsuite").read_bytes() == original.read()


@pytest.mark.parametrize("seed", range(12))
def test_python_crfsuite_gives_the_same_labels_and_marginals(seed, tmp_path):
    rng = random.Random(seed)
    labels = [f"L{y}é" for y in range(rng.randint(1, 5))]

    def row():
        return [rng.choice([0, rng.gauss(0, 2)]) for _ in labels]

    # Names of every length up to three of the hash's blocks, and enough of them to collide.
    names = ["".join(rng.choices("ab:é 東", k=k % 37)) for k in range(rng.choice([0, 5, 2000]))]
    model = Model(labels, {name: row() for name in names}, [row() for _ in labels])
    model = purecrf.quantize(model, 12) if seed % 2 else model
    purecrf.save(model, tmp_path / "m.crfsuite")
    ours, theirs = purecrf.Tagger(model), peer("pycrfsuite").Tagger()
    theirs.open(str(tmp_path / "m.crfsuite"))
    assert theirs.labels() == labels
    for start in range(0, len(names) + 1, 12):
        items = [[*names[i : i + 3], "unknown"] for i in range(start, start + 12, 3)]
        result = ours.decode(items)
        assert result.labelling(theirs.tag(items)).score == approx(result.score)  # ties aside
        for t, marginals in enumerate(result.marginals):
            assert {y: theirs.marginal(y, t) for y in labels} == approx(marginals, abs=1e-8)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"templates": ["U:%x[0,0]"], "columns": 1}, "templates"),
        ({"rules": {"not_first": ["O"]}}, "rules"),
        ({"tokenizer": "words"}, "tokenizer"),
        ({"read_as": {"O": "B-X"}}, "read_as"),
        ({"weights": {"a\0b": [1] * 5}}, "cannot hold the name"),
    ],
)
def test_what_the_format_cannot_hold_is_refused(change, named, tmp_path):
    with pytest.raises(ModelError, match=named):
        purecrf.save(purecrf.load(CHUNKS).replace(**change), tmp_path / "m.crfsuite")
    assert not list(tmp_path.iterdir())


def test_only_a_crfsuite_file_is_replaced(tmp_path):
    path = tmp_path / "m.crfsuite.gz"
    for _ in range(2):
        output("convert", CHUNKS, path)
    assert purecrf.load(path) == purecrf.load(CHUNKS)
    path.write_bytes((FIXTURES / "constant.crfpp").read_bytes())
    assert str(path) in failure("convert", CHUNKS, path)
