"""The file that `vendor` writes, as its users have it: through its public names."""

import ast
import codecs
import gzip
import json
import math
import pickle
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import fuzz
import oracle
import pytest
from fixtures.make import train_crfsuite
from known_answers import copied_core, vendored
from pytest import approx
from support import FIXTURES, ROOT, column_sentences, json_lines, output, peer, read_bytes

import purecrf
from purecrf import Model
from purecrf.formats.json_model import dump

CORE = vendored()
EVERY_KEY = (FIXTURES / "format-1.json").read_bytes()  # templates, bigrams and each kind of rule
ROWS = [["egg", "x", *"-" * 14], ["cup", "unit", *"-" * 14], ["egg", "x", *"-" * 14]]
CRFSUITE = FIXTURES / "chunks.crfsuite"
PLAIN = Model(["P", "Q"], {"p": [1, 0], "q": [0, 1]}, [[0, 0.5], [0.25, 0]])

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


@pytest.fixture(scope="module")
def crf():
    return copied_core()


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


# The real tools' answers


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


@pytest.mark.slow
def test_the_numpy_decoders_answers(tmp_path):
    model = Path(peer("ingredient_parser").__file__).parent / "en/data/model.en.json.gz"
    corpus = json_lines(FIXTURES / "sample-2.10.0.jsonl.gz")
    assert_as_numpy(tmp_path, model, "ingredient-2.10", corpus)


def assert_as_crfsuite(folder, python=sys.executable):
    model = as_json(purecrf.load(FIXTURES / "chunks.crfsuite"))
    recorded = json_lines(FIXTURES / "items.jsonl")
    (answers,) = alone(folder, [(model, None, [row["items"] for row in recorded])], python)
    assert [labels for labels, _ in answers] == [row["labels"] for row in recorded]
    assert_close([confidences(*a) for a in answers], [r["confidences"] for r in recorded], 1e-9)


def test_python_crfsuites_answers(tmp_path):
    assert_as_crfsuite(tmp_path)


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


def test_a_crfsuite_file_opens_as_it_is(tmp_path):
    sequences = [row["items"] for row in json_lines(FIXTURES / "items.jsonl")]
    assert_opens_as_crfsuite(tmp_path, CRFSUITE, sequences)


def test_every_cut_of_a_crfsuite_file_is_refused(crf):
    data = CRFSUITE.read_bytes()
    for size in range(len(data)):
        with pytest.raises(ValueError, match="cut short" if size >= 4 else "model"):
            crf.load(data[:size])


def test_a_mutated_crfsuite_file_gives_a_value_error_or_a_working_decoder(crf):
    data, items = CRFSUITE.read_bytes(), json_lines(FIXTURES / "items.jsonl")[0]["items"]
    refused = 0
    for seed in range(1500):
        try:
            decoder = crf.load(fuzz.mutated(random.Random(seed), data))
        except ValueError:
            refused += 1
            continue
        assert len(decoder.tag(items)) == len(items), seed
        sums = [sum(row.values()) for row in decoder.marginals(items)]
        assert sums == approx([1] * len(items)), seed
    assert 100 < refused < 1400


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


@pytest.mark.parametrize("name", ["constant", "varying"])
def test_crf_tests_answers(name, tmp_path):
    model = purecrf.load(FIXTURES / f"{name}.crfpp")
    assert bool(model.bigrams) == (name == "varying")
    assert_as_crf_test(tmp_path, model, printed_rows(FIXTURES / f"{name}.v2.out"))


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


def test_items_are_read_as_python_crfsuite_reads_them(crf, tmp_path):
    reference = peer("pycrfsuite").Tagger()
    names = "a b é k k: k:a k:b k:1.5 k:k:a k:k:b ::a".split()
    labels = [f"L{i}" for i in range(len(names))]  # so each name leaves its own mark
    train_crfsuite(tmp_path / "m", [[[name] for name in names]], [labels])
    reference.open(str(tmp_path / "m"))
    decoder = crf.load(as_json(purecrf.load(tmp_path / "m")))
    for item in [item for item in ODD_ITEMS if not isinstance(item, str)]:
        reference.set([item])
        expected = {label: reference.marginal(label, 0) for label in labels}
        assert decoder.marginals([item]) == [approx(expected, abs=1e-9)], item


