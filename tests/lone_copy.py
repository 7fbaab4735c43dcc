"""Running a vendored file with nothing else in reach, and holding it to the real tools."""

import gzip
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

from known_answers import vendored
from pytest import approx
from support import FIXTURES, json_lines, output, peer, read_bytes

import purecrf
from purecrf import Model
from purecrf.formats.json_model import dump

CORE = vendored()
EVERY_KEY = (FIXTURES / "format-1.json").read_bytes()  # templates, bigrams and each kind of rule
ROWS = [["egg", "x", *"-" * 14], ["cup", "unit", *"-" * 14], ["egg", "x", *"-" * 14]]
CRFSUITE = FIXTURES / "chunks.crfsuite"
PLAIN = Model(["P", "Q"], {"p": [1, 0], "q": [0, 1]}, [[0, 0.5], [0.25, 0]])


ODD_ITEMS = [
    [],
    {},
    ["a", "a", "unknown"],
    ("a", b"b"),
    {"a", "é"},
    "ab",  # its letters
    ["é".encode()],
    ["a\0b"],
    {"a": True, "b": False},
    {"a": 2, "b": -0.5, "é": 0},
    {"a": 2, b"a": 0.5},
    {"k": "a"},
    {"k": ""},
    {"k": "1.5"},
    {b"k": b"a"},
    {"k": "a\0b", "a\0b": 3},
    {"k": "a", "k:a": 2},
    {"k": ["a", b"b", "a"]},
    {"k": {"a", "b"}},
    {"k": {"a": 0.5, "k": "a"}},
    {"k": {"k": {"a": True, "b": False}}},
    {"k": {"k": ["a"]}, "a": [], "b": {}},
    {"": {"": "a"}},
]


DRIVER = """
import importlib.util, pickle, sys
sys.path.insert(0, "")
assert importlib.util.find_spec("purecrf") is None
import _crf

def answer(decoder, items):
    try:
        return decoder.tag(items), wants_marginals and decoder.marginals(items)
    except ValueError as error:
        return None, str(error)

jobs, wants_marginals = pickle.load(sys.stdin.buffer)
answers = []
for model, search, sequences in jobs:
    decoder = _crf.load(model, search=search)
    answers.append([answer(decoder, items) for items in sequences])
pickle.dump(answers, sys.stdout.buffer)
"""


def alone(folder, jobs, python=sys.executable, *, marginals=True):
    """Run (model, search, sequences) jobs in a Python that can reach the copy and nothing else.

    Each sequence gives (labels, marginals), or (None, the ValueError's message).
    """
    (folder / "_crf.py").write_bytes(CORE)
    command = [python, "-I", "-S", "-W", "error", "-c", DRIVER]
    request = pickle.dumps((jobs, marginals))
    done = subprocess.run(command, input=request, capture_output=True, cwd=folder)
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


def as_json(model, separator="\x1f", **changes):
    return dump(model.replace(**changes), separator, compress=False)


def edited(data, *keys, to):
    """A JSON model with the value at `keys` replaced."""
    table = document = json.loads(data)
    for key in keys[:-1]:
        table = table[key]
    table[keys[-1]] = to
    return json.dumps(document).encode()


def confidences(labels, marginals):
    return [row[label] for label, row in zip(labels, marginals)]


def assert_close(ours, theirs, tolerance):
    assert len(ours) == len(theirs)
    for our_row, their_row in zip(ours, theirs):
        assert our_row == approx(their_row, abs=tolerance)


def assert_as_numpy(folder, model, preset, corpus):
    """`model` is ingredient-parser's own file, and `corpus` has what its decoder answered."""
    sequences = [row["items"] for row in corpus]
    ruled = str(folder / "ruled.json")
    output("convert", model, ruled, "--constraints", preset)
    free, greedy = alone(folder, [(str(model), None, sequences), (ruled, "greedy", sequences)])
    assert [labels for labels, _ in free] == [row["unconstrained"] for row in corpus]
    assert [labels for labels, _ in greedy] == [row["labels"] for row in corpus]
    for answers in free, greedy:  # rules change no probability
        for row, (_, marginals) in zip(corpus, answers):
            assert confidences(row["labels"], marginals) == approx(row["confidences"], abs=1e-5)


def assert_as_crfsuite(folder, python=sys.executable):
    model = as_json(purecrf.load(FIXTURES / "chunks.crfsuite"))
    recorded = json_lines(FIXTURES / "items.jsonl")
    (answers,) = alone(folder, [(model, None, [row["items"] for row in recorded])], python)
    assert [labels for labels, _ in answers] == [row["labels"] for row in recorded]
    assert_close([confidences(*a) for a in answers], [r["confidences"] for r in recorded], 1e-9)


SMALL_DRIVER = """
import json, sys
from concurrent.futures import ThreadPoolExecutor
sys.path.insert(0, "deps.zip")
from lib import _crf

sequences = json.load(sys.stdin)
with _crf.Tagger().open("deps.zip/lib/model") as tagger, ThreadPoolExecutor(4) as pool:
    print(json.dumps(list(pool.map(tagger.tag, sequences))))
"""


def assert_small_file_as_crfsuite(folder, python):
    """From a zip, in threads that share one tagger."""
    with zipfile.ZipFile(folder / "deps.zip", "w") as archive:
        archive.writestr("lib/__init__.py", "")
        archive.writestr("lib/_crf.py", vendored("pycrfsuite"))
        archive.write(CRFSUITE, "lib/model")
    recorded = json_lines(FIXTURES / "items.jsonl") * 20
    request = json.dumps([row["items"] for row in recorded]).encode()
    command = [python, "-I", "-S", "-W", "error", "-c", SMALL_DRIVER]
    printed = subprocess.check_output(command, input=request, cwd=folder)
    assert json.loads(printed) == [row["labels"] for row in recorded]


def assert_opens_as_crfsuite(folder, path, sequences):
    """The file as it is, by path, as bytes and gzipped, against python-crfsuite itself."""
    reference = peer("pycrfsuite").Tagger()
    reference.open(str(path))
    data, names = Path(path).read_bytes(), reference.labels()
    (folder / "model.gz").write_bytes(gzip.compress(data))
    sources = [str(path), data, gzip.compress(data), "model.gz"]
    for answers in alone(folder, [(source, None, sequences) for source in sources]):
        for items, (labels, marginals) in zip(sequences, answers):
            assert labels == reference.tag(items)
            expected = [{y: reference.marginal(y, t) for y in names} for t in range(len(items))]
            assert_close(marginals, expected, 1e-9)


def printed_rows(path, encoding="utf-8"):
    """The sentences in a file of crf_test's output, less the line that gives their probability."""
    blocks = read_bytes(path).decode(encoding).strip("\n").split("\n\n")
    return [[line.split("\t") for line in b.split("\n") if "\t" in line] for b in blocks]


def assert_as_crf_test(folder, model, sentences):
    """Each row is as `crf_test -v2` prints it: the input, the best label, then every label."""
    best = -len(model.labels) - 1
    inputs = [[row[:best] for row in rows] for rows in sentences]
    purecrf.save(model, folder / "model.json")
    (answers,) = alone(folder, [("model.json", None, inputs)])
    for rows, (labels, marginals) in zip(sentences, answers):
        assert labels == [row[best].rpartition("/")[0] for row in rows]
        cells = [[cell.rsplit("/", 1) for cell in row[best + 1 :]] for row in rows]
        assert_close(marginals, [{y: float(p) for y, p in row} for row in cells], 1e-5)
