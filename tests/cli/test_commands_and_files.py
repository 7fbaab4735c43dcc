import errno
import gzip
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest
from support import (
    FIXTURES,
    POSIX,
    ROOT,
    command,
    environment,
    failure,
    json_lines,
    output,
    python,
    run,
    slow,
)

import purecrf
from purecrf import cli
from purecrf.features.functions import NamedFunction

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


def test_text_gives_token_and_label():
    assert output("tag", stdin="2 eggs\n\n") == b"2\tQTY\neggs\tB_NAME_TOK\n\n"


def test_jsonl_output():
    text = "1 1/2 cups flour"
    (row,) = json_lines(output("tag", "--output-format=jsonl", "-v2", "-n2", stdin=f"\n{text}"))
    tagger = purecrf.Tagger(purecrf.load())
    result = tagger.decode(tagger.tokenize(text)[1])
    assert row == {
        "line": 2,
        "text": text,
        "labels": ["QTY", "QTY", "UNIT", "B_NAME_TOK"],
        "tokens": text.split(),
        "offsets": [[0, 1], [2, 5], [6, 10], [11, 16]],
        "fields": [
            {"label": "QTY", "text": "1 1/2", "start": 0, "end": 5},
            {"label": "UNIT", "text": "cups", "start": 6, "end": 10},
            {"label": "B_NAME_TOK", "text": "flour", "start": 11, "end": 16},
        ],
        "entities": [entity._asdict() for entity in tagger.extract(text)],
        "probability": result.probability,
        "confidences": result.confidences,
        "marginals": result.marginals,
        "nbest": [
            {"labels": p.labels, "score": p.score, "probability": p.probability}
            for p in result.nbest(2)
        ],
    }


def test_jsonl_input_by_name(tmp_path):
    lines = ['[["word:the"], {"word": "river"}]', "", '{"items": []}']
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    rows = json_lines(output("tag", *SAMPLES["jsonl"][1], tmp_path / "in.jsonl.gz"))
    assert [(row["line"], row["labels"]) for row in rows] == [(1, ["B-NP", "I-NP"]), (3, [])]
    assert [(e["label"], e["start"], e["end"]) for e in rows[0]["entities"]] == [("NP", 0, 2)]


def test_several_files_are_told_apart():
    rows = json_lines(output("tag", TEXT, "--output-format=jsonl", "-", stdin="salt"))
    assert [(row["file"], row["line"]) for row in rows[-2:]] == [
        (str(TEXT), 8),
        ("standard input", 1),
    ]


@pytest.mark.parametrize("reading", SAMPLES)
@pytest.mark.parametrize("layout", ["columns", "crfsuite", "html"])
def test_any_input_in_any_layout(reading, layout):
    path, flags = SAMPLES[reading]
    labels = [
        y
        for r in json_lines(output("tag", path, *flags, "--output-format=jsonl"))
        for y in r["labels"]
    ]
    text = output("tag", path, *flags, "--output-format", layout).decode()
    if layout == "html":
        assert re.findall(r'class="token[^>]* title="(.*?): ', text) == labels
    else:
        assert [line.split("\t")[-1] for line in text.split("\n") if line] == labels


SAVED = {
    "BOM": lambda text: (text.encode("utf-8-sig"), "utf-8"),
    "CRLF": lambda text: (text.replace("\n", "\r\n").encode(), "utf-8"),
    "CR": lambda text: (text.replace("\n", "\r").encode(), "utf-8"),
    "CR CR LF": lambda text: (text.replace("\n", "\r\r\n").encode(), "utf-8"),
    "trailing spaces": lambda text: (text.replace("\n", "  \n").encode(), "utf-8"),
    "blank lines": lambda text: (
        ("\n" + text.replace("\n\n", "\n\n\t\n\n") + "\n").encode(),
        "utf-8",
    ),
    "no final newline": lambda text: (text.rstrip().encode(), "utf-8"),
    "Windows-1252": lambda text: (text.encode("cp1252"), "cp1252"),
    "UTF-16": lambda text: (text.replace("\n", "\r\n").encode("utf-16"), "utf-16"),
}


