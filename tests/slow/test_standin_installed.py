"""The stand-in wheel under real packages, in clean environments."""

import json
import os
import subprocess
import sys
import venv

import pytest
import usaddress
from support import ROOT, output

CLEAN = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
USADDRESS = ["usaddress==0.5.16", "probableparsing==0.0.1"]
ADDRESSES = ["12 Elm St Apt 4, Dayton, OH 45402", "48 ST MARKS PLACE NEW YORK NY 10003"]
EXPECTED = json.loads(json.dumps(list(map(usaddress.parse, ADDRESSES))))  # by the C extension
IN_WORKERS = """
import importlib.metadata, json, sys, joblib, usaddress
assert "+purecrf" in importlib.metadata.version("python-crfsuite")
print(json.dumps(joblib.Parallel(2)(map(joblib.delayed(usaddress.parse), sys.argv[1:]))))
"""
PYODIDE = """
import { loadPyodide } from "./node_modules/pyodide/pyodide.mjs";
const [code, ...wheels] = process.argv.slice(1);
const python = await loadPyodide();
await python.loadPackage(wheels, { messageCallback() {} });
python.runPython(code);
"""


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_a_requirements_file(installer, tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=CLEAN, text=True)

    def pip(command, *args):
        if installer == "pip":
            return run(sys.executable, "-m", "pip", "--python", python, command, *args)
        return run(sys.executable, "-m", "uv", "pip", command, "--python", python, *args)

    def install(*flags):
        line = output("standin", "-o", "my wheels", *flags, cwd=tmp_path).decode()
        (tmp_path / "requirements.txt").write_text("\n".join([*USADDRESS, "joblib", line]))
        pip("install", "-q", "-r", "requirements.txt")
        pip("check")
        assert not [p for p in tmp_path.glob("env/**/*") if p.suffix in (".so", ".pyd", ".dylib")]
        return json.loads(run(python, "-c", IN_WORKERS, *ADDRESSES))

    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    assert install() == EXPECTED
    pip("install", "-q", "python-crfsuite===0.9.12")  # the next wheel must replace the real one
    assert list(tmp_path.glob("env/**/pycrfsuite/*.so"))
    first, second = install("--rules-for", "usaddr.crfsuite", "contiguous")
    assert (first, second != EXPECTED[1]) == (EXPECTED[0], True)
    assert [label for _, label in second[1:3]] == ["StreetName", "StreetName"]


def test_usaddress_in_pyodide(tmp_path):
    output("standin", "-o", tmp_path)
    download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", tmp_path]
    subprocess.run([*download, *USADDRESS], check=True)
    code = f"import json, usaddress; print(json.dumps(list(map(usaddress.parse, {ADDRESSES}))))"
    command = ["node", "--input-type=module", "-e", PYODIDE, code, *tmp_path.glob("*.whl")]
    assert json.loads(subprocess.check_output(command, cwd=ROOT / "examples/browser")) == EXPECTED
