"""A tiny entity model for the tests of tables."""

import csv
import io

from support import output

import purecrf

# ada and lee are each a PER, oslo is a LOC, and any other word is O.
MODEL = purecrf.Model(
    ["O", "B-PER", "I-PER", "B-LOC"],
    {"ada": [0, 50, 0, 0], "lee": [0, 0, 50, 0], "oslo": [0, 0, 0, 50], "in": [50, 0, 0, 0]},
    [[0] * 4] * 4,
    tokenizer="words",
)
TAG = ("tag", "-m", "model.json")


def tagged(table, *flags):
    return output(*TAG, "--column=note", *flags, stdin=table).decode()


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))
