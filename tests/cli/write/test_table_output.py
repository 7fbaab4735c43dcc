"""Results as a table."""

import csv
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tracemalloc
import unicodedata
from itertools import groupby

import pytest
from names_and_places import MODEL, TAG, rows_of, tagged
from support import POSIX, ROOT, command, documented, environment, failure, output, peer

import purecrf
from purecrf.cli import main
from purecrf.cli.write import xlsx
from purecrf.cli.write.writer import WriteOptions


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    purecrf.save(MODEL, tmp_path / "model.json")
    monkeypatch.chdir(tmp_path)
    return tmp_path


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
    formulas += [unicodedata.lookup(f"FULLWIDTH {unicodedata.name(s)}") + "A1" for s in "=+-@"]
    others = ["-3", "+1.5e3", "-1,200.50", "-5%", "-", "a=b", "'x", "\uff0d3"]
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
    call = [sys.executable, "-m", "purecrf", *documented("usaddr.crfsuite")]
    header, *rows = rows_of(subprocess.check_output(call, env=environment()).decode())
    with open(table, encoding="utf-8") as file:
        assert [row[:3] for row in [header, *rows]] == list(csv.reader(file))
    for row in rows:
        runs = groupby(usaddress.parse(row[2]), lambda pair: pair[1])
        values = {label: " ".join(token for token, _ in run) for label, run in runs}
        expected = {label: value.strip(",\n").split() for label, value in values.items()}
        found = {label: cell.split() for label, cell in zip(header[3:-1], row[3:]) if cell}
        assert found == expected


def test_entities_in_a_table_are_trimmed():
    model = purecrf.Model(["X", "Y"], {",": [0, 9]}, [[1, 0], [0, 0]], tokenizer="whitespace")
    purecrf.save(model, "model.json")
    assert rows_of(tagged('note\n"Chicago, ,"\n'))[1][:3] == ["Chicago, ,", "Chicago", ""]


def sheet_of(path="out.xlsx"):
    return peer("openpyxl").load_workbook(path).active


def to_workbook(objects):
    with open("in.jsonl", "w") as file:
        file.writelines(json.dumps({**own, "text": "ada"}) + "\n" for own in objects)
    return main([*TAG, "in.jsonl", "-o", "out.xlsx"])


def test_a_workbook_has_text_numbers_and_a_frozen_header():
    table = "=zip,item\n07102,1 1/2 cups flour\n3-12,\n"
    output("ingredients", "--column=item", "-o", "out.xlsx", stdin=table)
    sheet = sheet_of()
    header, first, second = sheet.values
    assert header[:6] == ("=zip", "item", "name", "quantity", "quantity_max", "unit")
    assert first[:6] == ("07102", "1 1/2 cups flour", "flour", 1.5, 1.5, "cup")
    assert 0.5 < first[header.index("confidence")] <= 1
    assert second == ("3-12", *[None] * (len(header) - 1))
    assert sheet.freeze_panes == "A2"
    assert all(cell.font.b for cell in sheet[1]) and not any(cell.font.b for cell in sheet[2])


def test_any_text_comes_back_from_a_workbook_exactly():
    rng = random.Random(0)
    pieces = [
        *" \t\r\n<>&\"'=+-@_xé😀\x85\u2028",
        "_x000D_",
        "_x005F_",
        "x0041",
        "]]>",
        "007",
        "1/2",
    ]
    rows = [
        {f"c{i}": "".join(rng.choices(pieces, k=rng.randint(1, 5))) for i in range(60)}
        for _ in range(30)
    ]
    assert to_workbook(rows) == 0
    cells = list(sheet_of().iter_rows(min_row=2, max_col=60))
    assert [[cell.value for cell in row] for row in cells] == [list(row.values()) for row in rows]
    assert {cell.data_type for row in cells for cell in row} == {"s"}


def test_characters_that_xml_forbids_are_escaped():
    text = " ".join(map(chr, [*range(32), 0xD800, 0xDFFF, 0xFFFE, 0xFFFF]))
    assert to_workbook([{"id": text}]) == 0
    assert peer("openpyxl.utils.escape").unescape(sheet_of()["A2"].value) == text


def test_jobs_give_the_same_workbook():
    table = "id,note\n" + "".join(f"{n},ada in oslo\n" for n in range(1200))
    flags = *TAG, "--column=note", "--output-format=xlsx"
    data = output(*flags, "--jobs=2", stdin=table)
    assert data == output(*flags, stdin=table)
    assert list(sheet_of(io.BytesIO(data)).values)[-1] == ("1199", "ada in oslo", "ada", "oslo", 1)


def test_a_workbook_with_no_rows():
    tagged("id,note\n", "-o", "out.xlsx")
    assert list(sheet_of().values) == [("id", "note", "PER", "LOC", "confidence")]


def columns(count):
    return [dict.fromkeys(map(str, range(count - 4)), "x")]  # text, PER, LOC and confidence follow


@pytest.mark.parametrize(
    ("fits", "too_much", "message"),
    [
        ([{"a": "x" * 32_767}], [{"a": "x" * 32_768}], "32,767 characters"),
        ([{"a": "😀" * 16_383}], [{"a": "😀" * 16_384}], "32,767 characters"),
        (columns(16_384), columns(16_385), "16,384 columns"),
        ([{}] * 4, [{}] * 5, "line 5: a workbook holds at most 5 rows"),
    ],
)
def test_past_a_sheets_limits_the_old_file_stays(
    folder, monkeypatch, capsys, fits, too_much, message
):
    monkeypatch.setattr(xlsx, "MOST_ROWS", 5)
    assert to_workbook(fits) == 0
    before = (folder / "out.xlsx").read_bytes()
    assert to_workbook(too_much) == 1
    assert message in capsys.readouterr().err
    assert (folder / "out.xlsx").read_bytes() == before
    assert sorted(os.listdir()) == ["in.jsonl", "model.json", "out.xlsx"]


def test_a_workbooks_memory_does_not_grow():
    rng, sheet = random.Random(0), xlsx.Writer(purecrf.Tagger(MODEL), WriteOptions())
    with open("out.xlsx", "wb") as target, sheet.container(target) as file:
        tracemalloc.start()
        for _ in range(1000):
            file.write(sheet.row([rng.randbytes(2000).hex()]).encode())
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < os.path.getsize("out.xlsx") / 5


@POSIX
def test_a_workbook_is_not_written_to_a_terminal():
    ours, theirs = os.openpty()
    with open(ours, "rb"), open(theirs, "wb") as terminal:
        call = command(*TAG, "--output-format=xlsx")
        done = subprocess.run(
            call, input=b"ada", stdout=terminal, stderr=subprocess.PIPE, env=environment()
        )
    assert done.returncode == 2 and b"-o NAME.xlsx" in done.stderr
