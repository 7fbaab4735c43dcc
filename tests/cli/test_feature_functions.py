"""What commands make of a user's feature function, and what a bundle of one needs."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import FIXTURES, failure, output, run

FLAGS = "-m", FIXTURES / "chunks.crfsuite", "--features", "f.py:features"
BUNDLE = "bundle", *FLAGS, "-o", "x.pyz"
WITH_AND_WITHOUT_TOKENIZER = pytest.mark.parametrize("more", [[], ["--tokenizer=words"]])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("a river boils\n")
    Path("columns.txt").write_text("a D B-NP\nriver N I-NP\n")


def returns(expression):
    Path("f.py").write_text(f"def features(s):\n    return {expression}\n")


def in_bundle(*args):
    return subprocess.check_output([sys.executable, "-S", "-E", "x.pyz", *args])


def test_a_function_for_rows_is_explained_with_its_traceback():
    returns("[{'word': s[i][0].lower(), 'pos': s[i][1]} for i in range(len(s))]")
    for line in [
        "tag --tokenizer words text.txt",
        "tag --jobs 2 columns.txt",
        "eval columns.txt",
        "bundle -o x.pyz",
        "bundle -o x.pyz --tokenizer words",
    ]:
        done = run(*line.split(), *FLAGS)
        first, _, rest = done.stderr.partition("\n")
        assert done.returncode == 1
        assert "written for rows" in first and "--whole-rows" in first
        assert 'f.py", line 2' in rest and "IndexError" in rest and "functions.py" not in rest
    assert not Path("x.pyz").exists()
    output(*BUNDLE, "--whole-rows")
    assert in_bundle("tag", "columns.txt") == output("tag", *FLAGS, "--whole-rows", "columns.txt")


def test_rows_are_not_blamed_when_they_were_given():
    returns("[{'word': row[0][1]} for row in s]")
    message = run("tag", *FLAGS, "--whole-rows", "columns.txt").stderr
    assert "raised IndexError" in message and "written for rows" not in message


@WITH_AND_WITHOUT_TOKENIZER
@pytest.mark.parametrize(
    "expression",
    [
        "[{'word': {'the': 'the'}[w]} for w in s]",
        "[{'word': w.split('/')[1]} for w in s]",
        "[{'word': w} for w in s if w == 'the']",
        "[{'word': w[0]} for w in s]",
    ],
)
def test_bundle_takes_a_function_that_fails_on_made_up_words(expression, more):
    returns(expression)
    output(*BUNDLE, *more)


def test_bundle_takes_a_tokenizer_that_fails_on_made_up_words():
    Path("t.py").write_text("def cut(text):\n    return [(text.split('|')[1], 'D')]\n")
    flags = "bundle", "-m", FIXTURES / "constant.crfpp", "-o", "x.pyz"
    output(*flags, "--tokenizer=t.py:cut")
    assert "add a feature function" in failure(*flags, "--tokenizer=words")
