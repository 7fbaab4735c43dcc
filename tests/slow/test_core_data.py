"""The vendored files on real models, and under their users' own checkers."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import workloads
from known_answers import vendored
from lone_copy import (
    alone,
    as_json,
    assert_as_crf_test,
    assert_as_numpy,
    assert_close,
    assert_opens_as_crfsuite,
    printed_rows,
)
from support import DATA, ROOT, json_lines, output, peer

import purecrf


@pytest.mark.parametrize("release", ["2.7", "2.10"])
def test_numpy_corpora(release, tmp_path):
    folder = DATA / "numpy-reference"
    corpus = json_lines(folder / f"corpus-{release}.0.jsonl.gz")
    assert len(corpus) > 500
    assert any(row["labels"] != row["unconstrained"] for row in corpus)
    model = folder / f"model-{release}.0.json.gz"
    assert_as_numpy(tmp_path, model, f"ingredient-{release}", corpus)


def crfsuite_item(line):
    """A line of CRFsuite's input as a feature dict. A backslash escapes; a colon starts a value."""
    item = {}
    for field in line.split("\t")[1:]:
        name, value = re.fullmatch(r"((?:\\.|[^\\:])*)(?::(.*))?", field).groups()
        item[re.sub(r"\\(.)", r"\1", name)] = float(value or 1)
    return item


def test_python_crfsuite(tmp_path):
    folder = DATA / "crfsuite"
    blocks = (folder / "input.txt").read_text("utf-8").strip().split("\n\n")
    sequences = [list(map(crfsuite_item, block.split("\n"))) for block in blocks]
    model = as_json(purecrf.load(folder / "chunking.crfsuite"))
    (answers,) = alone(tmp_path, [(model, None, sequences)])
    printed = (folder / "expected.txt").read_text("utf-8").split()
    assert [label for labels, _ in answers for label in labels] == printed
    reference = peer("pycrfsuite").Tagger()
    reference.open(str(folder / "chunking.crfsuite"))
    names = reference.labels()
    for items, (labels, marginals) in zip(sequences, answers):
        assert labels == reference.tag(items)
        expected = [{y: reference.marginal(y, t) for y in names} for t in range(len(items))]
        assert_close(marginals, expected, 1e-9)


def addresses():
    usaddress, rows = peer("usaddress"), json_lines(DATA / "usaddress/mistakes.jsonl")
    assert len(rows) == 93
    return [usaddress.tokens2features(usaddress.tokenize(row["text"])) for row in rows]


def test_usaddress_model_opens_as_it_is(tmp_path):
    assert_opens_as_crfsuite(tmp_path, peer("usaddress").MODEL_PATH, addresses())


@pytest.mark.parametrize("kind", ["generic", "person", "company"])
def test_probablepeoples_models_open_as_they_are(kind, tmp_path):
    people = peer("probablepeople")
    names = ["Dr. Ada M. Example Jr.", "Example, Bob & Eve", "Sample Tools Co. of Ohio, Inc.", "Jo"]
    sequences = [people.tokens2features(people.tokenize(name)) for name in names]
    path = Path(people.__file__).parent / people.MODEL_FILES[kind]
    assert_opens_as_crfsuite(tmp_path, path, sequences)


def test_contiguous_on_usaddress_equals_the_package(tmp_path):
    path, sequences = peer("usaddress").MODEL_PATH, addresses()
    output("vendor", "-m", path, "--constraints=contiguous", "-o", tmp_path / "_crf.py")
    (answers,) = alone(tmp_path, [(None, None, sequences)], marginals=False)
    model = purecrf.load(path)
    expected = list(map(purecrf.Tagger(model, "contiguous").tag, sequences))
    assert [labels for labels, _ in answers] == expected
    assert list(map(purecrf.Tagger(model).tag, sequences)) != expected


def test_several_addresses_under_contiguous_are_answered_rightly_or_refused(tmp_path):
    tagger = purecrf.Tagger(purecrf.load(peer("usaddress").MODEL_PATH), "contiguous")
    texts = workloads.addresses(8)
    fields = [workloads.address_features(" ".join(texts[:n])) for n in (2, 3, 4, 5, 8)]
    model = as_json(tagger.model, rules=tagger.rules.rules)
    (answers,) = alone(tmp_path, [(model, None, fields)], marginals=False)
    assert answers[0][0] is not None
    for items, (labels, message) in zip(fields, answers):
        assert labels == tagger.tag(items) if labels else "split the input" in message


@pytest.mark.parametrize("name", "bigram conll2000 japanese-ne-eucjp nyt-ingredients seg".split())
def test_crf_test(name, tmp_path):
    folder, encoding = DATA / "crfpp" / name, "euc-jp" if "eucjp" in name else "utf-8"
    model = purecrf.load(folder / "model.gz", encoding=encoding)
    assert_as_crf_test(tmp_path, model, printed_rows(folder / "short.v2.txt.gz", encoding))
    sentences = printed_rows(folder / "expected.txt.gz", encoding)
    inputs = [[row[:-1] for row in rows] for rows in sentences]
    (answers,) = alone(tmp_path, [("model.json", None, inputs)], marginals=False)
    assert [labels for labels, _ in answers] == [[row[-1] for row in rows] for rows in sentences]


CHECKERS = {
    "black": ["black", "--check"],
    "flake8": ["flake8", "--isolated", "--max-line-length=88"],
    "isort": ["isort", "--check", "--profile=black"],
    "mypy": ["mypy", "--strict", "--config-file="],
    "ruff's defaults": ["ruff", "check", "--isolated"],
    "our ruff": ["ruff", "check", "--config", ROOT / "pyproject.toml"],
}


@pytest.mark.parametrize("checker", CHECKERS)
@pytest.mark.parametrize("entry", ["decoder", "pycrfsuite"])
def test_a_copy_passes_checkers_alone(entry, checker, tmp_path):
    (tmp_path / "_crf.py").write_bytes(vendored(entry))
    subprocess.run([sys.executable, "-m", *CHECKERS[checker], "_crf.py"], cwd=tmp_path, check=True)