# Brute force


def respelled(rng, rules):
    """The same rules, in any of the other ways that a rules file may put them."""

    def names(labels):
        return rng.choice([labels, labels * 2, *(labels if len(labels) == 1 else [])])

    def record(rule):
        spelled = {key: names([v] if key == "label" else v) for key, v in rule.items()}
        return {key: value for key, value in spelled.items() if value or rng.random() < 0.5}

    def spelled(key, value):
        if key == "forbid":
            return {label: names(banned) for label, banned in value.items()}
        if key in ("history", "obligation"):
            return list(map(record, value))
        if key == "at_least_one":
            if len(value) == 1 and rng.random() < 0.5:
                return value[0]
            return [names(group) if i else group for i, group in enumerate(value)]
        return names(value)

    extras = rng.choice([{}, {"version": 1}, {"comment": "any words"}])
    return {**extras, **{key: spelled(key, value) for key, value in rules.items()}}


def random_case(seed):
    """A model with rules, a sequence, and its paths, best first. Floats add these exactly."""
    rng = random.Random(seed)
    labels = ["P", "Q", "PQ", "R"][: rng.randint(1, 4)]  # "PQ" is a label, and not a list of two
    model = oracle.random_model(rng, labels, rng.choice(["whole", "whole", "quarters"]))
    items, rules = oracle.random_items(rng, rng.randint(1, 4)), oracle.random_rules(rng, labels)
    paths = oracle.all_paths(model, items)
    legal = [(path, score) for path, score in paths if oracle.obeys(path, rules)]
    return as_json(model, rules=respelled(rng, rules)), items, paths, legal


def test_exact_rules_equal_brute_force(tmp_path):
    cases = list(map(random_case, range(600)))
    answers = alone(tmp_path, [(model, None, [items]) for model, items, _, _ in cases])
    changed = tied = impossible = 0
    for seed, ((_, _, paths, legal), [(labels, message)]) in enumerate(zip(cases, answers)):
        if legal:
            assert labels == legal[0][0], seed
            changed += labels != paths[0][0]
            tied += len(legal) > 1 and legal[0][1] == legal[1][1]
        else:
            assert labels is None and "rules" in message, seed
            impossible += 1
    assert min(changed, tied, impossible) > 20


def test_greedy_rules_give_a_legal_labelling_whenever_there_is_one(crf):
    worse = 0
    for seed in range(400):
        model, items, _, legal = random_case(seed)
        decoder = crf.load(model, search="greedy")
        if legal:
            labels = decoder.tag(items)
            assert labels in [path for path, _ in legal], seed
            assert labels == purecrf.Tagger(purecrf.load(model), search="greedy").tag(items), seed
            worse += labels != legal[0][0]
        else:
            with pytest.raises(ValueError, match="rules"):
                decoder.tag(items)
    assert worse


@pytest.mark.parametrize("kind", ["history", "obligation"])
def test_one_rule_may_govern_several_labels(crf, kind):
    for seed in range(40):
        rng = random.Random(seed)
        model, items = oracle.random_model(rng, list("PQR"), "whole"), oracle.random_items(rng, 4)
        subjects, other = rng.sample(model.labels, 2), [rng.choice(model.labels)]
        rest = {"after": other, "reset": ["Q"]} if kind == "history" else {"followed_by": other}
        apart = {kind: [{"label": label, **rest} for label in subjects]}
        best = next(p for p, _ in oracle.all_paths(model, items) if oracle.obeys(p, apart))
        together = {kind: [{"label": subjects, **rest}]}
        assert crf.load(as_json(model, rules=together)).tag(items) == best, seed


def test_labels_and_marginals_without_rules_equal_brute_force(crf):
    for seed in range(150):
        rng = random.Random(seed)
        model, items = oracle.random_model(rng), oracle.random_items(rng, rng.randint(1, 4))
        decoder, paths = crf.load(as_json(model)), oracle.all_paths(model, items)
        assert decoder.labels == model.labels
        assert decoder.tag(items) == paths[0][0], seed
        assert_close(decoder.marginals(items), oracle.marginals(model, paths), 1e-9)


