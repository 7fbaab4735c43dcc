"""Make the training and test sentences from ingredient-parser's labelled CSV files.

git clone https://github.com/strangetom/ingredient-parser ../ingredient-parser
PYTHONPATH=. .venv/bin/python examples/ingredient_model/corpus.py ../ingredient-parser -o FOLDER

The folder gets train, test, allrecipes-train and allrecipes-test, each as NAME.jsonl.gz. A line is
{"source", "text", "spans": [[start, end, label], ...]}. It needs ingredient-parser-nlp 2.10.0.
"""

import argparse
import csv
import gzip
import io
import json
import random
import subprocess
import sys
from itertools import islice
from pathlib import Path

import ingredient_parser
from field_labels import FIELDS, token_labels
from ingredient_parser.en import PreProcessor
from token_spans import token_spans

RELEASE = "2.10.0"  # another release cuts and labels some tokens differently
COMMITS = {
    "bbc": "d6c4386",
    "cookstr": "d6c4386",
    "tastecooking": "d6c4386",
    "allrecipes": "eb189a7",
}
ROWS_USED = 15_000  # from the top of each file
SEED = 7
# The prefix of a corpus's files, its sources, and the size of its test set.
CORPORA = [("", ["bbc", "cookstr", "tastecooking"], 2500), ("allrecipes-", ["allrecipes"], 1500)]


def git(clone, *args):
    done = subprocess.run(["git", "-C", clone, *args], capture_output=True)
    if done.returncode:
        sys.exit(f"{clone} must be a full clone of ingredient-parser: {done.stderr.decode()}")
    return done.stdout


def committed_file(clone, source):
    """The one CSV file with the source's name in its path, as it was at the source's commit."""
    commit = COMMITS[source]
    paths = git(clone, "ls-tree", "-r", "-z", "--name-only", commit).decode().split("\0")
    found = [path for path in paths if path.endswith(".csv") and source in path.lower()]
    if len(found) != 1:
        sys.exit(
            f"Expected one CSV file for {source} at {commit}, but found {found}. "
            f"Pass a folder with {source}.csv and the other three instead."
        )
    return git(clone, "show", f"{commit}:{found[0]}")


def read_rows(folder, source):
    """A source's rows, from a clone or from a plain folder that has SOURCE.csv."""
    path = folder / f"{source}.csv"
    if (folder / ".git").exists():
        data = committed_file(folder, source)
    elif path.exists():
        data = path.read_bytes()
    else:
        sys.exit(f"{folder} is not a clone of ingredient-parser, and has no {path.name}.")
    reader = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    missing = {"input", *FIELDS.values()}.difference(reader.fieldnames or [])
    if missing:
        sys.exit(f"The {source} file lacks these columns: {', '.join(sorted(missing))}.")
    return list(islice(reader, ROWS_USED))


def aligned(source, row):
    """The row as a sentence with labelled spans, or None if its fields do not fit its text."""
    text = row["input"]
    prepared = PreProcessor(text, custom_units={})
    tokens = [token.text for token in prepared.tokenized_sentence]
    # Allrecipes' fields have 0.25 for 1/4 and cup for cups, so those cannot be found in the text.
    left_to_model = ["QTY", "UNIT"] if source == "allrecipes" else []
    labels = token_labels(tokens, prepared.sentence_features(), row, left_to_model)
    places = token_spans(text, tokens)
    if labels is None or places is None:
        return None
    spans = [[start, end, label] for (start, end), label in zip(places, labels)]
    return {"source": source, "text": text, "spans": spans}


def wording(text):
    return " ".join(text.lower().split())


def sentences_of(tables, earlier):
    """What aligns in {source: rows}, less repeats and the sentences of earlier corpora."""
    seen = {wording(sentence["text"]) for sentence in earlier}
    sentences = []
    for source, rows in tables.items():
        new = []
        for row in rows:
            if row["name"] and wording(row["input"]) not in seen:
                seen.add(wording(row["input"]))
                new.append(row)
        kept = list(filter(None, (aligned(source, row) for row in new)))
        print(
            f"{source}: kept {len(kept):,} of {len(rows):,} rows; {len(rows) - len(new):,} are "
            f"repeats or have no name, and {len(new) - len(kept):,} do not align",
            file=sys.stderr,
        )
        sentences += kept
    return sentences


def split(sentences, test_size):
    """A part as large as the test set comes first. It is held in reserve, and never written."""
    shuffled = list(sentences)
    random.Random(SEED).shuffle(shuffled)
    return {"train": shuffled[2 * test_size :], "test": shuffled[test_size : 2 * test_size]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    names = ", ".join(f"{source}.csv" for source in COMMITS)
    parser.add_argument("source", type=Path, help=f"a clone, or a folder with {names}")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    args = parser.parse_args()
    if ingredient_parser.__version__ != RELEASE:
        sys.exit(
            f"This needs ingredient-parser-nlp {RELEASE}, not {ingredient_parser.__version__}."
        )
    tables = {source: read_rows(args.source, source) for source in COMMITS}
    args.output.mkdir(parents=True, exist_ok=True)

    files, earlier = {}, []
    for prefix, sources, test_size in CORPORA:
        sentences = sentences_of({source: tables[source] for source in sources}, earlier)
        earlier += sentences
        for part, chosen in split(sentences, test_size).items():
            files[args.output / f"{prefix}{part}.jsonl.gz"] = chosen
    for path, sentences in files.items():
        lines = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in sentences)
        path.write_bytes(gzip.compress(lines.encode(), mtime=0))
        print(f"{path}: {len(sentences):,} sentences", file=sys.stderr)


if __name__ == "__main__":
    main()
