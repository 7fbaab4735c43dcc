"""Copies of the package and of its one file, in the places that they are meant for."""

import ast
import errno
import os
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest
from known_answers import vendored
from support import FIXTURES, POSIX, ROOT, column_sentences, environment, output, python
from workloads import enlarged_crfpp

import purecrf
from purecrf import cli

SOURCES = sorted((ROOT / "purecrf").rglob("*.py"))
TAGGED = "1½\tQTY\ncups\tUNIT\ncrème\tB_NAME_TOK\n\n".encode()


def bare(*args, stdin="1½ cups crème", **options):
    """Python with no site packages, no environment and the C locale."""
    env = {"LC_ALL": "C", "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")}
    command = [sys.executable, "-S", "-E", "-X", "utf8=0", *map(str, args)]
    return subprocess.run(command, input=stdin.encode(), capture_output=True, env=env, **options)


def imports(path):
    """(dots, module) for each import in a file."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, node.module or alias.name) for alias in node.names)


@pytest.mark.skipif(sys.version_info < (3, 10), reason="needs sys.stdlib_module_names")
def test_only_the_standard_library_is_imported():
    absolute = {
        name.partition(".")[0]
        for path in SOURCES
        for dots, name in imports(path)
        if not dots and (path.name, name) != ("bundle.py", "marshal")
    }
    assert "json" in absolute
    assert absolute <= sys.stdlib_module_names - {"ctypes", "pickle", "marshal"}


def test_marshal_is_only_written():
    source = (ROOT / "purecrf/tools/bundle.py").read_text("utf-8")
    lines = [line for line in source.splitlines() if "marshal" in line]
    assert lines == ["from marshal import dumps"]


@pytest.fixture
def host(tmp_path):
    """A package that has purecrf inside it under another name."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "purecrf", tmp_path / "site/host/_crf", ignore=ignore)
    (tmp_path / "site/host/__init__.py").touch()
    return tmp_path / "site"


def test_under_another_name(host, tmp_path):
    assert bare("-m", "host._crf", "tag", cwd=host).stdout == TAGGED
    code = f"""if True:
        import pickle, sys
        from host import _crf
        from host._crf.compat import install
        install()
        import pycrfsuite
        tagger = pycrfsuite.Tagger()
        tagger.open({str(FIXTURES / "chunks.crfsuite")!r})
        print(*pickle.loads(pickle.dumps(tagger)).tag([["word:the"]]))
        print(_crf.quantize(_crf.load(), 2).scale > 0, "purecrf" in sys.modules)
    """
    assert bare("-c", code, cwd=host).stdout.split() == [b"B-NP", b"True", b"False"]
    bare("-m", "host._crf", "bundle", "-o", tmp_path / "a.pyz", cwd=host, check=True)
    assert (tmp_path / "a.pyz").read_bytes() == output("bundle", "-o", "-")


def test_from_a_zip(host, tmp_path):
    archive = shutil.make_archive(str(tmp_path / "host"), "zip", host)
    code = (
        f"import sys; sys.path.insert(0, {archive!r}); import host._crf.cli as c; c.main(['tag'])"
    )
    assert bare("-c", code, cwd=tmp_path).stdout == TAGGED


def test_without_the_bundled_model(host):
    shutil.rmtree(host / "host/_crf/data")
    assert b"no bundled model" in bare("-m", "host._crf", "tag", cwd=host).stderr
    done = bare("-m", "host._crf", "tag", "-m", FIXTURES / "constant.crfpp", stdin="a D", cwd=host)
    assert done.stdout == b"a\tD\tB-NP\n\n"


def test_tagging_writes_nothing_and_needs_no_mmap_threads_or_processes(host, tmp_path):
    enlarged_crfpp(FIXTURES / "constant.crfpp", tmp_path / "large.model", 5_000_000)
    code = """if True:
        import os, sys
        def read_only(event, args):
            if event == "os.mkdir" or event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR):
                raise SystemExit(f"tried to write {args[0]}")
        sys.addaudithook(read_only)
        sys.modules.update(dict.fromkeys(["mmap", "threading", "multiprocessing", "subprocess"]))
        import host._crf.cli, host._crf.compat
        host._crf.compat.install()
        sys.exit(host._crf.cli.main())
    """
    assert bare("-B", "-c", code, "tag", cwd=host).stdout == TAGGED
    large = ["tag", "-m", tmp_path / "large.model", FIXTURES / "columns.txt"]
    expected = (FIXTURES / "constant.plain.out").read_bytes()
    assert bare("-B", "-c", code, *large, cwd=host).stdout == expected == output(*large)
    assert b"--jobs is ignored" in bare("-B", "-c", code, "tag", "--jobs=2", cwd=host).stderr