def textbook_viterbi(states, transitions):
    """Every pair of labels is tried. `max` keeps the first of a tie, which is the lowest label."""
    labels = range(len(states[0]))
    best, paths = states[0], [[y] for y in labels]
    for matrix, scores in zip(transitions, states[1:]):
        ways = [[best[p] + matrix[p][y] for p in labels] for y in labels]
        paths = [[*paths[way.index(max(way))], y] for y, way in enumerate(ways)]
        best = [max(way) + score for way, score in zip(ways, scores)]
    return paths[best.index(max(best))], max(best)


def random_lattice(rng):
    count, length = rng.choice([1, 2, 3, 5, 12, 30]), rng.randint(1, 8)
    spread, banned = rng.choice([0, 1, 3, 40]), rng.choice([0, 0, 0.3, 0.7])
    is_real = rng.random() < 0.3

    def row(banned):
        draw = rng.uniform if is_real else rng.randint  # whole numbers tie
        return [-math.inf if rng.random() < banned else draw(-spread, spread) for _ in range(count)]

    matrices = [[row(banned) for _ in range(count)] for _ in range(rng.choice([1, 3]))]
    return [row(banned / 4) for _ in range(length)], matrices


def test_the_pruned_viterbi_equals_the_textbooks(crf):
    compared = 0
    for seed in range(1000):
        rng = random.Random(seed)
        states, matrices = random_lattice(rng)
        transitions = rng.choices(list(map(crf.Matrix, matrices)), k=len(states) - 1)
        expected, score = textbook_viterbi(states, transitions)
        path = crf.viterbi(states, transitions)
        if score > -math.inf:  # or else no path is better than another
            assert path == expected, seed
            compared += 1
    assert compared > 800


def test_bioes_with_73_labels_equals_the_package(crf, tmp_path):
    rng = random.Random(0)
    labels = ["O", *(f"{role}-{kind}" for kind in range(18) for role in "BIES")]
    model, ruled = oracle.random_model(rng, labels, "real"), tmp_path / "ruled.json"
    purecrf.save(model, tmp_path / "free.json")
    output("convert", tmp_path / "free.json", ruled, "--constraints=bioes")
    sequences = [oracle.random_items(rng, rng.randint(1, 15)) for _ in range(30)]
    expected = list(map(purecrf.Tagger(model, "bioes").tag, sequences))
    assert list(map(crf.load(ruled).tag, sequences)) == expected
    assert list(map(purecrf.Tagger(model).tag, sequences)) != expected


def test_a_long_sequence_with_large_weights_does_not_overflow(crf):
    model = Model(["P", "Q"], {"p": [900, 0], "even": [900, 900 + math.log(3)]}, [[0, 0], [0, 0]])
    decoder, items = crf.load(as_json(model)), [["p"], ["even"]] * 1000
    assert decoder.tag(items) == ["P", "Q"] * 1000
    assert_close(decoder.marginals(items), [{"P": 1, "Q": 0}, {"P": 0.25, "Q": 0.75}] * 1000, 1e-6)


@pytest.mark.parametrize("model", [EVERY_KEY, as_json(PLAIN)], ids=["rules", "none"])
def test_an_empty_sequence_is_always_legal(crf, model):
    assert crf.load(model).tag([]) == crf.load(model).marginals([]) == []


def test_the_bundled_models_rules_fit(crf):
    tagger = purecrf.Tagger(purecrf.load())
    decoder = crf.load(ROOT / "purecrf/data/ingredients-en.json.gz")
    for line in (ROOT / "examples/input.txt").read_text("utf-8").splitlines()[:20]:
        rows = tagger.tokenize(line)[1]
        assert decoder.tag(rows) == tagger.tag(rows)


def test_past_the_cell_limit_the_error_points_to_the_package(crf, monkeypatch):
    monkeypatch.setattr(crf, "MAX_CELLS", 1000)
    labels = [f"L{i}" for i in range(24)]
    weights = {y: [int(y == other) for other in labels] for y in labels}
    model = as_json(Model(labels, weights, [[0] * 24] * 24), rules={"contiguous": labels})
    items = [[y] for y in labels[:12] * 2]
    with pytest.raises(ValueError, match=r"(?s)(?=.*\d.* cells)(?=.*purecrf)"):
        crf.load(model).tag(items)
    assert oracle.obeys(crf.load(model, search="greedy").tag(items), {"contiguous": labels})


