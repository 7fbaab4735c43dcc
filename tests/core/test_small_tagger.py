"""The file that `vendor --pycrfsuite` writes, against python-crfsuite itself."""

import json
import pickle
import random
import struct
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from fixtures.make import train_crfsuite
from known_answers import vendored
from lone_copy import CRFSUITE, ODD_ITEMS
from pytest import approx
from support import FIXTURES, json_lines, output, peer

DATA = CRFSUITE.read_bytes()
RECORDED = json_lines(FIXTURES / "items.jsonl")
SEQUENCES = [row["items"] for row in RECORDED]

# Each script has a new tagger, t. Each call in it gives its value, or its error's class.
DRIVER = """
import importlib.util, json, sys
sys.path.insert(0, "")
assert sys.argv[1] == "pycrfsuite" or importlib.util.find_spec("purecrf") is None
Tagger = importlib.import_module(sys.argv[1]).Tagger
data = open("model", "rb").read()
x = [["word:the"], {"word": "river"}]

def within(context):
    with context as tagger:
        return tagger is t, tagger.tag(x)

def outcome(call):
    try:
        value = eval(call)
    except Exception as error:
        return type(error).__name__
    return "a context manager" if hasattr(value, "__enter__") else value

for script in json.load(sys.stdin):
    t = Tagger()
    print(json.dumps(list(map(outcome, script))))
"""
OPEN = "t.open('model')"
QUERIES = ["t.labels()", "t.tag()", "t.probability(['O', 'O'])", "t.marginal('O', 0)"]


@pytest.fixture
def folder(tmp_path):
    peer("pycrfsuite")
    (tmp_path / "_crf.py").write_bytes(vendored("pycrfsuite"))
    (tmp_path / "model").write_bytes(DATA)
    train_crfsuite(tmp_path / "other", [[["word:the"], ["word:river"]]], [["O", "X"]])
    return tmp_path


def assert_as_the_c_library(folder, *scripts):
    """Returns every call's outcome."""

    def outcomes(module, *flags):
        command = [sys.executable, *flags, "-c", DRIVER, module]
        return json_lines(
            subprocess.check_output(command, input=json.dumps(scripts).encode(), cwd=folder)
        )

    ours, theirs = outcomes("_crf", "-I", "-S"), outcomes("pycrfsuite")
    assert len(ours) == len(theirs) == len(scripts)
    for script, our_row, their_row in zip(scripts, ours, theirs):
        for call, our, their in zip(script, our_row, their_row):
            assert their not in ("NameError", "SyntaxError", "AttributeError"), call
            expected = approx(their, rel=1e-9, abs=0) if isinstance(their, float) else their
            assert our == expected, (call, script)
    return [outcome for row in ours for outcome in row]


def test_labels_and_probabilities(folder):
    rng, labels, scripts = random.Random(0), ["B-NP", "I-NP", "B-VP", "O"], []
    for row in RECORDED:
        items, paths = row["items"], [row["labels"], rng.choices(labels, k=len(row["labels"]))]
        marginals = [f"t.marginal({y!r}, {t})" for y in labels for t in range(len(items))]
        probabilities = [f"t.probability({path})" for path in paths]
        for start in f"t.tag({items})", f"t.set({items})":
            scripts.append([OPEN, start, *marginals, *probabilities, "t.tag()"])
    assert not any(str(one).endswith("Error") for one in assert_as_the_c_library(folder, *scripts))


def test_items_of_every_form(folder):
    names = "a b é k k: k:a k:b k:1.5 k:k:a k:k:b ::a".split()
    labels = [f"L{i}" for i in range(len(names))]  # so each name leaves its own mark
    train_crfsuite(folder / "model", [[[name] for name in names]], [labels])
    marginals = [f"t.marginal({y!r}, 0)" for y in labels]
    scripts = [[OPEN, f"t.tag(iter([{item!r}]))", *marginals] for item in ODD_ITEMS]
    assert not any(str(one).endswith("Error") for one in assert_as_the_c_library(folder, *scripts))


@pytest.mark.parametrize(
    "before",
    [
        pytest.param([], id="never opened"),
        pytest.param(["t.close()"], id="closed before it was opened"),
        pytest.param([OPEN], id="unset"),
        pytest.param(["t.open(name=b'model')"], id="a name in bytes"),
        pytest.param(["t.open_inmemory(value=data)", "t.set(xseq=x)"], id="in memory"),
        pytest.param([OPEN, "t.set(x)", "t.tag([])"], id="empty"),
        pytest.param([OPEN, "t.set(x)", "t.close()", "t.close()"], id="closed"),
        pytest.param([OPEN, "t.set(x)", "t.close()", OPEN], id="opened again"),
        pytest.param([OPEN, "t.set(x)", "t.open('other')"], id="another model"),
        pytest.param([OPEN, "t.set(x)", "t.open('missing')"], id="a missing file"),
        pytest.param([OPEN, "t.set(x)", "t.open('_crf.py')"], id="no model"),
        pytest.param([OPEN, "t.labels().clear()"], id="labels are a copy"),
        pytest.param([f"within({OPEN})"], id="with"),
        pytest.param(["within(t.open_inmemory(data))"], id="with, in memory"),
    ],
)
def test_every_query_in_every_state(folder, before):
    assert_as_the_c_library(folder, [*before, *QUERIES, "t.set(x)", "t.tag(x)", *QUERIES])


