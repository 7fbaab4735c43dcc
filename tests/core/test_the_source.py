"""The vendored files as text in a project."""

import ast
import subprocess
import sys

from lone_copy import (
    CORE,
)

import purecrf


def test_it_imports_only_the_standard_library(tmp_path):
    """Even inside functions that no other test reaches."""
    nodes = list(ast.walk(ast.parse(CORE)))
    imports = [ast.unparse(n) for n in nodes if isinstance(n, (ast.Import, ast.ImportFrom))]
    assert imports
    subprocess.run([sys.executable, "-I", "-S", "-c", "\n".join(imports)], cwd=tmp_path, check=True)


def test_it_carries_its_licence_and_version():
    text = CORE.decode()
    assert "MIT" in text
    assert purecrf.__version__ in text
