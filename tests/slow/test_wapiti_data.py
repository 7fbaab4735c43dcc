"""Wapiti's models against its recorded output, and a neural layer against pytorch-crf's."""

import json
import math

import pytest
from pytest import approx
from support import DATA, DECODERS, output, read_bytes

import purecrf
from purecrf import Tagger

FOLDERS = ["anystyle", "chunking", "grobid-table", "no-patterns", "odd-patterns"]


def blocks(path):
    text = read_bytes(path).decode()
    return [block.split("\n") for block in text.strip("\n").split("\n\n")]


def recorded(path):
    """(score, labels, the number after each label) of each labelling."""
    for heading, *lines in blocks(path):
        cells = [line.split("\t") for line in lines]
        numbers = [float(cell[1].rpartition("/")[2]) for cell in cells]
        yield float(heading.split()[2]), [cell[0] for cell in cells], numbers


@pytest.mark.parametrize("form", ["packed", "plain", "converted"])
@pytest.mark.parametrize("name", FOLDERS)
def test_labels_scores_marginals_and_three_best(name, form, tmp_path):
    folder = DATA / "wapiti" / name
    path = folder / "model.gz"
    if form == "converted":
        output("convert", path, path := tmp_path / "model.json")
    tagger = Tagger(purecrf.load(path), decoder="plain" if form == "plain" else None)
    sequences = [[line.split() for line in block] for block in blocks(folder / "input.txt.gz")]
    results = list(map(tagger.decode, sequences))
    best, likeliest = (list(recorded(folder / f"expected.{f}.gz")) for f in ("s", "sp"))
    assert len(results) == len(best) == len(likeliest) >= 40
    for result, (score, labels, _), (_, chosen, marginals) in zip(results, best, likeliest):
        assert (result.labels, result.score) == (labels, approx(score, abs=1e-5))
        assert [max(row, key=row.get) for row in result.marginals] == chosen
        assert [max(row.values()) for row in result.marginals] == approx(marginals, abs=1e-5)
    ours = [(path.score, path.labels) for result in results for path in result.nbest(3)]
    theirs = recorded(folder / "expected.s.n3.gz")
    assert ours == [(approx(score, abs=1e-5), labels) for score, labels, _ in theirs]


def test_a_memm_is_refused_by_name():
    with pytest.raises(purecrf.ModelError, match="MEMM"):
        purecrf.load(DATA / "wapiti/memm.model.gz")


@DECODERS
def test_a_neural_chunker(decoder):
    layer = json.loads(read_bytes(DATA / "pytorch-crf/chunker.json.gz"))
    tagger = Tagger(purecrf.Model(layer["labels"], {}, layer["transitions"]), decoder=decoder)
    assert len(layer["sentences"]) == 81
    for sentence in layer["sentences"]:
        ends = layer["start_transitions"], layer["end_transitions"]
        result = tagger.decode_scores(sentence["emissions"], *ends)
        assert result.labels == sentence["labels"]
        assert math.log(result.probability) == approx(sentence["log_probability"], abs=1e-6)
