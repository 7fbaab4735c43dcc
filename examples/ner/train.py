"""Trains both models on train.conll, whose sentences are made up and model-labelled."""

from pathlib import Path

import joblib
from features import pos_features, sent2features
from sklearn_crfsuite import CRF

here = Path(__file__).parent
blocks = (here / "train.conll").read_text("utf-8").strip().split("\n\n")
sentences = [[line.split() for line in block.splitlines()] for block in blocks]
words, parts_of_speech, labels = ([[row[i] for row in s] for s in sentences] for i in range(3))

for name, items, answers in [
    ("pos.joblib", map(pos_features, words), parts_of_speech),
    ("ner.joblib", map(sent2features, sentences), labels),
]:
    crf = CRF(c1=0.01, c2=0.01, max_iterations=100, all_possible_transitions=True)
    joblib.dump(crf.fit(list(items), answers), here / name)
