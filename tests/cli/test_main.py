"""Exit statuses, help, streams and signals."""

import errno
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from samples import TEXT, start, wait_until
from support import (
    FIXTURES,
    POSIX,
    failure,
    output,
)

from purecrf import cli
from purecrf.features.functions import NamedFunction


@pytest.mark.parametrize("text", ["1tsp.salt", "1/2c.milk", "eggs"])
def test_explain_takes_text_that_looks_like_a_path(text, tmp_path):
    (tmp_path / "eggs").mkdir()
    assert output("explain", text, cwd=tmp_path) == output("explain", "-", stdin=text)


def test_missing_files():
    assert "nope.txt: No such file" in failure("tag", "nope.txt")
    assert "nope.model: No such file" in failure("tag", "-m", "nope.model")
    assert "nowhere/out.txt: No such file" in failure("tag", TEXT, "-o", "nowhere/out.txt")


@pytest.mark.parametrize(
    "args",
    [
        "",
        "frob",
        "tag -n -1",
        "tag -n 10001",
        "tag -c 0",
        "tag --jobs 0",
        "tag --encoding hex",
        "eval",
    ],
)
def test_a_bad_call_exits_2(args):
    assert "usage:" in failure(*args.split(), code=2)


@pytest.mark.parametrize(
    "name", ["", *"tag ingredients eval compare explain info convert sweep rules bundle".split()]
)
def test_help_has_examples(name):
    assert f"purecrf {name}".encode() in output(*name.split(), "--help").partition(b"examples:")[2]


JOBS = pytest.mark.parametrize("jobs", ["--jobs=1", "--jobs=2"])


@POSIX
@JOBS
def test_a_closed_pipe_ends_quietly(large, jobs):
    with start("tag", jobs, large) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("platform", "file", "status"), [("win32", None, 141), ("win32", "a?b", 1), ("linux", None, 1)]
)
def test_a_closed_pipe_on_windows(monkeypatch, capsys, platform, file, status):
    error = OSError(errno.EINVAL, "Invalid argument", file)
    monkeypatch.setattr("purecrf.cli.commands.tag.run", Mock(side_effect=error))
    monkeypatch.setattr("purecrf.cli.sys", Mock(wraps=sys, platform=platform))
    assert cli.main(["tag"]) == status
    assert (capsys.readouterr().err == "") == (status == 141)


def test_main_leaves_signals_as_they_were_and_runs_in_any_thread(tmp_path):
    handler = signal.getsignal(signal.SIGTERM)
    assert cli.main(["tag", str(TEXT), "-o", str(tmp_path / "main")]) == 0
    assert signal.getsignal(signal.SIGTERM) == handler
    with ThreadPoolExecutor() as pool:
        assert (
            pool.submit(cli.main, ["tag", str(TEXT), "-o", str(tmp_path / "other")]).result() == 0
        )
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [output("tag", TEXT)] * 2


@POSIX
def test_a_model_from_a_pipe_is_read_once():
    model = FIXTURES / "chunks.crfsuite"
    for args in (["bundle", "-o-"], ["tag", "--encoding=latin-1", "-v1", FIXTURES / "items.jsonl"]):
        piped = output(*args, "-m/dev/stdin", stdin=model.read_bytes())
        assert piped == output(*(a for a in args if a != "--encoding=latin-1"), "-m", model)


@POSIX
def test_closed_streams():
    assert "input is closed" in failure("tag", preexec_fn=lambda: os.close(0))
    assert "output is closed" in failure("tag", TEXT, preexec_fn=lambda: os.close(1))


@pytest.mark.slow
@POSIX
@pytest.mark.parametrize("name", ["tag", "eval", "sweep", "convert"])
def test_progress_shows_on_a_terminal(name, tmp_path):
    import pty
    import select

    model = FIXTURES / "constant.crfpp"
    args = [model, tmp_path / "out.json"] if name == "convert" else ["-m", model, "-"]
    ours, theirs = pty.openpty()
    with start(name, *args, stderr=theirs, stdout=subprocess.DEVNULL) as process:

        def feed():
            if name != "convert":
                process.stdin.write(b"the D B-NP\n\n")
                process.stdin.flush()
            return select.select([ours], [], [], 0)[0]

        wait_until(feed)
    shown = os.read(ours, 100_000)
    os.close(ours), os.close(theirs)
    assert shown.startswith(f"\r{name}: ".encode())
    assert shown.endswith(b" \r")


def test_a_named_function_pickles_without_naming_its_class():
    data = pickle.dumps(NamedFunction("shlex:split"))
    assert b"NamedFunction" not in data
    assert pickle.loads(data)("a 'b c'") == ["a", "b c"]
