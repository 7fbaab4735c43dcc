"""usaddress and probablepeople, patched by one import, against themselves on the C extension."""

import importlib.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from packages import names
from support import DATA, json_lines, output, peer
from workloads import addresses

DRIVER = """
import importlib.util, json, sys
name, other, *places = sys.argv[1:]
sys.path[:0] = places
assert not places or not any(map(importlib.util.find_spec, ["purecrf", "pycrfsuite"]))
library = importlib.import_module(name)
texts = json.load(sys.stdin)

def tagged(text):
    try:
        return library.tag(text)
    except library.RepeatedLabelError:
        return None

answers = [list(map(library.parse, texts)), list(map(tagged, texts))]
tagger = library.TAGGERS["generic"] if name == "probablepeople" else library.TAGGER
tagger.open(other)
print(json.dumps([*answers, list(map(library.parse, texts))]))
"""


def texts_for(name):
    if name == "usaddress":
        hard = json_lines(DATA / "usaddress/mistakes.jsonl")
        return addresses(500) + [row["text"] for row in hard]
    companies = json_lines(DATA / "probablepeople/companies.jsonl")
    return names(300) + [" ".join(row["tokens"]) for row in companies[:300]]


def copy_installed(name, site):
    source = Path(importlib.util.find_spec(name).origin)
    if source.stem == "__init__":
        shutil.copytree(source.parent, site / name, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, site)


@pytest.mark.parametrize("place", ["folder", "zip"])
@pytest.mark.parametrize("name", ["usaddress", "probablepeople"])
def test_the_c_librarys_answers(name, place, tmp_path):
    people = peer("probablepeople")
    site, extensions = tmp_path / "site", tmp_path / "extensions"
    extensions.mkdir()
    copy_installed("doublemetaphone", extensions)  # probablepeople's other C extension
    for package in name, "probableparsing":
        copy_installed(package, site)

    output("vendor", "--pycrfsuite", "-o", site / name / "_crf.py")
    module = site / name / "__init__.py"
    source = module.read_text("utf-8")
    assert source.count("import pycrfsuite\n") == 1
    patched = source.replace("import pycrfsuite\n", "from . import _crf as pycrfsuite\n")
    module.write_text(patched, "utf-8")
    if place == "zip":
        site = shutil.make_archive(str(tmp_path / "deps"), "zip", site)

    other = Path(people.__file__).with_name(people.MODEL_FILES["person"])
    texts = json.dumps(texts_for(name)).encode()

    def answers(flags, places):
        command = [sys.executable, *flags, "-c", DRIVER, name, other, *places]
        return json.loads(subprocess.check_output(command, input=texts, cwd=tmp_path))

    ours = answers(["-I", "-S"], [site, extensions])
    assert ours == answers([], [])
    parsed, _, by_the_other_model = ours
    assert parsed != by_the_other_model
