"""Teaching, on real lines and models."""

import os

from support import DATA, json_lines, output, peer, read_bytes

import purecrf
from purecrf import Tagger


def test_the_unedited_output_for_scraped_lines_changes_no_weight(tmp_path):
    printed = output("tag", stdin=read_bytes(DATA / "ingredients/scraped.txt.gz"))
    report = output("teach", "-", "-o", tmp_path / "new.json.gz", stdin=printed).decode()
    assert "wrong: 0 of 4,1" in report and "Weights changed: 0" in report


def test_a_lesson_in_columns_mends_the_lines_as_they_were_typed(tmp_path):
    tagger, lessons = Tagger(purecrf.load()), {}
    for row in json_lines(DATA / "ingredients/test.jsonl.gz"):
        at = {i: label for start, end, label in row["spans"] for i in range(start, end)}
        tokens = tagger.tag_text(row["text"])
        labels = [at.get(token.start, "PUNC") for token in tokens]
        if labels != [token.label for token in tokens] and not tagger.broken_rules(labels):
            lessons[row["text"]] = [(token.text, y) for token, y in zip(tokens, labels)]
    blocks = ("".join(f"{token}\t{y}\n" for token, y in rows) for rows in lessons.values())
    output("teach", "-", "-o", tmp_path / "new.json.gz", stdin="\n".join(blocks))
    taught = Tagger(purecrf.load(tmp_path / "new.json.gz"))
    assert len(lessons) > 100
    again = {
        text: [(token.text, token.label) for token in taught.tag_text(text)] for text in lessons
    }
    assert again == lessons


def test_ten_names_break_few_companies():
    people = peer("probablepeople")

    def labelled(name):
        rows = json_lines(DATA / f"probablepeople/{name}.jsonl")
        return [(people.tokens2features(row["tokens"]), row["labels"]) for row in rows]

    old = Tagger(purecrf.load(os.path.join(os.path.dirname(people.__file__), people.MODEL_FILE)))
    new = Tagger(purecrf.teach(old, labelled("lessons")).model)
    right = [(items, labels) for items, labels in labelled("companies") if old.tag(items) == labels]
    assert sum(new.tag(items) != labels for items, labels in right) <= 0.005 * len(right)
