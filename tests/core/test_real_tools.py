"""The full vendored file against the real tools."""

from pathlib import Path

import pytest
from fixtures.make import train_crfsuite
from lone_copy import (
    CRFSUITE,
    ODD_ITEMS,
    as_json,
    assert_as_crf_test,
    assert_as_crfsuite,
    assert_as_numpy,
    assert_opens_as_crfsuite,
    printed_rows,
)
from pytest import approx
from support import FIXTURES, json_lines, peer

import purecrf


@pytest.mark.slow
def test_the_numpy_decoders_answers(tmp_path):
    model = Path(peer("ingredient_parser").__file__).parent / "en/data/model.en.json.gz"
    corpus = json_lines(FIXTURES / "sample-2.10.0.jsonl.gz")
    assert_as_numpy(tmp_path, model, "ingredient-2.10", corpus)


def test_python_crfsuites_answers(tmp_path):
    assert_as_crfsuite(tmp_path)


def test_a_crfsuite_file_opens_as_it_is(tmp_path):
    sequences = [row["items"] for row in json_lines(FIXTURES / "items.jsonl")]
    assert_opens_as_crfsuite(tmp_path, CRFSUITE, sequences)


@pytest.mark.parametrize("name", ["constant", "varying"])
def test_crf_tests_answers(name, tmp_path):
    model = purecrf.load(FIXTURES / f"{name}.crfpp")
    assert bool(model.bigrams) == (name == "varying")
    assert_as_crf_test(tmp_path, model, printed_rows(FIXTURES / f"{name}.v2.out"))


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
