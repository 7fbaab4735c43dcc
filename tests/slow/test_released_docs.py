"""The released manual and examples, run on today's code with the released bundled model.

They come from git history, so a shallow clone must first fetch the rest.
"""

import ast
import gzip
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import peers
import pytest
from support import POSIX, ROOT, code_blocks, peer

import purecrf

BUNDLED = "purecrf/data/ingredients-en.json.gz"
PAGES = {
    "8b148d7": {
        "console": "README command-line deploying from-crfpp from-crfsuite rules tools",
        "pycon": "README from-crfpp from-crfsuite from-ingredient-parser library rules tools",
    },
    "d64bbb0": {
        "console": """README command-line deploying from-crfpp from-crfsuite from-wapiti html-report
            ingredients parity rules text-and-tables tools""",
        "pycon": """README from-crfpp from-crfsuite from-ingredient-parser from-wapiti ingredients
            library neural-layers parity rules text-and-tables tools""",
    },
}
# Two examples cut a record's text at a comma, so what was added since must go first.
WITHOUT_RELATIONS = {
    "ingredients | cut": "ingredients | sed 's/, \"relation\": null//' | cut",
    "--column item | sed": "--column item | sed 's/,[^,]*,[^,]*$//' | sed",
}
# That release skipped the marginals in CRF++'s -v2 output, and so missed the largest gap.
CORRECTED = {"Largest gap in confidence: 4.9e-07": "Largest gap in confidence: 5e-07"}
SECOND_ONLY = pytest.mark.parametrize("release", ["d64bbb0"])
DOCTEST = """
import doctest, sys
test = doctest.DocTestParser().get_doctest(sys.stdin.read(), {}, "page", "page", 0)
failed, attempted = doctest.DocTestRunner().run(test)
sys.exit(failed or not attempted)
"""
SENTENCES = [
    "2/QTY cups/UNIT plain/B_NAME_TOK flour/I_NAME_TOK ,/PUNC sifted/PREP",
    "1/QTY large/SIZE egg/B_NAME_TOK",
    "3/QTY tbsp/UNIT olive/B_NAME_TOK oil/I_NAME_TOK",
    "4/QTY small/SIZE onions/B_NAME_TOK ,/PUNC chopped/PREP",
]


@pytest.fixture(params=PAGES)
def release(request):
    return request.param


