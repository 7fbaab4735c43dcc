"""The wheel that `purecrf standin` writes. tests/slow installs it."""

import base64
import csv
import email
import hashlib
import json
import ntpath
import os
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from fixtures import make
from support import FIXTURES, POSIX, ROOT, environment, failure, output, peer, python

import purecrf
from purecrf import cli
from purecrf.cli.commands import standin
from purecrf.compat import pycrfsuite as stand_in

MODEL = FIXTURES / "chunks.crfsuite"


def build(folder, *flags):
    return Path(output("standin", "-o", folder, *flags).decode().rstrip("\n"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(tmp_path_factory.mktemp("standin") / "new/folder")


def alone(wheel, code, *args):
    """Python with the wheel and nothing else."""
    command = [sys.executable, "-S", "-c", code, *map(str, args)]
    env = environment(PYTHONPATH=str(wheel))
    return subprocess.check_output(command, env=env, cwd=wheel.parent, text=True)


@pytest.mark.parametrize(
    ("folder", "printed"),
    [("w", "./w"), ("my wheels", "./my wheels"), (".w", "./.w"), ("./w", "./w"), (".", ".")],
)
def test_a_relative_path_is_printed_as_one(wheel, tmp_path, folder, printed):
    line = output("standin", "-o", folder, cwd=tmp_path).decode()
    assert line == f"{printed}/{wheel.name}\n"


@POSIX  # where the whole path is the name of one file
@pytest.mark.parametrize(
    ("folder", "printed"), [("w", "./w"), (r".\w", "./w"), (r"..\w", "../w"), (r"C:\w", "C:/w")]
)
def test_a_windows_path_is_printed_with_slashes(
    wheel, tmp_path, monkeypatch, capsys, folder, printed
):
    windows = SimpleNamespace(**{**vars(os), "sep": ntpath.sep, "path": ntpath})
    monkeypatch.setattr(standin, "os", windows)
    monkeypatch.chdir(tmp_path)
    assert cli.main(["standin", "-o", folder]) == 0
    assert capsys.readouterr().out == f"{printed}/{wheel.name}\n"


@pytest.mark.parametrize("folder", ["a - b", "a;b", "a #b"])
def test_a_path_that_requirements_cannot_hold_is_a_url(wheel, tmp_path, folder):
    line = output("standin", "-o", folder, cwd=tmp_path).decode()
    assert line == (tmp_path / folder / wheel.name).resolve().as_uri() + "\n"


def test_a_bundle_writes_the_same_bytes(wheel, tmp_path):
    output("bundle", "-m", MODEL, "-o", tmp_path / "a.pyz")
    subprocess.run([sys.executable, "a.pyz", "standin", "-o", "."], cwd=tmp_path, check=True)
    assert (tmp_path / wheel.name).read_bytes() == wheel.read_bytes()


def test_a_copy_with_windows_line_ends_writes_the_same_bytes(wheel, tmp_path):
    copy = tmp_path / "clone/purecrf"
    shutil.copytree(ROOT / "purecrf", copy, ignore=shutil.ignore_patterns("__pycache__"))
    for path in copy.rglob("*"):
        if path.is_file() and b"\0" not in (data := path.read_bytes()):  # as Git tells text
            path.write_bytes(data.replace(b"\n", b"\r\n"))
    options = {"env": environment(PYTHONPATH=str(copy.parent)), "cwd": tmp_path}
    output("standin", "-o", ".", **options)
    assert (tmp_path / wheel.name).read_bytes() == wheel.read_bytes()
    output("bundle", "-o", "windows.pyz", **options)
    output("bundle", "-o", tmp_path / "unix.pyz")
    assert (tmp_path / "windows.pyz").read_bytes() == (tmp_path / "unix.pyz").read_bytes()


def test_the_record_and_the_metadata(wheel):
    version = f"0.9.12+purecrf.{purecrf.__version__}"
    assert wheel.name == f"python_crfsuite-{version}-py3-none-any.whl"
    info = f"python_crfsuite-{version}.dist-info"
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    record = csv.reader(files.pop(f"{info}/RECORD").decode().splitlines())
    expected = [[f"{info}/RECORD", "", ""]]
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        expected.append([name, f"sha256={digest}", str(len(data))])
    assert sorted(record) == sorted(expected)
    metadata = email.message_from_bytes(files[f"{info}/METADATA"])
    assert (metadata["Name"], metadata["Version"]) == ("python-crfsuite", version)
    assert metadata["Summary"].startswith("Not the real python-crfsuite")
    assert metadata["Requires-Dist"] is None
    assert {name.split("/")[0] for name in files} == {info, "pycrfsuite", "_purecrf_standin"}
    assert "_purecrf_standin/LICENSE" in files
    unwanted = ("/cli/", "/tools/", "/data/", "standin/ingredients/lexicon")
    assert not [name for name in files if any(part in name.lower() for part in unwanted)]


def test_it_needs_nothing_else(wheel, tmp_path):
    purecrf.save(purecrf.load(MODEL), tmp_path / "model.json.gz")
    code = """if True:
        import pickle, sys, pycrfsuite
        for path in sys.argv[1:]:
            tagger = pycrfsuite.Tagger("bio")
            tagger.open(path)
            tagger = pickle.loads(pickle.dumps(tagger))
            print(*tagger.tag(pycrfsuite.ItemSequence([["word:the"]])))
            assert 0 < tagger.marginal("O", 0) < tagger.probability(["B-NP"])
            assert isinstance(tagger.info(), pycrfsuite._dumpparser.ParsedDump)
        print(*dir(pycrfsuite))
    """
    printed = alone(wheel, code, MODEL, tmp_path / "model.json.gz").split()
    assert printed[:2] == ["B-NP", "B-NP"]
    assert set(stand_in.__all__) <= set(printed)


LESS_USED = """if True:
    import sys
    if sys.argv[2] == "install":
        import purecrf
        purecrf.compat.install()
    import pycrfsuite._pycrfsuite, pycrfsuite._dumpparser, pycrfsuite._logparser
    assert pycrfsuite._pycrfsuite.Tagger is pycrfsuite.Tagger
    assert pycrfsuite._logparser.TrainLogParser
    tagger = pycrfsuite.Tagger()
    tagger.open(sys.argv[1])
    items = [[b"word:the"], {"word": [b"kettle"]}]
    labels = [bytearray(label.encode()) for label in tagger.tag(items)]
    print(labels, f"{tagger.marginal(labels[1], 1):f} {tagger.probability(labels):f}")
    print(pycrfsuite.ItemSequence(items).items())
    tagger.dump("dump")
    parser = pycrfsuite._dumpparser.CRFsuiteDumpParser()
    odd = ["ATTRIBUTES = {", " 99: a --> b: 1 ", "}", "STATE_FEATURES = {"]
    for line in [*open("dump", encoding="utf-8"), *odd, "(0) a --> b: 1  --> O: -0.5\\r\\n"]:
        parser.feed(line)
    print(ascii(vars(parser.result)), parser.state)
"""


def test_less_used_names_in_the_wheel_and_after_install(wheel):
    peer("pycrfsuite")
    expected = python(LESS_USED, MODEL, "C", cwd=wheel.parent)
    assert python(LESS_USED, MODEL, "install", cwd=wheel.parent) == expected
    assert alone(wheel, LESS_USED, MODEL, "wheel") == expected


def test_beside_purecrf(wheel):
    code = """if True:
        import pickle, sys, pycrfsuite as wheels, purecrf
        purecrf.compat.install({"not_first": ["B-NP", "I-NP", "B-VP", "I-VP"]})
        import pycrfsuite
        for tagger in (wheels.Tagger(), pycrfsuite.Tagger()):
            tagger.open(sys.argv[1])
            print(*pickle.loads(pickle.dumps(tagger)).tag([["word:the"]]))
    """
    env = environment(PYTHONPATH=f"{wheel}{os.pathsep}{ROOT}")
    assert python(code, MODEL, env=env).split() == ["B-NP", "O"]


@pytest.mark.slow
def test_sklearn_pickles_go_both_ways(wheel, tmp_path):
    data = make.sentences(1, 20)
    x, y = list(map(make.as_features, data)), [[row[2] for row in rows] for rows in data]
    crf = peer("sklearn_crfsuite").CRF(max_iterations=5).fit(x, y, x, y)
    (tmp_path / "crf").write_bytes(pickle.dumps((crf, x)))
    code = """if True:
        import pickle, pycrfsuite
        assert ".whl" in pycrfsuite.__file__
        crf, x = pickle.load(open("crf", "rb"))
        with open("again", "wb") as file:
            pickle.dump((crf, list(map(list, crf.predict(x)))), file)
    """
    python(code, cwd=tmp_path, env=environment(PYTHONPATH=str(wheel)))
    again, labels = pickle.loads((tmp_path / "again").read_bytes())
    assert labels == list(map(list, crf.predict(x))) == list(map(list, again.predict(x)))


def test_rules_go_inside_it(wheel, tmp_path):
    rules = tmp_path / "rules.json"
    rules.write_text(json.dumps({"comment": "é'\"\\{}", "not_first": ["B-NP", "B-VP"]}))
    ruled = build(tmp_path, "--rules-for", MODEL.name, rules, "--rules-for", MODEL.name, "bio")
    rules.unlink()
    assert len({wheel.name, ruled.name, build(tmp_path, "--rules-for", "m", "bio").name}) == 3
    code = """if True:
        import sys, pycrfsuite
        tagger = pycrfsuite.Tagger()
        for path in sys.argv[1:]:
            tagger.open(path)
            print(*tagger.tag([["word:the"]]))
    """
    other = shutil.copy(MODEL, tmp_path / "other")
    assert alone(ruled, code, MODEL, other, MODEL).split() == ["O", "B-NP", "O"]


def test_mistakes(tmp_path):
    (tmp_path / "list").write_text("[]")
    flags = ["standin", "-o", tmp_path / "out", "--rules-for"]
    assert "did you mean 'contiguous'" in failure(*flags, "m", "contigous")
    assert "a JSON object" in failure(*flags, "m", tmp_path / "list")
    assert "name of a model" in failure(*flags, "", "bio", code=2)
    assert not (tmp_path / "out").exists()
    assert "list" in failure("standin", "-o", tmp_path / "list")
    assert "a folder" in failure("standin", "-o", "-", code=2)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"not_frist": ["A"]}, "'not_frist': ['A'], which is unknown"),
        ({"history": [{"label": "A", "afetr": "B"}]}, "history has the unknown key 'afetr'"),
        ({"obligation": [{"label": "A"}]}, "needs at least one label"),
        ({"forbid": ["A"]}, "forbid must be of type dict"),
        ({"version": 2}, "'version': 2, which is unknown"),
    ],
)
def test_malformed_rules_are_refused(tmp_path, rules, message):
    (tmp_path / "rules").write_text(json.dumps(rules))
    assert message in failure("standin", "-o", "out", "--rules-for", "m", "rules", cwd=tmp_path)
    assert not (tmp_path / "out").exists()


