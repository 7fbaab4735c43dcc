"""The stand-in shares a model that is opened again, and frees one that is not."""

import gc
import json
import os
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import FIXTURES

import purecrf
from purecrf import ModelError, limits
from purecrf.compat import pycrfsuite

DATA = (FIXTURES / "chunks.crfsuite").read_bytes()
RENAMED = DATA.replace(b"B-NP", b"B-XP")
ITEMS = [{"word": "the", "near": {"word": "a"}}, ["word:kettle"]]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "model").write_bytes(DATA)
    return tmp_path / "model"


def opened(path, constraints=None):
    tagger = pycrfsuite.Tagger(constraints)
    tagger.open(path)
    return tagger


def thrice(path, constraints=None):
    return [opened(path, constraints) for _ in range(3)][-1]


def marked(mark):
    """A model that no other test opens: it has a two-letter chunk type of its own."""
    return DATA.replace(b"-VP", f"-{mark}".encode())


def in_memory(mark):
    models = [thing for thing in gc.get_objects() if type(thing) is purecrf.Model]
    return [model for model in models if f"I-{mark}" in getattr(model, "labels", ())]


def let_pass(seconds, monkeypatch):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_close_frees_a_model_without_the_garbage_collector(path):
    path.write_bytes(marked("cl") + bytes(777))  # of a size that has not been opened before
    gc.disable()
    try:
        tagger = opened(path)
        tagger.tag(ITEMS)
        (file,) = [weakref.ref(model.weights) for model in in_memory("cl")]
        tagger.close()
        assert file() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("seconds", [0, 3600])
@pytest.mark.parametrize("rules", [None, "bio"])
def test_taggers_share_a_model_but_no_sequence(path, rules, seconds, monkeypatch):
    let_pass(seconds, monkeypatch)
    mark = f"{bool(rules):d}{bool(seconds):d}"
    path.write_bytes(marked(mark))
    first, second, third = thrice(path, rules), opened(path, rules), pycrfsuite.Tagger(rules)
    third.open_inmemory(marked(mark))
    gc.collect()
    assert len(in_memory(mark)) == 1
    assert first.tag(ITEMS) == ["B-NP", "I-NP"]
    first.close()
    assert second.tag() == []
    assert second.tag(ITEMS) == ["B-NP", "I-NP"]


def test_a_rewrite_that_keeps_the_size_and_times_is_seen(path, monkeypatch):
    status = path.stat()
    monkeypatch.setattr(os, "fstat", lambda _: status)
    for data, label in [(DATA, "B-NP"), (RENAMED, "B-XP")] * 3:
        path.write_bytes(data)
        assert opened(path).tag(ITEMS)[0] == thrice(path).tag(ITEMS)[0] == label


def test_a_change_to_a_settled_file_is_seen(path, monkeypatch):
    let_pass(3600, monkeypatch)
    thrice(path)
    status = path.stat()
    while os.name == "posix" and path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_bytes(DATA)  # until the clock has moved on, as a minute would make it
    path.write_bytes(RENAMED)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert opened(path).tag(ITEMS)[0] == "B-XP"
    path.write_bytes(DATA[:100])
    with pytest.raises(ModelError, match="model: damaged CRFsuite model: it is cut short"):
        opened(path)
    path.unlink()
    with pytest.raises(FileNotFoundError):
        opened(path)


def test_each_tagger_has_its_rules_as_they_are_now(path):
    rules, file = {"not_first": ["B-NP"]}, path.with_name("rules.json")
    for _ in range(3):
        file.write_text(json.dumps(rules))
        expected = purecrf.Tagger(purecrf.load(DATA), rules).tag(ITEMS)
        assert thrice(path, rules).tag(ITEMS) == thrice(path, file).tag(ITEMS) == expected
        assert thrice(path).tag(ITEMS) == ["B-NP", "I-NP"] != expected
        rules["not_first"].append(expected[0])
    only_o = purecrf.Automaton(True, lambda ok, label: ok and label == "O", bool, "only O")
    assert thrice(path, only_o).tag(ITEMS) == ["O", "O"]
    assert opened(path).tag(ITEMS) == ["B-NP", "I-NP"]


def test_few_models_are_kept_and_no_large_one(path, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_MODEL_BYTES", len(DATA) + 7)
    for extra in range(10):
        path.write_bytes(marked(f"k{extra}") + bytes(extra))
        thrice(path)
    gc.collect()
    assert [extra for extra in range(10) if in_memory(f"k{extra}")] == [4, 5, 6, 7]


def test_threads_open_more_models_than_are_kept():
    def right(number):
        label = f"B-{number % 6}P"
        tagger = pycrfsuite.Tagger()
        tagger.open_inmemory(DATA.replace(b"B-NP", label.encode()))
        return tagger.tag(ITEMS) == [label, "I-NP"]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(right, range(200)))