@pytest.fixture
def released(release, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / f"released-{release}"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", "--format=zip", release], cwd=ROOT)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder


def pages_with(language):
    cases = [(release, page) for release in PAGES for page in PAGES[release][language].split()]
    return pytest.mark.parametrize(("release", "page"), cases)


@pytest.fixture
def project(released, tmp_path):
    """The release, with today's package in place of its own."""
    for folder in ("examples", "tests/fixtures"):
        shutil.copytree(released / folder, tmp_path / folder)
    shutil.copytree(ROOT / "purecrf", tmp_path / "purecrf")
    assert (tmp_path / BUNDLED).exists(), "the bundled model has moved; update BUNDLED"
    shutil.copy(released / BUNDLED, tmp_path / BUNDLED)
    return tmp_path


def blocks(released, page, language):
    path = released / ("README.md" if page == "README" else f"docs/{page}.md")
    return code_blocks(path, language)


def run(folder, *command, stdin=""):
    env = {**os.environ, "PYTHONPATH": str(folder), "PYTHONUTF8": "1"}
    done = subprocess.run(
        command, input=stdin, cwd=folder, env=env, capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def without_new_keys(today, released):
    if isinstance(today, dict) and isinstance(released, dict):
        kept = [key for key in today if key in released]
        return {key: without_new_keys(today[key], released[key]) for key in kept}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(without_new_keys, today, released))
    return today


def assert_same_output(today, released, step):
    lines, expected = today.split("\n"), released.split("\n")
    for i, (line, old) in enumerate(zip(lines, expected)):
        if line != old and line.startswith("{") and old.startswith("{"):
            kept = without_new_keys(json.loads(line), json.loads(old))
            lines[i] = json.dumps(kept, ensure_ascii=False)
    assert lines == expected, step


def test_no_page_is_left_out(release, released):
    pages = ["README", *sorted(path.stem for path in released.glob("docs/*.md"))]
    for language, listed in PAGES[release].items():
        assert [page for page in pages if blocks(released, page, language)] == listed.split()


@pages_with("pycon")
def test_python_blocks(page, released, project):
    text = "\n".join(blocks(released, page, "pycon"))
    if "ingredient_parser" in text:
        peer("ingredient_parser")
    run(project, sys.executable, "-c", DOCTEST, stdin=text)


@POSIX
@pages_with("console")
def test_console_blocks(page, released, project):
    names = f'unset PYTHONPATH; python3() {{ {shlex.quote(sys.executable)} -S "$@"; }}; '
    names += 'purecrf() { python3 -m purecrf "$@"; }; '
    text = "".join(blocks(released, page, "console"))
    for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        line, _, expected = step.partition("\n")
        expected = expected.replace("0.1.0", purecrf.__version__)  # what both called themselves
        for old, new in WITHOUT_RELATIONS.items():
            line = line.replace(old, new)
        for old, new in CORRECTED.items():
            expected = expected.replace(old, new) if "v2.out" in line else expected
        assert_same_output(run(project, "sh", "-ec", names + line), expected, line)


def test_the_rules_block(released, project):
    (rules,) = blocks(released, "rules", "json")
    (project / "rules.json").write_text(rules, "utf-8")
    command = [sys.executable, "-m", "purecrf", "tag", "--constraints", project / "rules.json"]
    assert run(project, *command, stdin="2") == "2\tB_NAME_TOK\n\n"


def test_the_address_example(released, project):
    peer("usaddress")
    command = [sys.executable, "examples/addresses.py"]
    assert run(project, *command) == run(released, *command) != ""


def test_the_drop_in_example(released, project):
    peer("probablepeople"), peer("sklearn_crfsuite")
    command = [sys.executable, "examples/drop_in.py"]
    *today, marginals = run(project, *command).splitlines()
    *expected, expected_marginals = run(released, *command).splitlines()
    assert today == expected
    expected_marginals = pytest.approx(ast.literal_eval(expected_marginals), rel=0, abs=1e-8)
    assert ast.literal_eval(marginals) == expected_marginals


@SECOND_ONLY
@pytest.mark.parametrize(
    ("test", "tool"),
    [
        ("test_python_crfsuite", "pycrfsuite"),
        ("test_crfpp", "CRFPP"),
        ("test_ingredient_parsers_numpy_decoder", "ingredient_parser"),
    ],
)
def test_the_parity_example(test, tool, project):
    peer(tool)
    code = f"import runpy; runpy.run_path('examples/test_parity.py')[{test!r}]()"
    run(project, sys.executable, "-c", code)


@SECOND_ONLY
def test_the_example_under_ingredient_parser(released, project, monkeypatch):
    peer("ingredient_parser")
    monkeypatch.setenv("NLTK_DATA", str(peers.nltk_data()))
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    command = [sys.executable, "examples/under_ingredient_parser.py", "2 cups plain flour, sifted"]
    assert run(project, *command) == run(released, *command) != ""


@SECOND_ONLY
def test_the_browser_examples_program(released, project):
    script = (released / "examples/browser/python.js").read_text("utf-8")
    (program,) = re.findall("const PROGRAM = `(.*?)`", script, re.DOTALL)
    command = [sys.executable, "-c", program + "print(read('2 cups plain flour, sifted'))"]
    assert_same_output(run(project, *command), run(released, *command), "read")


def labelled(sentence):
    text, spans = "", []
    for word, label in (pair.split("/") for pair in sentence.split()):
        spans.append([len(text), len(text) + len(word), label])
        text += f"{word} "
    return {"text": text.rstrip(), "spans": spans}


def test_the_training_example(release, released, project):
    peer("pycrfsuite")
    data = project / "train.jsonl.gz"
    lines = [json.dumps(labelled(sentence)) for sentence in SENTENCES * 3]
    data.write_bytes(gzip.compress("\n".join(lines).encode()))
    models, output = [], ["trained.json"] if release == "8b148d7" else ["-o", "trained.json"]
    for folder in (project, released):
        run(folder, sys.executable, "examples/ingredient_model/train.py", data, *output)
        models.append(json.loads((folder / "trained.json").read_bytes()))
    today, expected = models
    assert expected["state_features"]
    assert today["state_features"] == expected["state_features"]
    assert without_new_keys(today, expected) == expected
    tagged = run(project, sys.executable, "-m", "purecrf", "-m", "trained.json", stdin="1 egg")
    assert tagged == "1\tQTY\negg\tB_NAME_TOK\n\n"
