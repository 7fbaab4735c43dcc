"""CRFsuite's files and `crfsuite tag`'s formats."""

import random
import re
import struct

import pytest
from fixtures.make import train_crfsuite
from support import DECODERS, FIXTURES, failure, json_lines, output, peer

import purecrf
from purecrf import Model, ModelError, Tagger
from purecrf.compat import pycrfsuite as stand_in

MODEL = FIXTURES / "chunks.crfsuite"
ANSWERS = json_lines(FIXTURES / "items.jsonl")
TAG = ("tag", "-m", MODEL)


@DECODERS
def test_recorded_answers(decoder):
    tagger = Tagger(purecrf.load(MODEL), decoder=decoder)
    for answer in ANSWERS:
        result = tagger.decode(answer["items"])
        assert result.labels == answer["labels"]
        assert result.probability == pytest.approx(answer["probability"], abs=1e-9)
        assert result.confidences == pytest.approx(answer["confidences"], abs=1e-9)


def test_info_gives_the_same_model_to_six_decimals():
    theirs = peer("pycrfsuite").Tagger()
    theirs.open(str(MODEL))
    rounded, model = Model.from_info(theirs.info()), purecrf.load(MODEL)
    assert rounded.labels == model.labels
    assert rounded.weights == {name: [round(w, 6) for w in r] for name, r in model.weights.items()}
    assert rounded.transitions == [[round(w, 6) for w in row] for row in model.transitions]
    assert rounded.transitions != model.transitions
    with pytest.raises(ModelError, match="not the result of"):
        Model.from_info({})


def test_version_101_opens_as_in_python_crfsuite(tmp_path):
    path, data = tmp_path / "fork.crfsuite", MODEL.read_bytes()
    path.write_bytes(data[:12] + struct.pack("<I", 101) + data[16:])
    theirs, ours = peer("pycrfsuite").Tagger(), stand_in.Tagger()
    theirs.open(str(path))
    ours.open(path)
    assert ours.info().header["version"] == "101"
    assert vars(ours.info()) == vars(theirs.info())
    tagger = Tagger(purecrf.load(path))
    for answer in ANSWERS:
        labels = theirs.tag(answer["items"])
        assert ours.tag(answer["items"]) == tagger.tag(answer["items"]) == labels
        assert ours.probability(labels) == pytest.approx(theirs.probability(labels), abs=1e-9)


def test_many_labels_and_odd_attributes(tmp_path):
    pycrfsuite = peer("pycrfsuite")
    rng = random.Random(0)
    names = [b"w=\n", b"a\tb", b"p|q", b" edge ", b"", b"\xff\xfe", "日本".encode(), b"x\x1fy"]
    data = [[rng.sample(names, 3) for _ in range(8)] for _ in range(40)]
    labels = [[f"L{(8 * i + t) % 289}" for t in range(8)] for i in range(40)]
    train_crfsuite(tmp_path / "m", data, labels, max_iterations=5)
    theirs = pycrfsuite.Tagger()
    theirs.open(str(tmp_path / "m"))
    model = purecrf.load(tmp_path / "m")
    assert {name.encode("utf-8", "surrogateescape") for name in model.weights} == set(names)
    purecrf.save(model, tmp_path / "m.json")
    assert purecrf.load(tmp_path / "m.json") == model
    tagger = Tagger(model)
    for items in data[:6]:
        result = tagger.decode(items)
        assert result.labels == theirs.tag(items)
        assert result.confidences[3] == pytest.approx(theirs.marginal(result.labels[3], 3))


@pytest.mark.parametrize("size", [10, 48, 4910, 9819])
def test_a_model_cut_short(size):
    detail = f": expected 9820 bytes, found {size}" if size >= 48 else ""
    with pytest.raises(ModelError, match=f"cut short{detail}"):
        purecrf.load(MODEL.read_bytes()[:size])


def test_a_model_trained_on_nothing(tmp_path):
    peer("pycrfsuite")
    train_crfsuite(tmp_path / "m", [], [])
    with pytest.raises(ModelError, match="trained on nothing"):
        purecrf.load(tmp_path / "m")


@pytest.mark.parametrize(("y", "weight"), [(0, float("nan")), (0, 1e201), (99, 1.0)])
def test_an_unusable_weight(y, weight):
    data = bytearray(MODEL.read_bytes())
    struct.pack_into("<Id", data, 48 + 12 + 8, y, weight)
    cause = f"unknown label {y}" if y else f"unusable weight {weight}"
    with pytest.raises(ModelError, match=re.escape(cause)):
        purecrf.load(data)


