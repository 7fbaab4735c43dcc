"""Train the ingredient model with python-crfsuite, and export it at full precision.

python examples/ingredient_model/train.py train.jsonl.gz full.json.gz
"""

import argparse
import gzip
import json
import tempfile
from pathlib import Path

import pycrfsuite

import purecrf
from purecrf.features import ingredients
from purecrf.features.columns import expand, padded_columns
from purecrf.template import Template

# Each feature joins columns of the tokenizer; `word-1` is the word one token back.
FEATURES = [
    "",
    *("word-3", "word-2", "word-1", "word", "word+1", "word+2", "word+3"),
    *("shape-2", "shape-1", "shape", "shape+1", "shape+2"),
    *("prefix", "suffix", "ending", "ending-1", "ending+1", "head", "tail", "link", "action"),
    *("word-1 word", "word word+1", "shape-1 word", "word shape+1", "shape-1 shape shape+1"),
    *("word place", "word seen", "word link", "word depth clause", "shape joined joined+1"),
    *("shape link seen", "ending place clause", "depth clause seen", "seen place clause depth"),
    *("head depth clause", "link depth clause", "previous_head depth clause"),
    *("action depth clause", "measure depth clause", "measure word", "measure ending"),
    "measure link",
]
SETTINGS = {
    "c1": 0.3,
    "c2": 0.1,
    "max_iterations": 200,
    "feature.possible_states": True,
    "feature.possible_transitions": True,
}


def macro(cell):
    column = cell.rstrip("+-0123456789")
    return f"%x[{int(cell.removeprefix(column) or 0)},{ingredients.COLUMNS.index(column)}]"


def token_labels(tokens, spans):
    """A mark that lies in no span, as in `1-inch`, joins its neighbours if they agree."""
    at = {offset: label for start, end, label in spans for offset in range(start, end)}
    labels = [at.get(start) for start, _ in tokens]
    around = zip([None, *labels], labels, [*labels[1:], None])
    return [own or (before == after and before) or "PUNC" for before, own, after in around]


def train(sentences):
    templates = [f"U{i}:" + "/".join(map(macro, text.split())) for i, text in enumerate(FEATURES)]
    parsed = list(map(Template, templates))
    width = len(ingredients.COLUMNS)
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for sentence in sentences:
        tokens = ingredients.tokenize(sentence["text"])
        columns = padded_columns(ingredients.rows(sentence["text"], tokens), width)
        trainer.append(
            expand(parsed, columns, len(tokens)), token_labels(tokens, sentence["spans"])
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.crfsuite")
        trainer.train(str(path))
        model = purecrf.load(path.read_bytes())
    return model.replace(templates=templates, columns=width, tokenizer=ingredients.NAME)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="gzipped lines of {text, spans}")
    parser.add_argument("output")
    args = parser.parse_args()
    with gzip.open(args.data, "rt", encoding="utf-8") as lines:
        purecrf.save(train(map(json.loads, lines)), args.output)