# Model files


@pytest.mark.parametrize("separator", ["\x1f", "|"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8])
def test_every_way_to_store_a_model(crf, tmp_path, separator, pack, start):
    # Only the last separator in a key is one.
    model = Model(["Pé", "Q"], {"a\x1fb|c": [0, 2], "é|Q": [3, 0]}, [[0, 1], [0.5, 0]], scale=2)
    items = [["a\x1fb|c"], ["é|Q"], []]
    paths = oracle.all_paths(model, items)
    text = json.dumps(json.loads(as_json(model, separator)), ensure_ascii=False, indent=1)
    data = pack(start + text.replace("\n", "\r\n").encode())
    (tmp_path / "model").write_bytes(data)
    for source in data, tmp_path / "model", str(tmp_path / "model"):
        assert crf.load(source).tag(items) == paths[0][0]
        assert_close(crf.load(source).marginals(items), oracle.marginals(model, paths), 1e-12)


@pytest.mark.parametrize("ids", [{"Q": 1, "P": 0}, {"Q": "1", "P": "0"}])
def test_labels_come_in_the_order_of_their_ids(crf, ids):
    decoder = crf.load(edited(as_json(PLAIN), "labels", to=ids))
    assert (decoder.labels, decoder.tag([[]])) == (["P", "Q"], ["P"])


def test_with_no_source_it_reads_the_model_beside_it(tmp_path):
    purecrf.save(PLAIN, tmp_path / "_crf.json.gz")
    [[(labels, _)]] = alone(tmp_path, [(None, None, [[["q"], ["p"]]])])
    assert labels == ["Q", "P"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["_crf.py"],
        ["-m", "_crf"],
        ["-c", "import runpy; runpy.run_path('_crf.py')"],
        ["-c", "import sys; sys.path.insert(0, 'app.zip'); import app._crf"],
    ],
    ids=["script", "module", "runpy", "zip"],
)
def test_the_model_is_found_however_the_copy_is_run(tmp_path, arguments):
    (tmp_path / "_crf.py").write_bytes(CORE + b'print(*load().tag([["q"], ["p"]]))')
    purecrf.save(PLAIN, tmp_path / "_crf.json.gz")
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        archive.writestr("app/__init__.py", "")
        for name in "_crf.py", "_crf.json.gz":
            archive.write(tmp_path / name, f"app/{name}")
    printed = subprocess.check_output([sys.executable, "-S", "-E", *arguments], cwd=tmp_path)
    assert printed.split() == [b"Q", b"P"]


def test_models_that_a_release_saved(crf):
    saved = FIXTURES / "released/8b148d7"
    recorded = json_lines(FIXTURES / "items.jsonl")
    for name, sequences in [
        ("pipe.json.gz", [row["items"] for row in recorded]),
        ("chunks.json.gz", [row["items"] for row in recorded]),
        ("ruled.json.gz", column_sentences()),
        ("varying.json.gz", column_sentences()),
    ]:
        decoder, tagger = crf.load(saved / name), purecrf.Tagger(purecrf.load(saved / name))
        assert list(map(decoder.tag, sequences)) == list(map(tagger.tag, sequences))


@pytest.mark.parametrize("template", ["U:%x[+1,0]", "U:%x[-8,0]/%x[8,1]", "U:%x[-1,1", "U{0}:%x[0"])
def test_templates_in_crfpps_rarer_spellings(crf, template):
    names = ["U:b", "U:_B+1", "U:_B-8/_B+7", "U:_B-7/_B+8", "U:_B-1", "U:x", "U{0}:a"]
    weights = {name: [0, i + 1] for i, name in enumerate(names)}
    model = Model(["P", "Q"], weights, [[0, 0]] * 2, templates=[template])
    rows = [["a", "x"], ["b", "y"]]
    marginals = crf.load(as_json(model)).marginals(rows)
    assert marginals[0]["Q"] > 0.7
    expected = purecrf.Tagger(model).decode(rows).confidences[0]
    assert marginals[0]["Q"] == approx(expected)


@pytest.mark.parametrize("name", ["macros", "bare"])
def test_wapitis_models_are_refused_by_name(crf, name):
    with pytest.raises(ValueError, match="Wapiti"):
        crf.load(as_json(purecrf.load(FIXTURES / f"{name}.wapiti")))


