"""The vendored files as text in a project."""

import ast
import subprocess
import sys

import pytest
from known_answers import vendored

import purecrf

BOTH = pytest.mark.parametrize("entry", ["decoder", "pycrfsuite"])
NAMES_IN_0_3_0 = """
    load Stored Decoder read_crfsuite read_json in_id_order read_rows dense checked brief
    state_scores add_weights as_number as_text Template expand row_cells Matrix transition_scores
    viterbi lowered forward_backward log_sum_exp softmax divided Rule read_rules without legal_path
    tracked_viterbi __version__ Scores Pairs Row RowOf Entries Matrices Path TEXT NESTED MAX_LABELS
    MAX_CELLS MAX_PREFIX MAX_OFFSET MAX_SCORE LARGE_TOTAL BEFORE AFTER
""".split()


def test_the_full_file_keeps_the_names_of_0_3_0(crf):
    assert [name for name in NAMES_IN_0_3_0 if not hasattr(crf, name)] == []


@BOTH
def test_no_two_joined_modules_define_one_name(entry):
    body = ast.parse(vendored(entry)).body
    names = [node.name for node in body if isinstance(node, (ast.FunctionDef, ast.ClassDef))]
    names += [ast.unparse(node.targets[0]) for node in body if isinstance(node, ast.Assign)]
    assert sorted(names) == sorted(set(names))


@BOTH
def test_it_imports_only_the_standard_library(entry, tmp_path):
    """Even inside functions that no other test reaches."""
    nodes = list(ast.walk(ast.parse(vendored(entry))))
    imports = [ast.unparse(n) for n in nodes if isinstance(n, (ast.Import, ast.ImportFrom))]
    assert imports
    subprocess.run([sys.executable, "-I", "-S", "-c", "\n".join(imports)], cwd=tmp_path, check=True)


@BOTH
def test_it_carries_its_licence_and_version(entry):
    text = vendored(entry).decode()
    assert "MIT" in text
    assert purecrf.__version__ in text
