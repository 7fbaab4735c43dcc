"""Copies of the package with parts deleted, as docs/deploying.md says that they can be."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import FIXTURES, ROOT, json_lines, output, peer

import purecrf

PAGE = (ROOT / "docs/deploying.md").read_text("utf-8")
# The first cell of each row of the page's table of parts: what to delete.
TABLE = PAGE.partition("| Part |")[2].partition("\n\n")[0]
PARTS = [re.findall(r"`(.*?)`", names) for names in re.findall(r"(?m)^\| (`.*?) \|", TABLE)]
EVERY_PART = [pattern for patterns in PARTS for pattern in patterns]
CRFSUITE, CRFPP = FIXTURES / "chunks.crfsuite", FIXTURES / "constant.crfpp"


def matching(package, patterns):
    return [path for pattern in patterns for path in package.glob(pattern.rstrip("/"))]


def trimmed_copy(package, patterns):
    shutil.copytree(ROOT / "purecrf", package, ignore=shutil.ignore_patterns("__pycache__"))
    for path in matching(package, patterns):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


@pytest.fixture
def without(tmp_path):
    """Deletes parts from a copy, and gives a function that runs Python beside it."""

    def delete(*patterns):
        trimmed_copy(tmp_path / "purecrf", patterns)
        return python

    def python(*args, stdin=b""):
        command = [sys.executable, "-S", "-E", *map(str, args)]
        return subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path)

    return delete


def test_the_bare_core_against_the_numpy_decoder(without):
    inference = peer("ingredient_parser.inference")
    path = Path(inference.__file__).parent / "en/data/model.en.json.gz"
    sentences = [row["items"] for row in json_lines(FIXTURES / "sample-2.10.0.jsonl.gz")]
    code = """if True:
        import json, sys, purecrf
        tagger = purecrf.Tagger(purecrf.load(sys.argv[1]), "ingredient-2.10")
        results = map(tagger.decode, json.load(sys.stdin))
        print(json.dumps([tagger.decoder, [[r.labels, r.confidences] for r in results]]))
    """
    done = without(*EVERY_PART)("-c", code, path, stdin=json.dumps(sentences).encode())
    decoder, answers = json.loads(done.stdout)
    assert (decoder, len(answers)) == ("plain", len(sentences))
    reference = inference.NumpyCRFInference(path)
    for items, (labels, confidences) in zip(sentences, answers):
        features = list(map(reference._convert_features, items))
        expected = reference.model.predict_sequence(features, constrain_transitions=True)
        assert (labels, confidences) == (expected[0], pytest.approx(expected[1], abs=1e-5))


@pytest.mark.parametrize("part", ["fast/", "tools/", "compat/", "data/", "formats/crfsuite*"])
def test_the_command_line_gives_the_same_without(part, without):
    args = ["tag", "-m", CRFPP, "-n3", "--constraints=bio", FIXTURES / "columns.txt"]
    assert without(part)("-m", "purecrf", *args).stdout == output(*args)


def test_the_stand_ins_need_no_other_part(without):
    python = without(*set(EVERY_PART) - {"compat/", "layouts/"})
    code = f"""if True:
        import purecrf
        purecrf.compat.install()
        import CRFPP
        tagger = CRFPP.Tagger("-n2 -m {FIXTURES / "format-1.json"}", "none")
        print(tagger.parse("egg " * 16).count("#"))
    """
    assert python("-c", code).stdout == b"2\n"


@pytest.mark.parametrize(
    ("part", "use", "named"),
    [
        ("fast/", "purecrf.Tagger(purecrf.load(), decoder='packed')", "fast/"),
        ("fast/*.py", "purecrf.Tagger(purecrf.load(), decoder='packed')", "fast/"),
        ("tools/", "from purecrf import quantize", "tools/"),
        ("compat/", "purecrf.compat", "compat/"),
        ("ingredients/", "purecrf.ingredients", "ingredients/"),
        ("data/", "purecrf.load()", "data/"),
        ("formats/crfsuite*", f"purecrf.load({str(CRFSUITE)!r})", "formats/crfsuite.py"),
        ("formats/crfpp*", f"purecrf.load({str(CRFPP)!r})", "formats/crfpp.py"),
        ("formats/sklearn*", "purecrf.load(bytes([128, 4]))", "formats/sklearn_pickle.py"),
    ],
)
def test_a_missing_part_is_named(part, use, named, without):
    code = f"""if True:
        import pydoc, purecrf
        pydoc.render_doc(purecrf)
        try:
            {use}
        except purecrf.MissingPartError as error:
            print(error)
    """
    assert named.encode() in without(part)("-c", code).stdout


def test_a_search_of_every_module_imports_no_part(without):
    """pickle searches like this for the home of, say, a NumPy ufunc."""
    code = """if True:
        import sys, purecrf
        purecrf.Tagger
        before = dict(sys.modules)
        assert "purecrf.features.functions" in before
        found = [name for name, module in before.items() if hasattr(module, "expit")]
        print(found, sys.modules == before)
    """
    assert without("cli/", "fast/")("-c", code).stdout.strip() == b"[] True"


@pytest.mark.parametrize(("part", "command"), [("cli/", "tag"), ("tools/", "eval")])
def test_a_command_names_a_missing_part(part, command, without):
    done = without(part)("-m", "purecrf", command, "-")
    message = f"purecrf: this needs {part}, which is missing from this copy of purecrf\n"
    assert (done.returncode, done.stderr.decode()) == (1, message)


def test_a_star_import_gives_the_names_that_remain(without):
    code = "from purecrf import *; print(*(name for name in dir() if name[0] != '_'))"
    homes = {name: getattr(purecrf, name).__module__ for name in purecrf.__all__}
    remaining = sorted(name for name, home in homes.items() if ".tools." not in home)
    assert "Tagger" in remaining and "quantize" in homes.keys() - remaining
    assert without(*EVERY_PART)("-c", code).stdout.decode().split() == remaining
