"""Installing the package, and shipping it to Spark."""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest
import usaddress
from support import DATA, FIXTURES, PAGES, ROOT, code_blocks, environment, output
from workloads import addresses

import purecrf

INPUT = ROOT / "examples/input.txt"
CLEAN = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the files as they are now."""
    folder = tmp_path_factory.mktemp("clone")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for args in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *args], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed(source, clone, tmp_path):
    venv.create(tmp_path / "env", with_pip=True, symlinks=True)
    pip, requirement = tmp_path / "env/bin/pip", f"git+{clone.as_uri()}"
    if source == "wheel":
        subprocess.run([pip, "wheel", "-q", "-w", tmp_path, clone], env=CLEAN, check=True)
        (requirement,) = tmp_path.glob("*.whl")
    subprocess.run([pip, "install", "-q", requirement], env=CLEAN, check=True)
    program = tmp_path / "env/bin/purecrf"
    for args in (["tag", INPUT], ["bundle", "-o", "-"]):  # equal bundles: no file was left out
        assert subprocess.check_output([program, *args], cwd=tmp_path, env=CLEAN) == output(*args)


def test_a_type_checker_sees_the_public_names_and_no_others(tmp_path):
    uses = "".join(f"purecrf.{name}\n" for name in [*purecrf.__all__, "laod"])
    (tmp_path / "use.py").write_text(f"import purecrf\n{uses}")
    command = [sys.executable, "-m", "mypy", "use.py"]
    env = {**CLEAN, "MYPYPATH": str(ROOT)}
    printed = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    assert 'no attribute "laod"' in printed
    assert "Found 1 error" in printed


def test_a_copy_under_another_name_passes_a_strict_type_check(tmp_path):
    shutil.copytree(ROOT / "purecrf", tmp_path / "myapp/_crf")
    (tmp_path / "myapp/__init__.py").touch()
    command = [sys.executable, "-m", "mypy", "--strict", "myapp"]
    done = subprocess.run(command, cwd=tmp_path, env=CLEAN, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


FROZEN = """
import pickle, sys
from pathlib import Path

import _crf
import purecrf

fixtures = Path(sys.argv[1])
rows = [["the", "D"], ["river", "N"]]
for name in "constant.crfpp", "varying.crfpp.txt", "macros.wapiti":
    model = purecrf.adjust(purecrf.load(fixtures / name))
    result = pickle.loads(pickle.dumps(purecrf.Tagger(model, "bio"))).decode(rows)
    print([path.labels for path in result.given_rules().nbest(2)])
purecrf.compat.install()
stand_in = sys.modules["pycrfsuite"].Tagger()
stand_in.open(str(fixtures / "chunks.crfsuite"))
print(stand_in.tag([["word:the"]]), _crf.load().tag(rows))
print(purecrf.ingredients.parse("2 cups flour").names)
"""


def test_pyinstaller_needs_flags_only_for_data(tmp_path):
    (tmp_path / "app.py").write_text(FROZEN)
    output("vendor", "-m", FIXTURES / "constant.crfpp", "-o", tmp_path / "_crf.py")
    options = {"cwd": tmp_path, "env": environment()}
    expected = subprocess.check_output([sys.executable, "app.py", FIXTURES], **options)
    data = "--collect-data", "purecrf", "--add-data", "_crf.json.gz:."
    subprocess.run([sys.executable, "-m", "PyInstaller", *data, "app.py"], check=True, **options)
    assert subprocess.check_output([tmp_path / "dist/app/app", FIXTURES], env=CLEAN) == expected


def test_usaddress_built_on_the_one_file(tmp_path):
    recipe = [sys.executable, ROOT / "examples/vendor_usaddress.py", tmp_path]
    subprocess.run(recipe, env=environment(), check=True)
    (wheel,) = tmp_path.glob("usaddress-*-py3-none-any.whl")
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", wheel]
    subprocess.run(install, env=CLEAN, check=True)
    code = """if True:
        import importlib.metadata, json, sys, usaddress
        names = sorted(one.metadata["Name"] for one in importlib.metadata.distributions())
        print(json.dumps([names, list(map(usaddress.parse, json.load(sys.stdin)))]))
    """
    texts = addresses(1000)
    printed = subprocess.check_output([python, "-I", "-c", code], input=json.dumps(texts).encode())
    names, parsed = json.loads(printed)
    assert names == ["probableparsing", "usaddress"]
    assert parsed == json.loads(json.dumps(list(map(usaddress.parse, texts))))  # by the C extension


def test_the_docs_shell_blocks_in_a_fresh_clone(clone, tmp_path):
    """In the order of PAGES: the README makes .venv, and maintaining.md makes build/."""
    shutil.copytree(clone, tmp_path / "purecrf")
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/data").symlink_to(DATA)
    env = {**CLEAN, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    env["PYTEST_ADDOPTS"] = "-k test_docs"  # .ci/run has just run the whole ordinary suite
    blocks = [block for page in PAGES for block in code_blocks(page, "sh")]
    assert len(blocks) > 5
    for block in blocks:
        subprocess.run(["sh", "-ec", block], cwd=tmp_path / "purecrf", env=env, check=True)


def test_spark_with_two_executors(tmp_path):
    import pyspark

    output("bundle", "-o", tmp_path / "purecrf.pyz")
    venv.create(tmp_path / "empty", symlinks=True)
    env = {
        **CLEAN,
        "PYSPARK_PYTHON": str(tmp_path / "empty/bin/python"),
        "SPARK_HOME": str(
            shutil.copytree(pyspark.__path__[0], tmp_path / "home", copy_function=os.symlink)
        ),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_SCALA_VERSION": "2.13",
    }
    master = "local-cluster[2,1,1024]"  # two workers, each with an executor process of its own
    command = [sys.executable, ROOT / "examples/spark.py", "purecrf.pyz", INPUT, master]
    printed = subprocess.check_output(command, cwd=tmp_path, env=env, timeout=600)
    tagger = purecrf.Tagger(purecrf.load())
    assert {row["text"]: row["labels"] for row in map(json.loads, printed.splitlines())} == {
        line: [token.label for token in tagger.tag_text(line)]
        for line in INPUT.read_text("utf-8").splitlines()
    }
    assert len(list(tmp_path.glob("home/work/app-*/*/purecrf.zip"))) == 2
