import gzip
import io
import json
import pickle
import random
import re

import oracle
import pytest
from support import FIXTURES, peer

import purecrf
from purecrf import Model, ModelError, Tagger


def document(separator="\x1f", **changes):
    return {
        "attributes": {"a|b": 1, "c": 0},
        "labels": {"Y": "1", "X": "0"},
        "state_features": {f"a|b{separator}Y": 4, f"c{separator}X": -2},
        "transitions": {f"X{separator}Y": 6},
        "quantization_scale": 2.0,
        "quantization_zero_offset": 0,
        **changes,
    }


def load(data):
    return purecrf.load(json.dumps(data).encode())


@pytest.mark.parametrize("separator", ["\x1f", "|"])
def test_the_schema(separator):
    model = load(document(separator))
    assert model == Model(["X", "Y"], {"a|b": [0, 4], "c": [-2, 0]}, [[0, 6], [0, 0]], scale=2)
    assert type(model.copy().weights) is dict
    assert Tagger(model).decode([[], ["a|b"]]).score == 5


def test_every_kind_of_source(tmp_path):
    text = json.dumps(document(), indent=1)
    (tmp_path / "named.wrongly").write_bytes(gzip.compress(text.encode()))
    windows = text.replace("\n", "\r\n")
    sources = [
        tmp_path / "named.wrongly",
        str(tmp_path / "named.wrongly"),
        windows.encode("utf-16"),
    ]
    sources += [io.BytesIO(text.encode()), bytearray(windows.encode("utf-8-sig"))]
    assert [purecrf.load(source) for source in sources] == [load(document())] * 5
    with pytest.raises(ModelError, match="binary mode"):
        purecrf.load(io.StringIO(text))


@pytest.mark.parametrize(("name", "separator"), [("m.json", "|"), ("m.json.gz", "\x1f")])
def test_random_models_survive_saving(tmp_path, name, separator):
    for seed in range(20):
        rng = random.Random(seed)
        model = oracle.random_model(rng)
        for odd in ("", "a|b", "x\x1fy", "line\nbreak", " ", "é😀", "\udcff"):
            model.weights[odd] = model.weights["a"]
        purecrf.save(model, tmp_path / name, separator=separator)
        assert purecrf.load(tmp_path / name) == model


def test_equal_models_give_equal_bytes(tmp_path):
    one = Model(["X"], {"a": [1], "b": [2]}, [[0]], scale=1, rules={"not_first": [], "forbid": {}})
    two = Model(["X"], {"b": [2.0], "a": [1.0]}, [[-0.0]], rules={"forbid": {}, "not_first": []})
    purecrf.save(one, tmp_path / "one.json.gz")
    purecrf.save(two, tmp_path / "two.json.gz")
    data = (tmp_path / "one.json.gz").read_bytes()
    assert data == (tmp_path / "two.json.gz").read_bytes()
    assert data[3:8] == bytes(5)  # no name and no time in the gzip header


def test_weights_are_all_ints_or_all_floats(tmp_path):
    for transition, kind in [(3, int), (0.5, float), (2**40, float)]:
        purecrf.save(Model(["X"], {"a": [1]}, [[transition]]), tmp_path / "m.json")
        saved = json.loads((tmp_path / "m.json").read_text())
        weights = [*saved["state_features"].values(), *saved["transitions"].values()]
        assert list(map(type, weights)) == [kind, kind]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"state_features": {"c\x1fX": float("nan")}}, r"'c\x1fX' in \"state_features\" is nan"),
        ({"transitions": {"X\x1fX": float("inf")}}, r"'X\x1fX' in \"transitions\" is inf"),
        ({"transitions": {"X\x1fX": "1"}}, "is '1', not a usable number"),
        ({"transitions": {"X\x1fX": 10**400}}, "not a usable number"),
        ({"state_features": {"c\x1fZ": 1}}, "unknown label 'Z'"),
        ({"state_features": {"d\x1fX": 1}}, "unknown name 'd'"),
        ({"state_features": {"c": 1}}, "lacks the separator"),
        ({"labels": {"X": 0, "Y": 0}}, 'ids in "labels" must run from 0 to 1, each used once'),
        ({"labels": {"X": 0, "Y": 4_000_000_000}}, 'ids in "labels" must run from 0 to 1'),
        ({"labels": {}, "state_features": {}, "transitions": {}}, "no labels"),
        ({"transitions": {"X\x1fX": 1e201}}, "is 1e+201, not a usable number"),
        ({"labels": ["X"]}, '"labels" must be of type dict'),
        ({"quantization_scale": 0}, '"quantization_scale" is 0, not a usable positive number'),
        ({"quantization_scale": None}, '"quantization_scale" is None'),
        ({"purecrf": {"version": 4}}, "format version 4"),
        ({"purecrf": {"rule": {}}}, "unknown key 'rule'"),
        ({"purecrf": {"templates": ["U:%y"]}}, "template 'U:%y'"),
        ({"purecrf": {"templates": ["U:%x[9,0]"]}}, "more than 8 rows"),
        ({"purecrf": {"templates": ["U:%x[0,2]"], "columns": 2}}, "templates read 3"),
    ],
)
def test_a_bad_model_says_where(changes, message):
    with pytest.raises(ModelError, match=re.escape(message.replace('\\"', '"'))):
        load(document(**changes))