@pytest.mark.parametrize(
    ("keys", "value", "where"),
    [
        (["purecrf", "version"], 4, "version"),
        (["purecrf", "rules", "version"], 2, "version"),
        (["purecrf", "surprise"], 1, "surprise"),
        (["purecrf", "templates"], ["u:%x[0,0]"], "Wapiti"),
        (["purecrf", "templates"], ["*:%x[0,0]"], "Wapiti"),
        (["purecrf", "templates"], ["U7:%t[0,0]"], "U7"),
        (["purecrf", "templates"], ["X7:%x[0,0]"], "X7"),
        (["purecrf", "templates"], "U", "templates"),
        (["purecrf", "columns"], "two", "columns"),
        (["purecrf", "bigrams", "B1:unit"], {"Z\x1fP": 1}, "Z"),
        (["purecrf", "bigrams", "B1:unit"], [], "B1:unit"),
        (["purecrf", "rules"], [], "rules"),
        (["purecrf", "rules", "surprise"], ["P"], "surprise"),
        (["purecrf", "rules", "not_last"], ["Z"], "Z"),
        (["purecrf", "rules", "not_last"], {"P": 1}, "not_last"),
        (["purecrf", "rules", "forbid"], {"Z": ["P"]}, "Z"),
        (["purecrf", "rules", "forbid"], ["P"], "forbid"),
        (["purecrf", "rules", "history", 0, "rest"], ["P"], "rest"),
        (["purecrf", "rules", "history", 0, "after"], [], "after"),
        (["purecrf", "rules", "obligation"], [{"label": "P"}], "followed_by"),
        (["purecrf", "rules", "at_least_one"], [[]], "at_least_one"),
        (["labels"], {}, "label"),
        (["labels"], {"P": 0, "Q": 0}, "labels"),
        (["labels"], {"P": 0, "Q": 2}, "labels"),
        (["labels"], ["P", "Q"], "labels"),
        (["state_features", "U0:egg\x1fP"], "3", "U0:egg"),
        (["state_features", "U0:egg\x1fP"], True, "U0:egg"),
        (["state_features", "U0:egg\x1fP"], math.nan, "U0:egg"),
        pytest.param(["state_features", "U0:egg\x1fP"], 10**400, "U0:egg", id="huge"),
        (["state_features", "U0:egg\x1fZ"], 1, "Z"),
        (["state_features", "P"], 1, "state_features"),
        (["transitions", "Z\x1fP"], 1, "Z"),
        (["transitions"], None, "transitions"),
        (["quantization_scale"], 0, "scale"),
        (["quantization_scale"], -1, "scale"),
        (["quantization_scale"], math.inf, "scale"),
    ],
)
def test_a_malformed_model_is_refused_at_once_saying_where(crf, keys, value, where):
    with pytest.raises(ValueError, match=where):
        crf.load(edited(EVERY_KEY, *keys, to=value))


NOT_MODELS = {
    "empty": b"",
    "a list": b"[]",
    "no keys": b"{}",
    "cut short": EVERY_KEY[:-9],
    "gzip cut short": gzip.compress(EVERY_KEY)[:-20],
    "deep": b"[" * 100_000,
    "binary": (FIXTURES / "constant.crfpp").read_bytes(),
}


@pytest.mark.parametrize("name", NOT_MODELS)
def test_other_files_are_refused(crf, name):
    with pytest.raises(ValueError, match=r"model|labels"):
        crf.load(NOT_MODELS[name])


def test_a_mutated_model_gives_a_value_error_or_the_packages_answer(crf):
    refused = agreed = 0
    for seed in range(3000):
        rng = random.Random(seed)
        if seed % 10:
            data = fuzz.mutated_json(rng, EVERY_KEY)
        else:
            data = fuzz.mutated(rng, gzip.compress(EVERY_KEY, mtime=0))
        try:
            decoder = crf.load(data)
            labels, marginals = decoder.tag(ROWS), decoder.marginals(ROWS)
        except ValueError:
            refused += 1
            continue
        assert [sum(row.values()) for row in marginals] == approx([1, 1, 1]), seed
        try:
            expected = purecrf.Tagger(purecrf.load(data)).tag(ROWS)
        except purecrf.Error:  # it also checks what the copy has no use for, such as "attributes"
            continue
        assert labels == expected, seed
        agreed += 1
    assert min(refused, agreed) > 50


