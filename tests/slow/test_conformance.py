"""Real models against the real tools' recorded output. Missing data is a failure."""

import gzip
import json
import os
import subprocess
import sys

import pytest
from support import (
    DATA,
    DECODERS,
    ROOT,
    assert_same_but_for_rounding,
    json_lines,
    output,
    read_bytes,
)

import purecrf
from purecrf import Tagger
from purecrf.compat import pycrfsuite

CRFPP_MODELS = [
    *(
        f"{name}/model.gz"
        for name in "bigram conll2000 japanese-ne-eucjp nyt-ingredients seg".split()
    ),
    *(f"{name}/model.txt.gz" for name in ("bigram", "seg")),
]


@DECODERS
@pytest.mark.parametrize(
    ("version", "preset"), [("2.7.0", "ingredient-2.7"), ("2.10.0", "ingredient-2.10")]
)
def test_numpy_corpora(version, preset, decoder):
    model = purecrf.load(DATA / f"numpy-reference/model-{version}.json.gz")
    free, ruled = Tagger(model, decoder=decoder), Tagger(model, preset, decoder=decoder)
    corpus = json_lines(DATA / f"numpy-reference/corpus-{version}.jsonl.gz")
    assert len(corpus) > 500
    for row in corpus:
        result = ruled.decode(row["items"])
        assert (free.tag(row["items"]), result.labels) == (row["unconstrained"], row["labels"])
        assert result.confidences == pytest.approx(row["confidences"], abs=1e-5)


def test_exact_search_beats_the_reference_on_gram_flour():
    model = purecrf.load(DATA / "numpy-reference/model-2.10.0.json.gz")
    corpus = json_lines(DATA / "numpy-reference/corpus-2.10.0.jsonl.gz")
    (row,) = (row for row in corpus if row["text"] == "100g/3½oz gram (chickpea) flour")
    greedy, exact = (
        Tagger(model, "ingredient-2.10", s).decode(row["items"]) for s in (None, "exact")
    )
    assert greedy.labels == row["labels"]
    assert exact.score > greedy.score


@pytest.mark.parametrize("name", CRFPP_MODELS)
def test_crf_test(name, tmp_path):
    folder = DATA / "crfpp" / name.partition("/")[0]
    (tmp_path / "model").write_bytes(read_bytes(DATA / "crfpp" / name))
    encoding = ["--encoding=euc-jp", "--model-encoding=euc-jp"] if "eucjp" in name else []
    output("convert", tmp_path / "model", tmp_path / "model.json", *encoding[1:])
    for model in (tmp_path / "model", tmp_path / "model.json"):
        tag = ("tag", "-m", model, *encoding)
        assert output(*tag, folder / "input.txt") == read_bytes(folder / "expected.txt.gz")
        printed = ("--against-output", folder / "short.v2.txt.gz", folder / "short.txt")
        assert output("compare", *tag[1:], *printed).endswith(b"Passed\n")
        for flags in ("v2", "n5-v1-c0.5"):
            ours = output(*tag, *(f"-{flag}" for flag in flags.split("-")), folder / "short.txt")
            assert_same_but_for_rounding(ours, read_bytes(folder / f"short.{flags}.txt.gz"), 1e-5)


def test_a_model_in_euc_jp_is_refused_as_utf_8():
    with pytest.raises(purecrf.ModelError, match="--model-encoding"):
        purecrf.load(DATA / "crfpp/japanese-ne-eucjp/model.gz")


def test_crfsuite_tag(tmp_path):
    folder = DATA / "crfsuite"
    output("convert", folder / "chunking.crfsuite", tmp_path / "model.json")
    for model in (folder / "chunking.crfsuite", tmp_path / "model.json"):
        tag = ("tag", "-m", model, folder / "input.txt")
        assert output(*tag) == read_bytes(folder / "expected.txt")
        expected = read_bytes(folder / "expected.rpil.txt.gz")
        assert_same_but_for_rounding(output(*tag, "-rpil"), expected, 1e-6)
        for name in ("expected.txt", "expected.rpil.txt.gz"):
            assert output("compare", *tag[1:], "--against-output", folder / name).endswith(
                b"Passed\n"
            )
        report = read_bytes(folder / "expected.qt.txt")
        assert output(*tag, "-qt").partition(b"Elapsed")[:2] == report.partition(b"Elapsed")[:2]


def test_crfsuite_dump(tmp_path):
    with pycrfsuite.Tagger().open(DATA / "crfsuite/chunking.crfsuite") as tagger:
        tagger.dump(tmp_path / "dump")
    assert read_bytes(tmp_path / "dump") == read_bytes(DATA / "crfsuite/dump.txt.gz")


@pytest.mark.parametrize(
    ("name", "least"), [("test", (97.44, 92.94)), ("allrecipes-test", (97.95, 94.57))]
)
def test_the_bundled_models_accuracy(name, least):
    """It may not fall more than 0.3 points below that of 0.3.0's model."""
    report = json.loads(output("eval", DATA / f"ingredients/{name}.jsonl.gz", "--json"))
    card = (ROOT / "docs/ingredients.md").read_text("utf-8")
    for measure, floor in zip(("token_accuracy", "sentence_accuracy"), least):
        assert 100 * report[measure] >= floor
        assert f"{report[measure]:.2%}" in card


def test_the_recipe_builds_a_model_like_the_bundled_one(tmp_path):
    lines = read_bytes(DATA / "ingredients/train.jsonl.gz").splitlines(keepends=True)
    (tmp_path / "some.jsonl.gz").write_bytes(gzip.compress(b"".join(lines[:1500])))
    script = ["sh", "examples/ingredient_model/build.sh", tmp_path, tmp_path / "some.jsonl.gz"]
    subprocess.run(script, cwd=ROOT, env={**os.environ, "PYTHON": sys.executable}, check=True)
    model, bundled = purecrf.load(tmp_path / "ingredients-en.json.gz"), purecrf.load()
    assert (model.templates, model.tokenizer) == (bundled.templates, bundled.tokenizer)
    assert model.rules["obligation"] == bundled.rules["obligation"]
    assert Tagger(model).tag_text("2 cups flour") == Tagger(bundled).tag_text("2 cups flour")
