"""Files as people save them, and JSON lines."""

import gzip

import pytest
from samples import SAMPLES, TEXT
from support import (
    failure,
    json_lines,
    output,
)


def test_jsonl_input_by_name(tmp_path):
    lines = ['[["word:the"], {"word": "river"}]', "", '{"items": []}']
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    rows = json_lines(output("tag", *SAMPLES["jsonl"][1], tmp_path / "in.jsonl.gz"))
    assert [(row["line"], row["labels"]) for row in rows] == [(1, ["B-NP", "I-NP"]), (3, [])]
    assert [(e["label"], e["start"], e["end"]) for e in rows[0]["entities"]] == [("NP", 0, 2)]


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