# Bad input


def endless():
    item = {}
    item["p"] = item
    return item


@pytest.mark.parametrize("method", ["tag", "marginals"])
@pytest.mark.parametrize(
    ("item", "what"),
    [
        *(({"odd": v}, "odd") for v in (None, math.nan, math.inf, 10**400, ("p",), object(), 1j)),
        pytest.param({"odd": 10**5000}, "odd", id="too long to print"),
        ({"outer": {"odd": None}}, "odd"),
        ({"p": [77]}, "77"),
        ({77: "p"}, "77"),
        ([77], "77"),
        ([["p"]], "p"),
        (77, "77"),
        (None, "None"),
        (endless(), ""),
    ],
)
def test_a_bad_item_is_refused_saying_where(crf, method, item, what):
    with pytest.raises(ValueError, match=f"item 2.*{what}"):
        getattr(crf.load(as_json(PLAIN)), method)([["p"], {"q": 1}, item])


@pytest.mark.parametrize("row", [["egg"], ["egg", 7, *"-" * 14], "x" * 16, {"egg": 1}, None])
def test_a_bad_row_is_refused_saying_where(crf, row):
    with pytest.raises(ValueError, match="item 3"):
        crf.load(EVERY_KEY).tag([*ROWS, row])


@pytest.mark.parametrize("items", ["some text", b"some text", None])
def test_a_sequence_must_be_one_of_items(crf, items):
    with pytest.raises(ValueError, match="items"):
        crf.load(as_json(PLAIN)).tag(items)


@pytest.mark.parametrize("method", ["tag", "marginals"])
def test_scores_past_a_floats_range_are_refused(crf, method):
    for weights in [4, 8], [1, -1]:
        decoder = crf.load(as_json(PLAIN, weights={"p": weights}))
        with pytest.raises(ValueError, match="item 1"):
            getattr(decoder, method)([{"p": 1}, {"p": 1e308}])


def test_transitions_past_a_floats_range_are_refused(crf):
    with pytest.raises(ValueError):
        crf.load(edited(as_json(PLAIN), "quantization_scale", to=1e-320)).marginals([[], []])
    model = edited(EVERY_KEY, "transitions", "Q\x1fP", to=10**308)
    with pytest.raises(ValueError):
        crf.load(edited(model, "purecrf", "bigrams", "B1:unit", "Q\x1fP", to=10**308)).tag(ROWS)


def test_one_feature_dict_is_not_a_sequence(crf):
    with pytest.raises(ValueError, match="a list of items"):
        crf.load(as_json(PLAIN)).tag({"p": 1})


def test_a_decoder_can_be_sent_to_another_process():
    decoder = purecrf.core.load(EVERY_KEY)
    assert pickle.loads(pickle.dumps(decoder)).tag(ROWS) == decoder.tag(ROWS)


def test_items_may_come_from_a_generator(crf):
    assert crf.load(as_json(PLAIN)).tag(iter([name]) for name in "qp") == ["Q", "P"]
    assert crf.load(EVERY_KEY).tag(map(tuple, ROWS)) == crf.load(EVERY_KEY).tag(ROWS)


def test_an_unknown_search_is_refused(crf):
    assert crf.load(EVERY_KEY, search="exact").tag(ROWS) == crf.load(EVERY_KEY).tag(ROWS)
    with pytest.raises(ValueError, match="beam"):
        crf.load(EVERY_KEY, search="beam")


# The file


def test_it_imports_only_the_standard_library(tmp_path):
    """Even inside functions that no other test reaches."""
    nodes = list(ast.walk(ast.parse(CORE)))
    imports = [ast.unparse(n) for n in nodes if isinstance(n, (ast.Import, ast.ImportFrom))]
    assert imports
    subprocess.run([sys.executable, "-I", "-S", "-c", "\n".join(imports)], cwd=tmp_path, check=True)


def test_it_carries_its_licence_and_version():
    text = CORE.decode()
    assert "MIT" in text
    assert purecrf.__version__ in text
