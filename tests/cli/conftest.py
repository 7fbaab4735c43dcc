import shutil

import pytest
from samples import TEXT
from support import FIXTURES, ROOT


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder with two models, input for each, and a feature function."""
    copies = {
        "m.crfsuite": FIXTURES / "chunks.crfsuite",
        "m.crfpp": FIXTURES / "constant.crfpp",
        "f.py": ROOT / "examples/chunk_features.py",
        "items.txt": FIXTURES / "items.txt",
        "columns.txt": FIXTURES / "columns.txt",
        "t.out": FIXTURES / "constant.v2.out",
    }
    for name, source in copies.items():
        shutil.copy(source, tmp_path / name)
    (tmp_path / "rules.json").write_text("{}")
    (tmp_path / "text.txt").write_text("The river boils\n")
    (tmp_path / "words.txt").write_text("the\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.txt"
    lines = TEXT.read_text("utf-8").splitlines()
    path.write_text("".join(f"{i} {lines[i % 8]}\n" for i in range(200_000)), "utf-8")
    return path