@pytest.mark.parametrize("reading", SAMPLES)
def test_files_as_people_save_them(reading):
    path, flags = SAMPLES[reading]

    def tagged(data, encoding):
        args = ["--input-format", reading, "--encoding", encoding, "--output-format=jsonl", "-v1"]
        rows = json_lines(output("tag", *flags, *args, stdin=data))
        return [{**row, "line": 0, "text": row.get("text", "").rstrip()} for row in rows]

    clean = tagged(path.read_bytes(), "utf-8")
    assert len(clean) >= 8
    for name, save in SAVED.items():
        assert tagged(*save(path.read_text("utf-8"))) == clean, name


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_an_undecodable_file_names_the_flag(tmp_path, encoding, line):
    (tmp_path / "in.txt").write_bytes(TEXT.read_text("utf-8").encode(encoding))
    message = failure("tag", tmp_path / "in.txt")
    assert f"in.txt, line {line}: " in message
    assert "--encoding" in message


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("flags", [[], ["--encoding=utf-16"]])
def test_utf_16_without_a_bom_is_not_misread(encoding, flags):
    assert encoding in failure("tag", *flags, stdin="2 eggs".encode(encoding))


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_a_bad_byte_is_reported_on_its_line(end, encoding):
    data = (f"a D{end}" * 3000 + f"\ud800 D{end}").encode(encoding, "surrogatepass")
    message = failure("tag", *SAMPLES["columns"][1], "--encoding", encoding, stdin=data)
    assert f"line 3001: this is not {encoding} text" in message


@pytest.mark.parametrize("reading", SAMPLES)
def test_joined_files_with_boms(reading):
    path, flags = SAMPLES[reading]
    args, text = ("tag", *flags, "--input-format", reading), path.read_text("utf-8")
    assert output(*args, stdin=f"\ufeff{text}" * 2) == output(*args, stdin=text * 2)
    if reading == "columns":
        assert "only a byte order mark" in failure(*args, stdin=f"\ufeff\n{text}" * 2)
    else:
        assert output(*args, stdin=f"\ufeff\n{text}" * 2) == output(*args, stdin=f"\n{text}" * 2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("[[", "malformed JSON at column 3"),
        ("7", "expected a list of items"),
        ('{"items": 7}', '"items" must be a list'),
        ('["word"]', "item 0 must be a list or an object"),
        ('[{}, {"a": null}]', "item 1: feature 'a' has the value None"),
        ('[{"a": NaN}]', "item 0: feature 'a' has the value nan"),
        ('{"text": "a"}', "this model has no tokenizer"),
    ],
)
def test_bad_jsonl_names_file_line_and_cause(line, message):
    args = ("tag", *SAMPLES["jsonl"][1], "--input-format=jsonl")
    assert f"standard input, line 3: {message}" in failure(*args, stdin=f"[]\n\n{line}\n")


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


def test_each_answer_comes_before_the_next_line_is_read():
    with start("tag") as process:
        for word in (b"salt", b"pepper"):
            process.stdin.write(word + b"\n")
            process.stdin.flush()
            assert process.stdout.readline() == word + b"\tB_NAME_TOK\n"
            process.stdout.readline()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.txt"
    lines = TEXT.read_text("utf-8").splitlines()
    path.write_text("".join(f"{i} {lines[i % 8]}\n" for i in range(200_000)), "utf-8")
    return path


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


@POSIX
@JOBS
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupted_run_leaves_the_old_file(large, tmp_path, name, jobs):
    (tmp_path / "out").write_text("old")
    number = getattr(signal, name)

    def own_group():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background shell passes it on ignored

    with start("tag", jobs, large, "-o", tmp_path / "out", preexec_fn=own_group) as process:
        wait_until(lambda: sum(path.stat().st_size for path in tmp_path.iterdir()) > 3)
        os.killpg(process.pid, number)
        assert (process.stderr.read(), process.wait()) == (b"", 128 + number)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@POSIX
