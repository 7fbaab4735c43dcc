"""An output file is written whole or not at all."""

import gzip
import os
import signal
import tempfile
from pathlib import Path

import pytest
from samples import TEXT, start, wait_until
from support import (
    FIXTURES,
    POSIX,
    environment,
    failure,
    output,
    python,
)

JOBS = pytest.mark.parametrize("jobs", ["--jobs=1", "--jobs=2"])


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
