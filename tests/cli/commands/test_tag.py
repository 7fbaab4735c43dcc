"""`purecrf tag`."""

import json
import re

import pytest
from samples import SAMPLES, TEXT, start
from support import (
    json_lines,
    output,
)

import purecrf


def test_text_gives_token_and_label():
    assert output("tag", stdin="2 eggs\n\n") == b"2\tQTY\neggs\tB_NAME_TOK\n\n"


def test_jsonl_output():
    text = "1 1/2 cups flour"
    (row,) = json_lines(output("tag", "--output-format=jsonl", "-v2", "-n2", stdin=f"\n{text}"))
    tagger = purecrf.Tagger(purecrf.load())
    result = tagger.decode(tagger.tokenize(text)[1])
    assert row == {
        "line": 2,
        "text": text,
        "labels": ["QTY", "QTY", "UNIT", "B_NAME_TOK"],
        "tokens": text.split(),
        "offsets": [[0, 1], [2, 5], [6, 10], [11, 16]],
        "fields": [
            {"label": "QTY", "text": "1 1/2", "start": 0, "end": 5},
            {"label": "UNIT", "text": "cups", "start": 6, "end": 10},
            {"label": "B_NAME_TOK", "text": "flour", "start": 11, "end": 16},
        ],
        "entities": [entity._asdict() for entity in tagger.extract(text)],
        "probability": result.probability,
        "confidences": result.confidences,
        "marginals": result.marginals,
        "nbest": [
            {"labels": p.labels, "score": p.score, "probability": p.probability}
            for p in result.nbest(2)
        ],
    }


def test_several_files_are_told_apart():
    rows = json_lines(output("tag", TEXT, "--output-format=jsonl", "-", stdin="salt"))
    assert [(row["file"], row["line"]) for row in rows[-2:]] == [
        (str(TEXT), 8),
        ("standard input", 1),
    ]


@pytest.mark.parametrize("reading", SAMPLES)
@pytest.mark.parametrize("layout", ["columns", "crfsuite", "html"])
def test_any_input_in_any_layout(reading, layout):
    path, flags = SAMPLES[reading]
    labels = [
        y
        for r in json_lines(output("tag", path, *flags, "--output-format=jsonl"))
        for y in r["labels"]
    ]
    text = output("tag", path, *flags, "--output-format", layout).decode()
    if layout == "html":
        assert re.findall(r'class="token[^>]* title="(.*?): ', text) == labels
    else:
        assert [line.split("\t")[-1] for line in text.split("\n") if line] == labels


def test_each_answer_comes_before_the_next_line_is_read():
    with start("tag") as process:
        for word in (b"salt", b"pepper"):
            process.stdin.write(word + b"\n")
            process.stdin.flush()
            assert process.stdout.readline() == word + b"\tB_NAME_TOK\n"
            process.stdout.readline()


def test_lone_surrogates_stay_valid_json():
    (row,) = json_lines(output("tag", "--input-format=jsonl", stdin=json.dumps({"text": "\ud800"})))
    assert row["tokens"] == ["\ud800"]
