"""Ordinary slips that must lose no file, leak no data and give no nonsense."""

import shutil

import pytest
from support import FIXTURES, column_sentences

import purecrf

CHUNKS, CRFPP = FIXTURES / "chunks.crfsuite", FIXTURES / "constant.crfpp"


def test_a_large_model_does_not_depend_on_its_file(tmp_path):
    data, extra = CRFPP.read_bytes(), 2**21  # unused weights, which the header must count
    count = int.from_bytes(data[16:20], "little") + extra
    path = tmp_path / "model"
    path.write_bytes(data[:16] + count.to_bytes(4, "little") + data[20:] + bytes(4 * extra))
    tagger, original = (purecrf.Tagger(purecrf.load(file)) for file in (path, CRFPP))
    with open(path, "r+b") as file:
        file.write(bytes(len(data)))
    for rows in column_sentences():
        assert tagger.tag(rows) == original.tag(rows)