def test_arguments_right_and_wrong(folder):
    calls = """t.marginal(y='O', pos=1); t.marginal(b'O', 1); t.marginal('O', 2)
        t.marginal('O', -1); t.marginal('Z', 0); t.marginal('Z', 2); t.marginal(5, 0)
        t.marginal('O', '1'); t.probability(yseq=iter([b'O', 'O'])); t.probability([])
        t.probability(['O']); t.probability(['O', 'Z']); t.probability(['Z'])
        t.probability([1, 2]); t.probability(None); t.open('missing'); t.open('.'); t.open(None)
        t.open_inmemory(b''); t.open_inmemory(data[:48]); t.open_inmemory(b'x' + data)"""
    scripts = [[OPEN, "t.set(x)", call.strip()] for call in calls.replace("\n", ";").split(";")]
    outcomes = assert_as_the_c_library(folder, *scripts)
    assert {"ValueError", "RuntimeError", "TypeError", "FileNotFoundError"} <= set(outcomes)


def test_version_101(folder, crf):
    data = DATA[:12] + struct.pack("<I", 101) + DATA[16:]
    (folder / "model").write_bytes(data)
    labels = assert_as_the_c_library(folder, [OPEN, f"t.tag({SEQUENCES[0]})"])[-1]
    assert labels == crf.load(data).tag(SEQUENCES[0]) == RECORDED[0]["labels"]


@pytest.mark.parametrize("mask", [-1e300, -sys.float_info.max])
def test_a_mask_forbids_a_pair(folder, crf, small, mask):
    tagger = small.Tagger()
    tagger.open_inmemory(DATA)
    pair = [tagger.labels().index(label) for label in ("B-NP", "I-NP")]
    data = bytearray(DATA)
    struct.pack_into("<d", data, DATA.index(struct.pack("<III", 1, *pair), 60) + 12, mask)
    (folder / "model").write_bytes(data)

    row = next(row for row in RECORDED if "B-NP I-NP" in " ".join(row["labels"]))
    marginals = [f"t.marginal('I-NP', {t})" for t in range(len(row["items"]))]
    script = [OPEN, f"t.tag({row['items']})", f"t.probability({row['labels']})", *marginals]
    _, labels, probability, *expected = assert_as_the_c_library(folder, script)
    assert "B-NP I-NP" not in " ".join(labels)
    assert probability == 0
    decoder = crf.load(bytes(data))
    assert decoder.tag(row["items"]) == labels
    assert [one["I-NP"] for one in decoder.marginals(row["items"])] == approx(expected)


@pytest.mark.parametrize("item", [{"a": None}, {"a": ("b",)}, {"a": 10**400}, [5], 5])
def test_a_bad_item_is_a_value_error_where_the_c_library_has_a_system_error(small, item):
    with peer("pycrfsuite").Tagger().open(str(CRFSUITE)) as tagger, pytest.raises(SystemError):
        tagger.tag([[], item])
    with small.Tagger().open(CRFSUITE) as tagger, pytest.raises(ValueError, match="item 1"):
        tagger.tag([[], item])


def test_none_is_no_sequence_to_set(small):
    with small.Tagger().open(CRFSUITE) as tagger, pytest.raises(TypeError):
        tagger.set(None)


def test_a_pickle_names_the_command_that_converts_it(small, tmp_path):
    (tmp_path / "ner.pkl").write_bytes(pickle.dumps({"__FILE_RESOURCE_DATA__": DATA}))
    with pytest.raises(ValueError, match=r"`purecrf convert MODEL model\.crfsuite`"):
        small.Tagger().open(tmp_path / "ner.pkl")
    output("convert", "ner.pkl", "model.crfsuite", cwd=tmp_path, process=True)  # no scikit-learn
    with small.Tagger().open(tmp_path / "model.crfsuite") as tagger:
        assert list(map(tagger.tag, SEQUENCES)) == [row["labels"] for row in RECORDED]


def test_a_model_in_a_zip(small, tmp_path):
    with zipfile.ZipFile(tmp_path / "deps.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("lib/models/model", DATA)
    with small.Tagger().open(tmp_path / "deps.zip/lib/models/model") as tagger:
        assert tagger.tag(SEQUENCES[0]) == RECORDED[0]["labels"]
        with pytest.raises(OSError):  # libraries catch this, and say to train a model
            tagger.open(tmp_path / "deps.zip/lib/models/missing")


def test_threads_may_share_a_tagger_for_tag(small):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with small.Tagger().open(CRFSUITE) as tagger, ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(tagger.tag, SEQUENCES * 50))
    finally:
        sys.setswitchinterval(interval)
    assert answers == [row["labels"] for row in RECORDED] * 50
