"""The README's and the docs' code blocks, and the examples. `sh` blocks run in tests/slow."""

import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import PAGES, POSIX, ROOT, code_blocks, output, peer, python

import purecrf


def pages_with(language):
    pages = [page for page in PAGES if code_blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def project(tmp_path, monkeypatch):
    for folder in ("purecrf", "examples", "tests/fixtures"):
        ignore = shutil.ignore_patterns("node_modules")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignore)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_is_of_a_tested_kind_and_every_link_leads_somewhere(page):
    assert {kind for kind, _ in code_blocks(page)} <= {"pycon", "console", "json", "sh", "toml"}
    for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text("utf-8")


def anchors(page):
    """The names that GitHub gives a page's headings. A comment in a code block is no heading."""
    prose = re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_anchor_names_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#([^)]*)\)", page.read_text("utf-8")):
        assert anchor in anchors(page.parent / (target or page.name)), f"{target}#{anchor}"


@pages_with("pycon")
def test_python_blocks(page, project):
    text = "\n".join(code_blocks(page, "pycon"))
    if "ingredient_parser" in text:
        peer("ingredient_parser")
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert (failed, attempted > 0) == (0, True)


@POSIX
@pages_with("console")
def test_console_blocks(page, project):
    names = f'python3() {{ {shlex.quote(sys.executable)} -S "$@"; }}; '
    names += 'purecrf() { python3 -m purecrf "$@"; }; '
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    for step in re.split(r"^\$ ", "".join(code_blocks(page, "console")), flags=re.MULTILINE)[1:]:
        line, _, expected = step.partition("\n")
        done = subprocess.run(["sh", "-ec", names + line], capture_output=True, env=env)
        assert (done.stdout.decode(), done.stderr, done.returncode) == (expected, b"", 0), line


@pages_with("json")
def test_rules_blocks(page):
    for block in code_blocks(page, "json"):
        assert purecrf.Tagger(purecrf.load(), json.loads(block)).tag_text("2")[0].label != "QTY"


@pages_with("toml")
def test_toml_blocks_name_the_wheel_that_standin_writes(page, tmp_path):
    output("standin", "-o", tmp_path / "wheels")
    (wheel,) = (tmp_path / "wheels").iterdir()
    for block in code_blocks(page, "toml"):
        assert set(re.findall(r'path = "(.*)"', block)) == {f"wheels/{wheel.name}"}


def test_the_package_docstring():
    assert tuple(doctest.testmod(purecrf)) == (0, 3)


def example(name):
    return python("import runpy, sys; runpy.run_path(sys.argv[1])", ROOT / "examples" / name)


def test_the_address_example():
    peer("usaddress")
    assert example("addresses.py").split()[1::2] == [
        *("AddressNumber", "StreetName", "StreetName", "StreetNamePostType"),
        *("PlaceName", "PlaceName", "StateName", "ZipCode"),
    ]


def test_the_drop_in_example():
    peer("sklearn_crfsuite")
    names, chunks, _ = example("drop_in.py").splitlines()
    assert names == str(peer("probablepeople").parse("Dr. Ada M. Example Jr."))
    assert chunks == "['B-NP', 'I-NP', 'B-VP']"
