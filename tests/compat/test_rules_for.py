"""Rules tied to one model file, in both stand-ins."""

import importlib
import pickle
import shutil

import pytest
from support import FIXTURES, read_bytes

from purecrf import ConstraintError, InputError
from purecrf.compat import CRFPP, install, installed, pycrfsuite

LABELS = ["B-NP", "I-NP", "B-VP", "I-VP", "O"]


def only(label):
    return {"not_first": [other for other in LABELS if other != label]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Models to open, and an `install` that leaves the other tests' modules alone."""
    monkeypatch.setattr("purecrf.compat.sys", type("sys", (), {"modules": {}}))
    for name in ("a/model", "b/model", "b/my-model"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(FIXTURES / "chunks.crfsuite", tmp_path / name)
    monkeypatch.chdir(tmp_path)
    yield
    importlib.reload(installed)  # which forgets the rules


def first(path, tagger=None):
    tagger = tagger or pycrfsuite.Tagger()
    tagger.open(path)
    return tagger.tag([["word:the"]])[0]


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("model", ["O", "O", "B-NP"]),
        ("b/model", ["B-NP", "O", "B-NP"]),
        ("./a/model", ["O", "B-NP", "B-NP"]),
        ("./model", ["B-NP", "B-NP", "B-NP"]),
    ],
)
def test_one_tagger_opens_one_file_after_another(name, labels):
    tagger = pycrfsuite.Tagger()
    install(rules_for={name: only("O")})
    assert [first(path, tagger) for path in ("a/model", "b/model", "b/my-model")] == labels


def test_the_most_particular_rules_win(tmp_path, monkeypatch):
    install(rules_for={"b/model": only("B-VP"), "model": only("O")})
    install(only("I-NP"))  # keeps what is tied
    assert list(map(first, ["a/model", "b/model", "b/my-model"])) == ["O", "B-VP", "I-NP"]
    assert first("a/model", pycrfsuite.Tagger("none")) == "B-NP"
    install(rules_for={"./b/model": only("I-VP")})
    monkeypatch.chdir("a")
    assert first(tmp_path / "b/model") == "I-VP"


def test_the_longest_name_wins_in_any_working_folder(monkeypatch):
    monkeypatch.chdir("b")
    install(rules_for={"b/model": only("B-VP"), "model": only("O")})
    assert first("model") == "B-VP"


def test_the_latest_path_to_a_file_wins(tmp_path):
    for name, label in ("./a/model", "O"), (tmp_path / "a/model", "B-VP"), ("./a/model", "I-VP"):
        install(rules_for={name: only(label)})
        assert first("a/model") == label


def test_a_model_in_memory_has_no_name(tmp_path):
    install(rules_for={tmp_path / "a/model": only("O")})
    tagger = pycrfsuite.Tagger()
    assert first("a/model", tagger) == "O"
    tagger.open_inmemory(read_bytes("a/model"))
    assert tagger.tag([["word:the"]]) == ["B-NP"]


def test_a_later_install_clears_constraints_but_not_tied_rules():
    install(only("I-NP"), rules_for={"a/model": only("O")})
    earlier = pycrfsuite.Tagger()
    install()
    assert [first("a/model"), first("b/model"), first("b/model", earlier)] == ["O", "B-NP", "I-NP"]


def test_crfpp():
    shutil.copy(FIXTURES / "constant.crfpp", "other")
    install(rules_for={"constant.crfpp": only("O")})
    tagger = CRFPP.Model(f"-m {FIXTURES / 'constant.crfpp'}").createTagger()
    tagger.set_cost_factor(2)
    assert tagger.parse("the D") == "the\tD\tO\n\n"
    tagger.set_model(CRFPP.Model("-m other"))
    assert tagger.parse("the D") == "the\tD\tB-NP\n\n"


def test_pickles_keep_their_rules_and_gain_none():
    install(rules_for={"model": only("O")})
    tagger = pycrfsuite.Tagger()
    tagger.open("a/model")
    install(only("I-NP"), rules_for={"model": None})
    assert pickle.loads(pickle.dumps(tagger)).tag([["word:the"]]) == ["O"]
    released = read_bytes(FIXTURES / "released/8b148d7/pycrfsuite-closed.pickle.gz")
    assert first("a/model", pickle.loads(released)) == "B-NP"


def test_mistakes():
    for bad in ("contiguous", {"": "bio"}, {3: "bio"}, {"a\0": "bio"}):
        with pytest.raises(InputError, match="must map model files to rules"):
            install(rules_for=bad)
    install(rules_for={"model": "contigous"})
    with pytest.raises(ConstraintError, match="did you mean 'contiguous'"):
        first("a/model")
