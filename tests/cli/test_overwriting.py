"""No command destroys its own input, or a model."""

import bz2
import gzip
import json
import lzma
import os
import pickle
import py_compile
import shlex
import shutil
import subprocess
import sys
import tracemalloc

import pytest
from support import (
    FIXTURES,
    POSIX,
    ROOT,
    column_sentences,
    command,
    environment,
    failure,
    output,
)

import purecrf
from purecrf.cli import main
from purecrf.cli.parser import Parser

CHUNKS, CRFPP = FIXTURES / "chunks.crfsuite", FIXTURES / "constant.crfpp"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


TEXT = "-m m.crfsuite --tokenizer words --features"


@pytest.mark.parametrize(
    "line",
    [
        "tag -m m.crfsuite items.txt -o m.crfsuite",
        "tag -m m.crfsuite items.txt -o ./items.txt",
        "tag -m m.crfsuite items.txt --constraints rules.json -o rules.json",
        "ingredients text.txt -o text.txt",
        "eval -m m.crfpp columns.txt -o columns.txt",
        "rules columns.txt -o columns.txt",
        "sweep -m m.crfpp columns.txt --plot columns.txt",
        "compare -m m.crfpp columns.txt --against-output t.out -o t.out",
        "compare -m m.crfpp columns.txt --against m.crfsuite -o m.crfsuite",
        "convert m.crfsuite m.crfsuite --quantize 4",
        f"bundle {TEXT} f.py:features -o f.py",
        f"bundle {TEXT} f.py:features --include words.txt -o words.txt",
        f"tag {TEXT} f:features text.txt -o f.py",
    ],
)
def test_an_output_may_not_be_an_input(line, folder):
    before = contents(folder)
    assert "is the same file as" in failure(*line.split())
    assert contents(folder) == before


@POSIX
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_may_a_link_to_one(link, folder):
    link("text.txt", "other.txt")
    assert "is the same file as" in failure("tag", "text.txt", "-o", "other.txt")


@POSIX
@pytest.mark.parametrize("line", ["words.txt text.txt >> text.txt", "-o text.txt < text.txt"])
def test_nor_may_a_redirected_stream(line, folder):
    before = contents(folder)
    line = f"{shlex.join(command('tag'))} {line}"
    done = subprocess.run(line, shell=True, env=environment(), stderr=subprocess.PIPE, timeout=60)
    assert (done.returncode, b"is the same file as" in done.stderr) == (1, True)
    assert contents(folder) == before


def test_an_earlier_output_is_replaced_as_ever(folder):
    output("tag", *TEXT.split(), "f.py:features", "text.txt", "-o", "t.out")
    assert (folder / "t.out").read_text().split()[::2] == ["The", "river", "boils"]


@pytest.mark.parametrize("name", ["new.model", "crfpp", "old", "zipped.gz", "items.txt"])
def test_json_goes_only_where_json_is_expected(name, folder):
    shutil.copy(FIXTURES / "macros.wapiti", "old")
    shutil.copy(CRFPP, "crfpp")
    (folder / "zipped.gz").write_bytes(gzip.compress(CHUNKS.read_bytes()))
    before = contents(folder)
    with pytest.raises(purecrf.ModelError, match=r"JSON|json"):
        purecrf.save(purecrf.load(CRFPP), name)
    assert name in failure("convert", CRFPP, name)
    assert contents(folder) == before


@pytest.mark.parametrize("line", ["tag text.txt", "rules columns.txt", "bundle"])
@pytest.mark.parametrize("name", ["m.crfsuite", "m.crfpp", "m.json.gz"])
def test_no_other_output_replaces_a_model(line, name, folder):
    purecrf.save(purecrf.load(CHUNKS), "m.json.gz")
    before = contents(folder)
    assert "holds a model" in failure(*line.split(), "-o", name)
    assert contents(folder) == before


def test_json_may_replace_json(folder):
    for source in CRFPP, CHUNKS:
        output("convert", source, "mine")
    assert purecrf.load("mine") == purecrf.load(CHUNKS)


@pytest.mark.parametrize("old", ["varying.crfpp", "varying.crfpp.txt"])
def test_a_crfpp_model_may_replace_one(old, folder):
    shutil.copy(FIXTURES / old, "old.crfpp")
    output("convert", CRFPP, "old.crfpp")
    assert purecrf.load("old.crfpp") == purecrf.load(CRFPP)


@pytest.mark.parametrize("old", ["chunks.crfsuite", "format-1.json", "macros.wapiti", "items.txt"])
def test_it_replaces_nothing_else(old, folder):
    shutil.copy(FIXTURES / old, "old.crfpp")
    before = contents(folder)
    with pytest.raises(purecrf.ModelError, match=r"is no CRF\+\+ model"):
        purecrf.save(purecrf.load(CRFPP), "old.crfpp")
    assert "old.crfpp" in failure("convert", CRFPP, "old.crfpp")
    assert contents(folder) == before


