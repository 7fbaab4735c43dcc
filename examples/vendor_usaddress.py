"""A library's route: usaddress as a wheel that needs neither python-crfsuite nor purecrf.

PYTHONPATH=. python examples/vendor_usaddress.py FOLDER

This fetches usaddress, changes one import in a copy, and writes the wheel into FOLDER. Its model
file stays as it is, and so does the way to retrain it.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The whole patch. The blank line is isort's, before an import of the package's own.
OLD, NEW = "import pycrfsuite\n", "\nfrom . import _crf as pycrfsuite\n"

# As in usaddress's own, less the dependency on python-crfsuite.
PYPROJECT = """
[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "usaddress"
version = "0.5.16+vendored"
license-files = ["LICENSE"]
requires-python = ">=3.9"
dependencies = ["probableparsing"]

[tool.setuptools]
packages = ["usaddress"]
package-data = { usaddress = ["usaddr.crfsuite"] }
"""


def run(*args):
    subprocess.run([sys.executable, "-m", *args], check=True)


def build(project, wheels):
    run("pip", "install", "-q", "--no-deps", "--target", project, "usaddress==0.5.16")
    package, metadata = project / "usaddress", project / "usaddress-0.5.16.dist-info"
    shutil.copy(metadata / "licenses/LICENSE", project)
    shutil.rmtree(metadata)

    run("purecrf", "vendor", "--pycrfsuite", "-o", package / "_crf.py")
    source = (package / "__init__.py").read_text("utf-8")
    (package / "__init__.py").write_text(source.replace(OLD, NEW), "utf-8")
    (project / "pyproject.toml").write_text(PYPROJECT, "utf-8")

    run("pip", "wheel", "-q", "--no-deps", "--wheel-dir", wheels, project)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), sys.argv[1])
