"""A workbook, as LibreOffice reads it."""

import csv
import json
import subprocess
from xml.etree import ElementTree

import pytest
from support import output

pytestmark = pytest.mark.slow

CELLS = ["07102", "1/2", "3-12", "1e5", "TRUE", "=1+1", "@A1", "'x", "  both  ", "a\tb", "a\nb"]
CELLS += [
    "a\rb",
    "<b>&amp;",
    "crème 😀",
    "_x000D_",
    "_x005F_x0041_",
    "_x9_",
    "a\x01b",
    "_x0041\x1f",
]


def test_libreoffice_reads_text_as_text_and_numbers_as_numbers(tmp_path):
    lines = "".join(json.dumps({"id": cell, "text": "1 1/2 cups flour"}) + "\n" for cell in CELLS)
    output("ingredients", "--input-format=jsonl", "-o", tmp_path / "out.xlsx", stdin=lines)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    as_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true"  # UTF-8, and all text in quotes
    convert = ["soffice", profile, "--headless", "--convert-to", as_csv, "out.xlsx"]
    subprocess.run(convert, cwd=tmp_path, check=True, timeout=300)
    with open(tmp_path / "out.csv", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert header[:4] == ["id", "text", "name", "quantity"]
    assert [row[:4] for row in rows] == [[cell, "1 1/2 cups flour", "flour", 1.5] for cell in CELLS]


def test_libreoffice_finds_the_filter(tmp_path):
    table = "id,item\n1,1 egg\n2,salt\n"
    header = output("ingredients", "--column=item", stdin=table).splitlines()[0]
    output("ingredients", "--column=item", "-o", tmp_path / "out.xlsx", stdin=table)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "fods", "out.xlsx"]
    subprocess.run(convert, cwd=tmp_path, check=True, timeout=300)
    (area,) = ElementTree.parse(tmp_path / "out.fods").findall(".//{*}database-range")
    found = {name.partition("}")[2]: value for name, value in area.attrib.items()}
    last_column = chr(ord("A") + header.count(b","))
    assert found["target-range-address"] == f"Results.A1:Results.{last_column}3"
    assert found["display-filter-buttons"] == "true"
