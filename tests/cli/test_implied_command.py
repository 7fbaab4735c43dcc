"""With no command, purecrf takes crf_test's arguments, in any order."""

import shutil

import pytest
from support import FIXTURES, failure, output, run

MODEL = FIXTURES / "varying.crfpp"


@pytest.mark.parametrize("name", ["in.txt", "input", "./tag"])
def test_a_file_may_come_before_the_flags(tmp_path, name):
    shutil.copy(FIXTURES / "columns.txt", tmp_path / name)
    printed = output(name, "-m", MODEL, cwd=tmp_path)
    assert printed.splitlines() == (FIXTURES / "varying.plain.out").read_bytes().splitlines()


def test_a_missing_file_is_not_called_a_command(tmp_path):
    assert "in.txt: No such file" in failure("in.txt", "-m", MODEL, cwd=tmp_path)


@pytest.mark.parametrize("rest", [[], ["-m", MODEL, FIXTURES / "columns.txt"]])
def test_a_mistyped_command_is_named_even_if_a_folder_has_its_name(tmp_path, rest):
    (tmp_path / "evals").mkdir()
    done = run("evals", *rest, cwd=tmp_path)
    assert done.returncode == 2
    assert "invalid choice: 'evals'" in done.stderr