@pytest.mark.parametrize(
    "args", [["tag", TEXT, "-v2", "-o"], ["convert", FIXTURES / "varying.crfpp"], ["bundle", "-o"]]
)
def test_a_full_disk_leaves_the_old_file(tmp_path, args):
    import resource

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    old = '{"state_features": {}}' if "convert" in args else "old"  # JSON replaces only JSON
    (tmp_path / "out").write_text(old)
    options = {"preexec_fn": fill_disk, "env": environment(PYTHONDONTWRITEBYTECODE="1")}
    assert "out: File too large" in failure(*args, tmp_path / "out", **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == [old]


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    "args", [["tag", TEXT, "-o"], ["convert", FIXTURES / "varying.crfpp"], ["bundle", "-o"]]
)
def test_a_full_device_is_named(args):
    assert "/dev/full: No space left" in failure(*args, "/dev/full")
    with open("/dev/full", "wb") as full:
        name = f"/dev/fd/{full.fileno()}"
        assert f"{name}: No space left" in failure(*args, name, pass_fds=[full.fileno()])


def test_main_leaves_signals_as_they_were_and_runs_in_any_thread(tmp_path):
    handler = signal.getsignal(signal.SIGTERM)
    assert cli.main(["tag", str(TEXT), "-o", str(tmp_path / "main")]) == 0
    assert signal.getsignal(signal.SIGTERM) == handler
    with ThreadPoolExecutor() as pool:
        assert (
            pool.submit(cli.main, ["tag", str(TEXT), "-o", str(tmp_path / "other")]).result() == 0
        )
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [output("tag", TEXT)] * 2


@pytest.mark.parametrize(
    "args",
    [
        ["tag", TEXT, "--output-format=jsonl", "-o"],
        ["ingredients", TEXT, "-o"],
        ["eval", "-m", FIXTURES / "chunks.crfsuite", FIXTURES / "items.txt", "-o"],
        ["convert", FIXTURES / "chunks.crfsuite"],
    ],
    ids=lambda args: args[0],
)
def test_output_named_gz_is_gzipped_once(args, tmp_path):
    output(*args, tmp_path / "out.GZ")
    assert gzip.decompress((tmp_path / "out.GZ").read_bytes()) == output(*args, "-")


def test_gzipped_output_is_the_same_from_a_pipe(tmp_path):
    output("tag", TEXT, "-o", tmp_path / "a.gz")
    output("tag", "-o", tmp_path / "b.gz", stdin=TEXT.read_bytes())
    assert (tmp_path / "a.gz").read_bytes() == (tmp_path / "b.gz").read_bytes()


@pytest.mark.parametrize("call", [["rules", FIXTURES / "columns.txt"], ["bundle"]])
def test_what_would_be_useless_gzipped_refuses_the_name(tmp_path, call):
    assert "may not end in .gz" in failure(*call, "-o", tmp_path / "out.GZ", code=2)
    assert not list(tmp_path.iterdir())


def test_bad_input_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    failure("tag", "-o", tmp_path / "out", stdin=b"2 eggs\n" * 5000 + b"\xff")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@POSIX
def test_output_follows_links_keeps_modes_and_reaches_devices(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    output("tag", "-o", tmp_path / "link", stdin="salt")
    assert (tmp_path / "real").read_bytes() == output("tag", "-o", "/dev/stdout", stdin="salt")
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "link").is_symlink()


@POSIX
def test_output_to_a_redirected_stream_appends(tmp_path):
    (tmp_path / "log").write_text("old\n")
    with open(tmp_path / "log", "ab") as log, start("tag", "-o/dev/stdout", stdout=log) as process:
        process.communicate(b"2")
    assert (tmp_path / "log").read_text() == "old\n2\tQTY\n\n"


@POSIX
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
def test_output_to_a_shared_stream_keeps_its_place(tmp_path, name):
    (tmp_path / "link").symlink_to("/dev/stdout")
    with open(tmp_path / "log", "wb", buffering=0) as log:
        log.write(b"head\n")
        with start("tag", "-o", name, stdout=log, cwd=tmp_path) as process:
            process.communicate(b"2")
        log.write(b"tail\n")
    assert (tmp_path / "log").read_text() == "head\n2\tQTY\n\ntail\n"


