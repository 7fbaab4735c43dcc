"""What the test modules share."""

import gzip
import importlib
import io
import json
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from purecrf import Lattice, cli

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests/fixtures"
DATA = Path(os.environ.get("PURECRF_DATA", ROOT.parent / "shared/data")).resolve()  # tests/slow
DECODERS = pytest.mark.parametrize("decoder", ["packed", "plain"])
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs signals, ptys or resource limits")
ALWAYS_A_PROCESS = bool(os.environ.get("PURECRF_TEST_PROCESSES"))
# Workers, the names of streams, and a user's function, whose module would stay imported.
NEEDS_A_PROCESS = re.compile(r"^--jobs|/dev/|\w:[A-Za-z_][\w.]*$")


def sweep(count, sample):
    """Gives a test `seeds`: the first `sample` ordinarily, and all `count` under `-m slow`."""
    whole = pytest.param(range(count), id="whole", marks=pytest.mark.slow)
    return pytest.mark.parametrize("seeds", [pytest.param(range(sample), id="sample"), whole])


def slow(*cases):
    """Cases of a test with one parameter, to be run only under `-m slow`."""
    return [pytest.param(case, marks=pytest.mark.slow) for case in cases]


def slow_rows(*rows):
    """The same, for a test with several parameters."""
    return [pytest.param(*row, marks=pytest.mark.slow) for row in rows]


def peer(name):
    """A tool to compare with. Where it is missing the test is skipped, but in CI it fails."""
    if os.environ.get("PURECRF_REQUIRE_PEERS"):
        return importlib.import_module(name)
    return pytest.importorskip(name)


def is_fast(result):
    """Whether the fast decoder gave this result, and did not leave it to the plain one."""
    return type(result.lattice) is not Lattice


def environment(**more):
    return {**os.environ, "PYTHONPATH": str(ROOT), **more}


def command(*args):
    """`python -m purecrf`, with no site packages."""
    return [sys.executable, "-S", "-m", "purecrf", *map(str, args)]


def run(*args, stdin=b"", cwd=None, process=False, **options):
    """A call of the command line. Output stays bytes; messages become text.

    It is made in this process, which is far quicker, unless it needs one of its own: it asks for
    that, has `subprocess.run`'s options, or matches NEEDS_A_PROCESS. CI also gives every call one.
    """
    args = list(map(str, args))
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    if process or options or ALWAYS_A_PROCESS or any(map(NEEDS_A_PROCESS.search, args)):
        options = {"env": environment(), "timeout": 300, "cwd": cwd, **options}
        done = subprocess.run(command(*args), input=stdin, capture_output=True, **options)
    else:
        done = call_main(args, stdin, cwd)
    done.stderr = done.stderr.decode()
    return done


def call_main(args, stdin, cwd):
    out, err = io.BytesIO(), io.BytesIO()
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.simplefilter("error")  # a process would print them, but pytest would hide them
        patch.chdir(cwd or ".")
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)), "utf-8"))
        patch.setattr(sys, "stdout", io.TextIOWrapper(out, "utf-8"))
        patch.setattr(sys, "stderr", io.TextIOWrapper(err, "utf-8", "backslashreplace"))
        try:
            status = cli.main(args)
        except SystemExit as stop:
            status = stop.code
        sys.stdout.flush()
        sys.stderr.flush()
        return subprocess.CompletedProcess(args, status, out.getvalue(), err.getvalue())


def output(*args, **options):
    done = run(*args, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def failure(*args, code=1, **options):
    """The message of a run that must fail cleanly."""
    done = run(*args, **options)
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    assert code != 1 or done.stderr.count("\n") == 1
    return done.stderr


def python(code, *args, **options):
    options = {"env": environment(), **options}
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, args)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_bytes(path):
    data = Path(path).read_bytes()
    return gzip.decompress(data) if str(path).endswith(".gz") else data


def json_lines(source):
    data = source if isinstance(source, bytes) else read_bytes(source)
    return [json.loads(line) for line in data.splitlines()]


def column_sentences(path=FIXTURES / "columns.txt"):
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    return [[line.split() for line in block.split("\n")] for block in blocks]


def assert_same_but_for_rounding(actual, expected, tolerance):
    """The same bytes, except that six-decimal numbers may differ by the tolerance."""
    number = re.compile(rb"-?\d+\.\d{6}")
    assert number.sub(b"#", actual) == number.sub(b"#", expected)
    for ours, theirs in zip(number.findall(actual), number.findall(expected)):
        millionths = int(ours.replace(b".", b"")) - int(theirs.replace(b".", b""))
        assert abs(millionths) <= round(tolerance * 1e6), (ours, theirs)


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def code_blocks(page, language=None):
    """(language, code) of each fenced block of a page, or just the code of one language's."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [code for kind, code in blocks if kind == language] if language else blocks


def documented(model, *pages):
    """The arguments of the command in the manual that names this model file."""
    pages = pages or ("guide.md", "command-line.md")
    page = "".join((ROOT / "docs" / name).read_text("utf-8") for name in pages)
    page = re.sub(r'"\$\(.*?usaddress.MODEL_PATH.*?\)"', "usaddr.crfsuite", page)
    (line,) = re.findall(rf"`purecrf (\w+ -m {re.escape(model)} .*?)`", page)
    return line.split()
