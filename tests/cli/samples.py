"""A sample of each input format, and ways to run a command that is still going."""

import subprocess
import time

from support import FIXTURES, ROOT, command, environment

TEXT = ROOT / "examples/input.txt"
SAMPLES = {
    "text": (TEXT, []),
    "columns": (
        FIXTURES / "columns.txt",
        ["-m", FIXTURES / "constant.crfpp", "--model-encoding=utf8"],
    ),
    "crfsuite": (FIXTURES / "items.txt", ["-m", FIXTURES / "chunks.crfsuite"]),
    "jsonl": (FIXTURES / "items.jsonl", ["-m", FIXTURES / "chunks.crfsuite"]),
}


def start(*args, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command(*args), **{**pipes, "env": environment(), **options})


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