@POSIX
@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_refusal_names_what_is_read_only(locked):
    code = """if True:
        import os, sys, purecrf
        model = purecrf.load()
        purecrf.save(model, os.devnull)  # the other user may not be able to import what this needs
        if os.geteuid() == 0:  # root may write anything
            os.seteuid(65534)
        try:
            purecrf.save(model, sys.argv[1])
        except PermissionError as error:
            print(error.filename)
    """
    with tempfile.TemporaryDirectory() as name:  # only its owner can reach tmp_path
        folder = Path(name).resolve()
        file = folder / "out"
        file.write_text('{"state_features": {}}')
        file.chmod(0o444 if locked == "file" else 0o666)
        folder.chmod(0o777 if locked == "file" else 0o555)
        assert python(code, file) == f"{file if locked == 'file' else folder}\n"
        assert [path.read_text() for path in folder.iterdir()] == ['{"state_features": {}}']


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root")
def test_output_keeps_the_owner(tmp_path):
    (tmp_path / "out").write_text("old")
    os.chown(tmp_path / "out", 1234, 5678)
    output("tag", TEXT, "-o", tmp_path / "out")
    status = (tmp_path / "out").stat()
    assert (status.st_uid, status.st_gid) == (1234, 5678)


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


def test_jobs_where_workers_are_spawned(tmp_path):
    code = "import multiprocessing as m, purecrf.cli as c; m.set_start_method('spawn'); c.main()"
    spawned = subprocess.check_output(
        [*command()[:2], "-c", code, "tag", "--jobs=2", TEXT], env=environment()
    )
    assert spawned == output("tag", TEXT)


@POSIX
@pytest.mark.parametrize("jobs", [1, 2])
def test_running_out_of_memory_is_one_line(jobs):
    code = """if True:
        import multiprocessing, sys
        from purecrf import Tagger, cli
        multiprocessing.set_start_method("fork")
        def exhausted(*args):
            raise MemoryError
        Tagger.decode = exhausted
        sys.exit(cli.main())
    """
    args = [*command()[:2], "-c", code, "tag", f"--jobs={jobs}", TEXT]
    done = subprocess.run(args, capture_output=True, env=environment())
    assert (done.returncode, done.stderr) == (1, b"purecrf: out of memory\n")


def workers_of(process):
    with open(f"/proc/{process.pid}/task/{process.pid}/children") as file:
        return list(map(int, file.read().split()))


@pytest.mark.skipif(not os.path.exists("/proc/thread-self/children"), reason="needs /proc")
@pytest.mark.parametrize("victim", ["worker", "parent"])
def test_a_death_is_noticed(large, victim):
    with start("tag", "--jobs=2", large, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: len(workers_of(process)) >= 2)
        os.kill(workers_of(process)[-1] if victim == "worker" else process.pid, signal.SIGKILL)
        message = process.communicate(timeout=60)[1]  # returns once no process holds the pipe
    died = b"purecrf: a worker process died; if memory is short, try fewer --jobs\n"
    assert message == (died if victim == "worker" else b"")


def test_jobs_without_semaphores_use_one_process():
    code = """if True:
        import _multiprocessing, sys
        from multiprocessing import synchronize
        from purecrf import cli
        def missing(*args):
            raise OSError(38, "Function not implemented")  # as on Lambda
        _multiprocessing.SemLock = missing
        sys.exit(cli.main())
    """
    args = [*command()[:2], "-c", code, "tag", "--jobs=2", TEXT]
    done = subprocess.run(args, capture_output=True, env=environment(), check=True)
    assert done.stdout == output("tag", TEXT)
    assert b"--jobs is ignored" in done.stderr


@POSIX
def test_ctrl_c_ends_a_worker_that_is_stuck(tmp_path):
    (tmp_path / "mine.py").write_text("""if True:
        import multiprocessing, time
        def split(text):
            if multiprocessing.parent_process():
                open("stuck", "w").close()
                time.sleep(600)
            return text.split()
    """)

    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    args = "tag", "--jobs=2", "--tokenizer=mine.py:split", "--features=builtins:zip", TEXT
    with start(*args, cwd=tmp_path, preexec_fn=interruptible) as process:
        wait_until((tmp_path / "stuck").exists)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == (b"", b"")  # no process holds the pipes
    assert process.returncode == 130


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


def test_lone_surrogates_stay_valid_json():
    (row,) = json_lines(output("tag", "--input-format=jsonl", stdin=json.dumps({"text": "\ud800"})))
    assert row["tokens"] == ["\ud800"]


def test_a_named_function_pickles_without_naming_its_class():
    data = pickle.dumps(NamedFunction("shlex:split"))
    assert b"NamedFunction" not in data
    assert pickle.loads(data)("a 'b c'") == ["a", "b c"]
