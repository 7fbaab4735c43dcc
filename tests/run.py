"""Run the tests in a virtual environment of their own. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare():
    requirements, installed = ROOT / "tests/requirements.txt", HOME / "requirements.txt"
    if PYTHON.exists() and installed.exists() and installed.read_text() == requirements.read_text():
        return
    venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    install = [PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    subprocess.run([*install, "-r", requirements], check=True)
    installed.write_text(requirements.read_text())


if __name__ == "__main__":
    prepare()
    sys.exit(subprocess.call([PYTHON, "-m", "pytest", *sys.argv[1:]], cwd=ROOT))