def test_rules_may_name_any_label(tmp_path):
    rules = {"forbid": {"A": ["B"]}, "history": [{"label": "C", "after": ["D"]}]}
    (tmp_path / "rules").write_text(json.dumps({**rules, "at_least_one": [["E"], ["F"]]}))
    assert build(tmp_path, "--rules-for", "m", tmp_path / "rules").exists()


@pytest.mark.parametrize("is_relative", [True, False])
def test_usaddress_runs_from_one_zip(wheel, tmp_path, is_relative):
    usaddress, deps = peer("usaddress"), tmp_path / "deps.zip"
    shutil.copy(wheel, deps)
    with zipfile.ZipFile(deps, "a", zipfile.ZIP_DEFLATED) as archive:
        for module in usaddress, peer("probableparsing"):
            for path in Path(module.__file__).parent.glob("*.*"):
                archive.write(path, f"{module.__name__}/{path.name}")
    address = "12 Elm St Apt 4, Dayton, OH 45402"
    code = f"import usaddress; print(usaddress.parse({address!r}))"
    env = environment(PYTHONPATH=deps.name if is_relative else str(deps))
    command = [sys.executable, "-S", "-W", "error", "-c", code]
    printed = subprocess.check_output(command, env=env, cwd=tmp_path, text=True)
    assert printed == f"{usaddress.parse(address)}\n"