def test_vendor_without_a_model_only_upgrades_the_decoder(folder):
    output("vendor", "-m", CHUNKS, "-o", "_crf.py")
    before = contents(folder)
    (folder / "_crf.py").write_bytes(before["_crf.py"] + b"# as an older release had it\n")
    output("vendor", "-o", "_crf.py")
    assert contents(folder) == before
    assert "-m" in failure("vendor", "-o", "_crf.py", "--quantize", "8", code=2)
    assert "same file" in failure("vendor", "-m", "_crf.json.gz", "-o", "_crf.py", "--prune", "1")
    assert "--tokenizer" in failure("vendor", "-o", "_crf.py", "--tokenizer", "words", code=2)


@pytest.mark.parametrize(
    "line",
    [
        "tag -m m.crfpp columns.txt --constraints bio -o bio",
        f"tag {TEXT} f.py:features text.txt -o words",
        "tag --column text.txt table.csv -o text.txt",
        "tag --input-format text text.txt -o text",
    ],
)
def test_a_value_that_names_no_file_protects_none(line, folder):
    (folder / "table.csv").write_text("text.txt\nsalt\n")
    path = folder / line.split()[-1]
    path.write_text("old")
    output(*line.split())
    assert path.read_text() != "old"


def test_a_module_is_protected_when_only_its_compiled_form_is_read(folder):
    py_compile.compile("f.py", doraise=True)
    assert list(folder.glob("__pycache__/f.*.pyc"))
    before = contents(folder)
    assert "same file" in failure("tag", *TEXT.split(), "f:features", "text.txt", "-o", "f.py")
    assert contents(folder) == before


def test_the_default_model_is_protected_only_while_it_is_read(folder):
    shutil.copytree(ROOT / "purecrf", "purecrf")  # a process started here runs this copy
    own = "purecrf/data/ingredients-en.json.gz"
    (folder / "fixes.txt").write_text("salt\tB_NAME_TOK\n")
    assert "same file" in failure("teach", "fixes.txt", "-o", own, process=True)
    output("convert", "m.crfsuite", own, process=True)
    assert purecrf.load(own) == purecrf.load(CHUNKS)


def test_a_new_flag_is_guarded_by_default():
    parser = Parser("toy", "")
    parser.add_argument("--glossary")
    parser.add_argument("--title", type=str)
    parser.add_argument_group("more").add_argument("--extra", action="append")
    args = parser.parse_args("--glossary a --title b --extra c --extra d".split())
    assert [name for flag in parser.flags for name in flag.files_read(args)] == ["a", "c", "d"]


def test_a_rules_file_for_the_stand_in_is_an_input(folder):
    line = command("standin", "-o", "wheels", "--rules-for", "m.crfsuite", "rules.json")
    with open("rules.json", "ab") as rules:
        done = subprocess.run(line, stdout=rules, stderr=subprocess.PIPE, env=environment())
    assert (b"same file" in done.stderr, (folder / "rules.json").read_text()) == (True, "{}")


def saved_models():
    model = json.loads((FIXTURES / "format-1.json").read_text("utf-8"))
    reordered = json.dumps({"note": "mine", **model}).encode()
    return {
        "xz": lzma.compress(reordered),
        "bz2": bz2.compress(CHUNKS.read_bytes()),
        "keys in another order": reordered,
        "a later version": json.dumps({**model, "purecrf": {"version": 99}}).encode(),
        "CRF++ text": (FIXTURES / "varying.crfpp.txt").read_bytes(),
        "not UTF-8": (FIXTURES / "latin-1.wapiti").read_bytes(),
        "pickle": pickle.dumps({"__FILE_RESOURCE_DATA__": CHUNKS.read_bytes()}),
    }


@pytest.mark.parametrize("kind", saved_models())
def test_a_model_is_known_by_its_content(kind, folder, capsys):
    data = saved_models()[kind]
    (folder / "old").write_bytes(data)
    assert main(["tag", "text.txt", "-o", "old"]) == 1
    assert "holds a model" in capsys.readouterr().err
    assert (folder / "old").read_bytes() == data


@pytest.mark.parametrize(
    "old",
    [
        b"version: 2 of my notes\nflour\n",
        b'{"labels": {"O": 3}, "tokens": 3}\n',
        b'{"line": 1}\n{"state_features": 2}\n',
        "€5\tQTY\n".encode("cp1252"),
        b"x^2\tO\n",
    ],
)
def test_what_only_starts_like_a_model_is_replaced(old, folder):
    (folder / "old").write_bytes(old)
    assert main(["tag", "text.txt", "-o", "old"]) == 0
    assert (folder / "old").read_bytes().startswith(b"The\t")


