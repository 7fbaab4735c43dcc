"""Ordinary slips that must lose no file, leak no data and give no nonsense."""

import gzip
import json
import os
import pickle
import shlex
import subprocess
import sys
import zipfile

import pytest
from support import (
    DECODERS,
    FIXTURES,
    column_sentences,
    failure,
    output,
    peer,
    python,
    run,
)

import purecrf
from purecrf import core
from purecrf.compat import pycrfsuite

CHUNKS, CRFPP = FIXTURES / "chunks.crfsuite", FIXTURES / "constant.crfpp"


def test_a_large_model_does_not_depend_on_its_file(tmp_path):
    data, extra = CRFPP.read_bytes(), 2**21  # unused weights, which the header must count
    count = int.from_bytes(data[16:20], "little") + extra
    path = tmp_path / "model"
    path.write_bytes(data[:16] + count.to_bytes(4, "little") + data[20:] + bytes(4 * extra))
    tagger, original = (purecrf.Tagger(purecrf.load(file)) for file in (path, CRFPP))
    with open(path, "r+b") as file:
        file.write(bytes(len(data)))
    for rows in column_sentences():
        assert tagger.tag(rows) == original.tag(rows)


TEXT = "-m m.crfsuite --tokenizer words --features"

# ---- Bundles


def in_bundle(*args, stdin=""):
    done = subprocess.run(
        [sys.executable, "-S", "x.pyz", *args], input=stdin, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("kind", ["pickle", "json", "gzip", "trailer"])
def test_a_bundle_holds_the_model_and_nothing_else_of_its_file(kind, folder):
    purecrf.save(purecrf.load(CHUNKS), "m.json")
    document = json.loads((folder / "m.json").read_text())
    crf = {"__FILE_RESOURCE_DATA__": CHUNKS.read_bytes()}  # as sklearn-crfsuite pickles one
    with gzip.open("PRIVATE-ROW.gz", "wb") as file:
        file.write(CRFPP.read_bytes())
    data = {
        "pickle": pickle.dumps({"crf": crf, "train": ["PRIVATE-ROW"]}),
        "json": json.dumps({**document, "train": ["PRIVATE-ROW"]}).encode(),
        "gzip": (folder / "PRIVATE-ROW.gz").read_bytes(),
        "trailer": CHUNKS.read_bytes() + b"PRIVATE-ROW",
    }[kind]
    assert b"PRIVATE-ROW" in data
    (folder / "source").write_bytes(data)
    output("bundle", "-m", "source", "-o", "x.pyz")
    with zipfile.ZipFile("x.pyz") as archive:
        for content in map(archive.read, archive.namelist()):
            assert b"PRIVATE-ROW" not in content
            assert content[:2] != b"\x1f\x8b" or b"PRIVATE-ROW" not in gzip.decompress(content)
    assert purecrf.load("x.pyz") == purecrf.load("source")


def test_a_bundles_model_opens_without_its_code_and_is_never_mistaken(folder):
    (folder / "f.py").write_text((folder / "f.py").read_text() + "\nprint('CODE RAN')\n")
    run("bundle", *TEXT.split(), "f.py:features", "--read-as", "O=B-X", "-o", "x.pyz")
    assert output("tag", "-m", "x.pyz", "items.txt") == output("tag", "-m", CHUNKS, "items.txt")
    assert purecrf.load("x.pyz") == purecrf.load(CHUNKS).replace(read_as={"O": "B-X"})
    assert "name them again" in failure("bundle", "-m", "x.pyz", "-o", "y.pyz")
    code = """if True:
        import sys
        sys.path.append("x.pyz")
        import purecrf
        try:
            purecrf.load()
        except purecrf.ModelError as error:
            print(error)
    """
    assert "the bundle x.pyz is on sys.path" in python(code)
    with pytest.raises(purecrf.ModelError, match="damaged bundle"):
        purecrf.load((folder / "x.pyz").read_bytes()[:-100])


def test_a_local_module_must_be_packed(folder):
    flags = "bundle", *TEXT.split(), "f:features", "-o", "x.pyz"
    assert "f.py:features" in failure(*flags)
    output(*flags, "--include", "f.py")
    os.remove("f.py")
    assert in_bundle("tag", "text.txt").split()[1::2] == ["B-NP", "I-NP", "B-VP"]


# ---- Input that cannot be what the model reads


@DECODERS
@pytest.mark.parametrize("items", [["the", "kettle"], [{"word": "the"}, "a"], [b""]])
def test_a_string_is_no_item(items, decoder, folder):
    model = purecrf.load(CHUNKS)
    with pytest.raises(purecrf.InputError, match="expected a feature dict"):
        purecrf.Tagger(model, decoder=decoder).tag(items)
    purecrf.save(model, "m.json")
    with pytest.raises(ValueError, match="expected a feature dict"):
        core.load("m.json").tag(items)


def test_the_stand_in_reads_a_string_as_the_original_does():
    items = [{"word": "the"}, "kettle", "a"]
    answers = []
    for module in pycrfsuite, peer("pycrfsuite"):
        with module.Tagger().open(str(CHUNKS)) as tagger:
            answers.append((tagger.tag(iter(items)), module.ItemSequence(items).items()))
    assert answers[0] == answers[1]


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