def test_tagging_imports_only_what_it_needs():
    code = "import sys, purecrf; purecrf.Tagger(purecrf.load(sys.argv[1])); print(*sys.modules)"
    loaded = set(python(code, FIXTURES / "constant.crfpp").split())
    assert "purecrf.formats.crfpp" in loaded
    assert not loaded & {"json", "gzip", "argparse", "purecrf.tools", "purecrf.formats.wapiti"}


@pytest.mark.slow
def test_a_bundle_runs_imports_and_rebuilds_itself(tmp_path):
    model, bundle = FIXTURES / "varying.crfpp", tmp_path / "tagger.pyz"
    output("bundle", "-m", model, "-o", bundle)
    done = bare(bundle, "tag", "--jobs=2", FIXTURES / "columns.txt", cwd=tmp_path)
    assert done.stdout == (FIXTURES / "varying.plain.out").read_bytes()
    assert bare(bundle, "tag", "missing.txt", cwd=tmp_path).returncode == 1
    code = "import purecrf; print(*purecrf.load().labels)"
    labels = python(code, cwd=tmp_path, env=environment(PYTHONPATH=str(bundle)))
    assert labels.split() == purecrf.load(model).labels
    bare(bundle, "bundle", "-o", "again.pyz", cwd=tmp_path, check=True)
    assert (tmp_path / "again.pyz").read_bytes() == bundle.read_bytes()
    assert "purecrf/data/ingredients-en.json.gz" not in entries_of(bundle)
    output("bundle", "-o", tmp_path / "recipes.pyz")
    assert bundle.stat().st_size < (tmp_path / "recipes.pyz").stat().st_size - 350_000


def entries_of(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.slow
def test_a_bundle_has_the_same_bytes_whatever_the_hash_seed():
    seeds = [environment(PYTHONHASHSEED="1"), environment(PYTHONHASHSEED="2", PYTHONOPTIMIZE="2")]
    assert len({output("bundle", "-o", "-", env=env) for env in seeds}) == 1


@pytest.mark.slow
@pytest.mark.skipif(sys.implementation.name != "cpython", reason="others pack no bytecode")
def test_a_bundles_bytecode_runs_unless_it_is_stale_or_foreign(tmp_path):
    output("bundle", "-o", tmp_path / "a.pyz")
    entries = entries_of(tmp_path / "a.pyz")

    def imported(changes):
        with zipfile.ZipFile(tmp_path / "b.pyz", "w") as archive:
            for name, data in {**entries, **changes}.items():
                archive.writestr(name, data)
        assert bare("b.pyz", "tag", cwd=tmp_path).stdout == TAGGED
        code = "import purecrf as p; print(p.__file__.rpartition('.')[2], hasattr(p, 'edited'))"
        return python(code, cwd=tmp_path, env=environment(PYTHONPATH="b.pyz")).split()

    name = "purecrf/__init__.py"
    assert imported({}) == ["pyc", "False"]
    assert imported({name: entries[name] + b"edited = 1\n"}) == ["py", "True"]
    assert imported({f"{name}c": b"\0\0" + entries[f"{name}c"][2:]}) == ["py", "False"]


def test_a_bundle_keeps_its_models_encoding_and_rules(tmp_path):
    text = (FIXTURES / "varying.crfpp.txt").read_text("utf-8").replace("B-NP", "B-É")
    (tmp_path / "model").write_bytes(text.encode("latin-1"))
    (tmp_path / "rules").write_text('{"not_first": ["B-\\u00c9", "I-NP", "B-VP", "I-VP"]}')
    args = ("bundle", "-m", "model", "--model-encoding=latin-1", "-o", "a.pyz")
    for flags, label in [([], "B-É"), (["--constraints=rules"], "O")]:
        output(*args, *flags, cwd=tmp_path)
        assert (
            bare("a.pyz", "tag", stdin="a D", cwd=tmp_path).stdout.decode() == f"a\tD\t{label}\n\n"
        )


@POSIX
def test_a_bundle_is_executable(tmp_path):
    output("bundle", "-o", tmp_path / "a.pyz")
    assert (
        subprocess.check_output([tmp_path / "a.pyz", "tag"], input="1½ cups crème".encode())
        == TAGGED
    )


def test_the_package_carries_its_licence():
    assert (ROOT / "purecrf/LICENSE").read_text() == (ROOT / "LICENSE").read_text()


def test_known_answers_on_this_python():
    assert b"answers right" in bare(ROOT / "tests/known_answers.py").stdout


CORE = vendored(path="myapp/_crf.py")
CRFPP, CRFSUITE = FIXTURES / "varying.crfpp", FIXTURES / "chunks.crfsuite"


@pytest.fixture
def myapp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "myapp").mkdir()
    (tmp_path / "myapp/__init__.py").touch()
    return tmp_path / "myapp"


