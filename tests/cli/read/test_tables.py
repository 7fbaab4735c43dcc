"""Tables in and out, and the user's own keys in JSON lines."""

import csv
import gzip
import json
import random
import zipfile

import pytest
from names_and_places import MODEL, TAG, rows_of, tagged
from support import failure, json_lines, output, slow

import purecrf
from purecrf.cli import main

CLEAN = 'id,note\n007,ada lee in oslo\n008,\n009,"oslo in\noslo"\n'
TAGGED = """id,note,PER,LOC,confidence
007,ada lee in oslo,ada lee,oslo,1.0000
008,,,,
009,"oslo in
oslo",,oslo; oslo,1.0000
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    purecrf.save(MODEL, tmp_path / "model.json")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.rstrip(),
        f"\ufeff{CLEAN}",
        CLEAN.replace("008,\n", "\n,\n008\n \n") + ",\n\n",
        CLEAN.replace("id,note", '"id","note"'),
        f"Visits; by person, 2024\n\n{CLEAN}",
        f"Note\n{CLEAN}",
        f"Note\n\n{CLEAN.replace(',', ';')}",
        f"Note,\n,\n{CLEAN}",
        f"Visits,\n,\n{CLEAN}",
        f"Visits\nMarch\n{CLEAN}",
        f"Note, March\n{CLEAN.replace(',', ';')}",
        f"sep=;\n{CLEAN.replace(',', ';')}",
    ],
)
def test_every_spelling_gives_the_clean_files_result(table):
    assert tagged(table) == "\ufeff" * table.startswith("\ufeff") + TAGGED


def test_the_name_matches_whatever_its_case_or_spaces():
    assert tagged(CLEAN.replace("note", "NOTE ")) == TAGGED.replace("note", "NOTE ")
    assert output(*TAG, "--column", " Note", stdin=CLEAN).decode() == TAGGED
    assert rows_of(tagged("Note,note\nada,oslo\n"))[1][2:4] == ["", "oslo"]  # the exact name wins


def test_a_table_of_one_column_needs_no_quotes_for_commas():
    rows = rows_of(tagged('note\nada, in oslo\n\n""\n'))
    assert [row[:3] for row in rows[1:]] == [["ada, in oslo", "ada", "oslo"], ["", "", ""]]


@pytest.mark.parametrize("after", ["", "lee\n"])
def test_the_columns_name_in_a_cell_makes_no_header(after):
    rows = rows_of(tagged(f"note\nada\noslo, note\n{after}"))
    assert [row[0] for row in rows] == ["note", "ada", "oslo, note", *after.split()]


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("kind,line\nheading,Sauce\nnote,2 cups flour\nnote,1 egg\n", "'kind', 'line'"),
        ("kind,line\nheading,Sauce\nnote,2 cups flour, sifted\n", "'kind', 'line'"),
        ("kind, line\nheading, Sauce\nnote, 1 egg\n", "'kind', 'line'"),
        ("kind,line\n\nnote,1 egg\n", "'kind', 'line'"),
        (",kind\n0,lee\n1,note\n", "'kind'"),
        ("id,kind\n1,\n2,note\n3,ada\n", "'id', 'kind'"),
    ],
)
def test_a_full_row_above_the_header_is_refused(table, columns):
    message = failure(*TAG, "--column=note", stdin=table)
    assert "line 1 or line 3 could be the header; say which with --header-line" in message
    assert message.endswith(f"line 1 has {columns}\n")


@pytest.mark.parametrize("table", ["kind\nlee\nnote\nada\n", 'id,text\n1,"ada\n\nnote\nlee"\n'])
def test_a_value_or_a_line_of_a_cell_is_no_header(table):
    assert "--header-line" in failure(*TAG, "--column=note", stdin=table)


@pytest.mark.parametrize("title", ["note\n\n", "Note\n\n", "Visits\n", "Visits\nMarch\n\n"])
def test_titles_above_one_column(title):
    assert tagged(f"{title}note\nada\n") == "note,PER,LOC,confidence\nada,ada,,1.0000\n"


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "title", ["Date,March\nBy,Ann\n", "Visits,,\nDate,March,\n,,\n", ",Visits,\n"]
)
@pytest.mark.parametrize("table", ["id,note,shop\n1,ada,x\n", ",note,shop\n0,ada,x\n"])
def test_titles_narrower_than_the_table(title, table, delimiter):
    written = rows_of(tagged((title + table).replace(",", delimiter)))
    assert [row[:3] for row in written] == rows_of(table)


@pytest.mark.parametrize("title", ["Visits\n", "\n"])
def test_a_header_past_the_lines_searched(title):
    assert tagged(title * 99 + CLEAN) == TAGGED
    message = failure(*TAG, "--column=note", stdin=title * 100 + CLEAN)
    assert "past line 100, say where with --header-line" in message
    assert tagged(title * 100 + CLEAN, "--header-line=101") == TAGGED


def test_several_columns_are_joined_in_the_flags_order():
    table = "First\ncity,last,first\noslo,lee,ada\noslo, ,ada\n,lee,\n"
    flags = "--column=first", "--column=last", "--column=city"
    assert rows_of(output(*TAG, *flags, stdin=table).decode())[1][:5] == [
        *("oslo", "lee", "ada"),
        *("ada lee", "oslo"),
    ]
    rows = json_lines(output(*TAG, *flags, "--output-format=jsonl", stdin=table))
    assert [row["text"] for row in rows] == ["ada lee oslo", "ada oslo", "lee"]


@pytest.mark.parametrize("flags", [[], ["--header-line=2"]])
def test_the_header_must_have_every_column(flags):
    message = failure(*TAG, "--column=note", "--column=city", *flags, stdin=f"Visits\n{CLEAN}")
    assert "no column 'city'; line 2 has 'id', 'note'" in message


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_column_of_row_numbers_with_no_name(delimiter):
    table = ",note\n0,ada\n1,Note\n2,oslo\n3,lee\n".replace(",", delimiter)
    assert [row[1] for row in rows_of(tagged(table))] == ["note", "ada", "Note", "oslo", "lee"]


@pytest.mark.parametrize("above", ["", "\n", "ada\nlee\n"])
def test_a_header_that_could_be_a_title_stops_the_run(above):
    table = f"note\n{above}Call, note, or write\nYes, ada\nNo, lee\n"
    message = failure(*TAG, "--column=note", stdin=table)
    assert f"line 1 or line {2 + above.count(chr(10))} could be the header" in message
    assert "--header-line" in message
    kept = [row[0] for row in rows_of(tagged(table, "--header-line=1"))]
    assert kept == list(filter(None, table.splitlines()))


def test_a_blank_line_does_not_make_a_sentence_the_header():
    table = "note\n\nNote; then call\nada; lee\n"
    assert "line 1 or line 3 could be" in failure(*TAG, "--column=note", stdin=table)


def test_a_title_above_a_column_of_row_numbers():
    rows = rows_of(tagged("Note\n\n,note\n0,ada\n1,oslo\n"))
    assert [row[:2] for row in rows] == [["", "note"], ["0", "ada"], ["1", "oslo"]]


def test_header_line():
    table = 'note\n"unclosed\n' + "a,note\n" * 120 + CLEAN
    assert tagged(table, "--header-line=123") == TAGGED
    flags = ("--column=note", "--header-line=123")
    for command in ["ingredients", "--output-format=jsonl"], ["explain", "--json", "-"]:
        rows = json_lines(output(*command, *flags, stdin=table))
        assert [row["line"] for row in rows] == [124, 125, 126]
    for line, cause in (1, "line 1 has 'a', 'b'"), (2, "is empty"), (9, "is past the end"):
        flag = f"--header-line={line}"
        assert cause in failure(*TAG, "--column=note", flag, stdin=f"a;b\n\n{CLEAN}")
    assert "--column" in failure(*TAG, "--header-line=1", code=2)


def test_every_row_that_csv_writes_comes_out_or_the_run_fails(folder, capsys):
    any_text = purecrf.Model(["O"], {"U": [1]}, [[0]], templates=["U"], tokenizer="words")
    purecrf.save(any_text, "model.json")
    rng = random.Random(0)
    cells = ["note", "Note", "ada", "", "7", "a, note, b", "a;note", "a\tnote", "a,b", "a;b"]
    cells += ['"', 'say "note"', "a\nnote\nb", " note"]
    command = [*TAG, "--column=note", "--raw-cells", "in.csv", "-o", "out.csv"]
    refused = []  # for each refusal, whether a cell below the header is the name itself
    for _ in range(300):
        names = rng.choices(["", "", "id", "a, b", "x\nnote\ny"], k=rng.randrange(3))
        names.insert(rng.randint(0, len(names)), "note")
        rows = [rng.choices(cells, k=len(names)) for _ in range(rng.randrange(7))]
        rows = [row for row in rows if any(row)]  # empty rows are skipped
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        with open("in.csv", "w", newline="") as file:
            csv.writer(file, delimiter=rng.choice(",;\t"), quoting=quoting).writerows(
                [names, *rows]
            )
        if main(command):
            assert "could be the header" in capsys.readouterr().err
            assert (folder / "in.csv").read_text().lower().count("note") > 1
            refused.append(any(cell.strip().lower() == "note" for row in rows for cell in row))
            assert main([*command, "--header-line=1"]) == 0
        written = rows_of((folder / "out.csv").read_text())
        assert [row[: len(names)] for row in written] == [names, *rows]
    # A fifth of these cells are the name, and the header could be a title above such a row.
    assert 0 < refused.count(True) < 42 and refused.count(False) < 3


def test_a_workbook_is_to_be_saved_as_csv(folder):
    with zipfile.ZipFile("a.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    (folder / "a.xls").write_bytes(bytes.fromhex("d0cf11e0a1b11ae10000"))
    for args in ["a.xlsx"], ["a.xls", "--encoding=cp1252"], ["-"]:
        message = failure(*TAG, "--column=note", *args, stdin=(folder / "a.xlsx").read_bytes())
        assert "save it as CSV" in message and "--encoding" not in message
    for command in ["tag"], ["tag", "--encoding=utf-16"], ["ingredients"], ["explain"], ["eval"]:
        assert "save it as CSV" in failure(*command, "a.xlsx")


@pytest.mark.parametrize("end", ["\r\n", "\r", "\r\r\n"])
def test_a_line_end_in_a_cell_is_kept(end):
    table = CLEAN.replace("\n", end)
    assert tagged(table) == TAGGED.replace("in\noslo", f"in{end}oslo")
    rows = json_lines(tagged(table, "--output-format=jsonl").encode())
    assert [row["line"] for row in rows] == [2, 3, 4]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_a_paragraphs_offsets_index_the_file(end):
    text = end.join(["ada", " in", "oslo"])
    flags = "--input-format=paragraphs", "--output-format=jsonl"
    first, second = json_lines(output(*TAG, *flags, stdin=f"\ufeff{text}{end}{end}lee{end}"))
    assert [text[start:stop] for start, stop in first["offsets"]] == ["ada", "in", "oslo"]
    assert (first["text"], second["text"], second["line"]) == (text, "lee", 5)


@pytest.mark.parametrize("cell", ['"00" flour', '"ada', '"', '9" tin', '"a" or "b"', '""a'])
@pytest.mark.parametrize("before", ["", "1\t"])
def test_tabs_or_one_column_need_no_quoting(cell, before):
    cells = ["ada", cell, "lee", '"00" oslo', "oslo"]
    table = "".join(f"{before}{text}\r\n" for text in ["note", *cells])
    rows = json_lines(tagged(table, "--output-format=jsonl").encode())
    assert [(row["line"], row["note"]) for row in rows] == list(enumerate(cells, 2))


def test_a_lone_quote_in_a_long_table_with_tabs():
    table = 'id\tnote\n"1\tada\n' + f"{'2' * 1000}\toslo\n" * 200
    assert [row[1] for row in rows_of(tagged(table))] == ["note", "ada", *["oslo"] * 200]


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_cell_past_the_limit(delimiter):
    long = "a" * 131_073
    for cell in long, f'"{long}"', f'"a\n{long}"':
        message = failure(*TAG, "--column=note", stdin=f"id{delimiter}note\n1{delimiter}{cell}\n")
        assert "line 2: a cell is past the limit of 131,072 characters" in message
        assert ('"' in message) == ("\n" in cell)  # only then can a missing quote be the cause


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "title", ["Note,March 2026,", ",Note,", ",,Note", "Note,March,Page 1", "Note,May\nBy,Ann,"]
)
@pytest.mark.parametrize("table", ["id,note,shop\n1,ada,x\n", "note,id\nada,1\n", "note\nada\n"])
def test_a_title_that_has_the_columns_name_is_never_the_header(title, table, delimiter):
    line = 2 + title.count("\n")
    titled = f"{title}\n{table}".replace(",", delimiter)
    assert f"line 1 or line {line} could be" in failure(*TAG, "--column=note", stdin=titled)


def test_a_repeated_header_or_a_line_of_a_cell_is_no_second_header():
    table = 'id,note\na,"ada\nnote\nlee"\nid,note\nb,oslo\n'
    assert [row[:2] for row in rows_of(tagged(table))] == rows_of(table)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", *slow("a.TSV", "a.Csv.GZ")])
def test_a_table_with_no_column_named_is_refused(folder, name):
    table = b"Shopping\nid,item\n7,2 cups flour\n8,1 egg\n"
    table = table.replace(b",", b"\t") if "tsv" in name.lower() else table
    (folder / name).write_bytes(gzip.compress(table) if name[-2:].lower() == "gz" else table)
    for command in ["tag"], ["ingredients"], ["explain"], ["compare", "--against=model.json"]:
        assert "with --column; line 2 has 'id', 'item'" in failure(*command, name)
    assert len(json_lines(output("ingredients", "--input-format=text", name))) == 4


def test_token_columns_may_be_named_tsv(folder):
    model = purecrf.Model(["O", "X"], {"U:b": [0, 1]}, [[0, 0]] * 2, templates=["U:%x[0,0]"])
    purecrf.save(model, "model.json")
    (folder / "a.tsv").write_text("a\tO\nb\tX\n")
    assert output(*TAG, "a.tsv") == b"a\tO\tO\nb\tX\tX\n\n"


@pytest.mark.parametrize(
    "table",
    [
        "kind,note\nnote,ada\nimage,lee\n",
        "Kind,Note\nnote,ada\nimage,lee\nnote,oslo\n",
        "kind,note\nmail,ada\ncall,lee\nnote,oslo\ncall,Note\nmail,ada\n",
        "kind,note\nnote,ada\ncall,lee\nnote,oslo\n",
        "kind,note\nnote,ada\nnote,lee\nnote,oslo\n",
    ],
)
def test_the_columns_name_may_be_a_value(table):
    assert [row[:2] for row in rows_of(tagged(table))] == rows_of(table)


def test_commas_in_every_row_do_not_hide_a_header_with_semicolons():
    rows = rows_of(tagged("note;a, b\nada;a, note, b\n"))
    assert [row[:2] for row in rows] == [["note", "a, b"], ["ada", "a, note, b"]]


def test_of_two_rows_alike_the_first_is_the_header():
    table = "Note,March\nada,note\nlee,note\n"
    assert [row[:2] for row in rows_of(tagged(table))] == rows_of(table)


@pytest.mark.parametrize("blank", ["", ","])
def test_titles_in_pairs_are_not_taken_for_a_table(blank):
    table = f"Report,Note\nDate,March\nBy,Ann\n{blank}\n{CLEAN}"
    assert "line 1 or line 5 could be" in failure(*TAG, "--column=note", stdin=table)


@pytest.mark.parametrize("flags", ["-q a.xlsx", "-q a.txt", "-qt a.xlsx", "-qt a.html"])
def test_quiet_does_not_spoil_a_file(folder, flags):
    flag, name = flags.split()
    (folder / name).write_text("kept")
    assert "drop -q" in failure(*TAG, flag, "-o", name, stdin="ada\n", code=2)
    assert (folder / name).read_text() == "kept"


def test_a_quiet_report_may_go_to_a_file(folder):
    line = '{"text": "ada", "labels": ["B-PER"]}\n'
    output(*TAG, "-qt", "-o", "report.txt", stdin=line)
    assert "Item accuracy: 1 / 1" in (folder / "report.txt").read_text()


def test_a_table_with_no_rows():
    assert tagged("id,note\n") == "id,note,PER,LOC,confidence\n"
    for name in ("jsonl", "words"):
        assert tagged("id,note\n", "--output-format", name) == ""
    assert output("explain", *TAG[1:], "--column=note", "-", stdin="id,note\n") == b""


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Visits\n\nid;text\n1;ada\n", "no column 'note'; line 3 has 'id', 'text'"),
        ("text\nada, in oslo\nlee\n", "line 1 has 'text'"),
        ("Visits, 2024\nid;text;x\n1;ada;2\n", "line 2 has 'id', 'text', 'x'"),
        ("Visits,,Page 1\nid,text,x\n1,ada\n2,lee,3\n", "line 2 has 'id', 'text', 'x'"),
        ("Visits,,\n,text,x\n1,ada,2\n", "line 2 has 'text', 'x'"),
        ("", "the table is empty"),
        ("note,note\n", "2 columns are named 'note'"),
        (f"{CLEAN}010,ada,oslo\n", "line 6: 3 cells, but the header has 2"),
        (f'{CLEAN}010,"ada\n011,lee\n', "line 6: cannot read this row"),
        ('id\tnote\n1\t"ada\n2\tlee 9"\n', 'line 2: a " here and one on line 3'),
    ],
)
def test_tables_that_are_refused(table, message):
    assert message in failure(*TAG, "--column=note", stdin=table)


def test_flags_that_do_not_fit():
    assert "--column" in failure(*TAG, "--input-format=csv", stdin=CLEAN)
    assert "for tables" in failure(*TAG, "--column=note", "--input-format=text", code=2)
    assert "no reference labels" in failure(*TAG, "--column=note", "-r", stdin=CLEAN)


def test_json_lines_carry_the_users_keys():
    own = {"id": "007", "more": {"a": [1]}, "line": "L", "input_line": "M", "entities": 0}
    line = json.dumps({"text": "in oslo", **own})
    row = json.loads(output(*TAG, "--input-format=jsonl", stdin=line))
    keys = ("id", "more", "input_input_line", "input_line", "input_entities")
    assert [row[key] for key in keys] == list(own.values())
    assert (row["line"], row["entities"][0]["start"]) == (1, 3)


def test_keys_of_the_format_are_the_users_when_they_are_not_read():
    line = json.dumps({"text": "ada", "labels": ["urgent"], "tokens": 12, "items": 3, "spans": 4})
    row = json.loads(output(*TAG, "--input-format=jsonl", stdin=line))
    kept = [row[key] for key in ("input_labels", "input_tokens", "items", "spans")]
    assert (kept, row["labels"]) == ([["urgent"], 12, 3, 4], ["B-PER"])


def test_a_table_as_json_lines_and_as_words():
    rows = json_lines(tagged(CLEAN, "--output-format=jsonl").encode())
    assert [(row["line"], row["id"]) for row in rows] == [(2, "007"), (3, "008"), (4, "009")]
    assert [rows[2]["note"][e["start"] : e["end"]] for e in rows[2]["entities"]] == ["oslo"] * 2
    assert tagged(CLEAN, "--output-format=words") == "ada lee oslo\n\noslo oslo\n"


def test_a_spaced_header_above_a_slip_is_no_title():
    table = "kind, line\ningredient,2 cups flour\ningredient,1 egg\n"
    assert "--header-line" in failure("ingredients", "--column=ingredient", stdin=table)


def test_one_column_may_have_several_lines_of_title():
    assert tagged("My list\nExported today\n\nnote\nada\n") == tagged("note\nada\n")