def test_an_inode_number_of_zero_proves_nothing(folder, monkeypatch, capsys):
    real_stat = os.stat

    def without_inode(*args, **options):
        mode, _, *rest = real_stat(*args, **options)
        return os.stat_result((mode, 0, *rest))

    output("tag", "text.txt", "-o", "expected")
    monkeypatch.setattr(os, "stat", without_inode)
    assert main(["tag", "text.txt", "-o", "t.out"]) == 0
    assert (folder / "t.out").read_bytes() == (folder / "expected").read_bytes()
    assert main(["tag", "text.txt", "-o", "./text.txt"]) == 1
    assert "same file" in capsys.readouterr().err


def test_files_on_two_drives_may_share_a_number(folder, monkeypatch):
    real_stat = os.stat

    def by_drive(path, **options):
        mode, number, drive, *rest = real_stat(path, **options)
        place = (7, ["text.txt", "t.out"].index(path)) if path in ("text.txt", "t.out") else None
        return os.stat_result((mode, *(place or (number, drive)), *rest))

    monkeypatch.setattr(os, "stat", by_drive)
    assert main(["tag", "text.txt", "-o", "t.out"]) == 0


@POSIX
def test_a_device_may_be_both_read_and_written():
    assert output("tag", os.devnull, "-o", os.devnull) == b""


@pytest.mark.parametrize("line", ["tag text.txt -o t.out", "bundle -m m.crfsuite -o x.pyz"])
def test_a_refused_chmod_does_not_fail_a_write(line, folder, monkeypatch):
    def refuse(*args, **options):
        raise PermissionError(1, "Operation not permitted")

    before = contents(folder)
    monkeypatch.setattr(os, "chmod", refuse)
    assert main(line.split()) == 0
    name = line.split()[-1]
    assert contents(folder)[name] != before.get(name)


def test_a_large_model_does_not_depend_on_its_file(tmp_path):
    data, extra = CRFPP.read_bytes(), 2**21  # unused weights, which the header must count
    count = int.from_bytes(data[16:20], "little") + extra
    path = tmp_path / "model"
    path.write_bytes(data[:16] + count.to_bytes(4, "little") + data[20:] + bytes(4 * extra))
    tagger, original = (purecrf.Tagger(purecrf.load(file)) for file in (path, CRFPP))
    with open(path, "r+b") as file:
        file.write(bytes(len(data)))
    for rows in column_sentences():
        assert tagger.tag(rows) == original.tag(rows)


def test_a_bundle_is_a_model(folder):
    output("bundle", "-m", CHUNKS, "-o", "tagger")
    assert "holds a model" in failure("tag", "text.txt", "-o", "tagger")
    output("bundle", "-m", CRFPP, "-o", "tagger")
    assert purecrf.load("tagger").templates


@POSIX
def test_without_inodes_links_are_still_followed_and_streams_are_not_confused(folder):
    code = """if True:
        import os, sys
        from purecrf.cli import main
        real_stat = os.stat
        def without_inode(*args, **options):
            mode, _, *rest = real_stat(*args, **options)
            return os.stat_result((mode, 0, *rest))
        os.stat = without_inode
        sys.exit(main())
    """
    os.symlink("text.txt", "link")
    line = [sys.executable, "-c", code, "tag"]
    done = subprocess.run([*line, "link", "-o", "text.txt"], env=environment(), capture_output=True)
    assert b"same file" in done.stderr
    with open("text.txt") as given, open("t.out", "w") as printed:
        subprocess.run(line, stdin=given, stdout=printed, env=environment(), check=True)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("row", [b"city,label\n", b'{"text": "the"}\n', b"[1],\n"])
def test_a_large_earlier_output_is_not_read_whole(row, pack, folder):
    (folder / "old").write_bytes(pack(row * 10**6))
    tracemalloc.start()
    status = main(["tag", "-m", "m.crfpp", "columns.txt", "-o", "old"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert status == 0
    assert peak < 4 * 10**6


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("protocol", [0, 1, 4, "json"])
def test_a_large_model_is_still_known(protocol, pack, folder):
    model = {"notes": "x" * 10**5, "state_features": {}, "__FILE_RESOURCE_DATA__": ""}
    if protocol == "json":
        data = json.dumps(model, indent=0).encode()
    else:
        data = pickle.dumps(model, protocol)
    (folder / "old").write_bytes(pack(data))
    assert "holds a model" in failure("tag", "-m", "m.crfpp", "columns.txt", "-o", "old")
