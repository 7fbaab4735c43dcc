"""A name that promises a format gets it, or a refusal that lists what can be written."""

import codecs
import csv
import gzip
import json
import os
from pathlib import Path

import pytest
from support import output

from purecrf.cli import main
from purecrf.cli.formats import FORMATS

pytestmark = pytest.mark.usefixtures("folder")
TAG = "tag -m m.crfsuite --tokenizer words --features f.py:features".split()


@pytest.mark.parametrize(
    ("suffix", "name"),
    [*((name, name) for name in "csv xlsx jsonl json html".split()), ("ndjson", "jsonl")],
)
def test_the_name_chooses_the_format(suffix, name):
    expected = output(*TAG, "text.txt", "--output-format", name)
    assert main([*TAG, "text.txt", "-o", f"out.{suffix}"]) == 0
    assert Path(f"out.{suffix}").read_bytes() == expected
    assert main([*TAG, "text.txt", "-o", f"OUT.{suffix.upper()}.gz"]) == 0
    assert gzip.decompress(Path(f"OUT.{suffix.upper()}.gz").read_bytes()) == expected
    assert main([*TAG, "text.txt", "-o", f"out.{suffix}", "--output-format=words"]) == 0
    assert Path(f"out.{suffix}").read_text() == "The river boils\n"


@pytest.mark.parametrize("call", [TAG, ["ingredients"]], ids=["tag", "ingredients"])
@pytest.mark.parametrize("rows", [[], [["a\tb", 'salt, 5" "pans"'], ["two\nlines", "=1 egg"]]])
def test_a_table_holds_the_same_in_each_format(call, rows):
    with open("in.csv", "w", newline="") as file:
        csv.writer(file).writerows([["id", "line"], *rows])
    for name in "out.csv", "out.tsv", "out.json", "out.jsonl":
        assert main([*call, "--column=line", "in.csv", "-o", name]) == 0
    with open("out.csv", newline="") as commas, open("out.tsv", newline="") as tabs:
        table = list(csv.reader(commas))
        assert list(csv.reader(tabs, delimiter="\t")) == table
    assert [row[0] for row in table] == ["id", *(row[0] for row in rows)]
    objects = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert json.loads(Path("out.json").read_text()) == objects
    assert [one["id"] for one in objects] == [row[0] for row in rows]


def test_tokens_and_labels_are_tab_separated_already():
    assert main([*TAG, "text.txt", "-o", "out.tsv"]) == 0
    assert Path("out.tsv").read_text() == "The\tB-NP\nriver\tI-NP\nboils\tB-VP\n\n"


def test_ndjson_is_read_as_json_lines():
    Path("in.ndjson").write_text('{"id": 7, "text": "salt"}\n')
    assert json.loads(output("tag", "in.ndjson"))["id"] == 7


@pytest.mark.parametrize(
    "line", ["eval -m m.crfpp columns.txt", "compare -m m.crfpp columns.txt --against m.crfpp"]
)
def test_a_report_named_json_is_json(line):
    assert main([*line.split(), "-o", "report.json"]) == 0
    assert json.loads(Path("report.json").read_text())["tokens"] == 67
    assert main([*line.split(), "-o", "report.txt"]) == 0
    assert Path("report.txt").read_text().startswith(("Token accuracy", "Sequences that"))


@pytest.mark.parametrize(
    ("line", "listed"),
    [
        ("tag text.txt -o out.xls", ".csv, .tsv, .xlsx, .jsonl, .json, .html, .txt"),
        ("tag text.txt -o out.ODS --output-format csv", ".xlsx"),
        ("tag text.txt -o out.json.xz", ".json"),
        ("tag text.txt -o out.crfsuite", ".csv"),
        ("tag text.txt -o out.crfpp", ".csv"),
        ("ingredients text.txt -o out.html", ".jsonl, .json, .csv, .tsv, .xlsx"),
        ("eval -m m.crfpp columns.txt -o out.csv", ".txt, .json"),
        ("rules columns.txt -o out.yaml", ".json"),
        ("sweep -m m.crfpp columns.txt --plot out.png", ".svg"),
        ("convert m.crfpp out.csv", ".json, .crfsuite, .crfpp"),
        ("convert m.crfpp out.PKL.gz", ".json, .crfsuite, .crfpp"),
        ("teach columns.txt -o out.joblib", ".json, .crfsuite, .crfpp"),
        ("bundle -o out.json", ".pyz"),
    ],
)
def test_a_name_whose_format_the_command_lacks(line, listed, capsys):
    before = os.listdir()
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert listed in capsys.readouterr().err.partition("only")[2]
    assert os.listdir() == before


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
@pytest.mark.parametrize("table", ["line\n2 crêpes\n", "line\n"])
@pytest.mark.parametrize(
    ("saved", "flag"), [("utf-8-sig", "utf-8"), ("utf-8-sig", "utf-8-sig"), ("utf-16", "utf-16")]
)
def test_a_table_keeps_its_byte_order_mark(name, table, saved, flag):
    Path("plain.csv").write_text(table, "utf-8")
    Path("marked.csv").write_text(table, saved)
    assert main(["ingredients", "--column=line", "plain.csv", "-o", name]) == 0
    plain = Path(name).read_bytes()
    assert plain.startswith(b"line")
    assert main(["ingredients", "--column=line", "marked.csv", "--encoding", flag, "-o", name]) == 0
    assert Path(name).read_bytes() == codecs.BOM_UTF8 + plain


def test_every_module_that_the_table_names_is_there():
    cli = Path(main.__code__.co_filename).parent
    for row in FORMATS.values():
        assert not row.read or (cli / f"read/{row.read}.py").exists()
        assert not row.write or (cli / f"write/{row.write}.py").exists()
