"""`tag --jobs`. tests/slow/test_runtimes.py repeats the deaths on every runtime."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from itertools import islice
from operator import length_hint

import pytest
from samples import SAMPLES, TEXT
from support import FIXTURES, POSIX, environment, output, run, slow

from purecrf.cli.read.records import Record
from purecrf.cli.workers import Workers

METHODS = pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
DIED = b"purecrf: a worker process died; if memory is short, try fewer --jobs\n"
STUCK = """
import multiprocessing, os, time
def features(words):
    if multiprocessing.parent_process():
        open(f"{os.getpid()}.pid", "w").close()
        time.sleep(600)
    return [{"word": word} for word in words]
"""
PRINTS = """
def features(words):
    print(words[-1])
    return [{"word": word} for word in words]
"""
DIES_AS_IT_STARTS = """
import functools, multiprocessing, os, sys
from purecrf import Error
from purecrf.cli.read.records import Record
from purecrf.cli.workers import Workers
class Fatal:
    def __reduce__(self):
        return os._exit, (9,)
multiprocessing.set_start_method(sys.argv[1])
job = functools.partial(print, Fatal(), bytes(2**22))  # more than a pipe holds
try:
    list(Workers(job, 2).map([Record("text", "-")]))
except Error as error:
    sys.exit(f"purecrf: {error}")