def vendor(*flags):
    return cli.main(["vendor", "-o", "myapp/_crf.py", *map(str, flags)])


def written(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.stem != "__init__"}


@pytest.mark.parametrize("place", [".", "myapp.zip", "myapp-1-py3-none-any.whl"])
def test_the_printed_lines_run_the_copy(place, myapp, capsys):
    assert vendor("-m", CRFPP) == 0
    lines = capsys.readouterr().out
    assert "_crf.json.gz as package data" in lines and "tokenizer" not in lines
    if place != ".":
        with zipfile.ZipFile(place, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in myapp.iterdir():
                archive.write(path, f"myapp/{path.name}")
        shutil.rmtree(myapp)
    tagged = column_sentences(FIXTURES / "varying.plain.out")[0]  # by crf_test
    start = f"import sys; sys.path.insert(0, {place!r}); rows = {[row[:-1] for row in tagged]!a}"
    done = bare("-c", f"{start}\n{lines}\nprint(*labels)")
    assert done.stdout.decode().split() == [row[-1] for row in tagged], done.stderr


def test_vendor_takes_converts_flags_and_running_it_again_is_the_upgrade(myapp):
    flags = ["--quantize=8", "--prune=0.1", "--constraints=bio"]
    assert cli.main(["convert", str(CRFSUITE), "converted.json.gz", *flags]) == 0
    expected = {"_crf.py": CORE, "_crf.json.gz": (myapp.parent / "converted.json.gz").read_bytes()}
    assert vendor("-m", CRFPP) == 0
    older = CORE.replace(purecrf.__version__.encode(), b"0.1.9").replace(b"\n", b"\r\n")
    (myapp / "_crf.py").write_bytes(older)
    for _ in range(2):
        assert vendor("-m", CRFSUITE, *flags) == 0
        assert written(myapp) == expected


def test_vendor_says_what_the_model_needs(myapp, capsys):
    (myapp / "__init__.py").unlink()
    assert vendor("-m", ROOT / "purecrf/data/ingredients-en.json.gz") == 0
    lines = capsys.readouterr().out
    assert "\nimport _crf\ndecoder = _crf.load()\n" in lines
    assert "a list of 20 strings" in lines and "stays behind" in lines
    assert vendor("-m", CRFSUITE) == 0
    assert "_crf.load()\nlabels = decoder.tag(items)" in capsys.readouterr().out


def test_vendor_runs_from_a_bundle_and_under_another_name(host, myapp):
    assert vendor("-m", CRFPP) == 0
    expected = written(myapp)
    output("bundle", "-m", CRFPP, "-o", "a.pyz")
    for program in [myapp.parent / "a.pyz"], ["-m", "host._crf"]:
        (host / "myapp").mkdir()
        bare(*program, "vendor", "-m", CRFPP, "-o", "myapp/_crf.py", cwd=host, check=True)
        assert written(host / "myapp") == expected
        shutil.rmtree(host / "myapp")


def chunk_model(kinds):
    labels = ["O", *(f"{role}-{kind}" for kind in range(kinds) for role in "BI")]
    purecrf.save(purecrf.Model(labels, {}, [[0] * len(labels) for _ in labels]), "chunks.json")
    return "chunks.json"


def test_vendor_refuses_what_the_file_cannot_run(myapp, capsys):
    assert vendor("-m", FIXTURES / "macros.wapiti") == 1
    assert "Wapiti" in capsys.readouterr().err
    assert written(myapp) == {}
    assert vendor("-m", chunk_model(5), "--constraints=contiguous") == 0
    assert vendor("-m", chunk_model(150), "--constraints=bio") == 0


@pytest.mark.parametrize("name", ["_crf.py", "_crf.json.gz"])
def test_vendor_leaves_an_unrelated_file_alone(name, myapp, capsys):
    (myapp / name).write_bytes(b"import purecrf  # until we run purecrf vendor")
    before = written(myapp)
    assert vendor("-m", CRFPP) == 1
    assert f"{name} exists" in capsys.readouterr().err
    assert written(myapp) == before


def test_vendor_writes_both_files_or_neither(myapp, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert vendor("-m", CRFPP) == 1
    assert written(myapp) == {}


@pytest.mark.parametrize("name", ["-", "myapp", "my-crf.py", "class.py", "myapp/__init__.py"])
def test_vendor_needs_a_modules_name(name, myapp, capsys):
    with pytest.raises(SystemExit):
        cli.main(["vendor", "-o", name])
    assert "a module's file name" in capsys.readouterr().err


KINDS = pytest.mark.parametrize("flags", [[], ["--pycrfsuite"]], ids=["full", "small"])


def test_the_printed_line_imports_the_small_file(myapp, capsys):
    assert vendor("--pycrfsuite") == 0
    assert written(myapp) == {"_crf.py": vendored("pycrfsuite", "myapp/_crf.py")}
    code = f"{capsys.readouterr().out}print(pycrfsuite.Tagger.__module__)"
    assert bare("-c", code).stdout.split() == [b"myapp._crf"]


@pytest.mark.parametrize("flags", [["-m", CRFSUITE], ["--quantize=8"]])
def test_the_small_file_takes_no_model(flags, myapp):
    with pytest.raises(SystemExit):
        vendor("--pycrfsuite", *flags)
    assert written(myapp) == {}


@pytest.mark.parametrize(
    ("first", "second"),
    [([], ["--pycrfsuite"]), (["--pycrfsuite"], []), (["--pycrfsuite"], ["-m", CRFPP])],
)
def test_neither_command_replaces_the_others_file(first, second, myapp, capsys):
    assert vendor(*first) == 0
    before = written(myapp)
    assert vendor(*second) == 1
    assert f"`{' '.join(['purecrf vendor', *first])}` wrote" in capsys.readouterr().err
    assert written(myapp) == before
    assert vendor(*first) == 0


TOP_OF_0_3_0 = b'''\
# SPDX-License-Identifier: MIT
# Copyright (c) 2026 The purecrf authors
"""A decoder for linear-chain CRFs. This file needs only the standard library: copy it anywhere.
'''


def test_a_copy_from_0_3_0_is_upgraded_to_the_full_file_only(myapp):
    (myapp / "_crf.py").write_bytes(TOP_OF_0_3_0)
    assert vendor("--pycrfsuite") == 1
    assert written(myapp) == {"_crf.py": TOP_OF_0_3_0}
    assert vendor() == 0
    assert written(myapp) == {"_crf.py": CORE}


@KINDS
@pytest.mark.parametrize(
    ("folder", "is_named"),
    [("myapp", True), ("./my app's/src", True), ("{cwd}/myapp", False), ("long" * 20, False)],
)
def test_the_headers_command_remakes_the_file(folder, is_named, flags, myapp, monkeypatch):
    folder = folder.format(cwd=myapp.parent)
    file = myapp.parent / folder / "_crf.py"
    file.parent.mkdir(parents=True, exist_ok=True)
    assert cli.main(["vendor", *flags, "-o", f"{folder}/_crf.py"]) == 0
    first = file.read_text("utf-8").splitlines()
    assert max(map(len, first)) <= 88
    advice, command = first[4:6]
    output = f"{folder}/_crf.py" if is_named else "_crf.py"
    assert shlex.split(command) == ["#", "purecrf", "vendor", *flags, "-o", output]
    assert ("in its folder" in advice) != is_named

    file.unlink()
    if not is_named:
        monkeypatch.chdir(file.parent)
    assert cli.main(shlex.split(command)[2:]) == 0
    assert file.read_text("utf-8").splitlines()[5:] == first[5:]


@KINDS
def test_a_very_long_name_stays_out_of_the_header(flags, myapp):
    file = myapp / f"{'long' * 20}.py"
    for _ in range(2):  # the second run must know it for its own
        assert cli.main(["vendor", *flags, "-o", str(file)]) == 0
    assert max(map(len, file.read_text("utf-8").splitlines())) <= 88
