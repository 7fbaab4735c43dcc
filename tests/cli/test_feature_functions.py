"""What commands make of a user's feature function, and what a bundle of one needs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import FIXTURES, ROOT, environment, failure, output, run, slow, slow_rows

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
        *slow(
            "[{'word': w.split('/')[1]} for w in s]",
            "[{'word': w[0]} for w in s]",
        ),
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


# ---- What a bundle needs

FEATURES = "def features(s):\n    return [{'word': w} for w in s]\n"


def advice(code, *flags):
    """What `bundle` says of a feature file, where `trainer` and `space.part` are installed."""
    Path("site/space").mkdir(parents=True, exist_ok=True)
    Path("site/space/part.py").touch()
    Path("site/trainer.py").write_text(FEATURES)
    for name in "words.txt", "word":
        Path(name).touch()
    Path("f.py").write_text(f"{FEATURES}\n{code}\n")
    path = os.pathsep.join([str(ROOT), os.path.abspath("site")])
    done = run(*(flags or BUNDLE), env=environment(PYTHONPATH=path))
    assert done.returncode == 0, done.stderr
    return done.stderr.splitlines()


@pytest.mark.parametrize(
    "code",
    [
        "import trainer",
        "from trainer import features as other",
        *slow(
            "def stem():\n import trainer\ndef features(s):\n stem()\n return [{}] * len(s)",
            "class Stemmer:\n def stem(self):\n  import trainer",
            "try:\n import trainer\nexcept ImportError:\n raise SystemExit('install it')",
            "try:\n import trainer\nexcept KeyError:\n pass",
            "try:\n import not_here\nexcept ImportError:\n import trainer",
            "if __name__ == '__main__':\n pass\nelse:\n import trainer",
        ),
    ],
)
def test_bundle_names_an_installed_module_that_it_needs(code):
    (line,) = advice(code)
    assert line.endswith("needs these installed: trainer")


def test_so_it_does_for_included_files_and_named_modules():
    Path("helper.py").write_text("import space.part\ndef stem():\n import trainer\n")
    (line,) = advice("from helper import stem", *BUNDLE, "--include=helper.py")
    assert line.endswith("needs these installed: space, trainer")
    (line,) = advice("", "bundle", *FLAGS[:3], "trainer:features", "-o", "x.pyz")
    assert line.endswith("needs these installed: trainer")
    assert advice("", *BUNDLE, "--tokenizer=shlex:split") == []


@pytest.mark.parametrize(
    "code",
    [
        "import sys, os.path, json, math, zlib, unicodedata, xml.dom, __main__, purecrf",
        "if __name__ == '__main__':\n import trainer, helper\n open('words.txt')",
        *slow(
            "try:\n import trainer\nexcept (OSError, ImportError):\n trainer = None",
            "import contextlib\nwith contextlib.suppress(ImportError):\n import trainer",
            "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n import trainer",
            "DATA = 'words.txt'\ndef train():\n import trainer\n open(DATA)\n"
            "if __name__ == '__main__':\n train()",
            "import json\njson.loads('1')",  # the key 'word' names a file too
            "print('words.txt', end='')",
            "open('words.txt', 'w').close()",
        ),
    ],
)
def test_bundle_says_nothing_that_is_no_problem(code):
    Path("helper.py").touch()
    assert advice(code) == []
    assert in_bundle("tag", "columns.txt").count(b"-NP") >= 2


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("open('word').close()", "names the file word;"),
        *slow_rows(
            (
                "NAME = 'words.txt'\ndef features(s):\n open(NAME)\n return [{}] * len(s)",
                "names the file words.txt",
            ),
            ("try:\n import helper\nexcept ImportError:\n pass", "would run without helper"),
        ),
    ],
)
def test_bundle_names_a_file_that_would_be_missed(code, words):
    Path("helper.py").touch()
    (line,) = advice(code)
    assert words in line and "--include" in line