def test_the_output_layout():
    blocks = output(*TAG, "-pi", FIXTURES / "items.txt").decode().split("\n\n")
    assert blocks.pop() == ""
    assert [block.split("\n")[1:] for block in blocks] == [
        [f"@probability\t{a['probability']:f}"]
        + [f"{label}:{p:f}" for label, p in zip(a["labels"], a["confidences"])]
        for a in ANSWERS
    ]
    long_flags = ["--reference", "--probability", "--marginal", "--marginal-all"]
    short = output(*TAG, "-rpil", FIXTURES / "items.txt")
    assert short == output("tag", f"--model={MODEL}", *long_flags, FIXTURES / "items.txt")


@pytest.fixture
def small(tmp_path):
    weights = {
        "a": [1, 0],
        "b": [0, 1],
        "c:d": [0, 2],
        "e\\f": [0, 4],
        "g\\": [0, 8],
        "h ": [0, 16],
    }
    purecrf.save(Model(["X", "Y"], weights, [[0, 0], [0, 0]]), tmp_path / "m.json")
    return "tag", "-m", tmp_path / "m.json"


@pytest.mark.parametrize(
    ("fields", "score"),
    [
        ("b\t\tb:2.5\tb:", 4.5),
        ("b:-1e1\ta:-20", -10),
        ("c\\:d:3", 6),
        ("e\\f\te\\\\f", 8),
        ("g\\\\:2", 16),
        ("h ", 16),
        ("b  ", 1),
        ("b:2 ", 2),
        ("b\t", 1),
    ],
)
def test_fields_and_escapes(small, fields, score):
    assert output(*small, "-p", stdin=f"X\t{fields}").startswith(b"@score\t%f\t" % score)


@pytest.mark.parametrize("field", ["b:zzz", "b:2x", "b:1:2", "b:nan", "b:1_0"])
def test_a_value_that_is_no_number(small, field):
    message = failure(*small, stdin=f"X\ta\n\nX\ta\nY\t{field}\n")
    assert "line 4" in message
    assert field in message
    assert "\\:" in message


def test_a_stray_colon_matters_only_if_the_model_knows_a_reading(small):
    assert output(*small, "-p", stdin="X\tw=http://x\tb") == output(*small, "-p", stdin="X\tb")
    for field in ("c:d", "c:d:2"):
        assert "not a finite number" in failure(*small, stdin=f"X\t{field}")


@pytest.mark.parametrize("label", ["B:PER", "12:30:45", "X:inf"])
def test_a_colon_in_a_reference_label_matters_only_if_that_is_used(small, label):
    assert output(*small, stdin=f"{label}\tb\n") == b"Y\n\n"
    assert "write it as \\:" in failure(*small, "-r", stdin=f"{label}\tb\n")


def test_an_unknown_label_with_a_tab_and_no_attributes(small):
    assert output(*small, "-r", stdin="?\t\n?\tb\n") == b"?\tX\n?\tY\n\n"


def test_weight_lines_are_no_items_and_a_line_of_tabs_is_blank(small):
    tagged = output(*small, "-r", stdin="@weight:2\nX\tb\n\t\t\n@weight:0.5\t\nX\ta\n")
    assert tagged == b"X\tY\n\nX\tX\n\n"


def test_spaces_for_tabs_are_not_misread(small):
    assert "line 1: no tab" in failure(*small, stdin="X a b\n")
    assert "line 1: no tab" in failure(*small, stdin='[["a"]]')


def test_a_leading_tab_loses_nothing(small):
    assert output(*small, "-r", stdin="\tb\n\tX\tb\nX\n") == b"\tY\nX\tY\nX\tX\n\n"


def test_the_report_counts_a_reference_the_model_lacks(small):
    lines = output(*small, "-rt", stdin="X\ta\nNEW\ta\nX\tb\n\nX\ta").decode().splitlines()
    assert lines.pop().startswith("Elapsed time: ")
    assert lines == [
        *("X\tX", "NEW\tX", "X\tY", "", "X\tX", ""),
        "Performance by label (#match, #model, #ref) (precision, recall, F1):",
        "    X: (2, 3, 3) (0.6667, 0.6667, 0.6667)",
        "    Y: (0, 1, 0) (******, ******, ******)",
        "    NEW: (0, 0, 1) (0.0000, 0.0000, 0.0000)",
        "Macro-average precision, recall, F1: (0.333333, 0.333333, 0.333333)",
        "Item accuracy: 2 / 4 (0.5000)",
        "Instance accuracy: 1 / 2 (0.5000)",
    ]
