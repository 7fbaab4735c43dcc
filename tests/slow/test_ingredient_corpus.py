"""examples/ingredient_model/corpus.py, against the sentences that the model was trained on."""

import importlib
import subprocess
import sys

import peers
import pytest
from support import DATA, ROOT, json_lines, peer, read_bytes

FOLDER = DATA / "ingredients"
HEADER = "input,name,quantity,unit,size,preparation,comment,purpose\n"
CORPORA = pytest.mark.parametrize(
    ("prefix", "sources"),
    [("", ["bbc", "cookstr", "tastecooking"]), ("allrecipes-", ["allrecipes"])],
    ids=["main", "allrecipes"],
)


@pytest.fixture(scope="module")
def corpus():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLTK_DATA", str(peers.nltk_data()))
        patch.syspath_prepend(ROOT / "examples/ingredient_model")
        peer("ingredient_parser")
        yield importlib.import_module("corpus")


@pytest.fixture(scope="module")
def first_rows(corpus, tmp_path_factory):
    """{(source, text): the first row with that text and a name}, in the files' order."""
    folder, rows = tmp_path_factory.mktemp("csv"), {}
    for source in corpus.COMMITS:
        (folder / f"{source}.csv").write_bytes(read_bytes(FOLDER / f"source/{source}.csv.gz"))
        for row in corpus.read_rows(folder, source):
            if row["name"]:
                rows.setdefault((source, row["input"]), row)
    return rows


def commit(clone, files, tag):
    """Make these the clone's only files. The tag stands in for one of the real commits' ids."""

    def git(*args):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", "-C", clone, *settings, *args], check=True, capture_output=True)

    git("init")
    git("rm", "-r", "--ignore-unmatch", ".")
    for name, text in files.items():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text(text, "utf-8")
    git("add", ".")
    git("commit", "-m", tag)
    git("tag", tag)


@CORPORA
def test_a_sample_of_rows_gives_the_reference_sentences(corpus, first_rows, prefix, sources):
    sample = json_lines(FOLDER / f"{prefix}train.jsonl.gz")[:1500]
    assert {sentence["source"] for sentence in sample} == set(sources)
    for sentence in sample:
        source = sentence["source"]
        assert corpus.aligned(source, first_rows[source, sentence["text"]]) == sentence


@CORPORA
def test_the_split_gives_the_reference_order(corpus, first_rows, prefix, sources):
    """Undoing it must put the reference sentences back in the order of their rows."""
    parts = {part: json_lines(FOLDER / f"{prefix}{part}.jsonl.gz") for part in ("train", "test")}
    (test_size,) = [size for *names, size in corpus.CORPORA if names == [prefix, sources]]
    places = corpus.split(range(len(parts["train"]) + 2 * len(parts["test"])), test_size)
    at = {}
    for part, sentences in parts.items():
        for place, sentence in zip(places[part], sentences, strict=True):
            at[place] = sentence["source"], sentence["text"]
    used = set(at.values())
    assert [at[place] for place in sorted(at)] == [key for key in first_rows if key in used]


def test_from_a_clone_to_the_four_files(corpus, tmp_path, monkeypatch, capsys):
    def eggs(*counts):
        return HEADER + "".join(f"{count} eggs,eggs,{count},,,,,\n" for count in counts)

    left_out = "2  EGGS,eggs,2,,,,,\n20 eggs,,20,,,,,\n21 eggs,milk,21,,,,,\n"
    files = {
        "data/bbc/rows.csv": eggs(2, 3) + left_out,
        "data/bbc/rows.json": "[]",
        "data/cookstr 2017.csv": eggs(3, 4),
        "données/TasteCooking.csv": eggs(5, 6),
        "data/allrecipes.csv": eggs(30),
    }
    commit(tmp_path, files, "d6c4386")
    commit(tmp_path, {"allrecipes.csv": eggs(6, 7, 8, 9), "bbc.csv": eggs(31)}, "eb189a7")
    commit(tmp_path, {"README": "No CSV file is left."}, "latest")
    monkeypatch.setattr(corpus, "CORPORA", [(*names, 1) for *names, _ in corpus.CORPORA])
    monkeypatch.setattr(sys, "argv", ["corpus.py", str(tmp_path), "-o", str(tmp_path / "out")])
    corpus.main()

    report = "bbc: kept 2 of 5 rows; 2 are repeats or have no name, and 1 do not align"
    assert report in capsys.readouterr().err
    assert len(list((tmp_path / "out").iterdir())) == 4
    for prefix, counts in ("", "23456"), ("allrecipes-", "789"):
        for part, expected in corpus.split(counts, 1).items():
            sentences = json_lines(tmp_path / f"out/{prefix}{part}.jsonl.gz")
            assert [one["text"] for one in sentences] == [f"{count} eggs" for count in expected]
            assert all(one["spans"] == [[0, 1, "QTY"], [2, 6, "B_NAME_TOK"]] for one in sentences)


@pytest.mark.parametrize(
    ("files", "tag", "message"),
    [
        ({"bbc.csv": HEADER}, "other", "must be a full clone"),
        ({"nyt.csv": HEADER}, "d6c4386", r"one CSV file for bbc at d6c4386, but found \[\]"),
        ({"bbc.csv": HEADER, "bbc/2.csv": HEADER}, "d6c4386", "'bbc.csv', 'bbc/2.csv'"),
        ({"bbc.csv": HEADER.replace("size,", "")}, "d6c4386", "lacks these columns: size"),
    ],
)
def test_a_wrong_clone_is_refused(corpus, tmp_path, files, tag, message):
    commit(tmp_path, files, tag)
    with pytest.raises(SystemExit, match=message):
        corpus.read_rows(tmp_path, "bbc")


def test_a_plain_folder(corpus, tmp_path):
    saved = "\ufeff" + HEADER + "\n2 eggs,eggs,2,,,,,\n"
    (tmp_path / "bbc.csv").write_text(saved, "utf-8", newline="\r\n")
    (row,) = corpus.read_rows(tmp_path, "bbc")
    assert (row["input"], row["purpose"]) == ("2 eggs", "")
    with pytest.raises(SystemExit, match=r"has no cookstr\.csv"):
        corpus.read_rows(tmp_path, "cookstr")
