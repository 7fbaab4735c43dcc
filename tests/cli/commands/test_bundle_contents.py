"""A bundle holds what it needs, and nothing else."""

import gzip
import json
import os
import pickle
import subprocess
import sys
import zipfile

import pytest
from support import (
    FIXTURES,
    failure,
    output,
    python,
    run,
)

import purecrf

CHUNKS, CRFPP = FIXTURES / "chunks.crfsuite", FIXTURES / "constant.crfpp"


TEXT = "-m m.crfsuite --tokenizer words --features"


def in_bundle(*args, stdin=""):
    done = subprocess.run(
        [sys.executable, "-S", "x.pyz", *args], input=stdin, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("kind", ["pickle", "json", "gzip", "trailer"])
def test_a_bundle_holds_the_model_and_nothing_else_of_its_file(kind, folder):
    purecrf.save(purecrf.load(CHUNKS), "m.json")
    document = json.loads((folder / "m.json").read_text())
    crf = {"__FILE_RESOURCE_DATA__": CHUNKS.read_bytes()}  # as sklearn-crfsuite pickles one
    with gzip.open("PRIVATE-ROW.gz", "wb") as file:
        file.write(CRFPP.read_bytes())
    data = {
        "pickle": pickle.dumps({"crf": crf, "train": ["PRIVATE-ROW"]}),
        "json": json.dumps({**document, "train": ["PRIVATE-ROW"]}).encode(),
        "gzip": (folder / "PRIVATE-ROW.gz").read_bytes(),
        "trailer": CHUNKS.read_bytes() + b"PRIVATE-ROW",
    }[kind]
    assert b"PRIVATE-ROW" in data
    (folder / "source").write_bytes(data)
    output("bundle", "-m", "source", "-o", "x.pyz")
    with zipfile.ZipFile("x.pyz") as archive:
        for content in map(archive.read, archive.namelist()):
            assert b"PRIVATE-ROW" not in content
            assert content[:2] != b"\x1f\x8b" or b"PRIVATE-ROW" not in gzip.decompress(content)
    assert purecrf.load("x.pyz") == purecrf.load("source")


def test_a_bundles_model_opens_without_its_code_and_is_never_mistaken(folder):
    (folder / "f.py").write_text((folder / "f.py").read_text() + "\nprint('CODE RAN')\n")
    run("bundle", *TEXT.split(), "f.py:features", "--read-as", "O=B-X", "-o", "x.pyz")
    assert output("tag", "-m", "x.pyz", "items.txt") == output("tag", "-m", CHUNKS, "items.txt")
    assert purecrf.load("x.pyz") == purecrf.load(CHUNKS).replace(read_as={"O": "B-X"})
    assert "name them again" in failure("bundle", "-m", "x.pyz", "-o", "y.pyz")
    code = """if True:
        import sys
        sys.path.append("x.pyz")
        import purecrf
        try:
            purecrf.load()
        except purecrf.ModelError as error:
            print(error)
    """
    assert "the bundle x.pyz is on sys.path" in python(code)
    with pytest.raises(purecrf.ModelError, match="damaged bundle"):
        purecrf.load((folder / "x.pyz").read_bytes()[:-100])


def test_a_local_module_must_be_packed(folder):
    flags = "bundle", *TEXT.split(), "f:features", "-o", "x.pyz"
    assert "f.py:features" in failure(*flags)
    output(*flags, "--include", "f.py")
    os.remove("f.py")
    assert in_bundle("tag", "text.txt").split()[1::2] == ["B-NP", "I-NP", "B-VP"]
