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
    print("Installing the test tools in .venv, once. This takes a minute or two.", flush=True)
    venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    install = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-r", requirements]
    done = subprocess.run(install, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        sys.stderr.buffer.write(done.stdout)
        sys.exit("The test tools could not be installed.")
    installed.write_text(requirements.read_text())


if __name__ == "__main__":
    prepare()
    every_core = ["--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal"]
    sys.exit(subprocess.call([PYTHON, "-m", "pytest", *every_core, *sys.argv[1:]], cwd=ROOT))
