"""Results as a table."""

import csv
import io
import shutil
import subprocess
import sys
from itertools import groupby

import pytest
from support import ROOT, documented, environment, failure, output, peer

import purecrf

# ada and lee are each a PER, oslo is a LOC, and any other word is O.
MODEL = purecrf.Model(
    ["O", "B-PER", "I-PER", "B-LOC"],
    {"ada": [0, 50, 0, 0], "lee": [0, 0, 50, 0], "oslo": [0, 0, 0, 50], "in": [50, 0, 0, 0]},
    [[0] * 4] * 4,
    tokenizer="words",
)
TAG = ("tag", "-m", "model.json")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    purecrf.save(MODEL, tmp_path / "model.json")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def tagged(table, *flags):
    return output(*TAG, "--column=note", *flags, stdin=table).decode()


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize(
    ("delimiter", "row"),
    [
        (",", "1.5,oslo in oslo,,oslo; oslo,1.0000"),
        (";", '1.5;oslo in oslo;;"oslo; oslo";1,0000'),
        ("\t", "1.5\toslo in oslo\t\toslo; oslo\t1.0000"),
    ],
)
def test_excel(delimiter, row):
    header = "\ufeffcrème,note,PER,LOC,confidence\n".replace(",", delimiter)
    table = "crème,note\n1.5,oslo in oslo\n".replace(",", delimiter)
    assert tagged(table, "--excel") == f"{header}{row}\n"
    assert tagged(f"crème{delimiter}note\n", "--excel") == header


def test_excel_for_ingredients_and_plain_text():
    table = "id;item\n1.0;1.5 cups flour\n"
    text = output("ingredients", "--column=item", "--excel", "--jobs=2", stdin=table).decode()
    assert text.splitlines()[1].startswith("1.0;1.5 cups flour;flour;1,5;1,5;cup;;;;;;0,9")
    assert output(*TAG, "--excel", stdin="ada\n").startswith(b"\xef\xbb\xbftext,PER,")
    assert "for CSV" in failure(*TAG, "--excel", "--output-format=jsonl", code=2)


def test_jobs_give_the_same_table():
    table = "id,note\n" + "".join(f'{n},"ada\nin oslo"\n' for n in range(1200))
    assert tagged(table, "--jobs=2") == tagged(table)


def test_a_name_clash_loses_nothing(folder):
    (folder / "a.csv").write_text("per,PER_2,note,confidence,file,x,x\n1,2,ada,3,4,5,6\n")
    header, row, _ = rows_of(tagged("", "a.csv", "a.csv"))
    assert ",".join(header) == "per,PER_2,note,confidence,file,x,x,file_2,PER_3,LOC,confidence_2"
    assert ",".join(row) == "1,2,ada,3,4,5,6,a.csv,ada,,1.0000"


def test_later_files_follow_the_first_ones_columns(folder):
    for name, table in [("a", "id,note\n1,ada"), ("b", "Note;ID\noslo;2"), ("c", "note,x\nin,3")]:
        (folder / name).write_text(table)
    assert rows_of(tagged("", "a", "b"))[2][:3] == ["2", "oslo", "b"]
    assert "c, line 2: 'x' has no column" in failure(*TAG, "--column=note", "a", "c")


def test_formulas_are_written_as_text():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "-1-1"]
    others = ["-3", "+1.5e3", "-1,200.50", "-5%", "-", "a=b", "'x"]
    table = "=id,note\n" + "".join(f'"{cell}",in\n' for cell in formulas + others)
    safe, raw = ([r[0] for r in rows_of(tagged(table, *flags))] for flags in ([], ["--raw-cells"]))
    assert raw == ["=id", *formulas, *others]
    assert safe == ["'=id", *(f"'{cell}" for cell in formulas), *others]


def test_an_entity_that_is_a_formula_is_written_as_text():
    purecrf.save(purecrf.Model(["X"], {"1": [1]}, [[0]], tokenizer="words"), "model.json")
    assert rows_of(tagged("note\n=1+1\n"))[1][:2] == ["'=1+1", "'=1+1"]


def test_text_and_json_lines_as_a_table():
    as_csv = (*TAG, "--output-format=csv")
    assert output(*as_csv, stdin="ada\n") == b"text,PER,LOC,confidence\nada,ada,,1.0000\n"
    lines = '{"id": 7, "tags": ["a"], "text": "ada"}\n{"text": "oslo", "id": null}\n'
    assert rows_of(output(*as_csv, "--input-format=jsonl", stdin=lines).decode()) == [
        ["id", "tags", "text", "PER", "LOC", "confidence"],
        ["7", '["a"]', "ada", "ada", "", "1.0000"],
        ["", "", "oslo", "", "oslo", "1.0000"],
    ]


def test_addresses_to_the_columns_that_usaddress_gives(folder):
    usaddress = peer("usaddress")
    shutil.copy(usaddress.MODEL_PATH, folder)
    (folder / "examples").mkdir()
    table = shutil.copy(ROOT / "examples/addresses.csv", folder / "examples")
    command = [sys.executable, "-m", "purecrf", *documented("usaddr.crfsuite")]
    header, *rows = rows_of(subprocess.check_output(command, env=environment()).decode())
    with open(table, encoding="utf-8") as file:
        assert [row[:3] for row in [header, *rows]] == list(csv.reader(file))
    for row in rows:
        runs = groupby(usaddress.parse(row[2]), lambda pair: pair[1])
        values = {label: " ".join(token for token, _ in run) for label, run in runs}
        expected = {label: value.strip(",\n").split() for label, value in values.items()}
        found = {label: cell.split() for label, cell in zip(header[3:-1], row[3:]) if cell}
        assert found == expected
