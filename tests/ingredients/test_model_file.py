"""`purecrf tag` searches the shipped model's text for rows, and must find what `load` reads."""

import gzip
import pickle

import pytest
from support import ROOT, output

import purecrf
from purecrf.cli import main
from purecrf.ingredients import model_file
from purecrf.ingredients.model_file import quickly_opened
from purecrf.ingredients.record import ingredient_tagger

PATH = ROOT / "purecrf/data/ingredients-en.json.gz"
MODEL = purecrf.load()


def test_the_view_knows_the_shipped_file():
    assert PATH.read_bytes()[-8:].hex() == model_file.SHIPPED.hex(), "update SHIPPED"
    view = quickly_opened(PATH.read_bytes())
    assert not isinstance(view.weights, dict)
    assert view.origin == MODEL.origin
    assert view.copy() == pickle.loads(pickle.dumps(view)).copy() == MODEL


def test_a_search_finds_every_row_and_no_other(monkeypatch):
    monkeypatch.setattr(model_file, "_SEARCHES", 10**9)
    weights = quickly_opened(PATH.read_bytes()).weights
    monkeypatch.setattr(model_file, "parse", None)
    near = [other for name in MODEL.weights for other in (name, name[:-1], name[1:], name + '"')]
    for name in [
        *near,
        "",
        "\ud800",
        "\U0010ffff",
        "U0:\x1f",
        "U0:\x1fPREP",
        'U0:\x1fPREP":5,"U0:',
    ]:
        assert weights.get(name) == MODEL.weights.get(name), name


@pytest.mark.slow
@pytest.mark.parametrize("flags", [["-v2", "-n2"], ["--jobs=2"], ["-c2", "--output-format=jsonl"]])
def test_answers_are_the_same_before_and_after_it_stops_searching(flags):
    lines = (ROOT / "examples/input.txt").read_text("utf-8")
    lines += "".join(f"{name[3:]} and {name[4:]}\n" for name in list(MODEL.weights)[::100])
    assert output("tag", *flags, stdin=lines) == output("tag", "-m", PATH, *flags, stdin=lines)


def test_any_other_file_is_checked_in_full():
    text = gzip.decompress(PATH.read_bytes()).replace(rb'\u001fPREP"', rb'\u001fPERP"', 1)
    edited = gzip.compress(text, 1)
    with pytest.raises(purecrf.ModelError, match="unknown label 'PERP'"):
        quickly_opened(edited)
    with pytest.raises(purecrf.ModelError, match="damaged gzip"):
        quickly_opened(edited[:-8] + model_file.SHIPPED)


def test_ingredient_records_use_it_too():
    assert not isinstance(ingredient_tagger().model.weights, dict)


def test_tagging_one_line_does_not_parse_every_weight(monkeypatch, tmp_path):
    monkeypatch.setattr(model_file._Searched, "_rows", None)
    (tmp_path / "line.txt").write_text("2 cups flour")
    assert main(["tag", str(tmp_path / "line.txt"), "-o", str(tmp_path / "out.txt")]) == 0
    assert (tmp_path / "out.txt").read_text().split()[1::2] == ["QTY", "UNIT", "B_NAME_TOK"]