@pytest.mark.parametrize("key", [key for key in document() if key != "quantization_zero_offset"])
def test_a_missing_key_is_named(key):
    with pytest.raises(ModelError, match=f'"{key}" .*None'):
        load({k: v for k, v in document().items() if k != key})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"labels":\n {,}}', "malformed JSON.*line 2 column 3"),
        (gzip.compress(b"{}", mtime=0)[:-6], "damaged gzip"),
        (b"", "empty"),
        (b"hello", "not a JSON, CRFsuite, CRF"),
    ],
)
def test_a_bad_file_is_named(tmp_path, data, message):
    (tmp_path / "bad.bin").write_bytes(data)
    with pytest.raises(ModelError, match=f"bad.bin: .*{message}"):
        purecrf.load(tmp_path / "bad.bin")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["X", "X"], {}, [[0, 0]] * 2), "'X' is listed twice"),
        ((["X"], {"a": [1, 2]}, [[0]]), "weights['a'] must be a list of 1"),
        ((["X"], {"a": [float("nan")]}, [[0]]), "weights['a']['X'] is nan"),
        ((["X"], {1: [1]}, [[0]]), "keys are strings"),
        ((["X"], {}, [[None]]), "transitions['X']['X'] is None"),
    ],
)
def test_a_bad_hand_made_model(arguments, message):
    with pytest.raises(ModelError, match=re.escape(message)):
        Model(*arguments)


def test_a_bad_edit_is_caught_before_tagging_or_saving(tmp_path):
    model = load(document()).copy()
    model.weights["c"][0] = float("nan")
    kept = json.dumps(document())
    (tmp_path / "kept.json").write_text(kept)
    for use in (Tagger, lambda model: purecrf.save(model, tmp_path / "kept.json")):
        with pytest.raises(ModelError, match=r"weights\['c'\]\['X'\] is nan"):
            use(model)
    assert [path.read_text() for path in tmp_path.iterdir()] == [kept]


def test_numpy_weights_become_plain_numbers():
    numpy = peer("numpy")
    weights = {"a": numpy.array([0.25, 0.5], "float32"), "b": list(numpy.array([1, 2], "int8"))}
    model = Model(["X", "Y"], weights, numpy.zeros((2, 2), "float32"))
    assert Tagger(model).decode([["a", "b"]]).score == 2.5


def test_a_model_pickles_compactly():
    model = purecrf.load()
    data = pickle.dumps(model)
    assert pickle.loads(data) == model
    assert len(data) < len(pickle.dumps(model.copy().weights)) / 2


def test_format_version_1_opens_whole():
    """The two files were saved by the first release. Never remake them."""
    model = purecrf.load(FIXTURES / "format-1.json")
    rules = json.loads((FIXTURES / "rules-1.json").read_text())
    assert model == Model(
        ["P", "Q"],
        {"U0:egg": [3, -1]},
        [[0, 2], [-4, 0]],
        scale=2.0,
        templates=["U0:%x[0,0]", "B", "B1:%x[0,1]"],
        columns=16,
        bigrams={"B1:unit": [[0, 0], [5, 0]]},
        tokenizer="ingredient-1",
        rules={key: value for key, value in rules.items() if key != "version"},
    )
    for constraints in (None, FIXTURES / "rules-1.json"):
        tokens = Tagger(model, constraints).tag_text("egg egg cup")
        assert [token.label for token in tokens] == ["P", "Q", "Q"]


@pytest.mark.parametrize("name", ["chunks.crfsuite", "varying.crfpp", "varying.crfpp.txt"])
@pytest.mark.parametrize("count", [4, 6])
def test_a_files_weights_are_refused_for_another_number_of_labels(name, count):
    model = purecrf.load(FIXTURES / name)
    labels, transitions = list("ABCDEF"[:count]), [[0] * count] * count
    for variant in (model, purecrf.adjust(model, {"new": {"O": 1}})):
        with pytest.raises(ModelError, match=f"for 5 labels, not {count}"):
            variant.replace(labels=labels, transitions=transitions)
    assert model.replace(labels=list("ABCDE")).labels[0] == "A"


def test_a_model_may_carry_attributes_of_the_users(tmp_path):
    model = load(document())
    model.name = "mine"
    purecrf.save(purecrf.prune(model, 0), tmp_path / "m.json")
    assert Tagger(model).model == model == purecrf.load(tmp_path / "m.json")
    assert pickle.loads(pickle.dumps(model)).name == "mine"