"""


def with_features(code, folder):
    """The arguments that tag some 700 KB of numbered sequences with this feature function."""
    (folder / "mine.py").write_text(code)
    (folder / "in.txt").write_text("".join("river\n" * 40 + f"{n}\n\n" for n in range(3000)))
    return ["-m", FIXTURES / "chunks.crfsuite", "--features=mine.py:features", "in.txt"]


def tag_command(*args, jobs=2, python=sys.executable, method=None, first=""):
    """`tag --jobs`, with a way to start workers, and some code to run first."""
    code = f"import multiprocessing, sys\nmultiprocessing.set_start_method({method!r})\n{first}\n"
    code += "from purecrf import cli\nsys.exit(cli.main())"
    return [python, "-S", "-c", code, "tag", f"--jobs={jobs}", *args]


@contextmanager
def started(command, folder):
    """A run in a process group of its own, so that a failed test leaves nothing behind."""
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise


def ending(process):
    """The status and the message. Workers hold the pipes too, so this waits for them all to end."""
    message = process.communicate(timeout=60)[1]
    return process.returncode, message


@contextmanager
def stuck(folder, *args, **how):
    """A run, and the ids of its two workers, which are stuck with much input still to come."""
    with started(tag_command(*with_features(STUCK, folder), *args, **how), folder) as process:
        deadline = time.monotonic() + 60
        while len(files := list(folder.glob("*.pid"))) < 2:
            assert process.poll() is None, process.stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        yield process, sorted(int(file.stem) for file in files)


def assert_a_death_ends_the_run(victim, folder, **how):
    with stuck(folder, **how) as (process, (first, second)):
        os.kill(
            {"parent": process.pid, "first worker": first, "second worker": second}[victim],
            signal.SIGKILL,
        )
        assert ending(process) == ((-signal.SIGKILL, b"") if victim == "parent" else (1, DIED))


@pytest.mark.parametrize("reading", ["columns", *slow(*sorted(SAMPLES.keys() - {"columns"}))])
def test_jobs_give_identical_bytes(reading, tmp_path):
    path, flags = SAMPLES[reading]
    (tmp_path / path.name).write_bytes(path.read_bytes() * 150)
    args = ("tag", *flags, tmp_path / path.name, "--output-format=jsonl", "-v1")
    assert output(*args, "--jobs=3") == output(*args)


@pytest.mark.parametrize("bad", [b"short\n", b"nul\0 D\n"], ids=["in a worker", "in the reader"])
def test_jobs_fail_where_one_process_fails(bad):
    path, flags = SAMPLES["columns"]
    data = path.read_bytes() * 200 + bad + path.read_bytes() * 200
    one, two = (run("tag", *flags, jobs, stdin=data) for jobs in ("--jobs=1", "--jobs=2"))
    assert (one.returncode, one.stdout.count(b"\n\n")) == (1, 2400)
    assert (two.returncode, two.stdout, two.stderr) == (1, one.stdout, one.stderr)


@METHODS
def test_every_way_to_start_workers(method):
    done = subprocess.run(tag_command(TEXT, method=method), capture_output=True, env=environment())
    assert (done.returncode, done.stdout, done.stderr) == (0, output("tag", TEXT), b"")


def echo(record):
    time.sleep(0.3 if record.line == 0 else 0)
    return record


@pytest.mark.parametrize("workers", [2, 3])
def test_results_keep_their_order_and_input_is_read_only_a_little_ahead(workers):
    def records(numbers):  # some are larger than a pipe holds
        rng = random.Random(workers)
        return (Record("text", "-", n, ["x" * rng.choice([2**15, 2**19])]) for n in numbers)

    numbers = iter(range(1000))
    with closing(Workers(echo, workers).map(records(numbers))) as results:
        taken = [next(results)]
        assert length_hint(numbers) > 950
        taken += islice(results, 79)
    assert taken == list(records(range(80)))
    assert not multiprocessing.active_children()


@POSIX
@pytest.mark.parametrize("jobs", [1, 2])
def test_running_out_of_memory_is_one_line(jobs):
    first = "import purecrf\ndef full(*args): raise MemoryError\npurecrf.Tagger.decode = full"
    command = tag_command(TEXT, jobs=jobs, method="fork", first=first)
    done = subprocess.run(command, capture_output=True, env=environment())
    assert (done.returncode, done.stderr) == (1, b"purecrf: out of memory\n")


def test_jobs_need_no_semaphores():
    first = "import _multiprocessing\ndel _multiprocessing.SemLock"  # Lambda has none that work
    done = subprocess.run(tag_command(TEXT, first=first), capture_output=True, env=environment())
    assert (done.returncode, done.stdout, done.stderr) == (0, output("tag", TEXT), b"")


def test_jobs_without_processes_use_one():
    first = "sys.modules['_multiprocessing'] = None"  # as on a phone
    done = subprocess.run(tag_command(TEXT, first=first), capture_output=True, env=environment())
    assert (done.returncode, done.stdout) == (0, output("tag", TEXT))
    assert b"--jobs is ignored" in done.stderr


def test_what_a_function_prints_in_a_worker_is_kept(tmp_path):
    args = "tag", "--jobs=2", *with_features(PRINTS, tmp_path), "-o", "out.txt"
    assert b"2999" in output(*args, cwd=tmp_path, env=environment(PYTHONUNBUFFERED=""))


@POSIX
@METHODS
@pytest.mark.parametrize("victim", ["first worker", "second worker", "parent"])
def test_a_death_ends_the_run(victim, method, tmp_path):
    assert_a_death_ends_the_run(victim, tmp_path, method=method)


@POSIX
@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_worker_that_dies_as_it_starts_ends_the_run(method, tmp_path):
    with started([sys.executable, "-S", "-c", DIES_AS_IT_STARTS, method], tmp_path) as process:
        assert ending(process) == (1, DIED)


@POSIX
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("kill", ["kill", "killpg"], ids=["the parent", "the group"])
def test_a_signal_ends_workers_that_are_stuck(name, kill, tmp_path):
    number = getattr(signal, name)
    with stuck(tmp_path, "-o", "out.txt") as (process, _):
        getattr(os, kill)(process.pid, number)
        assert ending(process) == (128 + number, b"")
    assert not list(tmp_path.glob("*out.txt*"))


@POSIX
def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "in.txt").write_text("2 large eggs\n" * 50_000)
    with started(tag_command("in.txt"), tmp_path) as process:
        assert process.stdout.readline() == b"2\tQTY\n"
        process.stdout.close()
        assert ending(process) == (141, b"")
