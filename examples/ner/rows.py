"""A tokenizer that gives each word its part of speech."""

import pkgutil

from features import pos_features

import purecrf

# Unlike open(), this finds the file beside this one in a bundle too.
model = purecrf.load(pkgutil.get_data(__name__, "pos.joblib"))
tagger = purecrf.Tagger(model, tokenizer="treebank", features=pos_features)


def tokenize(text):
    return [(token.text, token.label) for token in tagger.tag_text(text)]
