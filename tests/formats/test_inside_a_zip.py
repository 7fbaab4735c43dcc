"""A model's path may lead into a zip, as it does when its library is imported from one."""

import zipfile

import pytest
from support import FIXTURES, failure, json_lines

import purecrf
from purecrf.compat import CRFPP, pycrfsuite

NAMES = ["chunks.crfsuite", "varying.crfpp", "macros.wapiti", "format-1.json"]


@pytest.fixture
def deps(tmp_path):
    with zipfile.ZipFile(tmp_path / "deps", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in NAMES:
            archive.write(FIXTURES / name, f"lib/{name}")
    return tmp_path / "deps"


@pytest.mark.parametrize("name", NAMES)
def test_load(deps, name):
    assert purecrf.load(deps / "lib" / name) == purecrf.load(FIXTURES / name)


def test_the_stand_ins(deps):
    answer, tagger = json_lines(FIXTURES / "items.jsonl")[0], pycrfsuite.Tagger()
    for _ in range(3):  # by the third time, the model is kept
        tagger.open(deps / "lib/chunks.crfsuite")
        assert tagger.tag(answer["items"]) == answer["labels"]
    inside, outside = (CRFPP.Tagger(f"-m {at}/varying.crfpp") for at in (deps / "lib", FIXTURES))
    assert inside.parse("the D\nriver N\n") == outside.parse("the D\nriver N\n")
    assert inside.size() == 2


@pytest.mark.parametrize("opener", [purecrf.load, pycrfsuite.Tagger().open])
def test_what_is_missing_is_an_os_error(deps, opener):
    with pytest.raises(OSError, match="absent"):
        opener(deps / "lib/absent")
    with pytest.raises(FileNotFoundError, match="absent"):
        opener(deps.parent / "absent")


def test_a_command_will_not_overwrite_the_zip(deps):
    before = deps.read_bytes()
    message = failure("tag", "-m", deps / "lib/chunks.crfsuite", FIXTURES / "items.txt", "-o", deps)
    assert "which this command reads" in message
    assert deps.read_bytes() == before
