"""The same answers on every runtime. .ci/run installs them; a missing one is a failure."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from lone_copy import assert_as_crfsuite, assert_small_file_as_crfsuite
from support import FIXTURES, ROOT, output
from test_workers import assert_a_death_ends_the_run

NAMES = [*(f"python3.{n}" for n in range(9, 15)), "python3.14t", "pypy3"]
PYTHONS = pytest.mark.parametrize("name", NAMES)
PYODIDE = """
import { loadPyodide } from "./node_modules/pyodide/pyodide.mjs";
const python = await loadPyodide();
python.mountNodeFS("/project", "../..");
python.runPython(`
  import runpy, sys
  sys.dont_write_bytecode = True
  runpy.run_path("/project/tests/known_answers.py", run_name="__main__")
  from purecrf import cli
  assert cli.main(["tag", "--jobs=2", "/project/examples/input.txt", "-o", "/tmp/out.txt"]) == 0
`);
"""


def answers(command, **options):
    printed = subprocess.check_output(command, text=True, **options)
    return re.fullmatch(r"(\d+) answers right on (.*)\n", printed).groups()


@pytest.fixture(scope="module")
def count():
    return answers([sys.executable, ROOT / "tests/known_answers.py"])[0]


def installed(name):
    python = shutil.which(name, path=f"{ROOT}/.cache/bin{os.pathsep}{os.environ['PATH']}")
    assert python, f"{name} is not installed"
    return python


@PYTHONS
def test_python(name, count, tmp_path):
    python = installed(name)
    done, runtime = answers([python, "-S", ROOT / "tests/known_answers.py"])
    assert done == count
    assert runtime.startswith("pypy" if name == "pypy3" else f"cpython {name[6:].rstrip('t')} ")
    columns = ["-m", FIXTURES / "varying.crfpp", FIXTURES / "columns.txt"]
    for args in (
        ["tag", "--jobs=2", "-n2", ROOT / "examples/input.txt"],
        ["eval", *columns],
        ["explain", "2 large eggs"],
        ["rules", *columns],
        ["info"],
        ["convert", FIXTURES / "chunks.crfsuite", "-", "--quantize=8"],
    ):
        ran = subprocess.check_output([python, "-S", "-m", "purecrf", *args], cwd=ROOT)
        assert ran == output(*args)
    subprocess.run(
        [python, "-m", "purecrf", "bundle", "-o", tmp_path / "a.pyz"], cwd=ROOT, check=True
    )
    subprocess.run([python, tmp_path / "a.pyz", "bundle", "-o", tmp_path / "b.pyz"], check=True)
    assert (tmp_path / "a.pyz").read_bytes() == (tmp_path / "b.pyz").read_bytes()
    assert subprocess.check_output([python, tmp_path / "b.pyz", "tag"], input=b"2") == b"2\tQTY\n\n"


@PYTHONS
def test_the_vendored_files_with_nothing_else_in_reach(name, tmp_path):
    assert_as_crfsuite(tmp_path, installed(name))
    assert_small_file_as_crfsuite(tmp_path, installed(name))


@PYTHONS
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
@pytest.mark.parametrize("victim", ["first worker", "second worker", "parent"])
def test_a_death_ends_the_run(name, method, victim, tmp_path):
    assert_a_death_ends_the_run(victim, tmp_path, python=installed(name), method=method)


def test_threads_without_the_gil():
    command = [installed("python3.14t"), "-S", ROOT / "tests/threads.py"]
    assert subprocess.check_output(command, text=True) == "threads agree without the GIL\n"


def test_pyodide(count):
    command = ["node", "--input-type=module", "-e", PYODIDE]
    done, runtime = answers(command, cwd=ROOT / "examples/browser")
    assert done == count
    assert runtime.endswith("emscripten")
